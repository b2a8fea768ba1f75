"""Names that a reading takes for arbitrary, though the paper means one thing by each. Its failure then says nothing."""

from __future__ import annotations

import re
from itertools import pairwise

from ..reading.atoms import Row, split, walk
from ..reading.clauses import LINKS
from ..reading.usage import neighbours
from .customs import ALWAYS_MEANT
from .declarations.evidence import SIZE_LETTERS
from .normalising import law_letters
from .paper.formulas import PaperFormula
from .paper.knowledge import Knowledge
from .paper.symbols import LAW_LETTERS, Occurrence, is_symbol, stem
from .setting import Surroundings

_OF_INDEPENDENCE = re.compile(r"independen|Markov|i\.i\.d|\biid\b|factori[sz]")
_ANY_REAL = re.compile(r": (real|positive)$")
_ANY_FUNCTION = re.compile(r": (function|distribution)\b")


def left_open(setting: Surroundings) -> str:
    known, formula = setting.known, setting.formula
    has_two_formulas = not setting.definitions and all(
        any(map(is_symbol, walk(side))) for side in split(formula.row, LINKS)
    )
    for name, given in setting.statements.items():
        uses = setting.inference.evidence.uses.get(name)
        if given.is_firm or not uses or name in setting.definitions:
            continue
        is_a_function = _ANY_FUNCTION.search(given.text)
        if _ANY_REAL.search(given.text) and name not in SIZE_LETTERS and _is_a_whole_side(formula, uses):
            return f"it fails for an arbitrary {name}, which stands alone and has no definition"
        if meant := _definition_of(known, formula, uses) if is_a_function else _formula_for(known, formula, uses[0]):
            return f"it fails for an arbitrary {name}, and the definition at {meant.token.place} was not put in"
        steps = pairwise(split(formula.row, LINKS))
        if is_a_function and any(_gives_a_formula_for(uses[0].atom.text, *sides) for sides in steps):
            return f"it fails for an arbitrary {name}, and no definition of {name} was found"
        if is_a_function and has_two_formulas and _is_on_one_side(formula, uses[0]):
            return f"it fails for an arbitrary {name}, which stands on one side only"
        if name in setting.inference.evidence.laws and _OF_INDEPENDENCE.search(formula.lead):
            return f"it fails for an arbitrary {name}, and the independence that its sentence speaks of is not read"
    return ""


def _is_a_whole_side(step: PaperFormula, uses: list[Occurrence]) -> bool:
    """And stands nowhere else, so that the step can only give it a name or a condition."""
    alone = {side[0].token for side in split(step.row, LINKS) if len(side) == 1}
    return len(uses) == 1 and uses[0].atom.token in alone


def _definition_of(known: Knowledge, near: PaperFormula, calls: list[Occurrence]) -> PaperFormula | None:
    listed = {stem(row[0]) for use in calls for row in use.arguments if row}
    earlier = reversed(known.definitions_before(calls[0].name, near))
    return next((each for each in earlier if listed & law_letters(each)), None)


def _is_on_one_side(step: PaperFormula, use: Occurrence) -> bool:
    return not all(any(stem(atom) == stem(use.atom) for atom in walk(side)) for side in split(step.row, LINKS))


def _formula_for(known: Knowledge, step: PaperFormula, use: Occurrence) -> PaperFormula | None:
    """One that may still hold, for a name that the step has on one side only."""
    if not _is_on_one_side(step, use):
        return None
    names = (each for each in known.equations if use.name in (each, None if use.atom.sub else each.partition("_")[0]))
    others = (each for name in names for each in known.equations[name] if each.position != step.position)
    return next((each for each in others if each.section == step.section or use.name in ALWAYS_MEANT), None)


def _gives_a_formula_for(law: str, left: Row, right: Row) -> bool:
    """As `\\log p(z \\mid y) = yz - e^z + C` does, which is about some model and not about every law."""
    calls = (bracket for name, bracket in neighbours(left) if bracket and name.text == law)
    variables = {atom.text for bracket in calls for atom in bracket.inside if is_symbol(atom)}
    is_one_law = [atom.text for atom in left if atom.text not in (r"\log", r"\ln")] == [law, "("]
    letters = {atom.text for atom in walk(right) if is_symbol(atom)}
    is_of_a_model = bool(letters) if is_one_law else not variables.isdisjoint(letters) and letters.isdisjoint("EHID")
    return law in LAW_LETTERS and is_of_a_model and letters.isdisjoint(LAW_LETTERS)
