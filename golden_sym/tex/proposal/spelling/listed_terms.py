"""Sums and products whose terms are listed: by their labels, or with dots."""

from __future__ import annotations

import re
from functools import partial

from ...reading.atoms import Row, TexAtom, compact, find, joined, split, unwrapped, walk
from ...reading.clauses import LINKS
from ...vocabulary import DOTS, SIGNS, TIMES
from ..paper.respelling import as_a_factor, each_atom, renamed, template
from ..paper.symbols import (
    is_symbol,
)


def with_each_label(row: Row) -> Row:
    """`\\sum_{p = \\pm} m_p` and `\\sum_{a = x, y} S_a`, term by term."""
    for at, sign in reversed([*enumerate(row)]):
        letter, labels = _labels(sign)
        term = split(row[at + 1 :], (*SIGNS, *LINKS, ","))[0]
        named = (atom for atom in walk(term) if is_symbol(atom) and atom.text != "e")
        scripts = sum(compact(script) == letter for atom in named for script in (atom.sub, atom.sup))
        if labels and 0 < scripts == sum(atom.text == letter for atom in walk(term)):
            terms = (each_atom(term, partial(_with_label, letter, label)) for label in labels)
            row = (*row[:at], as_a_factor(joined(TexAtom("+", sign.token), terms), sign), *row[at + 1 + len(term) :])
    return row


def _labels(sign: TexAtom) -> tuple[str, list[str]]:
    if sign.text != r"\sum" or not sign.sub or sign.sup:
        return "", []
    letter, values = compact(sign.sub[:1]), compact(unwrapped(sign.sub[2:], r"\{"))
    if r"\pm" in (letter, values) or values in ("+,-", "-,+"):
        return letter, ["+", "-"]
    return letter, values.split(",") if re.fullmatch("[A-Za-z](,[A-Za-z])+", values) and sign.sub[1].text in (
        "=",
        r"\in",
    ) else []


def _with_label(letter: str, label: str, atom: TexAtom) -> TexAtom:
    def put(script: Row) -> Row:
        return (TexAtom(label, atom.token),) if compact(script) == letter else script

    return atom.but(sub=put(atom.sub), sup=put(atom.sup))


def with_a_product_of_sums(row: Row) -> Row:
    """`\\sum_{h_1} f(h_1) \\cdots \\sum_{h_m} f(h_m)`."""
    for at in reversed([at for at, atom in enumerate(row) if atom.text == DOTS]):
        start = at + 1 + (find(row[at + 1 : at + 2], TIMES) is not None)
        last = split(row[start:], (*SIGNS, *LINKS, ","))[0]
        end = last[0].sub[0].sub if last[1:] and last[0].text == r"\sum" and last[0].sub else ()
        index = next((letter for letter in "jkl" if all(atom.text != letter for atom in walk(last))), None)
        if len(end) == 1 and index and (before := _before_the_first(row[:at], last, end[0].text)) is not None:
            text = rf"\prod_{{{index}=1}}^{{\mathrm{{end}}}} (\mathrm{{body}})"
            product = template(text, last[0], end=end, body=_entry(last, end[0].text, index))
            row = (*before, as_a_factor(product, last[0]), *row[start + len(last) :])
    return row


def _entry(factor: Row, letter: str, index: str) -> Row:
    """The factor with another index in the subscripts of its symbols."""
    return each_atom(factor, lambda atom: atom.but(sub=renamed(atom.sub, {letter: index})) if is_symbol(atom) else atom)


def _before_the_first(row: Row, last: Row, letter: str) -> Row | None:
    """What stands before the first one or two factors of the pattern, if the row ends in those."""
    for numbers in ("21", "1"):
        rest: Row | None = row
        for number in numbers:
            rest = rest[:-1] if rest and rest[-1].text in TIMES else rest
            is_there = rest and compact(rest[-len(last) :]) == compact(_entry(last, letter, number))
            rest = rest[: -len(last)] if rest and is_there else None
        if rest is not None:
            return rest
    return None
