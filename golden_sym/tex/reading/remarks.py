"""Remarks beside a formula, over a relation or in a tag. One that states a condition is never passed over."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import sympy

from ...language.errors import InputError
from ...language.names import Array, Entry, Kind, Variable
from ..vocabulary import RELATIONS, REMARK
from .atoms import BRACKETS, Row, TexAtom, compact, find, joined, shown, walk
from .clauses import Remark, is_aside
from .cleaning import is_remark
from .conditions import conditions
from .layout import layout
from .reader import Reader

_STATING = {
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
        if is_aside(place) or (not (stated or is_own_tag) and _HYPOTHESIS_LABEL.search(shown(row))):
            raise InputError("a hypothesis that is only named")
    except InputError:
        reader.doubt(place, "the remark states a condition", _EDIT)
        return []
    if not stated or (remark.covers_all and all(map(_is_restriction, stated))):
        return stated
    return stated if reader.departs(place, "the remark is a condition on the whole statement", _EDIT) else []


def from_the_sentence(reader: Reader, formulas: Sequence[Row]) -> list[sympy.Rel]:
    """What the sentence around a display supposes is not assumed, but a failure must survive it."""
    stated = []
    for row in formulas:
        try:
            stated += conditions(reader, _at_every_index(reader, row))
        except InputError:
            if _may_restrict(reader, row):
                reader.doubt(row[0], f"the claim is meant only for {shown(row)}", "state that with `%gs assume`")
    if not stated:
        return []
    supposed = " and ".join(map(shown, formulas))
    is_meant = reader.departs(formulas[0][0], f"the claim is meant only for {supposed}", "add `%gs assume`")
    return stated if is_meant else []


def _at_every_index(reader: Reader, row: Row) -> Row:
    """`W_{ij} = W_{ji}`, with i and j not declared."""
    subscripts = (each for atom in walk(row) if isinstance(reader.meaning(atom), Array) for each in atom.sub)
    letters = {each.text: each for each in subscripts if each.is_name and reader.resolve(each) is None}
    sign, comma, colon = (TexAtom(text, row[0].token) for text in (r"\forall", ",", ":"))
    return (sign, *joined(comma, ((each,) for each in letters.values())), colon, *row) if letters else row


def _may_restrict(reader: Reader, row: Row) -> bool:
    """A relation that is not read. Most equations and memberships only repeat a declaration."""
    at = find(row, ("=", r"\in", r"\sim"))
    if not at:
        return all(reader.resolve(atom) for atom in row if atom.is_name)
    name, members = reader.meaning(row[0]), row[at + 1 :]
    if not (isinstance(name, Variable | Array) and members):
        return False
    if name.is_integer:
        is_a_subset = isinstance(reader.meaning(members[0]), Array)
        return is_a_subset or any(reader.is_integer(atom) and atom.text in "ijkl" for atom in walk(members))
    is_a_half_line = members[0].font == "bb" and find(members[0].sub + members[0].sup, ("+", ">", r"\ge")) is not None
    is_narrower = members[0].text in (r"\pm", r"\{") or (is_a_half_line and not name.declaration.bounds)
    return name.declaration.kind is Kind.REAL and is_narrower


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
    if find(tuple(walk(row)), _STATING) is None:
        if _HYPOTHESIS.search(f"{words} {compact(row)}") or compact(row) in _OTHER_RELATIONS:
            raise InputError("a hypothesis in words")
        return []
    if not _LINKING.fullmatch(words):
        raise InputError("the words may change what the formula in them says")
    parts = [atom.but(text="and", remark=()) if _is_words(atom) else atom for atom in row]
    while parts[-1].text in ",.;":
        parts.pop()
    return conditions(reader, tuple(parts))


def _is_restriction(condition: sympy.Rel) -> bool:
    """An equation of two formulas is more likely a fact that the author cites, and that may be wrong."""
    return not isinstance(condition, sympy.Eq) or any(isinstance(side, Variable | Entry) for side in condition.args)
