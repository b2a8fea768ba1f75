"""What a sentence supposes of a letter in words, as in "for positive $x$", written as a relation."""

from __future__ import annotations

import re
from collections.abc import Iterator

_RELATIONS = {
    r"(all|any|every|each|arbitrary) reals?|real-valued|real( numbers?)?(?! \w)": r"{} \in \mathbb R",
    "positive or negative|of (either|any|arbitrary) sign": r"{} \in \mathbb R",
    "positive": "{} > 0",
    "(?<!the )negative": "{} < 0",
    "non-?negative|(not|never) negative": r"{} \ge 0",
    "non-?positive|(not|never) positive": r"{} \le 0",
    "non-?zero": r"{} \ne 0",
    "complex": r"{} \in \mathbb C",
    "symmetric": r"{0} = {0}^\top",
    "even": r"{} \in 2\mathbb Z",
    "odd": r"{} \in 2\mathbb Z + 1",
    "small": r"{} \ll 1",
    "large": r"{} \gg 1",
    "for some|there (is an?|is some|are some|exists?( an?| some)?)( unique)?": r"\exists {}",
}
_WORDS = "|".join(_RELATIONS)
_NOUNS = "real|integer|number|constant|value|scalar|parameter|variable|weight|vector|matrix|matrices|of|enough"
_EMPHASIS = re.compile(r"\\(?:emph|textit|textbf)\{([^{}$]*)\}")
_LETTER = r"(?:\\(?:mathbf|bm|boldsymbol|vec)\b ?)?(?:\\?[A-Za-z]+|\{\\?[A-Za-z]+\})(?:_\{?\w\}?)?"
_LETTERS = rf"\$\s*{_LETTER}(?:\s*,\s*{_LETTER})*\s*\$(?:(?:,| and|, and) \$\s*{_LETTER}\s*\$)*"
_BEFORE = re.compile(
    rf"(?<![\w-])(?<!not )(?P<words>{_WORDS})"
    rf"(?: (?:{_NOUNS})s?)* (?P<letters>{_LETTERS})",
    re.IGNORECASE | re.ASCII,
)
_AFTER = re.compile(
    rf"(?P<letters>{_LETTERS})(?: (?:is|are|be|being|both|an?|always|strictly|very|sufficiently))*"
    rf"(?: real(?: numbers?)?(?:,| and)?)? (?P<words>{_WORDS})"
    r"(?![\w-]| (?:semi|definite|if|when|though|for|more|\$))",
    re.IGNORECASE | re.ASCII,
)
_COMPARISONS = {
    "(greater|larger) than|above|exceeds": "{} > {}",
    "(less|smaller) than|below": "{} < {}",
    "at least": r"{} \ge {}",
    "at most": r"{} \le {}",
    r"in( the (interval|range))?(?= \$(\\left)?[\[(])": r"{} \in {}",
    "between": r"{1} \le {0} \le {2}",
    "positive(?![ -](semi|def))": "{} > 0",
    "negative(?![ -](semi|def))": "{} < 0",
}
_FORMULA = re.compile(r"\$([^$]+)\$")
_COMPARED = {
    re.compile(rf"( (is|be|lies|always|strictly))* ({words})\b(?P<values>(( and)? (\$[^$]+\$|\d+\b))*)"): relation
    for words, relation in _COMPARISONS.items()
}


def _plain(prose: str) -> str:
    return re.sub(r"[\s~]+", " ", re.sub(r"\\[()]", "$", _EMPHASIS.sub(r"\1", prose)))


def without_relations(prose: str) -> str:
    return _AFTER.sub("", _BEFORE.sub("", _plain(prose)))


def relations_in_words(prose: str) -> Iterator[str]:
    prose = _plain(prose)
    for found in (*_BEFORE.finditer(prose), *_AFTER.finditer(prose)):
        relation = next(each for words, each in _RELATIONS.items() if re.fullmatch(words, found["words"].lower()))
        yield from map(relation.format, re.findall(_LETTER, re.sub(r"\$,? and \$", ",", found["letters"])))
    yield from _comparisons(prose)


def _comparisons(prose: str) -> Iterator[str]:
    """As in "$x$ between $0$ and $1$" and "$x - y$ is positive"."""
    for subject in (each for each in _FORMULA.finditer(prose) if not re.search("[<>=]", each[1])):
        for pattern, relation in _COMPARED.items():
            found = pattern.match(prose, subject.end())
            values = [each.strip("$") for each in re.findall(r"\$[^$]+\$|\d+", found["values"])] if found else []
            is_new = values or not re.fullmatch(_LETTERS, subject[0])
            if found and is_new and len(values) == relation.count("{") - 1:
                yield relation.format(subject[1], *values)
