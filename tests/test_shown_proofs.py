"""Brute force confirms every link of every proof that the derivations show."""

import random
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import pytest
from soundness.arithmetic import Unsure, approximate, mp
from soundness.evaluating import Evaluator
from soundness.judging import TRUE, UNSURE, survey
from soundness.limits import integrate
from soundness.points import draw
from soundness.reading import read_expression, read_problems

from golden_sym.cli.common import load_derivations
from golden_sym.language.claims import Verdict
from golden_sym.language.text import to_text
from golden_sym.proof.closed_forms.steps import proof_lines
from golden_sym.report.terminal import setting

# With these for the unknown functions, the energies are quadratic.
TAME = {"S": "u + 1", "b": "1 - 2*u", "V": "u^2 + u", "W": "u^2/2"}
LEGENDRE = list(zip(*mp.gauss_quadrature(5, "legendre"), strict=True))
LINE = [mp.mpf(step) / 2 for step in range(-18, 19)]


class FixedRules(Evaluator):
    """For integrals inside integrals, where the judge's own quadrature takes too long."""

    def in_the_limit(self, method, integrand, low, high):
        assert method is integrate
        if type(low) is not float:
            middle, half = approximate(low + high) / 2, approximate(high - low) / 2
            return half * mp.fsum(weight * approximate(integrand(middle + half * x)) for x, weight in LEGENDRE)
        values = [approximate(integrand(x)) for x in LINE]
        if max(values[0], values[-1]) > 1e-12 * max(values):
            raise Unsure("the integrand does not die away")
        return mp.fsum(values) / 2


def holds_at_a_tame_point(problem):
    """Their assumptions say only that integrals are finite, which the rule tests for itself."""
    ((relation, *sides),) = problem.steps
    assert relation == "=" and all("Z" in repr(each) or "integral" in repr(each) for each in problem.assumptions)
    sizes = {"d": 2, "m": 1} if "m" in problem.declarations else {"d": 1}
    for seed in range(20):
        point = draw(random.Random(seed), replace(problem, assumptions=[]), 1, False, sizes)
        functions = [key for key, value in point.items() if type(value) is not Fraction]
        point |= {key: read_expression(TAME.get(key[0], "u/3")) for key in functions}
        with suppress(Unsure):
            left, right = (approximate(FixedRules(problem, point, 10**6).value(side, {})) for side in sides)
            return abs(left - right) < 1e-9 * abs(left)
    return False


def holds(text):
    (problem,) = read_problems(text)
    truth = survey(random.Random(0), problem, points=9).truth
    return holds_at_a_tame_point(problem) if truth == UNSURE else truth == TRUE


@pytest.mark.parametrize("derivation", load_derivations(), ids=lambda derivation: derivation.name)
def test_every_link_holds(derivation, one_in):
    proved = (claim for step in derivation.steps for claim in step.claims_to_show if claim.expect is Verdict.PROVED)
    for claim in one_in(9, proved):
        proof = proof_lines(claim)
        for before, line in pairwise(proof):
            link = f"{to_text(before.formula)} {line.relation} {to_text(line.formula)}"
            assert holds("\n".join([*setting(claim, proof), f"claim link: {link}"])), f"{claim.name}: {link}"


@pytest.mark.parametrize(("right", "truth"), [("exp(1/4)*sqrt(pi)", True), ("exp(1/4)*sqrt(3)", False)])
def test_the_fixed_rules_tell_a_false_link(right, truth):
    (problem,) = read_problems(f"V: function\nclaim link: integral(x in -oo..oo: exp(-V(x))) = {right}")
    assert holds_at_a_tame_point(problem) == truth
