"""Shorthands for vectors: squares, inner products, and the columns of a matrix under a letter of their own."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, split, walk
from ...reading.clauses import EQUALS, LINKS
from ...reading.indexing import juxtaposed
from ...vocabulary import DOTS, SIGNS
from ..paper.formulas import Outline
from ..paper.respelling import as_a_factor, as_one_name, each_atom, rows_in, template
from ..paper.symbols import IDENTITY, LAW_LETTERS, bound_letters, is_symbol, is_transposed, stem

_PATTERNS = (r"\mu", r"\nu")
_OF_LINES = (*"ijkluv", *_PATTERNS)
_OF_COMPONENTS = (r"\Sigma", r"\Lambda", *"UACQS")
_BLOCK = re.compile("[12]{2}|[ab]{2}|[xyz]{2}")
_SIZE = re.compile(r"([dDkKmMnNp])(\\times\1)?")


def as_inner_product(numbered: Container[str], atom: TexAtom) -> TexAtom:
    """`\\mathbf m^2` and `\\langle x, W y\\rangle`. On the `numbered` letters, a 2 is a label."""
    if (
        is_symbol(atom)
        and atom.font == "bold"
        and compact(atom.sup) == "2"
        and atom.text not in numbered
        and atom.text.lstrip("\\").islower()
    ):
        sign = r"\odot" if atom.text == r"\sigma" else r"\cdot"  # These are variances.
        square = template(rf"\mathrm{{vector}} {sign} \mathrm{{vector}}", atom, vector=(atom.but(sup=()),))
        return as_a_factor(square, atom)
    first, *others = split(atom.inside, [","]) if atom.text == r"\langle" else [()]
    if len(others) == 1 and first and others[0] and (product := _of_whole_arrays(atom, first, others[0])):
        return as_a_factor(product, atom, atom.sup)
    if atom.sub:
        return atom
    if not (len(others) == 1 and first and others[0]):
        return atom
    if any(each.font == "bold" for each in atom.inside) or compact(atom.inside) in ("i,j", "j,k", "i,k", "k,l"):
        return atom
    is_a_letter = len(first) == 1 and is_symbol(first[0]) and not first[0].sup
    first = first if is_a_letter else (atom.bare().but(text="(", parts=(first,)),)
    second = (atom.bare().but(text="(", parts=(others[0],)),) if find(others[0], SIGNS) else others[0]
    return as_a_factor(
        template(r"\mathrm{first}^\top \mathrm{second}", atom, first=first, second=second), atom, atom.sup
    )


def _of_whole_arrays(bracket: TexAtom, first: Row, second: Row) -> Row:
    """The inner product of two matrices, or that of a gradient and a vector."""
    last = split(second, SIGNS)[-1][-1:]
    is_a_matrix = any(is_symbol(atom) and atom.text.isupper() and not atom.sub for atom in last)
    has_a_gradient = any(row[0].text == r"\nabla" for row in (first, second))
    is_of_matrices = compact(bracket.sub) == "F" or (is_a_matrix and (has_a_gradient or last[0].font == "bold"))
    if compact(bracket.sub) not in ("", "F") or not (is_of_matrices or has_a_gradient):
        return ()
    text = r"(\mathrm{first})^\top (\mathrm{second})"
    return template(rf"\mathrm{{tr}}({text})" if is_of_matrices else text, bracket, first=first, second=second)


def with_outer_products(row: Row) -> Row:
    """`\\mathbf a \\otimes \\mathbf b`."""
    for at in reversed(range(1, len(row) - 1)):
        if row[at].text == r"\otimes" and _is_a_bold_vector(first := row[at - 1]) and _is_a_bold_vector(row[at + 1]):
            outer = first, row[at + 1].but(sup=(TexAtom(r"\top", row[at].token),))
            row = (*row[: at - 1], as_a_factor(outer, first), *row[at + 2 :])
    return row


def _is_a_bold_vector(atom: TexAtom) -> bool:
    return atom.font == "bold" and stem(atom).islower() and not atom.sup


def with_identity(row: Row) -> Row:
    """The I that ends the covariance of a normal law."""
    return row[:1] + tuple(
        atom.but(parts=((*atom.inside[:-1], atom.inside[-1].but(font="bold")),))
        if (name.text, name.font, atom.text) == ("N", "cal", "(") and compact(atom.inside[-1:]) == "I"
        else atom
        for name, atom in pairwise(row)
    )


def with_inverted_identities(row: Row) -> Row:
    """`(c I)^{-1}` has no length that would say what is inverted."""

    def inverted(atom: TexAtom) -> TexAtom:
        *factors, last = (atom.text == "(" and compact(atom.sup) == "-1" and atom.inside) or (atom,)
        are_numbers = all(
            each.is_digit or (each.text[0] == "\\" and each.text.islower() and each.is_name) for each in factors
        )
        if not (factors and are_numbers and last.text == "I" and not any(each.font for each in factors)):
            return atom
        quotient = template(r"\frac1{\mathrm{scale}}", atom, scale=tuple(factors))
        return as_a_factor((*quotient, last.but(font="bold")), atom)

    return tuple(map(inverted, row))


def with_sized_identities(formula: Row) -> Row:
    """The `I_n` of a formula with a transpose or an inverse, where n is no index."""
    atoms = list(walk(formula))
    indices = {each.text for atom in atoms if atom.text != "I" for each in atom.sub}
    pairs = [pair for row in rows_in(formula) for pair in pairwise(row)]
    is_a_term = any(
        {one.text, other.text} - {*SIGNS, *LINKS} == {"I"} and one.text != other.text for one, other in pairs
    )
    is_called = any(name.text == "I" and bracket.text in BRACKETS for name, bracket in pairs)
    has_matrices = any(
        atom.text != "e" and (is_transposed(atom) or (is_a_term and compact(atom.sup) == "-1")) for atom in atoms
    )

    has_matrices |= any(atom.text in (r"\det", "det", "tr", "Tr") for atom in atoms)

    def plain(atom: TexAtom) -> TexAtom:
        if atom.text == "I" and is_a_term and not (atom.has_scripts or atom.font or atom.accent or is_called):
            return atom.but(font="bold")
        is_sized = atom.text == "I" and _SIZE.fullmatch(compact(atom.sub)) and atom.sub[0].text not in indices
        return atom.but(sub=atom.sub[:1], font="bold", label=IDENTITY) if is_sized and not atom.sup else atom

    return each_atom(formula, plain) if has_matrices else formula


def with_numbered_matrices(formula: Row) -> Row:
    """Each is a matrix with a name of its own, unless a sum runs over its index or its entries stand there too."""
    with_entries = {atom.text for atom in walk(formula) if atom.sub[1:]}
    found = (each for each in numbered_matrices(formula) if each.text not in with_entries)
    numbered = {compact((each.but(sup=()),)) for each in found if stem(each.sub[0]) not in bound_letters(formula)}

    def named(atom: TexAtom) -> TexAtom:
        is_one = compact((atom.but(sup=()),)) in numbered
        return as_one_name(atom.but(sub=(), font="bold"), f"{stem(atom)}_{stem(atom.sub[0])}") if is_one else atom

    return each_atom(formula, named) if numbered else formula


def with_blocks(formula: Row) -> Row:
    """The blocks of a covariance are matrices of their own, and `\\Sigma_{ba}` is the transpose of `\\Sigma_{ab}`."""

    def named(atom: TexAtom) -> TexAtom:
        if not _may_be_a_block(atom):
            return atom
        label = "".join(sorted(compact(atom.sub)))
        block = as_one_name(atom.but(sub=(), sup=(), font="bold"), f"{stem(atom)}_{label}")
        if label == compact(atom.sub):
            return block.but(sup=atom.sup)
        turned = block.but(sup=(TexAtom(r"\top", atom.token),))
        return as_a_factor((turned,), atom, atom.sup) if atom.sup else turned

    return each_atom(formula, named) if bound_letters(formula).isdisjoint("ab") else formula


def _may_be_a_block(atom: TexAtom) -> bool:
    return atom.text in _OF_COMPONENTS[:2] and bool(_BLOCK.fullmatch(compact(atom.sub)))


def has_a_block(formula: Row) -> bool:
    blocks = filter(_may_be_a_block, walk(formula))
    return any(atom.font == "bold" or compact(atom.sup) == "-1" or is_transposed(atom) for atom in blocks)


def as_a_delta(atom: TexAtom) -> TexAtom:
    """An entry of the identity."""
    is_an_entry = atom.text == "I" and len(juxtaposed(atom.sub)) == 2 and not atom.sup
    return atom.but(text=r"\delta", font="") if is_an_entry else atom


def numbered_matrices(formula: Row) -> list[TexAtom]:
    """The `\\Lambda_k` of `x^T \\Lambda_k x`, and a bold `U_k` with no plain U beside it. These are no rows."""
    in_forms = [middle for first, middle, _ in _triples(formula) if is_transposed(first) and first.text != "e"]
    wholes = {atom.text for atom in walk(formula) if not atom.sub}
    bold = [atom for atom in walk(formula) if atom.font == "bold" and atom.text in _OF_COMPONENTS[:3]]
    found = (atom for atom in (*in_forms, *bold) if atom.text in _OF_COMPONENTS and atom.text not in wholes)
    return [atom for atom in found if len(atom.sub) == 1 and is_symbol(atom.sub[0])]


def _vectors_in(formula: Row) -> set[tuple[str, int]]:
    """The letters that a transpose shows to be vectors, each with its number of subscripts."""
    rows = (formula, *(part for atom in walk(formula) for part in (*atom.parts, atom.sup)))
    pairs = [pair for row in rows for pair in pairwise(row) if is_transposed(pair[0]) and all(map(is_symbol, pair))]
    brackets = (atom for atom in walk(formula) if atom.text == "(" and is_transposed(atom))
    sums = (split(atom.inside, SIGNS) for atom in brackets if find(atom.inside, SIGNS))
    terms = [term[0] for terms in sums for term in terms if len(term) == 1 and is_symbol(term[0])]
    atoms = [*(atom for pair in pairs for atom in pair if atom.sub), *terms]
    return {(atom.text, len(atom.sub)) for atom in atoms if atom.text.lstrip("\\").islower() and not atom.sub[1:]}


def with_bold_rows(formula: Row) -> Row:
    """In `m_i^T x` and `w^T x_i`, what has the one subscript is a vector. So is each term of `(x_n - \\mu)^T`."""
    vectors = _vectors_in(formula)

    def bold(atom: TexAtom) -> TexAtom:
        return atom.but(font="bold") if (atom.text, len(atom.sub)) in vectors and not atom.font else atom

    return each_atom(formula, bold) if vectors else formula


def _is_a_vector(atom: TexAtom) -> bool:
    return is_symbol(atom) and atom.text.lstrip("\\").islower() and not atom.sub and atom.text not in ("e", "d")


def _triples(row: Row) -> Iterator[Row]:
    return (part[at : at + 3] for part in rows_in(row) for at in range(len(part) - 2))


def has_a_primed_form(row: Row) -> bool:
    """`x'Ax` and `h'Wv`, which show that the paper's prime is a transpose."""
    if any(atom.primes for sign in walk(row) for atom in sign.sub):
        return False
    return any(
        all(is_symbol(atom) and not atom.sub for atom in (first, matrix, last))
        and (first.primes, matrix.primes, last.primes) == (1, 0, 0)
        and (first.text == last.text or first.text + last.text in ("hv", "hx"))
        and matrix.text in "ABCJKMQWw"
        for first, matrix, last in _triples(row)
    )


def with_primes_as_transposes(row: Row) -> Row:
    def transposed(atom: TexAtom, after: TexAtom | None) -> TexAtom:
        is_plain = is_symbol(atom) and atom.primes == 1 and not (atom.sup or (after and after.text == "("))
        return atom.but(primes=0, sup=(TexAtom(r"\top", atom.token),)) if is_plain else atom

    return tuple(map(transposed, row, (*row[1:], None)))


def with_columns_first(row: Row) -> Row:
    """`x W y^T`, of authors whose vectors are rows."""
    for at in range(len(row) - 2):
        first, matrix, last = row[at : at + 3]
        is_form = _is_a_vector(first) and _is_a_vector(last) and is_symbol(matrix) and matrix.text.isupper()
        stands_alone = not any(map(is_transposed, row[max(at - 1, 0) : at + 1])) and not any(
            map(is_symbol, row[at + 3 : at + 4])
        )
        if is_form and stands_alone and is_transposed(last) and len(last.sup) == 1 and not (first.sup or matrix.sub):
            row = (*row[:at], first.but(sup=last.sup), matrix, last.but(sup=()), *row[at + 3 :])
    return row


def with_slices_as_subscripts(row: Row) -> Row:
    """`M[:, j]`, as NumPy writes a column."""
    spelled: list[TexAtom] = []
    for atom in row:
        is_a_slice = atom.text == "[" and ":" in map(compact, split(atom.inside, [","]))
        if is_a_slice and spelled and is_symbol(spelled[-1]) and not spelled[-1].has_scripts:
            spelled[-1] = spelled[-1].but(sub=atom.inside, sup=atom.sup)
        else:
            spelled.append(atom)
    return tuple(spelled)


def matrices_in(row: Row) -> set[str]:
    """The capitals with two subscripts, or after a transposed vector."""
    pairs = (pair for part in rows_in(row) for pair in pairwise((*part[:1], *part)))
    return {
        atom.text
        for before, atom in pairs
        if is_symbol(atom) and atom.text.isupper()
        if len(juxtaposed(atom.sub)) == 2 or (not atom.sub and _is_a_vector(before) and is_transposed(before))
    }


def with_lines_of_matrices(matrices: Container[str], row: Row) -> Row:
    """The `W_j` of a matrix is a row before a vector, and a column after a transposed one."""
    spelled = list(row)
    for at, atom in enumerate(row):
        if not (atom.text in matrices and compact(atom.sub) in ("i", "j", "k")):
            continue
        whole, comma = (TexAtom(text, atom.token) for text in ":,")
        column = atom.but(sub=(whole, comma, *atom.sub))
        if at and _is_a_vector(row[at - 1]) and is_transposed(row[at - 1]) and not atom.sup:
            spelled[at] = column
        elif (
            row[at + 1 :]
            and _is_a_vector(row[at + 1])
            and not row[at + 1].sup
            and (is_transposed(atom) or not atom.sup)
        ):
            spelled[at] = column if atom.sup else atom.but(sub=(*atom.sub, comma, whole))
            spelled[at + 1] = row[at + 1].but(font="bold")
    return tuple(spelled)


class MatrixLines:
    """The vectors that a paper's matrices are made of, each with its matrix and whether it is a row."""

    def __init__(self, paper: Outline) -> None:
        rows = [formula.row for formula in paper.formulas]
        self.matrices: dict[tuple[str, str], tuple[TexAtom, bool]] = {}
        self.vectors = {letter for row in rows for letter, count in _vectors_in(row) if count}
        self._note_words(paper, {atom for row in rows for atom in walk(row) if is_symbol(atom)})
        for row in rows:
            self._note_list(row)
            for atom in walk(row):
                # Beside `\xi_i^\mu`, the vector `\boldsymbol\xi_i` has an entry for each pattern.
                if is_symbol(atom) and len(atom.sub) == 1 and compact(atom.sup) in _PATTERNS and not atom.font:
                    self.matrices.setdefault((atom.text, "bold"), (atom.bare(), False))

    def _note_words(self, paper: Outline, atoms: set[TexAtom]) -> None:
        """ "$X$ has the rows $x_i$", in a paper that never calls them columns."""
        wholes = {atom.text.lower(): atom.bare() for atom in atoms if atom.text.isupper() and not atom.sub}
        for atom in (each for each in atoms if each.text in wholes and len(each.sub) == 1):
            called = {value for *_, value in paper.hints.get((atom.text, "line"), [])}
            if len(called) == 1:
                self.matrices[atom.text, atom.font] = wholes[atom.text], called == {"row"}

    def _note_list(self, row: Row) -> None:
        """`X = (x_1, \\dots, x_N)`, with a transpose for rows."""
        if not (row[2:] and is_symbol(row[0]) and row[1].text in EQUALS and row[2].text in BRACKETS):
            return
        matrix, (first, *others) = row[0], split(row[2].inside, (",", ";"))
        is_listed = len(first) == 1 and compact(first[0].sub) == "1" and DOTS in map(compact, others)
        if is_listed and matrix.text.isupper() and matrix.text.lower() == first[0].text and not matrix.has_scripts:
            is_row = is_transposed(row[2]) or is_transposed(first[0])
            if first[0].font == "bold" or is_row or compact(row[3:5]) == r"\inR" or first[0].text in self.vectors:
                self.matrices[first[0].text, first[0].font] = matrix, is_row

    def spelled_out(self, atom: TexAtom) -> TexAtom:
        found = self.matrices.get((atom.text, atom.font))
        if found is None or len(atom.sub) != 1 or not is_symbol(atom.sub[0]) or (atom.sup and not is_transposed(atom)):
            return atom
        if atom.sub[0].text not in _OF_LINES or atom.accent or atom.primes:
            return atom
        matrix, is_row = found
        text = r"\mathrm{matrix}_{\mathrm{index},:}" if is_row else r"\mathrm{matrix}_{:,\mathrm{index}}"
        text += r"^\top" if is_row != bool(atom.sup) else ""
        return template(text, atom, matrix=(matrix.but(token=atom.token),), index=atom.sub)[0]


def with_each_unit(formula: Row) -> Row:
    """`p(\\mathbf h = 1 \\mid \\mathbf v) = \\sigma(W \\mathbf v)` holds for each unit."""
    left, right, *more = [*split(formula, LINKS), ()]
    is_of_a_law = len(left) == 2 and left[0].text in LAW_LETTERS and left[1].text == "(" and not any(more)
    event = left[1].inside if is_of_a_law else ()
    atoms = [atom for atom in walk(right) if is_symbol(atom)]
    is_of_vectors = any(atom.text == "W" for atom in atoms) and not any(atom.sub for atom in atoms)
    if not (
        compact(event[1:4]) == r"=1\mid" and is_of_vectors and len(right) == 2 and right[1].parts and not event[0].sub
    ):
        return formula
    index = (TexAtom("j", left[0].token),)
    unit = event[0].but(sub=index, font=""), event[1], event[2].but(font=""), *event[3:]
    entry = TexAtom("(", right[0].token, parts=(right[1].inside,), sub=index)
    return left[0], left[1].but(parts=(unit,)), formula[2], right[0], right[1].but(parts=((entry,),))
