"""Remarks beside a formula, over a relation or in a tag. One that states a condition is never passed over."""

from __future__ import annotations

import re
from collections.abc import Iterator

import sympy

from ...language.claims import Chain, Claim
from ...language.errors import InputError
from ...language.names import Entry, Variable
from ..vocabulary import RELATIONS, REMARK
from .atoms import BRACKETS, Row, TexAtom, compact, find, shown, walk
from .clauses import Remark, is_aside, opens_a_condition
from .cleaning import is_remark
from .conditions import conditions
from .layout import layout
from .reader import Reader

CONDITION_SIGNS = {
    *RELATIONS,
    *(f"\\{name}" for name in ["in", "notin", "to", "rightarrow", "approx", "simeq", "sim", "ll", "gg", "perp"]),
}
_HYPOTHESIS = re.compile(
    r"[<>=]|positiv|negativ|non-?zero|\b(zero|even|odd|small|large|bits?|spins?)\b|symmetr|diagonal|integer|binary"
    r"|assum|hypothes|suppos|vanish|constrain|normali[sz]|orthogon|orthonorm|independen|stationar|equilibri"
    r"|fixed point|condition|premise",
    re.IGNORECASE,
)
_HYPOTHESIS_LABEL = re.compile(r"\b(H\.?|[AC])\d+\b|\([HA]\)")
_LINKING = re.compile(
    r"([\s()\[\],.:;]|\b(by|since|because|using|from|via|as|for|all|if|when|with|where|and|that|so|hence|thus)\b)*",
    re.IGNORECASE,
)
# Over a relation, these make it a demand, or one that holds in law or almost surely.
_OTHER_RELATIONS = ("!", "d", "D", "L", "law", "a.s.", "a.e.")
_EDIT = r"state the condition with \text{for } or `%gs assume`, or drop the remark"


def assumed(reader: Reader, remark: Remark) -> list[sympy.Rel]:
    """The conditions that the remark puts on its statement."""
    place = remark.row[0]
    try:
        row = tuple(_flattened(remark.row))
        stated = _stated(reader, row)
        is_own_tag = place.label == "beside" and not is_remark(row[0].text if row else "")
        is_named = not (stated or is_own_tag) and _HYPOTHESIS_LABEL.search(shown(row))
        if is_aside(place) or is_named or opens_a_condition(remark):
            raise InputError("a hypothesis that is only named")
    except InputError:
        reader.doubt(place, "the remark states a condition", _EDIT)
        return []
    if not stated or (remark.covers_all and all(_is_restriction(reader, each) for each in stated)):
        return stated
    return stated if reader.departs(place, "the remark is a condition on the whole statement", _EDIT) else []


def _flattened(row: Row) -> Iterator[TexAtom]:
    for atom in row:
        if atom.remark or atom.text == REMARK:
            yield from _flattened(tuple(each for each in layout(atom.remark) if each.text != REMARK))
        elif atom.text in BRACKETS and (len(row) == 1 or any(each.font == "text" for each in atom.inside)):
            yield from _flattened(atom.inside)
        else:
            yield atom


def _is_words(atom: TexAtom) -> bool:
    return atom.font == "text" or (atom.is_upright and len(atom.text) > 1 and bool(_LINKING.fullmatch(atom.text)))


def _stated(reader: Reader, row: Row) -> list[sympy.Rel]:
    """Raises `InputError` if the remark seems to state something that cannot be read."""
    words = " ".join(atom.text.removeprefix(r"\text").strip("{}") for atom in row if _is_words(atom))
    if find(tuple(walk(row)), CONDITION_SIGNS) is None:
        if _HYPOTHESIS.search(f"{words} {compact(row)}") or compact(row) in _OTHER_RELATIONS:
            raise InputError("a hypothesis in words")
        return []
    if not _LINKING.fullmatch(words):
        raise InputError("the words may change what the formula in them says")
    return conditions(reader, _without_words(row))


def formulas_of(remark: Remark) -> Row:
    """Nothing, if it cannot be laid out."""
    try:
        row = _without_words(tuple(_flattened(remark.row)))
    except InputError:
        return ()
    formulas = [at for at, atom in enumerate(row) if atom.text != "and"]
    return row[formulas[0] : formulas[-1] + 1] if formulas else ()


def _without_words(row: Row) -> Row:
    parts = [atom.but(text="and", remark=()) if _is_words(atom) else atom for atom in row]
    while parts and parts[-1].text in ",.;":
        parts.pop()
    return tuple(parts)


def _is_restriction(reader: Reader, condition: sympy.Rel) -> bool:
    """A relation of two formulas may be a fact that the author cites, and that is wrong.

    An inequality that is cited the wrong way round would narrow the claim to where it is an equation.
    """
    if isinstance(condition, sympy.Eq):
        return any(isinstance(side, Variable | Entry) for side in condition.args)
    if not isinstance(condition, sympy.Rel) or all(
        isinstance(each, Variable | Entry) or each.is_number for each in condition.args
    ):
        return True
    if condition.lhs.free_symbols & condition.rhs.free_symbols:
        return False
    scope, reverse = reader.names.scope, Chain(condition.args[::-1], (condition.rel_op,))
    is_weak = condition.rel_op in ("<=", ">=")
    return not (is_weak and reader.names.notation.is_proved(Claim(reverse, "cited", (), scope.declarations)))
