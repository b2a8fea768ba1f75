"""The text of the declaration that is guessed for a name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from ...reading.atoms import Row, compact, split, walk
from ...reading.derivatives import is_d
from ...reading.naming import is_of_a_law
from ...reading.usage import WELL_KNOWN, is_operator
from ...vocabulary import SEPARATORS
from ..paper.prose import SPEAKS_OF_SPINS
from ..paper.respelling import rows_in
from ..paper.symbols import LAW_LETTERS, SAMPLED, USUAL_SPINS, Occurrence, is_symbol, stem
from ..spelling.densities import CELL
from ..spelling.snapshots import AT_A_TIME
from .evidence import Evidence
from .lengths import Lengths
from .random_variables import holds_for_any_values
from .ranks import Ranks

_USUALLY_POSITIVE = {"beta", "T", "k_B", "kB", "tau", "Z", "hbar"}
_FEW_VALUES: dict[tuple[str, ...], str] = {("0", "1"): "bit", ("-1", "1"): "spin"}
_FEW_VALUES |= {("1", "2"): "integer in 1..2", ("1", "2", "3"): "integer in 1..3"}
_MORE_CLASSES = re.compile(r"(three|\$[^$]+\$) (classes|models|hypotheses)|multi-?class")
_TWO_CLASSES = re.compile(r"two[ -](class|model|hypothes)|binary class")
_REGRESSION, _OF_A_POSITIVE_BETA = re.compile("[Rr]egression"), re.compile("[Tt]emperature|precision")
_SPEAKS_OF_BITS = re.compile(r"\bbits?\b|\{ ?0, ?1 ?\\\}|Bernoulli")
_EXPONENTS = ("alpha", "beta")
_ONE_SITE = re.compile(r"s_?[1-9]")
_ONE_ENTRY = re.compile(r"(s|S|sigma)_?([1-9]|N|Np1)")
_USUALLY_SPINS = {*USUAL_SPINS, "tau"}
_USUALLY_ENERGIES = {"E", "H", "Hcal", "Ecal", "V", "U", "L"}


class Declarer:
    """`placeholders` declare the arguments that are made up for a function."""

    def __init__(self, evidence: Evidence, ranks: Ranks, lengths: Lengths) -> None:
        self.evidence, self.ranks, self.lengths = evidence, ranks, lengths
        self.placeholders: dict[str, str] = {}

    def statement(self, name: str) -> str | None:
        """None leaves the name to the reader, which knows e and its like, and refuses the rest."""
        uses = self.evidence.uses.get(name, [])
        if name in self.placeholders:
            return self.placeholders[name]
        if name in self.evidence.sizes:
            return f"{name}: size"
        if name in self.evidence.laws:
            return f"{name}: distribution of {', '.join(self.evidence.laws[name])}"
        is_variate = name in self.evidence.variates
        is_counted = is_variate and not self.ranks.of(name) and (not self._values(name) or self._is_any_label(name))
        if name in self.evidence.free or is_counted:
            return self._integer(name)
        if self._is_built_in(name, uses):
            return None
        if original := self.ranks.original(name):
            return f"{name}: alias of {original}"
        return self._shaped(name, uses)

    def _is_any_label(self, name: str) -> bool:
        """A real variable that only laws and differentials hold, in an equation. Its values then play no part."""
        evidence = self.evidence
        calls = (use.bracket for law in evidence.laws for use in evidence.uses.get(law, []) if use.bracket)
        listed = {atom.token for bracket in calls for atom in bracket.inside}
        pairs = (pair for formula in evidence.surveyed for row in rows_in(formula.row) for pair in pairwise(row))
        listed |= {variable.token for sign, variable in pairs if is_d(sign)}
        is_listed = all(use.atom.token in listed for use in evidence.uses.get(name, []))
        is_real = self._values(name).startswith(("real", "positive", "nonnegative"))
        return is_real and is_listed and all(holds_for_any_values(formula.row) for formula in evidence.surveyed)

    def _integer(self, name: str) -> str:
        values, mentions = self._values_in_events(name), self.evidence.paper.mentions
        may_have_more = values == ("1", "2") and mentions(_MORE_CLASSES) and not mentions(_TWO_CLASSES)
        if values in _FEW_VALUES and not may_have_more:
            return f"{name}: {_FEW_VALUES[values]}"
        first, _, last = self.lengths.range_of(name).rpartition("..")
        surveys = self.evidence.surveyed.values()
        shifts = {shift for symbols in surveys for each, shift in symbols.shifts if each == name}
        return f"{name}: integer in {int(first or 1) + ('-1' in shifts)}..{last}{' - 1' * ('+1' in shifts)}"

    def _values_in_events(self, name: str) -> tuple[str, ...]:
        calls = (use for law in self.evidence.laws for use in self.evidence.uses.get(law, []))
        events = (row for use in calls for row in use.arguments if compact(row[1:2]) == "=" and stem(row[0]) == name)
        return tuple(sorted({compact(row[2:]).removeprefix("+") for row in events}))

    def _shaped(self, name: str, uses: list[Occurrence]) -> str | None:
        """A number, an array or a function, with the axes that it has."""
        shape = [self._axis(name, place) for place in range(self.ranks.of(name))]
        if len(shape) == 1 and ".." not in shape[0] and self._reaches_zero(uses):
            shape = [f"0..{shape[0]}"]
        head = f"{name}[{', '.join(shape)}]" if shape else name
        if any(map(self.evidence.is_applied, uses)):
            return self._function(name, head, uses)
        if inputs := self.evidence.inputs.get(name):
            is_positive = (self._values(name) or self._usual_values(name, uses)) == "positive"
            return f"{head}: function of {', '.join(inputs)}" + ", positive" * is_positive
        if not shape and (states := self._states_read_by(name)):
            return f"{name}: function of {', '.join(states)}"
        if any(use.within == "subset" for use in uses):
            return f"{head}: bit"
        structure = self.evidence.structure(name) if len(shape) == 2 else []
        if structure == ["graph"]:
            return f"{head}: graph"
        kind = "real" if structure else self._values(name) or self._usual_values(name, uses)
        return f"{head}: {', '.join([kind, *structure])}"

    def _axis(self, name: str, place: int) -> str:
        """A sum over the times 1..T of `s(t+1)` or `s(t-1)` needs a state beyond them."""
        text, surveys = self.lengths.range_of((name, place)), self.evidence.surveyed.values()
        uses = (use for use in self.evidence.uses.get(name, []) if use.indices[place:])
        timed = [compact((use.atom,)) for use in uses if (index := use.indices[place]) and index.letter == "t"]
        ranges = {ends for each in surveys for index, ends in each.limits.items() if index.letter == "t"}
        first, _, last = text.rpartition("..")
        if not timed or (first or "1", last) not in ranges:
            return text
        before, after = (any(shifted in each for each in timed) for shifted in ("t-1", "t+1"))
        end = f"{last} + 1".removesuffix("-1 + 1") if after else last
        return f"{int(first or 1) - before}..{end}" if before or after else text

    def _reaches_zero(self, uses: list[Occurrence]) -> bool:
        """A sum with no limits leaves out a `w_0` that is written beside it, unless it has `w_{k-1}`."""
        scripts = {compact(use.atom.sub) for use in uses if use.indices}
        unlimited = {index for symbols in self.evidence.surveyed.values() for index in symbols.unlimited}
        is_summed_whole = any(unlimited.intersection(use.indices) for use in uses)
        return "0" in scripts and (not is_summed_whole or any(script.endswith("-1") for script in scripts))

    def _states_read_by(self, name: str) -> list[str]:
        """An energy under a sum over states is no constant."""
        if name not in _USUALLY_ENERGIES or name in self.evidence.summed or self.evidence.told(name, "field"):
            return []
        return list(dict.fromkeys([*self.evidence.summed, *filter(self._is_traced, self.evidence.uses)]))

    def _is_built_in(self, name: str, uses: list[Occurrence]) -> bool:
        if name in ("e", "pi"):
            return not self.ranks.of(name)
        if name == "delta":
            return any((len(use.indices) == 2 and not use.atom.sup) or use.bracket for use in uses)
        if name in ("O", "Ocal") and any(map(self._is_of_states, uses)):
            return False
        is_known = name in ("Ncal", "H", "I", "D_KL", "DKL") or any(use.atom.text in WELL_KNOWN for use in uses)
        is_called = any(self.evidence.is_applied(use) and not use.indices for use in uses)
        if name in ("E", "H") and any(self._is_of_states(use) for use in uses):
            return False
        if name in ("E", "H"):
            return bool(self.evidence.laws) and (is_known and is_called or all(_is_squared_off(use) for use in uses))
        return (
            any(is_operator(use.atom) or use.atom.font == "bb" for use in uses)
            or (is_known and is_called)
            or (name == "I" and not any(use.indices for use in uses) and self._may_be_the_identity(uses))
        )

    def _may_be_the_identity(self, uses: list[Occurrence]) -> bool:
        return any(use.is_bold or use.bracket for use in uses) or any(map(self.ranks.of, self.evidence.uses))

    def _is_of_states(self, use: Occurrence) -> bool:
        """`H(\\mathbf s)` is an energy under a sum over s or in an exponent, and no entropy."""
        is_summed = len(use.arguments) == 1 and compact(use.arguments[0]).removeprefix("\\") in self.evidence.summed
        return use.bracket is not None and (is_summed or use.within == "script")

    def _function(self, name: str, head: str, uses: list[Occurrence]) -> str | None:
        lists = [use.arguments for use in uses if use.bracket]
        if is_of_a_law(name) and len(set(map(len, lists))) > 1:
            return None  # A marginal is no value of the joint law.
        if len({len(split(split(use.bracket.inside, [";"])[0], SEPARATORS)) for use in uses if use.bracket}) > 1:
            return None  # Nor is `H(x)` short for `H(x, y)`.
        # What one bracket holds in the place of another's argument is no further input.
        listed = {stem(row[0]) for rows in lists for row in rows if len(row) == 1 and is_symbol(row[0])}
        inputs = [each for each in self.evidence.inputs.get(name, []) if each not in listed]
        is_a_whole_family = self.ranks.of(name) == 1 and not any(use.indices for use in uses)
        if names := self._named_arguments(lists[0], bool(self.evidence.inputs.get(name)) or is_a_whole_family):
            is_positive = is_of_a_law(name) or name[0] == "Z" or any(use.within == "positive" for use in uses)
            sign = ", positive" * is_positive
            return f"{head}: function of {', '.join(dict.fromkeys([*names, *inputs]))}{sign}"
        if len(lists) < len(uses):
            return self._function_of_one_name(head, lists)
        shapes = [self._shape_of(row) for row in lists[0]]
        if any(len(rows) != len(shapes) for rows in lists) or is_of_a_law(name) and shapes[1:]:
            return None
        if shapes[1:] or (shapes[0] and not self.evidence.told(name, "function") and name != "sigma"):
            slots = {f"{name}_arg{place}": shape for place, shape in enumerate(shapes, 1)}
            self.placeholders |= {slot: f"{slot}{shape}: real" for slot, shape in slots.items()}
            return f"{head}: function of {', '.join(slots)}"
        return self._function_of_a_number(name, head, uses)

    def _function_of_one_name(self, head: str, lists: list[list[Row]]) -> str | None:
        """A bare f is f(x), if it never has other arguments."""
        names = self._named_arguments(lists[0], has_more=True)
        is_only = len({tuple(map(compact, rows)) for rows in lists}) == 1
        return f"{head}: function of {', '.join(names)}" if names and is_only else None

    def _named_arguments(self, arguments: list[Row], has_more: bool) -> list[str]:
        """The names in the bracket, if they are all plain and declared, and are several or one array."""
        atoms = [row[0] for row in arguments if len(row) == 1 and is_symbol(row[0])]
        is_plain = len(atoms) == len(arguments) and not any(atom.has_scripts for atom in atoms)
        is_plain &= len(set(map(stem, atoms))) == len(atoms) and not any(
            self.evidence.is_defined(stem(atom)) or self.evidence.inputs.get(stem(atom)) for atom in atoms
        )
        bound = {name for symbols in self.evidence.surveyed.values() for name in symbols.bound}
        is_plain &= all(stem(atom) in self.evidence.uses or stem(atom) not in bound for atom in atoms)
        if is_plain and (has_more or len(atoms) > 1 or self.ranks.of(stem(atoms[0]))):
            return [stem(atom) for atom in atoms]
        return []

    def _function_of_a_number(self, name: str, head: str, uses: list[Occurrence]) -> str:
        if self.evidence.told(name, "function") and head == name:
            return f"{name}(u) := sigmoid(u)"
        is_positive = name in LAW_LETTERS or name.startswith(CELL) or any(use.within == "positive" for use in uses)
        return f"{head}: function" + (", positive" if is_positive else "")

    def _shape_of(self, argument: Row) -> str:
        """As in a declaration, if the argument is an array or a row of one."""
        for use in (each for listed in self.evidence.uses.values() for each in listed if (each.atom,) == argument):
            places = range(len(use.indices), self.ranks.of(use.name))
            if axes := [self.lengths.range_of((use.name, place)) for place in places]:
                return f"[{', '.join(axes)}]"
        return ""

    def _values(self, name: str) -> str:
        is_summed = any(name + copy in self.evidence.summed for copy in ("", "hat", "tilde"))
        name = name.removesuffix("prime").removesuffix(SAMPLED)
        name = name if self.evidence.told(name, "values") or not self.ranks.of(name) else AT_A_TIME.sub("", name)
        if self.evidence.told(name, "law", only_here=True):
            return "real"
        is_state = name in self.evidence.summed or self.ranks.of(name) > 0
        told = self.evidence.summed.get(name) or self.evidence.told(name, "values", only_here=not is_state)
        if told in ("", "real") and (not is_state or name[0].isupper()):
            told = self.evidence.told(name, "sign", only_here=True) or told
        told = told or (self._values_of_its_set(name) if is_state else "")
        word = self.evidence.told(name, "word") if is_state else ""
        told = told or ("spin" if word and name == "xi" and self.evidence.paper.mentions(SPEAKS_OF_SPINS) else word)
        if told in ("bit", "spin") and any(name in symbols.moving for symbols in self.evidence.surveyed.values()):
            return "real"
        is_summed, is_variate = is_summed or name in self.evidence.summed, name in self.evidence.variates
        is_discrete = told in ("bit", "spin") or told.startswith("integer")
        if (is_summed or self._is_traced(name) or (is_variate and is_state)) and not is_discrete:
            return "spin" if name in _USUALLY_SPINS or (name == "x" and self._is_about_spins_alone) else "bit"
        if not told and (of_its_vector := self._values_of_its_vector(name)):
            return of_its_vector
        is_a_site = (self.ranks.of(name) and name in USUAL_SPINS) or _ONE_SITE.fullmatch(name)
        if not told and is_a_site and self._is_said_to_be_a_spin(name):
            return "spin"
        return "" if told == "size" and is_state else told

    def _values_of_its_set(self, name: str) -> str:
        told = self.evidence.told(self.evidence.told(name, "set"), "values")
        return told if told in ("bit", "spin") else ""

    def _values_of_its_vector(self, name: str) -> str:
        """`S_N` is a spin if `S_i` is one."""
        site = _ONE_ENTRY.fullmatch(name)
        told = self.evidence.told(site[1], "values") if site else ""
        return told if told in ("bit", "spin") else ""

    def _is_said_to_be_a_spin(self, name: str) -> bool:
        uses = self.evidence.uses.get(name, [])
        is_real = any(
            use.within in ("bottom", "positive") or use.is_bold or compact(use.atom.sup) == "2" for use in uses
        )
        return self.evidence.paper.mentions(SPEAKS_OF_SPINS) and not (is_real or self._is_integrated(name))

    def _is_integrated(self, name: str) -> bool:
        return any(name in symbols.integrated for symbols in self.evidence.surveyed.values())

    def _is_traced(self, name: str) -> bool:
        atoms = (atom for formula in self.evidence.surveyed for atom in walk(formula.row))
        return name in _USUALLY_SPINS and any(atom.text.lower() == "tr" for atom in atoms) and self.ranks.of(name) > 0

    @property
    def _is_about_spins_alone(self) -> bool:
        return self.evidence.paper.mentions(SPEAKS_OF_SPINS) and not self.evidence.paper.mentions(_SPEAKS_OF_BITS)

    @property
    def _is_about_regression(self) -> bool:
        return self.evidence.paper.mentions(_REGRESSION) and not self.evidence.paper.mentions(_OF_A_POSITIVE_BETA)

    def _usual_values(self, name: str, uses: list[Occurrence]) -> str:
        if name in LAW_LETTERS and self.ranks.of(name) == 1 and not any(use.is_bold for use in uses):
            return "positive" if any(use.within == "bottom" for use in uses) else "simplex"
        if any(use.within == "counted" and not use.indices for use in uses):
            return "integer in 0..oo"
        rows = [formula.row for formula in self.evidence.surveyed]
        signs = {sign for row in rows for sign in _logged_shifts(name, row)}
        if signs and (signs != {"+"} or name == "m"):
            return "real in (-1, 1)" if "+" in signs else "real in (0, 1)"
        is_usual = (name in _USUALLY_POSITIVE and not self.ranks.of(name)) or name.endswith("_sq")
        is_usual |= name == "k" and any(use.after in uses for use in self.evidence.uses.get("T", []))
        is_usual &= not (self._is_integrated(name) or (name == "beta" and self._is_about_regression))
        is_inner = self.ranks.of(name) and not all(use.indices for use in uses)
        # A guess at its sign would cut the range of an integral.
        needs_a_sign = any(use.within == "positive" for use in uses) and not (is_inner or self._is_integrated(name))
        return "positive" if is_usual or needs_a_sign else "real"


def _is_squared_off(use: Occurrence) -> bool:
    return use.bracket is not None and use.bracket.text == "[" and not use.indices


def _logged_shifts(name: str, row: Row) -> Iterator[str]:
    """The sign of each 1 - x and 1 + x, in a formula that takes logarithms, or under a power that is no count."""
    atoms = list(walk(row))
    if not any(atom.text in (r"\ln", r"\log") for atom in atoms):
        atoms = [atom for atom in atoms if any(each.text in "ab" or each.text[1:] in _EXPONENTS for each in atom.sup)]
    for part in (part for atom in atoms for part in atom.parts if len(part) == 3):
        if part[0].text == "1" and part[1].text in ("+", "-") and is_symbol(part[2]) and stem(part[2]) == name:
            yield part[1].text
