"""A hypothesis holds at one index and at one point. These are signs that the author means it at more."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Set
from dataclasses import replace
from itertools import permutations

import sympy

from ...language import nodes
from ...language.arrays import Call
from ...language.claims import Claim
from ...language.names import Apply, Declared, Entry, Variable
from ...language.text import to_text
from ...language.universal import ForAll, is_equation
from .atoms import Row, compact, find, shown, walk
from .derivatives import is_d, is_leibniz
from .reader import Reader

_ONE_OVER = re.compile(r"1/|\\frac\{1\}|.*\^\{?-1\}?$")


def doubt_pointwise(reader: Reader, row: Row, claim: Claim, conditions: Container[sympy.Basic]) -> None:
    """Of the assumptions that the paper displays, and of the claim's own `conditions`."""
    displayed = reader.names.notation.displayed
    printed = tuple(each for each in claim.written_assumptions if each in displayed or each in conditions)
    if not printed:
        return
    parts = claim.statement.parts
    free = {name for part in parts for name in nodes.unbound(part)}
    read = {value for part in parts for value in part.atoms(Entry, Apply, Call)}
    for stated in printed:
        # A condition on an index of the claim picks its case.
        if loose := _places(stated, read) - (set() if stated in displayed else free):
            name = min(loose, key=str)
            edit = rf"write \forall {name.name} in it" if name.is_integer else "define the function"
            reader.doubt(row[0], f"{to_text(stated)} is meant for every {name.name}", edit)
    if tied := moved_by_an_equation(replace(claim, written_assumptions=printed)):
        reading = f"an assumption makes {tied[0]} depend on {tied[1]}"
        reader.doubt(row[0], reading, "mark it with `%gs define`", _has_a_total_derivative(row))


def doubt_ties(reader: Reader, row: Row, claim: Claim, supposed: Iterable[Row]) -> None:
    """The sentence has `\\beta = 1/T` or `m = m(h)`, and the claim moves one of the two while the other stays.

    A partial derivative may be meant at a fixed m. No temperature moves at a fixed inverse.
    """
    equations = [each for each in supposed if find(each, ["="]) == 1 and not each[0].sub]
    for moving, body in _moved(claim) if equations else ():
        for equation in equations:
            head = reader.meaning_in_prose(equation[0])
            others = {each for each in map(reader.meaning_in_prose, walk(equation[2:])) if isinstance(each, Variable)}
            if not (isinstance(head, Variable) and moving in {each.name for each in others | {head}}):
                continue
            is_inverse = bool(_ONE_OVER.match(compact(equation[2:])))
            held = others if head.name == moving and is_inverse else {head}
            for name in (each for each in held if each.name != moving and body.has(each) and not each.is_integer):
                is_void = is_inverse or _has_a_total_derivative(row)
                reader.doubt(row[0], f"{shown(equation)} makes {name} move with {moving}", "define it", is_void)


def _has_a_total_derivative(row: Row) -> bool:
    return any(is_leibniz(atom) and is_d(atom.parts[0][0]) for atom in walk(row))


def _places(stated: sympy.Basic, read: Set[sympy.Basic]) -> set[Variable]:
    """The names at which it speaks of an array or a function that the claim also reads elsewhere."""
    own = stated.atoms(Entry, Apply, Call)
    elsewhere = {value.args[0] for value in read - own}
    names = (
        name
        for value in own
        if value.args[0] in elsewhere
        for place in value.args[1:]
        for name in place.atoms(Variable)
    )
    return {name for name in names if name.declaration.states or not name.is_integer}


def moved_by_an_equation(claim: Claim) -> tuple[str, str] | None:
    """A hypothesis `v = x^2` holds at one point, and v is a constant wherever the claim moves x."""
    for moving, body in sorted(_moved(claim), key=lambda pair: pair[0]):
        for name, value in (pair for each in _equations(claim) for pair in permutations(each.args)):
            head = name.args[0] if isinstance(name, Entry | Apply | Call) else name
            if isinstance(head, Declared) and head.name != moving and moving in names_in(value) and body.has(head):
                return head.name, moving
    return None


def may_hold_at_more_points(claim: Claim) -> bool:
    """Whether a hypothesis may be meant at every value of a name: one that the claim moves, or an argument."""
    tied = {name for equation in _equations(claim) for name in names_in(equation)}
    calls = (call for assumption in claim.assumptions for call in assumption.atoms(Apply, Call))
    is_of_a_function = any(not each.is_integer for call in calls for each in call.free_symbols - {call.args[0]})
    return is_of_a_function or any(moving in tied for moving, _ in _moved(claim))


def _equations(claim: Claim) -> list[sympy.Basic]:
    return [each.body if isinstance(each, ForAll) else each for each in claim.assumptions if is_equation(each)]


def _moved(claim: Claim) -> Iterator[tuple[str, sympy.Basic]]:
    for side in claim.statement.parts:
        yield from ((part.symbol.name, part.body) for part in side.atoms(nodes.Diff))
        yield from ((part.array.name, part.body) for part in side.atoms(nodes.OverVector))
        for part in side.atoms(nodes.Integral, nodes.Limit, nodes.At):
            yield from ((name, part.body) for name in names_in(part.variable))


def names_in(node: sympy.Basic) -> set[str]:
    return {symbol.name for symbol in node.free_symbols}
