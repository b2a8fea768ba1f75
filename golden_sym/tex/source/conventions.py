"""What the prose says that the notation of a display means, where that is other than it would be read."""

from __future__ import annotations

import re
from collections.abc import Iterable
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
_INDEX = r"\b([a-l]|mu|nu|alpha|beta)\b"
_NARROWS_A_SUM = re.compile(
    r"\b([Ss]umming|(sum(mation)?|product)s?( \S+){0,4}? (runs?|ranges?|extends?|goes|is|are|taken|restricted))"
    r"( \w+){0,2} (over|to) (?:(?!\b(?:where|so|and the|and \$\S+ is)\b)[^.;]){0,60}?"
    r"(\b(distinct(?! (conf|states))|different (sites|units|indices|spins)|only|except|such that|neighbou?r\w*)\b"
    r"|(?<!ordered )\bpairs of\b|\b(states|configurations) (with|that|which|satisfying)\b"
    rf"|\b(bonds|edges|links)\b|{_INDEX} ?(<|>|\\neq?) ?\\?{_INDEX})"
    r"|\bsums? (excludes?|omits?)\b|\b(excluded|omitted) (from|in) the sum|\beach (pair|bond|link)( \w+){0,3} once"
)
_CHANGES_THE_MODEL = re.compile(
    r"\b(now|next|instead),? (we |let us |also )*(add|include|consider|take|define|introduce|turn on|switch on)\b"
    r"|\b(redefin|modif(y|ied)\b|generali[sz](e|ed)\b|instead\b(?! of)|in the presence of)"
    r"|\b(adding|including)\b[^.]{0,30}\b(term|field|bias)",
    re.IGNORECASE,
)
_RESTATES = re.compile(r"notation|equally|equivalent|rewrit|also be written")


@lru_cache(maxsize=8)
def says(source: TexFile, convention: re.Pattern[str]) -> bool:
    return convention.search(source.text) is not None


def narrows_a_sum(display: Display, standing: Iterable[str]) -> bool:
    """As "where the sum runs over $i < j$" does, in a sentence that stands at it or in the next."""
    following = SENTENCE_END.split(paragraph_around(display)[-1])[0]
    return any(_NARROWS_A_SUM.search(" ".join(each.split())) for each in (*standing, following))


def changes_the_model(display: Display) -> bool:
    """As "We now add a field, so that" does."""
    lead = " ".join(SENTENCE_END.split(paragraph_around(display)[0])[-2:])
    return bool(_CHANGES_THE_MODEL.search(lead)) and not _RESTATES.search(lead)
