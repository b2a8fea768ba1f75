"""Which declared, defined or bound name an atom spells: `\\beta_c` is `beta_c`, and `\\hat{x}` is `xhat`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import sympy

from ...language.claims import Claim
from ...language.definitions import Definition
from ...language.errors import InputError
from ...language.names import Array, Declared, Function, Variable
from ...language.scope import Scope
from ..source.tokens import Token
from ..vocabulary import LETTER_COMMANDS, NAMING_FONTS, VARIANTS, ascii_name
from .atoms import Row, TexAtom, compact, ends_in_transpose, unwrapped
from .choices import Fork, Reading
from .layout import as_word
from .usage import Usage

_MARKS = {"*": "star", "+": "plus", "-": "minus"}


@dataclass(frozen=True)
class Head:
    """The left side of a defining display: how many parameters are scripts, and what stands in its brackets.

    `lowered` are the declared reals and arrays in its subscript, as in `E_\\theta(x)`.
    """

    scripts: int
    arguments: tuple[sympy.Symbol, ...]
    shape: tuple[sympy.Expr, ...]
    separators: tuple[str, ...]
    lowered: tuple[Declared, ...] = ()


class Unread(NamedTuple):
    """A definition that could not be read, with its name if even that is known, and what the name meant then."""

    error: InputError
    name: str | None
    meaning: Any


@dataclass
class Notation:
    """What the displays read so far have settled about a paper's symbols.

    `variants` are the readings of each definition that has more than one. `orders` and `separators` are for
    names that were defined without their arguments, by the number of arguments that they are given.
    `is_proved` is asked whether a definition sums to 1, and `laws` keeps the answers.
    If it `is_bold`, some spellings that have two readings are taken in the likelier one, and not refused.
    If it `has_identities`, a 1 that is added to a square matrix is the identity.
    If it `has_open_chains`, a sum of `s_i s_{i+1}` with no limits stops one short of the end.
    """

    usage: Usage = field(default_factory=Usage)
    is_proved: Callable[[Claim], bool] = lambda claim: False
    laws: dict[Any, Any] = field(default_factory=dict)
    variants: dict[Definition, list[Reading]] = field(default_factory=dict)
    orders: dict[tuple[Definition, int], list[tuple[Declared, ...]]] = field(default_factory=dict)
    separators: dict[tuple[Any, int], tuple[str, ...]] = field(default_factory=dict)
    unread: dict[Scope, list[Unread]] = field(default_factory=lambda: defaultdict(list))
    heads: dict[Definition, Head] = field(default_factory=dict)
    idle: dict[Definition, set[str]] = field(default_factory=dict)  # the parameters that each does not read
    too_wide: dict[sympy.Basic, Fork] = field(default_factory=dict)  # assumptions that their sentences may narrow
    premises: dict[Definition, list[sympy.Basic]] = field(default_factory=dict)  # from the sentence of each
    displayed: set[sympy.Basic] = field(default_factory=set)  # assumptions that stand in the paper itself
    replacements: dict[Definition, Token] = field(default_factory=dict)  # unmarked displays that may define each anew
    symbols: dict[Any, str] = field(default_factory=dict)
    disputed: set[Any] = field(default_factory=set)
    is_bold: bool = False
    has_identities: bool = False
    has_open_chains: bool = False
    has_idle_mean: bool = False  # a mean that names no law was of something that no variable of the law moves


class Match(NamedTuple):
    """`rest` is the atom with the scripts that are no part of the name."""

    name: str
    meaning: Any
    rest: TexAtom


def _letter(atom: TexAtom) -> str:
    return ascii_name(atom.text.removeprefix("\\"))


def label_of(row: Row) -> str | None:
    """The script as part of a name, if it is plain enough to be one."""
    if not row or any(atom.has_scripts or atom.parts or atom.accent for atom in row):
        return None
    word = _MARKS.get(compact(row)) or "".join(map(_letter, row))
    return word if re.fullmatch(r"\w+", word) else None


def raised_label(row: Row) -> str | None:
    """A superscript is part of a name only where it cannot be a power: a word, a star, or `(1)`."""
    inner = unwrapped(row)
    numbered = inner is not row and all(atom.is_digit for atom in inner)
    worded = len(inner) == 1 and (inner[0].text in _MARKS or (inner[0].is_upright and inner[0].text != "T"))
    return label_of(inner) if numbered or worded else None


def _suffixed(stems: list[str], suffix: str | None, may_touch: bool = True) -> list[str]:
    if not suffix:
        return stems
    touching = [stem + suffix for stem in stems if may_touch and stem + suffix not in LETTER_COMMANDS]
    return touching + [f"{stem}_{suffix}" for stem in stems]


def _stems(atom: TexAtom) -> list[str]:
    return stems_of(atom.text, atom.font, atom.accent)


def stems_of(text: str, font: str, accent: str) -> list[str]:
    letter = ascii_name(text.removeprefix("\\"))
    stems = [letter]
    if font in NAMING_FONTS:
        stems = [*_suffixed(stems, font), font + letter]
    if accent:
        stems = [*_suffixed(stems, accent), *(f"{accent}{bar}{stem}" for stem in stems for bar in ("", "_"))]
    return stems


def spellings(atom: TexAtom, stems: list[str] | None = None) -> list[str]:
    """The names that the atom could spell, with all of its scripts. The first is the one to suggest."""
    sub, sup = label_of(atom.sub), raised_label(atom.sup)
    if (atom.sub and not sub) or (atom.sup and not sup):
        return []
    names = _suffixed(stems or _stems(atom), "prime" * atom.primes)
    return _suffixed(_suffixed(names, sup), sub, all(part.is_upright or not part.is_name for part in atom.sub))


def is_of_a_law(name: str) -> bool:
    """`p`, `Pdata` and `q_0`, but not `phi` or `Psi`."""
    return bool(re.match(r"[pPqQ](?!hi|si|art\d|i(_|$))", name))


def own_name(atom: TexAtom) -> str:
    """The name for a symbol that a sum, an integral or a definition introduces."""
    if not (atom.is_name and (names := spellings(atom)) and names[0].isidentifier()):
        raise atom.error(f"expected a name, not {atom}")
    return names[0]


class Names:
    """The names of a scope, as they can be spelled on the page."""

    def __init__(self, scope: Scope, notation: Notation) -> None:
        self.scope, self.meanings, self.notation = scope, scope.names, notation
        self.unread = {
            each.name: each.error
            for each in notation.unread[scope]
            if each.name and self.meanings.get(each.name) == each.meaning
        }
        self.by_spelling: dict[str, list[str]] = defaultdict(list)
        for name in self.meanings:
            self.by_spelling[ascii_name(name)].append(name)

    def resolve(self, atom: TexAtom, bound: Mapping[str, Any]) -> Match | None:
        if not atom.is_name:
            return None
        self._refuse_unread(atom, bound)
        if ends_in_transpose(atom.sup) and (match := self.resolve(atom.but(sup=atom.sup[:-1]), bound)):
            return match._replace(rest=match.rest.but(sup=match.rest.sup + atom.sup[-1:]))
        plain, atom = atom, self._with_raised_label(atom, bound)
        is_bare_label = atom is not plain
        worded = atom.but(sup=as_word(atom.sup)) if len(atom.sup) > 1 else atom
        if worded != atom and any(not match.rest.sup for match in self._matches(worded, bound, _stems(atom))):
            atom = worded
        if found := self._matches(atom, bound, _stems(atom)):
            stand_in = False
        elif atom.font == "bb":
            return None
        else:
            # \varphi may stand for phi, and \mathcal{L} for L, so long as the paper does not use both.
            letter = _letter(atom)
            plain = atom.but(text=VARIANTS.get(letter, letter), font="")
            found = [match for match in self._matches(atom, bound, _stems(plain)) if match.name not in bound]
            stand_in = True
        if not found:
            return None
        match = self._choose(atom, found, bound)
        if match.meaning in self.notation.disputed:
            raise atom.error(f"{match.name} has been given two meanings above")
        if match.name not in bound and (len(atom.text) == 1 or atom.text[0] == "\\"):
            self._hold_to_one_symbol(atom, match, stand_in, is_bare_label)
        return match

    def _with_raised_label(self, atom: TexAtom, bound: Mapping[str, Any]) -> TexAtom:
        """`\\tau^z` and `W^1` are names if they are declared, and if the base or the exponent means nothing alone."""
        inner = unwrapped(atom.sup)
        if len(inner) != 1 or raised_label(atom.sup) or not label_of(inner) or inner[0].text == "T":
            return atom
        if atom.text in ("e", "I", r"\pi", r"\delta") and (inner[0].is_digit or self.resolve(inner[0], bound)):
            return atom
        has_exponent = inner[0].is_digit or self._matches(inner[0], bound, _stems(inner[0]))
        if has_exponent and self._matches(atom, bound, _stems(atom)):
            return atom
        labelled = atom.but(sup=(inner[0].but(font="roman"),))
        return labelled if any(not match.rest.sup for match in self._matches(labelled, bound, _stems(atom))) else atom

    def _refuse_unread(self, atom: TexAtom, bound: Mapping[str, Any]) -> None:
        """The name must not fall back on an older or a built-in meaning."""
        if not self.unread:
            return
        names = spellings(atom) + spellings(atom.but(sup=()))
        if not any(self.knows(name) and name not in self.unread for name in names):
            names += spellings(atom.bare())
        for name in names:
            if name in self.unread and name not in bound:
                raise atom.error(f"the definition of {name} could not be read: {self.unread[name]}")

    def declared(self, atom: TexAtom) -> Match | None:
        """The declared number or array of which the atom is a value, be it bound, primed or under a tilde."""
        match = self.resolve(atom.but(primes=0), {})
        if match is None and atom.accent in ("tilde", "hat"):
            match = self.resolve(atom.but(primes=0, accent=""), {})
        return match if match and isinstance(match.meaning, Array | Variable) else None

    def knows(self, name: str) -> bool:
        return name in self.by_spelling

    def _matches(self, atom: TexAtom, bound: Mapping[str, Any], stems: list[str]) -> list[Match]:
        found = []
        for sub, sup, primes in product({atom.sub: 0, (): 0}, {atom.sup: 0, (): 0}, {atom.primes: 0, 0: 0}):
            rest = atom.but(sub=() if sub else atom.sub, sup=() if sup else atom.sup, primes=atom.primes - primes)
            for spelling in spellings(atom.but(sub=sub, sup=sup, primes=primes), stems):
                if spelling in bound:
                    found.append(Match(spelling, bound[spelling], rest))
                elif not any(part.is_name and not part.is_upright and _letter(part) in bound for part in sub):
                    found += [Match(name, self.meanings[name], rest) for name in self.by_spelling.get(spelling, ())]
        return found

    def _choose(self, atom: TexAtom, found: list[Match], bound: Mapping[str, Any]) -> Match:
        lowered = {each.name for each, head in self.notation.heads.items() if head.lowered} if len(found) > 1 else ()
        fitting = [match for match in found if _takes_its_scripts(match, lowered)] or found[:1]
        if len(fitting) > 1:
            fitting = [match for match in fitting if not self._is_no_entry(match, bound)] or fitting
        if len(fitting) > 1 and fitting[0].name not in bound:
            rivals = [fitting[0], *(match for match in fitting[1:] if not isinstance(match.meaning, Definition))]
            if len(rivals) > 1 or fitting[1].rest == fitting[0].rest:
                raise atom.ambiguous(*(match.name for match in fitting), fix="rename one of them")
        return fitting[0]

    def _is_no_entry(self, match: Match, bound: Mapping[str, Any]) -> bool:
        """Beside an array h, the subscripts of `h_0` and `h_c` are still labels."""
        sub = match.rest.sub
        if not isinstance(match.meaning, Array) or len(sub) != 1:
            return False
        is_short = len(match.meaning.declaration.shape) > 1 and not match.rest.sup and match.rest.font != "bold"
        return is_short or sub[0].text == "0" or (sub[0].is_name and self.resolve(sub[0], bound) is None)

    def _hold_to_one_symbol(self, atom: TexAtom, match: Match, stand_in: bool, is_bare_label: bool) -> None:
        symbol = _stems(atom)[0] + ("_raised" if is_bare_label else "")
        earlier = self.notation.symbols.setdefault((match.meaning, match.name), symbol)
        if symbol != earlier:
            other = symbol if stand_in else earlier
            raise atom.error(f"two different symbols would both be read as {match.name}; declare {other} as well")


def _takes_its_scripts(match: Match, lowered: Container[str]) -> bool:
    meaning, rest = match.meaning, match.rest
    if isinstance(meaning, Definition):
        indexed = bool(meaning.parameters) or meaning.name in lowered
    else:
        indexed = isinstance(meaning, Declared) and bool(meaning.declaration.shape)
    if (rest.sub and not indexed) or (rest.primes and not isinstance(meaning, Function | Definition)):
        return False
    return raised_label(rest.sup) is None or (rest.sup[0].text == "(" and (indexed or isinstance(meaning, Function)))
