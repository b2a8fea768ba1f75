"""The signs for an average over disorder, as angle brackets with one label."""

from __future__ import annotations

from ...reading.atoms import COVERED, OPERATORS, Row, TexAtom, compact, find, walk
from ...reading.prose_meanings import groups_nothing
from ...reading.usage import is_operator
from ...vocabulary import GRIDS, SEPARATORS, SIGNS
from ..paper.symbols import is_symbol

DISORDER = "disorder"  # the label of the angle brackets that stand for an average over it
_OVER_DISORDER = ("av", "avg", "dis", "J", "disorder", r"\xi")


def with_disorder(has_disorder: bool, row: Row) -> Row:
    """`[f]_{av}`, `\\overline{f g}` and, in a paper on disorder, square brackets that group nothing."""
    return tuple(_averaged(has_disorder, atom, before) for before, atom in zip((None, *row), row, strict=False))


def with_square_averages(row: Row) -> Row:
    """In a paper that says so of `[\\cdots]`."""
    return tuple(_as_a_mean(atom) if groups_nothing(row, at) and not atom.sub else atom for at, atom in enumerate(row))


def _as_a_mean(atom: TexAtom) -> TexAtom:
    label = (TexAtom(DISORDER, atom.token, font="roman"),)
    return atom.but(text=r"\langle", sub=label, accent="", label="", font="")


def _averaged(has_disorder: bool, atom: TexAtom, before: TexAtom | None) -> TexAtom:
    mean = _as_a_mean(atom)
    if atom.label == COVERED and atom.accent == "bar" and (atom.sup[0].is_digit or atom.text in "eZ"):
        return mean.but(parts=((atom.but(accent="", label=""),),), sup=(), primes=0)
    if atom.text in (r"\overline", r"\bar") and atom.parts and not atom.sub:
        return mean
    if atom.text == r"\langle" and compact(atom.sub) in ("", *_OVER_DISORDER) and _holds_only_z(atom.inside):
        return mean
    if atom.text == r"\langle" and _is_doubled(atom):
        return mean.but(parts=atom.inside[0].parts)
    if atom.text == "(" and compact(atom.sub) in ("av", "avg"):
        return mean.but(sub=())
    if atom.text != "[" or (before and before.is_name and (is_operator(before) or not is_symbol(before))):
        return atom
    is_bare = not atom.sub and find(atom.inside, (*SIGNS, *SEPARATORS, *GRIDS, r"\sum")) is None
    is_alone = before is None or before.text in OPERATORS or before.text == r"\sum"
    is_of_couplings = any(each.text in ("J", "Z", r"\langle") for each in walk(atom.inside))
    is_guessed = is_bare and is_alone and is_of_couplings and has_disorder and not atom.sup
    return mean if compact(atom.sub) in _OVER_DISORDER or is_guessed else atom


def _is_doubled(bracket: TexAtom) -> bool:
    """`\\langle\\langle f \\rangle\\rangle`, over the patterns."""
    inner = bracket.inside[0] if len(bracket.inside) == 1 else bracket.but(text="")
    is_plain = inner.text == r"\langle" and not inner.has_scripts and compact(bracket.sub) in ("", r"\xi")
    return is_plain and any(atom.text == r"\xi" for atom in walk(inner.inside))


def _holds_only_z(row: Row) -> bool:
    return {atom.text for atom in walk(row) if is_symbol(atom)} - {"n", "J", "N", r"\beta"} == {"Z"}
