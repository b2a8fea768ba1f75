"""Reasons not to guess a declaration for a name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise

from ...reading.atoms import compact, split, walk
from ...reading.clauses import LINKS
from ...reading.derivatives import is_d
from ...vocabulary import SIGNS
from ..paper.facts import SOME_STATES
from ..paper.formulas import PaperFormula
from ..paper.respelling import rows_in
from ..paper.symbols import LAW_LETTERS, Occurrence
from ..spelling.densities import CELL, countable, over_all_values
from .evidence import SIZE_LETTERS, Bolder, Evidence
from .lengths import Lengths
from .random_variables import holds_for_any_values
from .ranks import Ranks

_AT_AN_ACCENTED_INDEX = re.compile(r"(\w+)_(bar|hat|tilde)[a-z]")
_OF_SUBSETS = (r"\notin", r"\setminus", r"\subset", r"\subseteq", r"\cup", r"\cap")


class Objections:
    def __init__(self, evidence: Evidence, ranks: Ranks, lengths: Lengths, is_bold: bool) -> None:
        self.evidence, self.ranks, self.lengths, self.is_bold = evidence, ranks, lengths, is_bold

    def to(self, name: str) -> str:
        """Why no declaration that could be guessed would mean what the author does."""
        uses = self.evidence.uses.get(name, [])
        if told := self.evidence.told(name, "foreign", only_here=True):
            return f"{name} seems to be {told}"
        if self.evidence.summed.get(name) == "" and (told := self.evidence.told(name, SOME_STATES, only_here=True)):
            return f"{name} is summed over, and {told}"
        if any(name in symbols.sets for symbols in self.evidence.surveyed.values()) and self._may_be_a_subset(name):
            return f"{name} may be a subset of the indices"
        if name.endswith("cal") and name in self.evidence.sizes and self.evidence.told(name, "subset", only_here=True):
            return f"{name} holds only some of the values"
        if name == "i" and name not in {*self.evidence.free, *self.evidence.sizes, *self.evidence.variates}:
            return "i may be the imaginary unit"
        if any(name in each.integrated & {*each.summed, *each.bound} for each in self.evidence.surveyed.values()):
            return f"{name} is both summed and integrated over"
        if name.startswith("P_") and self._has_a_measure():
            return f"d{name} may be a measure, and no differential"
        if (entry := _AT_AN_ACCENTED_INDEX.fullmatch(name)) and entry[1] in self.evidence.summed:
            return f"{name} may be an entry of {entry[1]}; write its index as a plain letter"
        if self._is_differentiated_as_a_constant(name, uses):
            return f"{name} is differentiated, and has no definition"
        if self._may_be_an_upper_index(name, uses):
            return f"{name} may be an index, and no power"
        if name in self.evidence.laws and (
            self._compares_densities(name) or not all(map(self._may_be_counted, self.evidence.surveyed))
        ):
            return f"{name} is a density that has no definition"
        if name.endswith("bar") and self._has_moving_entries(name.removesuffix("bar")):
            return f"{name} may be the mean of {name.removesuffix('bar')}, and no constant"
        if len({*self.evidence.told(name, "shape", True).split(",")}) > 1 and any(map(_is_inverted, uses)):
            return f"{name} is inverted, and is not said to be square"
        if self._may_be_a_matrix(name, uses):
            return f"{name} stands beside a matrix, and may be one"
        if not self.is_bold and self._is_bold_and_plain(name, uses):
            return f"{name} is written both bold and plain, and these may be two things"
        return ""

    def _is_differentiated_as_a_constant(self, name: str, uses: list[Occurrence]) -> bool:
        if not any(name in symbols.differentiated for symbols in self.evidence.surveyed.values()):
            return False
        is_function = any(map(self.evidence.is_applied, uses)) or self.evidence.inputs.get(name)
        return not is_function and not any(use.within == "bottom" for use in uses)

    def _has_a_measure(self) -> bool:
        pairs = (pair for formula in self.evidence.surveyed for row in rows_in(formula.row) for pair in pairwise(row))
        return any(is_d(sign) and name.text.startswith("P") for sign, name in pairs)

    def _has_moving_entries(self, name: str) -> bool:
        evidence = self.evidence
        is_moved = evidence.inputs.get(name) or any(name in each.moving for each in evidence.surveyed.values())
        is_still = not evidence.inputs.get(f"{name}bar")
        return bool(is_moved) and is_still and any(use.indices for use in evidence.uses.get(name, []))

    def _may_be_an_upper_index(self, name: str, uses: list[Occurrence]) -> bool:
        is_always_raised = bool(uses) and all(use.within == "raised" for use in uses)
        return is_always_raised and name not in {*self.evidence.sizes, *SIZE_LETTERS, *"pt"}

    def _may_be_a_matrix(self, name: str, uses: list[Occurrence]) -> bool:
        is_capital = name.isupper() and name not in {*self.evidence.sizes, *SIZE_LETTERS, "T", "Z"}
        return is_capital and not self.ranks.of(name) and any(self._is_beside_a_matrix(use) for use in uses)

    def _is_bold_and_plain(self, name: str, uses: list[Occurrence]) -> bool:
        is_mixed = len({use.is_bold for use in uses if not use.indices and use.within != "states"}) > 1
        return bool(self.ranks.of(name)) and is_mixed and name not in self.evidence.summed

    def _compares_densities(self, name: str) -> bool:
        """`p(x, y) <= p(x)` holds for probabilities alone."""
        row = self.evidence.near.row
        is_pointwise = all(atom.text not in (r"\int", r"\sum", "E", r"\langle", "KL", "D", "K") for atom in walk(row))
        is_called_so = self.evidence.told(name, "density", only_here=True)
        return bool(is_called_so) and is_pointwise and not holds_for_any_values(row)

    def _may_be_counted(self, formula: PaperFormula) -> bool:
        """Whether its integrals over the variables of a law still make sense as sums."""
        if not self.evidence.surveyed[formula].integrated & self.evidence.variates:
            return True
        row = over_all_values(formula.row) if self.is_bold else formula.row
        rows = (row, *(part for atom in walk(row) for part in atom.parts))
        integrands = [row[at:] for row in rows for at, atom in enumerate(row) if atom.text == r"\int"]
        terms = (walk(split(each, (*LINKS, *SIGNS))[0]) for each in integrands)
        has_laws = all(any(atom.text in LAW_LETTERS for atom in term) for term in terms)
        is_general = all(holds_for_any_values(each.row) for each in self.evidence.surveyed) or self._has_cells()
        has_laws |= Bolder.COUNTED in self.evidence.bolder and bool(countable([row]))
        return has_laws and is_general and not any(each[0].has_scripts for each in integrands)

    def _has_cells(self) -> bool:
        """Whether the integrals are weighted sums, in which no value of a variable counts as a number."""
        uses = self.evidence.uses
        listed = {atom.token for each in uses.values() for use in each if use.bracket for atom in use.bracket.inside}
        is_listed = all(use.atom.token in listed for name in self.evidence.variates for use in uses.get(name, []))
        return is_listed and any(name.startswith(CELL) for name in uses)

    def _may_be_a_subset(self, name: str) -> bool:
        """Whether some other sum runs along the same axis."""
        limits: dict[Hashable, set[str]] = defaultdict(set)
        for formula, symbols in self.evidence.surveyed.items():
            for index in (index for use in symbols.uses for index in use.indices if index and index.binder):
                root = self.lengths.axes.root(self.lengths.axis(formula, index))
                limits[root].add(symbols.limits.get(index, ("", ""))[1])
        is_negated = any(atom.text in _OF_SUBSETS for formula in self.evidence.surveyed for atom in walk(formula.row))
        return is_negated or bool(self.evidence.told(name, "subset")) or any({name} < each for each in limits.values())

    def _is_beside_a_matrix(self, use: Occurrence) -> bool:
        every_use = (each for listed in self.evidence.uses.values() for each in listed)
        others = [each for each in every_use if each.after is use or each is use.after]
        return not use.bracket and any(self.ranks.is_whole(each) and not each.is_bold for each in others)


def _is_inverted(use: Occurrence) -> bool:
    return compact(use.atom.sup) == "-1" and not use.indices
