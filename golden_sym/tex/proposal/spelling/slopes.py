"""Derivatives as people write them: as subscripts, with arguments after the fraction, or over reused indices."""

from __future__ import annotations

import re
from collections import defaultdict

from ...reading.atoms import Row, TexAtom, compact, split, walk
from ...reading.clauses import LINKS
from ...reading.derivatives import is_leibniz
from ...reading.usage import Usage, neighbours
from ...vocabulary import SEPARATORS
from ..paper.formulas import Outline, PaperFormula
from ..paper.prose import Hint
from ..paper.respelling import as_a_factor, each_atom, everywhere, with_both_listed
from ..paper.symbols import LAW_LETTERS, bound_letters, is_symbol, stem

_REPEATED = re.compile(r"([xyz])\1+")
_VARIABLES = re.compile(r"[xyzt]+")
_SPEAKS_OF_A_PDE = re.compile(r"\bPDE|partial differential|heat equation|Burgers|Hamilton-+Jacobi")


def with_arguments_above(usage: Usage, row: Row) -> Row:
    """`\\frac{\\partial E}{\\partial w}(v, h)`, where the paper writes `E(v, h)`."""
    spelled: list[TexAtom] = []
    for atom in row:
        slope = spelled[-1] if spelled and is_leibniz(spelled[-1]) and not spelled[-1].has_scripts else None
        if slope and len(slope.parts[0]) == 2 and _lists_arguments(usage, slope.parts[0][1], atom):
            spelled[-1] = slope.but(parts=((*slope.parts[0], atom), slope.parts[1]))
        else:
            spelled.append(atom)
    return tuple(spelled)


def with_pairs_under_a_slope(row: Row) -> Row:
    """The i and j of a derivative by `w_{ij}` are not those of a sum over pairs in the rest of its side."""
    for at, sign in enumerate(row):
        moved = sign.parts[1][1:] if is_leibniz(sign) else sign.sub if sign.text in (r"\nabla", r"\partial") else ()
        if len(moved) == 1 and compact(moved[0].sub).replace(",", "") == "ij":
            side = split(row[at:], LINKS)[0]
            row = (*row[:at], *each_atom(side, with_both_listed), *row[at + len(side) :])
    return row


def _lists_arguments(usage: Usage, function: TexAtom, bracket: TexAtom) -> bool:
    if bracket.text != "(" or bracket.has_scripts:
        return False
    return any(compact(bracket.inside) == compact(each) for each in usage.argument_lists(function)) and all(
        len(row) == 1 and is_symbol(row[0]) for row in split(bracket.inside, SEPARATORS)
    )


class SubscriptSlopes:
    """In a paper on a differential equation that writes `u_{xx}`, `u_x` is a derivative too.

    `variables` are the letters that are so repeated. A t is one only on a letter that has such a subscript as well.
    """

    def __init__(self, paper: Outline) -> None:
        self.paper = paper
        rows = [formula.row for formula in paper.formulas] if paper.mentions(_SPEAKS_OF_A_PDE) else []
        atoms = [atom for row in rows for atom in walk(row) if is_symbol(atom)]
        self.variables = {found[1] for atom in atoms if (found := _REPEATED.fullmatch(compact(atom.sub)))}
        self.variables -= {letter for row in rows for letter in bound_letters(row)}
        self.functions = {stem(atom) for atom in atoms if self._is_of_the_variables(atom)}
        self.arguments = defaultdict[str, set[str]](set)
        for name, bracket in (pair for row in rows for pair in neighbours(row)):
            self.arguments[stem(name)].update(atom.text for atom in (bracket.inside if bracket else ()))

    def _is_of_the_variables(self, atom: TexAtom) -> bool:
        script = compact(atom.sub)
        is_plain = atom.text not in (*LAW_LETTERS, "E") and not any(each.font for each in atom.sub)
        return is_plain and bool(_VARIABLES.fullmatch(script)) and not self.variables.isdisjoint(script)

    def _is_a_slope(self, atom: TexAtom) -> bool:
        if not (is_symbol(atom) and stem(atom) in self.functions):
            return False
        return self._is_of_the_variables(atom) or (compact(atom.sub) == "t" and "t" in self.arguments[stem(atom)])

    def spelled_out(self, formula: PaperFormula, row: Row) -> Row:
        for name in self.functions & formula.letters:
            self.paper.tell(Hint(name, "varies", "varies"), formula.section, formula.position)
        return everywhere(row, self._with_signs) if self.functions else row

    def _with_signs(self, row: Row) -> Row:
        for at in reversed([at for at, atom in enumerate(row) if self._is_a_slope(atom)]):
            name = row[at]
            called = row[at + 1 : at + 2] if row[at + 1 :] and _holds_the_variables(row[at + 1], name) else ()
            signs = (TexAtom(r"\partial", name.token, sub=(letter,)) for letter in name.sub)
            slope = (*signs, name.but(sub=(), sup=()), *(each.bare() for each in called))
            power = name.sup or (called[0].sup if called else ())
            row = (*row[:at], as_a_factor(slope, name, power), *row[at + 1 + len(called) :])
        return row


def _holds_the_variables(bracket: TexAtom, name: TexAtom) -> bool:
    listed = list(map(compact, split(bracket.inside, SEPARATORS))) if bracket.text == "(" else []
    return bool(listed[1:]) or listed == [name.sub[0].text]
