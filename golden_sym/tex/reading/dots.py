"""Sums and products written with dots, where the terms before the dots and the one after them fix the pattern."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy

from ...language import nodes
from ...language.claims import Chain, Claim
from ...language.definitions import Definition, Use
from ...language.names import Apply, Entry, Node, Variable
from ...language.text import to_text, without_minus
from ...language.walk import rebuild, replaced, rewrite
from ...language.wellformed import is_whole_number
from ..vocabulary import DOTS, STATING
from .atoms import Row, TexAtom, compact, find
from .tensors import ArrayValue, Value

if TYPE_CHECKING:
    from .reader import Reader

Path = tuple[int, ...]
_MOST_PLACES = 6
_MOST_PARTS = 200
_WIDEST_FACTOR = 3
_SLACK = 2  # as between the ends n - 1 and k + 1, where k may be n


def length_of_list(parts: Sequence[Row]) -> int:
    """How many of the parts between commas make one list with dots. After `n-1`, it goes on to `n`."""
    at = next((at for at, part in enumerate(parts) if find(part, [DOTS]) is not None), len(parts) - 1)
    end = min(at + 1 + (compact(parts[at][-1:]) == DOTS), len(parts))
    is_the_rest_plain = all(find(part, STATING) is None for part in parts[end:])
    return len(parts) if compact(parts[end - 1][-2:-1]) == "-" and is_the_rest_plain else end


def fill(reader: Reader, items: Sequence[Value | TexAtom], kind: type[nodes.Ranged]) -> list[Value]:
    """The terms or factors, with each run around dots replaced by one sum or product."""
    items = list(items)
    while (at := next((at for at, item in enumerate(items) if isinstance(item, TexAtom)), None)) is not None:
        dots, before, after = items[at], items[:at], items[at + 1 :]
        assert isinstance(dots, TexAtom)
        for width in range(1, 2 if kind is nodes.Sum else _WIDEST_FACTOR + 1):
            last = after[:width]
            if len(last) < width or any(isinstance(item, TexAtom | ArrayValue) for item in [*before, *last]):
                continue
            starts = range(len(before) - width, -1, -width)
            earlier = [nodes.multiply(*before[start : start + width]) for start in starts]
            if earlier and (found := _pattern(reader, earlier, nodes.multiply(*last), kind, dots)):
                items = [*before[: len(before) - found.shown * width], found.whole, *after[width:]]
                break
        else:
            word = r"\sum" if kind is nodes.Sum else r"\prod"
            raise dots.error(
                f"the pattern of these dots is not plain; show the first two and the last, or write {word}"
            )
    return items


class _General(NamedTuple):
    """A general term, which gives the last one at `end`. In a ring, the index after `end` is 1 again."""

    term: sympy.Expr
    end: sympy.Expr
    is_plain: bool
    is_ring: bool = False


class _Pattern(NamedTuple):
    """How many of the terms before the dots belong to it, the whole of it, and whether it keeps their order."""

    shown: int
    whole: sympy.Expr
    is_literal: bool
    end: sympy.Expr


def _pattern(reader: Reader, earlier: list[sympy.Expr], last: sympy.Expr, kind: type, dots: TexAtom) -> _Pattern | None:
    """`earlier` runs backwards from the dots."""
    signs = {without_minus(term) is not None for term in (earlier[0], last)}
    if (kind is nodes.Sum and signs != {dots.label == "-"}) or sum(1 for _ in _places(last)) > _MOST_PARTS:
        return None
    found = _patterns(reader, earlier, last, kind)
    most = max((each.shown for each in found), default=0)
    best = [each for each in found if each.shown == most]
    literal = [each for each in best if each.is_literal]
    customary = [each for each in literal if not each.end.args] or literal
    if len(customary) != 1 or (most < len(earlier) and _looks_alike(earlier[most], earlier[most - 1], last)):
        return None
    for rival in best:
        reading = f"the dots stand for {to_text(rival.whole)}"
        if rival is not customary[0] and reader.departs(dots, reading, r"write \sum or \prod"):
            return rival
    return customary[0]


def _patterns(reader: Reader, earlier: list[sympy.Expr], last: sympy.Expr, kind: type) -> list[_Pattern]:
    index = sympy.Dummy("i", integer=True)
    shown = [_evaluated(term) for term in earlier]
    found: dict[tuple[sympy.Expr, ...], _Pattern] = {}
    for term, end, is_plain, is_ring in _generalisations(last, index):
        for start in _starts(earlier[0]):
            count = 0
            while count < len(shown) and _at(term, index, start - count) == shown[count]:
                count += 1
            first = start - count + 1
            if count < (1 if is_plain else 2) or (end - start).is_negative:
                continue
            ends = first, difference(end, sympy.S.One) if is_ring else end
            whole = kind(term, (index, *(ends[::-1] if count == 1 and runs_down(reader, *ends) else ends)))
            if is_ring:
                whole = nodes.add(whole, last) if kind is nodes.Sum else nodes.multiply(whole, last)
            is_literal = _subscripts(replaced(term, {index: start})) == _subscripts(earlier[0])
            # Two spellings of one pattern agree on the terms after those shown, and on the number of terms.
            key = _at(term, index, start + 1), _at(term, index, start + 2), difference(end, first)
            if key not in found or (is_literal and not found[key].is_literal):
                found[key] = _Pattern(count, whole, is_literal, end)
    return list(found.values())


def _subscripts(term: sympy.Expr) -> dict[sympy.Basic, list[sympy.Basic]]:
    """For each array, its subscripts in the order in which they are written."""
    found: dict[sympy.Basic, list[sympy.Basic]] = {}
    for _, part, _ in _places(term):
        if isinstance(part, Entry):
            found.setdefault(part.array, []).extend(map(_evaluated, part.indices))
    return {array: indices for array, indices in found.items() if len(indices) > len(array.declaration.shape)}


def _places(node: sympy.Basic, path: Path = (), is_index: bool = False) -> Iterator[tuple[Path, sympy.Basic, bool]]:
    """Each part with its path, and whether it is an index, give or take a constant."""
    yield path, node, is_index
    for position, arg in enumerate(node.args):
        if not isinstance(arg, Definition):
            inside = isinstance(node, Entry | Apply | Use) or (is_index and isinstance(node, sympy.Add))
            yield from _places(arg, (*path, position), inside)


def _generalisations(last: sympy.Expr, index: sympy.Dummy) -> Iterator[_General]:
    """The last term with some occurrences of one integer turned into the index."""
    occurrences: dict[sympy.Basic, list[tuple[Path, bool]]] = {}
    ones = []
    for path, part, is_index in _places(last, is_index=True):
        if not part.args and part.is_integer and not (part.is_Integer and part < 3):
            occurrences.setdefault(part, []).append((path, is_index))
        elif isinstance(part, sympy.Pow | sympy.Mul | sympy.factorial) and _is_a_count(part):
            occurrences.setdefault(part, []).append((path, False))
        elif part == 1 and is_index:
            ones.append(path)
    for end, places in sorted(occurrences.items(), key=lambda item: bool(item[0].args)):
        for chosen in _subsets(places):
            term, is_plain = _put(last, {path for path, _ in chosen}, index), all(plain for _, plain in chosen)
            yield _General(term, end, is_plain)
            if is_plain and len(chosen) == len(places) and not end.args:
                for wrapped in _subsets([path for path in ones if isinstance(_parent(last, path), Entry)]):
                    yield _General(_put(term, set(wrapped), nodes.add(index, 1)), end, is_plain, is_ring=True)


def _is_a_count(part: sympy.Expr) -> bool:
    """As in 1 + 2 + ... + 2^n, which may go up in ones."""
    return all(symbol.is_integer for symbol in part.free_symbols) and bool(part.free_symbols) and is_whole_number(part)


def _subsets(items: list[Any]) -> Iterator[tuple[Any, ...]]:
    if len(items) <= _MOST_PLACES:
        for size in range(1, len(items) + 1):
            yield from combinations(items, size)


def _parent(node: sympy.Basic, path: Path) -> sympy.Basic:
    for step in path[:-1]:
        node = node.args[step]
    return node


def _put(node: sympy.Basic, paths: set[Path], new: sympy.Expr) -> sympy.Basic:
    if not paths or () in paths:
        return new if paths else node
    args = [_put(arg, {path[1:] for path in paths if path[0] == at}, new) for at, arg in enumerate(node.args)]
    return rebuild(node, args)


def _starts(term: sympy.Expr) -> list[sympy.Expr]:
    """Values that the index could have in the term before the dots."""
    parts = [_evaluated(part) for _, part, is_index in _places(term, is_index=True) if is_index and part.is_integer]
    return list(dict.fromkeys([*map(sympy.Integer, range(6)), *(part + step for part in parts for step in (0, 1, -1))]))


def _at(general: sympy.Expr, index: sympy.Dummy, value: sympy.Expr) -> sympy.Basic:
    return _evaluated(replaced(general, {index: value}))


def _evaluated(root: sympy.Basic) -> sympy.Basic:
    """With SymPy's automatic arithmetic, so that x^1 is x. Functions of large numbers are sealed in a node."""

    def evaluate(node: sympy.Basic) -> sympy.Basic:
        if not node.args or isinstance(node, Node | sympy.Rel):
            return node
        is_large = any(max(abs(number.p), number.q) > 1000 for number in node.atoms(sympy.Rational))
        is_sealed = is_large and not isinstance(node, sympy.Tuple | sympy.Add | sympy.Mul)
        return Node(node) if is_sealed else node.func(*node.args)

    return rewrite(root, before=lambda node: node if isinstance(node, Definition) else None, after=evaluate)


def difference(first: sympy.Expr, second: sympy.Expr) -> sympy.Expr:
    """`first - second` with like terms collected, to see whether two indices are neighbours."""
    return _evaluated(nodes.subtract(first, second))


def runs_down(reader: Reader, first: sympy.Expr, last: sympy.Expr) -> bool:
    """As `s_n, \\dots, s_1` does, and `s_n, \\dots, s_k` if k is at most n. `s_{n+1}, \\dots, s_n` is empty."""
    rise = difference(last, first)
    if rise.is_Number:
        return bool(rise < -1)
    return (last in (0, 1, 2) and not first.could_extract_minus_sign()) or must_run_down(reader, first, last)


def must_run_down(reader: Reader, first: sympy.Expr, last: sympy.Expr) -> bool:
    """The declarations let the last end lie far below the first, and never far above it."""
    names = difference(last, first).free_symbols
    is_plainly_upward = first.is_Number and not last.could_extract_minus_sign()
    if is_plainly_upward or not names or not all(isinstance(each, Variable) for each in names):
        return False
    scope = reader.names.scope

    def is_near_or_below(one: sympy.Expr, other: sympy.Expr) -> bool:
        statement = Chain((one, nodes.add(other, _SLACK)), ("<=",))
        claim = Claim(statement, "dots", (*scope.assumptions, *reader.supposed), scope.declarations)
        return reader.names.notation.is_proved(claim)

    return is_near_or_below(last, first) and not is_near_or_below(first, last)


def _looks_alike(stray: sympy.Expr, first: sympy.Expr, last: sympy.Expr) -> bool:
    """Whether the term before the pattern seems meant as part of it, as the 1 in 1 + 3 + 4 + ... + n does."""

    def names(term: sympy.Expr) -> set[sympy.Basic]:
        return {symbol for symbol in term.free_symbols if not symbol.is_integer}

    return names(stray) in (names(first), names(last))
