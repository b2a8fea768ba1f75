"""What a symbol is, which letters a formula binds, and the record of how it uses each."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ...reading.atoms import Row, TexAtom, compact, find, split, unwrapped, walk
from ...reading.derivatives import is_leibniz
from ...reading.indexing import WHOLE_AXIS, juxtaposed
from ...reading.naming import stems_of
from ...reading.slices import is_slice
from ...reading.some_states import parted
from ...reading.subsets import MEMBERSHIPS
from ...vocabulary import RELATIONS, SEPARATORS, SIGNS, SLOPE_SIGNS

ONE_NAME = "one name"  # the label of an atom whose text is a whole name
SUBSET = "a subset"  # the label of a set that does not hold every index
IDENTITY = "an identity"  # the label of an I whose subscript is its size
NORMED = "norm"  # where a letter stands that is a whole term under a norm
LAYERS = ("v", "h")  # the states of two layers, and the labels of the indices that run over them
SAMPLED = "_data"  # ends the name for the samples of a state
LAW_LETTERS = ("p", "P", "q", "Q")
USUAL_INDICES = {*"ijklmnt", "mu", "nu"}
PARAMETERS = (r"\theta", r"\Theta", r"\vartheta", r"\phi", r"\varphi", r"\psi")
WEIGHTS = ("W", "w", "J")
USUAL_SPINS = ("s", "S", "sigma", "xi")
TRANSPOSES = ("T", r"\top", r"\dagger")
EXTREMES = (r"\max", r"\min")
BINDERS = (r"\sum", r"\prod")
_OVER_PAIRS = (r"i\nej", r"a\neb", r"\mu\ne\nu")


def stem(atom: TexAtom) -> str:
    return _stem(atom.text, atom.font, atom.accent)


@lru_cache(maxsize=1024)
def _stem(text: str, font: str, accent: str) -> str:
    return stems_of(text, font, accent)[0]


def is_symbol(atom: TexAtom) -> bool:
    is_one_letter = len(atom.text) == 1 or atom.text[0] == "\\" or atom.label == ONE_NAME
    return atom.is_name and not atom.is_upright and is_one_letter and atom.text.isascii()


def is_plain_letter(atom: TexAtom) -> bool:
    return len(atom.text) == 1 and atom.text.isalpha() and not (atom.font or atom.accent)


def is_transposed(atom: TexAtom) -> bool:
    """Not so `e^{-E/T}` and `x^{1/T}`."""
    is_power = atom.text == "e" and len(atom.sup) > 1 or find(atom.sup, ["/"]) is not None
    return bool(atom.sup) and atom.sup[-1].text in TRANSPOSES and not (atom.sup[-1].has_scripts or is_power)


@dataclass(frozen=True)
class Index:
    """`binder` tells apart the sums that bind one letter, and is 0 where the letter is free."""

    letter: str
    binder: int = 0


@dataclass
class Occurrence:
    """One occurrence of a name. An index is None where it is a number. `after` is the factor just before it."""

    name: str
    atom: TexAtom
    indices: list[Index | None]
    bracket: TexAtom | None = None
    after: Occurrence | None = None
    within: str = ""
    table: Sequence[Index] = ()
    is_transposed: bool = False

    @property
    def is_bold(self) -> bool:
        return self.atom.font == "bold"

    @property
    def is_of_an_array(self) -> bool:
        is_whole = self.is_bold or self.is_transposed or self.within == NORMED
        return bool(self.indices or is_whole or (self.after and self.after.is_transposed))

    @property
    def arguments(self) -> list[Row]:
        return split(self.bracket.inside, SEPARATORS) if self.bracket else []


@dataclass
class Symbols:
    """`limits` are the first and last value of an index, where its sum gives them. `summed` are states.

    `moving` is what the formula differentiates by.
    """

    uses: list[Occurrence] = field(default_factory=list)
    limits: dict[Index, tuple[str, str]] = field(default_factory=dict)
    summed: dict[str, str] = field(default_factory=dict)
    lengths: dict[tuple[str, int], str] = field(default_factory=dict)  # of axes, as in `s \in \{0, 1\}^n` and `x_N`
    sizes: set[str] = field(default_factory=set)
    bound: set[str] = field(default_factory=set)
    unlimited: set[Index] = field(default_factory=set)
    integrated: set[str] = field(default_factory=set)
    differentiated: set[str] = field(default_factory=set)
    moving: dict[str, None] = field(default_factory=dict)
    free: dict[str, None] = field(default_factory=dict)
    tending: set[str] = field(default_factory=set)  # the variables of limits
    vanishing: set[str] = field(default_factory=set)  # the variables of limits at 0
    sets: set[str] = field(default_factory=set)
    layers: dict[Index, str] = field(default_factory=dict)
    compared: list[tuple[Index, Index]] = field(default_factory=list)  # as in `j \ne i`
    shifts: set[tuple[str, str]] = field(default_factory=set)

    @property
    def after_the_head(self) -> list[Occurrence]:
        """The uses without the first that is no index: in a definition, the name that it defines."""
        head = next((use for use in self.uses if use.within != "index"), None)
        return [use for use in self.uses if use is not head]


def stated_values(row: Row) -> str:
    """`spin` or `bit`, if the row starts with the values of one."""
    text = compact(row).replace("+", "").replace(r"\{", "").replace(r"\}", "").partition("^")[0]
    return {r"\pm1": "spin", "-1,1": "spin", "1,-1": "spin", "0,1": "bit", "1,0": "bit"}.get(text, "")


def memberships_under(sign: TexAtom) -> list[Row]:
    """The parts of `i \\in V, j \\in H`."""
    parts = split(sign.sub, [","])
    is_plain = all(len(part) == 3 and part[1].text == r"\in" and is_symbol(part[2]) for part in parts)
    return parts if is_plain and not any(part[2].has_scripts for part in parts) else []


def summed_letters(sign: TexAtom) -> list[TexAtom]:
    """What a sum or a product runs over, be it indices or states."""
    under = unwrapped(unwrapped(parted(sign)[0].sub, r"\{"), r"\langle")
    lines = under[0].parts if len(under) == 1 and under[0].text == r"\substack" else [unwrapped(under)]
    if len(memberships := memberships_under(sign)) > 1:
        lines = [part[:1] for part in memberships]
    if compact(under) == r"i\simj":
        return [under[0], under[2]]
    exclusions = [part for line in lines for part in split(line, [","])]
    if exclusions[1:] and all(find(part, [r"\ne"]) == 1 for part in exclusions):
        lines = exclusions
    found = []
    for line in lines:
        sides = split(unwrapped(line[: find(line, ("=", *MEMBERSHIPS, ":", r"\sim"))]), RELATIONS)
        is_closed = len(sides) > 2 and sides[0][:1] and sides[0][0].is_digit
        is_exclusion = len(sides) == 2 and find(line, [r"\ne"]) and compact(line) not in _OVER_PAIRS
        kept = sides[:1] if is_exclusion else sides[:-1] if is_closed else sides
        found += [atom for side in kept for atom in side if is_symbol(atom)]
    return found


def is_offset(script: Row) -> bool:
    """`i + r`, whose r is an integer too."""
    return len(script) == 3 and script[1].text in SIGNS and all(map(is_plain_letter, script[::2]))


def is_scripted(atom: TexAtom) -> bool:
    return bool(atom.sub or atom.sup)


def is_a_finite_extreme(sign: TexAtom) -> bool:
    """`\\max_i` and `\\min_{\\mathbf s}`."""
    is_over_one = sign.text in EXTREMES and len(sign.sub) == 1 and is_symbol(sign.sub[0])
    return is_over_one and (sign.sub[0].text in "ijk" or sign.sub[0].font == "bold")


def subscripts(atom: TexAtom) -> list[Row]:
    if is_slice(atom):
        return [atom.sub[1:]]
    pieces = list(juxtaposed(atom.sub)) if atom.sub else []
    return [atom.sub[:1], atom.sub[1:]] if len(atom.sub) == 2 and find(atom.sub, WHOLE_AXIS) is not None else pieces


def bound_letters(row: Row) -> set[str]:
    signs = (atom for atom in walk(row) if atom.text in BINDERS or is_a_finite_extreme(atom))
    letters = (atom for sign in signs for atom in summed_letters(sign))
    return {stem(atom) for atom in letters if atom.font != "bold" and not is_scripted(atom)}


def sums_over_pairs(row: Row) -> bool:
    """Whether a sum takes each pair of sites once, so that a coupling belongs to the pair and not to its order."""
    return any(atom.text == r"\sum" and compact(atom.sub) in ("i<j", "j>i", "j<i", "i>j") for atom in walk(row))


def compared_letters(row: Row) -> set[str]:
    """The indices of Kronecker's delta."""
    pairs = (subscripts(atom) for atom in walk(row) if atom.text == r"\delta")
    return {
        stem(piece[0]) for pair in pairs if len(pair) == 2 for piece in pair if len(piece) == 1 and is_symbol(piece[0])
    }


def with_raised_indices(row: Row) -> set[str]:
    """The x of `\\sum_l x_i^l`. A letter that also stands on the line, as in `x_i^k/k!`, counts a power."""
    on_the_line = {stem(atom) for atom in _on_the_line(row) if is_symbol(atom)}
    series = {stem(atom.sub[0]) for atom in walk(row) if atom.text == r"\sum" and compact(atom.sub[1:]) == "=0"}
    indices = bound_letters(row) - on_the_line
    scripted = [atom for atom in walk(row) if is_symbol(atom) and len(atom.sup) == 1]
    samples = (atom for atom in scripted if atom.text in ("x", r"\xi") and not _is_in(atom.sup, series))
    bracketed = {stem(atom) for atom in samples if _is_in(unwrapped(atom.sup), indices)}
    bracketed |= {stem(atom) for atom in scripted if atom.font == "bold" and _is_in(unwrapped(atom.sup), series)}
    scripted = [atom for atom in scripted if atom.sub or (stem(atom) in USUAL_SPINS and atom.sup[0].text in "abcd")]
    return bracketed | {stem(atom) for atom in scripted if _is_in(atom.sup, indices)}


def _is_in(script: Row, indices: Container[str]) -> bool:
    return len(script) == 1 and is_symbol(script[0]) and stem(script[0]) in indices


def _on_the_line(row: Row) -> list[TexAtom]:
    return [each for atom in row for each in (atom, *(inner for part in atom.parts for inner in _on_the_line(part)))]


def hidden_variables(surveys: Sequence[Symbols]) -> list[str]:
    """Those that stand only in the sign of a derivative, so that something must depend on them unseen."""
    seen = {use.name for symbols in surveys for use in symbols.uses if use.within != "bottom"}
    return [name for symbols in surveys for name in symbols.moving if name not in seen]


def summed_arrays(row: Row) -> set[str]:
    """The letters that have a bound index."""
    bound = bound_letters(row)
    return {stem(atom) for atom in walk(row) if is_symbol(atom) and not bound.isdisjoint(map(stem, atom.sub))}


def moved_indices(row: Row, arrays: Container[str]) -> set[str]:
    """The a of a derivative by `x_a`. As a name of its own, that would not move the x of `\\sum_i x_i`."""
    below = (atom.parts[1] if is_leibniz(atom) else atom.sub for atom in walk(row) if _is_a_slope(atom))
    variables = (atom for each in below for atom in each if is_symbol(atom) and stem(atom) in arrays)
    letters = {stem(each) for atom in variables if not atom.sub[2:] for each in atom.sub if is_symbol(each)}
    return set() if letters == {"b"} else letters  # `w_b` is a bias.


def _is_a_slope(atom: TexAtom) -> bool:
    return is_leibniz(atom) or atom.text in SLOPE_SIGNS
