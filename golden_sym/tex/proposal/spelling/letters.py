"""Letters that a paper uses in its own way: e as a variable, p as a count, a bold E, a script Z, omega and dots."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from itertools import pairwise, zip_longest

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, split, walk
from ...reading.clauses import EQUALS
from ...reading.naming import spellings
from ...reading.usage import holds_arguments, neighbours
from ...vocabulary import DOTS
from ..paper.respelling import as_one_name, each_atom, everywhere
from ..paper.symbols import BINDERS, stem

_HALF_OF_P = re.compile(r"-?(p/2|\\frac\{p\}\{2\})")
_OF_A_POSTERIOR = re.compile(r"[mSVab]|\\(mu|[Ss]igma|[Ll]ambda|tau|alpha|beta|kappa|nu)")
_Z_NAMES = ("Z", "Zcal", "calZ", "Z_cal")
_BLANKS = (r"\cdot", DOTS)
_ANY_FORMULA = (*_BLANKS, "O", "F", "f", "A", r"O(\sigma)", r"F(\sigma)", r"f(\sigma)")


class OwnLetters:
    def __init__(self, rows: Sequence[Row], declared: Container[str]) -> None:
        self.has_a_state = "omega" not in declared and any(map(_defines_a_state, rows))
        self.is_e_free = "e" not in declared
        brackets = [bracket for row in rows for name, bracket in neighbours(row) if _is_a_bold_e(name)]
        self.is_bold_e_a_mean = "E" not in declared and all(brackets) and any(map(_holds_a_capital, brackets))
        fonts = {atom.font for row in rows for atom in walk(row) if atom.text == "Z"}
        is_a_partition = any(_is_a_script_z(atom) for row in rows for each in walk(row) for atom in _divisor(each))
        self.is_script_z_plain = "" not in fonts and is_a_partition and not any(name in declared for name in _Z_NAMES)
        self.updated = {letter for row in rows for letter in _updated_by(row)}
        sigmas = (atom for row in rows for atom in walk(row) if atom.text == r"\sigma" and atom.sub)
        self.has_variances = all(compact(atom.sup) == "2" for atom in sigmas)
        calls = (name for row in rows for name, bracket in neighbours(row) if bracket and holds_arguments(bracket))
        self.is_p_a_law = "p" not in declared and any(name.text == "p" for name in calls)

    def spelled_out(self, formula: Row) -> Row:
        formula = _with_a_letter(everywhere(formula, _with_angles) if self.has_a_state else formula)
        formula = each_atom(formula, _as_a_mean) if self.is_bold_e_a_mean else formula
        formula = each_atom(formula, _as_plain_z) if self.is_script_z_plain else formula
        formula = each_atom(formula, self._before_or_after) if self.updated else formula
        formula = everywhere(formula, _with_a_count) if self.is_p_a_law and _counts_with_p(formula) else formula
        return each_atom(formula, _as_a_variable) if self.is_e_free and _has_e_for_an_argument(formula) else formula

    def _before_or_after(self, atom: TexAtom) -> TexAtom:
        if atom.text not in self.updated or compact(atom.sub) not in ("0", "N", "n"):
            return atom
        name = spellings(atom.but(sup=()))[0]
        is_a_variance = self.has_variances and atom.text == r"\sigma"
        return as_one_name(atom.bare(), f"{name}_sq") if is_a_variance else as_one_name(atom.but(sub=()), name)


def _updated_by(equation: Row) -> set[str]:
    """The mu of `\\mu_N = (\\mu_0 + N x)/2`. It is no function of N, of which `\\mu_0` would be a value."""
    left, right = [*split(equation, EQUALS), ()][:2]
    new = {atom.text for atom in walk(left) if compact(atom.sub) in ("N", "n") and _OF_A_POSTERIOR.fullmatch(atom.text)}
    scripts = [(atom.text, compact(atom.sub)) for atom in walk(right) if atom.sub]
    scripts += [(atom.text, "0") for atom in left if atom.font == "bold" and compact(atom.sub) == "N"]
    return {letter for letter in new if {script for own, script in scripts if own == letter} == {"0"}}


def _is_a_script_z(atom: TexAtom) -> bool:
    return (atom.text, atom.font) == ("Z", "cal")


def _divisor(atom: TexAtom) -> Row:
    return atom.parts[1] if atom.text == r"\frac" else ()


def _as_plain_z(atom: TexAtom) -> TexAtom:
    return atom.but(font="") if _is_a_script_z(atom) else atom


def _is_a_bold_e(atom: TexAtom) -> bool:
    return (atom.text, atom.font, atom.accent) == ("E", "bold", "")


def _holds_a_capital(bracket: TexAtom | None) -> bool:
    """Or is square, as that of an energy or a field is not."""
    return bracket is not None and (bracket.text == "[" or any(atom.text in "XYZ" for atom in bracket.inside))


def _as_a_mean(atom: TexAtom) -> TexAtom:
    return atom.but(font="bb") if _is_a_bold_e(atom) else atom


def _counts_with_p(formula: Row) -> bool:
    """As `\\prod_{i=1}^p` and `(2\\pi)^{p/2}` do."""
    return any(
        (atom.text in BINDERS and compact(atom.sup) == "p")
        or _HALF_OF_P.fullmatch(compact(atom.sup))
        or _HALF_OF_P.fullmatch(compact((atom,)))
        for atom in walk(formula)
    )


def _with_a_count(row: Row) -> Row:
    return tuple(
        as_one_name(atom, "p_count") if compact((atom,)) == "p" and not (after and after.text in BRACKETS) else atom
        for atom, after in zip_longest(row, row[1:])
    )


def with_counts_apart(letters: Container[str], formula: Row) -> Row:
    """The m that counts the units, beside their means `m_i`."""

    def apart(atom: TexAtom) -> TexAtom:
        is_a_count = atom.text in letters and not (atom.sub or atom.font or atom.accent)
        return as_one_name(atom, f"{stem(atom)}_count") if is_a_count else atom

    return each_atom(formula, apart)


def _has_e_for_an_argument(row: Row) -> bool:
    calls = (bracket for name, bracket in neighbours(row) if bracket and not name.is_upright)
    return any(compact(bracket.inside) == "e" and not bracket.inside[0].font for bracket in calls)


def _as_a_variable(atom: TexAtom) -> TexAtom:
    is_a_variable = atom.text == "e" and not (atom.font or atom.sub or atom.accent)
    return as_one_name(atom, "e_var") if is_a_variable and compact(atom.sup) in ("", "2", "3", "4") else atom


def _defines_a_state(row: Row) -> bool:
    """`\\omega(O) = \\sum_\\sigma O e^{-\\beta H}/Z`."""
    is_called = find(row, EQUALS) == 2 and row[0].text == r"\omega" and row[1].text in BRACKETS
    is_a_mean = any(atom.text in (r"\sum", "Tr") for atom in walk(row[3:]))
    return is_called and is_a_mean and compact(row[1].inside) in _ANY_FORMULA


def _with_a_letter(formula: Row) -> Row:
    """For the dots that stand for any formula, in `\\langle \\cdots \\rangle = \\sum_s (\\cdots) p(s)`."""
    is_of_a_mean = find(formula, EQUALS) == 1 and formula[0].text == r"\langle"
    if not (is_of_a_mean and compact(formula[0].inside) in _BLANKS):
        return formula
    sign, letter = formula[0].inside[0].text, TexAtom("O", formula[0].token)
    if sum(atom.text == sign for atom in walk(formula)) != 2 or any(atom.text == "O" for atom in walk(formula)):
        return formula

    def named(atom: TexAtom) -> TexAtom:
        is_the_blank = atom.text == sign or (atom.text == "(" and atom.inside == (letter,) and not atom.has_scripts)
        return letter if is_the_blank else atom

    return each_atom(formula, named)


def _with_angles(row: Row) -> Row:
    for at in reversed([at for at, (name, after) in enumerate(pairwise(row)) if _is_a_mean(name, after)]):
        name, bracket = row[at : at + 2]
        label = (TexAtom("omega", name.token, font="roman"), *name.sub)
        mean = bracket.but(text=r"\langle", gap=name.gap, sub=label, sup=name.sup or bracket.sup)
        row = (*row[:at], mean, *row[at + 2 :])
    return row


def _is_a_mean(name: TexAtom, bracket: TexAtom) -> bool:
    return name.text == r"\omega" and bracket.text in BRACKETS and not (bracket.sub or (name.sup and bracket.sup))
