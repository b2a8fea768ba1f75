"""The first run on a paper, as text and as JSON. No failure in it is called a refutation."""

from __future__ import annotations

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..language.claims import Verdict
from ..language.definitions import definitions_in
from ..language.text import definition_text
from ..proof.questions import AuthorQuestion, Suspicion, question_about
from ..proof.result import Result
from ..tex.proposal.drafting import Draft
from .plain import counted, printable
from .terminal import WIDTH

SCREEN = 24
_HOLDING = ("proved", "checked", "tested")
_DOUBTFUL = {"follows": "true if others are", "unknown": "unknown"}
_INDENT = " " * 4


@dataclass
class FormulaOutcome:
    """`rests_on` are the places of the formulas that it takes for true, and that are not shown to be."""

    draft: Draft
    result: Result | None = None
    rests_on: Sequence[str] = ()

    @cached_property
    def question(self) -> AuthorQuestion | None:
        return question_about(self.result) if self.result is not None and not self.draft.error else None

    @property
    def holds(self) -> bool:
        return self.result is not None and self.result.verdict.holds

    @property
    def has_a_repair(self) -> bool:
        return self.question is not None and self.question.suspicion <= Suspicion.HYPOTHESIS

    @property
    def status(self) -> str:
        if self.result is not None and self.holds:
            return "follows" if self.rests_on else str(self.result.verdict)
        if self.draft.error:
            return "unread"
        if self.result is not None:
            return "question" if self.question else str(Verdict.UNKNOWN)
        return "skipped" if self.draft.reason else "definition"

    @property
    def line(self) -> int:
        return (None if self.result is None else self.result.line) or self.draft.formula.token.line

    @property
    def place(self) -> str:
        formula = self.draft.formula
        remarks = "; ".join(filter(None, (formula.label, self.draft.part)))
        return f"{formula.token.source.name}:{self.line}" + (f" ({remarks})" if remarks else "")

    @property
    def declarations(self) -> list[str]:
        return [given.text for given in self.draft.statements.values()]

    @property
    def guess(self) -> str:
        """Why a formula whose marker is confirmed has no ordinary verdict."""
        return self.draft.guess if self.draft.role.is_firm and self.draft.claim else ""

    @property
    def remark(self) -> str:
        if self.status == "follows":
            return f"it holds given {', '.join(self.rests_on)}, which is not proved"
        if self.holds:
            return "no counterexample was found, and no proof" * (self.status == "tested")
        if self.draft.error:
            return self.draft.error.message
        if self.question:
            return self.question.text
        # The reason may quote the verdict of a rival reading.
        return self.draft.reason if self.result is None else self.result.reason.replace("refuted", "false")


def trace_borrowings(outcomes: Sequence[FormulaOutcome], unjudged: Iterable[Draft]) -> None:
    """Set `rests_on`. A slip must not be proved from its own copy, nor two formulas from each other."""
    judged: dict[float, list[FormulaOutcome]] = defaultdict(list)
    for outcome in (each for each in outcomes if each.status != "definition"):
        judged[outcome.draft.formula.position].append(outcome)
    unproved = {each.formula.position: each.formula for each in unjudged}
    unproved |= {position: first.draft.formula for position, (first, *_) in judged.items()}

    def is_proved(outcome: FormulaOutcome) -> bool:
        return outcome.holds and unproved.keys().isdisjoint(outcome.draft.borrowed)

    while proved := [position for position in judged if all(map(is_proved, judged[position]))]:
        for position in proved:
            del judged[position], unproved[position]
    for outcome in outcomes:
        places = (unproved[each].token.place for each in outcome.draft.borrowed if each in unproved)
        outcome.rests_on = list(dict.fromkeys(places))


def questions(outcomes: Sequence[FormulaOutcome]) -> list[FormulaOutcome]:
    asked = [(each.question.suspicion, order) for order, each in enumerate(outcomes) if each.question]
    return [outcomes[order] for _, order in sorted(asked)]


def _wrapped(text: str, indent: str, most: int | None) -> list[str]:
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=_INDENT + "  ",
        max_lines=most,
        placeholder=" ...",
    )


def _entry(outcome: FormulaOutcome, is_brief: bool) -> Iterator[str]:
    claim, result = outcome.draft.claim, outcome.result
    yield printable(f"{outcome.status} {outcome.place}")
    yield from _wrapped(outcome.remark, _INDENT, 2 if is_brief else None)
    yield from _wrapped(outcome.guess and f"no ordinary verdict: {outcome.guess}", _INDENT, None)
    if claim is None or outcome.status == "unread":
        yield from _wrapped(outcome.draft.formula.source, _INDENT, 1)
        return
    yield from _wrapped(f"read as: {claim}", _INDENT, 2 if is_brief else None)
    for definition in [] if is_brief else definitions_in(*claim.written.parts):
        yield from _wrapped(f"where {definition_text(definition)}", _INDENT, None)
    if outcome.declarations:
        yield from _wrapped(f"with {'; '.join(outcome.declarations)}", _INDENT, None)
    if result is not None and result.witness and outcome.question and not is_brief:
        values = ", ".join(f"{name} = {value}" for name, value in result.witness.values.items())
        yield from _wrapped(f"it fails at {values}", _INDENT, 4)


def _tally(path: str, displays: int, outcomes: Sequence[FormulaOutcome]) -> Iterator[str]:
    counts = Counter(each.status for each in outcomes if not each.draft.formula.is_inline)
    parts = [counted(counts["question"], "question")]
    parts += [f"{counts[status]} {status}" for status in _HOLDING if counts[status]]
    parts += [f"{counts[key]} {words}" for key, words in _DOUBTFUL.items() if counts[key]]
    parts += [counted(counts["definition"], "definition")]
    parts += [
        f"{counts[key]} {words}" for key, words in (("skipped", "skipped"), ("unread", "not read")) if counts[key]
    ]
    yield printable(f"First run on {path}: {counted(displays, 'display')}, under inferred declarations.")
    yield ", ".join(parts)


def first_run_lines(path: str, displays: int, outcomes: Sequence[FormulaOutcome], in_full: bool) -> list[str]:
    """In full, every formula in the paper's order. Otherwise one screen: likely slips first, and then proofs."""
    tally = list(_tally(path, displays, outcomes))
    if in_full:
        return [*(line for each in outcomes for line in _entry(each, is_brief=False)), *tally]
    asked = [each for each in questions(outcomes) if each.question and each.question.suspicion < Suspicion.DOMAIN]
    lines: list[str] = []
    marked = [each for each in outcomes if each.guess]
    holding = sorted((each for each in outcomes if each.holds), key=lambda each: bool(each.rests_on))
    for outcome in [*marked, *(each for each in (*asked, *holding) if not each.guess)]:
        entry = list(_entry(outcome, is_brief=True))
        if lines and len(lines) + len(entry) > SCREEN - 6:
            break
        lines += entry[: SCREEN - 6]
    return [
        *tally,
        *lines,
        "--list shows every formula, and --propose writes the guesses to a file that you can correct.",
    ]


def _entry_fields(outcome: FormulaOutcome, rank: int | None) -> dict[str, Any]:
    formula, claim, result = outcome.draft.formula, outcome.draft.claim, outcome.result
    is_read = claim is not None and outcome.status != "unread"
    fields = {
        "file": formula.token.source.name,
        "line": outcome.line,
        "status": outcome.status,
        "label": formula.label,
        "part": outcome.draft.part,
        "inline": formula.is_inline,
        "question" if outcome.question else "reason": outcome.remark,
        "guess": outcome.guess,
        "rank": rank,
        "suspicion": outcome.question and outcome.question.suspicion.name.lower(),
        "statement": is_read and str(claim),
        "definitions": claim and is_read and [*map(definition_text, definitions_in(*claim.written.parts))],
        "declarations": outcome.declarations,
        "witness": outcome.question and result is not None and result.witness and result.witness.values,
    }
    return {key: value for key, value in fields.items() if value}


def first_run_fields(path: str, displays: int, outcomes: Sequence[FormulaOutcome]) -> dict[str, Any]:
    ranks = {id(each): rank for rank, each in enumerate(questions(outcomes), 1)}
    return {
        "file": path,
        "displays": displays,
        "formulas": [_entry_fields(each, ranks.get(id(each))) for each in outcomes],
    }
