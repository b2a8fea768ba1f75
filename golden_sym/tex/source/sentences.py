"""The hypotheses in the sentence that a display stands in, as in "For $a > 0$," and "where $k \\ne l$"."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..vocabulary import DISPLAY_NAME
from .displays import Display
from .tokens import TexFile, Token, moved, tokenize
from .worded import relations_in_words

_REACH = 1500
_COMMENT = re.compile(r"(?<!\\)%[^\n]*\n?")
DISPLAY = re.compile(
    rf"\\begin\s*{{({DISPLAY_NAME})}}(.*?)\\end\s*{{\1}}|(?<!\\)\\\[(.*?)\\\]|\$\$(.*?)\$\$", re.DOTALL
)
_CLOSING = re.compile(r"\\end\s*{[^{}]*}|\\[])]|\$\$?")
_LAYOUT = re.compile(
    r"\\(begin|end)\s*{(subequations|dgroup\*?|widetext|small|center)}|\\label\s*{[^{}]*}|\\noindent\b"
)
_ABBREVIATIONS = ("[Ee]q", "[Ee]qs", "[Ee]qn", r"\.[egst]", "cf", "et al", "Ref", "Fig", "Sec", "App", "Thm", "resp")
_INITIAL = r"(?:by|of|[A-Z]\.)[\s~][A-Z]"
SENTENCE_END = re.compile(
    "".join(f"(?<!{each})" for each in (*_ABBREVIATIONS, _INITIAL)) + r"\.(?:\s(?![ \t]*[a-z\d])|$)"
)
_PARAGRAPH_END = re.compile(r"\n\s*\n|\\(begin|end|item|(sub)*section)\b|\\[\[\]]|\$\$")
_BOUNDARY = re.compile(f"{SENTENCE_END.pattern}|{_PARAGRAPH_END.pattern}")
FULL_STOP = re.compile(r"\.(\s|\\[,;]|\\(label|end)\{[^{}]*\}|\\nonumber)*$")
GOES_ON = re.compile(r"\s*(\(?[a-z]|,|\Z)")
_CONCLUDES = re.compile(
    r"(?<!in )(?<!for )\bwhich (in turn |then )?(is|are|has|can|gives|yields|implies|shows|means|leads|proves)\b"
    r"|(^|,)\s*so that\b|\band (so|hence|thus|therefore)\b"
)
_SUPPOSES = re.compile(
    r"\b(for|if|when(ever)?|where|since|because|provided|given|assum\w+|unless|holds|valid|true|requires|needs"
    r"|with|sets?|take|except|only|but|as long as)\b"
)
_OPENS_WITH_A_HYPOTHESIS = re.compile(
    r"(\s|\{[^{}]*\}|\[[^][]*\])*((now|also|further(more)?|moreover|next|first|we|will|shall|let us),?\s+)*"
    r"(let(?! us|')|suppose|assume|fix|consider)\b",
    re.IGNORECASE,
)
_ADDS_A_HYPOTHESIS = re.compile(r"(Here|This (holds|is valid|is true))\b")
BRACED = r"\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
_BETWEEN_ROWS = re.compile(f"intertext{BRACED}")
_TAG = re.compile(r"\\tag\*?\s*\{((?:[^{}]|\{[^{}]*\})*)\}")
INLINE = re.compile(r"\$([^$]+)\$|\\\((.+?)\\\)", re.DOTALL)
_RELATION = re.compile(
    r"\\not\s*=|[<>=≤≥≠∈]|\\(?:[lg]eq?(?:slant)?|[lg]t|neq?|ll|gg|to|in|notin|perp|(?:gtr|less)?sim|(?:succ|prec)(?:eq)?)"
    r"(?![A-Za-z])"
)
_FOR_ALL = re.compile(r"\s*for (?:all|every|each|any)\s*\$([\w\\, ]+)\$")
_NAMES = re.compile(r"\\(equiv|coloneqq|triangleq)(?![A-Za-z])|:=")
_EXCEPTS = re.compile(
    r"\b(?:unless|except(?! that)|apart from|other than)\b(?P<words>[^$,;]*)(?:\$[^$]+\$\s*(?:,|or|and|\s)*)*$",
    re.IGNORECASE,
)
_OPPOSITES = {"=": r"\ne ", "<": r"\ge ", ">": r"\le ", r"\ne": "=", r"\le": ">", r"\ge": "<"}


def sentence_around(display: Display) -> list[str]:
    """What stands before it, and what follows unless the display ends the sentence. Other displays are left out."""
    before, after = _prose_around(display)
    parts = [after_the_last(_BOUNDARY, before)]
    if after and not FULL_STOP.search(display.written):
        after = after.lstrip() if GOES_ON.match(after) else after
        parts.append(without_conclusion(_before(_BOUNDARY.search(after), after)))
    return parts


def text_around(display: Display, reach: int = _REACH) -> tuple[str, str]:
    """What stands before it and after it, without comments and layout."""
    return _text_around(display.start.source, display.start.offset, display.end, reach)


@lru_cache(maxsize=2)
def _text_around(source: TexFile, start: int, end: int, reach: int) -> tuple[str, str]:
    before, closing = source.text[max(0, start - reach) : start], _CLOSING.match(source.text, end)
    is_cut_open = before.count("$$") % 2
    after = source.text[closing.end() : closing.end() + _REACH] if closing else ""
    return without_layout(before.partition("$$")[2] if is_cut_open else before), without_layout(after)


def without_layout(text: str) -> str:
    return _LAYOUT.sub(" ", _COMMENT.sub("", text))


def _prose_around(display: Display) -> tuple[str, str]:
    before, after = map(_without_displays, text_around(display))
    return before.rstrip(), after


@lru_cache(maxsize=2)
def _without_displays(text: str) -> str:
    return DISPLAY.sub(lambda display: ".\n\n" if ends_its_sentence(display) else " ", text)


def ends_its_sentence(display: re.Match[str]) -> bool:
    """Many authors end a sentence with a display, and write no full stop."""
    rest = display.string[display.end() :]
    return not (rest.strip() and GOES_ON.match(rest)) or bool(FULL_STOP.search(display[display.lastindex or 0]))


def after_the_last(boundary: re.Pattern[str], text: str) -> str:
    return text[max((found.end() for found in boundary.finditer(text)), default=0) :]


def _before(found: re.Match[str] | None, text: str) -> str:
    return text[: found.start()] if found else text


def without_conclusion(prose: str) -> str:
    start = _before(_CONCLUDES.search(prose), prose)
    return prose if _SUPPOSES.search(prose, len(start)) else start


def hypotheses_around(display: Display) -> list[list[Token]]:
    """Any relation in the sentence may be one, whatever the words before it."""
    in_tags = (formula for tag in _TAG.findall(display.written) for formula in relations_in_words(tag))
    return placed_at(display, [*formulas_in([*sentence_around(display), *_supposing_sentences(display)]), *in_tags])


def placed_at(display: Display, formulas: Iterable[str]) -> list[list[Token]]:
    return [moved(tokenize(formula), display.start) for formula in formulas]


def formulas_in(sentences: Iterable[str]) -> list[str]:
    return [formula for each in sentences for formula in (*supposed_in(each), *relations_in_words(each))]


def _supposing_sentences(display: Display) -> list[str]:
    """Those like "Let $a > 0$." before its own, and one like "Here $a > 0$." just after it."""
    before, *_, after = paragraph_around(display)
    following = SENTENCE_END.split(after)[0]
    earlier = filter(_OPENS_WITH_A_HYPOTHESIS.match, SENTENCE_END.split(before)[:-1])
    return [*earlier, *([without_conclusion(following)] if _ADDS_A_HYPOTHESIS.match(following) else [])]


def paragraph_around(display: Display) -> list[str]:
    """Up to the displays on either side, and with the words between its own rows."""
    before, after = _prose_around(display)
    before, after = after_the_last(_PARAGRAPH_END, before), after.lstrip()
    return [before, *_BETWEEN_ROWS.findall(display.written), _before(_PARAGRAPH_END.search(after), after)]


def supposed_in(prose: str) -> Iterator[str]:
    for found in INLINE.finditer(prose):
        formula = _NAMES.sub("=", (found[1] or found[2]).strip(" ,."))
        if signs := _RELATION.findall(formula):
            if (every := _FOR_ALL.match(prose, found.end())) and len(signs) == 1 and "_" in formula:
                formula += rf"\ \forall {every[1]}"
            exception = _EXCEPTS.search(prose[: found.start()])
            yield _denied(formula, signs, exception["words"]) if exception else formula


def _denied(formula: str, signs: list[str], words_before: str) -> str:
    """A denial that is not plain is written so that it cannot be read, and a failure is then `unknown`."""
    opposite = _OPPOSITES.get(signs[0][:3])
    is_plain = len(signs) == 1 and len(words_before.split()) < 2
    return formula.replace(signs[0], opposite) if opposite and is_plain else rf"\neg({formula})"
