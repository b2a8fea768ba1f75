"""A definition that is stated for some values only, as in `y_i = x_i, i = 2, \\dots, n` or "For $x > 0$"."""

from __future__ import annotations

from collections.abc import Collection, Container, Mapping, Sequence
from itertools import takewhile

import sympy

from ...language import nodes
from ...language.errors import InputError
from . import tensors
from .atoms import Row, TexAtom, compact, find, outside, shown, split, walk
from .axes import axes_of
from .choices import Fork
from .clauses import EQUALS, Clause, is_condition_word
from .conditions import conditions
from .indexing import juxtaposed
from .naming import own_name
from .reader import Reader
from .tensors import Value
from .usage import neighbours

_EDIT = "define it by cases"
_INDICES = (*"abijklm", r"\mu", r"\nu", r"\alpha", r"\beta")


def within_its_range(
    reader: Reader, clause: Clause, name: str, parameters: Mapping[str, sympy.Dummy], body: Value
) -> Value:
    """The formula is taken at all values. Its rival has no value outside the range, so no verdict rests on that."""
    first = clause.atoms[0]
    supposed = [row for row in clause.supposed if _is_about(row, parameters)]
    stated = [_conditions(reader, row) for row in supposed]
    has_indices = any(each.is_integer for each in parameters.values())
    unread = [row for row, found in zip(supposed, stated, strict=True) if found is None and has_indices]
    beside = (*clause.supposed, *clause.beside) if has_indices or isinstance(body, tensors.ArrayValue) else ()
    for row in {shown(each): each for each in beside if _is_an_exception(first, each)}.values():
        try:
            body = _with_exception(reader, first, row, body)
        except InputError:
            reader.doubt(first, f"{shown(row)} overrides the formula for {name}", _EDIT, bears_on_proofs=True)
    stated += [_conditions(reader, row) for row in clause.conditions]
    own, entry = set(parameters.values()), tensors.sample(body)
    inside = [
        each
        for listed in stated
        for each in listed or ()
        if own & each.free_symbols and not _is_an_end_of_an_axis(each, own, entry)
    ]
    is_cut = any(map(_cuts_a_range, unread)) or _has_a_hidden_range(clause, parameters, is_range_read=bool(inside))
    if is_cut or _gives_entries_a_value(clause) or clause.has_other_cases:
        reader.doubt(first, f"{name} is defined only under the condition in its sentence", _EDIT, is_cut)
    fork = Fork(f"{name} has no value outside the range that line {first.token.line} states", _EDIT, first.token, True)
    if not (inside and reader.choices.departs(fork)):
        return body
    # A claim about a declared real is meant where it has a value, so there it only must not rest on the formula.
    restricted = own & {name for each in inside for name in each.free_symbols}
    is_implied = all(not each.is_integer and reader.names.knows(each.name) for each in restricted)
    if is_implied and any(atom.text == first.text for row in clause.supposed for atom in row):
        reader.doubt(first, f"the sentence gives {name} another value", _EDIT)
    return tensors.entrywise(lambda entry: nodes.Cases((entry, *inside), *[(nodes.add(entry, 1),)] * is_implied), body)


def has_an_exception(clause: Clause) -> bool:
    """Whether the text around a formula for a name says that some entries have another value."""
    own = compact(tuple(clause.atoms))
    others = (row for row in (*clause.supposed, *clause.beside) if compact(row) != own)
    return clause.has_other_cases or any(_is_an_exception(clause.atoms[0], row) for row in others)


def _gives_entries_a_value(clause: Clause) -> bool:
    name = clause.atoms[0].text
    return any(row[0].text == name and row[0].has_scripts and find(row, ["="]) for row in clause.supposed)


def _has_a_hidden_range(clause: Clause, parameters: Collection[str], is_range_read: bool) -> bool:
    """As after "for $j \\in \\partial i$", "and 0 otherwise" and "with $W_{ij} = 0$ for $i = j$"."""
    equations = [row for row in clause.supposed if find(row, ["="]) and find(row, [r"\pm"]) is None]
    singles_out = any(len(row) == 3 and _is_about(row, parameters) for row in equations)
    explains_another = any(row[0].text != clause.atoms[0].text and not _is_about(row, parameters) for row in equations)
    return (
        any(_picks_pairs(row, parameters) for row in clause.supposed)
        or (clause.has_other_cases and bool(parameters) and not (is_range_read or explains_another))
        or (singles_out and _gives_entries_a_value(clause))
    )


def _cuts_a_range(unread: Row) -> bool:
    """Not so `i \\in V` and `i = 1, \\dots, N`, which most often only name all the indices."""
    if _is_over_all_pairs(unread):
        return False
    at = find(unread, ("=", r"\in"))
    return at is None or not all(atom.is_name or atom.text in (",", r"\forall") for atom in unread[:at])


def _is_over_all_pairs(row: Row) -> bool:
    """`(i, j) \\in [n]^2` and `(i, j) \\in V \\times H`."""
    is_a_square = len(row) == 3 and compact(row[2].sup) == "2"
    return compact(row[1:2]) == r"\in" and (is_a_square or (len(row) == 5 and row[3].text == r"\times"))


def _is_an_exception(head: TexAtom, row: Row) -> bool:
    """Whether it gives some entries of the name a value, as `W_{ii} = 0`, `y_1 = 0` and `diag(W) = 0` do."""
    subject, *values = split(split(row, [":"])[-1], EQUALS)
    if not (values and subject):
        return False
    if subject[0].text == "diag":
        return any(atom.text == head.text for atom in walk(subject))
    entry, places = subject[0], [compact(each) for each in juxtaposed(subject[0].sub)]
    is_own = (entry.text, entry.accent, compact(entry.sup)) == (head.text, head.accent, compact(head.sup))
    fits = not head.sub or len(places) == len(juxtaposed(head.sub))
    ends = [each for each in places if each.isdigit() or (each in ("n", "N") and each not in compact(head.sub))]
    is_diagonal = len(places) == 2 and places[0] == places[1] and places[0] in _INDICES
    return is_own and fits and not subject[1:] and bool(ends or is_diagonal)


def _with_exception(reader: Reader, head: TexAtom, row: Row, body: Value) -> Value:
    """The exception overrides the formula in a rival. It is an error if that cannot be stated."""
    if isinstance(body, tensors.ArrayValue):
        _excepted(reader, row, tensors.new_indices(len(body.shape)), sympy.S.Zero)
        rival: Value = tensors.ArrayValue(body.shape, lambda *at: _excepted(reader, row, at, body.entry(*at)))
    else:
        rival = _excepted(reader, row, [reader.scalar(each, head) for each in juxtaposed(head.sub)], body)
    fork = Fork(f"{shown(row)} overrides the formula on line {head.token.line}", _EDIT, row[0].token, True)
    return rival if reader.choices.departs(fork) else body


def _excepted(reader: Reader, row: Row, indices: Sequence[sympy.Expr], entry: sympy.Expr) -> sympy.Expr:
    """A letter in the exception stands for the first index in whose place it is."""
    places = juxtaposed(row[0].sub)
    value = tuple(takewhile(lambda atom: atom.text not in (",", *EQUALS) and not is_condition_word(atom), row[2:]))
    if row[1].text not in EQUALS or len(places) != len(indices) or not value or value[0].text == row[0].text:
        raise InputError("it is no value of single entries")
    letters = {
        own_name(place[0]): index
        for index, place in reversed(list(zip(indices, places, strict=True)))
        if len(place) == 1 and place[0].text in _INDICES
    }
    inner = reader.binding(letters)
    pairs = ((index, inner.scalar(place, row[0])) for index, place in zip(indices, places, strict=True))
    cases = [nodes.compare(index, "=", place) for index, place in pairs if index != place]
    return nodes.Cases((inner.scalar(value, row[1]), *cases), (entry,)) if cases else inner.scalar(value, row[1])


def _picks_pairs(row: Row, parameters: Container[str]) -> bool:
    """`j \\in \\partial i`, `i \\sim j` and `(i, j) \\in E`, and not `i, j \\in V`."""
    at = find(row, (r"\in", r"\notin", r"\sim"))
    if not at or _is_over_all_pairs(row) or any(atom.has_scripts for atom in row[:at]):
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
    is_a_list = not any(atom.sub for atom in walk(subject)) and not any(each for _, each in neighbours(subject))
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
