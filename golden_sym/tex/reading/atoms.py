"""A formula as it stands on the page: rows of atoms, each with its scripts."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ...language.errors import InputError
from ..source.tokens import Token
from ..vocabulary import DOTS, GRIDS, HALF_OPEN, LETTER_COMMANDS, PROPORTIONAL, RELATIONS, SIGNS, TIMES
from .cleaning import Gap

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
COVERED = "the accent covers the superscript"
AN_INDEX = "index"  # the label of a script that is an index, though the formula for its name lacks it
OPERATORS = {*SIGNS, *TIMES, *RELATIONS, "/", ":=", r"\equiv", r"\odot", PROPORTIONAL, DOTS}


@dataclass(frozen=True)
class TexAtom:
    """A symbol, a word, a bracket (`text` is its opening) or a command. `parts` are its content or arguments.

    `label` is the name in a `\\label`, and on other atoms a note that one step of reading leaves for a later one.
    """

    text: str
    token: Token
    gap: Gap = Gap.NONE
    parts: tuple[Row, ...] = ()
    sub: Row = ()
    sup: Row = ()
    primes: int = 0
    font: str = ""
    accent: str = ""
    label: str = ""
    remark: tuple[Token, ...] = ()

    @property
    def is_digit(self) -> bool:
        return len(self.text) == 1 and self.text in "0123456789" and self.font not in ("bold", "bb")

    @property
    def is_name(self) -> bool:
        return self.text[0].isalpha() or (self.text[0] == "\\" and self.text[1:] in LETTER_COMMANDS)

    @property
    def is_upright(self) -> bool:
        return self.font in ("roman", "text")

    @property
    def has_scripts(self) -> bool:
        return bool(self.sub or self.sup or self.primes)

    @property
    def inside(self) -> Row:
        return self.parts[0]

    def but(self, **changes: Any) -> TexAtom:
        # `dataclasses.replace` takes five times as long, and this is the commonest step of reading.
        changed = object.__new__(TexAtom)
        changed.__dict__.update(self.__dict__, **changes)
        return changed

    def bare(self) -> TexAtom:
        return self.but(sub=(), sup=(), primes=0)

    def error(self, message: str) -> InputError:
        return self.token.error(message)

    def ambiguous(self, *readings: str, fix: str = "add brackets to say which") -> InputError:
        return self.error(f"this could mean {' or '.join(readings)}; {fix}")

    def __str__(self) -> str:
        """LaTeX for a message."""
        if not (self.parts or self.sub or self.sup or self.accent or self.text in GRIDS):
            return self.text + "'" * self.primes
        if self.text in GRIDS:
            return f"the {self.text[1:-1]}"
        if self.text in HALF_OPEN:
            return self.text[0] + shown(self.inside) + self.text[1]
        closing = {**BRACKETS, "{": "}", "|": "|", r"\|": r"\|", r"\langle": r"\rangle"}.get(self.text)
        parts = [shown(part) for part in self.parts]
        space = " " if closing and self.text[-1].isalpha() else ""
        text = self.text + (f"{space}{parts[0]}{closing}" if closing else "".join(f"{{{part}}}" for part in parts))
        text = f"\\{self.accent}{{{text}}}" if self.accent else text
        scripts = [(mark, shown(row)) for mark, row in (("_", self.sub), ("^", self.sup)) if row]
        return (
            text + "'" * self.primes + "".join(mark + (row if len(row) == 1 else f"{{{row}}}") for mark, row in scripts)
        )


Row = tuple[TexAtom, ...]


def shown(row: Row) -> str:
    text = ""
    for atom in row:
        spaced = atom.gap or (atom.text[0].isalpha() and re.search(r"\\[A-Za-z]+$", text[-30:]))
        text += f" {atom}" if text and spaced else str(atom)
    return text


def compact(row: Row) -> str:
    """The row without spaces, to compare with a fixed spelling."""
    return shown(row).replace(" ", "")


def split(row: Row, separators: Container[str]) -> list[Row]:
    pieces: list[list[TexAtom]] = [[]]
    for atom in row:
        if atom.text in separators:
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return [tuple(piece) for piece in pieces]


def joined(separator: TexAtom, rows: Iterable[Row]) -> Row:
    return tuple(atom for row in rows for atom in (separator, *row))[1:]


def is_alone_or_called(row: Row) -> bool:
    """Whether nothing follows the first atom but, at most, one round bracket."""
    return [atom.text for atom in row[1:]] in ([], ["("])


def find(row: Row, wanted: Container[str]) -> int | None:
    return next((position for position, atom in enumerate(row) if atom.text in wanted), None)


def walk(row: Row) -> Iterator[TexAtom]:
    for atom in row:
        yield atom
        for part in (*atom.parts, atom.sub, atom.sup):
            if part:
                yield from walk(part)


def outside(row: Row) -> Iterator[TexAtom]:
    """As `walk`, without what stands in subscripts."""
    for atom in row:
        yield atom
        for part in (*atom.parts, atom.sup):
            yield from outside(part)


def ends_in_transpose(script: Row) -> bool:
    """A superscript such as `(1)\\top`, but not `-\\top`."""
    if len(script) < 2 or script[-2].text == "-":
        return False
    return script[-1].text == r"\top" or (script[-1].text == "T" and script[0].text == "(")


def is_typed_before(first: Row, second: Row) -> bool:
    return first[0].token.offset < second[0].token.offset


def unwrapped(row: Row, opening: str = "(") -> Row:
    """The content of the row's one bracket, or else the row."""
    return row[0].inside if len(row) == 1 and row[0].text == opening and not row[0].has_scripts else row


class Cursor:
    """A position in a row. `near` gives a place to an error about what is missing.

    `operators` holds the position and value of each sum and product that has been read in the row.
    `open_operators` counts the products, functions and derivatives whose operand is being read, and `cut` is
    the position at which a rival reading has ended a sum or product inside them.
    """

    def __init__(self, row: Row, near: TexAtom) -> None:
        self.row, self.near, self.position = row, near, 0
        self.operators: list[tuple[int, Any]] = []
        self.open_operators, self.cut = 0, -1

    @contextmanager
    def under_operator(self, counts: bool = True) -> Iterator[None]:
        self.open_operators += counts
        yield
        self.open_operators -= counts

    def peek(self, ahead: int = 0) -> TexAtom | None:
        return self.row[self.position + ahead] if self.position + ahead < len(self.row) else None

    def ahead(self, count: int) -> Row:
        return self.row[self.position : self.position + count]

    def at(self, wanted: Container[str]) -> bool:
        return self.position < len(self.row) and self.row[self.position].text in wanted

    def take(self) -> TexAtom:
        if self.position == len(self.row):
            raise self.near.error(f"something is missing beside {self.near.text}")
        self.near = self.row[self.position]
        self.position += 1
        return self.near

    def take_plain(self) -> TexAtom:
        """An operator, which has no scripts."""
        if (atom := self.take()).has_scripts:
            raise atom.error(f"cannot read the scripts of {atom}")
        return atom

    def take_while(self, test: Callable[[TexAtom], bool]) -> Row:
        start = self.position
        while (atom := self.peek()) and test(atom):
            self.take()
        return self.row[start : self.position]

    @property
    def rest(self) -> Row:
        return self.row[self.position :]

    @property
    def term_ends(self) -> bool:
        return self.position == len(self.row) or self.at(SIGNS)
