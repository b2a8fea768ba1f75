"""A failure of a claim read from LaTeX stands only if every rival reading fails too."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from ..kernel import work
from ..language.claims import Claim, Verdict
from ..language.errors import InputError
from .result import Result

_FAILURES = (Verdict.REFUTED, Verdict.UNDEFINED)


def weighed_against_rivals(result: Result, decide: Callable[[Claim, float], Result], seconds: float) -> Result:
    claim = result.claim
    if claim is None or result.verdict is Verdict.UNKNOWN:
        return result
    deadline = work.seconds() + seconds
    if result.verdict not in _FAILURES:
        return _unless_voided(result, claim, decide, deadline)
    failures = [result]
    for rival in claim.rivals:
        try:
            other = decide(rival.claim, deadline - work.seconds()) if rival.claim else None
        except InputError:
            if rival.claim and rival.claim.assumptions == claim.assumptions:
                continue
            other = None  # Its hypotheses contradict one another, so only some of them are meant.
        if other is None or not _fails(other, result, rival.has_gaps):
            standing = f"read as {rival.claim}, it is {other.verdict}" if other else "that reading cannot be checked"
            standing = "the failure needs one" if rival.has_gaps and not other else standing
            reason = f"it fails as read, but it may be that {rival.reading}; {standing}. To settle it, {rival.edit}"
            return Result(result.name, Verdict.UNKNOWN, claim, step=result.step, reason=reason)
        failures.append(other)
    # A step that holds under some reading is not the one to blame.
    return max(failures, key=lambda failure: failure.step or 0)


def _unless_voided(result: Result, claim: Claim, decide: Callable[[Claim, float], Result], deadline: float) -> Result:
    """A claim may hold only by the values of a definition outside its stated range."""
    for rival in (each for each in claim.rivals if each.bears_on_proofs):
        with suppress(InputError):
            if not (rival.claim and decide(rival.claim, deadline - work.seconds()).verdict.holds):
                doubt = f"it may be that {rival.reading}, and then it is not shown to hold"
                reason = f"it holds as read, but {doubt}. To settle it, {rival.edit}"
                return Result(result.name, Verdict.UNKNOWN, claim, reason=reason)
    return result


def _fails(rival: Result, customary: Result, has_gaps: bool) -> bool:
    """A part that has no value under either reading says nothing against the rival, and neither does a gap."""
    if rival.verdict is Verdict.UNDEFINED and customary.verdict is Verdict.REFUTED and customary.claim:
        if has_gaps:
            return False
        return not rival.no_value or rival.no_value not in str(customary.claim.statement)
    return rival.verdict in _FAILURES
