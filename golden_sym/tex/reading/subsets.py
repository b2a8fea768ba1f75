"""Indices that run over a subset, which is a declared vector of bits: `i \\in S`, `i \\notin S`."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import sympy

from ...language import nodes
from ...language.names import Array, Kind
from .atoms import Row, TexAtom, find, split, unwrapped

if TYPE_CHECKING:
    from .reader import Reader

MEMBERSHIPS = (r"\in", r"\notin")
_WITHOUT = (r"\setminus", r"\backslash")


class Members(NamedTuple):
    subset: Array
    letters: list[TexAtom]
    is_inside: bool
    left_out: list[Row]

    def conditions(self, reader: Reader, index: sympy.Expr) -> list[sympy.Rel]:
        others = (nodes.compare(index, "!=", reader.scalar(row, self.letters[0])) for row in self.left_out)
        return [nodes.compare(self.subset[index], "=", int(self.is_inside)), *others]


def without_last(members: Row) -> tuple[Row, list[Row]]:
    """The set in `S \\setminus \\{j, k\\}`, and what is taken from it."""
    cut = find(members, _WITHOUT)
    return (members[:cut], split(unwrapped(members[cut + 1 :], r"\{"), [","])) if cut else (members, [])


def read(reader: Reader, line: Row) -> Members | None:
    at = find(line, MEMBERSHIPS)
    if not at:
        return None
    letters = [atom for atom in line[:at] if atom.text != ","]
    members, left_out = without_last(line[at + 1 :])
    match = reader.resolve(members[0]) if len(members) == 1 else None
    if not (match and _is_a_subset(match.meaning)) or match.rest.has_scripts:
        return None
    is_inside = line[at].text == r"\in"
    is_plain = all(atom.is_name and not atom.sub for atom in letters) and (is_inside or not left_out)
    return Members(match.meaning, letters, is_inside, left_out) if is_plain else None


def _is_a_subset(name: object) -> bool:
    return isinstance(name, Array) and len(name.declaration.shape) == 1 and name.declaration.kind is Kind.BIT
