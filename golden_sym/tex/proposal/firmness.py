"""Whether a reading rests only on what the user has confirmed. Only then does it get an ordinary verdict.

The search for a reading may guess freely. What it found is held here against the lines above the formula's marker.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from ..reading.atoms import walk
from ..source.sentences import sentence_around
from ..vocabulary import AVERAGE, ascii_name
from .averaging import averages_in
from .gathering import Gathering
from .paper.formulas import GUESSED_SPELLING, PaperFormula
from .paper.notes import DEFINE_AT, FormulaRole, Given
from .paper.sorting import is_a_bare_comparison, may_be_a_condition, name_defined
from .paper.symbols import LAW_LETTERS, USUAL_INDICES, stem

_NOT_EVERY = re.compile(
    r"\b(some|exists?|particular|certain|fixed|distinct|different|other|unless|except)\b", re.IGNORECASE
)
_ONE_LETTER = re.compile(r"(\b(?:all|any|each|every)\b[^$,;:]{0,30})?\$\s*\\?([A-Za-z]+)\s*\$", re.IGNORECASE)
_SIBLINGS = 12  # formulas on either side, among which those of one display are sought


def open_guess(found: Gathering, statements: Mapping[str, Given]) -> str:
    """The first guess that is not confirmed, if there is one. `statements` are those that the reading made."""
    if not found.known.is_firm(found.formula):
        return "its marker is not confirmed"
    audit = _Audit(found, statements)
    of_names = audit.spellings, audit.meanings, audit.averages, audit.changes
    checks = *of_names, audit.assumptions, audit.premises, audit.conditions
    return next((guess for check in checks for guess in check()), "")


class _Audit:
    def __init__(self, found: Gathering, statements: Mapping[str, Given]) -> None:
        self.found, self.statements = found, statements
        self.known, self.notes, self.formula = found.known, found.known.notes, found.formula
        self.names = {*statements, *found.definitions}

    def spellings(self) -> Iterator[str]:
        for formula, spelled in self.found.spelled.items():
            if guess := formula.guess or ("" if spelled is formula else GUESSED_SPELLING):
                yield f"at {formula.token.place}, {guess}"
        yield from (f"it is read without the definition at {each.token.place}" for each in self.found.opaque)
        stated = {
            *self.notes.statements,
            *self.notes.definitions,
            *(n for each in self.notes.assumptions for n in each.names),
        }
        for name in sorted(self.names):
            twins = (other for other in sorted(stated - {name}) if _look(other) == _look(name))
            yield from (f"{name} and {other} look the same in the paper; spell both one way" for other in twins)

    def meanings(self) -> Iterator[str]:
        """Each name means what the last line about it says, and that line is confirmed."""
        for name, definition in self.found.definitions.items():
            meant = self.notes.meaning(name, self.formula)
            if not (meant and meant.is_firm and (meant.text, meant.position) == (DEFINE_AT, definition.position)):
                yield f"no confirmed line above its marker takes {name} from {definition.token.place}"
        for name, given in self.statements.items():
            if not given.is_firm:
                yield f"`{given.text}` is not confirmed"
            elif name != given.text and given != self.notes.meaning(name, self.formula):
                yield f"`{given.text}` is not the last line about {name}"
        for formula, symbols in self.found.surveyed.items():
            unused = {use.name for use in symbols.uses} - self.names - self._bound_in(formula) - {self.found.own or ""}
            for name in sorted(unused):
                if self.notes.meaning(name, self.formula) and not self._is_local(name, formula):
                    yield f"at {formula.token.place}, {name} is read without the line about it"

    def _bound_in(self, formula: PaperFormula) -> set[str]:
        symbols = self.found.surveyed[formula]
        return {*symbols.bound, *symbols.integrated, *symbols.summed, *self.found.parameters(formula)}

    def _is_local(self, name: str, formula: PaperFormula) -> bool:
        """An index on the left side of a definition, or a name that stands there under another spelling."""
        symbols = self.found.surveyed[formula]
        is_stated = formula in self.found.premises or (formula is self.formula and not self.found.own)
        spelled = (each for use in symbols.uses if use.name == name for each in self.found.candidates(use))
        return (name in symbols.free and not is_stated) or not self.names.isdisjoint(spelled)

    def averages(self) -> Iterator[str]:
        """One that names no law may be under a law or an average of the paper, and not under the declared one."""
        variates = {name for given in self.statements.values() for name in given.variates}
        atoms = (atom for row in self.found.rows for atom in walk(row) if not atom.sub)
        has_a_mean = any(averages_in((atom,)) or (atom.text, atom.font) == ("E", "bb") for atom in atoms)
        if not (variates and has_a_mean) or AVERAGE in self.names:
            return
        for other in self.known.paper.formulas:
            if other.position < self.formula.position and not other.letters.isdisjoint(variates):
                is_a_claim = self.notes.roles.get(other) == FormulaRole("claim", True)
                if not is_a_claim and name_defined(other) in {AVERAGE, *LAW_LETTERS} - self.names:
                    yield f"its average may be by the formula at {other.token.place}; name the law in a subscript"

    def changes(self) -> Iterator[str]:
        """A formula that was written about one definition of a name says nothing of a later one."""
        meanings = {name: each for name in sorted(self.names) if (each := self.notes.meaning(name, self.formula))}
        users = [
            (name, self.known.names_in(each), self.formula, self.notes.line_of(each))
            for name, each in meanings.items()
            if each.is_a_definition
        ]
        for premise in self.found.premises:
            used = [use.name for use in self.found.surveyed[premise].uses]
            users.append((f"the formula at {premise.token.place}", used, premise, 0))
        for user, used, near, line in users:
            for name in (each for each in used if each in meanings and each != user):
                then, now = self.notes.meaning(name, near, line), meanings[name]
                if then and then.is_a_definition and _gist(then) != _gist(now):
                    yield f"{user} was written about an earlier {name}; mark it again if it holds for this one"

    def assumptions(self) -> Iterator[str]:
        """One that has ended may still be meant for its other names."""
        for assumption in self.notes.in_order(self.notes.assumptions, self.formula):
            renewed = self.notes.renewed(assumption, self.formula)
            if renewed and assumption.text not in self.statements:
                kept = self.known.reach(set(assumption.names) - renewed, self.formula) - renewed
                if left := sorted(name for name in kept & self.names if not self._is_a_size(name)):
                    yield f"`{assumption.text}` has ended; repeat it, or declare {left[0]} again"
        given = {each.position for each in self.found.premises}
        for formula in (each for each in self.notes.assumed if each.position < self.formula.position):
            if formula.position not in given and not formula.letters.isdisjoint(self.names):
                yield f"the paper assumes the formula at {formula.token.place}; write `given`"

    def _is_a_size(self, name: str) -> bool:
        return name in self.statements and self.statements[name].text.endswith("size")

    def premises(self) -> Iterator[str]:
        bound = {
            name for each in self.found.surveyed if each not in self.found.premises for name in self._bound_in(each)
        }
        for premise in self.found.premises:
            symbols, place = self.found.surveyed[premise], premise.token.place
            held = {use.name for use in symbols.uses} - self._bound_in(premise) - symbols.free.keys()
            if moved := sorted(held & bound):
                yield f"the formula at {place} may be meant at every value of {moved[0]}; write `define`"
            sentence = "" if premise.is_users else " ".join(sentence_around(premise.display))
            if symbols.free and (_NOT_EVERY.search(sentence) or symbols.free.keys() & _singled_out(sentence)):
                yield f"the formula at {place} may not be meant for every index; write it out after `given`"

    def conditions(self) -> Iterator[str]:
        """What stands beside a formula in its display may be what it holds under."""
        if self.formula.is_consequence and not self.found.premises:
            yield "it follows from what stands before it; write `given`"
        given = {each.position for each in self.found.premises} | {self.formula.position}
        for formula in self.found.spelled:
            for other in self.known.paper.near(formula, _SIBLINGS):
                if other.display is not formula.display or other.position == formula.position or not other.row:
                    continue
                is_settled = other.position in given or self.notes.roles.get(other) == FormulaRole("define", True)
                if not is_settled and self._may_bear_on(other, formula):
                    yield f"{other.token.place} may hold a condition; write `given` or `define at` for it"

    def _may_bear_on(self, other: PaperFormula, formula: PaperFormula) -> bool:
        """As a condition before or after it, or as another case of a definition."""
        head, own = other.row[0], formula.row[0]
        if formula in self.found.definitions.values() and head.is_name and stem(head) == stem(own):
            return len(head.sub) == len(own.sub) and any(
                stem(each) in USUAL_INDICES for each in own.sub if each.is_name
            )
        return may_be_a_condition(other) if other.position > formula.position else is_a_bare_comparison(other)


def _singled_out(sentence: str) -> set[str]:
    """The k of "unit $k$", and not that of "every unit $k$"."""
    return {found[2] for found in _ONE_LETTER.finditer(sentence) if not found[1]}


def _look(name: str) -> str:
    return re.sub(r"_(?=\d)", "", ascii_name(name))


def _gist(meaning: Given) -> object:
    return meaning.position if meaning.text == DEFINE_AT else meaning.text
