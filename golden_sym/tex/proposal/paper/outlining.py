"""Walking through a paper as TeX would, to list its formulas and what its prose says."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from ....language.errors import InputError
from ...reading.atoms import Row, find, unwrapped
from ...reading.clauses import LINKS, Clause, clauses, is_condition_word
from ...reading.layout import layout
from ...reading.paper import Layout, display_layout
from ...reading.suppositions import Expansion, supposed_around
from ...source.displays import Display, Waypoint
from ...source.scanning import Scanner
from ...source.sentences import FULL_STOP, SENTENCE_END
from ...source.tokens import TexFile, Token
from .braces import named_parts
from .chains import stretches, with_each_sign
from .crossing import without_crossing_braces
from .formulas import Outline, PaperFormula
from .mending import usual_meanings, with_bracket_mended
from .prose import (
    IN_SOME_CASES,
    INLINE,
    hints,
    hints_in_words,
    hints_of_a_membership,
    hints_of_cases,
    hints_of_operators,
    hints_of_sums,
    is_denied,
)
from .rereading import Rereading, reread
from .respelling import formula_tokens, with_words

_HEADING = re.compile(r"\\(?:chapter|section)\*?\s*[\[{]")
_COMMENT = re.compile(r"(?<!\\)%[^\n]*")
_WORTH_LAYING_OUT = re.compile(r"[=<>]|\\(in\b|[lgn]eq?\b|coloneq|triangleq|equiv|subset|sim\b)|^.{1,40}$", re.DOTALL)
_CITED = re.compile(r"\\[A-Za-z]*ref\*?\{([^{}]*)\}")
_MOST_BRACKETS = 8  # that are mended in one display
_MISSING_FILE = "a file that is missing may define its commands"
_BORROWED = "its commands are taken from the preamble of the main file; check that file"
_CUT = "it is cut out of its display by a guess"


def outline(path: str | os.PathLike[str], rereadings: Sequence[Rereading] = ()) -> Outline:
    return _Outliner(str(path), rereadings).run()


def in_line(paper: Outline, written: str, place: Token) -> Display:
    """With the edits of the user."""
    display = Display("$", place, paper.macros.expand_all(formula_tokens(written, place)), written=written)
    return reread(display, paper.rereadings, paper.macros)


def only_statement(row: Row) -> Clause | None:
    statements = clauses(row, "$") if find(row, LINKS) else []
    return statements[0] if len(statements) == 1 else None


class _Outliner:
    """`reached` is how far the text of each file has been read."""

    def __init__(self, path: str, rereadings: Sequence[Rereading]) -> None:
        self.scanner = Scanner(path, may_guess=True)
        self.macros = self.scanner.macros
        self.found = Outline(path, macros=self.macros, rereadings=rereadings)
        self.reached: dict[TexFile, int] = {}
        self.section = self.sentence = 0
        self.last_row: Row = ()

    def run(self) -> Outline:
        for event in self.scanner:
            if isinstance(event, Token):
                self.found.comments.append((len(self.found.formulas), event))
            elif isinstance(event, Display):
                self._display(event)
            elif isinstance(event, Waypoint) and event.token.offset >= self.reached.get(event.token.source, 0):
                self._waypoint(event)
        self.found.unsettled = self.scanner.files.guessed | self.scanner.files.borrowed | self.macros.redefined
        return self.found

    @cached_property
    def _certain(self) -> set[tuple[str, int]]:
        """Where the displays start whose commands no missing file can have changed."""
        displays = (event for event in Scanner(self.found.path) if isinstance(event, Display) and not event.flaw)
        return {(display.start.source.name, display.start.offset) for display in displays}

    def _pass(self, start: Token, end: int) -> None:
        """Count the sentences up to a formula, which then ends at `end`."""
        prose = _COMMENT.sub("", start.source.text[self.reached.get(start.source, 0) : start.offset])
        for hint in hints_in_words(" ".join(prose.split())):
            self.found.tell(hint, self.section)
        for number, sentence in enumerate(SENTENCE_END.split(prose)):
            self.sentence += number > 0
            self.found.cited[self.sentence] += re.findall(r"[^\s,]+", ",".join(_CITED.findall(sentence)))
        self.reached[start.source] = max(end, start.offset)

    def _waypoint(self, waypoint: Waypoint) -> None:
        token = waypoint.token
        if heading := _HEADING.match(token.source.text, token.offset):
            self._pass(token, heading.end())
            self.section, self.last_row = self.section + 1, ()
        elif inline := INLINE.match(token.source.text, token.offset):
            self._pass(token, inline.end())
            if _WORTH_LAYING_OUT.search(written := inline[1] or inline[2]):
                with suppress(InputError):
                    self._inline(waypoint, written, inline.end(inline.lastindex or 0))

    def _inline(self, waypoint: Waypoint, written: str, end: int) -> None:
        token, files = waypoint.token, self.scanner.files
        display = self._with_usual_meanings(replace(in_line(self.found, written, token), end=end))
        row, text = with_words(layout(display.tokens)), token.source.text
        after = self.reached[token.source]
        before = _COMMENT.sub("", text[max(0, token.offset - 60) : token.offset])
        for hint in (*hints(row, before, _COMMENT.sub("", text[after : after + 100])), *hints_of_a_membership(row)):
            self.found.tell(hint, self.section)
        if not is_denied(before) and (clause := only_statement(row)):
            is_partial = bool(row[0].sub and IN_SOME_CASES.match(text, after))
            clause = replace(
                clause, supposed=supposed_around(display, self._edited(display)), has_other_cases=is_partial
            )
            first, *others = stretches(clause, ())
            is_open = self.found.uses_any(written, files.guessed | files.borrowed)
            guess = waypoint.doubt or (_MISSING_FILE if is_open else _CUT if first.is_guessed or others else "")
            for signed in with_each_sign(first.clause):
                self._add(display, signed, guess, is_inline=True, lead=before, is_consequence=first.is_consequence)

    def _edited(self, display: Display) -> Expansion:
        """For the formulas in the prose around it, with the edits of the user."""
        edits = [replace(each, anchor="") for each in self.found.rereadings if each.anchor in ("", *display.edits)]

        def edited(tokens: list[Token]) -> list[Token]:
            return reread(replace(display, tokens=self.macros.expand_all(tokens)), edits, self.macros).tokens

        return edited

    def _with_usual_meanings(self, display: Display) -> Display:
        return reread(display, usual_meanings(display, self.macros), self.macros)

    def _display(self, display: Display) -> None:
        self.found.displays += 1
        self._pass(display.start, display.end + 2)
        if self.scanner.files.guessed and (display.start.source.name, display.start.offset) not in self._certain:
            display.guess = _MISSING_FILE
        elif self.found.uses_any(display.written, self.scanner.files.borrowed):
            display.guess = _BORROWED
        display = self._with_usual_meanings(reread(display, self.found.rereadings, self.macros))
        laid_out = self._laid_out(display)
        if isinstance(laid_out, InputError) and (as_printed := without_crossing_braces(display)):
            printed = self._laid_out(as_printed)
            display, laid_out = (display, laid_out) if isinstance(printed, InputError) else (as_printed, printed)
        flaw = laid_out if isinstance(laid_out, InputError) else None
        for _ in range(_MOST_BRACKETS):
            if isinstance(laid_out, InputError) and (mended := with_bracket_mended(display, laid_out)):
                display, laid_out = mended, self._laid_out(mended)
        if isinstance(laid_out, InputError):
            self._add(display, None, "", flaw=flaw)
            self.last_row = ()
        else:
            with suppress(InputError):
                self._define_parts(display)
            self._statements(display, laid_out, flaw)
        self.sentence += bool(FULL_STOP.search(display.written))

    def _define_parts(self, display: Display) -> None:
        for part in named_parts(display):
            if clause := only_statement(with_words(layout(part.tokens))):
                self._add(part, clause, "", is_inline=True, is_called_a_definition=True)

    def _laid_out(self, display: Display) -> Layout:
        return display_layout(self.macros, display, self.found.usage, self._edited(display), with_words)

    def _statements(self, display: Display, laid_out: list[Clause], flaw: InputError | None) -> None:
        shares_conditions = 0 < sum(bool(clause.conditions) for clause in laid_out) < len(laid_out)
        shared = "a condition in its display may hold for it too, or not" if shares_conditions else ""
        lead = display.start.source.text[max(0, display.start.offset - 120) : display.start.offset]
        for clause in laid_out:
            row = tuple(clause.atoms)
            conditions = (unwrapped(each[is_condition_word(each[0]) :]) for each in clause.conditions)
            for hint in (hint for each in (row, *conditions) for hint in hints(each, "", "")):
                self.found.tell(hint, self.section)
            for hint in (*hints_of_operators(row), *hints_of_cases(row), *hints_of_sums(row)):
                self.found.tell(hint, self.section)
            words = "where" if clause.explains else re.split(r"\.\s|\$\$|\\end", lead)[-1]
            for each in stretches(clause, self.last_row):
                guess = _CUT if each.is_guessed or clause.is_guessed else shared
                details = {"is_consequence": each.is_consequence, "is_inner": each.is_inner}
                for signed in with_each_sign(each.clause):
                    self._add(display, signed, guess, flaw=flaw, lead=words, **details)
            self.last_row = row

    def _add(self, display: Display, clause: Clause | None, guess: str, **details: object) -> None:
        formula = PaperFormula(len(self.found.formulas), self.section, display, clause, **details)  # type: ignore[arg-type]
        formula.sentence, formula.guess = self.sentence, display.guess or guess
        self.found.add(formula)
