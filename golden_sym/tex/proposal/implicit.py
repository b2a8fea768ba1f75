"""Derivatives of a solution of `m = F(m, h)`, as in a susceptibility. The equation holds at every h.

So F may take the place of m anywhere, so long as the m inside F still depends on h.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..reading.atoms import Row, TexAtom, compact, split, unwrapped, walk
from ..reading.clauses import EQUALS
from ..reading.derivatives import is_leibniz
from .paper.formulas import PaperFormula
from .paper.knowledge import Knowledge
from .paper.respelling import as_a_factor, each_atom, everywhere, template, with_dots
from .paper.symbols import is_symbol, stem
from .substituting import Substitution, is_implicit


class Solved(NamedTuple):
    row: Row
    equation: PaperFormula


def _moved(atom: TexAtom) -> TexAtom | None:
    """The m of `\\frac{\\partial m}{\\partial h}`."""
    is_first = is_leibniz(atom) and len(atom.parts[0]) == len(atom.parts[1]) == 2 and not atom.parts[0][0].sup
    return atom.parts[0][1] if is_first and is_symbol(atom.parts[0][1]) else None


def _is_a_slope(side: Row) -> bool:
    return len(side := unwrapped(side)) == 1 and _moved(side[0]) is not None


def with_the_solution(known: Knowledge, step: PaperFormula) -> Iterator[Solved]:
    """For a step that has such a derivative on its left side, be it under a name."""
    nearby = [each for each in known.equations_near(step) if each.links and each.section == step.section]
    slopes = [each for each in nearby if _is_a_slope(each.first_step.row[2:])]
    left, *right = split(Substitution(slopes, 1, is_at_one_point=False).applied(step.row), EQUALS)
    names = {stem(moved) for atom in walk(left) if (moved := _moved(atom))}
    equation = next((each for each in nearby if is_implicit(each) and stem(each.row[0]) in names), None)
    if equation is None or len(right) != 1 or _is_coupled(known, equation):
        return
    equals, solved = TexAtom("=", step.token), Substitution([equation], 1, is_at_one_point=True)
    values = solved.applied(right[0], keeps_slopes=True)
    # Only a derivative of m that is left in the formula makes m a function.
    if any(stem(moved) == stem(equation.row[0]) for atom in walk(right[0]) if (moved := _moved(atom))):
        yield Solved((*solved.applied(left), equals, *values), equation)
    elif not equation.row[0].sub:
        slope = everywhere(each_atom(left, lambda atom: _of_one_unknown(atom, equation)), with_dots)
        yield Solved((*slope, equals, *values), equation)


def _is_coupled(known: Knowledge, equation: PaperFormula) -> bool:
    """Whether it holds another unknown, which would move too."""
    others = equation.letters - {stem(equation.row[0])}
    here = (each for each in known.paper.formulas if each.section == equation.section and each.links)
    return any(is_implicit(each) and stem(each.row[0]) in others for each in here)


def _of_one_unknown(slope: TexAtom, equation: PaperFormula) -> TexAtom:
    """`F_h / (1 - F_m)`, in which m is a number of its own."""
    name = _moved(slope)
    if name is None or compact((name,)) != compact(equation.row[:1]):
        return slope
    text = (
        r"\frac{\frac{\partial}{\partial \mathrm{variable}} (\mathrm{body})}"
        r"{1 - \frac{\partial}{\partial \mathrm{name}} (\mathrm{body})}"
    )
    blanks = {"variable": slope.parts[1][1:], "name": (name,), "body": equation.first_step.row[2:]}
    return as_a_factor(template(text, slope, **blanks), slope, slope.sup)
