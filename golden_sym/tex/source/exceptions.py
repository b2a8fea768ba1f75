"""What the prose around a formula says of the values that it does not cover, as in "and 0 otherwise"."""

from __future__ import annotations

import re

from .displays import Display
from .sentences import INLINE, SENTENCE_END, paragraph_around, placed_at, sentence_around, supposed_in
from .tokens import Token

_OTHERWISE = re.compile(
    r"(\$|\b0|\bzero|\bvanish\w*),?\s*(every\w+\s+)?(otherwise|elsewhere|else)\b"
    r"|\b(otherwise|elsewhere|all others|(other|remaining) [a-z]+s)\b[^.,]{0,20}(\b0|\bzero|\bvanish)"
)
_OF_NEIGHBOURS = re.compile(
    r"\b(for|if|when|between)\b[^.,;]{0,40}\b"
    r"(neighbou?rs\b|(neighbou?r(ing)?|adjacent) (sites|spins|units|pairs|nodes))",
    re.IGNORECASE,
)
_SELF = r"self[- ]?(conn|coupl|interact)\w+"
_THE_DIAGONAL_IS = r"(?<!off-)\bdiagonal( entries| elements| terms)? (is |are )?(set to |equal to )?"
_DIAGONALS = {
    "0": re.compile(
        rf"\b(no|without|exclud\w+) {_SELF}|{_SELF} (are|is) (excluded|absent|removed|omitted|forbidden|(set to )?zero)"
        rf"|\b(zeros?|vanishing)( on (the|its))?( main)? diagonal|{_THE_DIAGONAL_IS}(zero|vanish|\$?0\b)"
        r"|\bno \w+ (is )?(connect|coupl)\w+ to itself",
        re.IGNORECASE,
    ),
    "1": re.compile(rf"\b(ones on (the|its)|unit)( main)? diagonal|{_THE_DIAGONAL_IS}(one\b|\$?1\$?(\s|,|$))"),
}
_USUALLY_MEANT = ("W", "w", "J", "T", "Q", "q")
_MATRIX = re.compile(r"\$(?:\\[a-z]+[ {]*)?([AWwJTQq])(?![A-Za-z])")
_DENIED = re.compile(r"(\bnot|n't|no longer)\b[^.,;]{0,30}$")
_AT_EQUAL_INDICES = re.compile(r"\s*(?:for|if|when(?:ever)?)\s*\$\s*(\\?\w+)\s*=\s*(\\?[A-Za-z]+)[\s.,]*\$")
_OF_A_DIAGONAL = re.compile(r"_\{\s*(\\?\w+)\s*,?\s*\1\s*\}|diag")


def speaks_of_other_cases(display: Display) -> bool:
    return any(map(_OTHERWISE.search, sentence_around(display)))


def speaks_of_neighbours(display: Display) -> bool:
    return any(map(_OF_NEIGHBOURS.search, sentence_around(display)))


def diagonals_around(display: Display, letter: str) -> list[list[Token]]:
    """What its paragraph says of a diagonal, as in "We set $W_{ii} = 0$.". Words are taken to be about the letter."""
    formulas: list[str] = []
    for prose in paragraph_around(display):
        formulas += filter(_OF_A_DIAGONAL.search, supposed_in(prose))
        for found in INLINE.finditer(prose):
            if equal := _AT_EQUAL_INDICES.match(prose, found.end()):
                formulas.append(_with_one_index(found[1] or found[2], *equal.groups()))
        for value, pattern in _DIAGONALS.items():
            if letter[:1] in _USUALLY_MEANT and any(
                _tells(pattern, each, letter) for each in SENTENCE_END.split(prose)
            ):
                formulas.append(f"{letter}_{{ii}} = {value}")
    return placed_at(display, formulas)


def _tells(pattern: re.Pattern[str], sentence: str, letter: str) -> bool:
    """Not if the sentence denies it, or names only other matrices."""
    words, named = pattern.search(sentence), set(_MATRIX.findall(sentence))
    return words is not None and not _DENIED.search(sentence, 0, words.start()) and (not named or letter[0] in named)


def _with_one_index(formula: str, kept: str, other: str) -> str:
    return re.sub(r"_\{[^{}]*\}", lambda script: script[0].replace(other, kept), formula)
