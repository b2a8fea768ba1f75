"""Every step of the derivations that is proved without lemmas has a broken twin that the kernel does not prove.

A twin has one sign changed, one limit moved or one hypothesis dropped. Outside the central derivations, its relation
may be reversed instead. The search shows that it is false; the kernel is then asked directly, without the witness
search and the hunch that would otherwise shield it.
"""

import random
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import pytest
import sympy

import golden_sym as gs
from golden_sym.cli.common import load_derivations
from golden_sym.kernel import prove
from golden_sym.language import nodes
from golden_sym.language.claims import Chain
from golden_sym.language.names import declared
from golden_sym.proof.explain.restating import redeclared
from golden_sym.proof.strategy.plan import FOR_POINTS
from golden_sym.proof.witness.search import Search

DERIVATIONS = load_derivations()
# Without the guess that a goal is false, a search goes on to the end of its budget. So that is small.
UNSHIELDED = replace(FOR_POINTS, allowance=lambda steps: 20 if steps < 100 else 0, rounds_of_splitting=1)
CENTRAL = ("hopp-couplings", "cohen-grossberg", "z-values")
TWINS_TRIED = 2


def changes(node, change):
    """The expression with `change` applied at each place in turn."""
    yield from change(node)
    for position, arg in enumerate(node.args):
        for changed in changes(arg, change):
            yield nodes.rebuild(node, [*node.args[:position], changed, *node.args[position + 1 :]])


def signs(node):
    if isinstance(node, sympy.Add):
        yield nodes.add(*node.args[:-1], nodes.negate(node.args[-1]))
    elif isinstance(node, nodes.Ranged | nodes.StateSum | sympy.log | sympy.Pow | nodes.Diff):
        yield nodes.negate(node)


def limits(node):
    if isinstance(node, nodes.Ranged):
        (index, low, high), *later = node.ranges
        yield type(node)(node.body, (index, nodes.add(low, 1), high), *later, where=node.conditions)
    elif isinstance(node, nodes.OverVector):
        yield nodes.rebuild(node, [node.body, node.array, nodes.add(node.first, 1), *node.args[3:]])


def rewritten(claim, change):
    statement = claim.statement
    if isinstance(statement, Chain):
        for position, side in enumerate(statement.sides):
            for new in changes(side, change):
                yield replace(statement, sides=(*statement.sides[:position], new, *statement.sides[position + 1 :]))
    else:
        yield from (replace(statement, body=new) for new in changes(statement.body, change))
        if change is limits and statement.limits:
            yield replace(statement, limits=())


def weakened(claim):
    for position in range(len(claim.assumptions)):
        yield replace(claim, written_assumptions=claim.assumptions[:position] + claim.assumptions[position + 1 :])
    for name in claim.used:
        if not any(name in other.declaration.needs for other in claim.names):
            for flag in ("symmetric", "zero_diagonal", "increasing"):
                if getattr(name.declaration, flag):
                    yield redeclared(claim, {name: declared(replace(name.declaration, **{flag: False}))})


def restated(claim, change):
    statements = list(rewritten(claim, change))
    random.Random(claim.name).shuffle(statements)
    for statement in statements[:8]:
        with suppress(gs.InputError):
            yield replace(claim, written=statement)


def false_twins(twins):
    for twin in twins:
        for position, step in enumerate(twin.statement.steps):
            search = Search(twin, position)
            search.glance(2.0)
            if not search.admitted:
                search.thorough(1.0, until_admitted=True)
            if search.failure:
                yield twin, step


def finished_attempts(twins):
    """A twin on which the kernel runs out of time shows nothing. If all do, the last is given far longer."""
    twin = None
    for twin in twins:
        if not (finding := prove(*twin, 0.25, UNSHIELDED)).gave_up:
            yield twin, finding
    if twin and not (finding := prove(*twin, 120, UNSHIELDED)).gave_up:
        yield twin, finding


def reversed_relation(claim):
    if isinstance(claim.statement, Chain):
        opposite = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
        yield replace(
            claim, written=replace(claim.statement, relations=tuple(map(opposite.get, claim.statement.relations)))
        )


@pytest.mark.parametrize("derivation", DERIVATIONS, ids=lambda derivation: derivation.name)
def test_each_proved_step_has_a_broken_twin_that_is_not_proved(derivation, one_in):
    claims = [claim for step in derivation.steps for claim in step.claims if claim.expect == "proved"]
    assert claims
    # The kernel alone does not prove a step that rests on lemmas, so a twin of it would show nothing.
    for number, claim in one_in(12, enumerate(claim for claim in claims if not claim.lemmas)):
        kinds = [weakened(claim), restated(claim, limits), restated(claim, signs)]
        kinds = kinds[number % 3 :] + kinds[: number % 3]
        twins = islice(false_twins(chain(*kinds)), TWINS_TRIED)
        if derivation.name not in CENTRAL:
            twins = chain(twins, false_twins(reversed_relation(claim)))
        twin, finding = next(finished_attempts(twins), (None, None))
        assert twin, f"{claim.name} has no false twin on which the kernel finishes"
        assert finding.verdict == "unknown", f"{claim.name}: proved {twin[0]}"
