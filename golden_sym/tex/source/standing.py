"""The sentences that may still suppose something at a display: those of its paragraph, its theorem and its section."""

from __future__ import annotations

import re
from functools import lru_cache

from .displays import Display
from .flowing import A_DISPLAY, AN_ITEM, flowing
from .sentences import FULL_STOP, GOES_ON, SENTENCE_END, after_the_last, text_around, without_conclusion, without_layout
from .tokens import TexFile

_REACH, _LONGEST_SENTENCE = 6000, 400  # characters
_MOST_LASTING = 20  # sentences

_RESULT = r"thm|theo|lem|prop|cor|claim|exer|prob"
_BLOCK = rf"\s*\{{\w*(?i:{_RESULT}|fact|exam|rem|assum)\w*\*?\}}"
_BLOCK_START, _BLOCK_END = re.compile(rf"\\begin{_BLOCK}"), re.compile(rf"\\end{_BLOCK}")
_IN_BOLD = r"(?:\*|_|\\text(?:bf|it)\{|\\emph\{|\\paragraph\{|\{\.|\{#)"
_RESULT_START = re.compile(
    rf"\\begin\s*\{{\w*(?i:{_RESULT})\w*\*?\}}|{_IN_BOLD}(?i:Theorem|Lemma|Proposition|Corollary|Claim|thm-|lem-)"
)
_PROOF_START = re.compile(rf"(?:\\begin\s*\{{|section\*?\{{|{_IN_BOLD})(?i:(?:IEEE)?proof|solution)\b")
_PROOF_END = re.compile(r"\\end\s*\{(?:\w*proof|solution)|\\(?:qed|square|blacksquare|Box|(?:sub)?section)\b|[∎□]|QED")
_CITES_A_STATEMENT = re.compile(r"(?i:proof of|assumptions?|conditions?|hypothes[ie]s)\b[^.$]{0,25}ref\{([^{}]*)\}")
_SECTION = re.compile(r"\\(chapter|section)\b")
_BREAK = re.compile(
    rf"\\(chapter|(sub)*section|paragraph)\b\*?(\{{[^{{}}]*\}})?|{_BLOCK_END.pattern}|\\end\{{\w*proof\}}"
)
_NEW_PARAGRAPH = re.compile(r"\n\s*\n(?!\s*(?:Then|Hence|Thus|Therefore|It follows|[a-z]))")
_HEADING = re.compile(r"\\(?:(?:sub)*section|paragraph)\*?\{((?:[^{}]|\{[^{}]*\})*)\}")
_NAMES_A_CASE = re.compile(r"\$|\b(zero|without)\b", re.IGNORECASE)
_END = re.compile(rf"{SENTENCE_END.pattern}|\\(?:begin|end|item)\b|\n\s*\n")

_OPENING = re.compile(
    r"(\{[^{}]*\}|\[[^][]*\]|\*\*[^*]*\*\*|\\[a-z]+|\W)*((now|also|further(more)?|moreover|next|first|finally),?\s+)*",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(r"\b(let(?! us|')|suppos\w+|assum\w+)\b|^(we )?fix\b")
# With a display of its own, such a sentence speaks of that display alone.
_SETS = re.compile(
    r"(^|\b(we|us) (\w+ ){0,2})(consider|take|set|put|choose|pick|recall|restrict|require|work (at|in|with)|switch)\b"
    r"|^(given|(in the )?case)\b|\bthe (following|case\s+\$)"
)
_PICKS_A_CASE = re.compile(r"(for|if|when)\b")
_GENERALISES = re.compile(r"(in (the )?general|more generally|for (general|arbitrary))\b")
_CONCLUDES = re.compile(r"(then|hence|thus|therefore|so|in particular|it follows|in (this|that) case)\b")
_SUPPOSES_NO_MORE = re.compile(
    r"(?:\bnot|n't|\bno longer|\bwithout|\bneed to) (?:assum|suppos|requir|impos)|with equality|if and only if|\biff\b"
)
_LOOKS_BACK = re.compile(r"recall|(the \w+ (step|line|(in)?equality)|(note that )?we( have)?) (use[sd]|needs|holds)\b")

_LASTS = re.compile(
    r"(?P<everywhere>[Tt]hroughout(?! (this|the) (sub)?section)|[Ii]n this (paper|work|article|thesis))"
    r"|[Tt]hroughout|[Ff]rom (now|here) on|[Hh]enceforth|[Hh]ereafter|[Ii]n (what follows|the (following,|sequel))"
    r"|[Ii]n the following we|([Ii]n|[Ff]or) (this|the (rest|remainder) of (this|the)) ((sub)?section|chapter)"
)
# An equation is held to be exact, though the paper is about a limit.
_ANNOUNCES = re.compile(
    r"\b(show|study|compute|derive|prove|train|present|propose|discuss|interested|large|small|limit)|\\(to|gg|ll)\b"
)


def standing_sentences(display: Display) -> list[str]:
    """Those further off come first. Its own sentence is among them, with its footnotes and displayed hypotheses."""
    source, (before, after) = display.start.source, text_around(display, _REACH)
    before = flowing(before).rstrip()
    before += " " * before.endswith(".")
    statement, proof = _still_open(_BLOCK_START, _BLOCK_END, before), _still_open(_PROOF_START, _PROOF_END, before)
    nearby = [*_supposing(proof), *_premises(statement), *_supposing(_paragraph(before))]
    nearby += _following(display, flowing(after))
    labels = _CITES_A_STATEMENT.findall(" ".join(["proof" * bool(proof) + proof[:80], *nearby]))
    cited = [_statement_at(source, label) for label in dict.fromkeys(labels)]
    if proof and not cited:
        cited.append(_last_result(before.removesuffix(proof)))
    case = [f"For {title}" for title in _HEADING.findall(before)[-1:] if _NAMES_A_CASE.search(title)]
    found = *_lasting_at(display), *case, *(each for text in cited for each in _premises(f"{text}. ")), *nearby
    return [*dict.fromkeys(_SUPPOSES_NO_MORE.split(each)[0] for each in found if each.strip())]


def _paragraph(text: str) -> str:
    """The last one, with the one before it if that has no display to which its hypotheses would belong."""
    *earlier, last = _NEW_PARAGRAPH.split(after_the_last(_BREAK, text))
    return " ".join([*(each for each in earlier[-1:] if A_DISPLAY not in each), last])


def _still_open(start: re.Pattern[str], end: re.Pattern[str], text: str) -> str:
    """What follows the last start, unless that has ended."""
    rest = after_the_last(start, text) if start.search(text) else ""
    return "" if end.search(rest) else rest


def _supposing(passage: str) -> list[str]:
    """The last sentence is the display's own. The one before it counts too, if that picks a case or is built on."""
    *earlier, own = SENTENCE_END.split(passage)
    opening, found = _first_words(own), list[str]()
    for count, sentence in enumerate(earlier, 1):
        words = _first_words(sentence)
        is_built_on = count == len(earlier) and (_PICKS_A_CASE.match(words) or _CONCLUDES.match(opening))
        is_local = (is_built_on or _SETS.search(words)) and A_DISPLAY not in sentence and " either " not in words
        found = [] if _GENERALISES.match(words) else found
        found += [sentence] if is_local or AN_ITEM in sentence or _SUPPOSES.search(words) else []
    if opening.startswith("otherwise"):
        found = [re.sub(r"\bIf\b", "Unless", each) for each in found]
    return [own] if _GENERALISES.match(opening) else [*found, own]


def _first_words(sentence: str) -> str:
    """Without the markup and the adverbs that open it, and in small letters."""
    return " ".join(_OPENING.sub("", sentence, count=1).lower().split())


def _premises(statement: str) -> list[str]:
    *earlier, last = SENTENCE_END.split(statement)
    return [*(each for each in earlier if not _CONCLUDES.match(_first_words(each))), last]


def _statement_at(source: TexFile, label: str) -> str:
    _, _, rest = source.text.partition(f"\\label{{{label}}}")
    statement, *others = _BLOCK_END.split(flowing(without_layout(rest[:_REACH])))
    return statement if others and not _BLOCK_START.search(statement) else ""


def _last_result(text: str) -> str:
    _, *statements = _RESULT_START.split(text)
    return _BLOCK_END.split(statements[-1])[0] if statements else ""


def _following(display: Display, after: str) -> list[str]:
    """The rest of its sentence, or one such as "The last step uses $x > 0$."."""
    sentence = _END.split(after.lstrip())[0]
    goes_on = sentence and GOES_ON.match(sentence) and not FULL_STOP.search(display.written)
    return [without_conclusion(sentence)] if goes_on or _LOOKS_BACK.match(_first_words(sentence)) else []


def _lasting_at(display: Display) -> list[str]:
    return [text for reach, text in _lasting(display.start.source) if display.start.offset in reach][-_MOST_LASTING:]


@lru_cache(maxsize=8)
def _lasting(source: TexFile) -> list[tuple[range, str]]:
    """Each sentence such as "From now on $h = 0$.", with the offsets at which it holds."""
    text, found = source.text, []
    for cue in _LASTS.finditer(text):
        head = without_layout(text[max(0, cue.start() - _LONGEST_SENTENCE) : cue.end()])
        tail = without_layout(text[cue.end() : cue.end() + _LONGEST_SENTENCE])
        sentence = _END.split(flowing(head))[-1] + _END.split(flowing(tail))[0]
        if head.endswith(cue[0]) and not _ANNOUNCES.search(sentence):
            heading = None if cue["everywhere"] else _SECTION.search(text, cue.end())
            found.append((range(cue.end(), heading.start() if heading else len(text)), sentence))
    return found
