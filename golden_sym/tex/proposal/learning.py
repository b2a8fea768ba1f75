"""The customs of learning from data: the mean over them, and the likelihood."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..reading.atoms import Row, TexAtom, compact, split
from ..reading.clauses import LINKS
from ..vocabulary import AVERAGE
from .customs import STATES
from .paper.respelling import template
from .paper.sorting import arguments
from .paper.symbols import LAW_LETTERS, stem
from .randomness import RandomCustoms

LIKELIHOODS = ("L", "Lcal", "ell")
_LIKELIHOOD = re.compile(r"log[ -]*likelihood", re.IGNORECASE)
_NEGATIVE_LIKELIHOOD = re.compile(r"(negative|minus)(\s+(of|the|mean|average))*\s+log[ -]*likelihood", re.IGNORECASE)
_LOGARITHM = r"\\(?:log|ln)[pP]\([^()]*\)"
_OVER_SAMPLES = r"\\frac\{1\}\{(\w|\|\w\|)\}\\sum_(?:\w|\{[^{}]*\})(?:\^\1)?"
_A_MEAN_LOGARITHM = re.compile(
    rf"-?(?:{_OVER_SAMPLES}{_LOGARITHM}|E_\{{[^()\[\]]*data\}}+[\[(]?{_LOGARITHM}[\])]?"
    rf"|\\langle ?{_LOGARITHM}\\rangle_\{{data\}})"
)


class LearningCustoms(RandomCustoms):
    def _row(self, name: str) -> Row | None:
        if name in LIKELIHOODS:
            return self._likelihood(name)
        row = super()._row(name)
        return row or (self._labelled(self._over_data(), name) if name == f"{AVERAGE}_data" else None)

    def likelihoods(self) -> Iterator[str]:
        """An L that is differentiated, beside the data, in a paper that speaks of likelihood."""
        differentiated = self.surveyed[self.near].differentiated
        if "data" in compact(self.near.row) and self.known.paper.mentions(_LIKELIHOOD):
            yield from (name for name in LIKELIHOODS if name in differentiated)

    def _likelihood(self, name: str) -> Row | None:
        """The mean of ln p over the data. It has the sign of the paper's own formula, if that is such a mean."""
        own, visible = self.known.definition(name, self.near), self._visible
        stated = compact(split(own.row, LINKS)[1]) if own else ""
        if not visible or (own and not _A_MEAN_LOGARITHM.fullmatch(stated)):
            return None
        is_negative = stated.startswith("-") if own else self.known.paper.mentions(_NEGATIVE_LIKELIHOOD)
        head = next(use.atom for use in self.uses if use.name == name)
        letter = "P" if self.known.definition("P", self.near) else "p"
        text = rf"\mathrm{{head}} = {'-' * is_negative} \mathrm{{mean}} \ln {letter}(\mathrm{{state}})"
        return template(text, head, head=(head,), mean=self._sum_over_data(visible, self._data_law), state=visible)

    def _over_data(self) -> Row | None:
        """The hidden units follow their law, while the visible ones are clamped to a datum or to the free v."""
        visible, law, hidden = self._visible, self._data_law, [atom for atom in self._states if atom.text == "h"]
        clamped = (
            self._average(hidden) if hidden else self._laid_out(r"\langle \mathrm{formula} \rangle = \mathrm{formula}")
        )
        if not (clamped and visible and (law or hidden)):
            return None
        calls = (use for use in self.surveyed[self.near].uses if use.atom.text in LAW_LETTERS)
        if law is None and any(compact(visible) in map(compact, use.arguments) for use in calls):
            return clamped
        return (*clamped[:2], *self._sum_over_data(visible, law), *clamped[2:])

    def _sum_over_data(self, visible: Row, law: TexAtom | None) -> Row:
        named = (law,) if law else self._laid_out(r"p_{\mathrm{data}}")
        return template(r"\sum_{\mathrm{state}} \mathrm{law}(\mathrm{state})", named[0], state=visible, law=named)

    @property
    def _visible(self) -> Row:
        """The state of which there are data, as the law or the partition function writes it."""
        laws = (self.known.definition(letter, self.near) for letter in "pP")
        listed = [row[0] for law in filter(None, laws) for row in arguments(law) if len(row) == 1]
        states = [atom for atom in listed if stem(atom) in STATES] or self._states
        visible = [atom for atom in states if atom.text != "h"]
        return (visible[0],) if len({atom.text for atom in visible}) == 1 else ()

    @property
    def _data_law(self) -> TexAtom | None:
        """The one law in the formulas that has no definition, and that its label or the prose ties to the data."""
        laws = {use.name: use.atom for use in self.uses if use.atom.text in LAW_LETTERS and not use.indices}
        others = [
            atom
            for name, atom in laws.items()
            if name not in "pP" and not self.known.definition(name, self.near)
            if atom.sub or self.known.paper.told(name, "data", self.near)
        ]
        return others[0] if len(others) == 1 else None
