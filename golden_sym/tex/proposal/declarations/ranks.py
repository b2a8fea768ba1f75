"""How many axes each name has."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise

from ...reading.atoms import Row, TexAtom, compact, find, walk
from ...reading.indexing import WHOLE_AXIS
from ...source.tokens import Token
from ...vocabulary import SIGNS
from ..paper.prose import SPEAKS_OF_COVARIANCES
from ..paper.respelling import rows_in
from ..paper.symbols import NORMED, Occurrence, is_symbol, is_transposed, stem
from .evidence import SIZE_LETTERS, Bolder, Evidence

_USUAL_MATRICES = (*"ABCDGQRSUVWX", "Sigma", "Lambda")
_SPEAKS_OF_MATRICES = re.compile(r"\bmatri(x|ces)", re.IGNORECASE)
_SPEAKS_OF_CIRCUITS = re.compile(r"capacitance|capacitor", re.IGNORECASE)
_OUTER_PRODUCTS = re.compile(r"[Cc]ov|[Vv]ar\b|\\nabla *\^")
_OF_NUMBERS = re.compile(r"(sin|cos|tan)h?|exp|e\^|\\sqrt")
_NEARBY = 10  # formulas
_LABELLED = re.compile(r"[A-Z](_?[1-9]|_[A-Z])")


def _beside_an_inverted_sum(row: Row) -> set[str]:
    """The capitals of `(J + H)^{-1} J`."""
    found: set[str] = set()
    for pair in pairwise(row):
        letters = [atom for atom in walk(pair) if is_symbol(atom)]
        has_an_inverse = any(
            atom.text == "(" and compact(atom.sup) == "-1" and find(atom.inside, SIGNS) for atom in pair
        )
        are_factors = all(atom.text == "(" or is_symbol(atom) for atom in pair)
        if any(atom.text == "1" for bracket in pair for part in bracket.parts for atom in part):
            return set()
        if has_an_inverse and are_factors and not any(atom.sub for atom in letters):
            found |= {stem(atom) for atom in letters if atom.text.isupper()} - {*"NTZ"}
    return found - {"I"} if len(found) > 1 else set()


def _factors_of_vectors(row: Row) -> Iterator[TexAtom]:
    """What is in the factors before a vector, as far as each of them holds a capital and no vector."""
    is_before_a_vector = False
    for atom in reversed(row):
        held = [each for each in walk((atom,)) if is_symbol(each)]
        is_a_factor = atom.text in ("(", "e") or is_symbol(atom)
        if is_before_a_vector and is_a_factor and any(stem(each)[0].isupper() for each in held):
            yield from held if is_symbol(atom) or all(each.font != "bold" for each in held) else ()
        else:
            is_before_a_vector = _is_a_vector(atom)


def _is_a_vector(atom: TexAtom) -> bool:
    if atom.text == "(" and not atom.sup:
        is_a_product = any(each.text in (r"\cdot", ",") or is_transposed(each) for each in atom.inside)
        return bool(atom.inside) and not is_a_product and _is_a_vector(atom.inside[-1])
    return is_symbol(atom) and atom.font == "bold" and not is_transposed(atom)


class Ranks:
    """`shapes` are the axes that are declared."""

    def __init__(self, evidence: Evidence, shapes: Mapping[str, list[str]]) -> None:
        self.evidence, self.bolder = evidence, evidence.bolder
        self.known = {name: len(shape) for name, shape in shapes.items()}

    def of(self, name: str) -> int:
        if name not in self.known:
            self.known[name] = 0
            self.known[name] = self._rank(name)
        return self.known[name]

    def _rank(self, name: str) -> int:
        uses = self.evidence.uses.get(name, [])
        if entries := [
            len(use.indices)
            for use in uses
            if use.indices and (not use.is_bold or find(use.atom.sub, WHOLE_AXIS) is not None)
        ]:
            return max(entries)
        if rows := [len(use.indices) + 1 for use in uses if use.indices]:
            return max(rows)
        is_table = any(use.within == "table" for use in uses) and all(
            use.bracket or use.within == "table" for use in uses
        )
        is_known = name in self.evidence.laws or name in self.evidence.taken or self.evidence.inputs.get(name)
        if is_table and not (is_known or any(map(self.evidence.is_applied, uses))):
            return max(len(use.arguments) for use in uses)
        return self._rank_without_indices(name, uses)

    def _rank_without_indices(self, name: str, uses: list[Occurrence]) -> int:
        is_an_array = name in self._beside_an_inverse or any(use.is_bold or use.is_transposed for use in uses)
        if Bolder.MATRICES in self.bolder and is_an_array:
            return 2
        is_whole = any(use.is_bold or use.is_transposed or self._follows_an_array(use) for use in uses)
        is_whole |= any(use.within == NORMED for use in uses)
        is_whole |= Bolder.ARRAYS in self.bolder and self._may_be_an_array(name)
        is_whole |= name in self._beside_an_inverse or self._is_a_matrix_nearby(name) or self._acts_on_a_vector(name)
        is_whole |= self._is_a_factor_of_a_matrix(name) or self._is_a_matrix_by_custom(name)
        is_whole |= self._is_still_a_matrix(name) or self._is_still_a_vector(name)
        is_whole |= name == "W" and any(len(use.indices) == 2 for use in self.evidence.uses.get("w", []))
        # As numbers, two matrices would commute.
        are_matrices = self._is_called_a_matrix(name) and any(
            map(self._may_be_a_matrix, self.evidence.uses.keys() - {name})
        )
        are_matrices |= self._is_called_a_matrix(name) and any(each.moving for each in self.evidence.surveyed.values())
        near = self.evidence.near
        has_outer_products = _OUTER_PRODUCTS.search(near.source) and self.evidence.paper.is_a_vector(name, near)
        if Bolder.APART in self.bolder and not (is_whole or are_matrices or has_outer_products):
            return 0
        if any(self._is_between_vectors(use) for use in uses):
            return 2
        if shape := self.evidence.told(name, "shape", only_here=not is_whole):
            return shape.count(",") + 1
        if told := self._told_rank(name):
            return int(told)
        if is_whole and (usual := self.evidence.known.usual_ranks.get((self.evidence.near.section, name))):
            return usual
        is_capital = name[0].isupper() and name not in self.evidence.summed
        return (2 if is_capital else 1) if is_whole else 0

    @cached_property
    def _matrix_letters(self) -> set[str]:
        return {*_USUAL_MATRICES, *"HJKMP" * self.evidence.paper.mentions(_SPEAKS_OF_MATRICES)}

    @cached_property
    def _beside_an_inverse(self) -> set[str]:
        """Capitals that multiply each other, where one has the power -1. Numbers would stand in a fraction."""
        mentions = self.evidence.paper.mentions
        numbers = {*self.evidence.sizes, *"RC" * mentions(_SPEAKS_OF_CIRCUITS)}
        uses = [use for name in self._matrix_letters - numbers for use in self.evidence.uses.get(name, [])]
        bare = [use for use in uses if not (use.indices or use.atom.sub or use.within == "script")]
        has_an_inverse = any(compact(use.atom.sup) == "-1" for use in bare)
        has_a_product = any(use.after in bare and use.after.name != use.name for use in bare if use.after)
        has_a_product |= len({use.name for use in bare if compact(use.atom.sup) == "-1"}) > 1
        has_a_product |= any(use.is_bold for use in self.evidence.uses.get("I", []))
        has_a_fraction = any(use.within == "positive" for use in uses)
        found = {use.name for use in bare} if has_an_inverse and has_a_product and not has_a_fraction else set()
        rows = [row for formula in self.evidence.surveyed for row in rows_in(formula.row)]
        summed = set[str]().union(*map(_beside_an_inverted_sum, rows)) - numbers
        divisors = (atom for row in rows for sign in row if sign.text == r"\frac" for atom in walk(sign.parts[1]))
        are_numbers = any(self.evidence.told(name, "values") for name in summed) or summed & {*map(stem, divisors)}
        return found if are_numbers else found | summed

    def _is_a_matrix_nearby(self, name: str) -> bool:
        """A plain capital among bold ones, whose entries the section writes."""
        others = (use for listed in self.evidence.uses.values() for use in listed)
        has_entries = self.evidence.known.usual_ranks.get((self.evidence.near.section, name)) == 2
        return has_entries and name in _USUAL_MATRICES and any(use.is_bold and use.name.isupper() for use in others)

    def _is_still_a_matrix(self, name: str) -> bool:
        """A capital that an earlier section called one, in a formula with other arrays or in one of plain algebra."""
        evidence, uses = self.evidence, self.evidence.uses.get(name, [])
        if not self._was_called_a_matrix(name):
            return False
        letters = evidence.uses.keys() - {"e"}
        if len(letters) > 1 and all(map(self._was_called_a_matrix, letters)):
            return not evidence.told(name, "values", True)
        is_a_number = name in evidence.sizes or any(evidence.told(name, each, True) for each in ("sign", "values"))
        is_a_number |= any(use.within in ("script", "raised", "positive") or evidence.is_applied(use) for use in uses)
        others = (use for other, listed in evidence.uses.items() if other != name for use in listed)
        has_arrays = any(use.is_bold or use.is_transposed or ":" in compact(use.atom.sub) for use in others)
        others_named = (other for other in evidence.uses if other != name and other not in evidence.sizes)
        has_matrices = any(self._was_called_a_matrix(other) or other in "ABVW" for other in others_named)
        is_algebra = not any(_OF_NUMBERS.search(compact(formula.row)) for formula in evidence.surveyed)
        is_moved = bool(evidence.told(name, "shape")) and any(
            name in each.moving for each in evidence.surveyed.values()
        )
        return (has_arrays or (is_algebra and (has_matrices or is_moved or self._is_in_bars(name)))) and not is_a_number

    def _was_called_a_matrix(self, name: str) -> bool:
        return name.isupper() and ("," in self.evidence.told(name, "shape") or self.evidence.told(name, "rank") == "2")

    def _is_still_a_vector(self, name: str) -> bool:
        """One that an earlier section gave a length, in an inner product with another."""
        if not self.evidence.told(name, "shape"):
            return False
        rows = (row for formula in self.evidence.surveyed for row in rows_in(formula.row))
        dotted = [row[at - 1 : at + 2 : 2] for row in rows for at in range(1, len(row)) if row[at].text == r"\cdot"]
        angled = (atom for formula in self.evidence.surveyed for atom in walk(formula.row) if atom.text == r"\langle")
        pairs = (*dotted, *(atom.inside[::2] for atom in angled if compact(atom.inside[1:2]) == ","))
        names = ([stem(atom) for atom in pair if is_symbol(atom) and not atom.has_scripts] for pair in pairs)
        return any(
            name in pair and pair[1:] and all(self.evidence.told(each, "shape") for each in pair) for pair in names
        )

    def _is_in_bars(self, name: str) -> bool:
        bars = (atom for formula in self.evidence.surveyed for atom in walk(formula.row) if atom.text == "|")
        tokens = {use.atom.token for use in self.evidence.uses.get(name, [])}
        return not tokens.isdisjoint(each.token for atom in bars for each in atom.inside)

    def _is_a_factor_of_a_matrix(self, name: str) -> bool:
        """The capitals of `T = V_1 V_2`, where T is called a matrix."""
        nearby = self.evidence.paper.near(self.evidence.near, _NEARBY) if name[0].isupper() else []
        products = (each.row for each in nearby if each.links == [1] and each.row[3:])
        factors = (row[2:] for row in products if not row[0].sub and self._is_called_a_matrix(stem(row[0])))
        capitals = (row for row in factors if all(is_symbol(atom) and atom.text.isupper() for atom in row))
        tokens = {atom.token for row in capitals for atom in row}
        return any(use.atom.token in tokens and not use.indices for use in self.evidence.uses.get(name, []))

    def _is_a_matrix_by_custom(self, name: str) -> bool:
        """A Sigma in bars, inverted or in a paper on covariances, and a capital in bars that is differentiated by."""
        uses, in_bars = self.evidence.uses.get(name, []), self._is_in_bars(name)
        if name.startswith("Sigma") and not any(use.within == "positive" for use in uses):
            is_inverted = any(compact(use.atom.sup) == "-1" for use in uses)
            return in_bars or is_inverted or self.evidence.paper.mentions(SPEAKS_OF_COVARIANCES)
        return in_bars and name in _USUAL_MATRICES and any(use.within == "bottom" for use in uses)

    def _acts_on_a_vector(self, name: str) -> bool:
        """The A and B of `AB\\mathbf x`, which would commute as numbers."""
        evidence, uses = self.evidence, self.evidence.uses.get(name, [])
        letter = name[0] if _LABELLED.fullmatch(name) else name
        if letter not in self._matrix_letters or evidence.told(name, "sign", True):
            return False
        is_a_number = any(use.within == "positive" or use.indices or evidence.is_applied(use) for use in uses)
        is_a_number |= name in evidence.sizes or name in evidence.summed
        return not is_a_number and any(use.atom.token in self._before_a_vector for use in uses)

    @cached_property
    def _before_a_vector(self) -> set[Token]:
        rows = (row for formula in self.evidence.surveyed for row in rows_in(formula.row))
        return {atom.token for row in rows for atom in _factors_of_vectors(row)}

    def _told_rank(self, name: str) -> str:
        """`W^{(1)}`, `W_2` and `W^S` are matrices where W is one."""
        of_its_letter = self.evidence.told(name[0], "rank", True) if _LABELLED.fullmatch(name) else ""
        as_a_capital = self.evidence.told(name, "rank if a capital", True) if name[0].isupper() else ""
        return self.evidence.told(name, "rank", True) or of_its_letter or as_a_capital

    def _is_called_a_matrix(self, name: str) -> bool:
        return "," in self.evidence.told(name, "shape", True) or self._told_rank(name) == "2"

    def _may_be_a_matrix(self, name: str) -> bool:
        is_bare = any(not use.indices and use.within != "states" for use in self.evidence.uses[name])
        is_usual = (name.isupper() or name == "chi") and name not in {*self.evidence.sizes, *"NTZ"}
        return is_bare and (is_usual or self._is_called_a_matrix(name))

    def _is_between_vectors(self, use: Occurrence) -> bool:
        """The W of `s^T W s`, whatever the prose has said of that letter."""
        followers = (each for listed in self.evidence.uses.values() for each in listed if each.after is use)
        is_after_a_row = use.after is not None and use.after.is_transposed and use.after.name[0].islower()
        is_before_a_column = any(not (each.indices or each.bracket) for each in followers)
        return is_after_a_row and is_before_a_column and (use.name == "w" or use.name.isupper())

    def _may_be_an_array(self, name: str) -> bool:
        evidence = self.evidence
        is_number = name in {*evidence.sizes, *evidence.free, *evidence.variates, *SIZE_LETTERS, *"TZIeijkmt"}
        uses = evidence.uses.get(name, [])
        is_scripted = any(use.within in ("script", "raised", "positive") or evidence.is_applied(use) for use in uses)
        is_plain = all(use.atom.text.isalpha() or use.atom.text in (r"\Sigma", r"\mu", r"\theta") for use in uses)
        return bool(uses) and is_plain and not (is_number or is_scripted)

    def _follows_an_array(self, use: Occurrence) -> bool:
        before = use.after
        if before is None or (before.indices and not (before.is_bold and before.is_transposed)) or before.bracket:
            return False
        return before.is_transposed or (self.of(before.name) == 2 and not before.is_bold)

    def is_whole(self, use: Occurrence) -> bool:
        return len(use.indices) < self.of(use.name) and not use.bracket

    def original(self, name: str) -> str:
        """`w` for a matrix W whose entries are written w_{ij}."""
        is_whole = name[0].isupper() and not any(use.indices for use in self.evidence.uses.get(name, []))
        has_entries = any(len(use.indices) == 2 for use in self.evidence.uses.get(name.lower(), []))
        return name.lower() if is_whole and has_entries and self.of(name) == 2 else ""
