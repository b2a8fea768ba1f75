"""The conditions of one claim: those after its formula, in its remarks, and in the sentence around it."""

from __future__ import annotations

import sympy

from ...language import nodes
from ...language.claims import Statement
from ...language.lowering import write_out
from ...language.names import Entry, Variable
from ...language.text import to_text
from .atoms import TexAtom, find, shown, walk
from .clauses import Clause
from .conditions import conditions, either_side
from .reader import Reader
from .remarks import assumed
from .suppositions import from_the_sentence


def side_conditions(reader: Reader, clause: Clause) -> list[sympy.Basic]:
    stated = [each for row in clause.conditions for each in conditions(reader, row)]
    for row in (each for each in clause.conditions if _may_be_outside(either_side(reader, each))):
        edit = "write one claim for each, or one chain such as a < x < b"
        reader.doubt(row[0], f"one of {shown(row)} is enough", edit, bears_on_proofs=True)
    supposed = from_the_sentence(reader, clause.supposed)
    return [*stated, *supposed, *(each for remark in clause.remarks for each in assumed(reader, remark))]


def _may_be_outside(sides: list[list[sympy.Rel]]) -> bool:
    """`x < a, x > b` and `x > a, x < -a`, but not `x > 0, x < a`."""
    return bool(sides) and (sides[0][0].rel_op[0] == "<" or sides[1][0].rhs.could_extract_minus_sign())


def doubt_bound_letters(reader: Reader, clause: Clause, written: Statement) -> None:
    """A condition on a letter that only a sum or a limit has may restrict that, and no free name."""
    free = {name.name for part in written.parts for name in nodes.unbound(part)}
    bound = {each.name for part in written.parts for each in part.atoms(sympy.Dummy)} - free
    for row in clause.conditions:
        is_a_comparison = find(tuple(walk(row)), (r"\ne", "<", ">")) is not None
        names = (name.name for each in conditions(reader, row) for name in each.free_symbols) if is_a_comparison else ()
        if letters := bound.intersection(names):
            reading = f"{shown(row)} restricts the {min(letters)} that is bound"
            reader.doubt(row[0], reading, "write it under the sign that binds it", bears_on_proofs=True)


def different_sites(reader: Reader, written: Statement, near: TexAtom) -> list[sympy.Basic]:
    """Whoever sums over `s_i` beside an `s_j` is likely to mean two sites. A failure must survive that."""
    pairs = {
        (total.first, *entry.indices)
        for part in written.parts
        for total in write_out(part).atoms(nodes.StateSum)
        if total.first == total.last
        for entry in total.body.atoms(Entry)
        if entry.array == total.array
    }
    apart = {frozenset(pair) for pair in pairs if len({*pair}) == 2 and all(isinstance(at, Variable) for at in pair)}
    stated = sorted((sympy.Ne(*sorted(pair, key=str), evaluate=False) for pair in apart), key=str)
    words = " and ".join(map(to_text, stated))
    return stated if stated and reader.departs(near, f"it is meant only for {words}", "state that") else []
