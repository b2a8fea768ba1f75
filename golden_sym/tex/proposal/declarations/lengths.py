"""Which axes and indices have one length, and the range of each."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from itertools import chain, count

from ...reading.atoms import compact, walk
from ...reading.indexing import WHOLE_AXIS
from ..paper.formulas import PaperFormula
from ..paper.symbols import LAYERS, SAMPLED, USUAL_SPINS, Index, Occurrence, is_symbol, stem
from .evidence import SIZE_LETTERS, Bolder, Evidence
from .ranks import Ranks
from .shapes import Shapes

_NAME = re.compile(r"[A-Za-z]\w*")
_COPY = re.compile(r"(prime|tilde|hat|dot)$")
_SPEAKS_OF_LAYERS = re.compile(r"\bvisible\b|\bRBM|hidden units", re.IGNORECASE)
_AS_MANY = re.compile(
    r"(\$\w\$) visible[^.$]{0,20}\1 hidden|(as many|same number of|equal numbers? of) (hidden|visible)"
)
_DIMENSIONS = ("d", "D", "p_count", "k")
_CONFIGURATIONS = {"c", "C", "Ccal", *USUAL_SPINS}


class _Axes:
    """Which axes and indices have one length, and the ranges that are stated for them."""

    def __init__(self) -> None:
        self.parents: dict[Hashable, Hashable] = {}
        self.ranges: dict[Hashable, str] = {}

    def root(self, axis: Hashable) -> Hashable:
        while axis in self.parents:
            axis = self.parents[axis]
        return axis

    def join(self, one: Hashable, other: Hashable) -> None:
        if (one := self.root(one)) != (other := self.root(other)):
            self.parents[other] = one

    def state(self, axis: Hashable, text: str) -> None:
        """The first statement wins, so every join comes before any."""
        if text:
            self.ranges.setdefault(self.root(axis), text)


class Lengths:
    """`shapes` are the axes that are declared. `made_up` has each length that nothing states, and what it became."""

    def __init__(self, evidence: Evidence, ranks: Ranks, shapes: Mapping[str, list[str]], found: Shapes | None) -> None:
        self.evidence, self.ranks, self.bolder = evidence, ranks, evidence.bolder
        self.axes, self.made_up = _Axes(), dict[str, str]()
        self.alike: Sequence[set[str]] = ()
        self._join_events()
        self._join_uses()
        self._join_summed_variates()
        self._join_by_structure()
        if found:
            self._join_as_found(found)
        self._state_ranges(shapes)

    def _join_as_found(self, found: Shapes) -> None:
        """Two lengths that the paper states stay two."""
        for pair in found.joins:
            self.axes.join(*pair)
        told = ((name, self.evidence.told(name, "shape", only_here=True).split(",")) for name in self.evidence.uses)
        stated = {(name, at): size for name, shape in told for at, size in enumerate(shape) if size}
        sizes: dict[Hashable, str] = {}
        for axis, size in (*found.sizes.items(), *stated.items()):
            if sizes.setdefault(self.axes.root(axis), size) != size:
                raise self.evidence.near.token.error("no shapes fit")
        for axis, size in found.sizes.items():
            self.axes.state(axis, size)

    def _join_events(self) -> None:
        """In `P(X = x)`, x has the range of X."""
        uses = (use for name in self.evidence.laws for use in self.evidence.uses.get(name, []))
        for row in (row for use in uses for row in use.arguments):
            if len(row) == 3 and row[1].text == "=" and is_symbol(row[2]) and not row[2].has_scripts:
                self.evidence.variates.add(stem(row[2]))
                self.axes.join(stem(row[0]), stem(row[2]))

    def _join_uses(self) -> None:
        for formula, symbols in self.evidence.surveyed.items():
            for one, other in symbols.compared:
                self.axes.join(self.axis(formula, one), self.axis(formula, other))
            for unit, layer in symbols.layers.items():
                self.axes.join((layer, 0), self.axis(formula, unit))
            for use in symbols.uses:
                for place, index in enumerate(use.indices):
                    if index:
                        self.axes.join((use.name, place), self.axis(formula, index))
                for place, index in enumerate(use.table):
                    self.axes.join((use.name, place), self.axis(formula, index))
                if use.name == "delta" and len(use.indices) == 2:
                    self.axes.join(("delta", 0), ("delta", 1))
                if use.after and compact(use.after.atom.sub[-1:]) in WHOLE_AXIS and not use.indices:
                    self.axes.join((use.after.name, 1), (use.name, 0))
                if use.after and compact(use.atom.sub[:1]) in WHOLE_AXIS and use.after.is_transposed:
                    self.axes.join((use.name, 0), (use.after.name, 0))
                if use.after and self._are_contracted(use.after, use):
                    self.axes.join(self._edge(use.after, is_left=False), self._edge(use, is_left=True))

    def _are_contracted(self, left: Occurrence, right: Occurrence) -> bool:
        """Not so in the outer product `v h^T`."""
        if not (self.ranks.is_whole(left) and len(right.indices) < self.ranks.of(right.name)):
            return False
        are_vectors = all(self.ranks.of(use.name) - len(use.indices) == 1 for use in (left, right))
        return not (are_vectors and right.is_transposed and not left.is_transposed)

    def _join_summed_variates(self) -> None:
        for formula, symbols in self.evidence.surveyed.items():
            bound = (*symbols.limits, *sorted(symbols.unlimited, key=lambda index: index.binder))
            for index in (index for index in bound if index.letter in self.evidence.variates):
                self.axes.join(index.letter, self.axis(formula, index))
        for pair in self.evidence.primed_pairs():
            self.axes.join(*pair)

    def _join_by_structure(self) -> None:
        """A symmetric or inverted matrix is square, and an alias or a primed copy has the axes of its original."""
        for name in self.evidence.uses:
            is_inverted = any(compact(use.atom.sup) == "-1" and not use.indices for use in self.evidence.uses[name])
            if self.ranks.of(name) == 2 and (is_inverted or self.evidence.structure(name)):
                self.axes.join((name, 0), (name, 1))
            if name.endswith(SAMPLED) and self.ranks.of(name) == 2:
                self.axes.join((name, 1), (name.removesuffix(SAMPLED), 0))
            if original := self.ranks.original(name) or _COPY.sub("", name).removesuffix(name):
                for place in range(self.ranks.of(name)):
                    self.axes.join((name, place), (original, place))

    def axis(self, formula: PaperFormula, index: Index) -> Hashable:
        return index.letter if formula is self.evidence.near and not index.binder else (formula.position, index)

    def _edge(self, use: Occurrence, is_left: bool) -> Hashable:
        is_first = is_left != use.is_transposed
        return use.name, len(use.indices) if is_first else self.ranks.of(use.name) - 1

    def _state_ranges(self, shapes: Mapping[str, list[str]]) -> None:
        for name, shape in shapes.items():
            for place, text in enumerate(shape):
                self.axes.state((name, place), text)
        limits = [(each, *item) for each, symbols in self.evidence.surveyed.items() for item in symbols.limits.items()]
        for axis, size in (each for symbols in self.evidence.surveyed.values() for each in symbols.lengths.items()):
            firsts = {first for each, index, (first, _) in limits if self._are_one(axis, self.axis(each, index))}
            self.axes.state(axis, f"0..{size}" if "0" in firsts else size)
        for formula, index, (first, last) in sorted(limits, key=lambda item: item[2][0]):
            if last.removesuffix("-1") not in self.evidence.free:
                self.axes.state(self.axis(formula, index), last if first == "1" else f"{first}..{last}")
        for name in self.evidence.uses:
            shape = self.evidence.told(name, "shape").split(",")
            for place, size in enumerate(shape if len(shape) == self.ranks.of(name) else []):
                self._suggest((name, place), size)
            if self.ranks.of(name) == 1:
                self._suggest((name, 0), self.evidence.told(name, "count", only_here=True))
        surveys = self.evidence.surveyed.items()
        indices = [(each, index) for each, symbols in surveys for use in symbols.uses for index in use.indices if index]
        for formula, index in indices:
            self._suggest(self.axis(formula, index), self._last_value(index.letter))
        for formula, index in indices:
            if (usual := self.evidence.known.usual_limits.get(index.letter, "")) in self.evidence.uses:
                self._suggest(self.axis(formula, index), usual)

    def _last_value(self, letter: str) -> str:
        """What another section says yields to an N that these formulas have."""
        told, uses = self.evidence.told(letter, "last"), self.evidence.uses
        is_stale = not self.evidence.told(letter, "last", only_here=True) and told not in uses and letter in "ij"
        if is_stale and "N" in uses:
            return ""
        return f"{told}_count" if f"{told}_count" in uses else told

    def _are_one(self, axis: Hashable, other: Hashable) -> bool:
        return self.axes.root(axis) == self.axes.root(other)

    def ties_two_layers(self) -> bool:
        """Whether the formulas are read only with as many hidden units as visible ones."""
        evidence, axes = self.evidence, [(layer, 0) for layer in LAYERS]
        named = {layer for symbols in evidence.surveyed.values() for layer in symbols.layers.values()}
        are_layers = all(layer in named or (self.ranks.of(layer) == 1 and layer in evidence.uses) for layer in LAYERS)
        if not (are_layers and evidence.paper.mentions(_SPEAKS_OF_LAYERS)) or evidence.told("h", "field"):
            return False
        visible, hidden = map(self.range_of, axes)
        are_said_to_be_alike = all(evidence.known.usual_limits.get(letter) == visible for letter in "ij")
        are_said_to_be_alike |= evidence.paper.mentions(_AS_MANY)
        are_said_to_be_alike |= all(evidence.told(layer, "shape") == visible for layer in LAYERS)
        return (
            visible == hidden
            and not are_said_to_be_alike
            and (self._are_one(*axes) or Bolder.ONE_SIZE not in self.bolder)
        )

    def ties_patterns_to_units(self) -> bool:
        """Whether an array such as `\\xi_i^\\mu` is read only with one length for both of its axes."""
        for name, uses in self.evidence.uses.items():
            letters = [[index.letter for index in use.indices if index] for use in uses if use.atom.sup]
            is_of_patterns = any(len(each) == 2 and each[0] in ("mu", "nu") and each[1] in "ijk" for each in letters)
            if is_of_patterns and name not in self.evidence.taken and self._are_one((name, 0), (name, 1)):
                return True
        return False

    def _suggest(self, axis: Hashable, size: str) -> None:
        if size and self.axes.root(axis) not in self.axes.ranges and self._may_be_a_size(size):
            self.axes.state(axis, size)
            self.evidence.sizes.add(size)

    def _may_be_a_size(self, name: str) -> bool:
        evidence = self.evidence
        is_bound = any(name in (*symbols.bound, *symbols.vanishing) for symbols in evidence.surveyed.values())
        is_other = name in evidence.taken or name in evidence.free or name in evidence.variates or is_bound
        return not (is_other or self.ranks.of(name) or any(map(evidence.is_applied, evidence.uses.get(name, []))))

    def _counts(self, letter: str) -> bool:
        """M may be a magnetisation, and K a coupling, unless something is divided by it or it is a script."""
        uses = self.evidence.uses.get(letter, [])
        counting = (use for use in uses if use.within in ("positive", "script") and not self._is_in_an_exponent(use))
        return any(uses if letter in "Nn" else counting) and letter not in self.evidence.inputs

    def _is_a_dimension(self, letter: str) -> bool:
        """The d of `(2\\pi)^{d/2}`, beside a covariance matrix."""
        names = self.evidence.uses.keys()
        return letter in names and any(name.startswith("Sigma") and self.ranks.of(name) == 2 for name in names)

    def _is_in_an_exponent(self, use: Occurrence) -> bool:
        atoms = (atom for formula in self.evidence.surveyed for atom in walk(formula.row))
        return any(each.token == use.atom.token for atom in atoms if atom.text == "e" for each in atom.sup)

    def _is_of_configurations(self, axis: Hashable) -> bool:
        """The N of a paper counts its units, and not their states."""
        surveys = self.evidence.surveyed.items()
        summed = ((each, index) for each, symbols in surveys for index in symbols.unlimited)
        return any(
            index.letter in _CONFIGURATIONS and self._are_one(axis, self.axis(each, index)) for each, index in summed
        )

    def range_of(self, axis: Hashable) -> str:
        root, ranges = self.axes.root(axis), self.axes.ranges
        if root not in ranges:
            shared = list(ranges.values()) if Bolder.ONE_SIZE in self.bolder else []
            ranges[root] = shared[0] if shared else self._new_length(self._is_of_configurations(axis))
        self.evidence.sizes.update(_NAME.findall(ranges[root]))
        return ranges[root]

    def _new_length(self, is_unwritten: bool) -> str:
        taken = {*self.axes.ranges.values(), *self.made_up}
        in_ranges = {*_NAME.findall(" ".join(taken))} - {"N", "n"}
        counts = (name for name in SIZE_LETTERS if not is_unwritten and self._counts(name) and name not in in_ranges)
        written = chain(filter(self._is_a_dimension, _DIMENSIONS), counts)
        fresh = chain("nmKD", (f"n{number}" for number in count(1)))
        unused = (name for name in fresh if name not in self.evidence.uses)
        name = next(name for name in chain(written, unused) if name not in taken and self._may_be_a_size(name))
        same = next((other for pair in self.alike if name in pair for other in pair & taken), name)
        self.made_up[name] = self.made_up.get(same, same)
        return self.made_up[name]

    def settle_sizes(self) -> None:
        """A letter such as N is a size only once some axis has been given it. The sites choose first."""
        for formula, symbols in self.evidence.surveyed.items():
            bound = (index for use in symbols.uses for index in use.indices if index and index.binder)
            for index in sorted(bound, key=lambda index: index.letter not in "ijk"):
                self.range_of(self.axis(formula, index))
        for name in list(self.evidence.uses):
            for place in range(self.ranks.of(name) if name != "delta" else 0):
                self.range_of((name, place))
