"""What a short formula, such as `s_i = \\pm 1` or `W = W^T`, states of a symbol. Each fact is an aspect and a value."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...reading.atoms import Row, TexAtom, compact, find, shown, split, walk
from ...vocabulary import CASES, DOTS, STATING
from .symbols import USUAL_SPINS, is_symbol, stated_values, stem

DENIED = "denied"  # the value of a hint that takes an earlier one back
SOME_STATES = "some states"  # the aspect that says why a sum over the name is none over bits or spins
_LEVELS = re.compile(r"([01]),(?:\d,)*(?:\\dots,?|\d,)(\d+|\w(?:-1)?)")
_NUMBERS = re.compile(r"([-+\d.,/{}]|\\(pm|t?frac|dots))+")
_SIGNS = {">0": "positive", "<0": "real", r"\ge0": "nonnegative", r"\ne0": "nonzero"}


def inputs_in(bracket: TexAtom) -> Iterator[tuple[str, str]]:
    if all(len(each) == 1 and is_symbol(each[0]) for each in split(bracket.inside, [","])):
        yield "inputs", ",".join(stem(atom) for atom in bracket.inside if atom.is_name)


def stated_of(atom: TexAtom, rest: Row) -> Iterator[tuple[str, str]]:
    sign, right = rest[0].text, rest[1:]
    right = right[:-1] if right and right[-1].text in ",.;" else right
    if sign == r"\in" and right[2:] and right[1].text in ("=", ":="):
        right = right[2:]  # The set has been given a name.
    if not right:
        return
    levels = [*_levels(atom, sign, right)] if sign in ("=", r"\in") else []
    yield from levels or _values(sign, right)
    yield from _extent(atom, sign, right)
    yield from _structure(atom, sign, right)


def _values(sign: str, right: Row) -> Iterator[tuple[str, str]]:
    if sign in ("=", r"\in") and (values := stated_values(right) or _told_apart_in_words(right)):
        yield "values", values
    elif bound := _SIGNS.get(sign + compact(right)):
        yield "values", bound
    elif sign == r"\sim" and (moments := _moments(right)):
        yield from (("law", "normal"), ("moments", moments))
    elif sign == r"\sim":
        yield from (("random", "random"), ("moments", DENIED))
    elif sign.startswith(r"\subset"):
        yield "subset", "subset"
    elif sign == r"\in":
        yield from _membership(right[0])
    elif sign in ("=", ":=", r"\equiv") and right[0].text == r"\{" and find(right[0].inside, (":", r"\mid")):
        yield "subset", "subset"


def _told_apart_in_words(right: Row) -> str:
    """The values of "1 if the unit fires, and 0 otherwise", set as cases."""
    if right[0].text != CASES or right[1:] or any(atom.text in STATING for atom in walk(right)):
        return ""
    listed = ",".join(compact(line[0].inside).rstrip(",") for line in right[0].parts if line)
    return stated_values((TexAtom(listed, right[0].token),)) if listed else ""


def _moments(law: Row) -> str:
    """The mean and the variance of a normal law, unless the second might be a standard deviation."""
    listed = split(law[1].inside, [","]) if len(law) == 2 and (law[0].text, law[1].text) == ("N", "(") else []
    is_plain = len(listed) == 2 and not any(atom.font == "bold" or atom.sub for atom in walk(law))
    is_a_variance = is_plain and (
        compact(listed[1]) == "1" or any(compact(atom.sup) == "2" for atom in walk(listed[1]))
    )
    return ";".join(map(shown, listed)) if is_a_variance else ""


def _levels(atom: TexAtom, sign: str, right: Row) -> Iterator[tuple[str, str]]:
    """A state with more than two values."""
    listed = compact(right[0].inside if right[0].text == r"\{" else right).replace("+", "")
    is_an_array = bool(atom.sub or right[0].sup)
    if is_an_array and listed in ("-1,0,1", "1,0,-1", r"0,\pm1", r"\pm1,0"):
        yield "values", "integer in -1..1"
    elif is_an_array and (listed in (r"0,1,\dots", r"0,1,2,\dots") or (right[0].text, right[0].font) == ("N", "bb")):
        yield "values", "integer in 0..oo"
    elif is_an_array and (sign == r"\in" or stem(atom) in USUAL_SPINS) and (found := _LEVELS.fullmatch(listed)):
        yield "values", f"integer in {found[1]}..{found[2]}"
    elif right[0].text == r"\{" and _NUMBERS.fullmatch(listed) and not stated_values(right):
        yield SOME_STATES, f"has the values {shown(right)}"


def _extent(atom: TexAtom, sign: str, right: Row) -> Iterator[tuple[str, str]]:
    first = right[0]
    if sign == r"\in" and first.sup and (not atom.sub or compact(atom.sub).isdigit()):
        lengths = [piece for piece in split(first.sup, [r"\times"]) if len(piece) == 1 and is_symbol(piece[0])]
        if len(lengths) == len(split(first.sup, [r"\times"])):
            yield "shape", ",".join(stem(piece[0]) for piece in lengths)
    listed = first.inside if first.text == r"\{" else right
    if find(listed, [DOTS]) is not None and listed[0].text == "1" and is_symbol(listed[-1]) and not atom.sub:
        yield "last", stem(listed[-1])


def _structure(atom: TexAtom, sign: str, right: Row) -> Iterator[tuple[str, str]]:
    first, letters = right[0], [each.text for each in atom.sub if each.text != ","]
    if sign == "=" and len(right) == 2 and first.text == atom.text and right[1].text == "(":
        yield from inputs_in(right[1])
    if sign in ("=", r"\ne") and len(right) == 1 and first.text == atom.text:
        mirrored = [each.text for each in reversed(first.sub) if each.text != ","]
        if (len(set(letters)) == 2 and mirrored == letters) or compact(first.sup) in ("T", r"\top"):
            yield "symmetric", "symmetric" if sign == "=" else DENIED
    if compact(right) == "0" and sign in ("=", r"\equiv", r"\ne") and len(letters) == 2 and letters[0] == letters[1]:
        yield "hollow", DENIED if sign == r"\ne" else "zero diagonal"


def _membership(members: TexAtom) -> Iterator[tuple[str, str]]:
    if members.font == "bb" and members.text in "RNC":
        is_positive = "+" in compact(members.sub + members.sup) or ">" in compact(members.sub)
        told = {"R": ("values", "positive" if is_positive else "real"), "N": ("values", "size")}
        yield told.get(members.text, ("foreign", "a complex number"))
    elif members.text in "([" and re.fullmatch(r"-?\d,\d", compact(members.inside)):
        yield "values", f"real in {compact((members.bare(),))}"
    elif is_symbol(members) and not members.has_scripts:
        yield "set", stem(members)
