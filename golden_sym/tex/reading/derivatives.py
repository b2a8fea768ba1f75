"""Derivatives: Leibniz's fractions, `\\partial_x`, and gradients."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy

from ...language import nodes
from ...language.definitions import Use
from ...language.lowering import write_out
from ...language.names import Apply, Array, Entry, Function, Kind, Variable, declared_in
from ...language.walk import rewrite
from ..vocabulary import EVALUATED, SEPARATORS, SIGNS, SLOPE_SIGNS, TIMES
from . import intermediates, points, reach, tensors
from .atoms import BRACKETS, Cursor, Row, TexAtom, compact, shown, split, walk
from .choices import Fork
from .cleaning import Gap
from .idle_parameters import refuse_moving
from .tensors import ArrayValue, Value
from .usage import holds_arguments, neighbours

if TYPE_CHECKING:
    from .reader import Reader

Targets = list[tuple[Any, sympy.Expr]]
_TOTAL_OR_PRIME = r"write \frac{d}{dx} before it, or a prime"
_COORDINATES = re.compile("[xyzt]+")  # Other letters together may be a product, as in a derivative by beta h.
_ORDERS = (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge)


def is_d(atom: TexAtom) -> bool:
    return atom.text == "d" and not (atom.accent or atom.sub or atom.primes) and atom.font in ("", "roman", "text")


def _is_sign(atom: TexAtom) -> bool:
    return is_d(atom) or (atom.text == r"\partial" and not atom.sub and not atom.primes)


def _opened(bottom: Row) -> Row:
    """`{\\partial x}^2` and `(\\partial x)^2` as `\\partial x^2`."""
    group = bottom[0] if len(bottom) == 1 else None
    if group is None or group.text not in ("{", "(") or len(group.inside) != 2 or group.sub or group.primes:
        return bottom
    sign, target = group.inside
    return (sign, target.but(sup=group.sup)) if _is_sign(sign) and not target.sup else bottom


def is_leibniz(atom: TexAtom) -> bool:
    if atom.text != r"\frac":
        return False
    top, bottom = atom.parts[0], _opened(atom.parts[1])
    has_signs = bool(top) and len(bottom) > 1 and _is_sign(top[0]) and _is_sign(bottom[0])
    return has_signs and (bottom[1].is_name or not is_d(bottom[0]))


def read(reader: Reader, cursor: Cursor, atom: TexAtom) -> Value | None:
    if atom.text == r"\nabla" and (turned := _transposed_gradient(reader, cursor)) is not None:
        return turned
    if atom.text in SLOPE_SIGNS and atom.sub:
        return _subscripted(reader, cursor, cursor.take())
    if atom.text == r"\nabla":
        return _gradient(reader, cursor, cursor.take())
    fraction = _slashed(cursor) or (cursor.take() if is_leibniz(atom) and not _is_quotient(reader, atom) else None)
    if fraction is None and atom.text == r"\partial":
        raise atom.error(r"cannot read this \partial; write \frac{\partial f}{\partial x}")
    return _leibniz(reader, cursor, fraction) if fraction else None


def is_gradient_of_a_transposed_value(row: Row) -> bool:
    """Whether it starts as `\\nabla f(x)^\\top` or `\\nabla_x f(x, y)^\\top` does."""
    if len(row) < 3 or row[0].text != r"\nabla" or not row[1].is_name or row[2].text != "(":
        return False
    sign, bracket = row[0], row[2]
    is_by_an_argument = not sign.sub or compact(sign.sub) in map(compact, split(bracket.inside, SEPARATORS))
    return is_by_an_argument and compact(bracket.sup) in (r"\top", "T") and holds_arguments(bracket.but(sup=()))


def _transposed_gradient(reader: Reader, cursor: Cursor) -> Value | None:
    """A number has no transpose, so that of `\\nabla f(x)^\\top` is the gradient's. For a vector it may be."""
    if not is_gradient_of_a_transposed_value(cursor.rest):
        return None
    sign, name, bracket = cursor.rest[:3]
    if compact(bracket.sup) == "T" and reader.knows("T"):
        return None
    call = (name, bracket.but(sup=()))
    if isinstance(reader.value(call, sign), ArrayValue):
        reader.doubt(sign, f"{sign} covers {shown(call)} alone", "put brackets around what it covers")
        return None
    cursor.position += 2
    return reader.scripted(reader.value((sign, *call), sign), cursor.take())


def doubt_two_signs(reader: Reader, formula: Row) -> None:
    """Both are read as the whole derivative, so the author who writes both means something else by one."""
    signs: dict[tuple[str, str], set[str]] = defaultdict(set)
    for fraction in filter(is_leibniz, walk(formula)):
        top, bottom = fraction.parts
        signs[compact(top[1:]), compact(bottom[1:])].add(top[0].text)
        if len(top) == 2 and len(signs[compact(top[1:]), compact(bottom[1:])]) > 1:
            reading = f"the partial derivative of {top[1]} holds more fixed than the total one"
            reader.doubt(fraction, reading, f"define {top[1]} with its arguments, and write them", bears_on_proofs=True)


def _subscripted(reader: Reader, cursor: Cursor, sign: TexAtom) -> Value:
    if sign.text == r"\nabla" and compact(sign.sup) == "2" and not sign.primes:
        return _hessian(reader, _operand(reader, cursor, sign), reader.value(sign.sub, sign), sign)
    if sign.primes or (sign.sup and sign.text == r"\nabla"):
        raise sign.error(f"cannot read {sign}; write the derivative with indices")
    order = reader.scalar(sign.sup, sign) if sign.sup else sympy.S.One
    start = cursor.position
    body = _operand(reader, cursor, sign)
    is_mixed = sign.text == r"\partial" and not sign.sup and _COORDINATES.fullmatch(compact(sign.sub))
    rows = [(atom,) for atom in sign.sub] if is_mixed else [sign.sub]
    targets = [(reader.value(row, sign), order) for row in rows]
    return _of_row(reader, cursor.row[start : cursor.position], body, targets, sign)


def _hessian(reader: Reader, body: Value, target: Value, sign: TexAtom) -> Value:
    if not isinstance(target, ArrayValue):
        return _derivative(reader, body, [(target, sympy.Integer(2))], sign)
    hessian = _derivative(reader, body, [(tensors.transpose(target), sympy.S.One), (target, sympy.S.One)], sign)
    is_laplacian = reader.departs(sign, f"{sign} is the Laplacian", "write the derivatives with indices")
    return tensors.trace(hessian) if is_laplacian else hessian


def _gradient(reader: Reader, cursor: Cursor, sign: TexAtom) -> Value:
    """`\\nabla f(x)` is by x, if that is the one argument in what it covers."""
    start = cursor.position
    term = split(cursor.rest, SIGNS)[0]
    applied = [(name, after) for name, after in neighbours(term) if after and holds_arguments(after)]
    variables = {compact(bracket.inside): bracket.inside for _, bracket in applied}
    is_plain = len(variables) == 1 and all(len(row) == 1 and row[0].is_name for row in variables.values())
    is_second = compact(sign.sup) == "2" and not sign.primes
    if (
        (sign.has_scripts and not is_second)
        or not is_plain
        or any(name.sub and not reader.is_integer(name.sub[0]) for name, _ in applied)
    ):
        raise sign.error(r"say by what the gradient is taken, as in \nabla_x")
    (variable,) = variables.values()
    target, body = reader.value(variable, sign), _operand(reader, cursor, sign)
    reals = {each for each in declared_in(tensors.sample(body)) if each.declaration.kind is Kind.REAL}
    if others := reals - tensors.sample(target).free_symbols:
        reader.doubt(sign, f"the gradient is by {min(each.name for each in others)}", r"write \nabla_x")
    if is_second:
        return _hessian(reader, body, target, sign)
    return _of_row(reader, cursor.row[start : cursor.position], body, [(target, sympy.S.One)], sign)


def _leibniz(reader: Reader, cursor: Cursor, fraction: TexAtom) -> Value:
    sign, top = fraction.parts[0][0], fraction.parts[0][1:]
    targets = _targets(reader, _opened(fraction.parts[1]), sign)
    order = reader.scalar(sign.sup, sign) if sign.sup else 1
    if sum(each for _, each in targets) != order:
        raise fraction.error("the orders above and below the line differ")
    if not top:
        if fraction.has_scripts:
            raise fraction.error("cannot read scripts on a derivative sign")
        start = cursor.position
        body = _operand(reader, cursor, fraction)
        return _of_row(reader, cursor.row[start : cursor.position], body, targets, fraction)
    numerator = Cursor(top, sign)
    body = reader.term(numerator)
    if numerator.peek():
        raise numerator.rest[0].ambiguous("a term inside the derivative", "one outside it")
    value = reader.scripted(_of_row(reader, top, body, targets, fraction), fraction)
    variables = [points.whole_name(target) for target, _ in targets]
    return points.with_argument(reader, cursor, value, fraction, [each for each in variables if each is not None])


def _of_row(reader: Reader, row: Row, body: Value, targets: Targets, sign: TexAtom) -> Value:
    """The derivative of the body, which is what the row means."""
    is_open = row[0].text not in BRACKETS
    if any(isinstance(tensors.sample(target), Use) for target, _ in targets):
        intermediates.check(reader, tensors.sample(body), [tensors.sample(target) for target, _ in targets], sign)
        return _derivative(reader, body, targets, sign)
    if is_open and isinstance(body, Use) and (slope := _by_parameters(reader, body, targets, sign)) is not None:
        return slope
    if is_open and isinstance(body, Apply) and _is_by_argument(reader, body, targets[0][0], sign):
        return Apply(body.function, body.order + targets[0][1], body.argument, *body.indices)
    if _implies_dependence(row, body, sign, is_open):
        _require_dependence(body, targets, sign)
    variables = [points.whole_name(target) for target, _ in targets]
    refuse_moving(reader.names.notation.idle, tensors.sample(body), variables, sign)
    if sign.text == r"\frac" and not is_d(sign.parts[0][0]) and isinstance(body, Use) and len(targets) == 1:
        explicit = intermediates.explicit_slope(reader, body, *targets[0], sign)
        if explicit is not None:
            return explicit
    return _derivative(reader, body, targets, sign)


def _implies_dependence(row: Row, body: Value, sign: TexAtom, is_open: bool) -> bool:
    is_total = sign.text == r"\frac" and is_d(sign.parts[0][0])
    is_of_name = sign.text == r"\frac" and len(sign.parts[0]) == 2 and isinstance(body, Variable | Entry)
    is_of_value = any(bracket and holds_arguments(bracket) for _, bracket in neighbours(row))
    is_of_value = is_of_value or any(atom.text == EVALUATED for atom in row)
    return is_total or is_of_name or (is_open and is_of_value)


def _is_by_argument(reader: Reader, value: Apply, target: Any, sign: TexAtom) -> bool:
    """A rival of `\\partial_x f(2x)` is f'(2x)."""
    is_inside = isinstance(target, Variable) and value.argument != target and value.argument.has(target)
    reading = f"{value.function.name} is differentiated before its argument goes in"
    return is_inside and sign.text == r"\partial" and reader.departs(sign, reading, _TOTAL_OR_PRIME)


def _by_parameters(reader: Reader, use: Use, targets: Targets, sign: TexAtom) -> sympy.Expr | None:
    """After `f(x) = ...`, `\\partial_x f(0)` is the slope of f at 0. That of `\\partial_x f(2x)` is a rival."""
    names = [parameter.name for parameter in use.definition.parameters]
    if not all(isinstance(target, sympy.Symbol) and target.name in names for target, _ in targets):
        return None
    slots = {target: names.index(target.name) for target, _ in targets}
    holders = [[each for each in use.arguments if each.has(target)] for target in slots]
    if holders == [[target] for target in slots] and all(use.arguments[at] == each for each, at in slots.items()):
        return None
    if all(target in use.free_symbols for target in slots):
        is_operator_d = sign.text == r"\frac" and len(sign.parts[0]) == 1 and is_d(sign.parts[0][0])
        reading = f"{use.definition.name} is differentiated before its arguments go in"
        if is_operator_d or not reader.departs(sign, reading, _TOTAL_OR_PRIME):
            return None
    elif all(use.arguments[at].free_symbols for at in slots.values()):
        reading = f"the argument of {use.definition.name} goes in before the derivative is taken"
        if reader.departs(sign, reading, "write a prime, or put brackets around the value"):
            return _derivative(reader, use, targets, sign)
    return _slope(reader, use, slots, targets, sign)


def _slope(reader: Reader, use: Use, slots: dict[sympy.Symbol, int], targets: Targets, sign: TexAtom) -> sympy.Expr:
    places = {target: sympy.Dummy(target.name, real=True) for target in slots}
    arguments = list(use.arguments)
    for target, at in slots.items():
        arguments[at] = places[target]
    slope = _derivative(
        reader, use.definition(*arguments), [(places[target], order) for target, order in targets], sign
    )
    for target, at in slots.items():
        slope = nodes.At(slope, places[target], use.arguments[at])
    return slope


def _is_quotient(reader: Reader, fraction: TexAtom) -> bool:
    """With d declared, `\\frac{d x}{d n}` may be a plain fraction. It is one if nothing can be differentiated."""
    top, bottom = fraction.parts[0], _opened(fraction.parts[1])
    name = reader.meaning(top[0].bare()) if top[0].text == "d" and not top[0].is_upright else None
    if name is None or isinstance(name, Function) or (isinstance(name, Array) and not top[0].sup):
        return False
    target = reader.meaning(bottom[1])
    if isinstance(target, Variable | Array) and target.declaration.kind is not Kind.REAL:
        return True
    if len(top) > 1 and not getattr(name, "is_integer", False):
        raise fraction.ambiguous("a derivative", "a quotient with the declared d", fix=r"write \mathrm{d} or \cdot")
    return False


def _slashed(cursor: Cursor) -> TexAtom | None:
    """`\\partial E/\\partial x` and `dE/dx`, as a fraction."""
    row = cursor.row[cursor.position : cursor.position + 9]
    slash = next((at for at, atom in enumerate(row[:6]) if atom.text in "/+-"), None)
    if slash is None or row[slash].text != "/" or not _is_sign(row[0]):
        return None
    top, bottom = row[:slash], row[slash + 1 : slash + 3]
    fraction = row[0].bare().but(text=r"\frac", parts=(top, bottom))
    if not is_leibniz(fraction):
        return None
    cursor.position += slash + 2
    cursor.take()
    while cursor.at([r"\partial"]) and top[0].sup and cursor.peek(1):
        bottom += (cursor.take(), cursor.take())
    return fraction.but(parts=(top, bottom))


def _targets(reader: Reader, row: Row, sign: TexAtom) -> Targets:
    cursor, targets = Cursor(row, sign), []
    while cursor.peek():
        if (atom := cursor.take_plain()).text != sign.text:
            raise atom.error(f"cannot read {shown(row)} as what the derivative is taken by")
        target = reader.factor(cursor)
        targets.append((target.base, target.exp) if isinstance(target, sympy.Pow) else (target, sympy.S.One))
    return targets


def is_derivative_sign(atom: TexAtom) -> bool:
    return atom.text in SLOPE_SIGNS or (is_leibniz(atom) and len(atom.parts[0]) == 1)


def _operand(reader: Reader, cursor: Cursor, sign: TexAtom) -> Value:
    """By custom the bracket that follows, and no more; with no bracket, the rest of the term."""
    first = cursor.peek() or cursor.take()

    def ends(factors: Sequence[Any]) -> bool:
        if cursor.cut == cursor.position or is_derivative_sign(first):
            return True
        is_of_a_form = sign.text == r"\nabla" or (len(factors) == 1 and first.text in BRACKETS)
        if is_of_a_form and isinstance(factors[-1], ArrayValue) and factors[-1].is_row:
            return False
        is_named = isinstance(factors[-1], sympy.Expr | ArrayValue) and tensors.sample(factors[-1]).has(Use, Apply)
        if len(factors) == 1 and (first.text in BRACKETS or (is_named and _stands_apart(cursor, sign, first))):
            return not reach.runs_on(reader, cursor, sign)
        # Nobody ends the derivative in the middle of x e^x, so there a forgotten product rule is a slip.
        following = cursor.rest[0]
        is_set_off = (
            following.gap > Gap.SOURCE or cursor.at((*TIMES, "/", *SLOPE_SIGNS)) or cursor.near.text in BRACKETS
        )
        may_end = is_named or is_set_off or is_leibniz(following)
        return may_end and reach.ends_early(reader, cursor, sign)

    with cursor.under_operator():
        terms = [reader.term(cursor, ends)]
    is_open = (
        first.text not in BRACKETS and not is_derivative_sign(first) and not tensors.sample(terms[0]).has(Use, Apply)
    )
    while is_open and cursor.at(SIGNS) and reach.runs_on(reader, cursor, sign):
        terms.append(reach.signed_term(reader, cursor))
    return tensors.add(terms) if len(terms) > 1 else terms[0]


def _stands_apart(cursor: Cursor, sign: TexAtom, first: TexAtom) -> bool:
    """The second factor of `\\partial_x f\\,\\partial_y g`, and the divisor of `\\partial_x Z/Z`."""
    following = cursor.rest[0]
    if following.text == "/":
        return compact(cursor.rest[1:2]) == compact((first,))
    return is_derivative_sign(following) and (sign.text in SLOPE_SIGNS or following.gap > Gap.SOURCE)


def _require_dependence(body: Value, targets: Targets, fraction: TexAtom) -> None:
    """An author's dx/dt is never 0 for want of a t in x."""
    for target, _ in targets:
        variable = tensors.sample(target)
        symbol = variable.array if isinstance(variable, Entry) else variable
        if isinstance(symbol, sympy.Symbol) and symbol not in tensors.sample(body).free_symbols:
            raise fraction.error(
                f"as declared, this does not depend on {symbol.name}; define it in terms of {symbol.name}, "
                f"or declare a function and write its argument"
            )


def _derivative(reader: Reader, body: Value, targets: Targets, atom: TexAtom) -> Value:
    if len(targets) == 2 and all(isinstance(target, ArrayValue) for target, _ in targets):
        # Of dx dx^T, the column gives the rows.
        targets = sorted(targets, key=lambda each: each[0].is_column)
    for target, order in reversed(targets):
        body = _by(reader, body, target, order, atom)
    return body


def _by(reader: Reader, body: Value, target: Value, order: sympy.Expr, atom: TexAtom) -> Value:
    if not isinstance(target, ArrayValue):
        slope = _by_one_entry if _is_untied(reader, target) else _diff
        return tensors.entrywise(lambda entry: slope(entry, target, order), body)
    if order == 1 and not isinstance(body, ArrayValue):
        if isinstance(entry := tensors.sample(target), Entry) and entry.array.declaration.symmetric:
            reader.doubt(atom, f"the entries of {entry.array.name} move one by one", "declare it without its symmetry")
        slopes = ArrayValue(target.shape, lambda *indices: _diff(body, target.entry(*indices), order), target.is_row)
        fork = Fork("a derivative by a matrix has the shape of its transpose", "write it with indices")
        is_transposed = len(target.shape) == 2 and atom.text == r"\frac" and reader.choices.departs(fork)
        return tensors.transpose(slopes) if is_transposed else slopes
    if order != 1 or not isinstance(body, ArrayValue) or not body.is_column or len(target.shape) != 1:
        raise atom.error("this derivative is no gradient, Jacobian or Hessian; write it with indices")
    jacobian = ArrayValue(body.shape + target.shape, lambda i, j: _diff(body.entry(i), target.entry(j), order))
    fork = Fork("a Jacobian has a row for each variable", "write it with indices")
    return tensors.transpose(jacobian) if target.is_column and reader.choices.departs(fork) else jacobian


def _is_untied(reader: Reader, target: sympy.Expr) -> bool:
    """Authors often move one entry of a symmetric matrix and leave its mirror image. After `k < l` they mean a pair."""
    if not (isinstance(target, Entry) and target.array.declaration.symmetric and len(set(target.indices)) > 1):
        return False
    ordered = (each for each in (*reader.supposed, *reader.names.scope.assumptions) if isinstance(each, _ORDERS))
    if any(set(each.args) == set(target.indices) for each in ordered):
        return False
    fork = Fork(f"the entries of {target.array.name} move one by one", "declare it without its symmetry")
    return reader.choices.departs(fork)


def _by_one_entry(body: sympy.Expr, target: Entry, order: sympy.Expr) -> sympy.Expr:
    step = sympy.Dummy("step", real=True)

    def moved(node: sympy.Basic) -> sympy.Basic:
        if not (isinstance(node, Entry) and node.array == target.array):
            return node
        deltas = (nodes.call("delta", *pair) for pair in zip(node.indices, target.indices, strict=True))
        return nodes.add(node, nodes.multiply(step, *deltas))

    return nodes.At(nodes.Diff(rewrite(write_out(body), after=moved), step, order), step, 0)


def _diff(body: sympy.Expr, target: sympy.Expr, order: sympy.Expr) -> sympy.Expr:
    return intermediates.derivative(body, target, order) if isinstance(target, Use) else nodes.Diff(body, target, order)
