"""A property that a sentence supposes in words, as in "In zero field," where the declarations do not give it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from ...language.claims import Claim
from ...language.names import Declaration, Kind
from ..source.worded import without_relations
from .atoms import TexAtom
from .reader import Reader

Test = Callable[[Declaration], bool]


def _is_any_real(name: Declaration) -> bool:
    return name.kind is Kind.REAL and not name.bounds


def _is_any_array(name: Declaration) -> bool:
    return _is_any_real(name) and bool(name.shape)


def _is_square(name: Declaration) -> bool:
    return len(name.shape) == 2 and name.shape[0] == name.shape[1]


# Each with the names of which it would be news.
_PROPERTIES: dict[str, Test] = {
    r"(zero|vanishing|no|(absence of|without)( an?| any)?)( \w+)? (field|bias|threshold|coupling)": _is_any_real,
    r"(uniform|homogeneous)( \w+)? (field|bias|threshold|coupling)": _is_any_array,
    r"vanish(es)?\b(?! as)|zero \$|(is|are) zero|(positive|negative)( \w+){1,3} \$|(integers?|binary) \$": _is_any_real,
    r"off (the|all)( \w+)? (field|bias|coupling)": _is_any_real,
    r"unit temperature": lambda name: name.name in ("beta", "T"),
    r"(zero|vanishing) diagonal|no self-": lambda name: _is_square(name) and not name.zero_diagonal,
    r"symmetr(ic|y)": lambda name: _is_square(name) and not name.symmetric,
    r"(semi-?)?definite\b": lambda name: _is_square(name) and not name.definite,
    r"(anti|skew)-?symmetric|diagonal (matri|\$)|is diagonal|stochastic (matri|\$)|commut": _is_square,
    r"orthogonal|orthonormal|normali[sz]ed(?!( \w+)? (distr|prob|dens))|unit (norm|length|vector|sphere)|eigenvector": (
        lambda name: bool(name.shape) and name.kind is not Kind.SIMPLEX
    ),
    r"distinct|different (sites|units|indices|spins|\$)|off-diagonal": lambda name: name.states is not None,
    r"convex|concav": lambda name: name.kind is Kind.FUNCTION and not name.curvature,
    r"(in|de)creasing|monoton": lambda name: name.kind is Kind.FUNCTION and not name.increasing,
    r"independen(t(?! of)|ce)|uncorrelated|Markov(?! chain Monte)": lambda name: (
        name.is_law and len(name.arguments) > 1
    ),
    r"(^at|be) (the|an?|any|each|this) (\w+ )?"
    r"((fixed|stationary|saddle|critical)[ -]point|optimum|m(in|ax)im(um|i[sz]er)|solution|root)": (
        lambda name: name.kind is Kind.REAL
    ),
}
_SUPPOSING_CLAUSE = re.compile(
    r"\b(?:for|if|when|since|because|in|(?<![a-z$] )at|by|using|with(?:out)?|the(?= symmetry)|let|suppos\w+|assum\w+"
    r"|tak(?:e|ing)|consider|switch|turn)\b(?:[^,;:$]|\$[^$]*\$)*",
    re.IGNORECASE,
)


def doubt_properties(reader: Reader, sentences: Sequence[str], claim: Claim, near: TexAtom) -> None:
    for words, is_news in (found for each in sentences for found in _properties_in(each)):
        if any(is_news(name.declaration) for name in claim.used):
            reader.doubt(near, f'"{words}" states a hypothesis', "declare or assume it")


@lru_cache(maxsize=256)  # Every reading of a formula asks again.
def _properties_in(sentence: str) -> list[tuple[str, Test]]:
    """Words that stand for a relation are left to the reading that assumes it."""
    return [
        (found[0].strip("$ "), is_news)
        for clause in _SUPPOSING_CLAUSE.findall(without_relations(sentence))
        for words, is_news in _PROPERTIES.items()
        if (found := re.search(rf"(?<![a-z-])(?<!not )(?:{words})", clause, re.IGNORECASE))
    ]
