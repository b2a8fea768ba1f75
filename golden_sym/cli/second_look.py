"""Checking the other readings of a step that did not hold at first. Each step is one job for a worker."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import sympy

from ..language import nodes
from ..language.arrays import InverseEntry
from ..language.claims import Chain, Claim, Rival, Verdict
from ..language.errors import InputError
from ..language.universal import is_equation
from ..proof.checking import DIAGNOSIS_SECONDS, check, has_short_proof
from ..proof.domains import where_it_has_a_value
from ..proof.explain.diagnosis import explained
from ..proof.questions import question_about
from ..proof.result import Result
from ..tex.proposal.attempting import AttemptedReading, failed
from ..tex.proposal.drafting import Drafter
from ..tex.proposal.paper.notes import Given
from ..tex.proposal.second_look import Step

Finding = tuple[AttemptedReading, Result | None]
_BOLD_SHARE, _GLANCE = 0.4, 0.05  # of the time for a claim
_FEWEST_SAMPLES = 20  # of a claim that is narrowed to where it has a value
_WHERE_IT_HAS_A_VALUE = {"domain": Given("only where each part has a value")}
CLAIMS_FOR_A_STEP = 4  # how much longer all the readings of a step may take


class Job(NamedTuple):
    """`result` is an earlier one for this step, if there is one. `idle` is as in `Step.readings_in_context`.

    A glance tries only the likeliest of the bold readings.
    """

    draft: int
    step: int
    result: Result | None = None
    idle: frozenset[float] = frozenset()
    is_a_glance: bool = False
    length: int = 1  # in steps


class SecondLook:
    def __init__(self, drafter: Drafter, jobs: list[Job], seconds: float, in_context: bool) -> None:
        self.drafter, self.jobs, self.seconds, self.in_context = drafter, jobs, seconds, in_context

    def __call__(self, number: int) -> Finding | None:
        """None leaves the step as it stands."""
        job = self.jobs[number]
        step = Step(self.drafter.without_guesses, self.drafter.drafts[job.draft], job.step, job.length)
        try:
            found = (
                self._first_that_holds(step.readings_in_context(job.idle))
                if self.in_context
                else self._by_itself(step, job)
            )
        except Exception as fault:  # A fault in one guess must not cost the rest of the paper.
            found = failed(step.formula, fault), None
        return found and (replace(found[0], steps=step.steps, is_firm=False, guess=step.draft.guess), found[1])

    def _by_itself(self, step: Step, job: Job) -> Finding | None:
        first, result = step.cautious_reading(), job.result
        readings = chain([first], islice(step.bold_readings(), 1 if job.is_a_glance else None))
        if not step.is_claimed:
            found = self._first_that_holds(readings)
            found = found or self._near_miss(chain(step.updates(), [step.likeliest] * step.restates))
            found = found or (self._if_it_fails(step.likeliest) if step.works_out_a_custom else None)
            return found or ((definition, None) if (definition := step.as_a_definition()) else None)
        result = result if result is not None and _are_alike(result.claim, first.claim) else None
        if first.claim and result is None:
            result = self._checked(first.claim)
        if first.claim and result is not None and result.verdict is Verdict.UNDEFINED and _has_inverses(first.claim):
            first, result = self._where_inverses_exist(first, result)
        if result is not None and result.verdict.holds:
            return first, result
        is_refuted = result is not None and result.verdict is Verdict.REFUTED
        if found := self._first_that_holds(readings, [first.claim] if is_refuted else []):
            return found
        is_open = first.error or (result is not None and not _is_a_near_miss(result))
        is_new = not _are_alike(first.claim, step.likeliest.claim)
        is_doubted = first.claim is not None and not (is_refuted or all(rival.claim for rival in first.claim.rivals))
        others = chain([first] * is_doubted, step.updates(), [step.likeliest] * is_new) if is_open else ()
        if first.error and step.likeliest.error and not job.is_a_glance:
            others = chain(others, [step.without_definitions])
        found = self._near_miss(others)
        if not found and first.left_open and not step.likeliest.left_open:
            found = self._if_it_fails(step.likeliest)
        return found or (first, result)

    def _where_inverses_exist(self, reading: AttemptedReading, result: Result) -> tuple[AttemptedReading, Result]:
        """Nobody means a formula for a matrix that it cannot invert."""
        assert reading.claim
        narrowed = _for_invertible_matrices(reading.claim)
        found = self._checked(narrowed)
        if found.verdict is Verdict.UNDEFINED:
            return reading, result
        return replace(reading, claim=narrowed, statements=reading.statements | _WHERE_IT_HAS_A_VALUE), found

    def _first_that_holds(
        self, readings: Iterable[AttemptedReading], refuted: Iterable[Claim | None] = ()
    ) -> Finding | None:
        tried = {claim_key(each) for each in refuted if each}
        for reading in readings:
            if reading.claim and not reading.proviso and claim_key(reading.claim) not in tried:
                tried.add(claim_key(reading.claim))
                rivals = tuple(rival for rival in reading.claim.rivals if rival.bears_on_proofs)
                if (result := self._if_it_holds(replace(reading.claim, rivals=rivals))) is not None:
                    assert result.claim
                    is_narrowed = result.claim.written_assumptions != reading.claim.written_assumptions
                    statements = reading.statements | (_WHERE_IT_HAS_A_VALUE if is_narrowed else {})
                    return replace(reading, claim=result.claim, error=None, statements=statements), result
        return None

    def _if_it_holds(self, claim: Claim, may_narrow: bool = True) -> Result | None:
        if may_narrow and _has_inverses(claim):
            return self._if_it_holds(_for_invertible_matrices(claim), False)
        # Points that meet an equation are slow to find, and the few that are found say little.
        if any(map(is_equation, claim.written_assumptions)) and not has_short_proof(claim, self.seconds * _GLANCE):
            narrowed = where_it_has_a_value(claim)
            return self._if_it_holds(narrowed, False) if may_narrow and narrowed != claim else None
        with suppress(InputError):
            result = check(claim, self.seconds * _BOLD_SHARE, diagnose=False)
            if result.verdict is Verdict.UNDEFINED and may_narrow:
                return self._if_it_holds(where_it_has_a_value(claim), False)
            # The few points that have a value may all be ones at which a function is constant.
            is_thin = not may_narrow and result.verdict is Verdict.TESTED and result.samples < _FEWEST_SAMPLES
            return result if result.verdict.holds and not is_thin else None
        return None

    def _if_it_fails(self, reading: AttemptedReading) -> Finding | None:
        result = self._checked(reading.claim) if reading.claim and not reading.error else None
        return (reading, result) if result is not None and result.verdict is Verdict.REFUTED else None

    def _near_miss(self, readings: Iterable[AttemptedReading]) -> Finding | None:
        """A reading that holds after one small change is likely the right one, unless a rival of it may hold."""
        for reading in readings:
            if reading.claim is None or reading.error:
                continue
            with suppress(InputError):
                stated = tuple(rival for rival in reading.claim.rivals if rival.claim)
                result = check(replace(reading.claim, rivals=stated), self.seconds, diagnose=False)
                if result.verdict is Verdict.REFUTED:
                    result = explained(result, min(self.seconds / 2, DIAGNOSIS_SECONDS))
                    if _is_a_near_miss(result):
                        return reading, result
        return None

    def _checked(self, claim: Claim) -> Result:
        try:
            return check(claim, self.seconds)
        except InputError as error:
            return Result.unknown(claim, error.message)


def _has_inverses(claim: Claim) -> bool:
    return any(part.has(InverseEntry) for part in claim.statement.parts)


def _for_invertible_matrices(claim: Claim) -> Claim:
    """The inverses may exist together only for square matrices. A claim about other shapes must not hold by that."""
    narrowed = where_it_has_a_value(claim)
    shapes = [name.declaration.shape for name in claim.used if len(name.declaration.shape) == 2]
    apart = dict.fromkeys(nodes.compare(rows, "!=", columns) for rows, columns in shapes if rows != columns)
    hypotheses = (*narrowed.written_assumptions, *[*apart][:1])
    possible = replace(narrowed, written=Chain((sympy.S.Zero,) * 2, ("=",)), written_assumptions=hypotheses, rivals=())
    rival = Rival("a matrix in it is not square", "declare its shape", possible, bears_on_proofs=True)
    return replace(narrowed, rivals=(*narrowed.rivals, rival)) if apart else narrowed


def _is_a_near_miss(result: Result) -> bool:
    question = question_about(result)
    return question is not None and question.has_a_repair


def _are_alike(one: Claim | None, other: Claim | None) -> bool:
    return one is not None and other is not None and claim_key(one) == claim_key(other)


def claim_key(claim: Claim) -> str:
    """The same for claims that were read alike, in whatever scope."""
    rivals = [str(each.claim.statement) for each in claim.rivals if each.bears_on_proofs and each.claim]
    return f"{claim.statement} {[name.declaration for name in claim.used]} {claim.assumptions} {rivals}"
