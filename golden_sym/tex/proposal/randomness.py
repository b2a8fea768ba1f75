"""The customs for an average over what is drawn at random: a normal variable, or the stored patterns."""

from __future__ import annotations

import re
from functools import partial

from ..reading.atoms import Row, TexAtom, compact
from ..vocabulary import AVERAGE
from .customs import STATES, Customs
from .paper.symbols import stem
from .spelling.disorder import DISORDER

_UNFAIR_PATTERNS = re.compile(
    r"(?<!un)biased|coding (level|rate)|sparse|(?<!un)correlated (pattern|memor)|low activity|Gaussian pattern"
    r"|magneti[sz]ed pattern|\\xi[^.]{0,80}with probability \$(?!1/2|\\t?frac ?\{?1\}?\{?2|0\.5)"
)
_FAIR_PATTERNS = re.compile(r"Rademacher|equal probabilit|equiprobab|unbiased|equally likely")


class RandomCustoms(Customs):
    def _row(self, name: str) -> Row | None:
        if name.startswith(AVERAGE) and name != f"{AVERAGE}_0" and (normal := self._normal):
            return self._labelled(self._over_normal(normal), name)
        if self._is_over_patterns(name) and self._are_patterns_fair:
            mean = r"\frac{\sum_{\boldsymbol\xi} \mathrm{formula}}{\sum_{\boldsymbol\xi} 1}"
            return self._labelled(self._laid_out(rf"\langle \mathrm{{formula}} \rangle = {mean}"), name)
        return super()._row(name)

    def _over_normal(self, normal: list[TexAtom]) -> Row | None:
        """Only for one random letter, since several may be correlated."""
        if normal[1:] or not all(map(self._may_be_a_constant, self.letters - {stem(normal[0])})):
            return None
        letter = compact((normal[0],))
        mean, _, variance = self.known.paper.told(stem(normal[0]), "moments", self.near).partition(";")
        weight = rf"\frac{{e^{{-{letter}^2/2}}}}{{\sqrt{{2\pi}}}}"
        if (mean, variance) != ("0", "1"):
            exponent = rf"-\frac{{({letter} - ({mean}))^2}}{{2 ({variance})}}"
            weight = rf"\frac{{e^{{{exponent}}}}}{{\sqrt{{2\pi \cdot ({variance})}}}}"
        density = rf"\int_{{-\infty}}^\infty d{letter} {weight}"
        return self._laid_out(rf"\langle \mathrm{{formula}} \rangle = {density} \mathrm{{formula}}")

    def _may_be_a_constant(self, name: str) -> bool:
        told = partial(self.known.paper.told, name, near=self.near, only_here=True)
        is_bare = any(use.name == name and not use.bracket for use in self.uses)
        is_an_open_function = is_bare and told("varies") and not self.known.definition(name, self.near)
        return not (told("random") or is_an_open_function or (name in STATES and told("values") in ("spin", "bit")))

    def _is_over_patterns(self, name: str) -> bool:
        is_meant = name == f"{AVERAGE}_{DISORDER}" or (name == AVERAGE and self.letters.isdisjoint(STATES))
        is_meant |= name == f"{AVERAGE}_xi" and self.known.paper.affirms(_FAIR_PATTERNS)
        return is_meant and "xi" in self.letters and "J" not in self.letters

    @property
    def _are_patterns_fair(self) -> bool:
        paper = self.known.paper
        has_another_law = paper.told("xi", "law", self.near) or paper.affirms(_UNFAIR_PATTERNS)
        return paper.told("xi", "values", self.near) in ("", "spin") and not has_another_law
