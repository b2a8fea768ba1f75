"""What the user has said of a paper, and which of it is in force at a formula."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .formulas import Outline, PaperFormula

_DEFINITION = re.compile(r"(\w+)\s*(\([^)]*\)|\[[^]]*\])?\s*:=")
_HEAD = re.compile(r"(\w+)\s*(?:\[([^]]*)\])?")
DEFINE_AT = "define at"


class Given(NamedTuple):
    """A statement about one name, or an assumption. It holds from the formula at `position` on.

    With the text `DEFINE_AT`, it says that the formula at `position` defines the name.
    """

    text: str
    position: float = 0
    is_firm: bool = False
    place: tuple[str, int] | None = None

    @property
    def is_a_definition(self) -> bool:
        return self.text == DEFINE_AT or ":=" in self.text

    @property
    def shape(self) -> list[str]:
        head = _HEAD.match(self.text)
        return [axis.strip() for axis in head[2].split(",")] if head and head[2] and ":=" not in self.text else []

    @property
    def lengths(self) -> list[str]:
        """The names in its shape, and the n of `integer in 1..n`."""
        ends = re.findall(r":\s*integer\s+in\s+\d+\s*\.\.\s*([^\W\d]\w*)", self.text)
        return [*re.findall(r"\w+", " ".join(self.shape)), *(each for each in ends if each != "oo")]

    @property
    def variates(self) -> list[str]:
        """The a and b of `p: distribution of a, b`."""
        return re.findall(r"\w+", self.text.partition("distribution of")[2])

    @property
    def names(self) -> list[str]:
        """Every word in it that may be a name, other than those that it binds."""
        defined = _DEFINITION.match(self.text)
        bound = re.findall(r"\w+", defined[2]) if defined and (defined[2] or "").startswith("(") else []
        bound += re.findall(r"(\w+)\s+in\s+[^\s(]+\.\.", self.text) if defined or self.text.startswith("assume") else []
        return [word for word in re.findall(r"[^\W\d]\w*", self.text) if word not in bound]


def by_custom(name: str) -> Given:
    return Given(f"{name} by custom")


class FormulaRole(NamedTuple):
    """`text` is `define`, `skip`, or a marker that starts with `claim`."""

    text: str
    is_firm: bool = False


@dataclass
class Notes:
    """`path` is the file beside the paper. At a formula that has one of its `lines`, the lines above are in force.

    `premises` are by the position of the formula that they are given for. `assumed` are marked `%gs assume`.
    `everywhere` are the names that a file with no marker speaks of. No guessed definition replaces what it says.
    """

    path: str = ""
    statements: dict[str, list[Given]] = field(default_factory=lambda: defaultdict(list))
    definitions: dict[str, list[Given]] = field(default_factory=lambda: defaultdict(list))
    assumptions: list[Given] = field(default_factory=list)
    roles: dict[PaperFormula, FormulaRole] = field(default_factory=dict)
    lines: dict[float, int] = field(default_factory=dict)
    premises: dict[float, list[PaperFormula]] = field(default_factory=dict)
    assumed: list[PaperFormula] = field(default_factory=list)
    everywhere: set[str] = field(default_factory=set)

    @property
    def confirmed(self) -> set[str]:
        return {name for name, listed in self.statements.items() if any(each.is_firm for each in listed)}

    @property
    def integers(self) -> set[str]:
        """The names that the user has declared so, and that can therefore be subscripts."""
        lines = ((name, each) for name, listed in self.statements.items() for each in listed if each.is_firm)
        return {name for name, each in lines if re.search(r":\s*integer\b", each.text) and not each.shape}

    def without_guesses(self) -> Notes:
        """Without the statements of the file that start with a question mark."""

        def kept(listed: list[Given]) -> list[Given]:
            return [each for each in listed if each.is_firm or not self.line_of(each)]

        statements = {name: kept(listed) for name, listed in self.statements.items()}
        return replace(self, statements=statements, assumptions=kept(self.assumptions))

    def add(self, given: Given) -> None:
        if re.match(r"assume\b", given.text, re.IGNORECASE):
            self.assumptions.append(given)
        elif defined := _DEFINITION.match(given.text):
            self.statements[defined[1]].append(given)
        else:
            heads, _, properties = given.text.partition(":")
            for head in _HEAD.finditer(heads):
                self.statements[head[1]].append(given._replace(text=f"{head[0].strip()}:{properties}"))

    def line_of(self, given: Given) -> int:
        return given.place[1] if given.place and given.place[0] == self.path else 0

    def in_order(self, listed: Iterable[Given], near: PaperFormula, line: int = 0) -> list[Given]:
        """Those that come before the formula, or else before a line of the file. The latest is the last."""
        if line := line or self.lines.get(near.position, 0):
            above = (each for each in listed if self.line_of(each) < line)
            return sorted(
                (each for each in above if self.line_of(each) or each.position <= near.position), key=self.line_of
            )
        return sorted((each for each in listed if each.position <= near.position), key=lambda each: each.position)

    def latest(self, name: str, near: PaperFormula) -> Given | None:
        """The last statement about the name."""
        listed = self.statements.get(name)
        return next(reversed(self.in_order(listed, near)), None) if listed else None

    def meaning(self, name: str, near: PaperFormula, line: int = 0) -> Given | None:
        """The last statement about the name, or the last marker of a definition of it if that is later."""
        listed = [*self.statements.get(name, ()), *self.definitions.get(name, ())]
        return next(reversed(self.in_order(listed, near, line)), None) if listed else None

    def renewed(self, assumption: Given, near: PaperFormula) -> set[str]:
        """Its names that have been declared or defined since. The first of them ends it."""
        meanings = {name: each for name in assumption.names if (each := self.meaning(name, near))}
        return {name for name, each in meanings.items() if self.in_order([each, assumption], near)[-1] is each}


def of_comments(paper: Outline) -> Notes:
    """The paper's own `%gs` statements. Their sections are not followed here, so they count as guesses."""
    notes = Notes()
    for position, comment in paper.comments:
        text = comment.text[comment.text.lower().index("gs") + 2 :].partition("#")[0].strip()
        word = text.lower().partition(" ")[0]
        display = next((each.display for each in paper.formulas[position:] if not each.is_inline), None)
        if text.lower() in ("define", "assume") or (word == "claim" and not re.search(r":\s.*[=<>]", text)):
            role = FormulaRole("define") if word == "define" else FormulaRole("skip", is_firm=True)
            marked = [each for each in paper.formulas[position:] if each.display is display]
            notes.roles |= dict.fromkeys(marked, role)
            notes.assumed += marked if word == "assume" else []
        elif word not in ("claim", "section"):
            notes.add(Given(text, position, place=(comment.source.name, comment.line)))
    return notes
