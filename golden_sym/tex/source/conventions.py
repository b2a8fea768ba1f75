"""What the prose says that the notation of a display means, where that is other than it would be read."""

from __future__ import annotations

import re
from functools import lru_cache

from .displays import Display
from .sentences import SENTENCE_END, paragraph_around
from .tokens import TexFile

BASE_TWO = re.compile(r"\b([Ll]og(arithm)?s\b|log\$ (denotes|is|means|stands))[^.]{0,30}\bbase[ ~$-]+(2|two)\b")
ONE_AT_ZERO = re.compile(r"(sgn|sign)\}* ?(\\left)?\(0(\\right)?\) ?:?= ?\+?1\b")
SQUARE_AVERAGE = re.compile(
    r"\$\s*(\\left)?\[(\s|\\[,;!]|\\[cl]?dots?|\\bullet|\.)+(\\right)?\]\s*\$"
    r"|[Ss]quare brackets (denote|indicate|stand for|represent|mean)[^.]{0,40}\baverag"
)
_NARROWS_A_SUM = re.compile(
    r"\b(sum(mation)?|product)s?\b[^.;]{0,40}?\b(runs?|ranges?|extends?|goes|is|are|being|excludes?|omits?)\b"
    r"(?:(?!\b(?:and|where)\b)[^.;]){0,60}?"
    r"(\b(distinct|different|only|restricted|exclud\w+|omitt\w+|except|such that|once|neighbou?r\w*)\b"
    r"|\b(bonds|edges|links)\b|\$[^$]*(<|>|\\neq?\b)[^$]*\$)"
)
_CHANGES_THE_MODEL = re.compile(
    r"\b(now|next|instead),? (we |let us |also )*(add|include|consider|take|define|introduce|turn on|switch on)\b"
    r"|\b(redefin|modif(y|ied)\b|generali[sz](e|ed)\b|instead\b)|\b(adding|including)\b[^.]{0,30}\b(term|field|bias)",
    re.IGNORECASE,
)


@lru_cache(maxsize=8)
def says(source: TexFile, convention: re.Pattern[str]) -> bool:
    return convention.search(source.text) is not None


def narrows_a_sum(display: Display) -> bool:
    """As "where the sum runs over $i < j$" does, in the sentence before it or after it."""
    before, *_, after = paragraph_around(display)
    return any(map(_NARROWS_A_SUM.search, (*SENTENCE_END.split(before)[-1:], SENTENCE_END.split(after)[0])))


def changes_the_model(display: Display) -> bool:
    """As "We now add a field, so that" does."""
    return any(map(_CHANGES_THE_MODEL.search, SENTENCE_END.split(paragraph_around(display)[0])[-2:]))
