"""What `check` does with the displays of a paper that no marker speaks of."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import TypeVar

from pebble import ProcessExpired
from rich.console import Console
from rich.progress import track

from ..files import is_proved
from ..language.claims import Claim, Verdict
from ..language.errors import InputError
from ..language.universal import is_equation
from ..proof.checking import has_short_proof
from ..proof.result import Result
from ..proof.running import check_all, in_workers
from ..proof.time_limit import DEFAULT_TIMEOUT
from ..report.outcomes import FormulaOutcome, trace_borrowings
from ..tex.proposal.drafting import Draft, Drafter
from ..tex.proposal.paper.anchors import displayed_at
from ..tex.proposal.paper.formulas import PaperFormula
from ..tex.proposal.proposals import beside, is_edited, proposals
from ..tex.proposal.second_look import steps_to_look_at, strides
from .output import write_file
from .second_look import CLAIMS_FOR_A_STEP, Job, SecondLook, claim_key

SECONDS_IN_ALL, SECONDS_EACH = 85.0, 5.0
_LEAST_SECONDS = 15.0  # for checking, however long the reading took
_SECONDS_AT_A_PLACE = 15.0
_MANY_STEPS = 80
_QUIET_SECONDS, _SECONDS_FOR_A_LAW = 5.0, 0.5
Item = TypeVar("Item")


def _with_progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    """A bar on a terminal, and otherwise a line every few seconds."""
    if sys.stderr and sys.stderr.isatty():
        yield from track(items, doing, total, console=Console(stderr=True), transient=True, auto_refresh=False)
        return
    told = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - told > _QUIET_SECONDS:
            print(f"{doing} {done} of {total}", file=sys.stderr, flush=True)
            told = time.monotonic()


def _is_news(steps: dict[tuple[int, int], FormulaOutcome], first: int, length: int) -> bool:
    """Of a stride over sides that are still not read. One of them may end a statement, so a bare failure is none."""
    stride = steps[first, length]
    is_telling = stride.holds or (stride.question is not None and stride.question.has_a_repair)
    return is_telling and not all(steps[step, 1].holds for step in range(first, first + length))


class _Laws:
    """Each formula has a scope of its own, so the same law is asked about again and again."""

    def __init__(self, deadline: float) -> None:
        self.deadline, self.answers = deadline, dict[str, bool]()

    def __call__(self, claim: Claim) -> bool:
        claim = replace(
            claim, written_assumptions=tuple(each for each in claim.written_assumptions if not is_equation(each))
        )
        key = claim_key(claim)
        if key not in self.answers:
            is_in_time = time.monotonic() < self.deadline
            self.answers[key] = is_in_time and has_short_proof(claim, _SECONDS_FOR_A_LAW) and is_proved(claim)
        return self.answers[key]


class FirstRun:
    """With no `timeout` of the user's, the whole run has a limit.

    `steps` are the outcomes of the second look at each draft, by their first step and their number of steps.
    `chosen` are the formulas at the `places`, or with no place all of them.
    """

    def __init__(self, path: str, proposes: bool, timeout: float | None, places: Sequence[str] = ()) -> None:
        self.path, self.notes, self.timeout = path, beside(path), timeout
        self.deadline = time.monotonic() + SECONDS_IN_ALL if timeout is None else float("inf")
        self.is_cut_short = False
        self.seconds_each = timeout or (_SECONDS_AT_A_PLACE if places else SECONDS_EACH)
        self.steps: dict[int, dict[tuple[int, int], FormulaOutcome]] = defaultdict(dict)
        is_taken = is_edited(self.notes) if proposes else os.path.lexists(self.notes)
        self.drafter = Drafter(path, self.notes if is_taken else None, _Laws(self.deadline))
        paper = self.drafter.paper
        self.chosen = {each for place in places for each in displayed_at(paper, place)} or {*paper.formulas}
        self.drafter.drafts = list(_with_progress(self.drafter.read(self.chosen), len(self.drafts), "reading"))

    @property
    def drafts(self) -> list[Draft]:
        return self.drafter.drafts

    @property
    def confirmed(self) -> list[Claim]:
        """The claims that rest on no guess."""
        return [draft.claim for draft in self.drafts if draft.claim and draft.is_firm and draft.formula in self.chosen]

    def covers(self, marked: Claim) -> bool:
        return any((each.token.source.name, each.token.line) == (marked.file, marked.line) for each in self.chosen)

    @property
    def has_claims(self) -> bool:
        """Whether the user has marked any of the chosen formulas as one."""
        roles = (draft.role for draft in self.drafts if draft.formula in self.chosen)
        return bool(self.confirmed) or any(role.is_firm and role.text.startswith("claim") for role in roles)

    @property
    def errors(self) -> list[InputError]:
        """Of the formulas and statements that the user has confirmed, unless a second look has read them."""
        written = {
            each.place for listed in self.drafter.known.notes.statements.values() for each in listed if each.is_firm
        }
        unread = (draft for position, draft in enumerate(self.drafts) if not self._is_read_by_steps(position))
        wanted = (draft for draft in unread if draft.formula in self.chosen or draft.formula.is_users)
        errors = [(draft, draft.error) for draft in wanted if draft.error]
        firm = [error for draft, error in errors if draft.role.is_firm or (error.file, error.line) in written]
        return list({str(error): error for error in firm}.values())

    def _is_read_by_steps(self, position: int) -> bool:
        draft, found = self.drafts[position], self._claimed_steps(position)
        return draft.role.text != "define" and bool(found) and all(each and not each.draft.error for each in found)

    def _claimed_steps(self, position: int) -> list[FormulaOutcome | None]:
        """None stands for a step that had no second look."""
        draft, steps = self.drafts[position], self.steps[position]
        return [steps.get((step, 1)) for step in range(draft.first_claimed, len(draft.formula.links))]

    def outcomes(self) -> list[FormulaOutcome]:
        """Those of the chosen formulas. The others that they take for true are judged too, and not shown."""
        self.deadline = max(self.deadline, time.monotonic() + _LEAST_SECONDS)
        judged, outcomes = set(self.chosen), self._judge(self.chosen)
        while lenders := self._lenders(outcomes) - judged:
            judged |= lenders
            self.drafter.read_claims(lenders)
            outcomes += self._judge(lenders)
        passed_over = [draft for draft in self.drafts if draft.formula not in judged and not draft.is_a_definition]
        trace_borrowings(outcomes, [*passed_over, *(draft for draft in self.drafts if draft.claim and draft.is_firm)])
        return [outcome for outcome in outcomes if outcome.draft.formula in self.chosen]

    def _lenders(self, outcomes: Iterable[FormulaOutcome]) -> set[PaperFormula]:
        holding = (outcome.draft for outcome in outcomes if outcome.holds)
        borrowed = {position for draft in holding for position in (*draft.borrowed, *draft.definitions)}
        return {draft.formula for draft in self.drafts if draft.formula.position in borrowed}

    def _judge(self, formulas: Container[PaperFormula]) -> list[FormulaOutcome]:
        found = {
            position: FormulaOutcome(draft)
            for position, draft in enumerate(self.drafts)
            if draft.formula in formulas and not draft.is_firm and not (draft.role.is_firm and draft.reason)
        }
        pending = [(outcome, outcome.draft.claim) for outcome in found.values() if outcome.draft.claim]
        pending.sort(key=lambda each: not each[0].draft.role.is_firm)
        seconds = self.timeout or max(SECONDS_EACH, min(DEFAULT_TIMEOUT, SECONDS_IN_ALL / (len(pending) or 1)))
        self._check(pending, seconds)
        marked = {position: first for position, first in found.items() if first.draft.role.is_firm}
        self._look_again(marked, found)
        self._look_again({position: first for position, first in found.items() if position not in marked}, found)
        return [each for position, first in found.items() for each in self._by_steps(position, first)]

    def _check(self, pending: list[tuple[FormulaOutcome, Claim]], seconds: float) -> None:
        for outcome, claim in pending:
            outcome.result = Result.unknown(claim, "not reached in the time of a first run; give --timeout")
        with closing(check_all([claim for _, claim in pending], seconds)) as results:
            shown = _with_progress(results, len(pending), "checking")
            for (outcome, claim), result in zip(pending, shown, strict=False):
                outcome.result = result if isinstance(result, Result) else Result.unknown(claim, result.message)
                if time.monotonic() > self.deadline:
                    break

    def _look_again(self, wanted: dict[int, FormulaOutcome], found: dict[int, FormulaOutcome]) -> None:
        """Every step by itself, and then in its context. In case time runs out, claims come first, and a long
        paper has a glance at each step before that.
        """
        jobs = [
            Job(position, step, first.result if len(first.draft.formula.links) == 1 else None)
            for position, first in wanted.items()
            for step in ([] if first.holds else steps_to_look_at(self.drafter.known, first.draft))
        ]
        jobs.sort(key=lambda job: job.step < self.drafts[job.draft].first_claimed)
        if len(jobs) > _MANY_STEPS:
            self._run([job._replace(is_a_glance=True) for job in jobs], in_context=False)
        self._run([self._with_result(job) for job in jobs if not self._holds(job)], in_context=False)
        self._run(across := list(self._strides(wanted)), in_context=False)
        # What follows from the definitions cannot help a step that has a counterexample under them.
        proved = frozenset(
            first.draft.formula.position
            for position, first in found.items()
            if all(each.holds for each in self._by_steps(position, first))
        )
        left = [job._replace(idle=proved) if self._is_refuted(job) else job for job in jobs if not self._holds(job)]
        self._run([*left, *(job for job in across if not self._holds(job))], in_context=True)

    def _strides(self, positions: Iterable[int]) -> Iterator[Job]:
        for position in positions:
            unread = {step for (step, _), outcome in self.steps[position].items() if outcome.why_unread}
            yield from (Job(position, step, length=length) for step, length in strides(self.drafts[position], unread))

    def _outcome(self, job: Job) -> FormulaOutcome | None:
        return self.steps[job.draft].get((job.step, job.length))

    def _with_result(self, job: Job) -> Job:
        outcome = self._outcome(job)
        return job._replace(result=outcome.result) if outcome and job.result is None else job

    def _is_refuted(self, job: Job) -> bool:
        outcome = self._outcome(job)
        return bool(
            outcome
            and not outcome.draft.error
            and outcome.result is not None
            and outcome.result.verdict is Verdict.REFUTED
        )

    def _holds(self, job: Job) -> bool:
        outcome = self._outcome(job)
        return outcome is not None and outcome.holds

    def _run(self, jobs: list[Job], in_context: bool) -> None:
        seconds = self.seconds_each
        if not jobs or time.monotonic() > self.deadline:
            self.is_cut_short |= bool(jobs)
            return
        look = SecondLook(self.drafter, jobs, seconds, in_context)
        with closing(in_workers(look, len(jobs), seconds * CLAIMS_FOR_A_STEP)) as futures:
            for job, future in zip(jobs, _with_progress(futures, len(jobs), "trying again"), strict=False):
                with suppress(TimeoutError, ProcessExpired):
                    if found := future.result(min(self.deadline - time.monotonic(), threading.TIMEOUT_MAX)):
                        draft = replace(self.drafts[job.draft], **vars(found[0]))
                        self.steps[job.draft][job.step, job.length] = FormulaOutcome(draft, found[1])
                if time.monotonic() > self.deadline:
                    self.is_cut_short = True
                    return

    def _by_steps(self, position: int, first: FormulaOutcome) -> list[FormulaOutcome]:
        """The first outcome stands for the steps that had no second look."""
        steps = self.steps[position]
        is_whole = steps and all(self._claimed_steps(position))
        shown = [steps[step, length] for step, length in sorted(steps) if length == 1 or _is_news(steps, step, length)]
        return shown + ([] if is_whole else [first])

    def propose(self) -> None:
        if is_edited(self.notes):
            raise InputError("this file has been edited, so it is not written again; move it away first", self.notes)
        try:
            write_file(self.notes, proposals(self.drafter.paper, self.drafts).encode(errors="replace"))
        except OSError as error:
            raise InputError(f"cannot write the proposals: {error.strerror}", self.notes) from None
