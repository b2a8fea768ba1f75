"""From any SymPy expression to the core language that `nodes` lists, or to an error that says why not.

Definitions are written out, SymPy's own sums, integrals and symbols become ours, and every binder gets a
fresh `Dummy`, so that nothing later can capture an index.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import sympy

from . import foreign, nodes, wellformed
from .arrays import Trace
from .definitions import Definition, Use
from .errors import MAX_NESTING, MAX_NODES, InputError
from .laws import Probability, as_sums
from .names import STATE_VALUES, Array, Declared, Entry, Function, Variable
from .nodes import At, Cases, Diff, Integral, Limit, OverStates, Ranged
from .parameters import free_real, is_differentiated_here, require_one_meaning
from .signature import OPERATIONS
from .universal import ForAll, as_equation
from .walk import rebuild, replaced
from .wellformed import is_whole_number

Bindings = Mapping[sympy.Basic, sympy.Basic]
_TOO_LARGE = f"with its definitions written out, this has more than {MAX_NODES:,} parts"

_CONSTANTS = {sympy.pi, sympy.oo, -sympy.oo}


def lower(expression: Any) -> sympy.Expr:
    """The expression (or comparison) in the core language. Raises `InputError` if it has no meaning there."""
    lowered = write_out(expression)
    wellformed.check(lowered)
    return lowered


def write_out(expression: Any, keeps_symbols: bool = False) -> sympy.Expr:
    """`lower` without the last check, for a body whose parameters are still open.

    With `keeps_symbols`, SymPy's symbols stay as they are, so that a sum built around the result can bind them.
    """
    try:
        node = sympy.sympify(expression, strict=True)
    except sympy.SympifyError:
        raise InputError(f"expected a SymPy expression, not {type(expression).__name__}") from None
    lowering = _Lowering(keeps_symbols, omits_plain_limits=True)
    lowered = lowering.visit(node, {})
    if lowering.relied_on & lowering.changed:
        lowered = _Lowering(keeps_symbols, omits_plain_limits=False).visit(node, {})
    _measure(lowered, {})
    return lowered


def _measure(node: sympy.Basic, known: dict[int, tuple[int, int]]) -> tuple[int, int]:
    if id(node) not in known:
        parts = [_measure(arg, known) for arg in node.args]
        size, depth = 1 + sum(size for size, _ in parts), 1 + max((depth for _, depth in parts), default=0)
        if size > MAX_NODES:
            raise InputError(_TOO_LARGE)
        if depth > 3 * MAX_NESTING:
            raise InputError(f"with its definitions written out, this nests more than {MAX_NESTING} deep")
        known[id(node)] = size, depth
    return known[id(node)]


def _fresh(variable: sympy.Basic, **assumptions: bool) -> sympy.Dummy:
    if not isinstance(variable, sympy.Symbol | sympy.Idx) or isinstance(variable, Array | Function):
        raise InputError(f"a sum or integral runs over a plain symbol, and {variable} is not one")
    return sympy.Dummy(variable.name, **assumptions)


def _at_argument(
    body: sympy.Expr, place: sympy.Dummy, node: Use | Diff, parameter: sympy.Basic, bound: Bindings
) -> sympy.Expr:
    """Where the argument is a variable that the body does not touch otherwise, it can simply take the place."""
    argument = bound[parameter]
    symbol = free_real(argument)
    is_fixed = isinstance(symbol, Declared) and symbol.declaration.zero_diagonal
    is_bound = any(argument.has(binder.array) for binder in node.atoms(nodes.OverVector))
    if symbol is not None and not (is_fixed or is_bound or body.has(symbol)):
        return replaced(body, {place: argument})
    require_one_meaning(node, parameter, bound)
    return At(body, place, argument)


class _Lowering:
    """`bound` has the fresh symbol of each binder around a node, and the argument for each parameter."""

    def __init__(self, keeps_symbols: bool, omits_plain_limits: bool) -> None:
        self.steps, self.keeps_symbols, self.omits_plain_limits = 0, keeps_symbols, omits_plain_limits
        # An index is plainly inside an axis only as long as no binder gives other values to the names in them.
        self.relied_on: set[sympy.Basic] = set()
        self.changed: set[sympy.Basic] = set()
        self.limits: dict[sympy.Basic, tuple[sympy.Basic, ...]] = {}
        self.parameters: set[sympy.Basic] = set()

    def visit(self, node: sympy.Basic, bound: Bindings) -> sympy.Basic:
        self.steps += 1
        if self.steps > MAX_NODES:
            raise InputError(_TOO_LARGE)
        if isinstance(node, sympy.Symbol | sympy.Idx):
            return self.symbol(node, bound)
        if node.is_Rational or node in _CONSTANTS:
            return node
        if isinstance(node, Use | Diff):
            return self.with_parameters(node, bound)
        if isinstance(node, Probability):
            return self.probability(node, bound)
        if type(node) in _WRITTEN_AS:
            return self.visit(_WRITTEN_AS[type(node)](node), bound)
        if isinstance(node, Ranged):
            return self.ranged(node, bound)
        if isinstance(node, Integral | At | Limit) and not isinstance(node.variable, Entry):
            return self.with_variable(node, bound)
        if isinstance(node, OverStates) and isinstance(node.array, Variable):
            return self.over_one_number(node, bound)
        if isinstance(node, sympy.Mul) and node.args[:-1] == (-1,):
            return nodes.negate(self.visit(node.args[1], bound))
        if type(node) in _KEPT and not (isinstance(node, sympy.log) and len(node.args) == 2):
            return rebuild(node, [self.visit(arg, bound) for arg in node.args])
        return self.visit(foreign.converted(node, lower), bound)

    def symbol(self, node: sympy.Basic, bound: Bindings) -> sympy.Basic:
        if node in bound:
            return bound[node]
        return node if self.keeps_symbols or isinstance(node, Declared | sympy.Dummy) else foreign.variable(node, lower)

    def with_parameters(
        self, node: Use | Diff, bound: Bindings, settled: frozenset[sympy.Basic] = frozenset()
    ) -> sympy.Basic:
        """A parameter that is differentiated by gets a variable of its own, and its argument only afterwards."""
        for parameter in node.args[1:]:
            is_open = parameter in self.parameters and parameter in bound and parameter not in settled
            if is_open and is_differentiated_here(node, parameter):
                place = _fresh(parameter, real=True)
                first = self.with_parameters(node, {**bound, parameter: place}, settled | {parameter})
                return _at_argument(first, place, node, parameter, bound)
        if isinstance(node, Diff):
            derivative = Diff(*(self.visit(arg, bound) for arg in node.args))
            self.changed.add(derivative.target)
            return derivative
        arguments = [self.visit(argument, bound) for argument in node.arguments]
        self.parameters.update(node.definition.parameters)
        value = self.visit(node.definition.body, dict(zip(node.definition.parameters, arguments, strict=True)))
        return self.within_axes(value, arguments, node.definition) if node.definition.axes else value

    def probability(self, node: Probability, bound: Bindings) -> sympy.Expr:
        """The events are written out first, so that the sums of a marginal can see all that they read."""
        sides = (
            [(self.visit(target, bound) if target.args else target, self.visit(value, bound)) for target, value in side]
            for side in (node.events, node.given)
        )
        return self.visit(as_sums(Probability(node.law, *sides)), {})

    def within_axes(self, value: sympy.Expr, indices: list[sympy.Expr], definition: Definition) -> sympy.Expr:
        """An entry of a defined array has a value only inside its axes. That is left unsaid where it is plain."""
        conditions = []
        for index, axis in zip(indices, definition.axes, strict=True):
            first, last = (self.visit(limit, {}) for limit in axis)
            is_open = any(isinstance(part, sympy.Dummy) and part.is_real is None for part in index.free_symbols)
            if not (is_open or self.keeps_symbols):
                wellformed.require_whole_number(index, "an index")
            limits = index.declaration.states if isinstance(index, Variable) else self.limits.get(index)
            # A limit that reads an array could have another value here, under a sum over that array.
            if self.omits_plain_limits and limits == (first, last) and not (first.has(Entry) or last.has(Entry)):
                self.relied_on |= index.free_symbols | first.free_symbols | last.free_symbols
            else:
                conditions += [nodes.compare(first, "<=", index), nodes.compare(index, "<=", last)]
        return Cases((value, *conditions)) if conditions else value

    def with_variable(self, node: Integral | At | Limit, bound: Bindings) -> sympy.Expr:
        outside = [self.visit(part, bound) for part in node.args[2:]]
        if isinstance(node, Limit):
            is_integer = outside[0] is sympy.oo
        else:
            is_integer = isinstance(node, At) and is_whole_number(node.variable) and is_whole_number(outside[0])
        variable = _fresh(node.variable, **{"integer" if is_integer else "real": True})
        body = self.visit(node.body, {**bound, node.variable: variable})
        if isinstance(node.variable, Declared) and not isinstance(node, Integral):
            self.changed.add(node.variable)
            body = _with_name_bound(body, node.variable, variable)
        return type(node)(body, variable, *outside)

    def ranged(self, node: Ranged, bound: Bindings) -> sympy.Expr:
        ranges = []
        for index, low, high in node.ranges:
            fresh = _fresh(index, integer=True)
            ranges.append((fresh, self.visit(low, bound), self.visit(high, bound)))
            self.limits[fresh] = ranges[-1][1:]
            bound = {**bound, index: fresh}
        conditions = [self.visit(condition, bound) for condition in node.conditions]
        return type(node)(self.visit(node.body, bound), *ranges, where=conditions)

    def over_one_number(self, node: OverStates, bound: Bindings) -> sympy.Expr:
        declaration, (over_indices, of_two) = node.array.declaration, _OVER_ONE_NUMBER[type(node)]
        body = self.visit(node.body, bound)
        self.changed.add(node.array)
        if declaration.kind in STATE_VALUES:
            values = map(sympy.Integer, STATE_VALUES[declaration.kind])
            return of_two(*(_with_name_bound(body, node.array, value) for value in values))
        if declaration.states is None:
            raise InputError(
                f"a sum over states needs bits, spins or bounded integers, and {node.array.name} is neither"
            )
        index = _fresh(node.array, integer=True)
        return over_indices(_with_name_bound(body, node.array, index), (index, *declaration.states))


def _with_name_bound(body: sympy.Expr, name: Declared, value: sympy.Expr) -> sympy.Expr:
    """A declared number is bound inside definitions too. The declarations of other names cannot follow it."""
    wellformed.require_free_to_change(name, body)
    return replaced(body, {name: value})


def _trace(node: Trace) -> sympy.Expr:
    wellformed.require_square(node.matrix)
    first, (second, _, _) = node.matrix.ranges
    return nodes.Sum(replaced(node.matrix.body, {second: first[0]}), first)


_WRITTEN_AS: dict[type, Callable[[Any], sympy.Basic]] = {Trace: _trace, ForAll: as_equation}
_OVER_ONE_NUMBER: dict[type, tuple[type, Callable[..., sympy.Expr]]] = {
    nodes.StateSum: (nodes.Sum, nodes.add),
    nodes.StateMinimum: (nodes.Minimum, OPERATIONS["min"]),
    nodes.StateMaximum: (nodes.Maximum, OPERATIONS["max"]),
}
_KEPT = {
    *wellformed.CORE_NODES,
    sympy.Tuple,
    *(operation.node for operation in OPERATIONS.values()),
    *nodes.RELATION_NAMES,
}
