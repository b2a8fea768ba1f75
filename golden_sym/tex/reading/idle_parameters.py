"""A parameter that only stands for the weights, as theta does in `E(s; \\theta) = -\\sum W_{ij} s_i s_j`.

The formula does not read it, so another value would change nothing and a derivative by it would be 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import sympy

from ...language.definitions import Definition, definitions_in
from ...language.errors import InputError
from ...language.lowering import write_out
from ...language.names import Array, Kind
from .atoms import TexAtom
from .naming import Head, is_of_a_law

_FOR_ALL_WEIGHTS = ("theta", "Theta", "vartheta", "phi", "varphi", "psi")


def idle_in(definition: Definition, head: Head) -> set[str]:
    is_a_law = is_of_a_law(definition.name)
    marks = [";" if mark == r"\mid" and not is_a_law else mark for mark in (*head.separators, ";")]
    listed = [each for at, each in enumerate(head.arguments) if at > marks.index(";") or each.name in _FOR_ALL_WEIGHTS]
    labels = set(definition.name.split("_")[1:]).intersection(_FOR_ALL_WEIGHTS)
    if not (names := {each.name for each in (*listed, *head.lowered)} | labels):
        return set()
    read = write_out(definition.body).free_symbols
    arrays = (each for each in read if isinstance(each, Array) and each not in head.arguments)
    has_weights = any(each.declaration.kind is Kind.REAL for each in arrays)
    return names - {each.name for each in read} if has_weights else set()


def refuse_other_values(idle: set[str], given: Iterable[tuple[sympy.Symbol, sympy.Basic]], name: TexAtom) -> None:
    for parameter, value in given:
        if parameter.name in idle and getattr(value, "name", None) != parameter.name:
            raise _not_read(name, str(name.bare()), parameter.name)


def refuse_moving(idle: Mapping[Definition, set[str]], body: sympy.Expr, by: Iterable[object], sign: TexAtom) -> None:
    names = {getattr(variable, "name", "") for variable in by}
    for definition in definitions_in(body) if any(idle.values()) else ():
        if moved := names & idle.get(definition, set()):
            raise _not_read(sign, definition.name, min(moved))


def _not_read(near: TexAtom, name: str, parameter: str) -> InputError:
    return near.error(f"as defined, {name} does not depend on {parameter}; write its weights out")
