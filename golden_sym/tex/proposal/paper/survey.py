"""How one formula uses its symbols: with which indices and arguments, and under which sums."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from itertools import cycle, pairwise

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, split, unwrapped, walk
from ...reading.clauses import LINKS
from ...reading.derivatives import is_d, is_leibniz
from ...reading.naming import raised_label, spellings
from ...reading.slices import is_slice
from ...reading.some_states import parted
from ...reading.subsets import without_last
from ...vocabulary import DOTS, RELATIONS, SIGNS, SLOPE_SIGNS
from .symbols import (
    BINDERS,
    IDENTITY,
    LAW_LETTERS,
    LAYERS,
    NORMED,
    SAMPLED,
    SUBSET,
    TRANSPOSES,
    Index,
    Occurrence,
    Symbols,
    bound_letters,
    is_a_finite_extreme,
    is_offset,
    is_scripted,
    is_symbol,
    is_transposed,
    memberships_under,
    stated_values,
    stem,
    subscripts,
    summed_letters,
)

_RAISED_INDICES = {"mu", "nu", "l", "ell"}
_RAISED_OVER_A_SUBSCRIPT = {*"abtL", "alpha", "beta", "gamma", "lambda"}
_OF_NEIGHBOURS = (r"\in\partial", r"\notin\partial", r"\inN")
_LAST_INDICES = {*"NnMmKpdT"}


def symbols_of(row: Row, indices: Container[str], arrays: Iterable[str], raised: Container[str]) -> Symbols:
    """`indices` make a subscript an index and no label. `arrays` are known, and the `raised` take an upper index."""
    survey = _Survey(indices, {*arrays, *_evident_arrays(row)}, raised, _last_indices(row))
    survey.row(row)
    return survey.found


class _Survey:
    def __init__(self, indices: Container[str], arrays: Container[str], raised: Container[str], last: set[str]) -> None:
        self.indices, self.arrays, self.raised, self.last = indices, arrays, raised, last
        self.found, self.binders, self.count = Symbols(), dict[str, int](), 0
        self.drawn: set[str] = set()

    def row(self, row: Row, within: str = "") -> None:
        previous: Occurrence | None = None
        position = 0
        while position < len(row):
            atom, following = row[position], row[position + 1] if position + 1 < len(row) else None
            position += 1
            if within == "positive" and _takes_either_sign(atom):
                within = "inside"
            if (
                within in ("top", "bottom")
                and position == 1
                and is_d(atom)
                and not (following and is_symbol(following))
            ):
                continue
            is_gaussian = (
                atom.text == "D" and not atom.has_scripts and position > 1 and row[position - 2].text == r"\int"
            )
            if following and is_symbol(following) and (is_gaussian or self._is_differential(atom, within)):
                marked = self.found.differentiated if within == "top" else self.found.integrated
                marked.update([] if within == "top" and is_transposed(following) else [stem(following)])
                continue
            if following and is_symbol(following) and atom.text == r"\Delta" and not atom.has_scripts:
                atom = following.but(text="Delta" + following.text.removeprefix("\\"))
                following, position = row[position + 1] if position + 1 < len(row) else None, position + 1
            elif not is_symbol(atom):
                self._other(atom, row[position - 2] if position > 1 else None, within)
                previous = previous if atom.text == r"\cdot" else None
                continue
            if _follows_a_derivative(row[: position - 1]):
                self.found.differentiated.add(stem(atom))
            previous = self._symbol(atom, row[position - 2] if position > 1 else None, following, previous, within)

    def _symbol(
        self, atom: TexAtom, before: TexAtom | None, following: TexAtom | None, previous: Occurrence | None, within: str
    ) -> Occurrence | None:
        bracket = following if following and following.text in BRACKETS else None
        is_logged = before is not None and before.text in (r"\ln", r"\log")
        is_operand = before is not None and before.text in SLOPE_SIGNS and bool(before.sub) and atom.text != "e"
        if is_operand or (within == "top" and is_logged):
            self.found.differentiated.add(stem(atom))
        return self._use(atom, bracket, previous, "positive" if is_logged else within)

    def _is_differential(self, atom: TexAtom, within: str) -> bool:
        if atom.text == r"\partial":
            return within == "top"
        return is_d(atom) and "d" not in self.found.sizes and (within in ("top", "bottom") or "" in self.binders)

    def _other(self, atom: TexAtom, before: TexAtom | None, within: str) -> None:
        if atom.text in LINKS and not within:
            self.binders = {}
        if atom.text in BINDERS or is_a_finite_extreme(atom):
            sign, conditions = parted(atom)
            self._bind(sign)
            for condition in conditions:
                self.row(condition, "inside")
            return
        if atom.text == r"\lim" and atom.sub:
            self.found.tending.add(stem(atom.sub[0]))
        if atom.text == r"\lim" and compact(atom.sub[1:3]) == r"\to0":
            self.found.vanishing.add(stem(atom.sub[0]))
        if atom.text in (r"\int", r"\iint"):
            self.binders[""] = 0
        if atom.text == "(" and len(atom.inside) == 1 and compact(atom.sup) in ("t", *TRANSPOSES):
            self._transposed(atom)
            return
        self._parts(atom, before, within)
        if matrix := self._matrix_under(atom):
            self._entry_of(matrix, atom)
            return
        if atom.text in SLOPE_SIGNS:
            self.row(atom.sub, "bottom")
        elif atom.text == r"\|":
            self.row(() if compact(atom.sub) == "F" else atom.sub, "script")
        elif atom.text != r"\langle" or atom.sub[:1] and atom.sub[0].text in LAW_LETTERS:
            self.row(atom.sub, "law" if atom.text == r"\langle" else "script")
        self.row(atom.sup[:-1] if is_transposed(atom) else atom.sup, "script")

    def _matrix_under(self, bracket: TexAtom) -> TexAtom | None:
        """The C of `[C^{-1}]_{jk}`, which is taken to be square."""
        pieces = subscripts(bracket) if bracket.text in BRACKETS and not bracket.sup else []
        if len(pieces) != 2 or not all(self._is_index(atom) for piece in pieces for atom in piece):
            return None
        return next((atom for atom in bracket.inside if is_symbol(atom) and stem(atom)[0].isupper()), None)

    def _entry_of(self, matrix: TexAtom, bracket: TexAtom) -> None:
        """In `(UV)_{ij}`, i runs over the rows of U, and j over the columns of V."""
        first = self._use(matrix.but(sub=bracket.sub, sup=(), font=""), None, None, "inside")
        is_a_product = bracket.inside[1:] and all(is_symbol(atom) and not atom.has_scripts for atom in bracket.inside)
        last = is_a_product and self._use(bracket.inside[-1].but(sub=bracket.sub, font=""), None, None, "inside")
        if first and last:
            first.indices[-1] = last.indices[0] = None

    def _parts(self, atom: TexAtom, before: TexAtom | None, within: str) -> None:
        is_derivative = atom.text == r"\frac" and all(
            part and (part[0].text == r"\partial" or is_d(part[0])) for part in atom.parts
        )
        is_logged = before is not None and before.text in (r"\ln", r"\log") and atom.text != "|"
        if before is not None and before.text == "softmax" and atom.text in BRACKETS and len(atom.inside) == 1:
            self.row((atom.inside[0].but(font="bold"),), "inside")
            return
        if atom.text == r"\|":
            for term in filter(None, split(atom.inside, SIGNS)):
                self.row(term, NORMED if len(term) == 1 and is_symbol(term[0]) and not term[0].sub else "inside")
            return
        for place, part in enumerate(atom.parts):
            is_product = find(part, ("+", "-")) is None
            needs_a_sign = is_logged or atom.text == r"\sqrt" or (atom.text, place) == (r"\frac", 1)
            needs_a_sign |= atom.text == r"\frac" and within == "positive"
            inner = "positive" if is_product and needs_a_sign else "counted" if atom.text == r"\binom" else "inside"
            self.row(part, ("top", "bottom")[place] if is_derivative else inner)

    def _transposed(self, bracket: TexAtom) -> None:
        """One symbol in brackets, with a t or a T over them, is a matrix."""
        count = len(self.found.uses)
        self.row(bracket.inside, "inside")
        for use in self.found.uses[count:][-1:]:
            use.is_transposed = True
        self.row(bracket.sub, "script")

    def _bind(self, sign: TexAtom) -> None:
        atoms, found, under = summed_letters(sign), self.found, unwrapped(sign.sub, r"\{")
        if find(under, ("<", ">", r"\le", r"\ge", r"\ne", r"\sim")) and len(atoms) > 1:
            atoms = [each for each in atoms if _index_name(each) not in found.free] or atoms
        at = find(under, ("=", r"\in"))
        values = under[at + 1 :] if at else ()
        is_set = under is not sign.sub or find(sign.sub, [DOTS]) is not None
        top = _upper_limit(sign)
        sets = [part[2:] for part in memberships_under(sign) if part[2].label != SUBSET]
        for atom, last in zip(atoms, cycle(sets or split(top, [","])), strict=False):
            if is_set or stated_values(values) or atom.font == "bold" or is_scripted(atom) or stem(atom) in self.arrays:
                found.summed[stem(atom)] = stated_values(values)
                if len(values) == len(values[0].sup if values else ()) == 1 and (
                    size := self._size_name(values[0].sup[0])
                ):
                    found.lengths[stem(atom), 0] = size
                    found.sizes.add(size)
                    self.row(values[0].sup, "script")
                is_whole = is_set or (stem(atom) in self.arrays and not values)
                whole = atom.but(sub=(), primes=0, font="bold" if is_whole else atom.font)
                self._use(atom if is_slice(atom) else whole, None, None, "states")
            else:
                self._bind_index(atom, "0" if compact(values) == "0" else "1", last)
                found.unlimited.update(
                    [] if sign.sup or find(sign.sub, RELATIONS) else [Index(_index_name(atom), self.count)]
                )
                found.sets.update(stem(each[0]) for each in sets)
        exponents = (each for atom in top if atom.is_digit for each in atom.sup)
        limits = (*top, *exponents, *(each[0] for each in sets if stem(each[0]) in found.sets))
        found.sizes.update(filter(None, map(self._size_name, limits)))
        self.row(top, "script")
        self._under(sign, atoms)

    def _under(self, sign: TexAtom, letters: list[TexAtom]) -> None:
        if graph := _graph(sign):
            name, sites = graph
            indices = [self._index((each,)) for each in sites]
            self.found.uses.append(Occurrence(stem(name), name, indices, within="graph"))
        elif subset := next((atom for atom in sign.sub if atom.label == SUBSET), None):
            self.found.uses += [
                Occurrence(stem(subset), subset, [self._index((each,))], within="subset") for each in letters
            ]
            for row in without_last(sign.sub)[1]:
                self._index(row)
        elif not self.found.summed.keys() & set(map(stem, letters)):
            for before, other in pairwise(sign.sub):
                if before.text == r"\ne" and is_symbol(other) and other not in letters and self._is_index(other):
                    index, own = self._index((other,)), self._index((sign.sub[0],))
                    self.found.compared += [(index, own)] if index and own else []
            self.row(sign.sub, "script")

    def _bind_index(self, letter: TexAtom, first: str, top: Row) -> None:
        self.count += 1
        self.binders[_index_name(letter)] = self.count
        self.found.bound.add(_index_name(letter))
        if letter.label in LAYERS:
            self.found.layers[Index(_index_name(letter), self.count)] = letter.label
        if top and (size := self._size_name(top[0])) and not top[0].sup and compact(top[1:]) in ("", "-1"):
            last = size + (compact(top[1:]) if first == "0" else "")
            self.found.limits[Index(_index_name(letter), self.count)] = first, last
        elif re.fullmatch(r"2\^[A-Za-z]", compact(top)):
            self.found.limits[Index(_index_name(letter), self.count)] = first, compact(top)

    def _size_name(self, atom: TexAtom) -> str:
        """`N_v` is one size, while `N_k` is an entry."""
        if not is_symbol(atom) or stem(atom) in self.binders or self._is_entry(atom, subscripts(atom)):
            return ""
        return next(iter(spellings(atom.but(sup=()))), "")

    def _index(self, piece: Row, is_edge: bool = False) -> Index | None:
        letters = [atom for atom in piece if is_symbol(atom)]
        if letters and all(compact((atom,)) in self.last for atom in letters):
            self.found.sizes.update(map(stem, letters))
            self.row(piece, "script")
            return None
        for atom in letters:
            self._use(atom.but(sub=(), sup=()), None, None, "index")
        if len(piece) == 3 and letters == [piece[0]] and not is_edge:
            self.found.shifts.add((_index_name(piece[0]), compact(piece[1:])))
        return Index(name := _index_name(letters[0]), self.binders.get(name, 0)) if letters else None

    def _is_index(self, atom: TexAtom) -> bool:
        return not atom.is_upright and any(
            stem(atom) in each for each in (self.indices, self.binders, self.found.sizes)
        )

    def _use(self, atom: TexAtom, bracket: TexAtom | None, after: Occurrence | None, within: str) -> Occurrence | None:
        if not atom.sub and _index_name(atom) in self.binders and atom.font != "bold":
            self.row(atom.sup, "script")
            return None
        if within == "index":
            self.found.free[_index_name(atom)] = None
        if _is_an_expectation(atom, bracket):
            self.drawn.update(stem(each) for each in atom.sub[: find(atom.sub, [r"\sim"]) or 0] if each.is_name)
            self.row(atom.sub, "law")
            return None
        if atom.label == IDENTITY:
            self.found.sizes.add(stem(atom.sub[0]))
            self.row(atom.sub, "script")
            atom = atom.but(sub=())
        atom = atom.but(font="") if is_slice(atom) else atom
        pieces = subscripts(atom)
        is_entry = self._is_entry(atom, pieces)
        raised = atom.sup[:-1] if is_transposed(atom) else atom.sup
        numbers = ("(0)", "(1)", "(2)") if stem(atom) in ("x", "xi") else ("(0)",)
        is_a_pattern = stem(atom) in self.raised and compact(raised) in numbers
        is_label = bool(raised_label(raised)) and not is_a_pattern
        named = atom.but(sub=() if is_entry else atom.sub, sup=raised if is_label else ())
        indices = [self._index(piece, is_slice(atom)) for piece in pieces] if is_entry else []
        if is_a_pattern or (not is_label and self._is_raised_index(atom, raised)):
            indices.insert(0, self._index(unwrapped(raised)))
        elif not is_label:
            self.row(raised, "raised" if atom.sub and len(raised) == 1 else "script")
        named = named.but(primes=0) if bracket or stem(atom) in (*self.found.summed, *self.drawn) else named
        use = Occurrence(next(iter(spellings(named)), stem(atom)), atom, indices, bracket, after, within)
        if bracket and not indices:
            self._mark_if_table(use)
        use.is_transposed = is_transposed(atom)
        for place, piece in enumerate(pieces if is_entry else (), len(indices) - len(pieces)):
            if piece and piece[0].text in self.last:
                self.found.lengths.setdefault((use.name, place), piece[0].text)
        if within == "bottom":
            self.found.moving[use.name] = None
        self.found.uses.append(use)
        return use

    def _is_entry(self, atom: TexAtom, subscripts: list[Row]) -> bool:
        letters = [part for piece in subscripts for part in piece[: 1 if is_offset(piece) else None] if part.is_name]
        is_array = stem(atom) in self.arrays
        are_indices = all(self._is_index(each) or (is_array and each.text in self.last) for each in letters)
        return are_indices and (bool(letters) or is_array)

    def _mark_if_table(self, use: Occurrence) -> None:
        if all(compact(row) in self.binders.keys() - {""} for row in use.arguments):
            use.within, use.table = "table", [Index(name := compact(row), self.binders[name]) for row in use.arguments]

    def _is_raised_index(self, atom: TexAtom, raised: Row) -> bool:
        if atom.sub and compact(raised) == "1":
            return True  # Nobody writes a first power.
        inner = unwrapped(raised)
        if (
            not inner
            or not is_symbol(inner[0])
            or "e" in (atom.text, inner[0].text)
            or compact(inner[1:]) not in ("", "+1", "-1")
        ):
            return False
        letter = stem(inner[0])
        is_usual = letter in _RAISED_INDICES or (bool(atom.sub) and letter in _RAISED_OVER_A_SUBSCRIPT)
        is_replica = inner[0].text[0] == "\\" and letter in self.binders
        is_usual |= (
            stem(atom).removesuffix(SAMPLED) in self.raised
            and letter in self.indices
            and letter not in self.found.sizes
        )
        return inner is not raised or is_usual or is_replica or atom.font == "bold"


def _takes_either_sign(function: TexAtom) -> bool:
    """The h of `1/\\cosh h` need not be positive."""
    return function.text in (r"\exp", r"\cosh", r"\cos")


def _upper_limit(sign: TexAtom) -> Row:
    """The n over a sum, or that of `1 \\le i \\le n` under it."""
    sides = split(sign.sub, RELATIONS)
    return sign.sup or (sides[-1] if len(sides) > 2 and sides[0][:1] and sides[0][0].is_digit else ())


def _graph(sign: TexAtom) -> tuple[TexAtom, list[TexAtom]] | None:
    """A name for the graph that a sum runs over, and the two sites."""
    under = sign.sub[0].inside if sign.sub and sign.sub[0].text == r"\substack" else sign.sub
    first, *rest = under or (sign,)
    unnamed = sign.bare().but(text="edges", font="roman")
    pair = [atom for atom in first.inside if atom.text != ","] if first.text in ("(", r"\langle") else []
    if len(pair) == 2 and first.text == r"\langle" and not rest:
        return unnamed, pair
    if len(pair) == 2 and len(rest) == 2 and rest[0].text == r"\in" and is_symbol(rest[1]):
        return rest[1], pair
    if len(rest) == 2 and rest[0].text == r"\sim" and is_symbol(first) and is_symbol(rest[1]):
        return unnamed, [first, rest[1]]
    rest = list(without_last(tuple(rest))[0])
    if len(rest) == 3 and compact(tuple(rest[:2])) in _OF_NEIGHBOURS and len(unwrapped((rest[2],))) == 1:
        return unnamed, [first, *unwrapped((rest[2],))]
    return None


def _follows_a_derivative(before: Row) -> bool:
    """As Z does in `\\frac{\\partial}{\\partial w} \\ln Z`."""
    return (
        len(before) > 1
        and before[-1].text in (r"\ln", r"\log")
        and is_leibniz(before[-2])
        and not before[-2].parts[0][1:]
    )


def _index_name(atom: TexAtom) -> str:
    return spellings(atom.but(sub=(), sup=()))[0]


def _is_an_expectation(atom: TexAtom, bracket: TexAtom | None) -> bool:
    is_under_a_law = atom.text == "E" and any(each.text in LAW_LETTERS for each in atom.sub)
    return is_under_a_law and bool(bracket or atom.font == "bb")


def _evident_arrays(row: Row) -> set[str]:
    """The letters with a transpose, with a subscript such as `N-1`, or with a first and a later entry."""
    atoms = [atom for atom in walk(row) if is_symbol(atom)]
    scripts = [(stem(atom), compact(piece)) for atom in atoms for piece in subscripts(atom)]
    has_dots = any(atom.text == DOTS for atom in walk(row))
    found = {name for name, script in scripts if re.fullmatch(r"[Nn]-\d", script)}
    found |= {name for name, script in scripts if has_dots and script in _LAST_INDICES and (name, "1") in scripts}
    found |= {name for name, script in scripts if script == "0" and (name, "k+1") in scripts}
    found |= _arguments_of_features(row)
    found |= {stem(atom) for sign in walk(row) if parted(sign)[1] for atom in summed_letters(sign)}
    return found | {stem(atom) for atom in atoms if is_transposed(atom) and not atom.sub and atom.text != "e"}


def _arguments_of_features(row: Row) -> set[str]:
    """The x of `\\theta^T f(x)`. It is a state, since a table over an index would have one number in each cell."""
    parts = (row, *(part for atom in walk(row) for part in (*atom.parts, atom.sup)))
    calls = (each for part in parts for each in zip(part, part[1:], part[2:], strict=False))
    return {
        stem(atom)
        for weights, name, bracket in calls
        if is_transposed(weights) and is_symbol(name) and not name.has_scripts and bracket.text == "("
        for atom in bracket.inside
        if compact(bracket.inside) in ("x", "s", "y", "x,y")
        if atom.is_name
    }


def _last_indices(row: Row) -> set[str]:
    """The letters that count entries, so that `x_N` is the last entry and N no free index."""
    atoms = list(walk(row))
    limits = {compact(_upper_limit(atom)).removesuffix("-1") for atom in atoms if atom.text in BINDERS}
    scripts = {compact(piece) for atom in atoms if is_symbol(atom) for piece in subscripts(atom)}
    is_listed = any(atom.text == DOTS for atom in atoms) and "1" in scripts
    counting = {"N", *(_LAST_INDICES if is_listed else _LAST_INDICES & limits)} - bound_letters(row)
    return {letter for letter in counting if f"{letter}+1" not in scripts}
