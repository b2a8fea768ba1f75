"""How a few formulas use their names, and what the prose nearby tells of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from enum import Flag, auto
from itertools import product

from ...reading.atoms import find
from ...reading.usage import holds_one_symbol, is_needless, starts_as_factor
from ..paper.facts import DENIED, SOME_STATES
from ..paper.formulas import PaperFormula
from ..paper.knowledge import Knowledge
from ..paper.prose import SPEAKS_OF_COVARIANCES, SPEAKS_OF_HIDDEN_UNITS, SPEAKS_OF_NO_DIAGONAL, SPEAKS_OF_SYMMETRY
from ..paper.symbols import LAW_LETTERS, ONE_NAME, WEIGHTS, Occurrence, Symbols, is_transposed, stem, sums_over_pairs
from ..spelling.densities import countable
from .random_variables import laws_in

_UNNORMALISED = re.compile(r"un-?normali[sz]ed", re.IGNORECASE)
_USUAL_COVARIANCES = re.compile(r"(Sigma|Lambda)(?!_([^_])(?!\2)[^_]$)")  # and no block beside the diagonal
_DENSITIES = re.compile("densit|distribution")
_TRIANGULAR = re.compile("triangular")
_STRUCTURES = {"symmetric": (SPEAKS_OF_SYMMETRY, "symmetric"), "hollow": (SPEAKS_OF_NO_DIAGONAL, "zero diagonal")}
SIZE_LETTERS = ("N", "n", "M", "P", "K")


class Bolder(Flag):
    """Guesses for a formula that the cautious ones did not read."""

    NONE = 0
    ONE_SIZE = auto()  # axes of unknown length are all alike
    SHAPES = auto()  # ranks are searched for, under which all sums and products fit
    ARRAYS = auto()  # a Latin letter with no index is a vector or a matrix
    MATRICES = auto()  # so is every bold letter a square matrix, of which a vector is a special case
    SPELLINGS = auto()  # what has the look of a doubtful spelling is taken in its likelier sense
    APART = auto()  # a letter that is used in two ways is two names
    PARTS = auto()  # the value of a function is any number
    LARGE_PARTS = auto()  # and so is an average, a trace, a norm or a derivative
    AS_A_RESULT = auto()  # what looks like a definition is a claim, so no custom may define its left side
    NO_DEFINITIONS = auto()  # a defined name is any function of what its definition reads
    NO_PROSE = auto()  # what the prose tells of shapes and values is left aside
    SHALLOW = auto()  # so is one that stands only in other definitions
    FREE_WEIGHTS = auto()  # and so are the weights and a new state. The entries that a derivative moves are not tied
    STRUCTURED = auto()  # weights and covariances have the structure that the paper speaks of anywhere
    COUNTED = auto()  # an integral of functions that have no formula is a sum
    LATEST = auto()  # the last equation for a name is its definition
    ANY_DATA = auto()  # a mean over samples is one under any law
    ANY_AVERAGE = auto()  # angle brackets are the mean under any law


class Evidence:
    """`taken` are the names that have a definition or a declaration. `sizes` and `variates` grow as axes are found.

    `inputs` are what some names must be functions of, and `states` are averaged over.
    """

    def __init__(
        self,
        known: Knowledge,
        surveyed: Mapping[PaperFormula, Symbols],
        taken: Container[str],
        inputs: Mapping[str, list[str]],
        states: Iterable[str],
        bolder: Bolder,
    ) -> None:
        self.known, self.paper, self.surveyed, self.taken, self.inputs = known, known.paper, surveyed, taken, inputs
        self.bolder = bolder
        self.near = next(iter(surveyed))
        self.uses: dict[str, list[Occurrence]] = defaultdict(list)
        for symbols in surveyed.values():
            for use in symbols.uses:
                self.uses[use.name].append(use)
        self.sizes = {size for symbols in surveyed.values() for size in symbols.sizes}
        self.summed = dict.fromkeys(states, "") | {
            name: kind for symbols in surveyed.values() for name, kind in symbols.summed.items()
        }
        self.free = {name for symbols in surveyed.values() for name in symbols.free}
        moved = {name for symbols in surveyed.values() for name in (*symbols.moving, *symbols.vanishing)}
        self.sizes |= {"N"} & {*known.usual_limits.values()} & self.uses.keys() - moved if "N" not in taken else set()
        self.sizes -= self.free
        are_densities = Bolder.COUNTED in bolder and self.paper.mentions(_DENSITIES)
        self.laws = laws_in(self.uses, [formula.row for formula in surveyed], taken, are_densities)
        if self.paper.mentions(_UNNORMALISED) or any(name.startswith("Z") for name in self.uses):
            self.laws = {name: listed for name, listed in self.laws.items() if not re.match(r".(tilde|star)", name)}
        self.variates = {name for variables in self.laws.values() for name in variables}
        self.variates |= {letter for formula in surveyed for letter in self.counters(formula)}
        self.variates |= countable([formula.row for formula in surveyed]) if Bolder.COUNTED in bolder else set()
        self.variates |= {name for pair in self.primed_pairs() for name in pair}

    def primed_pairs(self) -> Iterator[tuple[str, str]]:
        """x and x', where one of them runs over some values and the other has no meaning of its own."""
        for plain, count in product(sorted({name.replace("prime", "") for name in self.variates}), (1, 2, 3)):
            pair = plain, plain + "prime" * count
            uses = (use for name in pair for use in self.uses.get(name, []))
            is_open = not any(name in self.taken or name in self.summed for name in pair)
            is_written = plain in self.variates and pair[1] in self.uses or pair[1] in self.variates
            if is_open and is_written and not any(use.is_of_an_array or use.bracket for use in uses):
                yield pair

    def told(self, name: str, aspect: str, only_here: bool = False) -> str:
        if Bolder.NO_PROSE in self.bolder and aspect not in ("foreign", "density", "subset", SOME_STATES):
            return ""
        return self.paper.told(name, aspect, self.near, only_here)

    def counters(self, formula: PaperFormula) -> list[str]:
        """The letters of sums that have no limits, and subscript nothing from which a range would follow."""
        symbols = self.surveyed[formula]
        arrays = [use for use in symbols.uses if Bolder.ONE_SIZE not in self.bolder or not self._has_no_axes(use.name)]
        placed = {index for use in arrays for index in use.indices}
        loose = {index for use in symbols.uses for index in use.indices if index and not index.binder}
        return sorted({index.letter for index in (symbols.unlimited | loose) - placed} - symbols.sizes)

    def _has_no_axes(self, name: str) -> bool:
        """Whether it is Kronecker's delta, or is defined with no other array."""
        for symbols in self.surveyed.values():
            head = next((use for use in symbols.uses if use.within != "index"), None)
            if head and head.name == name and name in self.taken and symbols is not self.surveyed[self.near]:
                return all(use.name == "delta" or not use.indices for use in symbols.after_the_head)
        return name == "delta"

    def is_defined(self, name: str) -> bool:
        return name in self.taken and not any(name in symbols.summed for symbols in self.surveyed.values())

    def structure(self, name: str) -> list[str]:
        if any(use.within == "graph" for use in self.uses.get(name, [])):
            return ["graph"]
        if Bolder.FREE_WEIGHTS in self.bolder and any(name in each.moving for each in self.surveyed.values()):
            return []
        if any(name in listed for listed in self.inputs.values()):
            return []  # A function is declared only of entries that are free.
        if self._joins_two_layers(name):
            return []
        whole = name.upper() if name.upper() in self.uses and len(name) == 1 else name  # A, for its entries a
        told = [self.told(name, each) or self.told(whole, each) for each in ("definite", "symmetric", "hollow")]
        normals = (use.arguments for use in self.uses.get("Ncal", []))
        if any(len(rows[-1]) == 1 and stem(rows[-1][0]) == name for rows in normals if rows[1:]):
            return ["positive definite"]
        if self._is_a_covariance(name) and DENIED not in told:
            return ["positive definite"]
        if Bolder.STRUCTURED in self.bolder and name in (*WEIGHTS, "T", "Q"):
            undenied = (each for aspect, each in _STRUCTURES.items() if self.told(name, aspect) != DENIED)
            told += [text for pattern, text in undenied if self.paper.affirms(pattern)]
            told += ["symmetric"] * (self._is_of_pairs(name) and self.told(name, "symmetric") != DENIED)
        found = [each for each in dict.fromkeys(told) if each not in ("", DENIED)]
        return found[:1] if self.told(name, "definite") else found

    def _is_a_covariance(self, name: str) -> bool:
        is_usual = bool(_USUAL_COVARIANCES.match(name)) and self.paper.mentions(SPEAKS_OF_COVARIANCES)
        is_told = self.told(name, "covariance", only_here=Bolder.STRUCTURED not in self.bolder)
        return bool(is_told) or (is_usual and Bolder.STRUCTURED in self.bolder)

    def _is_of_pairs(self, name: str) -> bool:
        """A definition that sums over i < j reads one triangle, so the other is free to mirror it."""
        defining = (each for each in self.surveyed if each is not self.near and name in each.letters)
        return {sums_over_pairs(each.row) for each in defining} == {True} and not self.paper.mentions(_TRIANGULAR)

    def _joins_two_layers(self, name: str) -> bool:
        """What the paper says of its other weights does not hold for these."""
        return name in ("W", "w") and "v" in self.uses and self.paper.mentions(SPEAKS_OF_HIDDEN_UNITS)

    def is_applied(self, use: Occurrence) -> bool:
        bracket = use.bracket
        if bracket is None or (use.within == "table" and not self.inputs.get(use.name)):
            return False
        if find(bracket.inside, (",", ";", r"\mid", "=")) is not None:
            return True
        is_in_a_product = use.is_transposed or (use.name[0].isupper() and use.after and use.after.name[0].isupper())
        if is_in_a_product and not holds_one_symbol(bracket.bare()):
            return False
        if is_transposed(bracket) and holds_one_symbol(bracket.bare()):
            return True
        if is_transposed(bracket) or (use.is_bold and any(atom.text == use.atom.text for atom in bracket.inside)):
            return False
        if _is_a_word(use) and all(each.bracket for each in self.uses[use.name]):
            return True
        takes_one = self.paper.usage.takes_arguments(use.atom) and not starts_as_factor(bracket)
        is_never_bare = not self.paper.usage.stands_alone(use.atom) or use.name in (*LAW_LETTERS, "f", "g", "sigma")
        if use.name in ("F", "G") and not (use.indices or self.paper.usage.stands_alone(use.atom)):
            return Bolder.SHAPES not in self.bolder or holds_one_symbol(bracket)
        if use.name in ("beta", "sigma") and not use.indices:
            return use.name == "sigma" and all(each.bracket and not each.atom.sup for each in self.uses[use.name])
        return is_needless(bracket) or (
            takes_one and is_never_bare and all(each.bracket for each in self.uses[use.name])
        )


def _is_a_word(use: Occurrence) -> bool:
    """As `inverf` is. Nobody writes a number so before a bracket."""
    return use.atom.label == ONE_NAME and bool(re.fullmatch(r"(?!delta)[A-Za-z][a-z]{3,}", use.name))
