"""The stretches of a chain that can each be checked: between approximations, arrows and implications."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, is_alone_or_called, split, walk
from ...reading.clauses import EQUALS, LINKS, Clause
from ...reading.cleaning import Gap
from ...reading.layout import layout
from ...source.tokens import moved
from ...vocabulary import DOTS, GRIDS, IMPLIES, LOOSE, SLOPE_SIGNS
from .respelling import template

_IMPLICATIONS = (IMPLIES, r"\iff", r"\Leftrightarrow", r"\Longleftrightarrow")
CUTS = {*LOOSE, *_IMPLICATIONS}
_TAG = re.compile(r"[A-Za-z]{3,}|[A-Z]_?\d|\(?\d+\)?")
_ARROWS = (r"\to", r"\uparrow", r"\downarrow")
_BOTH_SIGNS = {r"\pm": ("+", "-"), r"\mp": ("-", "+")}
_LEADING_WORDS = ("where", "with", "and", "so", "thus", "hence", "then", "therefore", "i.e")


class Stretch(NamedTuple):
    """A consequence holds only given the line before it. An inner stretch starts in the middle of a chain."""

    clause: Clause
    is_consequence: bool = False
    is_inner: bool = False
    is_guessed: bool = False  # it has more or less than the paper wrote there


def stretches(clause: Clause, before: Row) -> Iterator[Stretch]:
    """A chain that starts with a relation goes on from the row `before` it. With nothing to check, it stays whole."""
    kept = _without_asides(tuple(clause.atoms))
    row = _with_name_last(_without_ends(kept))
    is_inner = bool(row and before) and row[0].text in LINKS
    if is_inner:
        side = _last_side(before)
        places = moved((atom.token for atom in side), row[0].token)
        row = (*(atom.but(token=place) for atom, place in zip(side, places, strict=True)), *row)
    signs = [None, *(atom for atom in row if atom.text in CUTS)]
    pieces = split(row, CUTS)
    is_conditional = find(row, _IMPLICATIONS) is not None and any(each and not find(each, LINKS) for each in pieces)
    found = []
    for position, (sign, piece) in enumerate(zip(signs, pieces, strict=True)):
        if sign and sign.text == "=:" and piece and pieces[position - 1]:
            fullest = max(split(pieces[position - 1], LINKS), key=lambda side: len(compact(side)))
            is_equal = all(atom.text in EQUALS for atom in pieces[position - 1] if atom.text in LINKS)
            body = fullest if is_equal else _last_side(pieces[position - 1])
            defined = (*split(piece, LINKS)[0], sign.but(text=":="), *body)
            found.append(
                Stretch(
                    replace(clause, atoms=list(defined), labels=[]), is_guessed=body != _last_side(pieces[position - 1])
                )
            )
        if find(piece, LINKS):
            follows = sign is not None and sign.text in _IMPLICATIONS
            own = replace(clause, atoms=list(_without_stationarity(piece)), labels=[] if found else clause.labels)
            is_guessed = len(own.atoms) < len(piece) or (is_inner and sign is None) or is_conditional
            is_guessed |= find(row, _IMPLICATIONS[1:]) is not None or len(kept) < len(clause.atoms)
            is_guessed |= find(kept, [":"]) is not None
            found.append(Stretch(own, follows, is_inner if sign is None else not follows, is_guessed))
    yield from [*found, *_limits(clause, row)] or [Stretch(clause)]


def _limits(clause: Clause, row: Row) -> Iterator[Stretch]:
    """`A \\to B`, with `n \\to \\infty` over the arrow or after B. If B holds n too, it is an approximation."""
    at = find(row, [r"\to"])
    if not at:
        return
    value, *after = split(row[at + 1 :], ["as"])
    if not after and value and value[-1].text == "(" and value[-1].gap > Gap.THIN:
        value, after = value[:-1], [value[-1].inside]
    remarks = [layout(remark.row[0].remark) for remark in clause.remarks]
    approach = next((each for each in (*after, *remarks) if find(each, _ARROWS) == 1), ())
    body, value = _last_side(row[:at]), split(value, {*LINKS, *CUTS, ","})[0]
    if approach and body and value and all(atom.text != approach[0].text for atom in walk(value)):
        text = r"\lim_{\mathrm{approach}} (\mathrm{body}) = \mathrm{value}"
        atoms = template(text, body[0], approach=approach, body=body, value=value)
        is_hidden = all(atom.text != approach[0].text for atom in walk(body))
        yield Stretch(replace(clause, atoms=list(atoms), labels=[], remarks=[]), is_hidden, is_guessed=True)


def _with_name_last(row: Row) -> Row:
    """`A + B \\equiv m` defines m, and so does `A \\le m \\equiv B`."""
    *before, last = split(row, LINKS)
    if before[1:] and _is_a_name(before[-1]) and last and (sign := row[-len(last) - 1]).text in (r"\equiv", ":="):
        return *row[: -len(last) - 1 - len(before[-1])], *last, sign.but(text="=:"), *before[-1]
    if before[1:] and last and (sign := row[-len(last) - 1]).text == ":=":
        return *row[: -len(last) - 1], sign.but(text="=:"), *last
    if not (before and _is_a_name(last)) or row[-len(last) - 1].text != r"\equiv" or _is_a_name(before[-1]):
        return row
    return *row[: -len(last) - 1], row[-len(last) - 1].but(text="=:"), *last


def _is_a_name(side: Row) -> bool:
    return bool(side) and side[0].is_name and is_alone_or_called(side)


def with_each_sign(clause: Clause) -> list[Clause]:
    """A formula with several plus-or-minus signs is two: one with the upper signs, and one with the lower."""
    row = tuple(clause.atoms)
    if sum(atom.text in _BOTH_SIGNS for atom in _signed(row)) < 2:
        return [clause]
    return [
        replace(clause, atoms=list(_with_sign(row, choice)), labels=clause.labels[: 1 - choice]) for choice in (0, 1)
    ]


def _signed(row: Row) -> Iterator[TexAtom]:
    """The atoms, without those that give the values of a state."""
    for atom in row:
        yield atom
        for part in () if _lists_values(atom) else (*atom.parts, atom.sup, atom.sub):
            yield from _signed(part)


def _lists_values(atom: TexAtom) -> bool:
    """Not so `\\sum_{k \\in \\pm}`, which is over one of two sets."""
    is_over_values = atom.text in (r"\sum", r"\max", r"\min") and compact(atom.sub[1:]) != r"\in\pm"
    return is_over_values or compact((atom.bare(),)) == r"\{\pm1\}"


def _with_sign(row: Row, choice: int) -> Row:
    return tuple(
        atom
        if _lists_values(atom)
        else atom.but(
            text=_BOTH_SIGNS.get(atom.text, (atom.text,) * 2)[choice],
            parts=tuple(_with_sign(part, choice) for part in atom.parts),
            sub=_with_sign(atom.sub, choice),
            sup=_with_sign(atom.sup, choice),
        )
        for atom in row
    )


def _last_side(row: Row) -> Row:
    return split(_without_ends(row), {*LINKS, *CUTS})[-1]


def _is_an_aside(side: Row) -> bool:
    """A reason in brackets, as in `A = [W_{ii} = 0] = B` and `A = \\{\\text{by symmetry}\\} = B`, or dots."""
    inside = side[0].inside if len(side) == 1 and side[0].text in BRACKETS and not side[0].has_scripts else ()
    if compact(side) == DOTS or (inside and inside[0].text in GRIDS and find(tuple(walk(inside)), EQUALS)):
        return True
    has_words = any(atom.font == "text" and " " in atom.text.strip() for atom in walk(inside))
    may_be_an_indicator = find(inside, EQUALS) == 1 and len(inside[0].sub) < 2 and find(inside, [","]) is None
    return has_words or (find(inside, EQUALS) is not None and not may_be_an_indicator)


def _without_asides(row: Row) -> Row:
    for at in range(1, len(row) - 1):
        if row[at - 1].text == row[at + 1].text == "=" and _is_an_aside(row[at : at + 1]):
            return *row[:at], *_without_asides(row[at + 1 :])[1:]
    return row


def _without_ends(row: Row) -> Row:
    """Without the words or the tag that lead into it, and a last relation that the next display repeats."""
    colon = find(row, [":"])
    if colon and _TAG.fullmatch(compact(row[:colon])) and find(row[colon:], EQUALS):
        row = row[colon + 1 :]
    while row[1:] and row[0].font == "text" and row[1].text not in (*LINKS, "(", "[") and not row[0].has_scripts:
        if row[0].text.isascii() and row[0].text.lower().rstrip(".,:") not in _LEADING_WORDS:
            break
        row = row[1:]
    return row[:-1] if row[1:] and row[-1].text in LINKS else row


def _without_stationarity(row: Row) -> Row:
    """In `dE/dx = A = 0`, the last step sets the slope to zero."""
    sides = split(row, LINKS)
    is_slope = any(sign in compact(sides[0]) for sign in (*SLOPE_SIGNS, r"\frac{d"))
    return row[:-2] if is_slope and len(sides) > 2 and row[-2].text in EQUALS and compact(sides[-1]) == "0" else row
