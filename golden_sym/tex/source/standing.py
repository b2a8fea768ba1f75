"""The sentences that may still suppose something at a display: those of its paragraph, its theorem and its section."""

from __future__ import annotations

import re
from functools import lru_cache

from .displays import Display
from .sentences import (
    DISPLAY,
    FULL_STOP,
    GOES_ON,
    SENTENCE_END,
    ends_its_sentence,
    text_around,
    without_conclusion,
    without_layout,
)
from .tokens import TexFile

_REACH, _LONGEST_SENTENCE = 6000, 400  # characters
_MOST_LASTING = 20  # sentences
_A_DISPLAY = "\N{OBJECT REPLACEMENT CHARACTER}"
_SPACED_DISPLAY = re.compile(rf"\s*(?:{DISPLAY.pattern})", DISPLAY.flags)
_LEADS_TO_A_HYPOTHESIS = re.compile(
    r"\b(if|suppose|assum\w+|such|satisf\w+|provided|subject to|whenever|conditions?|constraints?)( that)?\W*$", re.I
)
_FOOTNOTE = re.compile(r"\\footnote\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_LIST = r"(?:itemize|enumerate|description|compact\w+)\*?"
_CLOSED_LIST = re.compile(rf"\s*\\begin\s*\{{{_LIST}\}}((?:(?!\\begin\s*\{{{_LIST}).)*?)\\end\s*\{{{_LIST}\}}\s*", re.S)
_OPEN_LIST = re.compile(rf"[.:]?\s*\\begin\s*\{{{_LIST}\}}(?:(?!\\begin\s*\{{{_LIST}).)*\\item\b", re.DOTALL)
_IN_A_LIST = "\N{BULLET}"
_BLOCK = re.compile(
    r"\\(?P<side>begin|end)\s*\{(?P<name>\w*(thm|theo|lem|prop|cor|claim|fact|exam|exer|prob|rem|proof|sol)\w*\*?)\}",
    re.IGNORECASE,
)
_ARGUES = re.compile("proof|sol", re.IGNORECASE)
_PROVED_AT = re.compile(r"\s*\[[^]]*ref\{([^{}]*)\}")
_SECTION = re.compile(r"\\(chapter|section)\b")
_NEW_PARAGRAPH = re.compile(
    rf"\\(chapter|(sub)*section|paragraph)\b\*?(\{{[^{{}}]*\}})?|(?i:{_BLOCK.pattern})"
    rf"|(?<!{_A_DISPLAY}\. )\n\s*\n(?!\s*(Then|Hence|Thus|Therefore|It follows|[a-z]))"
)
_END = re.compile(rf"{SENTENCE_END.pattern}|\\(?:begin|end|item)\b|\n\s*\n")
_OPENING = re.compile(
    r"(\{[^{}]*\}|\[[^][]*\]|\*\*[^*]*\*\*|\\[a-z]+|\W)*"
    r"((now|also|further(more)?|moreover|next|first|finally|here|we|will|shall|can|may|let us|for simplicity),?\s+)*",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(r"\b(let(?! us|')|suppos\w+|assum\w+)\b|^fix\b")
# With a display of its own, a sentence that opens so speaks of that display alone.
_SETS = re.compile(r"^(consider|take|set|put|choose|pick|recall|restrict|require|given|(in the )?case)\b|the following")
_GENERALISES = re.compile(r"(in (the )?general|more generally|for (general|arbitrary))\b")
_DENIAL = re.compile(r"(?:\bnot|n't|\bno longer|\bwithout|\bneed to) (?:assum|suppos|requir|impos)")
_CONCLUDES = re.compile(r"\W*(Then|Hence|Thus|Therefore|In particular|It follows)\b")
_LOOKS_BACK = re.compile(r"\W*(Recall|(The \w+ (step|line|(in)?equality)|We have|We) (use[sd]|needs|holds))\b")
_LASTS = re.compile(
    r"(?P<everywhere>[Tt]hroughout(?! (this|the) (sub)?section)|[Ii]n this (paper|work|article|thesis))"
    r"|[Tt]hroughout|[Ff]rom (now|here) on|[Hh]enceforth|[Hh]ereafter"
    r"|[Ii]n (what follows|the (following|sequel),?\s+we)"
    r"|([Ii]n|[Ff]or) (this|the (rest|remainder) of (this|the)) ((sub)?section|chapter)"
)


def standing_sentences(display: Display) -> list[str]:
    """In the order of the paper. Its own sentence is among them, with its footnotes and displayed hypotheses."""
    before, after = map(_flowing, text_around(display, _REACH))
    edges = list(_BLOCK.finditer(before))
    if not edges or edges[-1]["side"] == "end":
        start = max((found.end() for found in _NEW_PARAGRAPH.finditer(before)), default=0)
        nearby = _supposing(before[start:])
    elif _ARGUES.search(edges[-1]["name"]):
        nearby = [*_premises(_statement_proved(display, edges)), *_supposing(before[edges[-1].end() :])]
    else:
        nearby = _premises(before[edges[-1].end() :])
    found = *_lasting_at(display), *nearby, *_following(display, after)
    return [_DENIAL.split(each)[0] for each in found]


def _flowing(text: str) -> str:
    """A list and a footnote run on in the sentence that they belong to. Of an open list, only the last item stays."""
    text = _SPACED_DISPLAY.sub(_in_its_place, text)
    text = _FOOTNOTE.sub(lambda note: f" ({SENTENCE_END.sub('; ', note[1])})", text)
    text = _CLOSED_LIST.sub(lambda items: f" {' '.join(SENTENCE_END.sub('; ', items[1]).split())}. ", text)
    return _OPEN_LIST.sub(f" {_IN_A_LIST} ", text)


def _in_its_place(display: re.Match[str]) -> str:
    is_a_hypothesis = _LEADS_TO_A_HYPOTHESIS.search(display.string[max(0, display.start() - 30) : display.start()])
    formula = " ".join(display[display.lastindex or 0].split())
    return (f" ${formula}$" if is_a_hypothesis else f" {_A_DISPLAY}") + (". " if ends_its_sentence(display) else " ")


def _supposing(passage: str) -> list[str]:
    """The last sentence is the display's own."""
    found: list[str] = []
    *earlier, own = SENTENCE_END.split(passage)
    for sentence in earlier:
        words = _first_words(sentence)
        if _GENERALISES.match(words):
            found.clear()
        if _IN_A_LIST in sentence or _SUPPOSES.search(words) or (_SETS.search(words) and _A_DISPLAY not in sentence):
            found.append(sentence)
    return [own] if _GENERALISES.match(_first_words(own)) else [*found, own]


def _first_words(sentence: str) -> str:
    """From its verb on, in small letters."""
    return _OPENING.sub("", sentence, count=1).lower()


def _premises(statement: str) -> list[str]:
    *earlier, last = SENTENCE_END.split(statement)
    return [*(each for each in earlier if not _CONCLUDES.match(each)), last]


def _statement_proved(display: Display, edges: list[re.Match[str]]) -> str:
    """The one that the open proof names, or else the one before it. It ends with a full stop."""
    text, proof = display.start.source.text, edges[-1]
    if (cited := _PROVED_AT.match(proof.string, proof.end())) and (at := text.find(f"\\label{{{cited[1]}}}")) >= 0:
        return _BLOCK.split(_flowing(without_layout(text[at : at + _REACH])))[0] + ". "
    return proof.string[edges[-3].end() : edges[-2].start()] + ". " if edges[2:] else ""


def _following(display: Display, after: str) -> list[str]:
    """The rest of its sentence, or one such as "The last step uses $x > 0$."."""
    sentence = _END.split(after.lstrip())[0]
    goes_on = sentence and GOES_ON.match(sentence) and not FULL_STOP.search(display.written)
    return [without_conclusion(sentence)] if goes_on or _LOOKS_BACK.match(sentence) else []


def _lasting_at(display: Display) -> list[str]:
    return [text for reach, text in _lasting(display.start.source) if display.start.offset in reach][-_MOST_LASTING:]


@lru_cache(maxsize=8)
def _lasting(source: TexFile) -> list[tuple[range, str]]:
    """Each sentence such as "From now on $h = 0$.", with the offsets at which it holds."""
    text, found = source.text, []
    for cue in _LASTS.finditer(text):
        head, tail = text[max(0, cue.start() - _LONGEST_SENTENCE) : cue.end()], text[cue.end() :][:_LONGEST_SENTENCE]
        if not without_layout(head).endswith(cue[0]):
            continue
        before, after = (SENTENCE_END.split(_flowing(without_layout(each))) for each in (head, tail))
        heading = None if cue["everywhere"] else _SECTION.search(text, cue.end())
        sentence = before[-1].rpartition("\n\n")[2] + after[0]
        found.append((range(cue.end(), heading.start() if heading else len(text)), sentence))
    return found
