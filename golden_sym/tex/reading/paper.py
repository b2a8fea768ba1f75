"""A LaTeX paper with `%gs` comments, as a document."""

from __future__ import annotations

import os
import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import sympy

from ...language import nodes
from ...language.claims import Chain, Claim, Rival, Statement
from ...language.document import Document, extend
from ...language.errors import InputError
from ...language.scope import Scope, expected_verdict
from ...language.text import to_text
from ..source.conventions import changes_the_model
from ..source.exceptions import diagonals_around, speaks_of_neighbours, speaks_of_other_cases
from ..source.macros import MAX_EXPANSION, Macros
from ..source.scanning import Display, Scanner
from ..source.tokens import Token
from . import physics
from .atoms import Row, find
from .choices import MAX_READINGS, Choices, Reading, readings
from .clauses import LINKS, Clause, clauses
from .defining import define, defined_name, note_replacement
from .derivatives import doubt_two_signs
from .indexing import juxtaposed
from .layout import layout
from .naming import Names, Notation, Unread
from .pointwise import doubt_pointwise, doubt_ties
from .premises import narrower_range
from .properties import doubt_properties
from .prose_meanings import doubt_notation, doubt_other_values, doubt_replaced_definitions
from .reader import Reader
from .shadows import doubt_shadows
from .side_conditions import different_sites, doubt_bound_letters, side_conditions
from .statements import (
    assumptions,
    doubt_antiderivatives,
    doubt_conditional_divergences,
    doubt_general_difference,
    doubt_idle_derivatives,
    proportionality,
    refuse_if_it_may_be_a_condition,
    statement,
    up_to_a_constant,
)
from .statistics import doubt_marginal_means
from .suppositions import Expansion, from_definitions, from_further_off, relations_in, with_their_prose
from .usage import Usage
from .widening import widened

_MOST_TOKENS_READ = 200_000  # of one display, over all its readings
_MOST_TOKENS_SURVEYED = 2_000_000
_MARKER = re.compile(
    r"(?P<defines>define)|(?P<assumes>assume)"
    r"|claim(\s+(?!(expect|using)\s|(constant|proportional)\s+in\b)(?P<name>[^\s=<>]+?):?)?"
    r"(\s+expect\s+(?P<expect>\w+)|\s+using\s+(?P<lemmas>[^\s,]*[^\s,:](\s*,\s*[^\s,]*[^\s,:])*))*"
    r"(\s+(?P<kind>constant|proportional)\s+in\s+(?P<target>.+))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Marker:
    """What `%gs define`, or `%gs claim NAME expect VERDICT constant in TARGET`, says of the next display."""

    defines: bool = False
    name: str | None = None
    expect: str | None = None
    target: str | None = None
    is_proportional: bool = False
    lemmas: tuple[str, ...] = ()
    assumes: bool = False

    @classmethod
    def of(cls, found: re.Match[str]) -> Marker:
        is_proportional = (found["kind"] or "").lower() == "proportional"
        lemmas = tuple(re.findall(r"[^\s,]+", found["lemmas"] or ""))
        given = found.group("name", "expect", "target")
        return cls(
            bool(found["defines"]), given[0], given[1], given[2], is_proportional, lemmas, bool(found["assumes"])
        )


Layout = list[Clause] | InputError


class _Marked(NamedTuple):
    display: Display
    layout: Layout
    marker: Marker


class _Comment(NamedTuple):
    """A `%gs` statement, and why TeX may pass over its place if there is a reason."""

    token: Token
    text: str
    doubt: str


def read_paper(path: str | os.PathLike[str], is_proved: Callable[[Claim], bool]) -> Document:
    """A mistake in a `%gs` statement raises `InputError`. A display that cannot be read goes to `errors`."""
    document, notation = Document([Scope(str(path))]), Notation(is_proved=is_proved)
    # Every display is laid out first, because later ones too show how the paper uses its letters.
    for step in list(_steps(Scanner(path), document, notation.usage)):
        if isinstance(step, InputError):
            document.errors.append(step)
        elif isinstance(step, _Comment):
            _execute(document, notation, step)
        elif isinstance(step, Clause):
            note_replacement(Names(document.scopes[-1], notation), step)
        else:
            try:
                read_display(document, notation, *step)
            except InputError as error:
                if step.marker.assumes:
                    raise
                document.errors.append(error)
    return document


def _steps(scanner: Scanner, document: Document, usage: Usage) -> Iterator[InputError | _Comment | _Marked | Clause]:
    """A bare clause has no marker, and may replace a definition."""
    marked: tuple[Token, Marker] | None = None
    for event in scanner:
        if isinstance(event, InputError):
            yield event
        elif isinstance(event, Token):
            text = event.text[event.text.lower().index("gs") + 2 :]
            marker = _MARKER.fullmatch(text.partition("#")[0].strip())
            if marker is None:
                yield _Comment(event, text, scanner.doubt)
            elif scanner.display:
                yield event.error("this marker stands inside a display; move it above the display")
            else:
                if marked:
                    yield marked[0].error("no display stands between this marker and the next")
                marked = event, Marker.of(marker)
                scanner.mark(event)
        elif not isinstance(event, Display):
            continue
        elif marked:
            yield _Marked(event, display_layout(scanner.macros, event, usage, scanner.macros.expand_all), marked[1])
            marked = None
        else:
            document.unchecked += 1
            found = display_layout(scanner.macros, event, usage, None) if usage.cost < _MOST_TOKENS_SURVEYED else []
            if isinstance(found, list) and found and changes_the_model(event):
                yield found[0]
    if marked:
        yield marked[0].error("no display follows this marker")
    document.warnings += scanner.warnings


def _execute(document: Document, notation: Notation, statement: _Comment) -> None:
    comment, text, doubt = statement
    if doubt:
        # Whatever follows could depend on a statement. Nothing depends on a claim.
        doubted = comment.error(f"cannot tell whether this comment counts: {doubt}")
        if text.lower().split()[:1] != ["claim"]:
            raise doubted
        document.errors.append(doubted)
        return
    count, file = len(document.claims), comment.source.name
    try:
        extend(document, text)
    except InputError as error:
        column = comment.column + len(comment.text) - len(text) + (error.column or 1) - 1
        raise _blamed(InputError(error.message, file, comment.line, column), document, notation) from None
    for position, claim in enumerate(document.claims[count:], count):
        placed = replace(claim, file=file, line=comment.line)
        document.claims[position] = _with_rivals(
            readings(partial(_revised, placed, Names(document.scopes[-1], notation)))
        )


def _blamed(error: InputError, document: Document, notation: Notation) -> InputError:
    """An error about a missing name, with the unreadable definition that may be its cause."""
    missing = re.match(r"(\w+) is not declared", error.message)
    unread = notation.unread[document.scopes[0]] + notation.unread[document.scopes[-1]]
    causes = [each.error for each in unread if missing and each.name in (None, missing[1])]
    if not (missing and causes):
        return error
    message = f"{missing[1]} is not declared, and a definition above could not be read: {causes[-1]}"
    return InputError(message, error.file, error.line, error.column)


def display_layout(
    macros: Macros,
    display: Display,
    usage: Usage,
    expanded: Expansion | None,
    guess: Callable[[Row], Row] | None = None,
) -> Layout:
    """The display's statements, or why it has none. `usage` learns from them. A first run gives its `guess`.

    The formulas of the prose around it are `expanded`. With None, the prose is not read.
    """
    if display.flaw:
        return display.flaw
    if len(display.tokens) > MAX_EXPANSION:
        return display.start.error(f"this display has more than {MAX_EXPANSION:,} tokens")
    try:
        usage.cost += MAX_EXPANSION  # which is what an expansion that fails may have taken
        tokens = macros.expand_all(display.tokens)
        usage.cost += len(tokens) - MAX_EXPANSION
        row = layout(list(physics.plain(tokens)) if "physics" in macros.packages else tokens)
        row = guess(row) if guess else row
        usage.note(row)
        found = clauses(row, display.layout, guess is not None)
        if expanded:
            found = [_with_exceptions(each, display, expanded) for each in with_their_prose(found, display, expanded)]
        return found or display.start.error("this display is empty")
    except InputError as error:
        return error if error.file else display.start.error(error.message)


def _with_exceptions(clause: Clause, display: Display, expanded: Expansion) -> Clause:
    """Only a formula for a name has any."""
    head = clause.atoms[0]
    if not head.is_name:
        return clause
    is_of_a_pair = len(juxtaposed(head.sub)) == 2 and find(tuple(clause.atoms), LINKS) == 1
    diagonals = diagonals_around(display, str(head.but(sub=())) if is_of_a_pair else "")
    has_others = speaks_of_other_cases(display) or (is_of_a_pair and speaks_of_neighbours(display))
    return replace(clause, beside=relations_in(diagonals, expanded), has_other_cases=has_others)


def read_display(document: Document, notation: Notation, display: Display, found: Layout, marker: Marker) -> None:
    scope = document.scopes[-1]
    try:
        if isinstance(found, InputError):
            raise found
        document.claims += _claims(scope, notation, display, found, marker)
    except InputError as raised:
        error = _blamed(raised if raised.file else display.start.error(raised.message), document, notation)
        if marker.defines and isinstance(found, InputError):
            notation.unread[scope].append(Unread(found, None, None))
        raise error from None


def _claims(scope: Scope, notation: Notation, display: Display, found: list[Clause], marker: Marker) -> list[Claim]:
    if marker.assumes:
        _assume(scope, notation, found)
        return []
    rows = _defined(scope, notation, found) if marker.defines else [tuple(clause.atoms) for clause in found]
    if not marker.defines and 0 < sum(bool(clause.conditions) for clause in found) < len(found):
        condition = next(clause.conditions[0][0] for clause in found if clause.conditions)
        raise condition.ambiguous("a condition on one statement", "on all of them", fix="state it with `%gs assume`")
    names = Names(scope, notation)
    most = max(2, min(MAX_READINGS, _MOST_TOKENS_READ // max(1, len(display.tokens))))
    claims = [
        _with_rivals(readings(partial(_claim, names, clause, row, replace(marker, name=name)), most))
        for clause, row, name in zip(found, rows, _names(found, display, marker.name), strict=True)
        if row
    ]
    scope.claims.update({claim.name: claim for claim in claims})
    return claims


def _assume(scope: Scope, notation: Notation, found: list[Clause]) -> None:
    """Every later claim rests on an assumption, so it must have one reading."""
    for clause in found:
        choices = Choices()
        reader = Reader(Names(scope, notation), choices)
        stated = assumptions(reader, clause)
        notation.too_wide |= {each: fork for each in stated if (fork := narrower_range(reader, clause, each))}
        notation.displayed.update(stated)
        scope.assume(*stated)
        if doubts := [*(Rival(fork.reading, fork.edit) for fork in choices.met if fork.place), *choices.doubts]:
            raise clause.atoms[0].error(f"it may be that {doubts[0].reading}. To settle it, {doubts[0].edit}")


def _defined(scope: Scope, notation: Notation, found: list[Clause]) -> list[Row]:
    rests: list[Row] = []
    try:
        for clause in found:
            others = [tuple(each.atoms) for each in found if each is not clause]
            rests.append(define(Names(scope, notation), replace(clause, beside=[*clause.beside, *others])))
    except InputError as error:
        for name in (defined_name(clause, Names(scope, notation)) for clause in found[len(rests) :]):
            if name not in scope.names.maps[0]:
                notation.unread[scope].append(Unread(error, name, scope.names.get(name or "")))
        raise
    return rests


def _claim(names: Names, clause: Clause, row: Row, marker: Marker, choices: Choices) -> Claim:
    reader, scope = Reader(names, choices), names.scope
    with reader.at(row[0]):
        with suppress(InputError):  # An error in the formula itself comes first.
            reader.supposed.extend(side_conditions(reader, clause))
        if marker.target:
            read = proportionality if marker.is_proportional else up_to_a_constant
            written: Statement = read(reader, row, scope, marker.target)
        else:
            written = statement(reader, row)
        doubt_antiderivatives(reader, written)
        doubt_general_difference(reader, written, row[0])
        doubt_idle_derivatives(reader, written, row[0])
        doubt_shadows(reader, written.parts, row[0])
        doubt_two_signs(reader, row)
        doubt_notation(reader, clause)
        doubt_replaced_definitions(reader, written.parts, row[0])
        doubt_bound_letters(reader, clause, written)
        doubt_conditional_divergences(reader, written.parts)
        doubt_marginal_means(reader, {name for part in written.parts for name in nodes.unbound(part)})
        refuse_if_it_may_be_a_condition(clause, written)
        narrowed = scope.section(scope.title)
        narrowed.claims = ChainMap({}, scope.claims)  # type: ignore[assignment]
        narrowed.assumptions = _in_force(scope.assumptions, names.notation, choices)
        narrowed.assume(*(own := side_conditions(reader, clause)), *different_sites(reader, written, row[0]))
        narrowed.assume(*from_definitions(names, choices, written.parts))
        narrowed.file = row[0].token.source.name
        expect = expected_verdict(marker.expect) if marker.expect else None
        claim = narrowed.claim(str(marker.name), written, expect, row[0].token.line, marker.lemmas)
        doubt_pointwise(reader, row, claim, own)
        claim = _under_the_prose(reader.for_prose(), clause, row, claim)
        claim = widened(reader, clause, claim)
    lines = tuple(atom.token.line for atom in row if atom.text in LINKS)
    return replace(claim, step_lines=lines) if isinstance(written, Chain) and len(lines) > 1 else claim


def _under_the_prose(reader: Reader, clause: Clause, row: Row, claim: Claim) -> Claim:
    """The claim itself or, as a rival, the claim with the hypotheses that stand further off."""
    doubt_ties(reader, row, claim, clause.supposed + clause.standing)
    doubt_other_values(reader, clause, claim)
    doubt_properties(reader, clause.sentences, claim, row[0])
    standing = from_further_off(reader, clause, claim)
    return replace(claim, written_assumptions=(*claim.written_assumptions, *standing)) if standing else claim


def _revised(claim: Claim, names: Names, choices: Choices) -> Claim:
    """A claim in the claim language, with the definitions from displays as the choices read them."""
    notation = names.notation
    revise, written = partial(choices.revised, variants=notation.variants), claim.written
    if isinstance(written, Chain):
        written = replace(written, sides=tuple(map(revise, written.sides)))
    else:
        written = replace(written, body=revise(written.body))
    assumed = *_in_force(claim.written_assumptions, notation, choices), *from_definitions(names, choices, written.parts)
    return replace(claim, written=written, written_assumptions=assumed)


def _in_force(stated: Iterable[sympy.Rel], notation: Notation, choices: Choices) -> tuple[sympy.Rel, ...]:
    """A rival does without an assumption that may be too wide, so no proof rests on that."""
    kept = (each for each in stated if not (each in notation.too_wide and choices.departs(notation.too_wide[each])))
    return tuple(choices.revised(each, notation.variants) for each in kept)


def _with_rivals(found: list[Reading]) -> Claim:
    claim = found[0].meaning
    doubts = dict.fromkeys(doubt for _, choices in found for doubt in choices.doubts)
    distinct: dict[tuple[str, ...], Rival] = {}
    for other, choices in found[1:]:
        words = " and that ".join(fork.reading for fork in choices.departures)
        gaps = [fork.bears_on_proofs for fork in choices.departures]
        distinct.setdefault(_spelled_out(other), Rival(words, choices.departures[0].edit, other, all(gaps), any(gaps)))
    if distinct:
        distinct.pop(_spelled_out(claim), None)
    return replace(claim, rivals=(*distinct.values(), *doubts)) if distinct or doubts else claim


def _spelled_out(claim: Claim) -> tuple[str, ...]:
    return str(claim.statement), *map(to_text, claim.assumptions), *(name.declaration.key for name in claim.used)


def _names(found: list[Clause], display: Display, given: str | None) -> list[str]:
    """Each statement's own label. Statements that have to share a name are numbered: `name.1`, `name.2`."""
    labels = [clause.labels[0] for clause in found if clause.labels]
    fallback = f"{Path(display.start.source.name).stem}:{display.start.line}"
    if not given and len(labels) == len(found):
        return labels
    shared = given or (labels[0] if len(labels) == 1 else fallback)
    if len(found) == 1:
        return [shared]
    keeps_labels = not given and len(labels) > 1
    return [
        clause.labels[0] if keeps_labels and clause.labels else f"{shared}.{number}"
        for number, clause in enumerate(found, 1)
    ]
