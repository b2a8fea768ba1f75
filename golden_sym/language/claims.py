"""Claims and verdicts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import Any

import sympy

from . import hooks, nodes
from .errors import InputError
from .lowering import lower
from .names import Array, Declared, Function, Kind, declared_in
from .text import declaration_text, to_text
from .transport import HoldsFormulas
from .wellformed import require_whole_number


class Verdict(StrEnum):
    """From best to worst: `PROVED > CHECKED > ... > REFUTED`. `CITED` stands outside the order."""

    PROVED = "proved"
    CHECKED = "checked"
    TESTED = "tested"
    UNKNOWN = "unknown"
    UNDEFINED = "undefined"
    REFUTED = "refuted"
    CITED = "cited"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)

    @property
    def holds(self) -> bool:
        return self.rank <= Verdict.TESTED.rank

    def __lt__(self, other: Any) -> bool:
        return self.rank > Verdict(other).rank and self is not Verdict.CITED

    def __le__(self, other: Any) -> bool:
        return self < other or self == other

    def __gt__(self, other: Any) -> bool:
        return Verdict(other) < self

    def __ge__(self, other: Any) -> bool:
        return Verdict(other) <= self


@dataclass(frozen=True)
class Chain(HoldsFormulas):
    """`sides[0] relations[0] sides[1] ...`"""

    sides: tuple[sympy.Expr, ...]
    relations: tuple[str, ...]

    @property
    def parts(self) -> tuple[sympy.Expr, ...]:
        return self.sides

    @property
    def steps(self) -> list[Chain]:
        return [Chain(pair, (sign,)) for pair, sign in zip(pairwise(self.sides), self.relations, strict=True)]

    def lowered(self) -> Chain:
        if not self.relations or len(self.sides) != len(self.relations) + 1:
            raise InputError("a claim needs a relation between each two sides, such as A = B")
        for relation in self.relations:
            if not isinstance(relation, str) or relation not in nodes.RELATIONS:
                raise InputError(f"{relation!r} is not one of {' '.join(nodes.RELATIONS)}")
        if not all(isinstance(side, sympy.Expr) for side in self.sides):
            raise InputError("a side of a claim must be a number, not a comparison")
        return Chain(tuple(lower(side) for side in self.sides), self.relations)

    def __str__(self) -> str:
        rest = (f"{sign} {to_text(side)}" for sign, side in zip(self.relations, self.sides[1:], strict=True))
        return " ".join([to_text(self.sides[0]), *rest])


@dataclass(frozen=True)
class Constancy(HoldsFormulas):
    """`body constant in name`, or in the slice `name[limits[0]..limits[1]]` of a vector."""

    body: sympy.Expr
    name: Declared
    limits: tuple[sympy.Expr, ...] = ()

    @property
    def parts(self) -> tuple[sympy.Expr, ...]:
        return (self.body, self.name, *self.limits)

    @property
    def steps(self) -> list[Constancy]:
        return [self]

    def lowered(self) -> Constancy:
        name = self.name if isinstance(self.name, Declared) else lower(self.name)
        if not isinstance(name, Declared) or isinstance(name, Function):
            raise InputError("`constant in` takes a declared number, array or slice of a vector")
        if self.limits and not (isinstance(name, Array) and len(name.declaration.shape) == 1):
            raise InputError(f"only a vector has slices, and {name.name} is not one")
        limits = tuple(lower(limit) for limit in self.limits)
        for limit in limits:
            require_whole_number(limit, "a limit of a slice")
        if name in declared_in(*limits):
            raise InputError(f"the limits of the slice may not use {name.name} itself")
        return type(self)(lower(self.body), name, limits)

    def _moving(self) -> str:
        return self.name.name + (f"[{'..'.join(map(to_text, self.limits))}]" if self.limits else "")

    def __str__(self) -> str:
        return f"{to_text(self.body)} constant in {self._moving()}"


class Proportionality(Constancy):
    """`A proportional to B in name`: the `body`, A/B, is positive and constant."""

    @property
    def steps(self) -> list[Any]:
        return [Chain((self.body, sympy.S.Zero), (">",)), Constancy(self.body, self.name, self.limits)]

    @property
    def sides(self) -> tuple[sympy.Expr, sympy.Expr]:
        top, inverse = self.body.args
        return top, inverse.base

    def __str__(self) -> str:
        return f"{' proportional to '.join(map(to_text, self.sides))} in {self._moving()}"


Statement = Chain | Constancy


@dataclass(frozen=True)
class Rival:
    """Another reading of a formula, where custom and not grammar chose the one that is checked.

    `reading` completes "it may be that ...". `edit` completes "to settle it, ...". `claim` is the whole claim
    under that reading, or None if the language cannot state it. One that `bears_on_proofs` voids a proof
    unless it holds too. One that `has_gaps` leaves a definition without a value outside its stated range.
    """

    reading: str
    edit: str
    claim: Claim | None = None
    bears_on_proofs: bool = False
    has_gaps: bool = False


@dataclass(frozen=True)
class Claim(HoldsFormulas):
    """A statement about every value that the declarations and assumptions admit.

    `written` and `written_assumptions` keep the names of definitions, for display. `statement` and
    `assumptions` are the same in the core language, and are what is checked. `scope` holds the declarations
    that stood before the claim: `k: integer in 2..n` says that n is at least 2, whether or not k is used.
    `lemmas` are the earlier claims that its proof may use.
    A claim from LaTeX also has its `rivals`, and in `step_lines` the line of each of its relations.
    """

    written: Statement
    name: str = "claim"
    written_assumptions: tuple[sympy.Rel, ...] = ()
    scope: tuple[Declared, ...] = ()
    expect: Verdict | None = None
    file: str | None = None
    line: int | None = None
    section: str | None = None
    rivals: tuple[Rival, ...] = ()
    step_lines: tuple[int, ...] = ()
    lemmas: tuple[Claim, ...] = field(default=(), compare=False, repr=False)
    statement: Statement = field(init=False, repr=False, compare=False)
    assumptions: tuple[sympy.Rel, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "statement", self.written.lowered())
        object.__setattr__(self, "assumptions", tuple(lower(each) for each in self.written_assumptions))
        is_from_text = set(self.used) <= set(self.scope)
        object.__setattr__(self, "scope", self.names)
        for first, second in self.namesakes:
            # A section that repeats a declaration spoils only the claims that use both, and not its whole file.
            if not (is_from_text and declaration_text(first) == declaration_text(second)):
                raise InputError(f"this claim uses two different declarations of {first.name}")
        if isinstance(self.statement, Constancy) and self.statement.name.declaration.kind is Kind.INTEGER:
            for name in self.used:
                if self.statement.name in declared_in(*name.declaration.shape):
                    raise InputError(f"{self.statement.name.name} cannot move: it is a length of {name.name}")

    @cached_property
    def used(self) -> tuple[Declared, ...]:
        """The names that the statement and the assumptions use, in the order of their declarations."""
        names = declared_in(*self.statement.parts, *self.assumptions)
        wanted = set(names)
        return tuple(dict.fromkeys([*(name for name in self.scope if name in wanted), *names]))

    @cached_property
    def namesakes(self) -> list[tuple[Declared, Declared]]:
        """The pairs of distinct names in use that have one spelling."""
        spelled: dict[str, Declared] = {}
        return [(spelled[name.name], name) for name in self.used if spelled.setdefault(name.name, name) != name]

    @cached_property
    def names(self) -> tuple[Declared, ...]:
        """`used`, and the unused names whose declarations could rule out some of their values."""
        wanted = set(self.used)
        # Of several unused names with the same limits, one says it all.
        unused = {
            (name.declaration.key, name.declaration.needs): name for name in self.scope if name.declaration.may_narrow
        }
        narrowing = unused.values()
        while linked := [
            name for name in narrowing if name not in wanted and wanted.intersection(name.declaration.needs)
        ]:
            wanted.update(declared_in(*linked))
        return tuple(dict.fromkeys([*(name for name in self.scope if name in wanted), *self.used]))

    def __str__(self) -> str:
        return str(self.written)

    def _repr_latex_(self) -> str:
        return f"$$ {hooks.typeset(self, False)} $$"


def claim(*parts: Any, name: str = "claim", assuming: Iterable[Any] = ()) -> Claim:
    """A claim from SymPy expressions: `claim(a, "=", b, "<=", c)`, or `claim(Eq(a, b))`.

    `claim(a, "constant in", x)` and `claim(a, "constant in", x, 1, m)` state constancy.
    SymPy evaluates as it builds, so `x/x` arrives here as 1. `str()` of the claim shows what is checked.
    """
    assumptions = [assuming] if isinstance(assuming, sympy.Basic | bool) else assuming
    written: Statement
    if len(parts) == 1:
        if type(parts[0]) not in nodes.RELATION_NAMES:
            raise InputError(f"expected a relation, not {parts[0]!r}; pass the sides as claim(lhs, '=', rhs)")
        written = Chain(parts[0].args, (nodes.RELATION_NAMES[type(parts[0])],))
    elif len(parts) in (3, 5) and isinstance(parts[1], str) and parts[1] == "constant in":
        written = Constancy(_expression(parts[0]), parts[2], tuple(map(_expression, parts[3:])))
    else:
        written = Chain(tuple(map(_expression, parts[::2])), parts[1::2])
    return Claim(written, name, tuple(nodes.as_comparison(each) for each in assumptions))


def _expression(value: Any) -> sympy.Expr:
    return value if isinstance(value, sympy.Expr) else lower(value)
