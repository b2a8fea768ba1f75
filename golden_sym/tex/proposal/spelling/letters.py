"""Letters that a paper uses in its own way: e for a variable, and omega for the thermal average."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import partial
from itertools import pairwise

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, walk
from ...reading.clauses import EQUALS
from ...reading.usage import neighbours
from ..paper.respelling import as_one_name, each_atom, everywhere

_ANY_FORMULA = (r"\cdot", "O", "F", "f", "A", r"O(\sigma)", r"F(\sigma)", r"f(\sigma)")


class OwnLetters:
    def __init__(self, rows: Sequence[Row], declared: Container[str]) -> None:
        self.has_a_state = "omega" not in declared and any(map(_defines_a_state, rows))
        self.is_e_free = "e" not in declared

    def spelled_out(self, formula: Row) -> Row:
        if self.has_a_state:
            formula = everywhere(_with_a_letter(formula) if _defines_a_state(formula) else formula, _with_angles)
        return each_atom(formula, _as_a_variable) if self.is_e_free and _has_e_for_an_argument(formula) else formula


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
