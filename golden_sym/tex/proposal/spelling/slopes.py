"""Derivatives as people write them: as subscripts or bare primes, with arguments last, or with reused indices."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, split, walk
from ...reading.clauses import LINKS
from ...reading.derivatives import is_d, is_leibniz
from ...reading.naming import spellings
from ...reading.usage import Usage, holds_arguments, neighbours
from ...vocabulary import SEPARATORS, SLOPE_SIGNS
from ..paper.formulas import Outline, PaperFormula
from ..paper.prose import Hint
from ..paper.respelling import as_a_factor, as_one_name, each_atom, everywhere, rows_in, template, with_both_listed
from ..paper.symbols import LAW_LETTERS, bound_letters, is_symbol, stem

_REPEATED = re.compile(r"([xyz])\1+")
_VARIABLES = re.compile(r"[xyzt]+")
_NEVER_FUNCTIONS = (*"sSxHEJ", r"\sigma")  # with a prime, these are other states or models
_SPEAKS_OF_TRANSPOSES = re.compile("transpos")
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
        moved = sign.parts[1][1:] if is_leibniz(sign) else sign.sub if sign.text in SLOPE_SIGNS else ()
        if len(moved) == 1 and compact(moved[0].sub).replace(",", "") == "ij":
            side = split(row[at:], LINKS)[0]
            row = (*row[:at], *each_atom(side, with_both_listed), *row[at + len(side) :])
    return row


def _lists_arguments(usage: Usage, function: TexAtom, bracket: TexAtom) -> bool:
    if bracket.text != "(" or bracket.has_scripts:
        return False
    are_names = all(len(row) == 1 and is_symbol(row[0]) for row in split(bracket.inside, SEPARATORS))
    return are_names and compact(bracket.inside) in map(compact, usage.argument_lists(function))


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
        has_a_total = any(is_leibniz(atom) and is_d(atom.parts[0][0]) for atom in walk(row))
        return everywhere(row, self._with_signs) if self.functions and not has_a_total else row

    def _with_signs(self, row: Row) -> Row:
        for at in reversed([at for at, atom in enumerate(row) if self._is_a_slope(atom)]):
            name = row[at]
            called = row[at + 1 : at + 2] if row[at + 1 :] and _holds_the_variables(row[at + 1], name) else ()
            signs = (TexAtom(r"\partial", name.token, sub=(letter,)) for letter in name.sub)
            slope = (*signs, name.but(sub=(), sup=()), *(each.bare() for each in called))
            power = name.sup or (called[0].sup if called else ())
            row = (*row[:at], as_a_factor(slope, name, power), *row[at + 1 + len(called) :])
        return row


class Primes:
    """`C'` with no argument is a derivative, in a section that writes `C'(x)` or `(\\log C)'`.

    `functions` are those letters by section. A letter that something runs over has other values under its primes.
    """

    def __init__(self, paper: Outline) -> None:
        self.paper, self.functions = paper, defaultdict[int, set[str]](set)
        variables = defaultdict[int, set[str]](lambda: {*_NEVER_FUNCTIONS})
        for formula in () if paper.mentions(_SPEAKS_OF_TRANSPOSES) else paper.formulas:
            self.functions[formula.section] |= _differentiated(formula.row)
            variables[formula.section] |= _primed_variables(formula.row)
        for section, letters in variables.items():
            self.functions[section] -= letters

    def spelled_out(self, formula: PaperFormula, row: Row) -> Row:
        functions = self.functions[formula.section]
        has_one = any(atom.primes and not bracket for atom, bracket in neighbours(row) if atom.text in functions)
        variable = self._variable(row, functions) if has_one else None
        if variable is None:
            return row
        for letter in functions:
            self.paper.tell(Hint(letter.removeprefix("\\"), "varies", "varies"), formula.section, formula.position)
        return everywhere(row, partial(_with_signs_for_primes, functions, variable))

    def _variable(self, row: Row, functions: set[str]) -> TexAtom | None:
        """The one argument that these functions have. Any letter serves if the formula has no other name."""
        atoms = [atom for atom in walk(row) if atom.text in functions]
        listed = [each for atom in atoms for each in self.paper.usage.argument_lists(atom) if each[0].is_name]
        listed += [atom.parts[1][1:] for atom in walk(row) if is_leibniz(atom)]
        if not listed and all(atom.text in functions for atom in walk(row) if is_symbol(atom)):
            return TexAtom("x", row[0].token)
        return listed[0][0].bare() if len({*map(compact, listed)}) == 1 and not listed[0][1:] else None


def _differentiated(row: Row) -> set[str]:
    found = {name.text for name, bracket in neighbours(row) if name.primes and bracket and holds_arguments(bracket)}
    primed = {atom.text for atom in walk(row) if atom.primes and is_symbol(atom)}
    is_by_x = any(compact(atom.parts[1]) == "dx" for atom in row if is_leibniz(atom))
    is_of_a_bracket = any(atom.primes and atom.text in BRACKETS for atom in walk(row))
    return found | (primed if is_of_a_bracket or is_by_x else set())


def _primed_variables(row: Row) -> set[str]:
    """Those that are arguments or scripts, or that are integrated over."""
    listed = (each for _, bracket in neighbours(row) if bracket and holds_arguments(bracket) for each in bracket.inside)
    lowered = (each for atom in walk(row) for each in walk(atom.sub))
    integrated = (atom for part in rows_in(row) for sign, atom in pairwise(part) if is_d(sign))
    return {atom.text for atom in (*listed, *lowered, *integrated) if atom.primes}


def _with_signs_for_primes(functions: set[str], variable: TexAtom, row: Row) -> Row:
    def spelled(atom: TexAtom, after: TexAtom | None) -> TexAtom:
        is_bare = atom.text in functions and not (after and after.text == "(" and holds_arguments(after))
        if not (atom.primes and (is_bare or atom.text in BRACKETS)):
            return atom
        sign = TexAtom(r"\partial", atom.token, sub=(variable,))
        return as_a_factor((*[sign] * atom.primes, atom.but(primes=0, sup=())), atom, atom.sup)

    return tuple(map(spelled, row, (*row[1:], None)))


def _holds_the_variables(bracket: TexAtom, name: TexAtom) -> bool:
    listed = list(map(compact, split(bracket.inside, SEPARATORS))) if bracket.text == "(" else []
    return bool(listed[1:]) or listed == [name.sub[0].text]


def by_a_square(rows: Sequence[Row]) -> Callable[[Row], Row] | None:
    """Under `\\partial/\\partial\\sigma^2`, the square is the variable, and sigma is its root."""
    slopes = (atom for row in rows for atom in walk(row) if is_leibniz(atom) and not atom.parts[0][0].sup)
    targets = (atom.parts[1][1] for atom in slopes if len(atom.parts[1]) == 2)
    roots = {compact((atom.but(sup=()),)) for atom in targets if compact(atom.sup) == "2"}

    def in_the_square(atom: TexAtom) -> TexAtom:
        if compact((atom.but(sup=()),)) not in roots:
            return atom
        square = as_one_name(atom.bare(), f"{spellings(atom.but(sup=()))[0]}_sq")
        power = template(r"\frac{\mathrm{power}}2", atom, power=atom.sup or (TexAtom("1", atom.token),))
        return square if compact(atom.sup) == "2" else square.but(sup=power)

    return partial(each_atom, change=in_the_square) if roots else None
