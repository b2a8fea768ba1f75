"""Whether a relation in the prose, which cannot be read, may narrow a claim. Many only repeat a declaration."""

from __future__ import annotations

import re

from ...language.names import Array, Declared, Kind, Variable
from ..vocabulary import LOOSE
from .atoms import BRACKETS, Row, TexAtom, compact, find, walk
from .reader import Reader
from .remarks import CONDITION_SIGNS

SUPPOSING = {*CONDITION_SIGNS, *LOOSE, *(f"\\{name}" for name in ("neg", "exists", "succ", "succeq", "prec", "preceq"))}
_NARROWING = ("+", "-", ">", "<", r"\ge", r"\le", r"\setminus", r"\backslash", "*")
_HAS_A_RANGE = re.compile(r"e\^|\||\\(exp|tanh|cosh?|sin|sqrt|sigma\()")


def may_restrict(reader: Reader, row: Row) -> bool:
    at = find(row, SUPPOSING)
    if not at or row[at].text not in ("=", r"\in", r"\sim"):
        meanings = [reader.meaning_in_prose(atom) for atom in row if atom.is_name and atom.text not in SUPPOSING]
        return None not in meanings or any(isinstance(each, Declared) and not each.is_integer for each in meanings)
    name, members = reader.meaning_in_prose(row[0]), row[at + 1 :]
    if not (isinstance(name, Variable | Array) and members):
        return False
    if name.is_integer:
        return _may_be_some_integers(reader, row[at], members)
    if row[at].text == "=" and len(row[0].sub) > 1 and any(atom.sub for atom in members):
        return True  # A formula for the entries of a matrix gives it a structure.
    return name.declaration.kind is Kind.REAL and _may_be_some_reals(row[at], members, bool(name.declaration.bounds))


def _may_be_some_integers(reader: Reader, sign: TexAtom, members: Row) -> bool:
    first = members[0]
    is_a_multiple = first.is_digit and (sign.text == r"\in" or (len(members) > 1 and members[1].is_name))
    is_a_subset = isinstance(reader.meaning_in_prose(first), Array) or is_a_multiple
    return is_a_subset or any(
        atom.text in "ijkl" and reader.meaning_in_prose(atom) is not None for atom in walk(members)
    )


def _may_be_some_reals(sign: TexAtom, members: Row, has_bounds: bool) -> bool:
    first = members[0]
    if first.text in (r"\pm", r"\{") or (first.is_digit and find(members, [","]) is not None):
        return True
    if first.font == "bb" and first.text in "RC":
        return not has_bounds and find(first.sub + first.sup + members, _NARROWING) is not None
    if sign.text == r"\in":
        may_be_the_whole_space = not members[1:] and not first.sub and (first.font == "cal" or not first.sup)
        return not has_bounds if first.text in BRACKETS else first.font == "bb" or not may_be_the_whole_space
    is_one_value = first.is_name and not members[1:]
    return sign.text == "=" and (is_one_value or bool(_HAS_A_RANGE.match(compact(members))))
