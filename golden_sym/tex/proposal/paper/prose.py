"""What the words and inline formulas around the displays say of a symbol."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import NamedTuple

from ...reading.atoms import Row, TexAtom, compact, find, is_alone_or_called, split, unwrapped, walk
from ...reading.naming import spellings
from ...reading.usage import neighbours
from ...source.sentences import SENTENCE_END
from ...vocabulary import CASES
from .facts import DENIED, SOME_STATES, inputs_in, stated_of
from .symbols import LAW_LETTERS, USUAL_INDICES, USUAL_SPINS, WEIGHTS, is_symbol, stated_values, stem


class Hint(NamedTuple):
    """`aspect` is what is told of the name, such as its values or its shape."""

    name: str
    aspect: str
    value: str


INLINE = re.compile(r"(?:(?<![\\$])|(?<=\\\\))\$((?:\\.|[^$\\]){1,400})\$|\\\((.{1,400}?)\\\)", re.DOTALL)
SPEAKS_OF_SPINS = re.compile(r"\bIsing|\b[Ss]pins?\b|\\pm ?1\b|\$\+1\$[^.]{1,40}\$-1\$")
SPEAKS_OF_HIDDEN_UNITS = re.compile(r"hidden|latent", re.IGNORECASE)
_SYMMETRIC = r"(?<![a-z-])(?<!replica )symmetric(?! (distrib|dens|law|interv|about|around|rand))"
ON_CONDITION = r"(iff?|when(ever)?|unless|requires?( that)?)[\s~]*$"
SPEAKS_OF_RINGS = re.compile(
    r"periodic|cyclic|\b(ring|circle|closed chain|PBC)|_\{[NnL] ?\+ ?1\} ?(=|\\equiv)", re.IGNORECASE
)
SPEAKS_OF_SYMMETRY = re.compile(_SYMMETRIC, re.IGNORECASE)
SPEAKS_OF_NO_DIAGONAL = re.compile(
    r"zero.{0,12}diagonal|diagonal.{0,20}zero|no self|to itself|_\{ii\}\s*=\s*0", re.IGNORECASE
)
SPEAKS_OF_COVARIANCES = re.compile(r"covariance|multivariate (normal|gaussian)|precision", re.IGNORECASE)
_STANDARD_NORMAL = r"standard (normal|gaussian)"
_FOREIGN = "foreign", "an operator or a complex number"
_OF_A_QUANTUM_MODEL = [Hint(name, *_FOREIGN) for name in ("H", "Hcal", "Hhat", "rho", "rhohat")]
_MATRIX_ELEMENT = re.compile(r"\\mid ?(\\hat)?[{ ]*H[} ]*\\mid|\|(\\hat)?\{?H\}?\|.{0,20}\\rangle")
_WORDS = {
    _SYMMETRIC: ("symmetric", "symmetric"),
    r"positive[ -]definite|(?<!cross.)(covariance|precision) matri": ("definite", "positive definite"),
    r"positive semi-?definite": ("definite", "positive semidefinite"),
    r"(zeros?|vanishing|null)( on (the|its))?( main)? diagonal": ("hollow", "zero diagonal"),
    r"no self-?\s?(connection|coupling|interaction)": ("hollow", "zero diagonal"),
    r"\bbinary|\bbits?\b": ("word", "bit"),
    r"\b(ising )?spins?\b(?![ -]glass)": ("word", "spin"),
    r"\b(real|negative)\b(?![ -](semi|def|phase|grad|stat|term|part|log|world|data|sample|space|time))": (
        "values",
        "real",
    ),
    r"\bpositive\b(?![ -](semi|def|phase|grad|stat|term|part))|temperature|\bvariance|standard deviation": (
        "values",
        "positive",
    ),
    r"\bPotts (spin|variable)": ("values", "integer in 1..q"),
    r"non-?negative": ("values", "nonnegative"),
    r"\bsubsets?\b|\bbatch|neighbo|\b(training|data|test|sample)[ -]?(set|data)": ("subset", "subset"),
    r"\b(set|collection) of( \w+){1,3} (with|such|whose|that|which|having|satisfying)\b": ("subset", "subset"),
    r"one-hot|\b1-of-": (SOME_STATES, "is one-hot"),
    r"(magnetic|external) field": ("field", "field"),
    r"(?<!a )sigmoid|logistic": ("function", "sigmoid"),
    r"hyperbolic|\btanh|relu|rectif|softplus|softmax|potential|langevin": ("other function", "other function"),
    r"\brandom|\bnoise|fluctuat|(is|are) (gaussian|normally|i\.?i\.?d)": ("random", "random"),
    _STANDARD_NORMAL: ("law", "normal"),
    r"\bfunctions?\b": ("varies", "varies"),
    r"\bmatri(x|ces)": ("rank", "2"),
    r"\b(covariance|jacobian|hessian)\b(?! det)": ("rank if a capital", "2"),
    r"\b(probability )?density\b(?! (matrix|operator|of))": ("density", "density"),
    r"\bvectors?\b": ("rank", "1"),
    r"(?<!transition )\boperators?\b|imaginary": _FOREIGN,
    r"\bcomplex\b(?![ -](?!num|val|var|conj|plane|param|field|ampl|matri|vec)[a-z])": _FOREIGN,
}
_WEIGHTS = r"(weights|couplings|synapses|connections|interactions|(weight|coupling|synaptic) matrix)"
_OF_THE_WEIGHTS = {
    re.compile(rf"(?<![a-z-])symmetric {_WEIGHTS}|{_WEIGHTS} (are|is|being) symmetric"): ("symmetric", "symmetric"),
    re.compile(r"(no|without) self-?\s?(connection|coupling|interaction)"): ("hollow", "zero diagonal"),
}
_IN_WORDS_ALONE = {
    re.compile(
        r"\b(drop|relax|break|abandon|without|give up)\w* (the |this )?(\w+ of )?symmetry(?! break)"
        rf"|((\ba|\bnon-?)symmetric|\bdirected) ({_WEIGHTS}|network)"
        rf"|{_WEIGHTS} (are|is) (not |no longer |not necessarily |a)symmetric",
        re.IGNORECASE,
    ): [Hint(name, "symmetric", DENIED) for name in WEIGHTS],
    re.compile(r"\bdensity (matrix|operator)|\bPauli (matri|operator|spin)"): _OF_A_QUANTUM_MODEL,
    re.compile(r"spherical constraint|\bspins\b[^.,]{0,20}\bare( now)? (real|continuous)\b"): [
        Hint(name, "values", "real") for name in USUAL_SPINS
    ],
    re.compile(r"Rademacher (random )?(patterns|vectors|memories)"): [Hint("xi", "values", "spin")],
    re.compile(r"\b[Ss]pin-(1|one)\b(?!\s*[/-]|\s*half)|\bBlume"): [
        Hint(name, "values", "integer in -1..1") for name in ("s", "S", "sigma")
    ],
}
_COUNTED = {"replicas": ("a", "b", "alpha", "gamma"), "patterns": ("mu", "nu"), "memories": ("mu", "nu")}
_ADJECTIVES = r"[\s~]+(?:(?!(?:of|and|in|with|the|is|are|for|to)\b)[\w-]+[\s~]+){0,2}"
_COUNTED_NOUN = re.compile(rf"{_ADJECTIVES}({'|'.join(_COUNTED)})\b")
_COUNT_OF_UNITS = re.compile(rf"\$([A-Za-z])\${_ADJECTIVES}(?:units|neurons|spins|nodes|sites)[\s~,]*$")
_SPINS_TAKE_VALUES = re.compile(r"\bspins? (can )?takes? (on )?(the )?values( in| from)?[\s~]*$")
_CONTRASTED = re.compile(
    r"\b(rather than|instead of|as opposed to)( the( \w+){1,2})?[\s~]+$|\b(unlike|in contrast to)[\w\s]+, where[\s~]+$",
    re.IGNORECASE,
)
IN_SOME_CASES = re.compile(r",?\s*((for|if|when|on|between)\s+(?!all|each|every|any|\$)|with probability)")
_SET_ASIDE = re.compile(r"\bnot (be )?(consider|treat|discuss|stud)|\bfuture\b|\belsewhere\b|\bbeyond\b")
_TAKES_VALUES = re.compile(
    r"\s*(?:(?:can|may|now|only|that|which)\s+)*(?:takes?|taking|assumes?|has|have|with|is|are|be)\s+"
    r"(?:(?:on|only|the|two|three|binary|values?|in|of|from|set|either|equal|to)\s+)*((?:[^.;$]|\$[^$]*\$){1,60})"
)
_NUMBERS = re.compile(r"(?:\\pm|[+-])?\s*\d+")
_LIST_OF_NUMBERS = re.compile(r"(?:\\pm|\\[{}]|\\left|\\right|[\s\d$,+-]|\b(?:or|and)\b)+(?![\w\\/^])")
_OF_A_RANGE = re.compile(r"\b(between|rang|continu|saturat|limit|extreme)")
_REAL_VALUES = re.compile(r"(an?y? )?(real\b|continuous|graded|analog)")
_BY_VALUES = {frozenset({-1, 1}): "spin", frozenset({0, 1}): "bit", frozenset({-1, 0, 1}): "integer in -1..1"}
_NOT_SUPPOSED = re.compile(
    r"(\bnot|n't|\bno longer|\bwithout|\bnever|\bdrop\w*|\brelax\w*|\bviolat\w+)\s+(?!only)"
    r"((assum|requir|impos|demand|need|necessar|hav|satisf|suppos|set|condition|constraint|restriction|symmetry)\w*\s+"
    r"|(the|that|to)\s+)+$"
)
_ONE_SIDED = ("positive", "nonnegative", "nonzero")
_ONE_CASE = re.compile(r"\b(for|if|when(ever)?|case( of)?)[\s~]*$", re.IGNORECASE)
_IF = re.compile(r"\b(if|when(ever)?|suppose)\b[^.,;]*$", re.IGNORECASE)
_BEFORE = re.compile(r"(?:[A-Za-z-]+[\s~]+){1,3}$")
_EARLIER_MEMBERS = re.compile(r"(?:(?<=vectors )|(?<=matrices ))(\$[^$]{1,20}\$(,| and|, and)\s+)+$")
_AFTER = re.compile(
    r"(?:\s*(?:is|are|be|denotes?|being)|\s*and\s*\$[^$]{1,20}\$\s*(?:are|be)|(?:,\s*\$\w\$)?\s+(?=matrices))\b"
    r"(?:[^.,;$]|\$\w\s*\\times\s*\w\$){1,70}"
)
_SHAPE = re.compile(r"\$([A-Za-z])\s*\\times\s*([A-Za-z])\$")
_SHAPE_BEFORE = re.compile(_SHAPE.pattern + r"(?:[\s~]+[\w-]+){0,2}[\s~]+matrix[\s~]*$")
_LINE_BEFORE = re.compile(
    r"\b(row|column)s?(?!\s+vec)(\s+of\s+\$[^$]+\$)?(\s+(is|are|the|given|by|vectors?|patterns))*[\s~]*$"
)
_LINE_AFTER = re.compile(r"\s*(?:is|be|denotes?|are|as|in)\s+(?:the|its|a)?\s*(?:\S+th\s+)?(row|column)s?\b(?!\s+vec)")
_OF_THE_DATA = re.compile(r"\b(data|empirical|true)( \w+){0,2} (law|distribution|density)( is)?,?[\s~]*$")
_IS_OF_THE_DATA = re.compile(r"\s*(is|be|denotes?|being)\b[^.,;$]{0,40}\b(data|empirical|training)")
_IS_A_FUNCTION_OF = re.compile(r"\s*(?:is|be)\s+(?:\w+\s+){1,3}function\s+of\s+\$\\?([A-Za-z]+)\$")
_VARIES = re.compile(r"\s*(?:(?:also|now|itself)\s+)?(depends on|evolves|varies|changes (with|in|over))\b")
_OF_EITHER_SIGN = re.compile(r"\s*(?:may|can)\s+(have|take|be of|be)\s+(either sign|any sign|both signs|negative)")
_ONE_HALF = re.compile(r"(\\\{)?\\pm(1/2|\\frac\{1\}\{2\})(\\\})?")
_CONSEQUENCE = re.compile(r",\s*then\s*$")
_DENIAL = re.compile(r"\b(not|non|no longer|need|necessarily|unless|were)\b(?!-?neg)|n't")
_NO_SYMMETRY = re.compile(r"(not|no longer|not necessarily) symmetric|(\ba|non-?)symmetric|cross.covariance")
_AFTER_AN_ENTRY = re.compile(r"_\{i,?j\}\$\s+and\s*$")
_ARE_UNRELATED = re.compile(r"\s*(are|may be|can be)( \w+)? (independent|uncorrelated|different|unequal)|\s*need not")
_LINK_WORDS = re.compile(r".*\b(of|and|or|in|on|at|to|by|for|with|where|if|is|are|over|that|from)\b", re.DOTALL)


def _name(atom: TexAtom) -> str:
    is_entry = all(stem(each) in USUAL_INDICES for each in atom.sub if each.is_name)
    return stem(atom) if is_entry and not compact(atom.sub).isdigit() else (spellings(atom.but(sup=())) or [""])[0]


def _subjects(row: Row) -> list[TexAtom]:
    pieces = split(row, [","])
    is_list = all(piece and is_symbol(piece[0]) and is_alone_or_called(piece) for piece in pieces)
    return [piece[0] for piece in pieces] if is_list else []


def hints(row: Row, before: str, after: str) -> Iterator[Hint]:
    """Those of one formula, with the prose on either side of it."""
    at = find(row, ("=", r"\in", ">", "<", r"\ge", r"\ne", r"\equiv", ":=", r"\subset", r"\subseteq", r"\sim"))
    subjects = _subjects(row[:at])
    leading, trailing = _BEFORE.search(_EARLIER_MEMBERS.sub("", before[-60:])), _AFTER.match(after)
    words = (_LINK_WORDS.sub("", leading[0]) if leading else "") + (trailing[0] if trailing else "")
    words = "" if _CONSEQUENCE.search(before) else words
    yield from (*_of_a_tuple(row), *_of_normal_laws(row), *_of_what_is_counted(row, after))
    if row and row[0].text in (r"\{", r"\pm") and _SPINS_TAKE_VALUES.search(before):
        values = _named_values(compact(row)) if _LIST_OF_NUMBERS.fullmatch(compact(row)) else ""
        yield from (Hint(name, "values", values) for name in USUAL_SPINS if values)
    if len(row) == 2 and row[0].text in LAW_LETTERS and row[1].text == "(":
        yield from (Hint(stem(atom), "drawn", "drawn") for atom in row[1].inside[:1])
    for atom in subjects:
        stated = stated_of(atom, row[at:]) if at else _in_the_words_after(row, after)
        for aspect, value in _as_meant(stated, before):
            is_a_sign = value in _ONE_SIDED or compact(row[at:]) == "<0"
            yield Hint(_name(atom), "sign" if is_a_sign and _is_a_number(atom) else aspect, value)
        if shape := (trailing and _SHAPE.search(trailing[0])) or _SHAPE_BEFORE.search(before):
            yield Hint(_name(atom), "shape", ",".join(shape.groups()))
        if re.search(_STANDARD_NORMAL, words, re.IGNORECASE) and not _DENIAL.search(words):
            yield Hint(_name(atom), "moments", "0;1")
        if at and _ONE_HALF.fullmatch(compact(row[at + 1 :])):
            yield Hint(_name(atom), "foreign", "a spin of one half; write it with the values 1 and -1")
        if len(atom.sub) == 1 and (count := _COUNT_OF_UNITS.search(before)):
            yield Hint(stem(atom), "count", count[1])
        if at and atom.sub and (values := _with_the_other_value(row, before)):
            yield Hint(_name(atom), "values", values)
        if atom.sub and (line := _line_of_a_matrix(atom, before, after)):
            yield Hint(atom.text, "line", line)
        if atom.text in LAW_LETTERS and not at and (_OF_THE_DATA.search(before) or _IS_OF_THE_DATA.match(after)):
            yield Hint(_name(atom), "data", "data")
        are_unrelated = _AFTER_AN_ENTRY.search(before) and _ARE_UNRELATED.match(after)
        if are_unrelated or _NO_SYMMETRY.search(words) or _is_a_part(atom):
            yield from (Hint(_name(atom), aspect, DENIED) for aspect in ("symmetric", "hollow"))
        yield from () if _DENIAL.search(words) else _in_the_words(atom, words, before)


def _line_of_a_matrix(vector: TexAtom, before: str, after: str) -> str:
    """`row` or `column`, if the sentence calls it one and names its capital, with no transpose or power."""
    if not (found := _LINE_BEFORE.search(before) or _LINE_AFTER.match(after)):
        return ""
    sentence = SENTENCE_END.split(before)[-1] + SENTENCE_END.split(after)[0]
    scripts = re.findall(rf"(?<![A-Za-z]){re.escape(vector.text.upper())}(?![A-Za-z])\}}?([\^']?)", sentence)
    return found[1] if scripts and not any(scripts) else ""


def _in_the_words(atom: TexAtom, words: str, before: str) -> Iterator[Hint]:
    """ "If $x_j$ is positive" speaks of one case."""
    if _IF.search(before):
        words = re.sub(r"\b(is|are) (positive|negative)\b(?![ -](semi|def))", "", words)
    for pattern, (aspect, value) in _WORDS.items():
        is_of_the_whole = aspect != "rank" or not atom.sub or compact(atom.sub).isdigit()
        is_of_the_whole &= aspect != "symmetric" or not _is_a_part(atom)
        if is_of_the_whole and re.search(pattern, words, re.IGNORECASE):
            name = stem(atom) if (aspect, value) == ("rank", "2") else _name(atom)
            yield Hint(name, "sign" if value in _ONE_SIDED and _is_a_number(atom) else aspect, value)


def _is_a_part(matrix: TexAtom) -> bool:
    """Whoever writes `J^S` or `J^A` has a J that is not symmetric."""
    return matrix.text in WEIGHTS and compact(matrix.sup) in ("S", "A", "sym", "asym")


def _is_a_number(atom: TexAtom) -> bool:
    """Its sign says nothing of an array with the same letter."""
    return not (atom.sub or atom.font == "bold")


def _of_what_is_counted(row: Row, after: str) -> Iterator[Hint]:
    """ "$P$ patterns" ends the indices that patterns usually have."""
    if len(row) == 1 and is_symbol(row[0]) and not row[0].has_scripts and (found := _COUNTED_NOUN.match(after)):
        yield from (Hint(index, "last", stem(row[0])) for index in _COUNTED[found[1]])


def _of_a_tuple(row: Row) -> Iterator[Hint]:
    """`(v, h) \\in \\{0, 1\\}^{m+n}`, or with a set for each."""
    if not (row[2:] and row[0].text == "(" and row[1].text == r"\in"):
        return
    members, sets = _subjects(row[0].inside), split(row[2:], [r"\times"])
    if members[1:] and len(sets) in (1, len(members)):
        pairs = zip(members, map(stated_values, cycle(sets)), strict=False)
        yield from (Hint(_name(atom), "values", values) for atom, values in pairs if values)


def _of_normal_laws(row: Row) -> Iterator[Hint]:
    """The capital that is the covariance or the precision of a normal law, should it be a matrix."""
    for name, bracket in neighbours(row):
        *_, last = (
            split(bracket.inside, [","]) if bracket and name.text == "N" and find(bracket.inside, [","]) else [()]
        )
        if len(last) == 1 and is_symbol(last[0]) and compact(last[0].sup) in ("", "-1") and stem(last[0])[0].isupper():
            yield Hint(_name(last[0]), "covariance", "positive definite")


def hints_of_a_membership(row: Row) -> list[Hint]:
    """The shape that ends `M = [m_1, \\dots, m_N] \\in \\mathbb R^{d \\times N}`."""
    at = find(row, [r"\in"])
    is_of_a_name = at and row[1].text in ("=", ":=") and not row[0].has_scripts and find(row, (",", r"\forall")) is None
    return [hint for hint in hints((row[0], *row[at:]), "", "") if hint.aspect == "shape"] if is_of_a_name else []


def hints_of_sums(row: Row) -> Iterator[Hint]:
    """The set of `\\sum_{s \\in \\Omega}`, whose members the prose may give."""
    scripts = (atom.sub for atom in walk(row) if atom.text == r"\sum")
    return (hint for script in scripts for hint in hints(script, "", "") if hint.aspect == "set")


def hints_of_cases(row: Row) -> Iterator[Hint]:
    """A name has no other values than the two for which `cases` give one."""
    for grid in (atom for atom in walk(row) if atom.text == CASES and len(atom.parts) == 2):
        conditions = [unwrapped(tuple(each for each in line[-1].inside if not each.is_upright)) for line in grid.parts]
        are_settings = all(
            find(each, ["="]) == 1 and compact(each[:1]) == compact(conditions[0][:1]) for each in conditions
        )
        values = are_settings and stated_values(
            (*conditions[0][2:], grid.bare().but(text=",", parts=()), *conditions[1][2:])
        )
        if values and is_symbol(conditions[0][0]):
            yield Hint(_name(conditions[0][0]), "values", values)


def hints_of_operators(row: Row) -> list[Hint]:
    """In a section that writes `\\sigma_i^z` or `\\langle v | H | v \\rangle`, the energy is no number."""
    has_a_pauli_matrix = any(atom.text == r"\sigma" and compact(atom.sup) in ("x", "z") for atom in walk(row))
    return _OF_A_QUANTUM_MODEL if has_a_pauli_matrix or _MATRIX_ELEMENT.search(compact(row)) else []


def is_denied(before: str) -> bool:
    """Whether the formula after these words is one that the paper does not suppose."""
    return bool(_NOT_SUPPOSED.search(before) or _CONTRASTED.search(before))


def _as_meant(stated: Iterable[tuple[str, str]], before: str) -> Iterator[tuple[str, str]]:
    """A sign that is given for one case, as in "For $h > 0$,", holds in its sentence alone."""
    for aspect, value in stated:
        if is_denied(before):
            yield from [(aspect, DENIED)] * (aspect in ("symmetric", "hollow"))
        elif not (_ONE_CASE.search(before) and value in _ONE_SIDED):
            yield aspect, value


def _in_the_words_after(row: Row, after: str) -> Iterator[tuple[str, str]]:
    """ "$h_j$ takes the values $0$ and $1$", and "$m(\\beta)$"."""
    if len(row) == 2 and row[1].text == "(":
        yield from inputs_in(row[1])
    if function := _IS_A_FUNCTION_OF.match(after):
        yield "inputs", function[1]
    if _VARIES.match(after):
        yield "varies", "varies"
    if _OF_EITHER_SIGN.match(after):
        yield "values", "real"
    if (found := _TAKES_VALUES.match(after)) is None:
        return
    if (listed := _LIST_OF_NUMBERS.match(found[1])) and (values := _named_values(listed[0])):
        yield "values", values
    elif _REAL_VALUES.match(found[1]):
        yield "values", "real"


def _named_values(text: str) -> str:
    numbers = ["".join(each.split()) for each in _NUMBERS.findall(text)]
    return _BY_VALUES.get(frozenset(int(each.replace(r"\pm", sign)) for each in numbers for sign in "+-"), "")


def _with_the_other_value(row: Row, before: str) -> str:
    """ "firing ($s_i = 1$) or silent ($s_i = 0$)"."""
    name, *value = map(compact, split(row, ["="]))
    sentence = SENTENCE_END.split(before)[-1]
    earlier = re.search(rf"\${re.escape(name)}=([+-]?\d)\$\)?,?or[^$]*$", "".join(sentence.split()))
    is_a_pair = earlier and _NUMBERS.fullmatch("=".join(value)) and not _OF_A_RANGE.search(sentence)
    return _named_values(f"{earlier[1]},{value[0]}") if earlier and is_a_pair else ""


def affirms(prose: str, pattern: re.Pattern[str]) -> bool:
    """Whether the pattern stands somewhere with no denial before it."""
    contexts = (prose[max(0, found.start() - 30) : found.end()] for found in pattern.finditer(prose))
    return not all(map(_DENIAL.search, contexts))


def hints_in_words(prose: str) -> Iterator[Hint]:
    """What a sentence says of the weights without naming them."""
    for pattern, told in _OF_THE_WEIGHTS.items():
        if affirms(prose, pattern):
            yield from (Hint(name, *told) for name in WEIGHTS)
    for pattern, meant in _IN_WORDS_ALONE.items():
        yield from (
            meant if any(pattern.search(each) and not _SET_ASIDE.search(each) for each in prose.split(". ")) else ()
        )
