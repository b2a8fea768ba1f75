"""From a row of atoms to an expression: sums, products, numbers, brackets and powers.

Every atom is either used or refused. Where the declarations and the customs in docs/latex.md leave two readings,
the error names both; where custom settles it, `departs` and `doubt` record the rival.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from ...language import nodes
from ...language.claims import Rival
from ...language.definitions import Definition
from ...language.errors import MAX_NESTING, InputError
from ...language.expressions import number
from ...language.names import Array, Variable
from ..vocabulary import CASES, DOTS, EVALUATED, GRIDS, RELATIONS, SIGNS, TIMES
from . import (
    cases,
    derivatives,
    dots,
    functions,
    integrals,
    limits,
    matrices,
    points,
    reach,
    references,
    standard_laws,
    statistics,
    sums,
    tensors,
)
from .atoms import BRACKETS, COVERED, Cursor, Row, TexAtom, compact, find, shown
from .choices import Choices, Fork
from .cleaning import Gap
from .factors import check_lone_symbol
from .indexing import is_power_of_the_matrix, is_transpose, split_indices
from .naming import Match, Names
from .tensors import ArrayValue, Value

_ENTRY_BY_ENTRY = (r"\odot", r"\circ")
_OUTSIDE = {
    (r"\approx", r"\simeq", r"\sim", r"\ll", r"\gg", r"\to"): "an approximation cannot be checked",
    (r"\propto",): "say in what, as in `%gs claim proportional in x`",
    (r"\pm", r"\mp"): "write one claim for each sign",
    (r"\Rightarrow", r"\implies", r"\iff", r"\Leftrightarrow"): "state the premise with `%gs assume`",
    (r"\mid",): "a lone bar is read only between arguments, and in \\left. f \\right|_{x=0}",
    (r"\arg", r"\inf", r"\sup"): "the claim language has no such operation",
    (r"\infty",): "infinity stands only as a limit of a sum or an integral",
    (*RELATIONS, ":="): "a relation cannot stand inside a formula",
    (r"\overline", r"\bar", r"\hat", r"\tilde", r"\widehat", r"\widetilde"): "an accent is read on one letter only",
}


@dataclass(frozen=True)
class Reader:
    names: Names
    choices: Choices
    bound: Mapping[str, sympy.Symbol] = field(default_factory=dict)
    supposed: list[sympy.Rel] = field(default_factory=list)  # beside a display, which may say which way a range runs
    open_factors: list[TexAtom] = field(default_factory=list)
    without_limits: list[TexAtom] = field(default_factory=list)  # the variables of such integrals
    divergences: list[tuple[sympy.Expr, TexAtom]] = field(default_factory=list)  # each with a name that it is given
    marginal_means: list[tuple[TexAtom, Array | Variable]] = field(default_factory=list)  # with a variable left out
    intervals: list[tuple[sympy.Expr, ...]] = field(default_factory=list)  # what a condition puts in one, and its ends
    spikes: dict[sympy.Dummy, tuple[sympy.Expr, ...]] = field(default_factory=dict)  # by each open integral's variable

    def binding(self, symbols: Mapping[str, sympy.Symbol]) -> Reader:
        return replace(self, bound={**self.bound, **symbols})

    def resolve(self, atom: TexAtom) -> Match | None:
        return self.names.resolve(atom, self.bound)

    def meaning(self, atom: TexAtom) -> Any:
        match = self.resolve(atom)
        return match.meaning if match else None

    def meaning_in_prose(self, atom: TexAtom) -> Any:
        """A letter that only the prose has must not keep a display from being read."""
        try:
            return self.meaning(atom)
        except InputError:
            return None

    def for_prose(self) -> Reader:
        """One whose spellings bind no display."""
        names = copy(self.names)
        names.notation = replace(names.notation, symbols=dict(names.notation.symbols))
        return replace(self, names=names)

    def is_integer(self, atom: TexAtom) -> bool:
        return bool(getattr(self.meaning(atom), "is_integer", False))

    def knows(self, name: str) -> bool:
        return name in self.bound or self.names.knows(name)

    def departs(self, atom: TexAtom, reading: str, edit: str) -> bool:
        """Whether to take a reading other than the customary one. The words are those of a `Rival`."""
        return self.choices.departs(Fork(f"on line {atom.token.line}, {reading}", edit, atom.token))

    def refuse_unless_bold(self, ambiguity: InputError) -> None:
        """No custom settles it. A bold guess goes on with the likelier reading."""
        if not self.names.notation.is_bold:
            raise ambiguity

    def doubt(self, atom: TexAtom, reading: str, edit: str, bears_on_proofs: bool = False) -> None:
        """Record a plausible reading that the claim language cannot state."""
        self.choices.doubts[Rival(f"on line {atom.token.line}, {reading}", edit, None, bears_on_proofs)] = None

    def revised(self, definition: Definition) -> Definition:
        return self.choices.revised(definition, self.names.notation.variants)

    def namesake(self, parameter: sympy.Symbol) -> sympy.Symbol:
        """After `Z(\\beta) = ...`, a bare Z is Z at the beta that is declared or bound here."""
        meaning = self.bound.get(parameter.name, self.names.meanings.get(parameter.name))
        if not isinstance(meaning, Variable | sympy.Dummy):
            raise InputError(f"this stands without its argument, and {parameter.name} is not declared as a number")
        return meaning

    def current(self, name: Array | Variable) -> Value:
        """What a declared name stands for here, where a sum or an integral may have bound its letter."""
        bound = self.bound.get(name.name)
        return bound if isinstance(bound, sympy.Dummy) and isinstance(name, Variable) else tensors.whole(name)

    @contextmanager
    def at(self, atom: TexAtom) -> Iterator[None]:
        """Give the atom's place to an error that has none."""
        try:
            yield
        except InputError as error:
            raise error if error.file else atom.error(error.message) from None

    def scalar(self, row: Row, near: TexAtom) -> sympy.Expr:
        return self.as_number(self.value(row, near), row[0] if row else near)

    def as_number(self, value: Value, atom: TexAtom) -> sympy.Expr:
        if isinstance(value, ArrayValue):
            raise atom.error(f"this is {value} where a number is needed; is an index missing?")
        return value

    def limit(self, row: Row, near: TexAtom) -> sympy.Expr:
        infinite = {r"\infty": sympy.oo, r"+\infty": sympy.oo, r"-\infty": -sympy.oo}
        return infinite.get(compact(row)) or self.scalar(row, near)

    def value(self, row: Row, near: TexAtom) -> Value:
        if len(row) == 1 and row[0].text == "{" and not row[0].has_scripts:
            return self.value(row[0].inside, row[0])
        cursor = Cursor(points.with_bars_covering(self, row), near)
        terms: list[Value | TexAtom] = []
        while not terms or cursor.peek():
            minus = False
            while cursor.at(SIGNS):
                minus ^= cursor.take().text == "-"
            if cursor.at([DOTS]) and (after := cursor.peek(1)) and after.text in SIGNS and terms:
                terms.append(cursor.take().but(label="-" if minus else "+"))
            else:
                term = self.term(cursor)
                terms.append(tensors.entrywise(nodes.negate, term) if minus else term)
        with self.at(row[0]):
            filled = dots.fill(self, terms, nodes.Sum)
            filled = _with_identities(filled) if self.names.notation.has_identities else filled
            return tensors.add(_with_ones(filled) if self.names.notation.is_bold else filled)

    def term(self, cursor: Cursor, ends: Callable[[Sequence[Any]], bool] = lambda factors: False) -> Value:
        """The factors up to the next plus or minus sign, or until `ends` says so of those read."""
        start = cursor.peek() or cursor.near
        factors: list[Value | TexAtom] = []
        dotted: list[bool] = []
        while not factors or not (cursor.term_ends or ends(factors)):
            if factors and cursor.at(_ENTRY_BY_ENTRY):
                return self._entry_by_entry(cursor, factors, dotted)
            sign = cursor.take() if factors and cursor.at((*TIMES, "/")) else None
            if factors and sign is None:
                _check_juxtaposition(cursor, factors[-1])
                check_lone_symbol(self, cursor, factors[-1])
            dotted.append(sign is not None and sign.text == r"\cdot")
            if sign and sign.text == "/":
                factors.append(self._divisor(cursor, sign))
            else:
                factors.append(cursor.take() if cursor.at([DOTS]) else self.factor(cursor))
        with self.at(start):
            filled = dots.fill(self, factors, nodes.Product)
            return tensors.multiply(filled, dotted if len(filled) == len(dotted) else ())

    def _entry_by_entry(self, cursor: Cursor, factors: list[Any], dotted: list[bool]) -> Value:
        """By custom the sign binds more loosely than a product of matrices."""
        sign = cursor.take_plain()
        left = tensors.multiply(dots.fill(self, factors, nodes.Product), dotted)
        if not isinstance(left, ArrayValue):
            raise sign.error(f"{sign} is read only between vectors or matrices")
        right = self.term(cursor)
        arrays = [at for at, factor in enumerate(factors) if isinstance(factor, ArrayValue)]
        with self.at(sign):
            if len(arrays) > 1 and self.departs(sign, f"{sign} takes only the factor before it", "add brackets"):
                last = matrices.entry_by_entry(tensors.multiply(factors[arrays[-1] :]), right)
                return tensors.multiply([*factors[: arrays[-1]], last])
            return matrices.entry_by_entry(left, right)

    def _divisor(self, cursor: Cursor, slash: TexAtom) -> sympy.Expr:
        start = cursor.position
        runs_on = _is_customary_quotient(cursor)
        with cursor.under_operator():
            factors = [self.factor(cursor)]
        while runs_on and (atom := cursor.peek()) and not _is_set_apart(cursor) and functions.is_symbol(self, atom):
            if len(factors) == 1 and reach.ends_early(self, cursor, slash):
                cursor.cut = cursor.position
                break
            factors.append(self.factor(cursor))
        if cursor.at(TIMES) and cursor.cut != cursor.position and reach.runs_on(self, cursor, slash):
            cursor.take()
            factors.append(self.term(cursor))
        if not (cursor.term_ends or cursor.at((*TIMES, "/")) or cursor.cut == cursor.position):
            first, rest = shown(cursor.row[start : cursor.position]), shown(cursor.rest[:1])
            readings = f".../({first} {rest})", f"(.../{first}) {rest}"
            error = slash.ambiguous(*readings, fix=r"use \frac or brackets")
            if cursor.rest[0].gap and first.isdigit():  # neither sense of `1/2 x` is the likelier
                raise error
            self.refuse_unless_bold(error)
            if not _is_a_new_factor(self, cursor):
                factors.append(self.term(cursor, lambda _: _is_a_new_factor(self, cursor)))
        return nodes.power(self.as_number(tensors.multiply(factors), slash), -1)

    def factor(self, cursor: Cursor) -> Value:
        before, atom = cursor.near, cursor.peek() or cursor.take()
        if len(self.open_factors) > MAX_NESTING:
            raise atom.error(f"this formula nests more than {MAX_NESTING} deep")
        self.open_factors.append(atom)
        try:
            with self.at(atom):
                value = self._primary(cursor, atom)
                if cursor.at(["!"]):
                    mark = cursor.take()
                    if cursor.at(["!"]):
                        raise mark.ambiguous("a double factorial", "(n!)!", fix="write the product out")
                    if atom.is_name and before.is_digit and not (before.has_scripts or atom.gap):
                        self.doubt(atom, f"{before}{atom}! is ({before}{atom})!", r"add brackets, or write \cdot")
                    value = self.scripted(nodes.call("factorial", self.as_number(value, atom)), mark)
                return value
        finally:
            self.open_factors.pop()

    def _primary(self, cursor: Cursor, atom: TexAtom) -> Value:
        if atom.is_digit or (atom.text == "." and (after := cursor.peek(1)) and after.is_digit):
            return self._number(cursor)
        atom = functions.joined_word(self, cursor)
        for family in (derivatives, integrals, sums, limits, statistics, standard_laws, functions, references):
            if (value := family.read(self, cursor, atom)) is not None:
                return value
        if atom.text == EVALUATED:
            return points.evaluated(self, cursor.take())
        if atom.text in BRACKETS and find(atom.sub, RELATIONS) is not None:
            return sums.array(self, cursor.take())
        if atom.text in BRACKETS and compact(atom.sub) == "+":
            return self.scripted(nodes.call("max", self.scalar(cursor.take().inside, atom), 0), atom.but(sub=()))
        value = self.scripted(self._enclosed(cursor.take()), atom)
        return points.with_argument(self, cursor, value, atom)

    def _number(self, cursor: Cursor) -> Value:
        digits = [cursor.take()]
        while not digits[-1].has_scripts and (atom := cursor.peek()) and (atom.is_digit or atom.text == "."):
            if atom.gap:
                raise atom.ambiguous("one number", "a product of two", fix=r"close the gap, or write \cdot")
            digits.append(cursor.take())
        text = "".join(digit.text for digit in digits)
        if text.count(".") > 1 or text.endswith(".") or any(digit.accent for digit in digits):
            raise digits[0].error(f"cannot read the number {shown(tuple(digits))}")
        following = cursor.row[cursor.position : cursor.position + 3]
        if len(following) > 1 and not any(atom.gap or atom.has_scripts for atom in following):
            power = compact(following).lower()
            if power[0] == "e" and power[1:].lstrip("+-")[:1].isdigit():
                raise following[0].ambiguous("a power of ten", "the number e", fix=r"write \cdot 10^{...} or \cdot e")
        return self.scripted(number(text), digits[-1])

    def _enclosed(self, atom: TexAtom) -> Value:
        text = atom.text
        if text in ("(", "[") and find(atom.inside, [","]) is not None:
            return matrices.listed(self, atom, is_transpose(self, atom.sup, tensors.ONES))
        if text in BRACKETS:
            return self.value(atom.inside, atom)
        if text in GRIDS:
            return cases.by_cases(self, atom) if text == CASES else matrices.written_out(self, atom)
        if text == r"\frac":
            top, bottom = self.value(atom.parts[0], atom), self.value(atom.parts[1], atom)
            if self.names.notation.is_bold and tensors.describe(top) == tensors.describe(bottom) == "a vector":
                return matrices.entry_by_entry(top, tensors.entrywise(lambda entry: nodes.power(entry, -1), bottom))
            bottom = self.as_number(bottom, atom.parts[1][0])
            if top == bottom and sorted(map(len, atom.parts)) == [1, 2] and atom.parts[0][0].is_name:
                self.doubt(atom, f"the two parts of {atom} are two things", "give each a name of its own", True)
            return tensors.entrywise(lambda entry: nodes.divide(entry, bottom), top)
        if text in ("0", "1") and atom.font in ("bold", "bb"):
            return tensors.ONES if text == "1" else tensors.ZEROS
        if text == "{":
            inside = shown(atom.inside)
            raise atom.ambiguous(f"({inside})", f"{inside} with no brackets, as braces print", fix="write brackets")
        for spellings, reason in _OUTSIDE.items():
            if text in spellings:
                raise atom.error(f"cannot read {text}: {reason}")
        if text.startswith(r"\begin"):
            raise atom.error(f"cannot read {text}")
        if text[0] == "\\" and text[1:].isalpha() and text not in (*TIMES, DOTS):
            raise atom.error(f"unknown command {text}; define it with \\newcommand in terms of known ones")
        raise atom.error(f"unexpected {atom}")

    def scripted(self, value: Value, atom: TexAtom) -> Value:
        """The value with the atom's scripts: the indices of a vector or matrix, then a power or a transpose."""
        if atom.primes:
            raise atom.error(f"cannot read the prime in {atom}: only a function takes one")
        if atom.parts and _is_square(value) and is_power_of_the_matrix(self, atom):
            value, atom = self.scripted(value, atom.but(sub=())), atom.but(sup=())
        if atom.sub:
            rows = split_indices(atom.sub, len(value.shape)) if isinstance(value, ArrayValue) else None
            if rows is None:
                raise atom.error(f"cannot read the subscript in {atom}: it does not fit {tensors.describe(value)}")
            indices = [self.scalar(row, atom) for row in rows]
            if is_transpose(self, atom.sup, value):
                return tensors.transpose(value).entry(*indices)
            value = value.entry(*indices)
        if not atom.sup:
            return value
        if atom.label == COVERED:
            raise atom.ambiguous("the accent of a power", "a power of the accented letter", fix="give it a name")
        if not isinstance(value, ArrayValue):
            is_of_a_product = atom.text in ("(", "[") and any(
                compact(each.sup) == compact(atom.sup) for each in atom.inside
            )
            may_be_idle = atom.text == "(" and not compact(atom.inside).startswith(r"\nabla")
            is_of_a_product |= may_be_idle and self.names.notation.is_bold and compact(atom.sup) == r"\top"
            if is_of_a_product and (compact(atom.sup) == r"\top" or (compact(atom.sup) == "T" and not self.knows("T"))):
                return value
            if find(atom.sup, [r"\top"]) is not None:
                raise atom.error(f"only a vector or a matrix has a transpose, and {atom.bare()} is a number")
            return nodes.power(value, self.scalar(atom.sup, atom))
        if is_transpose(self, atom.sup, value):
            return tensors.transpose(value)
        if atom.sup[0].text == "-" and is_transpose(self, atom.sup[1:], value):
            return tensors.transpose(matrices.inverse(value))
        return matrices.power(value, self.scalar(atom.sup, atom))


def _is_customary_quotient(cursor: Cursor) -> bool:
    """Whether the slash just taken is that of `x^2/2\\sigma^2`, `a/2\\pi` or `E/k_BT`, which divide by both."""
    dividend, divisor = cursor.row[cursor.position - 2], cursor.row[cursor.position : cursor.position + 2]
    if compact(divisor) in ("k_BT", "kT"):
        return True
    if compact(divisor) == r"2\pi":
        return not dividend.is_digit or dividend.text == "1"
    return compact(dividend.sup) == "2" and bool(divisor) and divisor[0].is_digit


def _is_square(value: Value) -> bool:
    return isinstance(value, ArrayValue) and len(value.shape) == 2 and value.shape[0] == value.shape[1]


def _with_identities(terms: list[Value]) -> list[Value]:
    """The 1 of `1 - A` and of `A - K \\mathbf 1`, where A is a square matrix."""

    def diagonal(term: Value) -> Value:
        is_one = term.shape == tensors.ONES.shape if isinstance(term, ArrayValue) else term in (1, -1)
        return tensors.multiply([tensors.sample(term), tensors.IDENTITY]) if is_one else term

    return list(map(diagonal, terms)) if any(map(_is_square, terms)) else terms


def _with_ones(terms: list[Value]) -> list[Value]:
    """The 1 of `2h - 1`, where h is a vector."""
    if not any(isinstance(term, ArrayValue) and term.is_column for term in terms):
        return terms
    return [tensors.multiply([term, tensors.ONES]) if term in (1, -1) else term for term in terms]


def _is_a_new_factor(reader: Reader, cursor: Cursor) -> bool:
    return cursor.rest[0].gap > Gap.SOURCE or not functions.is_symbol(reader, cursor.rest[0])


def _is_set_apart(cursor: Cursor) -> bool:
    """A blank after a letter or a command may only be there to end its name."""
    return cursor.rest[0].gap > (Gap.NONE if cursor.near.is_digit else Gap.SOURCE)


def _check_juxtaposition(cursor: Cursor, last: Value | TexAtom) -> None:
    before, atom = cursor.near, cursor.row[cursor.position]
    if atom.gap is Gap.WIDE and atom.text != DOTS:
        raise atom.ambiguous("a further factor", "a remark", fix=r"write \cdot, or move the remark out of the display")
    for mark, script in (("_", before.sub), ("^", before.sup)):
        if atom.is_digit and script and script[-1].is_digit and script[-1].token.offset + 1 == atom.token.offset:
            digits = script[-1].text, atom.text
            raise atom.ambiguous(
                f"{mark}{{{''.join(digits)}}}", f"{mark}{digits[0]} times {digits[1]}", fix="add braces"
            )
    is_proper = atom.text == r"\frac" and all(part.is_digit for row in atom.parts for part in row)
    if is_proper and before.is_digit and isinstance(last, sympy.Integer):
        raise atom.ambiguous(f"{last} plus the fraction", f"{last} times it", fix=r"write + or \cdot")
