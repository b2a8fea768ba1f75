"""What a whole paper shows of its own notation, from which the spellings of each formula are guessed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import chain, groupby, pairwise

from ...reading.atoms import Row, TexAtom, compact, find, is_alone_or_called, split, walk
from ...reading.clauses import EQUALS, LINKS
from ...reading.derivatives import is_d, is_leibniz
from ...reading.usage import holds_one_symbol, neighbours
from ...source.conventions import BASE_TWO, SQUARE_AVERAGE
from ...vocabulary import NAMING_FONTS
from ..paper.formulas import Outline
from ..paper.prose import SPEAKS_OF_COVARIANCES, SPEAKS_OF_HIDDEN_UNITS
from ..paper.respelling import rows_in
from ..paper.symbols import BINDERS, LAW_LETTERS, PARAMETERS, is_plain_letter, is_symbol, stem
from .capital_signs import capitals_as_signs
from .counted import Counted
from .events import classes_in
from .flips import Flips
from .functionals import Functionals
from .iterates import Iterates
from .labels import STATES, has_a_primed_law
from .letters import OwnLetters
from .parameters import ListedWeights
from .ranges import data_sets, rival_sets
from .row_vectors import BoldLetters
from .samples import Samples, samples_in
from .slopes import Primes, SubscriptSlopes
from .snapshots import Snapshots
from .summed_sets import partial_sets
from .transfer import TransferMatrices
from .uniform import UniformEntries
from .unstated import Conditionals, Gradients, laws_of_the_model
from .vectors import MatrixLines, has_a_block, has_a_primed_form, matrices_in

_COUNTERS = (*"ijklmnpKLMN", r"\ell", r"\mu", r"\nu")
_IMPLIED_SUMS = re.compile(r"repeated indices|summation convention|summation over [^.]{0,60}(assumed|implied)")
_CLOSES_A_RING = re.compile(r"(\\?\w+)_\{[NnL]\+1\}(=|\\equiv)\1_1")
_PERIODIC = re.compile(r"periodic\s+boundary", re.IGNORECASE)
_GAUSSIAN_MEASURE = re.compile(r"(gaussian|normal)\s+measure|\\prod\S*\s*(\\mathrm\s*)?\{?D\b", re.IGNORECASE)
_NO_LAWS_OF_TWO_VALUES = re.compile(r"un-?normali[sz]ed factor|Potts|Blume|-1\s*,\s*0\s*,\s*\+?1")
_JOINT_LAW = re.compile(r"\b[pq]\([^()]*(,|\||\\mid)")
_OTHER_PRODUCTS = re.compile(r"Kronecker(?!\W+(delta|symbol))|(element|entry)-?wise|Hadamard|convolution")
_IDENTITY = re.compile(r"(elements|entries) of the (identity|unit) matrix")
_DISORDER = re.compile(r"disorder|quenched|spin[ -]glass", re.IGNORECASE)


class Habits:
    """`declared` are the names to which the user has given a meaning. Sets of letters are by section."""

    def __init__(self, paper: Outline, declared: Container[str]) -> None:
        self.paper, self.declared = paper, declared
        self.has_disorder, self.has_square_averages = paper.mentions(_DISORDER), paper.mentions(SQUARE_AVERAGE)
        self.has_implied_sums = paper.mentions(_IMPLIED_SUMS)
        self.has_joint_laws, self.has_binary_logarithms = paper.mentions(_JOINT_LAW), paper.mentions(BASE_TWO)
        self.has_an_identity = paper.mentions(_IDENTITY) and "I" not in declared
        self.has_outer_products = not paper.mentions(_OTHER_PRODUCTS)
        self.is_periodic = paper.mentions(_PERIODIC)
        self.has_hidden_units = paper.mentions(SPEAKS_OF_HIDDEN_UNITS)
        self.called: set[str] = set()
        self.upright_names: set[str] = set()
        self.arrays: dict[int, set[str]] = defaultdict(set)
        self.matrices: dict[int, set[str]] = defaultdict(set)
        self.partial_sets: dict[int, set[str]] = defaultdict(set)
        self.classes: dict[int, set[str]] = defaultdict(set)
        self.variates: set[str] = set()
        self.has_gaussian_measures = paper.mentions(_GAUSSIAN_MEASURE)
        self.rings: dict[int, TexAtom] = {}  # the number of sites
        self.stepped: set[str] = set()
        self.real_subscripts: dict[tuple[str, str], Row] = {}  # each with its other arguments
        self.squared_heads: set[str] = set()
        self.words: Counter[str] = Counter()
        self.powers: dict[tuple[int, str], set[str]] = defaultdict(set)
        self.twofold: dict[int, set[str]] = defaultdict(set)
        self.has_lone_delta = self.has_upright_indices = False
        for formula in paper.formulas:
            self._note(formula.row, formula.section)
        rows = [formula.row for formula in paper.formulas]
        sections: dict[int, list[Row]] = defaultdict(list)
        for formula in paper.formulas:
            sections[formula.section].append(formula.row)
        self.lines, self.flips, self.weights = MatrixLines(paper), Flips(paper), ListedWeights(sections)
        self.layered, self.only_raised = _with_numbered_layers(paper), _only_raised(paper)
        self.functions = _functions_in_functionals(rows)
        self.no_site_laws = {row[0].text for row in rows if row and row[0].sub and find(row, LINKS) == 2}
        self.no_site_laws |= {"q", "Q"} if paper.mentions(_NO_LAWS_OF_TWO_VALUES) else set()
        models = {atom.text for row in rows for atom in walk(row) if compact(atom.sub) in PARAMETERS}
        self.data_laws = {letter for letter in models if paper.hints.get((letter, "data"))}
        self.subsets, self.counted = rival_sets(rows) | data_sets(rows, paper.hints), Counted(paper)
        self.bold_letters, self.functionals = BoldLetters(paper), Functionals(rows)
        self.slopes, self.primes, self.letters = SubscriptSlopes(paper), Primes(paper), OwnLetters(rows, declared)
        self.has_second_model = any(map(has_a_primed_law, rows)) and any(map(_sums_over_states, rows))
        self.has_primed_transposes = any(map(has_a_primed_form, rows))
        self.capital_signs, self.transfer = capitals_as_signs(paper), TransferMatrices(paper)
        self.has_blocks = paper.mentions(SPEAKS_OF_COVARIANCES) and any(map(has_a_block, rows))
        self.snapshots, self.iterates = Snapshots(rows), Iterates(rows)
        self.uniform = {section: UniformEntries(held, declared) for section, held in sections.items()}
        self.model_laws = laws_of_the_model(rows)
        self.conditionals, self.gradients = Conditionals(paper), Gradients(paper)
        self.numbered, self.samples = _numbered(paper), _samples(paper)

    def _note(self, row: Row, section: int) -> None:
        for name, bracket in neighbours(row):
            self.powers[section, compact((name.but(sup=()),))].add(compact(name.sup))
            if name.sub:
                self.arrays[section].add(name.text)
            if bracket and name.text in LAW_LETTERS:
                self.variates.update(atom.text for atom in bracket.inside if not atom.sub)
            if bracket and compact(bracket.inside) in ("t+1", "t-1"):
                self.stepped.add(name.text)
        self.matrices[section] |= matrices_in(row)
        self.classes[section] |= classes_in(row)
        counts = {compact(atom.sub) for atom in walk(row) if (atom.text, atom.font) == ("N", "")}
        self.twofold[section] |= {"N"} if {"", "k"} <= counts else set()
        self.partial_sets[section] |= partial_sets(row)
        self.has_upright_indices |= any(
            each.font == "roman" and each.text in ("i", "j", "k")
            for atom in walk(row)
            if atom.text == r"\sum"
            for each in atom.sub
        )
        if _CLOSES_A_RING.fullmatch(compact(row)):
            self.rings[section] = next(atom for atom in walk(row) if atom.text in "NnL")
        elif self.is_periodic and (
            size := next(
                (each.sup for each in walk(row) if compact(each.sup) in ("N", "n", "L") and each.text in BINDERS), None
            )
        ):
            self.rings.setdefault(section, size[0])
        left = split(row, LINKS)[0]
        if len(left) == 2 and left[0].is_name and left[1].text in ("(", "[") and find(row, EQUALS):
            self.called.add(left[0].text)
            if left[0].text in ("E", "H", "G", "V") and left[0].font == "roman" and _is_of_a_state(left[1]):
                self.upright_names.add(left[0].text)
        if left and _takes_its_subscript_as_a_number(left, row[len(left) :]):
            self.real_subscripts[left[0].text, left[0].sub[0].text] = left[1].inside if left[1:] else ()
        if any(_is_a_slope_in_t(atom) for atom in walk(row)):
            for atom in (each for each in walk(row) if compact(each.sub) == "t" and each.text.isupper()):
                self.real_subscripts.setdefault((atom.text, "t"), ())
        if left and compact(left[0].sup) == "2" and is_alone_or_called(left):
            self.squared_heads.add(left[0].text)
        if len(left) == 1 and left[0].text in ("H", "E", "F") and not (left[0].has_scripts or left[0].font == "bold"):
            same = (atom for atom in walk(row[1:]) if (atom.text, atom.font) == (left[0].text, left[0].font))
            self.twofold[section] |= {atom.text for atom in same if compact(atom.sub) in ("i", "j")}
        for part in rows_in(row):
            self.words.update(word for word, _, _ in italic_runs(part))
            self.has_lone_delta |= len(part) > 1 and any(
                atom.text == r"\delta"
                and not atom.has_scripts
                and not (after.is_name or after.parts or after.text in (r"\log", r"\ln"))
                for atom, after in pairwise((*part, part[0].but(text="+", parts=())))
            )

    def is_free(self, atom: TexAtom) -> bool:
        return stem(atom) not in self.declared

    def is_iterated(self, atom: TexAtom, section: int) -> bool:
        return atom.text != "e" and "t+1" in self.powers[section, compact((atom.but(sup=()),))]

    def is_only_squared(self, atom: TexAtom, section: int) -> bool:
        return self.powers[section, compact((atom.but(sup=()),))] == {"2"}


def _is_of_a_state(bracket: TexAtom) -> bool:
    """The mean and the entropy are of capitals."""
    return bracket.text == "(" and all(len(row) == 1 and row[0].text.islower() for row in split(bracket.inside, [","]))


def _sums_over_states(row: Row) -> bool:
    return any(each.text in STATES for sign in walk(row) if sign.text == r"\sum" for each in walk(sign.sub))


def _numbered(paper: Outline) -> dict[int, set[str]]:
    """The letters that have the superscript 1 and hardly an index there, so that their 2 is a label too."""
    raised: dict[tuple[int, str], set[str]] = defaultdict(set)
    for formula in paper.formulas:
        for atom in filter(is_symbol, walk(formula.row)):
            raised[formula.section, atom.text].add(compact(atom.sup).removesuffix(r"\top").removesuffix("T"))
    found: dict[int, set[str]] = defaultdict(set)
    for (section, letter), scripts in raised.items():
        if "1" in scripts and all(each in ("", "l") or each.isdigit() for each in scripts):
            found[section].add(letter)
    return found


def _with_numbered_layers(paper: Outline) -> dict[int, set[str]]:
    """The letters of `h^{(1)}` and `h^{(2)}`, in a section that gives them no index there."""
    raised: dict[tuple[int, str], set[bool]] = defaultdict(set)
    for formula in paper.formulas:
        for atom in (each for each in walk(formula.row) if is_symbol(each) and each.sup and each.sup[0].text == "("):
            raised[formula.section, atom.text].add(compact(atom.sup[0].inside).isdigit())
    found: dict[int, set[str]] = defaultdict(set)
    for (section, letter), are_numbers in raised.items():
        found[section] |= {letter} if all(are_numbers) and letter in "hvsxWJbc" else set()
    return found


def _only_raised(paper: Outline) -> dict[int, set[str]]:
    """The capitals that stand only as a whole superscript, as S does in `J^S`. Those that often count are left out."""
    raised: dict[int, set[str]] = defaultdict(set)
    elsewhere: dict[int, set[str]] = defaultdict(lambda: set("TNMKLPDH"))
    for formula in paper.formulas:
        scripts = {atom.sup[0] for atom in walk(formula.row) if is_symbol(atom) and len(atom.sup) == 1}
        for atom in (each for each in walk(formula.row) if is_plain_letter(each) and each.text.isupper()):
            (raised if atom in scripts else elsewhere)[formula.section].add(atom.text)
    return defaultdict(set, {section: letters - elsewhere[section] for section, letters in raised.items()})


def _functions_in_functionals(rows: list[Row]) -> set[str]:
    """The M of `F[M]`, if the paper writes `M(h)` too, and gives F no other function."""
    pairs = [(name, bracket) for row in rows for name, bracket in neighbours(row) if bracket and is_symbol(name)]
    called = {stem(name) for name, bracket in pairs if bracket.text == "(" and holds_one_symbol(bracket)}
    held: dict[str, set[str]] = defaultdict(set)
    for name, bracket in pairs:
        if bracket.text == "[" and name.font != "bb" and holds_one_symbol(bracket) and is_symbol(bracket.inside[0]):
            held[stem(name)].add(stem(bracket.inside[0]))
    exchanged = {name for names in held.values() if len(names) > 1 for name in names}
    return called.intersection(chain(*held.values())) - exchanged - {*LAW_LETTERS, *"xXsS"}


def _samples(paper: Outline) -> dict[int, Samples | None]:
    """Those that each section shows, or else the last before it."""
    found: dict[int, Samples | None] = {}
    last = None
    for section, held in groupby(paper.formulas, lambda each: each.section):
        found[section] = last = samples_in(each.row for each in held) or last
    return found


def _is_a_slope_in_t(atom: TexAtom) -> bool:
    return compact((atom,)) == r"\partial_t" or (is_leibniz(atom) and compact(atom.parts[1][1:]) == "t")


def _takes_its_subscript_as_a_number(left: Row, rest: Row) -> bool:
    head = left[0]
    if not (len(head.sub) == 1 and is_alone_or_called(left) and rest and rest[0].text in EQUALS):
        return False
    if compact(head.sup) == "2":
        return False  # It is a variance, and the subscript says of what.
    letter = head.sub[0].text
    is_a_number = any(atom.text == letter and not atom.sub for row in rows_in(rest) for atom in row)
    is_an_index = letter in (*_COUNTERS, "c") or any(each.text == letter for atom in walk(rest) for each in atom.sub)
    return (
        is_symbol(head) and is_symbol(head.sub[0]) and head.text not in LAW_LETTERS and is_a_number and not is_an_index
    )


def italic_runs(row: Row) -> Iterator[tuple[str, int, int]]:
    """Each run of three or more letters that touch in the source, with where it starts and ends."""
    start = 0
    for end in range(1, len(row) + 1):
        last, following = row[end - 1], row[end] if end < len(row) else None
        if (
            not (following and _is_letter(last) and _is_letter(following) and last.font == following.font)
            or following.gap
            or last.has_scripts
        ):
            if end - start > 2 and not is_d(row[start]):
                yield "".join(atom.text for atom in row[start:end]), start, end
            start = end


def _is_letter(atom: TexAtom) -> bool:
    return is_plain_letter(atom.but(font="") if atom.font in NAMING_FONTS else atom)
