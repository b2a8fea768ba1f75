"""Where the prose gives a formula another meaning than it has by itself. Neither a proof nor a failure then stands."""

from __future__ import annotations

import re
from collections.abc import Iterable

import sympy

from ...language.claims import Claim
from ...language.definitions import definitions_in
from ...language.names import STATE_VALUES, Array, Kind, Variable
from ..source.conventions import SQUARE_AVERAGE, says
from ..source.sentences import INLINE
from ..vocabulary import GRIDS, SEPARATORS, SIGNS, SLOPE_SIGNS, STATING
from .atoms import Row, TexAtom, compact, find, shown, split, walk
from .clauses import Clause
from .derivatives import is_leibniz
from .reader import Reader

_NARROWING = {*STATING, r"\langle", r"\notin", r"\sim", r"\substack", "(", ":", r"\setminus", r"\backslash"} - {"="}
_FUNCTIONS = (r"\exp", r"\ln", r"\log", r"\tanh", r"\cosh", r"\sinh", r"\Pr", r"\det", *SLOPE_SIGNS)
_LISTED = {
    Kind.BIT: (r"\{0,1\}", r"\{1,0\}"),
    Kind.SPIN: (r"\{-1,1\}", r"\{1,-1\}", r"\{\pm1\}", r"\pm1"),
    Kind.REAL: ("R",),
}
_FOR_REALS = re.compile(r"\b[Ff]or( all| any| every| each)?\s*\$[^$]*\\in")
_ASYMMETRIC = r"(\bnot( necessarily| be| assumed( to be)?)? |\bnon-?|\ba)symmetric"
_NOT_SYMMETRIC = re.compile(rf"\$[^$]+\$(,?\s+\w+){{0,3}}?,?\s+{_ASYMMETRIC}|{_ASYMMETRIC}(\s+\w+){{0,2}}\s+\$[^$]+\$")


def doubt_notation(reader: Reader, clause: Clause) -> None:
    atoms = [*walk(tuple(clause.atoms))]
    signs = [atom for atom in atoms if atom.text in (r"\sum", r"\prod")]
    if clause.has_a_worded_range and signs and all(find(each.sub, _NARROWING) is None for each in signs):
        reader.doubt(signs[0], f"the words beside it narrow {signs[0]}", "write the condition under the sign", True)
    if says(atoms[0].token.source, SQUARE_AVERAGE):
        rows = tuple(clause.atoms), *(part for atom in atoms for part in atom.parts)
        for bracket in (row[at] for row in rows for at in range(len(row)) if groups_nothing(row, at)):
            reader.doubt(bracket, f"{bracket} is an average", r"write it as \langle ... \rangle, and define that", True)


def groups_nothing(row: Row, at: int) -> bool:
    """Whether square brackets stand there that hold one term, and are no function's."""
    if row[at].text != "[" or find(row[at].inside, (*SIGNS, *SEPARATORS, *GRIDS)) is not None:
        return False
    before = row[:at][-1:]
    return not any(
        each.font == "bb" or each.is_upright or each.text in _FUNCTIONS or is_leibniz(each) for each in before
    )


def doubt_replaced_definitions(reader: Reader, parts: Iterable[sympy.Basic], near: TexAtom) -> None:
    replacements = reader.names.notation.replacements
    for definition in (each for part in parts for each in definitions_in(part) if each in replacements):
        reading = f"{definition.name} is the one of line {replacements[definition].line}, which has no marker"
        reader.doubt(near, reading, "start a `%gs section` there, and mark that with `%gs define`", True)


def doubt_other_values(reader: Reader, clause: Clause, claim: Claim) -> None:
    """Its sentence has bits or reals where spins are declared, or drops a declared symmetry."""
    prose, stated = " ".join(clause.sentences), clause.supposed + clause.standing
    for row in (each for each in stated if each[0].is_name):
        name = reader.meaning_in_prose(row[0])
        if not (isinstance(name, Variable | Array) and name in claim.used and name.declaration.kind in STATE_VALUES):
            continue
        kinds = {_kind_listed(each) for each in stated if each[0].text == row[0].text}
        is_meant = _kind_listed(row) in STATE_VALUES or (_kind_listed(row) and _FOR_REALS.search(prose))
        if is_meant and name.declaration.kind not in kinds:
            reader.doubt(row[0], f"it is meant for {shown(row)}", f"declare {name.name} so", True)
    for words in _NOT_SYMMETRIC.finditer(prose):
        letters = {letter for found in INLINE.finditer(words[0]) for letter in re.findall("[A-Za-z]+", found[0])}
        for matrix in (each for each in claim.used if each.declaration.symmetric and each.name in letters):
            reader.doubt(clause.atoms[0], f"{matrix.name} need not be symmetric", "declare it without symmetry", True)


def _kind_listed(row: Row) -> Kind | None:
    _, *members = split(row, ("=", r"\in"))
    listed = compact(tuple(atom.but(sup=()) for each in members for atom in each)).replace("+", "")
    return next((kind for kind, spellings in _LISTED.items() if listed in spellings), None)
