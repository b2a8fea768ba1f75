"""Entries that all have one value, which is written with their own letter: `J_{ij} = J/N` and `h_i = h`."""

from __future__ import annotations

from collections.abc import Container, Iterable

from ...reading.atoms import AN_INDEX, Row, TexAtom, compact, find, walk
from ...reading.clauses import EQUALS, LINKS
from ..paper.respelling import ALONE, as_one_name, each_atom
from ..paper.symbols import is_symbol, stem


class UniformEntries:
    """Those of one section. There the bare letter is a name of its own, and the formula one for every entry."""

    def __init__(self, rows: Iterable[Row], declared: Container[str]) -> None:
        self.letters = {row[0].text for row in rows if _gives_one_value(row) and stem(row[0]) not in declared}

    def spelled_out(self, row: Row) -> Row:
        if not self.letters:
            return row
        if _gives_one_value(row):
            row = (row[0].but(sub=tuple(atom.but(label=AN_INDEX) for atom in row[0].sub)), *row[1:])
        return each_atom(row, self._apart)

    def _apart(self, atom: TexAtom) -> TexAtom:
        return as_one_name(atom, f"{stem(atom)}_{ALONE}") if _is_bare(atom) and atom.text in self.letters else atom


def _gives_one_value(row: Row) -> bool:
    if find(row, EQUALS) != 1 or find(row[2:], LINKS) is not None or row[0].font or row[0].sup:
        return False
    value = [*walk(row[2:])]
    has_its_letter = any(atom.text == row[0].text and _is_bare(atom) for atom in value)
    return compact(row[0].sub) in ("i", "ij", "i,j") and has_its_letter and all(each.text not in "ij" for each in value)


def _is_bare(atom: TexAtom) -> bool:
    return is_symbol(atom) and not (atom.sub or atom.font or atom.accent or atom.primes)
