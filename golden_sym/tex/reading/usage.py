"""What a whole paper shows of its letters: which of them take an argument, and which stand alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from ..vocabulary import NAMING_FONTS, SEPARATORS, SIGNS
from .atoms import BRACKETS, Row, TexAtom, compact, find, split, walk
from .cleaning import Gap

_NEED_BRACKETS = (*SIGNS, r"\odot", r"\sum", r"\prod", r"\int", r"\partial")
_LONGEST_ARGUMENT = 30
_OPERATORS = {"Ebb", "Pbb", "Vbb", "Ocal", "Var", "var", "Cov", "cov", "Pr", "Prob", "KL"}
WELL_KNOWN = ("O", "o", r"\Gamma", r"\Theta", r"\Omega", r"\delta", r"\zeta")  # functions with a fixed meaning
_KNOWN_FUNCTIONS = (*WELL_KNOWN, "E", "H", "P", r"\Delta", r"\Phi", r"\theta", r"\sigma", r"\psi")


def holds_one_symbol(bracket: TexAtom) -> bool:
    """`(t)`, `(t')` and `(0)`, but not `(x_k)^2`."""
    if len(bracket.inside) != 1:
        return False
    (only,) = bracket.inside
    is_raised = bracket.sup and (only.sub or only.primes)
    return (only.is_name or only.is_digit) and not (only.sup or bracket.sub or is_raised)


def holds_arguments(bracket: TexAtom) -> bool:
    return holds_one_symbol(bracket) or find(bracket.inside, SEPARATORS) is not None


def is_needless(bracket: TexAtom) -> bool:
    """Whether a factor would have been written without the bracket, as in `(2t)` and `(n^d)`."""
    return not bracket.has_scripts and find(bracket.inside, (*_NEED_BRACKETS, r"\frac")) is None


def starts_as_factor(bracket: TexAtom) -> bool:
    return compact(bracket.inside[:2]) in ("1-", "1+")


def is_operator(atom: TexAtom) -> bool:
    """An expectation, a variance or their like, which is never a number."""
    return _letter(atom) in _OPERATORS


def neighbours(row: Row) -> Iterator[tuple[TexAtom, TexAtom | None]]:
    """Each name at any depth, with the bracket that follows it."""
    for part in (row, *(part for atom in walk(row) for part in (*atom.parts, atom.sub, atom.sup))):
        for atom, following in zip_longest(part, part[1:]):
            if atom.is_name:
                yield atom, following if following and following.text in BRACKETS else None


def _letter(atom: TexAtom) -> str:
    return atom.text + (atom.font if atom.font in NAMING_FONTS else "") + atom.accent


@dataclass
class Usage:
    """`cost` counts the tokens that were laid out to learn this. `brackets_bodies` is of the bodies of sums."""

    cost: int = 0
    brackets_bodies: bool = False
    bare: set[str] = field(default_factory=set)
    brackets: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    arguments: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    def note(self, row: Row) -> None:
        pairs = pairwise(row)
        self.brackets_bodies |= any(sign.text == r"\sum" and body.text in BRACKETS for sign, body in pairs)
        for atom, bracket in neighbours(row):
            if bracket is None or bracket.gap > Gap.SOURCE:
                self.bare.add(_letter(atom))
                continue
            if len(bracket.inside) < _LONGEST_ARGUMENT and not starts_as_factor(bracket):
                self.brackets[_letter(atom)].add("".join(each.text for each in bracket.inside))
            if holds_arguments(bracket):
                self.arguments[_letter(atom)].append(bracket.inside)

    def stands_alone(self, atom: TexAtom) -> bool:
        return _letter(atom) in self.bare

    def is_only_applied(self, atom: TexAtom) -> bool:
        """Whether a letter that often names a function never stands alone, and has several different brackets."""
        is_usual = atom.text in (*_KNOWN_FUNCTIONS, "f", "g", "F", r"\phi") and not atom.sub
        return is_usual and not self.stands_alone(atom) and len(self.brackets[_letter(atom)]) > 1

    def argument_lists(self, atom: TexAtom) -> list[Row]:
        return self.arguments.get(_letter(atom), [])

    def takes_arguments(self, atom: TexAtom) -> bool:
        """Whether the letter has an argument somewhere, or is that of a well-known function and never stands alone."""
        is_known = atom.text in _KNOWN_FUNCTIONS and not atom.sub and not self.stands_alone(atom)
        lists = self.argument_lists(atom)
        # x(i) is an entry, which says nothing of x_i.
        are_indices = all(part and part[0].text in "ijkl" for row in lists for part in split(row, [","]))
        return is_known or is_operator(atom) or (bool(lists) and not (atom.sub and are_indices))
