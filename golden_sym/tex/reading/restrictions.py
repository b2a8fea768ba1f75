"""A definition that is stated for some values only, as in `y_i = x_i, i = 2, \\dots, n` or "For $x > 0$"."""

from __future__ import annotations

from collections.abc import Container, Mapping
from itertools import takewhile

import sympy

from ...language import nodes
from ...language.errors import InputError
from . import tensors
from .atoms import Row, TexAtom, compact, find, outside, shown, split, walk
from .axes import axes_of
from .choices import Fork
from .clauses import Clause, is_condition_word
from .conditions import conditions
from .indexing import juxtaposed
from .naming import own_name
from .reader import Reader
from .tensors import Value
from .usage import neighbours

_EDIT = "define it by cases"
_INDICES = (*"ijklmnN", r"\mu", r"\nu")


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
    is_cut = has_indices and any(map(_cuts_a_range, unread))
    is_cut |= any(_picks_pairs(row, parameters) for row in clause.supposed)
    exceptions = [row for row in (*clause.supposed, *clause.beside) if _is_an_exception(first, row)]
    for row in exceptions:
        try:
            body = _with_exception(reader, first, row, body)
        except InputError:
            is_cut = True
    stated += [_conditions(reader, row) for row in clause.conditions]
    own, entry = set(parameters.values()), tensors.sample(body)
    inside = [
        each
        for listed in stated
        for each in listed or ()
        if own & each.free_symbols and not _is_an_end_of_an_axis(each, own, entry)
    ]
    explains_another = any(find(row, ["="]) and row not in supposed for row in clause.supposed)
    is_cut |= clause.has_other_cases and bool(parameters) and not (inside or explains_another)
    if is_cut or is_special or clause.has_other_cases:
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


def _cuts_a_range(unread: Row) -> bool:
    """Not so `i \\in V` and `i = 1, \\dots, N`, which most often only name all the indices."""
    at = find(unread, ("=", r"\in"))
    return at is None or not all(atom.is_name or atom.text in (",", r"\forall") for atom in unread[:at])


def _is_an_exception(head: TexAtom, row: Row) -> bool:
    """Whether it gives some entries of the name a value, as `W_{ii} = 0`, `y_1 = 0` and `diag(W) = 0` do."""
    subject, *values = split(split(row, [":"])[-1], ["="])
    if not (values and subject and (head.sub or head.font == "bold")):
        return False
    if subject[0].text == "diag":
        return any(atom.text == head.text for atom in walk(subject))
    entry, places = subject[0], juxtaposed(subject[0].sub)
    is_own = (entry.text, entry.accent, compact(entry.sup)) == (head.text, head.accent, compact(head.sup))
    is_an_entry = bool(places) and all(each[0].is_digit or each[0].text in _INDICES for each in places if each)
    fits = not head.sub or len(places) == len(juxtaposed(head.sub))
    is_of_one_case = len({*map(compact, places)}) < len(places) or any(atom.is_digit for atom in entry.sub)
    is_a_number = not any(atom.is_name for atom in walk(values[-1]))
    return is_own and is_an_entry and fits and not subject[1:] and (is_of_one_case or is_a_number)


def _with_exception(reader: Reader, head: TexAtom, row: Row, body: Value) -> Value:
    """The exception overrides the formula in a rival. It is an error if that cannot be stated."""
    if find(row, ["="]) != 1 or isinstance(body, tensors.ArrayValue):
        raise InputError("it is no value of single entries")
    cases, value = _exception(reader, head, row)
    if not cases:
        raise InputError("it does not say which entries it is about")
    fork = Fork(f"{shown(row)} overrides the formula on line {head.token.line}", _EDIT, row[0].token, True)
    return nodes.Cases((value, *cases), (body,)) if reader.choices.departs(fork) else body


def _exception(reader: Reader, head: TexAtom, row: Row) -> tuple[list[sympy.Rel], sympy.Expr]:
    """Where it applies, and the value there. A letter in it stands for the first index in whose place it is."""
    indices, places = [reader.scalar(each, head) for each in juxtaposed(head.sub)], juxtaposed(row[0].sub)
    letters = {
        own_name(place[0]): index
        for index, place in reversed(list(zip(indices, places, strict=True)))
        if len(place) == 1 and place[0].text in "ijkl"
    }
    inner = reader.binding(letters)
    pairs = ((index, inner.scalar(place, head)) for index, place in zip(indices, places, strict=True))
    cases = [nodes.compare(index, "=", place) for index, place in pairs if index != place]
    value = tuple(takewhile(lambda atom: atom.text != "," and not is_condition_word(atom), row[2:]))
    return cases, inner.scalar(value, row[1])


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
