"""The conditions that follow a formula, such as `\\text{for } 0 \\le x, y \\le 1`, as comparisons."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

import sympy

from ...language import nodes
from ...language.names import Variable
from ...language.universal import ForAll
from ...language.wellformed import is_whole_number
from ..vocabulary import DOTS, RELATIONS, STATING
from . import tensors
from .atoms import Row, TexAtom, compact, find, shown, split, unwrapped, walk
from .clauses import LINKS, is_condition_word
from .dots import difference, length_of_list
from .sums import at_every_index, comparisons, listed_range

if TYPE_CHECKING:
    from .reader import Reader

_DIRECTIONS = ({"<", r"\le"}, {">", r"\ge"})
_INTERVALS = {"(": (">", "<"), "[": (">=", "<="), "[)": (">=", "<"), "(]": (">", "<=")}
_NONZERO = (r"R\setminus\{0\}", r"R\backslash\{0\}", r"R-\{0\}", "R^*")
_EDIT = "write each condition apart, with `and` between them"


def conditions(reader: Reader, row: Row, is_hypothesis: bool = False) -> list[sympy.Rel]:
    row = unwrapped(tuple(atom for atom in row if atom.text != "&"))
    if (universal := _universal(reader, row, is_hypothesis)) is not None:
        sign, stated = universal
        return at_every_index(reader, sign, lambda inner: conditions(inner, stated))
    return [each for listing in _lists(row) for each in _of_list(reader, listing)]


def either_side(reader: Reader, row: Row) -> list[list[sympy.Rel]]:
    """The two parts of `x < a, x > b` or `x = 0, x > 1`, which may be meant as alternatives. Otherwise nothing."""
    parts = [part for part in split(unwrapped(row), (",", ";", "and")) if part]
    if len(parts) != 2 or any(len(split(part, RELATIONS)) != 2 for part in parts):
        return []
    found = [conditions(reader, part) for part in parts]
    if any(len(each) != 1 or isinstance(each[0], ForAll) for each in found):
        return []
    (first,), (second,) = found
    signs = {first.rel_op[0], second.rel_op[0]}
    if first.lhs != second.lhs or first.lhs.is_Number or len(signs) == 1 or "!" in signs:
        return []
    if "=" in signs:
        return found if first.rhs.is_number and second.rhs.is_number else []
    lower, upper = (first, second) if first.rel_op[0] == ">" else (second, first)
    room = difference(upper.rhs, lower.rhs)
    return [] if room.is_number and room.is_positive else found


def _universal(reader: Reader, row: Row, is_hypothesis: bool) -> tuple[TexAtom, Row] | None:
    """`\\forall i: x_i > 0` or `x_i > 0 \\ \\forall i`: the sign with its indices below it, and what it states."""
    at = next((at for at in reversed(range(len(row))) if is_for_all(row[at])), None)
    if at is None or not row[at + 1 :]:
        return None
    before, (indices, *after) = row[:at], split(row[at + 1 :], [":"])
    stated = before + tuple(atom for part in after for atom in part)
    if len(after) > 1 or not indices or find(stated, RELATIONS) is None:
        return None
    is_declared = not (after or is_hypothesis) and reader.resolve(indices[0]) is not None
    if is_declared and not _is_an_index_in(reader, indices[0], stated):
        return None
    if is_declared and not reader.departs(row[at], f"the condition holds at every {indices[0]}", "use `%gs assume`"):
        return None
    if is_hypothesis and isinstance(reader.meaning(indices[0]), Variable) and not reader.is_integer(indices[0]):
        raise indices[0].error("a hypothesis on every value is read only for indices")
    return row[at].but(text=r"\forall", sub=indices), stated


def _is_an_index_in(reader: Reader, letter: TexAtom, row: Row) -> bool:
    return reader.is_integer(letter) and any(_subscripts(each, letter) for each in row)


def is_for_all(atom: TexAtom) -> bool:
    return atom.text == r"\forall" or (atom.is_upright and atom.text.lower() in ("for all", "for every", "for each"))


def _subscripts(atom: TexAtom, index: TexAtom) -> bool:
    return any(each.text == index.text for part in walk((atom,)) for each in part.sub)


def _lists(row: Row) -> list[Row]:
    """The row cut at its words. An `and` beside a bare name is a comma, as in `x and y > 0`."""
    pieces: list[tuple[TexAtom | None, list[TexAtom]]] = [(None, [])]
    for atom in row:
        if is_condition_word(atom) or atom.text == ";":
            pieces.append((atom, []))
        else:
            pieces[-1][1].append(atom)
    lists: list[Row] = [()]
    for word, piece in pieces:
        are_whole = find(lists[-1], STATING) is not None and find(tuple(piece), STATING) is not None
        if word and word.text.lower() == "and" and not are_whole:
            lists[-1] += (word.but(text=",", font=""), *piece)
        else:
            lists.append(tuple(piece))
    return lists


def _of_list(reader: Reader, row: Row) -> list[sympy.Rel]:
    parts = [part for part in split(row, [","]) if part]
    found: list[sympy.Rel] = []
    listed: list[Row] = []
    previous: Row = ()
    chains: list[Row] = []
    while parts:
        part = parts.pop(0)
        if (at := find(part, STATING)) is None:
            listed.append(part)
            continue
        if at == 0:
            raise part[0].error(f"a name is missing before this {part[0]}")
        tail = part[at + 1 :] + (_listed_values(part[at], parts) if part[at].text == "=" else ())
        if part[at].text == r"\in" or len(tail) > len(part) - at - 1 or find(tail, [DOTS]) is not None:
            found += [each for name in [*listed, part[:at]] for each in _membership(reader, name, part[at], tail)]
            listed, previous = [], ()
            continue
        found += _compared(reader, part, listed, previous)
        chains = [part, *(name + part[at:] for name in listed if len(split(part, RELATIONS)) == 2)]
        listed, previous = [], part
    return found + _trailing(reader, chains if previous else [], listed)


def _compared(reader: Reader, part: Row, listed: list[Row], previous: Row) -> list[sympy.Rel]:
    """The part's comparisons, with the first one for the names that are listed before it too."""
    first, second, *_ = split(part, RELATIONS)
    listed = [name for name in listed if _shares_the_bound(reader, name, part)]
    found = []
    if compact(first) == r"-\infty" and _is_name(second):
        reader.intervals.append(
            (_declared(reader, second), -sympy.oo, reader.limit(split(part, RELATIONS)[-1], part[0]))
        )
    if previous and _is_one_chain(reader, previous, part):
        found = [each for name in [*listed, first] for each in _last_link(reader, previous, name)]
        listed = [*listed, split(previous, RELATIONS)[-1]]
    found += [each for name in listed for each in comparisons(reader, (*name, part[len(first)], *second))]
    return found + comparisons(reader, part)


def _shares_the_bound(reader: Reader, name: Row, part: Row) -> bool:
    """In `for all x and n > 1`, a name beside one of another kind is by custom only mentioned."""
    first = split(part, RELATIONS)[0]
    if not (_is_name(name) and _is_name(first)) or reader.is_integer(name[0]) == reader.is_integer(first[0]):
        return True
    _declared(reader, name)
    return reader.departs(name[0], f"{shown(part)} holds of {shown(name)} too", _EDIT)


def _trailing(reader: Reader, chains: list[Row], names: list[Row]) -> list[sympy.Rel]:
    """Names at the end of a list stand on the right of the chains before them, or are only mentioned."""
    if chains and names and _goes_on(reader, chains[0], names[0]):
        return [each for chain in chains for name in names for each in _last_link(reader, chain, name)]
    for name in names:
        _declared(reader, name)
    return []


def _listed_values(sign: TexAtom, parts: list[Row]) -> Row:
    """Take the rest of `k = 1, 2, \\dots, n` from the parts."""
    if not parts:
        return ()
    values = [*takewhile(lambda part: find(part, LINKS) is None, parts[: length_of_list(parts)])]
    del parts[: len(values)]
    return tuple(atom for part in values for atom in (sign.but(text=","), *part))


def _last_link(reader: Reader, chain: Row, name: Row) -> list[sympy.Rel]:
    """The chain's last comparison, with the name on its right."""
    *_, left, right = split(chain, RELATIONS)
    return comparisons(reader, (*left, chain[-len(right) - 1], *name))


def _is_name(side: Row) -> bool:
    return len(side) == 1 and side[0].is_name


def _varies(side: Row) -> bool:
    return any(atom.is_name for atom in walk(side))


def _is_one_chain(reader: Reader, first: Row, second: Row) -> bool:
    """Whether `a < x, y < b` puts both names between the ends. It does if it starts with a number."""
    signs = {atom.text for atom in (*first, *second) if atom.text in RELATIONS}
    before, after = split(first, RELATIONS), split(second, RELATIONS)
    if not (_varies(before[-1]) and _varies(after[0]) and any(signs <= each for each in _DIRECTIONS)):
        return False
    if compact(before[-1]) in map(compact, after) or compact(after[0]) in map(compact, before):
        return False
    if len(before) == 2 and not reader.scalar(before[0], first[0]).free_symbols:
        return True
    return reader.departs(second[0], f"{shown(first)}, {shown(second)} is one chain", _EDIT)


def _goes_on(reader: Reader, chain: Row, name: Row) -> bool:
    """Whether the name after `0 < x` stands in the place of x too. After `x > 0` it is only mentioned."""
    if _varies(split(chain, RELATIONS)[-1]) or not _varies(name):
        return True
    return reader.departs(name[0], f"{shown(chain)} holds with {shown(name)} on its right too", _EDIT)


def _membership(reader: Reader, name: Row, sign: TexAtom, members: Row) -> list[sympy.Rel]:
    value = _declared(reader, name)
    if ends := listed_range(reader, members, sign):
        if not is_whole_number(value):
            raise sign.error(f"{shown(name)} runs over whole numbers here, so declare it as an integer")
        limits = zip((">=", "<="), ends, strict=True)
        return [nodes.compare(value, relation, end) for relation, end in limits if end.is_finite is not False]
    if len(members) == 1 and members[0].text in _INTERVALS and len(rows := split(members[0].inside, [","])) == 2:
        relations = _INTERVALS[members[0].text]
        low, high = (reader.limit(row, sign) for row in rows)
        if sign.text != "=" and not members[0].has_scripts:
            reader.intervals.append((value, low, high))
            bounds = zip(relations, (low, high), strict=True)
            return [nodes.compare(value, relation, end) for relation, end in bounds if end.is_finite is not False]
    if sign.text == "=":
        raise sign.error("a list of values is not read; write one claim for each")
    if compact(members) not in ("R", *_NONZERO) or members[0].font != "bb":
        raise sign.error(f"cannot read the set {shown(members)}; state it in the declaration instead")
    reader.intervals.append((value, -sympy.oo, sympy.oo))
    return [nodes.compare(value, "!=", 0)] if compact(members) in _NONZERO else []


def _declared(reader: Reader, row: Row) -> sympy.Expr:
    if not _is_name(row):
        raise row[0].error(f"cannot read the condition {shown(row)}; state it with `%gs assume`")
    return tensors.sample(reader.value(row, row[0]))
