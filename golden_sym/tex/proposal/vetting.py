"""Signs, in a claim that has been read, that a name is a constant in it where the author means it to vary."""

from __future__ import annotations

from collections.abc import Container, Set

import sympy

from ...language import nodes
from ...language.claims import Claim, Constancy
from ...language.definitions import Use
from ...language.lowering import write_out
from ...language.names import Array, Entry, Kind, Variable, declared_in
from ...language.text import to_text
from ..reading.pointwise import names_in
from ..vocabulary import AVERAGE
from .paper.respelling import ALONE
from .paper.symbols import PARAMETERS, WEIGHTS

_INVERSES = {"T": "beta", "beta": "T"}
_PARAMETERS = {*WEIGHTS, *_INVERSES, *"abcBKEh", "epsilon", *(letter.removeprefix("\\") for letter in PARAMETERS)}


def idle_part(claim: Claim, settled: Set[str]) -> str:
    """A derivative that is 0 for want of a declared dependence would make many a formula hold.

    What the `settled` names depend on is known from their definitions.
    """
    written = claim.statement
    if isinstance(written, Constancy) and written.name not in written.body.free_symbols:
        return f"as inferred, neither side depends on {written.name.name}"
    if len(set(written.parts)) == 1 and isinstance(written.parts[0], Entry):
        return "as inferred, both sides are one entry"
    for mean in (use for part in claim.written.parts for use in part.atoms(Use) if _is_of_a_constant(use)):
        return f"as inferred, {to_text(mean)} is the average of a constant"
    for use in (each for part in claim.written.parts for each in part.atoms(Use) if _ignores_an_argument(each)):
        return f"as inferred, {use.definition.name} does not depend on its argument"
    for total in (each for part in written.parts for each in part.atoms(nodes.StateSum) if _misses_its_state(each)):
        return f"as inferred, nothing under the sum over {total.array.name} depends on it"
    slopes = [each for part in written.parts for each in part.atoms(nodes.Diff)]
    for slope in slopes:
        if held := _held_fixed(slope, settled):
            return f"as inferred, {held} does not depend on {slope.symbol.name}"
    for limit in (each for part in written.parts for each in part.atoms(nodes.Limit)):
        if held := _stays_in_the_limit(limit):
            return f"as inferred, {held} does not depend on {limit.variable.name}"
    guessed = (each for each in slopes if not (settled and names_in(each.body) <= settled))
    idle = (slope.symbol.name for slope in guessed if slope.symbol not in slope.body.free_symbols)
    return next((f"as inferred, what is differentiated lacks {name}" for name in idle), "")


def assumed_to_sum_to_one(claim: Claim, suspects: Container[str]) -> str:
    """A law with no formula, in an equation with the number 1. That may be a constraint, or a test of a normaliser."""
    parts = claim.statement.parts
    laws = (name for name in declared_in(*parts) if name.declaration.is_law or name.declaration.kind is Kind.SIMPLEX)
    return min((law.name for law in laws if law.name in suspects), default="") if sympy.S.One in parts else ""


def constants_held(claim: Claim) -> list[tuple[str, str]]:
    """Each real number or array that a derivative, a limit or an integral holds fixed, with the name that it moves."""
    signs = (each for part in claim.statement.parts for each in part.atoms(nodes.Diff, nodes.Limit, nodes.Integral))
    moves = ((each.body, each.symbol if isinstance(each, nodes.Diff) else each.variable) for each in signs)
    held = ((name, moving) for body, moving in moves for name in body.atoms(Variable, Array))
    return sorted((name.name, moving.name) for name, moving in held if not name.is_integer)


def _held_fixed(slope: nodes.Diff, settled: Set[str]) -> str:
    """A temperature beside its inverse or a free energy, or a partition function under a derivative by a parameter."""
    numbers = {each.name for each in slope.body.atoms(Variable)} - settled
    moving = slope.symbol.name
    tied = {_INVERSES.get(moving), "Z" if moving in _PARAMETERS else None, *"FSU" * (moving in _INVERSES)}
    return min(numbers & tied, default="")


def _stays_in_the_limit(limit: nodes.Limit) -> str:
    """A temperature beside its inverse, or states and their partition function as the size grows."""
    numbers, moving = {each.name for each in limit.body.atoms(Variable)}, limit.variable.name
    if moving in ("N", "L") and limit.point.is_infinite:
        totals = (each for each in limit.body.atoms(nodes.Sum, nodes.OverVector) if each.has(sympy.exp))
        is_fixed = "Z" in numbers or any(limit.variable not in each.free_symbols for each in totals)
        return "the sum over states" if is_fixed else ""
    return min(numbers & {_INVERSES.get(moving)}, default="")


def _misses_its_state(total: nodes.StateSum) -> bool:
    arrays = {entry.array for entry in total.body.atoms(Entry)}
    arrays |= {name for name in total.body.atoms(Variable) if name.name == f"{total.array.name}_{ALONE}"}
    return bool(arrays) and bool(total.array.declaration.shape) and total.array not in total.body.free_symbols


def _ignores_an_argument(use: Use) -> bool:
    pairs = zip(use.definition.parameters, use.arguments, strict=True)
    changed = [own for own, given in pairs if not own.is_integer and names_in(given) - {own.name}]
    return bool(changed) and not write_out(use.definition.body).free_symbols.issuperset(changed)


def _is_of_a_constant(use: Use) -> bool:
    if not (use.definition.name.startswith(AVERAGE) and use.arguments and use.arguments[0].free_symbols):
        return False
    return nodes.unbound(write_out(use.arguments[0])) <= nodes.unbound(write_out(use))
