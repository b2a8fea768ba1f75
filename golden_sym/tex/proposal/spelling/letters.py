"""Letters that a paper uses in its own way: w for W, e for a variable, and omega for the thermal average."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Sequence
from functools import partial
from itertools import pairwise

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, walk
from ...reading.clauses import EQUALS
from ...reading.indexing import juxtaposed
from ...reading.usage import neighbours
from ..paper.formulas import Outline
from ..paper.respelling import as_one_name, each_atom, everywhere

_ANY_FORMULA = (r"\cdot", "O", "F", "f", "A", r"O(\sigma)", r"F(\sigma)", r"f(\sigma)")


class Letters:
    """`with_own_e` are the sections in which e is an argument, and so no constant."""

    def __init__(self, paper: Outline, declared: Container[str]) -> None:
        rows = [formula.row for formula in paper.formulas]
        self.has_one_matrix = _has_one_matrix_in_two_cases(rows) and not ("w" in declared or "W" in declared)
        self.has_a_state = "omega" not in declared and any(map(_defines_a_state, rows))
        self.with_own_e = defaultdict[int, bool](bool)
        for formula in paper.formulas if "e" not in declared else ():
            self.with_own_e[formula.section] |= _has_e_for_an_argument(formula.row)

    def spelled_out(self, section: int, formula: Row) -> Row:
        if self.has_one_matrix:
            formula = each_atom(formula, lambda atom: atom.but(text="W") if _case_of_entry(atom) else atom)
        if self.has_a_state:
            formula = everywhere(_with_a_letter(formula) if _defines_a_state(formula) else formula, _with_angles)
        return each_atom(formula, _as_a_variable) if self.with_own_e[section] else formula


def _case_of_entry(atom: TexAtom) -> str:
    return atom.text if atom.text in "wW" and len(juxtaposed(atom.sub)) == 2 and not atom.accent else ""


def _has_one_matrix_in_two_cases(rows: Sequence[Row]) -> bool:
    """Two matrices would meet in some formula, or one of them would have a formula."""
    cases = [{*map(_case_of_entry, walk(row))} - {""} for row in rows]
    is_defined = any(
        row and _case_of_entry(row[0]) and find(row, EQUALS) == 1 and len(row) > 3 and _is_new(row) for row in rows
    )
    return {"w"} in cases and {"W"} in cases and {"w", "W"} not in cases and not is_defined


def _is_new(definition: Row) -> bool:
    """Not so the update `W_{ij} = W_{ij} + ...`."""
    return compact(definition[:1]) != compact(definition[2:3])


def _has_e_for_an_argument(row: Row) -> bool:
    calls = (bracket for name, bracket in neighbours(row) if bracket and not name.is_upright)
    return any(compact(bracket.inside) == "e" and not bracket.inside[0].font for bracket in calls)


def _as_a_variable(atom: TexAtom) -> TexAtom:
    is_a_variable = atom.text == "e" and not (atom.font or atom.sub or atom.accent)
    return as_one_name(atom, "e_var") if is_a_variable and compact(atom.sup) in ("", "2", "3", "4") else atom


def _defines_a_state(row: Row) -> bool:
    """`\\omega(O) = \\sum_\\sigma O e^{-\\beta H}/Z`."""
    is_called = find(row, EQUALS) == 2 and row[0].text == r"\omega" and row[1].text in BRACKETS
    is_a_mean = any(atom.text in (r"\sum", "Tr") for atom in walk(row[3:]))
    return is_called and is_a_mean and compact(row[1].inside) in _ANY_FORMULA


def _with_a_letter(definition: Row) -> Row:
    """For the dot that stands for any formula."""

    def named(letter: TexAtom, atom: TexAtom) -> TexAtom:
        return letter if atom.text == "(" and compact(atom.inside) == r"\cdot" else atom

    head, bracket, *rest = definition
    if compact(bracket.inside) != r"\cdot":
        return definition
    letter = TexAtom("O", bracket.token)
    dots = [atom for atom in walk(tuple(rest)) if atom.text == r"\cdot"]
    body = each_atom(each_atom(tuple(rest), partial(named, letter)), lambda atom: letter if [atom] == dots else atom)
    return head, bracket.but(parts=((letter,),)), *body


def _with_angles(row: Row) -> Row:
    for at in reversed([at for at, (name, after) in enumerate(pairwise(row)) if _is_a_mean(name, after)]):
        name, bracket = row[at : at + 2]
        label = (TexAtom("omega", name.token, font="roman"), *name.sub)
        mean = bracket.but(text=r"\langle", gap=name.gap, sub=label, sup=name.sup or bracket.sup)
        row = (*row[:at], mean, *row[at + 2 :])
    return row


def _is_a_mean(name: TexAtom, bracket: TexAtom) -> bool:
    return name.text == r"\omega" and bracket.text in BRACKETS and not (bracket.sub or (name.sup and bracket.sup))
