"""The normaliser of a law that is given up to a factor, or with a Z that has no formula."""

from __future__ import annotations

from ..reading.atoms import compact, find, split
from ..reading.naming import spellings
from ..reading.usage import neighbours
from ..vocabulary import PROPORTIONAL, SEPARATORS
from .paper.formulas import PaperFormula
from .paper.knowledge import Knowledge
from .paper.respelling import normalised, normaliser, total_weight
from .paper.sorting import arguments, is_called_a_definition, name_defined
from .paper.symbols import LAW_LETTERS, PARAMETERS, stem


def law_letters(law: PaperFormula) -> set[str]:
    return {stem(row[0]) for row in arguments(law) if row and row[0].is_name}


class Normalising:
    def __init__(self, known: Knowledge) -> None:
        self.known, self.paper = known, known.paper
        self.normalised: set[PaperFormula] = set()

    def normalise(self, formula: PaperFormula) -> None:
        """`p(x) \\propto f` defines p, unless the section has done that for these variables, or f is made of laws."""
        row = formula.row
        is_up_to_a_factor = len(row) > 3 and row[0].text in LAW_LETTERS and row[2].text == PROPORTIONAL
        if not is_up_to_a_factor or len(formula.links) > 1 or formula in self.known.notes.roles:
            return
        earlier = self.known.definition(next(iter(spellings(row[0])), ""), formula, looks_ahead=False)
        has_laws = any(name.text in LAW_LETTERS and bracket for name, bracket in neighbours(row[3:]))
        variables = split(split(row[1].inside, SEPARATORS[1:])[0], [","]) if row[1].text == "(" else []
        is_known = earlier and earlier.section == formula.section and law_letters(formula) <= law_letters(earlier)
        is_derived = has_laws or is_known or self.follows_from_an_energy(formula)
        if variables and all(len(each) == 1 for each in variables) and not is_derived:
            formula.take(normalised(row, [(atom, self.known.is_state(stem(atom), formula)) for (atom,) in variables]))
            self.normalised.add(formula)

    def follows_from_an_energy(self, law: PaperFormula) -> bool:
        """As `p(h | v)` does from `E(v, h)`, unless it has other weights or is written with that energy."""
        if not arguments(law) or find(law.row[1].inside, [r"\mid"]) is None or law.row[0].text not in ("p", "P"):
            return False
        energies = (self.known.definition(name, law, looks_ahead=False) for name in {"E", "H"} - law.letters)
        alike = (each for each in energies if each and law_letters(each) == law_letters(law) and arguments(each)[1:])
        arrays = {use.name for use in self.known.survey(law).after_the_head if use.is_of_an_array}
        return not is_called_a_definition(law) and any(arrays <= each.letters for each in alike)

    def partition_of(self, law: PaperFormula) -> PaperFormula | None:
        """The definition of its Z, if that is sure enough for a first reading. Any other is kept for a bold one."""
        if law in self.normalised:
            if self._leaves_z_open(law):
                self.known.normalisers.append(law.guessed_as(total_weight(law.row)))
        elif row := normaliser(law.row):
            if self._lacks_its_normaliser(law):
                return law.guessed_as(row)
            if compact(row[:2]) == "Z=" and not self._defines_z(law.section):
                self.known.normalisers.append(law.guessed_as(row))
        return None

    def _leaves_z_open(self, law: PaperFormula) -> bool:
        """A law with no Z of its own gives it only if it is the model's, and no Z is over the same variables."""
        earlier = (self.known.definition("Z", law, looks_ahead=False, lapses=False), self.known.normaliser(law))
        is_taken = any(each and not each.letters.isdisjoint(law_letters(law)) for each in earlier)
        is_the_model = compact(law.row[:1]) in ("p", "P") and find(law.row[1].inside, [r"\mid"]) is None
        return is_the_model and not is_taken

    def _lacks_its_normaliser(self, law: PaperFormula) -> bool:
        names = {stem(row[0]) for row in arguments(law) if row[0].text not in PARAMETERS}
        surveys = [self.known.survey(each) for each in self.paper.formulas if each.section == law.section]
        is_real = any(name in each.integrated for name in names for each in surveys)
        is_summed = any(name in each.summed for name in names for each in surveys)
        are_states = all(self.known.is_state(name, law) for name in names) or (is_summed and not is_real)
        is_defined = self._defines_z(law.section) or "Z" in self.known.notes.statements
        return are_states and not (is_defined or self.known.is_firm(law))

    def _defines_z(self, section: int) -> bool:
        here = (each for each in self.paper.formulas if each.section == section and each.row)
        return any(each.row[0].text == "Z" and name_defined(each) for each in here)
