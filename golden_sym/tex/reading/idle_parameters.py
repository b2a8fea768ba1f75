"""A parameter that only stands for the weights, as theta does in `E(s; \\theta) = -\\sum W_{ij} s_i s_j`.

The formula does not read it, so another value would change nothing and a derivative by it would be 0.
"""

from __future__ import annotations

from collections.abc import Iterable

import sympy

from ...language.definitions import Definition
from ...language.lowering import write_out
from .atoms import TexAtom
from .naming import Head

_FOR_ALL_WEIGHTS = ("theta", "Theta", "vartheta", "phi", "varphi", "psi")


def idle_in(definition: Definition, head: Head) -> set[str]:
    marks = [*head.separators, ";"]
    listed = [each for at, each in enumerate(head.arguments) if at > marks.index(";") or each.name in _FOR_ALL_WEIGHTS]
    if not (listed or head.lowered):
        return set()
    read = write_out(definition.body).free_symbols
    return {each.name for each in (*listed, *head.lowered) if each not in read}


def refuse_other_values(idle: set[str], given: Iterable[tuple[sympy.Symbol, sympy.Basic]], name: TexAtom) -> None:
    for parameter, value in given:
        if parameter.name in idle and getattr(value, "name", None) != parameter.name:
            raise name.error(f"as defined, {name.bare()} does not depend on {parameter.name}; write its weights out")
