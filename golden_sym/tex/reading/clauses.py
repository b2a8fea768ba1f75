"""A display cut into statements: which rows continue a chain, and what is a side condition or a remark."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from ..source.tokens import spelled
from ..vocabulary import DOTS, LOOSE, PROPORTIONAL, RELATIONS, REMARK, SIGNS, TIMES
from .atoms import BRACKETS, OPERATORS, Row, TexAtom, compact, find, is_typed_before, split, unwrapped, walk
from .cleaning import Gap, is_remark
from .columns import by_columns, columns_of

EQUALS = ("=", ":=", r"\equiv")
LINKS = {*RELATIONS, *EQUALS, PROPORTIONAL}
CONDITION_WORDS = re.compile(
    r"for( all| every| each| any)?|if|when|whenever|(provided|assuming)( that)?|with|where|and", re.IGNORECASE
)
_WHOLE_RANGE = re.compile(r"(\\forall)?[\\\w,]+?(=|\\in)(1,(2,)?\\dots,?[NnPp]|\[[NnPp]\])")
_OPENS_A_CONDITION = re.compile(r"\b(provided|assuming|if|when(ever)?|such|subject to|as long as)( that)?\W*$")
_IS_A_CONDITION = re.compile(
    r"(\\text)?\W*(which )?(holds |is valid |valid )?"
    r"(provided|assuming|if|when(ever)?|for|where|as long as|unless|since|because)\b"
    r"[^.]*([<>=]|\\[nlg]e|positive|negative|non-?zero|symmetric)"
)
_PUNCTUATION = (",", ";", ".")
EQUATION_NUMBER = re.compile(r"\(([A-Z]?[\d.]+[a-z]?|\*+)\)")


class Remark(NamedTuple):
    """It `covers_all` if it stands at or before the first step of the one statement in its row."""

    row: Row
    covers_all: bool


@dataclass
class Clause:
    """A chain or a definition, with the labels of its rows and what follows it as conditions.

    `supposed` are the hypotheses in the sentence around its display. `sentences` are all that may still suppose
    something there, and `standing` their relations. `beside` are formulas that may be exceptions to a definition:
    the others of its display, and those about a diagonal in the rest of its paragraph.
    """

    atoms: list[TexAtom] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    conditions: list[Row] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    supposed: list[Row] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    standing: list[Row] = field(default_factory=list)
    beside: list[Row] = field(default_factory=list)
    has_other_cases: bool = False  # its sentence says "otherwise"
    has_a_worded_range: bool = False  # as in "where the sum runs over distinct pairs"
    is_closed: bool = False
    is_aligned: bool = False
    shares_its_row: bool = False
    explains: bool = False  # it follows "where"
    is_guessed: bool = False  # a piece with no relation may or may not belong to it

    @property
    def is_complete(self) -> bool:
        return find(tuple(self.atoms), LINKS) is not None and self.atoms[-1].text not in OPERATORS

    def go_on(self, atoms: list[TexAtom], is_closed: bool) -> None:
        """Add the next row. Some authors repeat the sign on both sides of a line break."""
        if self.atoms[-1].text == atoms[0].text == "-":
            raise atoms[0].ambiguous("one minus sign, repeated", "two", fix="write it once")
        if self.atoms[-1].text == atoms[0].text and atoms[0].text in OPERATORS - {DOTS}:
            self.atoms.pop()
        self.atoms += [atoms[0].but(gap=Gap.THIN), *atoms[1:]]
        self.is_closed = is_closed


def is_condition_word(atom: TexAtom) -> bool:
    return atom.text == r"\forall" or (atom.is_upright and bool(CONDITION_WORDS.fullmatch(atom.text)))


def opens_a_condition(remark: Remark) -> bool:
    """`\\intertext{provided that}` and `\\intertext{if $i \\ne j$, and}`, which bear on the rows above it too."""
    words = spelled(remark.row[0].remark)
    is_between = remark.row[0].label == "between"
    return bool(_OPENS_A_CONDITION.search(words) or (is_between and _IS_A_CONDITION.match(words)))


def is_a_whole_range(row: Row) -> bool:
    """`i = 1, \\dots, N` and `i \\in [N]`, in the letters that usually count all units or patterns."""
    return bool(_WHOLE_RANGE.fullmatch(compact(row).replace(r"\{", "").replace(r"\}", "")))


def clauses(row: Row, environment: str, guesses: bool = False) -> list[Clause]:
    """With `guesses`, a piece that could be meant in two ways is taken in the likelier one, and is not refused."""
    found: list[Clause] = []
    labels: list[str] = []
    between: list[Remark] = []
    columns: dict[int, int] = {}
    for line in split(_with_breaks(row), ["\\\\"]):
        labels += [atom.label for atom in line if atom.text == r"\label"]
        formula, aside = _without_aside(tuple(atom for atom in line if atom.text not in (r"\label", REMARK)))
        count = len(found)
        parts = by_columns(formula, columns)
        for number, part in parts or [(count - 1, _with_quantifier_last(formula))]:
            own = found[number:][:1]
            for position, piece in enumerate(_pieces(part)):
                if not (guesses and own and _is_placed_by_guess(own, piece, position > 0)):
                    _place(own, piece, position > 0, environment.startswith("multline"))
            found += own[1:] if count else own
        if found[count:]:
            signs = (
                next((atom for atom in formula if atom.text in LINKS and atom in each.atoms), None) for each in found
            )
            columns = columns_of(formula, [*signs])
        words = [Remark((atom,), False) for atom in line if atom.text == REMARK and atom.label == "between"]
        for clause in found[:count]:
            clause.remarks += filter(opens_a_condition, words)
        between += words
        for clause in found[count:] or found[-1:]:
            clause.remarks += [*between, *_remarks(line, aside, is_alone=len(found) == count + 1)]
        if found:
            found[-1].labels += labels
            labels = []
    return found


def _with_quantifier_last(line: Row) -> Row:
    """`\\forall x > 0, A = B` as `A = B \\quad \\forall x > 0`."""
    if not line or line[0].text != r"\forall":
        return line
    marks = (at for at, atom in enumerate(line) if atom.text in (",", ":"))
    ends = [at for at in marks if find(line[:at], EQUALS) is None and find(line[at:], LINKS)]
    # After an inequality that is already a statement, a comma may start another.
    if not ends or sum(atom.text in LINKS for atom in line[: ends[-1]]) > 1:
        return line
    return *line[ends[-1] + 1 :], line[0].but(gap=Gap.WIDE), *line[1 : ends[-1]]


def _with_breaks(row: Row) -> Row:
    """`\\intertext` ends the row before it."""
    broken: list[TexAtom] = []
    for atom in row:
        if atom.text == REMARK and atom.label == "between":
            broken.append(atom.but(text="\\\\"))
        broken.append(atom)
    return tuple(broken)


def _remarks(line: Row, aside: Row, is_alone: bool) -> list[Remark]:
    found = [Remark(aside, is_alone)] if aside else []
    links = [position for position, atom in enumerate(line) if atom.text in LINKS]
    for position, atom in enumerate(line):
        if atom.text == REMARK and atom.label == "beside":
            found.append(Remark((atom,), is_alone))
        elif atom.text == REMARK and atom.label != "between":
            found.append(Remark((atom,), is_alone and atom.label == "over" and links[:1] == [position + 1]))
    return found


def _without_aside(line: Row) -> tuple[Row, Row]:
    """The line without its number and the remark that closes it, and that remark."""
    if len(line) > 2 and EQUATION_NUMBER.fullmatch(compact(line[-1:])):
        is_apart = line[-1].gap is Gap.WIDE or line[-2].text == "&"
        before = [atom.text for atom in line[:-1] if atom.text != "&"]
        line = line[:-1] if is_apart and before and before[-1] not in OPERATORS else line
    if len(line) > 2 and is_aside(line[-1]) and (line[-1].gap is Gap.WIDE or line[-2].text == "&"):
        return line[:-1], line[-1:]
    for position, atom in enumerate(line):
        if _is_remark(atom) and _closes_the_line(line[position:]):
            return line[:position], line[position:]
    return line, ()


def is_aside(atom: TexAtom) -> bool:
    """Words in brackets, such as `\\text{(chain rule)}`, that do not say whether they are a reason or a condition."""
    return atom.font == "text" and bool(re.fullmatch(r"\([^()]{4,}\)", atom.text)) and not is_remark(atom.text)


def _closes_the_line(remark: Row) -> bool:
    words, *rest = remark
    if find(tuple(walk(tuple(rest))), OPERATORS) is None:
        return True
    goes_on = words.text in BRACKETS or words.text.endswith((")", "]")) or words.remark or rest[0].text in OPERATORS
    return not goes_on and not any(atom.gap is Gap.WIDE or atom.text == "&" for atom in rest)


def _pieces(line: Row) -> list[Row]:
    """The line cut wherever a statement has ended and something else starts. Alignment marks stay."""
    pieces: list[list[TexAtom]] = [[]]
    last: TexAtom | None = None
    is_linked = is_cut = False
    for position, atom in enumerate(line):
        if atom.text != "&" and last is not None and not is_cut and last.text not in OPERATORS - {DOTS}:
            apart = atom.gap is Gap.WIDE or line[position - 1].text == "&"
            starts_anew = apart and atom.text not in OPERATORS and atom.text not in _PUNCTUATION and is_linked
            starts_anew |= is_linked and _starts_with_a_minus(line[position:])
            if starts_anew or is_condition_word(atom) or (last.text in ",;" and is_linked):
                pieces.append([])
                is_linked = False
                # A list of conditions has commas of its own, so it is not cut further.
                is_cut = _starts_conditions(line[position:])
        pieces[-1].append(atom)
        if atom.text != "&":
            last, is_linked = atom, is_linked or atom.text in LINKS
    return [tuple(piece) for piece in pieces]


def _starts_with_a_minus(rest: Row) -> bool:
    """Whether a statement such as `-1 < m < 1` is set off here by a wide space."""
    return rest[0].text == "-" and rest[0].gap is Gap.WIDE and find(rest, LINKS) is not None


def _is_remark(atom: TexAtom) -> bool:
    words = atom.inside[0] if atom.text in BRACKETS and atom.inside else atom
    return words.is_upright and is_remark(words.text)


def _starts_conditions(row: Row) -> bool:
    first = row[0]
    if is_condition_word(first):
        return first.text.lower() not in ("and", "where", "with") or (len(row) > 1 and _starts_conditions(row[1:]))
    if first.text == "(" and find(first.inside, (*LINKS, r"\in", r"\forall")) is not None:
        return True
    # k = 1, \dots, n and k \ne l speak of the names alone, so they cannot be meant as identities.
    head = split(row, _PUNCTUATION[:2])
    link = next((part for part in head if find(part, (*LINKS, r"\in")) is not None), ())
    is_range = any(DOTS in (part[0].text, part[-1].text) for part in head if part) or find(link, [r"\in"]) is not None
    sides = split(tuple(atom for atom in link if atom.text not in ("&", ".")), LINKS)
    is_plain = all(_is_a_bound(side) or _is_symbol(side) for side in sides)
    return bool(link) and (is_range or (is_plain and find(link, EQUALS) is None))


def _is_a_bound(side: Row) -> bool:
    return all(atom.is_digit or atom.text in (*SIGNS, r"\infty") for atom in side)


def _is_symbol(side: Row) -> bool:
    return len(side) == 1 and side[0].is_name and not side[0].sup


def _is_placed_by_guess(found: list[Clause], piece: Row, follows: bool) -> bool:
    """What follows "where" is a statement of its own. A piece with no relation is a factor or a remark."""
    atoms, current = [atom for atom in piece if atom.text != "&"], found[-1]
    is_closed = bool(atoms) and atoms[-1].text in _PUNCTUATION
    atoms = atoms[: len(atoms) - is_closed]
    if not atoms or _starts_conditions(tuple(atoms)) or _continues_for_sure(current, atoms[0]):
        return False
    if is_condition_word(atoms[0]) and find(tuple(atoms[1:]), LINKS):
        explains = current.explains or atoms[0].text.lower() != "and"
        found.append(Clause(atoms[1:], is_closed=is_closed, shares_its_row=not explains, explains=explains))
        return True
    if find(tuple(atoms), LINKS) is not None or (atoms[0].text in SIGNS and not current.is_closed):
        return False
    current.is_guessed = True
    if follows or current.is_closed or any(atom.font == "text" or atom.text in LOOSE for atom in atoms):
        current.remarks.append(Remark(tuple(atoms), False))
    else:
        current.go_on(atoms, is_closed)
    return True


def _continues_for_sure(current: Clause, first: TexAtom) -> bool:
    return first.text in (*LINKS, *LOOSE, *TIMES, "/") or current.atoms[-1].text in OPERATORS


def _place(found: list[Clause], piece: Row, follows: bool, is_one_formula: bool) -> None:
    atoms = [atom for atom in piece if atom.text != "&"]
    is_closed = False
    while atoms and atoms[-1].text in _PUNCTUATION:
        is_closed, atoms = True, atoms[:-1]
    if not atoms:
        return
    first, current = atoms[0], next(reversed(found), None)
    if current and (follows or is_condition_word(first)) and _starts_conditions(tuple(atoms)):
        _refuse_another_case(current, tuple(atoms))
        current.conditions.append(tuple(atoms))
        current.is_closed = True
        return
    if current and is_condition_word(first):
        if first.text.lower() != "and":
            raise first.error(f"move what follows {first.text!r} to a `%gs define` or `%gs assume` before the claim")
        atoms, follows = atoms[1:], True
    if current and atoms and not follows and _continues(current, piece, atoms, is_one_formula):
        current.go_on(atoms, is_closed)
    elif atoms:
        if current and find(tuple(atoms), LINKS) is None:
            raise first.ambiguous("a further factor", "a remark", fix=r"write \times, or move it out of the display")
        found.append(Clause(atoms, is_closed=is_closed, is_aligned=bool(find(piece, ["&"])), shares_its_row=follows))


def _refuse_another_case(current: Clause, condition: Row) -> None:
    """Two rows of one chain, each with its own condition on one name, are cases. Together they may hold nowhere."""

    def subject(row: Row) -> str:
        return compact(tuple(atom for atom in split(row, LINKS)[0] if not atom.is_upright))

    is_a_new_step = bool(current.conditions) and is_typed_before(current.conditions[-1], (current.atoms[-1],))
    plain = [unwrapped(each) for each in (*current.conditions, condition)]
    if is_a_new_step and any(
        subject(each) == subject(plain[-1]) and compact(each) != compact(plain[-1]) for each in plain
    ):
        raise condition[0].ambiguous("a further condition", "another case", fix="write one claim for each case")


def _continues(current: Clause, piece: Row, atoms: list[TexAtom], is_one_formula: bool) -> bool:
    first = atoms[0]
    if _continues_for_sure(current, first):
        return True
    if current.is_closed:
        return False
    if is_one_formula:
        return True
    if first.text not in SIGNS:
        return False
    if first.text == "+" or not current.is_complete or find(tuple(atoms), LINKS) is None:
        return True
    # A row such as `-c = d` is a new equation if the alignment mark stands at its relation.
    mark = find(piece, ["&"])
    if mark == 0 and current.is_aligned:
        return True
    if mark and LINKS.intersection(atom.text for atom in piece[mark - 1 : mark + 2]):
        return False
    raise first.ambiguous("more terms of the row above", "a new equation", fix="end the row above with a comma if new")
