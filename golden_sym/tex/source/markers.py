"""Whether a marker means the next display, or could mean something that stands before it."""

from __future__ import annotations

import re

from ...language.errors import InputError
from ..vocabulary import DISPLAY_NAME
from .known import HEADINGS
from .tokens import Token

_RELATION = re.compile(r"[=<>≤≥≠≔]|\\([lg]eq?(slant|q)?|[lg]t|neq?|equiv|coloneqq?|triangleq|doteq|approx|propto)")
_DISPLAY = re.compile(rf"(?<!\\)\\\[|\$\$|\\begin\s*{{{DISPLAY_NAME}")
_FILLER = r"(\s+(all|any|each|every|some|that|now|fixed|the|case))*[\s~]*$"
# After these words a formula is a hypothesis.
_SUPPOSITION = re.compile(rf"\b(let|assume|suppose|fix|set|put|take){_FILLER}", re.IGNORECASE)
_CONDITION = re.compile(
    rf"\b(for|if|when|whenever|where|with|at|since|because|as|given|provided|[a-z]{{2,}}ing(?<!following)){_FILLER}",
    re.IGNORECASE,
)
_CONJUNCTION = re.compile(r"[\s,~]*(and|or)?[\s~]*")


class Tie:
    """Follows the text between a marker and the next display."""

    def __init__(self, marker: Token | None = None, doubt: str = "") -> None:
        self.marker = marker
        self.doubt = doubt
        self.rival = ""
        self.words = ""
        self.after_hypothesis = False
        # An inline formula that is no hypothesis; one whose sentence has ended; and whether words follow them.
        self.statement: Token | None = None
        self.passed: Token | None = None
        self.leads_on = False
        self.formula: Token | None = None
        # The last command that is not understood, and so may start a display.
        self.unknown: Token | None = None

    def add_rival(self, what: str, token: Token) -> None:
        if self.marker and not self.rival:
            self.rival = f"{what} at {token.place}"

    def error(self) -> InputError | None:
        if self.passed and not self.leads_on:
            self.add_rival("an inline formula", self.passed)
        if self.marker and self.doubt:
            return self.marker.error(f"cannot tell whether this marker counts: {self.doubt}")
        if self.marker and self.rival:
            advice = "put the marker just above its display"
            return self.marker.error(f"{self.rival} stands between this marker and the next display; {advice}")
        return None

    def warning(self) -> InputError | None:
        if not (self.marker and self.passed):
            return None
        return self.marker.error(f"this marker means the next display, and not the formula at {self.passed.place}")

    def hide(self, text: str, token: Token) -> None:
        """Take note of text that TeX does not typeset."""
        if self.marker and _DISPLAY.search(text):
            self.add_rival("a hidden display", token)

    def see(self, token: Token, in_math: bool) -> None:
        if not self.marker:
            return
        if in_math:
            if _RELATION.fullmatch(token.text) and not self.formula:
                self.formula = token
                self._see_statement(token)
            return
        if self.formula:
            self.formula, self.words = None, ""
        if token.text in HEADINGS:
            self.add_rival("a heading", token)
        elif self.unknown and _RELATION.fullmatch(token.text):
            self.add_rival(f"a formula after {self.unknown.text}", token)
        elif self.statement and token.ends_paragraph and not self.leads_on:
            self.add_rival("an inline formula", self.statement)
        elif token.text not in ("$", r"\(", r"\ensuremath", "{", "}"):
            self.words = self.words[-60:] + token.text
            if self.statement and token.text == ".":
                self.passed, self.leads_on = self.statement, False
            elif token.text.isalpha():
                self.leads_on = True

    def _see_statement(self, token: Token) -> None:
        is_supposed = _SUPPOSITION.search(self.words) or _CONDITION.search(self.words)
        if not (is_supposed or (self.after_hypothesis and _CONJUNCTION.fullmatch(self.words))):
            self.statement, self.leads_on, self.after_hypothesis = token, False, False
        else:
            self.after_hypothesis = True
