"""What a lowered expression must meet before anything reasons about it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sympy

from .arrays import Call, Determinant, InverseEntry, OfMatrix, PowerEntry, Table
from .errors import InputError
from .names import Apply, Array, Declared, Entry, Function, Kind, Variable, declared_in
from .nodes import (
    At,
    Cases,
    Diff,
    Integral,
    Limit,
    Maximum,
    Minimum,
    OverStates,
    OverVector,
    Product,
    Ranged,
    StateMaximum,
    StateMinimum,
    StateSum,
    Sum,
    VectorIntegral,
)
from .signature import Integrality, operation_of
from .text import to_text

# With the operations of `signature` and the comparisons, these are all that a back end can meet.
CORE_NODES = (
    *(sympy.Rational, type(sympy.pi), Variable, sympy.Dummy, Entry, Apply, Call, sympy.Add, sympy.Mul, sympy.Pow),
    *(Sum, Product, Minimum, Maximum, StateSum, StateMinimum, StateMaximum, Integral, VectorIntegral),
    *(Diff, At, Limit, Cases, Table, Determinant, InverseEntry, PowerEntry),
)
MAX_DERIVATIVE_ORDER = 20
_WHOLE_KINDS = (Kind.INTEGER, Kind.BIT, Kind.SPIN)


def is_whole_number(node: sympy.Basic) -> bool:
    """Whether the form alone makes this an integer. A power counts unless its exponent is a negative number."""
    if isinstance(node, Variable | Entry):
        return (node.array if isinstance(node, Entry) else node).declaration.kind in _WHOLE_KINDS
    if isinstance(node, sympy.Dummy) or node.is_Number:
        return bool(node.is_integer)
    if isinstance(node, Ranged | OverStates):
        return is_whole_number(node.body)
    if isinstance(node, At):
        return is_whole_number(node.body) and is_whole_number(node.value)
    if isinstance(node, Cases):
        return all(is_whole_number(value) for value, _ in node.branches)
    if isinstance(node, sympy.Pow) and node.exp.is_Number and node.exp < 0:
        return False
    operation = operation_of(node)
    if operation and operation.integrality is not Integrality.IF_ITS_ARGUMENTS_ARE:
        return operation.integrality is Integrality.ALWAYS
    is_closed_on_integers = operation is not None or isinstance(node, sympy.Add | sympy.Mul | sympy.Pow)
    return is_closed_on_integers and all(map(is_whole_number, node.args))


def require_whole_number(node: sympy.Basic, role: str) -> None:
    if not is_whole_number(node):
        raise InputError(f"{role} must be an integer, and {to_text(node)} may not be one (floor(...) makes one)")


def require_square(matrix: sympy.Basic) -> None:
    if not isinstance(matrix, Table) or len(matrix.ranges) != 2:
        raise InputError(f"{to_text(matrix)} is not a matrix")
    if not _are_alike(matrix.axes[:1], matrix.axes[1:]):
        raise InputError(f"{to_text(matrix)} must be square, with both its dimensions written alike")


def require_free_to_change(name: Declared, body: sympy.Basic) -> None:
    """An integer that sets the size or the range of another name cannot change while that name stays.

    A real can, unless it sets the states that a sum runs over, or that a function takes.
    """
    others = body.atoms(Declared)
    if name.declaration.kind is Kind.REAL:
        tables = {each for each in others if any(own.declaration.is_discrete for own in each.declaration.arguments)}
        others = tables | {binder.array for binder in body.atoms(OverStates)}
    for other in others:
        declaration = other.declaration
        limits = [*declaration.shape, *(limit for _, limit in declaration.bounds)]
        limits += [needed for argument in declaration.arguments for needed in argument.declaration.needs]
        if name in declared_in(*limits):
            raise InputError(f"{name.name} cannot be changed here: the declaration of {other.name} uses it")


def _are_alike(first: Any, second: Any) -> bool:
    return [[*map(to_text, axis)] for axis in first] == [[*map(to_text, axis)] for axis in second]


def check(node: sympy.Basic, bound: frozenset[sympy.Basic] = frozenset()) -> None:
    """For a number, or a whole comparison."""
    if isinstance(node, Array | Function):
        usage = "an argument" if isinstance(node, Function) else "its indices"
        raise InputError(f"{node.name} needs {usage}")
    if isinstance(node, Table):
        raise InputError(f"the array {to_text(node)} stands where a number should; give it its indices")
    if isinstance(node, sympy.Dummy) and node not in bound:
        raise InputError(f"{node.name} is used outside the sum or integral that binds it")
    if node is sympy.oo or node is sympy.S.NegativeInfinity:
        raise InputError("oo can only be a limit of an integral, or the upper limit of a sum or product")
    if isinstance(node, Ranged):
        _check_ranged(node, bound)
    elif isinstance(node, Integral | Limit | At) and not isinstance(node.variable, Entry):
        _check_numbers([node.body], bound | {node.variable})
        _check_numbers(node.args[2:] if isinstance(node, At) else _finite(*node.args[2:]), bound)
    elif isinstance(node, Cases):
        for value, conditions in node.branches:
            _check_numbers([value], bound)
            _check_conditions(conditions, bound)
    else:
        _check_numbers(_numbers_in(node, bound), bound)


def _check_numbers(parts: Iterable[sympy.Basic], bound: frozenset[sympy.Basic]) -> None:
    for part in parts:
        if isinstance(part, sympy.Rel):
            raise InputError(f"the comparison {to_text(part)} stands where a number should")
        check(part, bound)


def _check_conditions(conditions: Iterable[sympy.Rel], bound: frozenset[sympy.Basic]) -> None:
    _check_numbers((side for condition in conditions for side in condition.args), bound)


def _check_ranged(node: Ranged, bound: frozenset[sympy.Basic]) -> None:
    outside = bound
    for index, low, high in node.ranges:
        may_be_infinite = isinstance(node, Sum | Product) and high is sympy.oo
        for limit in (low,) if may_be_infinite else (low, high):
            _check_numbers([limit], outside if isinstance(node, Table) else bound)
            require_whole_number(limit, "a limit of a sum or product")
        bound |= {index}
    if isinstance(node, Table) and node.conditions:
        raise InputError("an array takes no `where`")
    _check_numbers([node.body], bound)
    _check_conditions(node.conditions, bound)


def _numbers_in(node: sympy.Basic, bound: frozenset[sympy.Basic]) -> Sequence[sympy.Basic]:
    """The arguments that are numbers, once the node's other demands are seen to be met."""
    if isinstance(node, Entry | Apply | Call | InverseEntry | PowerEntry):
        for index in node.indices:
            require_whole_number(index, "an index")
    if isinstance(node, OverVector):
        return _check_over_vector(node)
    if isinstance(node, OfMatrix):
        require_square(node.matrix)
        _check_ranged(node.matrix, bound)
        if isinstance(node, PowerEntry):
            require_whole_number(node.exponent, "the exponent of a matrix")
    if isinstance(node, Call):
        return [*node.indices, *_check_call(node, bound)]
    if isinstance(node, At):
        require_free_to_change(node.variable.array, node.body)
    if isinstance(node, Diff):
        _check_derivative(node)
        if isinstance(node.symbol, Declared):
            require_free_to_change(node.symbol, node.body)
    return node.args[1:] if isinstance(node, Entry | Apply | OfMatrix) else node.args


def _check_call(node: Call, bound: frozenset[sympy.Basic]) -> Iterator[sympy.Basic]:
    for name, argument in zip(node.function.declaration.arguments, node.arguments, strict=True):
        axes = argument.axes if isinstance(argument, Table) else ()
        if not _are_alike(axes, name.declaration.axes):
            wanted = f"an array with the dimensions of {name.name}" if name.declaration.shape else "a number"
            raise InputError(f"{node.function.name} takes {wanted} here, and {to_text(argument)} is not one")
        if axes:
            _check_ranged(argument, bound)
        else:
            yield argument


def _finite(*limits: sympy.Expr) -> list[sympy.Expr]:
    return [limit for limit in limits if limit not in (sympy.oo, -sympy.oo)]


def _check_over_vector(node: OverVector) -> list[sympy.Expr]:
    is_whole_matrix = isinstance(node.array, Array) and isinstance(node, OverStates) and node.is_whole
    if not is_whole_matrix and (not isinstance(node.array, Array) or len(node.array.declaration.shape) != 1):
        raise InputError(f"{to_text(node.array)} is not a declared vector")
    declaration = node.array.declaration
    require_free_to_change(node.array, node.body)
    for limit in (node.first, node.last):
        require_whole_number(limit, "a limit of a slice")
    if isinstance(node, VectorIntegral):
        if declaration.kind is not Kind.REAL or declaration.bounds:
            raise InputError(f"to integrate over the vector {declaration.name}, declare it as plain real")
        return [node.body, node.first, node.last, *_finite(node.low, node.high)]
    if not declaration.is_discrete:
        raise InputError(f"a sum over states needs bits, spins or bounded integers, and {declaration.name} holds none")
    return [node.body, node.first, node.last]


def _check_derivative(node: Diff) -> None:
    symbol, order = node.symbol, node.args[2]
    if not (order.is_Integer and 1 <= order <= MAX_DERIVATIVE_ORDER):
        raise InputError(f"the order of a derivative is a number from 1 to {MAX_DERIVATIVE_ORDER}")
    if not isinstance(symbol, sympy.Symbol):
        raise InputError(f"diff needs a variable or an array entry, not {to_text(node.target)}")
    bound_kind = Kind.INTEGER if symbol.is_integer else Kind.REAL
    kind = symbol.declaration.kind if isinstance(symbol, Declared) else bound_kind
    if kind is not Kind.REAL:
        raise InputError(f"cannot differentiate by {to_text(node.target)}: it is {kind.value}, not a free real")
