"""Guesses at what some spellings mean, which a marked display would have to state."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, is_alone_or_called, outside, split, walk
from ...reading.clauses import CONDITION_WORDS, EQUALS, EQUATION_NUMBER, LINKS
from ...reading.cleaning import Gap
from ...reading.derivatives import is_d
from ...reading.layout import as_word, layout
from ...reading.usage import is_operator, neighbours
from ...source.tokens import Token, moved, tokenize
from ...vocabulary import GRIDS, SEPARATORS, SIGNS
from .symbols import (
    LAW_LETTERS,
    ONE_NAME,
    SAMPLED,
    Occurrence,
    bound_letters,
    is_plain_letter,
    is_symbol,
    stem,
    subscripts,
    summed_letters,
)

_WORDS = re.compile(
    r"ln|log|exp|(sin|cos|tan)h?|(ar|arc)?(sin|cos|tan|cot)h|sech|csch|[Ss]gn|[Ss]ign|erfc?|det|diag|[Tt]r(ace)?|[Vv]ar"
    r"|[Cc]ov|KL|max|min|softmax|softplus|sigmoid|sigm?|logit|lse"
)
_ALWAYS_WORDS = re.compile("[Cc]onst(ant)?|arg(max|min)")
_END_MARKS = (r"\checkmark", r"\qed", r"\square", r"\blacksquare", r"\Box")
_SPELLED_OUT = str.maketrans({"'": "prime", "*": "star", "+": "p", "-": "m", ":": "to", "<": "before", ">": "after"})
_ENVIRONMENT = re.compile(r"(\\(?:begin|end)\{\w+\})")  # one token, as the scanner gives it
_FACTOR = "a factor"
_COMMENT = re.compile(r"(?!Const)[A-Z][a-z]{3,}( [\w-]+)*")
ALONE = "alone"  # ends the name of a number that has the letter of an array
_RANKS = (ALONE, "vector", "matrix")
_NO_VALUE = ("states", "index")


def everywhere(row: Row, change: Callable[[Row], Row]) -> Row:
    def inside(atom: TexAtom) -> TexAtom:
        if not (atom.parts or atom.sup or atom.sub):
            return atom
        is_of_cells = atom.text in GRIDS
        parts = tuple(tuple(map(inside, part)) if is_of_cells else everywhere(part, change) for part in atom.parts)
        return atom.but(parts=parts, sub=everywhere(atom.sub, change), sup=everywhere(atom.sup, change))

    return change(tuple(map(inside, row)))


def rows_in(row: Row) -> Iterator[Row]:
    """The row, and each row that it holds outside scripts."""
    if row:
        yield row
    for atom in row:
        for part in (*atom.parts, atom.sup if atom.text == "e" else ()):
            yield from rows_in(part)


def each_atom(row: Row, change: Callable[[TexAtom], TexAtom]) -> Row:
    return everywhere(row, lambda part: tuple(map(change, part)))


def renamed(row: Row, letters: Mapping[str, str]) -> Row:
    return each_atom(row, lambda atom: atom.but(text=letters.get(atom.text, atom.text)))


def formula_tokens(text: str, place: Token) -> list[Token]:
    pieces = enumerate(_ENVIRONMENT.split(text))
    return moved(
        [token for at, piece in pieces for token in (place.respelled(piece) if at % 2 else tokenize(piece))], place
    )


def template(text: str, near: TexAtom, **blanks: Row) -> Row:
    """The formula, with each blank such as `\\mathrm{body}` filled in. Scripts on a blank go to its last atom."""

    def filled(row: Row) -> Row:
        return tuple(each for atom in row for each in (_put(atom, blanks[atom.text]) if _is_blank(atom) else (atom,)))

    def _is_blank(atom: TexAtom) -> bool:
        return atom.is_upright and atom.text in blanks

    first, *rest = everywhere(layout(formula_tokens(text, near.token)), filled)
    return first.but(gap=near.gap), *rest


def as_a_factor(row: Row, near: TexAtom, power: Row = ()) -> TexAtom:
    """The row in a bracket that `with_dots` keeps from being the argument of what stands before it."""
    return TexAtom("(", near.token, near.gap, (row,), sup=power, label=_FACTOR)


def with_dots(row: Row) -> Row:
    spelled: list[TexAtom] = []
    for atom in row:
        if (
            atom.label == _FACTOR
            and spelled
            and is_symbol(spelled[-1])
            and not (is_d(spelled[-1]) or is_operator(spelled[-1]))
        ):
            spelled.append(TexAtom(r"\cdot", atom.token))
        spelled.append(atom.but(label="") if atom.label == _FACTOR else atom)
    return tuple(spelled)


def _put(blank: TexAtom, row: Row) -> Row:
    scripted = (atom.but(sub=blank.sub or atom.sub, sup=blank.sup or atom.sup) for atom in row[-1:])
    return *row[:-1], *scripted


def as_one_name(atom: TexAtom, name: str) -> TexAtom:
    return atom.but(text=name, font="bold" if atom.font == "bold" else "", accent="", label=ONE_NAME)


def spelled_out(script: Row) -> str:
    return re.sub(r"\W", "", compact(script).translate(_SPELLED_OUT))


def kept_apart(row: Row, uses: Sequence[Occurrence], labelled: Mapping[Token, str]) -> Row:
    """Where a letter has two ranks, as `x` and `x_i` or `y` and `\\mathbf y`, the lower one is a name of its own.

    So is a letter with a superscript that stands nowhere else.
    """
    ranks: dict[str, int] = defaultdict(int)
    for use in uses:
        ranks[use.name] = max(ranks[use.name], len(use.indices) + use.is_bold)
    moved = {use.name for use in uses if use.within == "bottom"}  # Their namesakes may be made of them.
    lower = {
        use.atom.token: len(use.indices) + use.is_bold
        for use in uses
        if len(use.indices) + use.is_bold < ranks[use.name] and use.within not in _NO_VALUE
        if (not use.is_bold or use.indices) and use.name not in moved
    }
    elsewhere = {use.name for use in uses if use.within not in ("raised", "script")}
    labels = {use.atom.text for use in uses if use.within == "raised" and use.name not in elsewhere}

    def named(atom: TexAtom) -> TexAtom:
        if atom.text == "e" and atom.sup and not (atom.sub or atom.font):
            return atom.but(font="roman")
        if is_symbol(atom) and atom.sub and atom.token in labelled:
            return as_one_name(atom.but(sub=(), primes=0), labelled[atom.token])
        if is_symbol(atom) and len(atom.sup) == 1 and atom.sup[0].text in labels:
            return as_one_name(atom.but(sup=()), f"{stem(atom)}_{stem(atom.sup[0])}")
        if is_symbol(atom) and atom.token in lower:
            return as_one_name(atom, f"{stem(atom)}_{_RANKS[min(lower[atom.token], 2)]}")
        return atom

    return each_atom(row, named)


def samples_apart(uses: Sequence[Occurrence]) -> Callable[[Row], Row] | None:
    """Beside a state `s_i`, the samples `s_i^\\mu` are an array of their own."""
    raised = [use for use in uses if use.atom.sup and len(use.indices) == 1 + bool(use.atom.sub) and use.indices[0]]
    raised = [use for use in raised if len(subscripts(use.atom)) < 2]
    with_entries = {use.name for use in uses if use.atom.sub and use.indices}
    bare = [use for use in uses if not use.atom.sup or (use.is_transposed and not use.indices)]
    wholes = {use.name for use in bare if use.within == "states" or use.is_transposed}
    with_entries |= {use.name for use in raised if use.name in wholes and use.atom.sup[0].text == "("}
    raised = [use for use in raised if use.is_bold or use.name in with_entries]
    plain = {use.name for use in bare if len(use.indices) == 1 or use.within == "states"}
    plain |= {use.name for use in bare if use.is_bold or use.is_transposed} - {"xi"}
    # A sum over s with no other plain s runs over the raised ones.
    plain &= {use.name for use in bare if use.within != "states"}
    sampled = {
        (use.atom.text, compact(use.atom.sup))
        for use in raised
        if use.name in plain and use.indices[0] and use.indices[0].binder
    }

    return partial(_with_samples, sampled) if sampled else None


def _with_samples(sampled: set[tuple[str, str]], row: Row) -> Row:
    """Where a letter is always raised, a sum over it runs over the raised ones, as over replicas."""
    held = {(atom.text, compact(atom.sup)) for atom in outside(row)}
    always = {letter for letter, _ in sampled & held} - {letter for letter, _ in held - sampled}

    def named(atom: TexAtom) -> TexAtom:
        is_sampled = (atom.text, compact(atom.sup)) in sampled or atom.text in always
        whole = atom.but(font="bold") if atom.sup and not atom.sub else atom
        return as_one_name(whole, stem(atom) + SAMPLED) if is_sampled else atom

    return each_atom(row, named)


def with_both_listed(sign: TexAtom) -> TexAtom:
    """`\\sum_{i \\ne j}` as `\\sum_{i, j : i \\ne j}`, which binds both under any letters and beside a free j."""
    if sign.text not in (r"\sum", r"\prod") or compact(sign.sub) not in (r"i\nej", "i<j", "j>i"):
        return sign
    comma, colon = (TexAtom(text, sign.token) for text in ",:")
    return sign.but(sub=(sign.sub[0], comma, sign.sub[2], colon, *sign.sub))


def with_words(row: Row) -> Row:
    """With italic letters that spell `sgn` or "where" as that word, and a typed number or comment set apart."""
    row = row[:-1] if row and row[-1].text in _END_MARKS else row
    is_numbered = row[2:] and row[-1].gap >= Gap.WORD and EQUATION_NUMBER.fullmatch(compact(row[-1:]))
    row = (*row[:-1], row[-1].but(gap=Gap.WIDE)) if is_numbered else row
    ends = (after is None or after.text in ("\\\\", r"\label") for after in (*row[1:], None))
    apart = (
        atom.but(gap=Gap.WIDE) if is_last and _is_a_comment(atom) else atom
        for atom, is_last in zip(row, ends, strict=False)
    )
    return everywhere(tuple(apart), _joined)


def _is_a_comment(atom: TexAtom) -> bool:
    return (
        atom.font == "text" and bool(_COMMENT.fullmatch(atom.text)) and atom.gap > Gap.SOURCE and not atom.has_scripts
    )


def _without_braces(atom: TexAtom) -> TexAtom:
    """`\\mathop{argmax}_x`."""
    is_a_word = atom.text == "{" and _ALWAYS_WORDS.fullmatch(compact(atom.inside))
    return atom.but(text=compact(atom.inside), parts=(), font="roman") if is_a_word else atom


def _joined(row: Row) -> Row:
    runs: list[Row] = []
    for atom in map(_without_braces, row):
        last = runs[-1][-1] if runs else None
        touches = last and is_plain_letter(last) and is_plain_letter(atom) and not (atom.gap or last.has_scripts)
        runs[-1:] = [(*runs[-1], atom)] if touches else [*runs[-1:], (atom,)]
    joined: list[TexAtom] = []
    for run, following in zip(runs, [*runs[1:], ()], strict=False):
        word = "".join(atom.text for atom in run)
        is_applied = bool(following) and (len(word) > 2 or word == "ln" or following[0].text in BRACKETS)
        is_prose = run[0].gap >= Gap.THIN and CONDITION_WORDS.fullmatch(word)
        is_a_word = bool(_ALWAYS_WORDS.fullmatch(word)) or (is_applied and (is_prose or _WORDS.fullmatch(word)))
        joined += as_word(run) if run[1:] and is_a_word else run
    return tuple(joined)


def timed_variates(rows: Sequence[Row], is_bold: bool) -> set[str]:
    """The x of `p(x_t | x_{t-1})`, where each subscript makes a variable of its own."""
    atoms = [atom for row in rows for atom in walk(row)]
    calls = (bracket for row in rows for name, bracket in neighbours(row) if bracket and name.text in LAW_LETTERS)
    listed = {
        part[0].text for each in calls for part in split(each.inside, SEPARATORS) if len(part) == 1 and part[0].sub
    }
    bound = {letter for row in rows for letter in bound_letters(row)}

    def is_apart(letter: str) -> bool:
        scripts = [atom.sub for atom in atoms if atom.text == letter]
        are_whole = {find(script, (":", "<", r"\le")) is not None for script in scripts}
        is_summed = any(stem(atom) in bound for script in scripts for atom in script if is_symbol(atom))
        are_distinct = are_whole == {False} or len(set(map(compact, scripts))) == 1
        return (is_bold or all(scripts)) and are_distinct and not is_summed

    return set(filter(is_apart, listed))


def with_variates(row: Row, letters: Container[str]) -> Row:
    def named(atom: TexAtom) -> TexAtom:
        if atom.text not in letters or not atom.sub:
            return atom
        return as_one_name(atom.but(sub=(), font=""), f"{stem(atom)}_{spelled_out(atom.sub)}")

    return each_atom(row, named) if letters else row


def normalised(row: Row, variables: Sequence[tuple[TexAtom, bool]]) -> Row:
    """`p(x) = f / \\sum_x f` for `p(x) \\propto f`. Each variable comes with whether it is a state."""
    blank = TexAtom("", row[2].token)
    total: Row = (blank.but(text="(", parts=(row[3:],)),)
    for atom, is_state in reversed(variables):
        is_summed = is_state or atom.font == "bold"
        total = (
            (blank.but(text=r"\sum", sub=(atom,)), *total)
            if is_summed
            else (blank.but(text=r"\int"), *total, blank.but(text="d", gap=Gap.THIN), atom.but(gap=Gap.NONE))
        )
    return *row[:2], blank.but(text="="), blank.but(text=r"\frac", parts=(row[3:], total))


def total_weight(law: Row) -> Row:
    """`Z = \\sum_x f`, from a law that `normalised` has written."""
    return template(r"Z = \mathrm{total}", law[0], total=law[-1].parts[1])


def normaliser(law: Row) -> Row | None:
    """`Z = \\sum_s w`, from `P(s) = \\frac{w}{Z}` or `\\frac1Z w`."""
    left, right, *_ = [*split(law, LINKS), ()]
    if not (right and right[0].text == r"\frac") or len(left) != 2 or find(right, SIGNS) is not None:
        return None
    (top, bottom), rest = right[0].parts, right[1:]
    states = split(split(left[1].inside, [";"])[0], [","])
    if not (bottom and bottom[0].text == "Z" and is_alone_or_called(bottom)) or any(len(each) != 1 for each in states):
        return None
    signs = tuple(TexAtom(r"\sum", bottom[0].token, sub=(each[0].but(font="bold"),)) for each in states)
    weight = rest if compact(top) == "1" else (*top, *rest)
    return template(r"\mathrm{name} = \mathrm{total}", bottom[0], name=bottom, total=(*signs, *weight))


def is_a_new_coupling(atom: TexAtom) -> bool:
    """The dual `K^*` or the renormalised `K'`, which is given by an equation in it."""
    is_marked = compact(atom.sup) == "*" or bool(atom.primes) or atom.accent == "tilde"
    return atom.text in ("K", "L", "J", r"\beta") and is_marked and not atom.sub


def with_new_coupling_first(equation: Row) -> Row:
    """`\\tanh K = e^{-2K^*}` is as much about `K^*` as with its sides exchanged."""
    left, right, *more = [*split(equation, EQUALS), ()]
    is_behind = any(map(is_a_new_coupling, walk(right))) and not any(map(is_a_new_coupling, walk(left)))
    is_of_couplings = is_behind and left[1:] and all(atom.text in "KLJe" for atom in walk(equation) if is_symbol(atom))
    return (*right, equation[len(left)], *left) if is_of_couplings and not any(more) else equation


def _inverted(side: Row) -> TexAtom | None:
    """The name in `\\Sigma^{-1}` and in `\\frac1{\\sigma^2}`."""
    if len(side) == 1 and is_symbol(side[0]) and compact(side[0].sup) == "-1":
        return side[0].but(sup=())
    top, bottom = side[0].parts if len(side) == 1 and side[0].text == r"\frac" else ((), ())
    return bottom[0] if compact(top) == "1" and len(bottom) == 1 and is_symbol(bottom[0]) else None


def is_of_an_inverse(equation: Row) -> bool:
    return _inverted(split(equation, LINKS)[0]) is not None


def solved(row: Row) -> Row | None:
    """`-E = A`, `\\beta F = A`, `\\ln Z = A`, `C^{-1} = A` and `e^{-2K^*} = A`, each as a definition of its name."""
    left, right, *more = [*split(row, LINKS), ()]
    if len(left) == 1 and left[0].text == "e" and right and not any(more) and row[1].text in EQUALS:
        return solved((*left[0].sup, row[1], *template(r"\ln(\mathrm{value})", row[1], value=right)))
    if (inverted := _inverted(left)) and right and not any(more) and row[1].text in EQUALS:
        text = r"\frac1{\mathrm{value}}" if left[0].parts else r"(\mathrm{value})^{-1}"
        return inverted, row[1], *template(text, row[1], value=right)
    at = max((at for at, atom in enumerate(left) if is_symbol(atom)), default=0)
    before, name = compact(left[:at]), left[at:]
    if any(more) or not (right and at and row[len(left)].text in EQUALS and is_alone_or_called(name)):
        return None
    blank = TexAtom("", row[len(left)].token)
    if before in (r"\ln", r"\log"):
        return *name, row[len(left)], blank.but(text=r"\exp"), blank.but(text="(", parts=(right,))
    if before == r"\tanh" and is_a_new_coupling(name[0]):
        return *name, row[len(left)], *template(r"\mathrm{artanh}(\mathrm{value})", blank, value=right)
    is_scaled = before in ("-", r"\beta", r"-\beta") and name[0].text in ("E", "H", "F", "f")
    if is_scaled or (is_a_new_coupling(name[0]) and before.removeprefix("-").isdigit()):
        return (
            *name,
            row[len(left)],
            blank.but(text=r"\frac", parts=(right, (*left[:at], blank.but(text="1"))[: at + (before == "-")])),
        )
    return None


def may_be_thermal(partition: Row, row: Row) -> bool:
    """Whether each average in the row is of states or an energy. One of Z or of a coupling is over disorder."""
    sums = (atom for atom in partition if atom.text == r"\sum")
    letters = {*"sSHE", r"\sigma", *(each.text for sign in sums for each in summed_letters(sign))}
    averages = ({each.text for each in walk(atom.inside)} for atom in outside(row) if atom.text == r"\langle")
    return all(held & letters and "Z" not in held for held in averages)


def thermal_average(partition: Row) -> Row | None:
    """`\\langle f \\rangle = \\sum_s f w / \\sum_s w`, from the row `Z = \\sum_s w`."""
    _, total, *_ = split(partition, LINKS)
    signs = tuple(takewhile(lambda atom: atom.text in (r"\sum", "Tr", "tr"), total))
    weight = total[len(signs) :]
    if not (signs and weight and weight[0].text in ("e", r"\exp")) or find(weight, SIGNS) is not None:
        return None
    blank = TexAtom("", total[0].token)
    letter = blank.but(text="formula", font="roman")
    mean = blank.but(text=r"\frac", parts=((*signs, letter, weight[0].but(gap=Gap.THIN), *weight[1:]), total))
    return blank.but(text=r"\langle", parts=((letter,),)), blank.but(text="="), mean
