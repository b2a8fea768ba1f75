r"""Scripts as indices: `T_{ij}`, `\xi_i^\mu`, a row of a matrix, a transpose."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import sympy

from ...language.names import Array, Entry, Variable
from ..vocabulary import TIME_NAMES
from . import tensors
from .atoms import OPERATORS, Row, TexAtom, compact, ends_in_transpose, is_typed_before, split, unwrapped
from .choices import Fork
from .tensors import ArrayValue, Value

if TYPE_CHECKING:
    from .reader import Reader

_POWER_FIRST = Fork("a power before the indices is one of the matrix", "write (A^2)_{ij} or (A_{ij})^2")
WHOLE_AXIS = (":", r"\cdot", r"\bullet", "*")


def juxtaposed(row: Row) -> list[Row]:
    """The indices in a script, as commas and mere adjacency part them."""
    pieces: list[Row] = []
    for part in split(row, [","]):
        pieces.append(())
        for atom in part:
            if pieces[-1] and atom.text not in OPERATORS and pieces[-1][-1].text not in OPERATORS:
                pieces.append(())
            pieces[-1] += (atom,)
    return pieces


def split_indices(row: Row, count: int) -> list[Row] | None:
    """The script as exactly `count` indices, if it can be that."""
    listed = split(row, [","])
    if len(listed) == count and not any(len(part) > 1 and all(atom.is_name for atom in part) for part in listed):
        return listed
    return pieces if len(pieces := juxtaposed(row)) == count else None


def is_transpose(reader: Reader, row: Row, value: Value) -> bool:
    if not isinstance(value, ArrayValue) or len(row) != 1:
        return False
    if compact(row) not in ("T", "t"):
        return compact(row) == r"\top"
    meaning = reader.meaning(row[0])
    return row[0].is_upright or meaning is None or (compact(row) == "T" and not isinstance(meaning, sympy.Dummy))


def slots(reader: Reader, atom: TexAtom, count: int) -> tuple[list[sympy.Expr], TexAtom]:
    """All `count` indices, and the atom without them. A superscript fills the slots that the subscript leaves."""
    if count == 0:
        return [], atom
    raised = unwrapped(atom.sup)
    if atom.sub and (rows := split_indices(atom.sub, count)):
        has_number = len(rows) > len(split(atom.sub, [","])) and any(part.is_digit for part in atom.sub)
        if has_number and len(raised) == 1 and reader.is_integer(raised[0]):
            raise atom.ambiguous("an entry to a power", "a raised index", fix="part the indices with commas")
        return [reader.scalar(row, atom) for row in rows], atom.but(sub=())
    return _raised_slots(reader, atom, count), atom.but(sub=(), sup=())


def _raised_slots(reader: Reader, atom: TexAtom, count: int) -> list[sympy.Expr]:
    raised = unwrapped(atom.sup)
    ways = [
        upper + lower
        for below in (range(1, count) if atom.sub else [0])
        if raised and (upper := split_indices(raised, count - below))
        if (lower := split_indices(atom.sub, below) if below else []) is not None
    ]
    if len(ways) != 1:
        noun = "index" if count == 1 else "indices"
        raise atom.error(f"{atom.bare()} takes {count} {noun}, which {atom} does not give; part them with commas")
    if not atom.sub and raised is atom.sup and raised[0].is_digit:
        raise atom.ambiguous("a power", "an entry", fix="write a subscript, or a norm")
    return [reader.scalar(row, atom) for row in ways[0]]


def indexed(reader: Reader, whole: ArrayValue, atom: TexAtom, array: Array | None = None) -> Value:
    """An entry, the whole array, or one of its rows."""
    if not atom.sub and len(whole.shape) > 1 and ends_in_transpose(atom.sup):
        row = indexed(reader, whole, atom.but(sup=tuple(part for part in atom.sup[:-1] if part.text != ",")), array)
        return reader.scripted(row, atom.but(sup=atom.sup[-1:]))
    if len(whole.shape) == 3 and not atom.sub and (layer := split_indices(unwrapped(atom.sup), 1)) and atom.sup:
        if atom.sup[0].is_digit or atom.sup[0].text == "-":
            raise atom.ambiguous("a power", "a layer", fix="put a layer in brackets")
        return ArrayValue(whole.shape[1:], partial(whole.entry, reader.scalar(layer[0], atom)))
    if len(whole.shape) == 2 and (part := _part_of_matrix(reader, whole, atom, array)) is not None:
        return part
    if not atom.sub and (not atom.sup or is_transpose(reader, atom.sup, whole)):
        return reader.scripted(whole, atom)
    indices, rest = slots(reader, atom, len(whole.shape))
    return with_power(reader, whole.entry(*indices), rest)


def _part_of_matrix(reader: Reader, whole: ArrayValue, atom: TexAtom, array: Array | None) -> Value | None:
    """A power, a row, a column or an entry of the transpose."""
    is_square, transposed = whole.shape[0] == whole.shape[1], is_transpose(reader, atom.sup, whole)
    if is_square and is_power_of_the_matrix(reader, atom):
        return reader.scripted(reader.scripted(whole, atom.but(sub=())), atom.but(sup=()))
    if is_square and compact(atom.sup) == "-1" and split_indices(atom.sub, 2):
        return None
    if (line := _with_a_colon(reader, whole, atom)) is not None:
        return line
    if not atom.sub and (transposed or not atom.sup or (is_square and _is_exponent(reader, atom.sup))):
        return reader.scripted(whole, atom)
    if transposed and split_indices(atom.sub, 2):
        if not atom.sup[0].is_upright and reader.resolve(atom.sup[0]):
            raise atom.ambiguous("an entry of the transpose", "a power", fix=r"write \top, or add brackets")
        return reader.scripted(whole, atom)
    return _row(reader, whole, atom, array, transposed)


def _is_exponent(reader: Reader, row: Row) -> bool:
    """A number or a size, as opposed to an index that could pick a row."""
    name = reader.meaning(row[0])
    is_size = isinstance(name, Variable) and name.is_integer and name.declaration.states is None
    return is_size or row[0].text in ("-", *"0123456789")


def is_power_of_the_matrix(reader: Reader, atom: TexAtom) -> bool:
    """Whether the power in `A^{-1}_{ij}` or `(A + B)^2_{ij}` is taken before the entry."""
    if not (atom.sup and atom.sub and split_indices(atom.sub, 2)):
        return False
    is_first, fix = is_typed_before(atom.sup, atom.sub), r"write (A^{-1})_{ij}, or \frac"
    if compact(atom.sup) != "-1":
        return is_first and compact(atom.sup).removeprefix("-").isdigit() and reader.choices.departs(_POWER_FIRST)
    if is_first:
        return not reader.departs(atom, f"{atom} is one over an entry", fix)
    reader.refuse_unless_bold(atom.ambiguous("an entry of the inverse", "one over an entry", fix=fix))
    return True


def _with_a_colon(reader: Reader, whole: ArrayValue, atom: TexAtom) -> Value | None:
    """`W_{k,:}` and `W_{\\cdot k}`."""
    parts = [atom.sub[:1], atom.sub[1:]] if len(atom.sub) == 2 else split(atom.sub, [","])
    are_colons = [compact(part) in WHOLE_AXIS for part in parts]
    if sorted(are_colons) != [False, True]:
        return None
    matrix = whole if are_colons[1] else tensors.transpose(whole)
    entry = partial(matrix.entry, reader.scalar(parts[are_colons.index(False)], atom))
    # With a small letter, as in `w_{i*}^T h`, the entries of a row make a column like any vector.
    is_row = are_colons[1] and not (atom.text.islower() and is_transpose(reader, atom.sup, whole))
    return reader.scripted(ArrayValue(matrix.shape[1:], entry, is_row=is_row), atom.but(sub=()))


def _row(reader: Reader, whole: ArrayValue, atom: TexAtom, array: Array | None, transposed: bool) -> Value | None:
    if not (script := _row_index(atom, transposed)):
        return None
    index = reader.scalar(script, atom)
    if whole.shape[0] == whole.shape[1] and not atom.sub and atom.sup[0].text != "(":
        raise atom.ambiguous("a power of the matrix", "one of its rows", fix="write both indices")
    if atom.sub and _may_be_column(index, whole, array):
        reader.refuse_unless_bold(atom.ambiguous("a row", "a column", fix="write both indices"))
    return ArrayValue(whole.shape[1:], partial(whole.entry, index), is_row=transposed)


def _row_index(atom: TexAtom, transposed: bool) -> Row | None:
    """The one index of a matrix that picks a row: a superscript, or the subscript of a bold letter."""
    if atom.sub and (atom.font != "bold" or (atom.sup and not transposed) or split_indices(atom.sub, 2)):
        return None
    return next(iter(split_indices(atom.sub or unwrapped(atom.sup), 1) or ()), None)


def _may_be_column(index: sympy.Expr, matrix: ArrayValue, array: Array | None) -> bool:
    if array is not None and array.declaration.symmetric:
        return False
    tops = [limit for _, limit in index.declaration.bounds] if isinstance(index, Variable) else []
    return matrix.shape[1] in (matrix.shape[0], *tops)


def with_power(reader: Reader, value: Value, atom: TexAtom) -> Value:
    inner = unwrapped(atom.sup)
    if inner is not atom.sup and len(inner) == 1 and not inner[0].parts:
        raise atom.ambiguous("a power", "one more index", fix="drop the brackets, or declare that dimension")
    is_timed = bool(inner) and inner[0].text in TIME_NAMES and not inner[0].has_scripts
    if inner is not atom.sup or (is_timed and isinstance(value, Entry)):
        reader.doubt(atom, f"the superscript of {atom} counts steps, and is no power", "put the base in brackets")
    return reader.scripted(value, atom)
