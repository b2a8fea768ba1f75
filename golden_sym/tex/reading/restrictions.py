"""A definition that is stated for some values only, as in `y_i = x_i, i = 2, \\dots, n` or "For $x > 0$"."""

from __future__ import annotations

from collections.abc import Container, Mapping

import sympy

from ...language import nodes
from ...language.errors import InputError
from . import tensors
from .atoms import Row, TexAtom, find, outside, shown, split, walk
from .axes import axes_of
from .choices import Fork
from .clauses import Clause
from .conditions import conditions
from .indexing import juxtaposed
from .naming import own_name
from .reader import Reader
from .tensors import Value

_EDIT = "define it by cases"


def within_its_range(
    reader: Reader, clause: Clause, name: str, parameters: Mapping[str, sympy.Dummy], body: Value
) -> Value:
    """The formula is taken at all values. Its rival has no value outside the range, so no verdict rests on that."""
    first = clause.atoms[0]
    supposed = [row for row in clause.supposed if _is_about(row, parameters)]
    stated = [_conditions(reader, row) for row in supposed]
    has_indices = any(each.is_integer for each in parameters.values())
    is_special = any(row[0].text == first.text and row[0].has_scripts and find(row, ["="]) for row in clause.supposed)
    unread = (row for row, found in zip(supposed, stated, strict=True) if found is None)
    is_unread = any(find(row, ("=", r"\in")) is None for row in unread)
    is_on_pairs = any(_picks_pairs(row, parameters) for row in clause.supposed)
    if (is_unread and has_indices) or is_special or is_on_pairs or clause.has_other_cases:
        reader.doubt(first, f"{name} is defined only under the condition in its sentence", _EDIT, is_on_pairs)
    for row in clause.supposed:
        body = _with_exception(reader, first, row, body)
    stated += [_conditions(reader, row) for row in clause.conditions]
    own, entry = set(parameters.values()), tensors.sample(body)
    inside = [
        each
        for listed in stated
        for each in listed or ()
        if own & each.free_symbols and not _is_an_end_of_an_axis(each, own, entry)
    ]
    fork = Fork(f"{name} has no value outside the range that line {first.token.line} states", _EDIT, first.token, True)
    if not (inside and reader.choices.departs(fork)):
        return body
    # A claim about a declared real is meant where it has a value, so there it only must not rest on the formula.
    restricted = own & {name for each in inside for name in each.free_symbols}
    is_implied = all(not each.is_integer and reader.names.knows(each.name) for each in restricted)
    if is_implied and any(atom.text == first.text for row in clause.supposed for atom in row):
        reader.doubt(first, f"the sentence gives {name} another value", _EDIT)
    return tensors.entrywise(lambda entry: nodes.Cases((entry, *inside), *[(nodes.add(entry, 1),)] * is_implied), body)


def _with_exception(reader: Reader, head: TexAtom, row: Row, body: Value) -> Value:
    """`W_{ii} = 0` or `y_1 = 0`, in the sentence that defines `W_{ij}` or `y_i`, overrides it in a rival."""
    if row[0].text != head.text or find(row, ["="]) != 1 or not head.sub or isinstance(body, tensors.ArrayValue):
        return body
    try:
        cases, value = _exception(reader, head, row)
    except InputError:
        return body
    fork = Fork(f"{shown(row)} overrides the formula on line {head.token.line}", _EDIT, row[0].token, True)
    return nodes.Cases((value, *cases), (body,)) if cases and reader.choices.departs(fork) else body


def _exception(reader: Reader, head: TexAtom, row: Row) -> tuple[list[sympy.Rel], sympy.Expr]:
    """Where it applies, and the value there. A letter in it stands for the first index in whose place it is."""
    indices, places = [reader.scalar(each, head) for each in juxtaposed(head.sub)], juxtaposed(row[0].sub)
    if len(indices) != len(places):
        raise InputError("it is about something else")
    letters = {
        own_name(place[0]): index
        for index, place in reversed(list(zip(indices, places, strict=True)))
        if len(place) == 1 and place[0].text in "ijkl"
    }
    inner = reader.binding(letters)
    pairs = ((index, inner.scalar(place, head)) for index, place in zip(indices, places, strict=True))
    cases = [nodes.compare(index, "=", place) for index, place in pairs if index != place]
    return cases, inner.scalar(split(row[2:], (",", r"\forall"))[0], row[1])


def _picks_pairs(row: Row, parameters: Container[str]) -> bool:
    """`j \\in \\partial i`, `i \\sim j` and `(i, j) \\in E`, and not `i, j \\in V`."""
    at = find(row, (r"\in", r"\notin", r"\sim"))
    if not at or any(atom.has_scripts for atom in row[:at]):
        return False
    left, right = (
        {own_name(atom) for atom in walk(side) if atom.text in "ijkl" and own_name(atom) in parameters}
        for side in (row[:at], row[at + 1 :])
    )
    return bool(left and right - left) or (len(left) > 1 and bool(row[0].parts))


def _is_about(row: Row, parameters: Container[str]) -> bool:
    """Not so a formula for something else, as `h_i = \\sum_j ...` and `g(u) = u^2` are."""
    sides = split(row, ("=", ":=", r"\in"))
    subject = sides[0] if sides[1:] else row
    is_a_list = all(atom.text == "," or not (atom.parts or atom.sub) for atom in subject)
    return (is_a_list or not sides[1:]) and any(
        atom.is_name and not atom.has_scripts and own_name(atom) in parameters for atom in outside(subject)
    )


def _conditions(reader: Reader, row: Row) -> list[sympy.Rel] | None:
    try:
        return conditions(reader, row)
    except InputError:
        return None


def _is_an_end_of_an_axis(condition: sympy.Rel, own: set[sympy.Dummy], body: sympy.Expr) -> bool:
    """Either half of `i = 1, \\dots, n`, where i subscripts arrays of length n."""
    if not isinstance(condition, sympy.Le | sympy.Ge):
        return False
    low, high = condition.lts, condition.gts
    if low in own and low.is_integer:
        return high in axes_of(low, body).lengths
    return bool(low == 1 and high in own and high.is_integer)
