"""Two values of the parameter of a law, as the EM algorithm has them in `p(z \\mid x; \\theta^{(t)})`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...reading.atoms import Row, TexAtom, compact, find, unwrapped, walk
from ...reading.usage import neighbours
from ...vocabulary import SLOPE_SIGNS
from ..paper.respelling import each_atom, everywhere
from ..paper.symbols import LAW_LETTERS, PARAMETERS

_STEP = re.compile(r"\(?(t([+-]1)?|old|new)\)?|\([kin]([+-]1)?\)")


class Iterates:
    """Each value gets its own number of primes, and the law is given it, as it would be a random variable."""

    def __init__(self, rows: Sequence[Row]) -> None:
        calls = (pair for row in rows for pair in neighbours(row) if pair[1] and pair[0].text in LAW_LETTERS)
        listed = [atom for name, bracket in calls if bracket for atom in (*name.sub, *bracket.inside)]
        primed = {atom.text for row in rows for atom in walk(row) if atom.primes}
        plain = {atom.text for atom in listed if not atom.has_scripts}
        self.letters = {atom.text for atom in listed if atom.text in PARAMETERS and _step_of(atom)} & plain - primed

    def spelled_out(self, formula: Row) -> Row:
        """It stays as it is if something runs over the steps, or has a slope."""
        if not self.letters or any(atom.text in SLOPE_SIGNS for atom in walk(formula)):
            return formula
        steps = (_step_of(atom) for atom in walk(formula) if atom.text in self.letters)
        counters = {step[0].text for step in steps if step and not step[0].is_upright and step[0].text in "tkin"}
        named = each_atom(formula, self._primed)
        if len(counters) > 1 or any(atom.text in counters for atom in walk(named)):
            return formula
        return everywhere(named, self._as_conditions)

    def _primed(self, atom: TexAtom) -> TexAtom:
        if atom.text not in self.letters or not (step := compact(_step_of(atom))):
            return atom
        return atom.but(sub=(), sup=(), primes=2 if step.endswith(("+1", "new")) else 3 if step.endswith("-1") else 1)

    def _as_conditions(self, row: Row) -> Row:
        spelled = list(row)
        for at, (law, bracket) in enumerate(zip(row, row[1:], strict=False)):
            if law.text not in LAW_LETTERS or bracket.text != "(":
                continue
            listed = bracket.inside
            if len(law.sub) == 1 and law.sub[0].text in self.letters:
                parameter, spelled[at] = law.sub[0], law.but(sub=())
            elif compact(listed[-2:-1]) == ";" and listed[-1].text in self.letters:
                parameter, listed = listed[-1], listed[:-2]
            else:
                continue
            mark = TexAtom("," if find(listed, [r"\mid"]) else r"\mid", bracket.token)
            spelled[at + 1] = bracket.but(parts=((*listed, mark, parameter),))
        return tuple(spelled)


def _step_of(atom: TexAtom) -> Row:
    script = () if atom.sub and atom.sup else atom.sub or atom.sup
    return unwrapped(script) if _STEP.fullmatch(compact(script)) else ()
