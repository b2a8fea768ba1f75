"""Expectations, variances, angle brackets, entropies and divergences, where the paper does not define them."""

from __future__ import annotations

from collections.abc import Callable, Container
from contextlib import suppress
from itertools import takewhile
from typing import TYPE_CHECKING

import sympy

from ...language import nodes
from ...language.definitions import Definition
from ...language.errors import InputError
from ...language.names import Array, Variable
from ..vocabulary import AVERAGE, RELATIONS, SIGNS, TIMES
from . import averages, laws, measures, points, standard_laws, tensors
from .atoms import BRACKETS, Cursor, Row, TexAtom, compact, find, shown, split, walk
from .calls import with_powers
from .cleaning import Gap
from .functions import logarithm
from .laws import Event, Law
from .measures import Weighting
from .probabilities import arguments_of, events_in, of_arguments
from .shadows import doubt_shadow
from .tensors import ArrayValue, Value

if TYPE_CHECKING:
    from .reader import Reader


def read(reader: Reader, cursor: Cursor, atom: TexAtom) -> Value | None:
    if atom.text == r"\langle":
        return points.with_argument(reader, cursor, _angled(reader, cursor.take()), atom)
    word, width, bracket = _word_ahead(reader, cursor, atom)
    if word not in _STATISTICS or bracket is None or not _is_standard(reader, atom, bracket):
        return None
    if bracket.text not in BRACKETS:
        return _without_bracket(reader, cursor) if word == "E" and atom.font == "bb" else None
    if word == "E" and atom.font != "bb" and bracket.text == "(" and not atom.is_upright:
        return None
    if width == 2:
        atom = atom.but(sub=cursor.rest[1].sub, sup=cursor.rest[1].sup, primes=cursor.rest[1].primes)
    cursor.position += width
    cursor.take()
    if word == "E" and bracket.sup and (bracket.text == "(" or find(bracket.inside, SIGNS) is not None):
        readings = "a power of the mean", "the mean of a power"
        reader.refuse_unless_bold(bracket.ambiguous(*readings, fix="put brackets around the mean"))
        bracket = bracket.bare().but(parts=((bracket.but(text="("),),))
    if word == "E" and _may_cover_more(reader, atom, bracket, cursor):
        reader.refuse_unless_bold(bracket.ambiguous("the mean of a product", "a mean times a factor"))
        factors = cursor.take_while(lambda each: each.text not in SIGNS)
        bracket = bracket.bare().but(parts=((bracket, *factors),))
    value = _STATISTICS[word](reader, points.unprimed(atom), bracket)
    return with_powers(reader, value, atom.but(sub=()), bracket)


def _may_cover_more(reader: Reader, sign: TexAtom, bracket: TexAtom, cursor: Cursor) -> bool:
    """As in `E(X - a)(Y - b)` and `E[X - a][Y - b]`, where the factors after the bracket are random too."""
    rest = tuple(takewhile(lambda atom: atom.font != "bb" and atom.text not in (*SIGNS, "/"), cursor.rest))
    rest = rest[1:] if rest and rest[0].text in TIMES else rest
    if not rest or find(bracket.inside, [r"\mid"]) is not None:
        return False
    if bracket.text != "(" and (rest[0].text != bracket.text or find(bracket.inside, SIGNS) is None):
        return False
    drawn = sign.sub[: find(sign.sub, [r"\sim"]) or 0]
    random = {name for law in laws.in_scope(reader) for name in law.variables}
    named = map(reader.meaning, (*bracket.inside[:1], *drawn))
    random |= {name for name in named if isinstance(name, Array | Variable)}
    with suppress(InputError):
        return not random.isdisjoint(nodes.unbound(tensors.sample(reader.value(rest, rest[0]))))
    return False


def _word_ahead(reader: Reader, cursor: Cursor, atom: TexAtom) -> tuple[str, int, TexAtom | None]:
    """The statistic that may start here, how many atoms spell it, and what follows them."""
    is_spelled = [each.text for each in cursor.ahead(2)] == ["K", "L"] and not atom.has_scripts
    width = 2 if is_spelled and reader.resolve(atom) is None else 1
    word, bracket = "KL" if width == 2 else _word(atom), cursor.peek(width)
    if word == "P" and bracket and bracket.text in BRACKETS and find(bracket.inside, RELATIONS) is not None:
        word = "Pr" if reader.resolve(atom) is None else word
    return word, width, bracket


def _word(atom: TexAtom) -> str:
    if atom.accent:
        return ""
    if atom.font == "bb" and atom.text in ("V", "P"):
        return "Var" if atom.text == "V" else "Pr"
    if atom.text == "D":
        return "KL" if compact(atom.sub) in ("KL", "kl", "") else ""
    return {"var": "Var", "cov": "Cov", r"\Pr": "Pr", "Prob": "Pr"}.get(atom.text, atom.text)


def _is_standard(reader: Reader, atom: TexAtom, bracket: TexAtom) -> bool:
    """The paper's own meaning comes first, and without a law there is no other."""
    match = reader.resolve(atom)
    names_a_law = any(measures.named_law(reader, each) for each in atom.sub)
    is_drawn = find(atom.sub, [r"\sim"]) is not None
    if match:
        return isinstance(match.meaning, Definition) and bool(match.rest.sub) and (names_a_law or is_drawn)
    if atom.text == "I" and find(bracket.inside if bracket.parts else (), (";", ",")) is None:
        return False
    is_of_standard = any(standard_laws.kind_of(reader, each) for each in walk((*atom.sub, bracket)))
    has_own_mean = _word(atom) in ("Var", "Cov") and (reader.knows("Ebb") or reader.knows(AVERAGE))
    is_of_law = any(measures.named_law(reader, each) for each in (bracket.inside if bracket.parts else ()))
    return names_a_law or is_drawn or is_of_standard or has_own_mean or is_of_law or bool(laws.in_scope(reader))


def _without_bracket(reader: Reader, cursor: Cursor) -> Value:
    sign = cursor.take()
    start, term = cursor.position, cursor.take_while(lambda atom: atom.text not in SIGNS)
    is_one = len(term) == 1 or (len(term) == 2 and term[0].is_name and term[1].text in BRACKETS)
    if not is_one and not (term and term[0].text in (r"\ln", r"\log") and len(term) <= 3):
        raise sign.error(f"put square brackets around what {sign} covers")
    if cursor.rest and reader.departs(sign, f"{sign} covers the terms after it too", "write square brackets"):
        term += cursor.take_while(lambda atom: True)
    return reader.scripted(_expectation(reader, sign, cursor.row[start].but(parts=(term,))), sign.but(sub=()))


def _angled(reader: Reader, atom: TexAtom) -> Value:
    """An inner product, the paper's own average, or that of a law."""
    if (bra_ket := _bra_ket(reader, atom)) is not None:
        return reader.scripted(bra_ket, atom)
    rows = split(atom.inside, (",", r"\mid"))
    parts = [reader.value(row, atom) for row in rows] if len(rows) == 2 else []
    if parts and all(isinstance(part, ArrayValue) and part.is_column for part in parts):
        return reader.scripted(tensors.multiply(parts, [False, True]), atom)
    average = reader.meaning(atom.bare().but(text=averages.average_name(atom)))
    if len(rows) == 1 and isinstance(average, Definition):
        average = reader.revised(average)
        value = averages.applied(reader, average, atom, atom)
        value = tensors.entrywise(average, reader.value(atom.inside, atom)) if value is None else value
    elif len(rows) == 1 and atom.sub and not _is_standard(reader, atom, atom) and reader.knows(AVERAGE):
        return reader.scripted(_angled(reader, atom.bare()), atom)
    elif len(rows) == 1 and _is_standard(reader, atom, atom) and not _has_labelled_averages(reader, atom):
        value = _expectation(reader, atom, atom)
    else:
        label = f"_{{{shown(atom.sub)}}}" if atom.sub else ""
        fix = rf"define \langle f \rangle{label}, or add `%gs {averages.average_name(atom)}(f) := ...`"
        raise atom.error(f"to read this as an average, {fix}")
    return reader.scripted(value, atom.but(sub=()))


def _is_matrix(reader: Reader, atom: TexAtom) -> bool:
    match = reader.resolve(atom)
    if match is None or match.rest.sub:
        return False
    name, heads = match.meaning, reader.names.notation.heads
    if isinstance(name, Definition):
        return len(heads[name].shape if name in heads else name.axes) == 2
    return isinstance(name, Array) and len(name.declaration.shape) == 2


def _bra_ket(reader: Reader, atom: TexAtom) -> Value | None:
    """`\\langle x | A | y \\rangle`, whose bars hold no determinant."""
    rows, inside = split(atom.inside, [r"\mid"]), atom.inside
    if len(inside) == 3 and inside[1].text == "|" and not inside[1].has_scripts:
        rows = [inside[:1], inside[1].inside, inside[2:]]
    if len(rows) != 3 or not any(_is_matrix(reader, each) for each in rows[1]):
        return None
    bra, matrix, ket = (reader.value(row, atom) for row in rows)
    if not (isinstance(bra, ArrayValue) and isinstance(ket, ArrayValue) and bra.is_column and ket.is_column):
        raise atom.error("a bracket with two bars is read only with a vector at each end")
    return tensors.multiply([tensors.transpose(bra), matrix, ket])


def _has_labelled_averages(reader: Reader, atom: TexAtom) -> bool:
    return not atom.sub and any(name.startswith(AVERAGE) for name in reader.names.meanings)


def _expectation(reader: Reader, sign: TexAtom, bracket: TexAtom) -> Value:
    formula, *conditions = split(bracket.inside, [r"\mid"])
    if len(conditions) > 1:
        raise bracket.error("an expectation has one bar at most")
    given = [row for each in conditions for row in points.argument_rows(reader, each)]
    is_bare = len(sign.sub) == 1 and (law := measures.named_law(reader, sign.sub[0]))
    if sign.sub and not is_bare:
        measure = measures.read(reader, sign.sub, sign, given=given)
    else:
        law = law if sign.sub and law else measures.only_law(reader, sign)
        letters = [_index_in(reader, formula, law, sign)] if measures.is_anonymous(law) else []
        measure = measures.of_law(reader, law, sign, letters, given)
    if not measure.variables:
        raise bracket.error("every variable of the law is given, so nothing is left to average over")
    (first, *others) = measure.variables
    if isinstance(first, Variable) and first.declaration.states and not others:
        formula = averages.at_index(reader, formula, first.name, tensors.shape_of([first.declaration.states]))
    value = measure.reader.value(formula, bracket)
    _check_variables(reader, measure, value, sign)
    _refuse_two_spellings(measure, formula, value)
    for variable in measure.variables:
        doubt_shadow(reader, variable.name, tensors.sample(value), sign)
    return tensors.entrywise(measure.mean, value)


def _index_in(reader: Reader, formula: Row, law: Law, sign: TexAtom) -> Row:
    """The one letter in the formula that can run over the entries of a simplex."""
    states = law.variables[0].declaration.states
    summed = {each.text for atom in walk(formula) if not atom.is_name for each in atom.sub}
    letters = {
        each.text: each
        for atom in walk(formula)
        for each in (atom.sub if atom.is_name else atom.inside if atom.text == "(" else ())
        if each.is_name and not (each.is_upright or each.has_scripts or each.text in summed)
        if (name := reader.meaning(each)) is None or (isinstance(name, Variable) and name.declaration.states == states)
    }
    if not letters:
        return (TexAtom("level", sign.token),)
    if len(letters) > 1:
        raise sign.error(rf"say which index runs over {law.source.name}, as in _{{i \sim {law.source.name}}}")
    return tuple(letters.values())


def _check_variables(reader: Reader, measure: Weighting, value: Value, sign: TexAtom) -> None:
    if any(each.name == measures.UNNAMED for each in measure.variables):
        raise sign.error(rf"say which variable is drawn, as in _{{x \sim {shown(sign.sub)}}}")
    free = tensors.sample(value).free_symbols
    is_of_a_bare_law = len(sign.sub) == 1 and len(measure.variables) > 1
    reader.marginal_means.extend((sign, name) for name in (*measure.others, *measure.variables * is_of_a_bare_law))
    reader.names.notation.has_idle_mean |= bool(free) and free.isdisjoint(measure.variables) and not sign.sub
    doubt_marginal_means(reader, free.intersection(measure.others))
    ranges = [each.declaration.states for each in measure.variables if isinstance(each, Variable)]
    if free.isdisjoint(measure.variables) and any(ranges):
        lengths = value.shape if isinstance(value, ArrayValue) else ()
        alike = [each.declaration.states for each in free if isinstance(each, Variable)]
        if any(each and each in ranges for each in (*alike, *map(tensors.ends, lengths))):
            raise sign.ambiguous("an average over another index", "that of a constant", fix="use the index of the law")


def doubt_marginal_means(reader: Reader, free: Container[sympy.Basic]) -> None:
    """A mean under a law of several variables may be meant given one of them, where that one is free."""
    for sign, name in reader.marginal_means:
        if name in free:
            reader.doubt(sign, f"{sign} is taken given {name.name}, or over it too", "write the law with its arguments")


def _refuse_two_spellings(measure: Weighting, formula: Row, value: Value) -> None:
    """In `E[X - x]` and in `E[p(x | Y)]`, the author means the small letter to stay fixed."""
    matches = ((atom, measure.reader.resolve(atom)) for atom in walk(formula))
    averaged = {atom: match for atom, match in matches if match and match.meaning in measure.variables}
    averaged = {atom: match for atom, match in averaged.items() if isinstance(match.meaning, Variable)}
    has_a_capital = any(match.name[0].isupper() for match in averaged.values())
    with_capitals = [meaning for name, meaning in measure.reader.names.meanings.items() if name[0].isupper()]
    spelled: dict[object, str] = {}
    for atom, match in averaged.items():
        is_a_value = has_a_capital and match.name[0].islower() and match.meaning in with_capitals
        is_a_value = is_a_value and match.meaning in nodes.unbound(tensors.sample(value))
        if is_a_value or spelled.setdefault(match.meaning, match.name) != match.name:
            raise atom.ambiguous("the variable that is averaged over", "a fixed value", fix="use another letter")


def _covariance(reader: Reader, sign: TexAtom, bracket: TexAtom) -> sympy.Expr:
    formulas, *_ = split(bracket.inside, [r"\mid"])
    given, rows = bracket.inside[len(formulas) :], split(formulas, [","])
    if len(rows) != (2 if _word(sign) == "Cov" else 1):
        raise bracket.error("a variance is read of one number, and a covariance of two")
    plain = bracket.bare().but(text="[", gap=Gap.NONE)

    def mean(row: Row) -> sympy.Expr:
        if reader.knows(AVERAGE) and not reader.knows("Ebb") and not sign.sub:
            return reader.scalar((plain.but(text=r"\langle", parts=(row + given,)),), sign)
        return reader.scalar((sign.but(text="E", font="bb", sup=()), plain.but(parts=(row + given,))), sign)

    first, second = (plain.but(text="(", parts=(row,)) for row in (rows[0], rows[-1]))
    means = nodes.multiply(mean(rows[0]), mean(rows[-1]))
    return nodes.subtract(mean((first, plain.but(text=r"\times", parts=()), second)), means)


def _law_for(reader: Reader, sign: TexAtom, rows: list[Row]) -> Law:
    law = measures.named_law(reader, sign.sub[0]) if len(sign.sub) == 1 else None
    if sign.sub and law is None:
        raise sign.error(f"the subscript of {sign} is no law")
    law = law or measures.only_law(reader, sign, rows)
    if not laws.sums_to_one(reader, law):
        raise sign.error(f"{sign} is read only if {law.source.name} as defined is shown to sum to 1, and it is not")
    return law


def _probability(reader: Reader, sign: TexAtom, bracket: TexAtom) -> sympy.Expr:
    arguments = arguments_of(reader, bracket.inside, bracket)
    named = [row for row in arguments.events if len(split(row, RELATIONS)[0]) == len(split(row, ["="])[0]) == 1]
    return of_arguments(reader, _law_for(reader, sign, named), bracket, arguments)


def _entropy(reader: Reader, sign: TexAtom, bracket: TexAtom) -> sympy.Expr:
    rows = split(bracket.inside, [","])
    if not (rows[0] and (measures.named_law(reader, rows[0][0]) or standard_laws.kind_of(reader, rows[0][0]))):
        arguments = arguments_of(reader, bracket.inside, bracket)
        if arguments.parameters:
            raise bracket.error("an entropy has no semicolon")
        if not arguments.given and all(_is_small_vector(reader, row[0]) for row in arguments.events):
            reader.doubt(sign, "H is an energy", "define it, or write a capital for a variable")
        return nodes.negate(_information(reader, sign, [arguments.events], arguments.given))
    if len(rows) > 2 or sign.sub:
        raise bracket.error("an entropy is read of one law, and a cross-entropy of two")
    measure = measures.read(reader, rows[0], sign)
    weight = measures.second_weight(measure, reader, rows[1], sign) if rows[1:] else measure.weight
    return nodes.negate(measure.mean(logarithm(reader, weight, sign)))


def _is_small_vector(reader: Reader, atom: TexAtom) -> bool:
    return isinstance(reader.meaning(atom), Array) and atom.text.islower()


def _mutual_information(reader: Reader, sign: TexAtom, bracket: TexAtom) -> sympy.Expr:
    variables, *conditions = split(bracket.inside, [r"\mid"])
    groups = split(variables, [";"] if find(variables, [";"]) is not None else [","])
    if len(groups) != 2 or len(conditions) > 1 or not all(groups):
        raise bracket.error("a mutual information is written I(A; B) or I(A; B | C)")
    given = [row for each in conditions for row in points.argument_rows(reader, each)]
    return _information(reader, sign, [points.argument_rows(reader, each) for each in groups], given)


def _information(reader: Reader, sign: TexAtom, groups: list[list[Row]], given: list[Row]) -> sympy.Expr:
    """The mean of log p(A | C) for one group, and of log p(A, B | C)/(p(A | C) p(B | C)) for two."""
    law = _law_for(reader, sign, [row for rows in (*groups, given) for row in rows])
    parts = [[_whole_event(reader, law, row) for row in rows] for rows in groups]
    at_values = [row for row in given if _is_value(reader, row, groups[0][0])]
    fixed = events_in(reader, law, at_values)
    averaged = [_whole_event(reader, law, row) for row in given if row not in at_values]
    events = [event for part in parts for event in part]
    variables = [event.target for event in (*events, *averaged)]
    if any(event.value is None or tensors.sample(event.value).has(*variables) for event in fixed):
        raise sign.error("what is given here reads a variable that is averaged over")
    ratio = laws.probability(reader, law, events, averaged + fixed)
    if len(parts) == 2:
        ratio = nodes.divide(
            ratio, nodes.multiply(*(laws.probability(reader, law, p, averaged + fixed) for p in parts))
        )
    weight = laws.probability(reader, law, events + averaged, fixed)
    return Weighting(reader, tuple(variables), weight).mean(logarithm(reader, ratio, sign))


def _whole_event(reader: Reader, law: Law, row: Row) -> Event:
    match = reader.names.declared(row[0]) if len(row) == 1 and not row[0].primes else None
    if match is None or match.rest.has_scripts or match.meaning not in law.variables:
        raise row[0].error(f"{shown(row)} is no whole variable of {law.source.name}")
    return Event(match.meaning, tensors.whole(match.meaning))


def _is_value(reader: Reader, row: Row, first: Row) -> bool:
    """In `H(A | b)`, b is one value. In `H(a | b)` it is by custom a variable, unless a sum binds it."""
    letter = row[0].text.removeprefix("\\")
    if len(row) > 1 or row[0].primes or isinstance(reader.meaning(row[0]), sympy.Dummy):
        return True
    if letter[0].isupper():
        return False
    is_customary = first[0].text.removeprefix("\\")[0].isupper()
    reading = f"{row[0]} is {'averaged over' if is_customary else 'one value'}"
    return reader.departs(row[0], reading, "write a capital for a variable, or B = b for a value") != is_customary


def _divergence(reader: Reader, sign: TexAtom, bracket: TexAtom) -> sympy.Expr:
    is_named = sign.text != "D" or bool(sign.sub)
    rows = split(bracket.inside, (r"\mid", ",") if is_named else [r"\mid"])
    if len(rows) != 2 or not all(rows) or (sign.sub and sign.text != "D"):
        raise bracket.error(r"a divergence is written D_{\mathrm{KL}}(p \| q)")
    if not is_named:
        reader.doubt(sign, "D is another divergence than Kullback and Leibler's", r"write D_{\mathrm{KL}}")
    measure = measures.read(reader, rows[0], sign)
    ratio = nodes.divide(measure.weight, measures.second_weight(measure, reader, rows[1], sign))
    divergence = measure.mean(logarithm(reader, ratio, sign))
    given = (atom for each in rows[0] if each.text == "(" for row in split(each.inside, [r"\mid"])[1:] for atom in row)
    reader.divergences.extend((divergence, atom) for atom in given if atom.is_name)
    return divergence


_STATISTICS: dict[str, Callable[[Reader, TexAtom, TexAtom], Value]] = {
    "E": _expectation,
    "Var": _covariance,
    "Cov": _covariance,
    "Pr": _probability,
    "H": _entropy,
    "I": _mutual_information,
    "KL": _divergence,
}
