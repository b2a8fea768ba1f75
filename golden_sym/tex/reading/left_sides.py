"""The left side of a defining display: its name, its indices and its parameters."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ...language.definitions import Definition
from ...language.names import Array, Declared, Function, Kind, Variable
from ..vocabulary import SEPARATORS, SIGNS
from .atoms import AN_INDEX, BRACKETS, Row, TexAtom, compact, shown, split, unwrapped, walk
from .averages import average_name
from .choices import Choices
from .inputs import LAWS
from .layout import as_word
from .naming import Names, own_name, raised_label
from .points import argument_rows
from .reader import Reader
from .usage import holds_arguments, is_operator, neighbours

ANY_FORMULA = r"define an average for any formula, with a new letter: \langle f \rangle = ..."


class LeftSide(NamedTuple):
    """The name, and the parameters in its scripts and in its bracket.

    `lowered` are declared reals and arrays in its subscript. `shifts` has the 1 of `y^{(l+1)}`, by its letter.
    """

    name: str
    scripts: list[TexAtom]
    bracket: list[TexAtom]
    lowered: tuple[Declared, ...] = ()
    shifts: tuple[tuple[str, int], ...] = ()


def left_side(row: Row, formula: Row, names: Names | None) -> tuple[LeftSide, Row]:
    """The left side, and the formula as it is to be read."""
    if len(row) == 1 and row[0].text == r"\langle":
        if row[0].sup or row[0].primes:
            raise row[0].error(ANY_FORMULA)
        letter, formula = _formula_letter(row[0], formula)
        return LeftSide(average_name(row[0]), [], [letter]), formula
    bracket: list[TexAtom] = []
    if len(row) == 2 and is_operator(row[0]) and row[1].text == "[" and not row[1].has_scripts:
        letter, formula = _formula_letter(row[1], formula)
        row, bracket = row[:1], [letter]
    elif len(row) > 1 and row[-1].text in BRACKETS and not row[-1].has_scripts:
        inside, row = row[-1].inside, row[:-1]
        bracket = _plain_arguments(row[0], inside, names)
    if not all(atom.is_name for atom in row) or any(atom.has_scripts or atom.accent for atom in row[:-1]):
        raise row[0].error(f"the left side of a definition must be a name, not {shown(row)}")
    atom = row[-1] if len(row) == 1 else row[-1].but(text="".join(each.text.removeprefix("\\") for each in row))
    return _named(atom, formula, names)._replace(bracket=bracket), formula


def _plain_arguments(head: TexAtom, inside: Row, names: Names | None) -> list[TexAtom]:
    pieces = argument_rows(Reader(names, Choices()), inside) if names else split(inside, SEPARATORS)
    if any(len(piece) != 1 for piece in pieces):
        raise head.error("the arguments of a definition must be plain names")
    return [piece[0] for piece in pieces]


def _formula_letter(bracket: TexAtom, formula: Row) -> tuple[TexAtom, Row]:
    """The f of an average of f or of f(x), and the formula with a bare f for f(x) or f_i."""
    if not 1 <= len(bracket.inside) <= 2 or bracket.inside[0].has_scripts:
        raise bracket.error(ANY_FORMULA)
    letter, *own = bracket.inside
    places = {
        compact(atom.sub + (after.inside if after and holds_arguments(after) else ()))
        for atom, after in neighbours(formula)
        if atom.text == letter.text
    }
    is_stated = not own or (own[0].text == "(" and places == {compact(own[0].inside)})
    if len(places) > 1 or not is_stated or not re.fullmatch(r"[\\A-Za-z,]*", "".join(places)):
        raise bracket.error(ANY_FORMULA)
    return letter, _with_bare(formula, letter)


def _with_bare(row: Row, letter: TexAtom) -> Row:
    atoms: list[TexAtom] = []
    for before, atom in zip((None, *row), row, strict=False):
        if before and before.text == letter.text and atom.text in BRACKETS and holds_arguments(atom):
            atoms[-1] = atoms[-1].but(sup=atoms[-1].sup or atom.sup)
        else:
            parts, sub = (
                tuple(_with_bare(part, letter) for part in atom.parts),
                () if atom.text == letter.text else atom.sub,
            )
            atoms.append(atom.but(parts=parts, sub=sub, sup=_with_bare(atom.sup, letter)))
    return tuple(atoms)


def _named(atom: TexAtom, formula: Row, names: Names | None) -> LeftSide:
    """A script that the formula lacks is a label, and so is one that names a function."""
    used = {each.text for each in walk(formula) if not each.is_upright}
    used |= {each.text for each in atom.sub if each.label == AN_INDEX}
    scripts: list[TexAtom] = []
    lowered: tuple[Declared, ...] = ()
    shifts: list[tuple[str, int]] = []
    for slot, script in (("sup", unwrapped(atom.sup)), ("sub", atom.sub)):
        letters = [each for each in script if each.text != ","]
        if _is_shifted(script, used):
            letters, shifts = letters[:1], [*shifts, (own_name(script[0]), int(compact(script[1:])))]
        if _is_a_label(script, letters, used):
            continue
        meanings = _meanings(letters, names)
        if slot == "sub" and not any(meanings) and _tells_laws_apart(atom, formula):
            continue
        if slot == "sub" and all(map(_is_parameter, meanings)):
            lowered, atom = tuple(meanings), atom.but(sub=())
        elif not any(isinstance(each, Function | Definition) for each in meanings):
            scripts, atom = scripts + letters, atom.but(**{slot: ()})
    atom = _with_upright_label(atom, names)
    if atom.sup and not raised_label(atom.sup):
        raise atom.error(f"the left side of a definition must be a name, not the power {atom}")
    if shifts and names and names.knows(own_name(atom)):
        raise atom.error(f"{own_name(atom)} is already declared or defined, so this is an update and no definition")
    return LeftSide(own_name(atom), scripts, [], lowered, tuple(shifts))


def _tells_laws_apart(head: TexAtom, formula: Row) -> bool:
    """As the A does in `p_A = p^*_A/Z_A` and `Z_A = \\sum_x p^*_A(x)`."""
    label = compact(head.sub)
    is_of_a_law = any(atom.text in LAWS and compact(atom.sub) == label for atom in (head, *walk(formula)))
    return label.isupper() and head.text in (*LAWS, "Z") and is_of_a_law


def _is_shifted(script: Row, used: set[str]) -> bool:
    return len(script) == 3 and script[1].text in SIGNS and script[2].is_digit and script[0].text in used


def _is_a_label(script: Row, letters: list[TexAtom], used: set[str]) -> bool:
    if not letters or not all(each.is_name and not each.is_upright and each.text in used for each in letters):
        return True
    return len({each.text for each in letters}) < len(letters) and compact(script).isupper()


def _meanings(letters: list[TexAtom], names: Names | None) -> list[Any]:
    return [match.meaning if names and (match := names.resolve(each, {})) else None for each in letters]


def _with_upright_label(atom: TexAtom, names: Names | None) -> TexAtom:
    atom = atom.but(sup=as_word(atom.sup)) if len(atom.sup) > 2 else atom
    inner = unwrapped(atom.sup)
    if len(inner) == 1 and inner[0].is_name and inner[0].text != "T" and not (names and names.resolve(inner[0], {})):
        atom = atom.but(sup=(inner[0].but(font="roman"),))
    return atom


def _is_parameter(name: object) -> bool:
    return isinstance(name, Array) or (isinstance(name, Variable) and name.declaration.kind is Kind.REAL)
