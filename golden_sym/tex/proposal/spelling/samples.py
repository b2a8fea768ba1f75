"""Averages over the data, in a paper that shows its samples as in `\\frac1M \\sum_\\mu f(s^\\mu)`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from ...reading.atoms import Row, TexAtom, compact, split, unwrapped, walk
from ...reading.usage import neighbours
from ...vocabulary import SEPARATORS
from ..paper.respelling import as_a_factor, each_atom, rows_in, template
from ..paper.symbols import is_symbol, summed_letters

_OF_THE_DATA = re.compile(r"(data|D|emp(irical)?|samples?)", re.IGNORECASE)
_NUMBERED = re.compile(r"\([imn]\)")
_HIDDEN = ("h", "z")


class Samples(NamedTuple):
    """`raised` is the superscript of the `letter`, which holds the index of the `sign`."""

    size: Row
    sign: TexAtom
    letter: str
    raised: Row


def samples_in(rows: Iterable[Row]) -> Samples | None:
    for row in (part for formula in rows for part in rows_in(formula)):
        for at, (fraction, sign) in enumerate(pairwise(row)):
            if (
                fraction.text == r"\frac"
                and len(fraction.parts[1]) == 1
                and sign.text == r"\sum"
                and summed_letters(sign)
            ):
                index = compact(tuple(summed_letters(sign)))
                sampled = {
                    (atom.text, compact(atom.sup)): atom
                    for atom in walk(row[at + 2 :])
                    if is_symbol(atom) and compact(unwrapped(atom.sup)) == index and atom.text not in ("e", r"\xi")
                }
                is_their_number = compact(sign.sup) in ("", compact(fraction.parts[1]))
                if index and len(sampled) == 1 and is_symbol(fraction.parts[1][0]) and is_their_number:
                    (atom,) = sampled.values()
                    return Samples(fraction.parts[1], sign, atom.text, atom.sup)
    return None


def arguments_of_models(formula: Row) -> list[Row]:
    """Those of its laws and energies."""
    calls = (bracket for name, bracket in neighbours(formula) if bracket and name.text in ("p", "P", "E", "F"))
    return [row for each in calls for row in split(each.inside, SEPARATORS)]


def with_one_sample(formula: Row) -> Row:
    """The `v^{(n)}` of `P(v^{(n)})` is just a value of v, if nothing else holds its n."""
    listed = [row[0] for row in arguments_of_models(formula) if len(row) == 1]
    samples = [atom for atom in listed if atom.text in ("v", "x") and _NUMBERED.fullmatch(compact(atom.sup))]
    if len({compact((atom,)) for atom in samples}) != 1 or samples[0].sub:
        return formula
    atoms = list(walk(formula))
    namesakes = [atom for atom in atoms if atom.text == samples[0].text and atom not in samples]
    numbers = [atom for atom in atoms if atom.text == samples[0].sup[0].inside[0].text]
    if len(numbers) > len(samples) or any(atom.sup or atom.primes for atom in namesakes):
        return formula
    return each_atom(formula, lambda atom: atom.but(sup=(), primes=int(bool(namesakes))) if atom in samples else atom)


def with_raised_label_lowered(atom: TexAtom) -> TexAtom:
    """`\\langle f \\rangle^D`."""
    is_labelled = atom.text == r"\langle" and not atom.sub and _OF_THE_DATA.fullmatch(compact(atom.sup))
    return atom.but(sub=atom.sup, sup=()) if is_labelled else atom


def over_samples(samples: Samples | None, has_hidden_units: bool, atom: TexAtom) -> TexAtom:
    """Hidden units have no data, so an average that holds one is left as it is."""
    if not (samples and atom.text == r"\langle" and _OF_THE_DATA.fullmatch(compact(atom.sub))):
        return atom
    held = list(walk(atom.inside))
    own = [each for each in held if each.text == samples.letter]
    is_mixed = any(each.text == r"\langle" or (has_hidden_units and each.text in _HIDDEN) for each in held)
    is_taken = any(each.text == summed_letters(samples.sign)[0].text for each in held)
    if is_mixed or is_taken or not own or any(each.sup for each in own):
        return atom
    body = each_atom(atom.inside, lambda each: each.but(sup=samples.raised) if each in own else each)
    blanks = {"size": samples.size, "sign": (samples.sign,), "body": body}
    return as_a_factor(
        template(r"\frac{1}{\mathrm{size}} \mathrm{sign} (\mathrm{body})", atom, **blanks), atom, atom.sup
    )
