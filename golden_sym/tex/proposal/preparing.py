"""What was gathered for a formula, made ready to be read: with customs, in its last spelling, and with its inputs."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ..reading.atoms import Row, split, walk
from ..reading.clauses import LINKS
from ..source.tokens import Token
from .declarations.evidence import Bolder
from .dependence import TEMPERATURES, Dependence
from .gathering import Gathering
from .layers import layers_in
from .paper.formulas import PaperFormula
from .paper.respelling import kept_apart, samples_apart, timed_variates, with_variates
from .paper.symbols import LAW_LETTERS, PARAMETERS, Occurrence, stem
from .spelling.counted import OF_A_SIZE
from .spelling.densities import countable, over_all_values, with_cells
from .spelling.labels import with_labelled_laws
from .spelling.letters import with_counts_apart
from .spelling.parameters import (
    fixed_parameters,
    idle_parameters,
    with_its_arguments,
    with_own_parameters,
    without_parameters,
)
from .spelling.slopes import by_a_square
from .spelling.variates import with_new_points
from .spelling.variations import on_a_grid
from .supplying import supply_customs


def prepare(found: Gathering) -> Dependence:
    parameters = supply_customs(found) if found.is_bold else set()
    _refuse_open_layers(found)
    _refuse_open_limits(found)
    _refuse_hidden_indices(found)
    _respell(found, parameters)
    return Dependence(found)


def _refuse_open_layers(found: Gathering) -> None:
    """Without its definition, `a^{(l)}` would not depend on `a^{(l-1)}`."""
    for name in (each for each in found.moving if each not in found.definitions):
        definition = found.known.definition(name, found.formula)
        if definition and layers_in(definition.row) and layers_in(found.formula.row):
            raise found.formula.token.error(f"the later layers of {name} depend on the earlier ones")


def _refuse_open_limits(found: Gathering) -> None:
    """Without `\\beta = 1/T`, beta would stay bounded as T tends to 0."""
    tending = {name for symbols in found.surveyed.values() for name in symbols.tending}
    moved = tending | TEMPERATURES if tending & TEMPERATURES else tending
    for name, definition in found.dropped.items():
        if moved and not moved.isdisjoint(found.known.reads(definition, found.formula)):
            raise found.formula.token.error(f"{name} depends on the variable of a limit")
    for use in found.uses if tending else ():
        labels = {atom.text for atom in use.atom.sub if atom.is_upright} | {*"N" * use.name.endswith(OF_A_SIZE)}
        if labels & tending and not any(name in found.definitions for name in found.candidates(use)):
            raise found.formula.token.error(f"{use.name} depends on the variable of a limit")


def _refuse_hidden_indices(found: Gathering) -> None:
    """Without `z = w x_i`, z would be a constant under a sum over i."""
    written = found.known.survey(found.formula)
    bound, bare = written.bound, {use.name for use in written.uses if not use.indices and found.is_missing(use.name)}
    for name in sorted(bare):
        if (definition := found.known.definition(name, found.formula)) is None:
            continue
        left = {stem(atom) for atom in walk(split(definition.row, LINKS)[0]) if atom.is_name}
        hidden = bound & found.known.survey(definition.first_step).free.keys() - left
        if hidden and definition.section == found.formula.section:
            raise found.formula.token.error(f"{name} depends on the index {min(hidden)}, which is not written on it")


def _respell(found: Gathering, parameters: set[str]) -> None:
    for definition in (each.first_step for each in found.definitions.values() if not found.known.is_firm(each)):
        if clashing := _clashing_parameters(found, definition):
            called = partial(with_its_arguments, left=found.spelled[definition].row[:2])
            found.spelled = {formula: spelled.respelled(called) for formula, spelled in found.spelled.items()}
            found.spelled[definition] = found.spelled[definition].respelled(
                partial(with_own_parameters, names=clashing)
            )
    found.respell(_changes(found, parameters))


def _clashing_parameters(found: Gathering, definition: PaperFormula) -> set[str]:
    """Those that have a definition of their own, or are numbers here and arrays in another formula."""
    own = found.surveyed[definition].uses
    numbers = {*found.parameters(definition)} - {use.name for use in own if use.is_of_an_array}
    numbers -= _passed_as_arrays(found, definition)
    others = (use for formula, symbols in found.surveyed.items() if formula is not definition for use in symbols.uses)
    is_a_law = definition.row[0].text in (*LAW_LETTERS, "E", "H", "Z")
    defined = found.definitions.keys() & found.parameters(definition)
    return defined | (set() if is_a_law else numbers & {use.name for use in others if use.indices})


def _passed_as_arrays(found: Gathering, definition: PaperFormula) -> set[str]:
    """The v of `F(v) = -\\ln \\sum_h e^{-E(v, h)}`, where the definition of E takes an array there."""
    passed = set()
    for call in (use for use in found.surveyed[definition].after_the_head if use.name in found.definitions):
        callee = found.definitions[call.name].first_step
        arrays = {use.name for use in found.surveyed[callee].uses if use.is_of_an_array}
        arrays |= _passed_as_arrays(found, callee) if callee.position < definition.position else set()
        pairs = zip(call.arguments, found.parameters(callee), strict=False)
        passed |= {stem(row[0]) for row, own in pairs if own in arrays and len(row) == 1 and row[0].is_name}
    return passed


def _changes(found: Gathering, parameters: set[str]) -> list[Callable[[Row], Row]]:
    """Only those that apply, since a formula that is respelled gets no firm verdict."""
    lacks_laws, is_apart = all(map(found.is_missing, LAW_LETTERS)), Bolder.APART in found.bolder
    open_uses = [use for use in found.uses if found.is_missing(use.name)]
    integrated = {name for symbols in found.surveyed.values() for name in symbols.integrated}
    if found.is_bold and (gridded := on_a_grid(found.rows)):
        return [gridded]
    changes: list[Callable[[Row], Row]] = []
    if found.is_bold:
        parameters = parameters | fixed_parameters(found.rows, found.moving, set(filter(found.is_missing, LAW_LETTERS)))
    if parameters:
        changes.append(partial(without_parameters, letters=parameters, of_laws=True))
    random = found.random_parameters
    if found.is_bold and (recalled := _recalled_parameters(found) - random):
        changes.append(partial(without_parameters, letters=recalled))
    has_densities = integrated and any(use.atom.text in LAW_LETTERS and use.bracket for use in open_uses)
    if found.is_bold and lacks_laws and has_densities:
        changes.append(lambda row: with_cells(over_all_values(row), integrated))
    elif Bolder.COUNTED in found.bolder and integrated <= countable(found.rows):
        changes.append(over_all_values)
    if found.is_bold and (squared := by_a_square(found.rows)):
        changes.append(squared)
    if found.is_bold and (counters := _only_on_laws(found, open_uses)):
        changes.append(partial(with_labelled_laws, counters))
    sizes = {size for symbols in found.surveyed.values() for size in symbols.sizes}
    if counts := {use.atom.text for use in open_uses if use.name in sizes and (use.is_bold or use.indices)}:
        changes.append(partial(with_counts_apart, counts))
    if apart := samples_apart([use for use in open_uses if use.name not in found.confirmed]):
        changes.append(apart)
    if is_apart:
        changes.append(partial(kept_apart, uses=open_uses, labelled=_namesakes(found.uses)))
    if idle := {letter for letter in idle_parameters(found.rows) if letter[1:] not in found.confirmed} - random:
        changes.append(partial(without_parameters, letters=idle))
    if lacks_laws and not found.confirmed.intersection(LAW_LETTERS) and (points := with_new_points(found.rows)):
        changes.append(points)
    if lacks_laws and (timed := timed_variates(found.rows, is_apart) - found.confirmed):
        changes.append(partial(with_variates, letters=timed))
    return changes


def _only_on_laws(found: Gathering, open_uses: list[Occurrence]) -> set[str]:
    """The k of `p_k(x)`, where it is bound nowhere and stands on nothing else."""
    laws = [
        use.atom for use in open_uses if use.atom.text in LAW_LETTERS and len(use.atom.sub) == len(use.indices) == 1
    ]
    labels = {law.sub[0].token for law in laws}
    called = {use.atom.sub[0].text for use in open_uses if use.atom in laws and use.bracket}
    return called - {atom.text for row in found.rows for atom in walk(row) if atom.token not in labels}


def _recalled_parameters(found: Gathering) -> set[str]:
    """The theta of `p(v | \\theta)`, where p is defined without it and has no other."""
    laws = [found.definitions[letter] for letter in LAW_LETTERS if letter in found.definitions]
    calls = (use for use in found.uses if use.atom.text in LAW_LETTERS)
    written = {row[0].text for use in calls for row in use.arguments[1:] if row and row[0].text in PARAMETERS}
    is_of_one = len(written) == len(laws) == 1 and written.isdisjoint(atom.text for atom in walk(laws[0].row))
    return written if is_of_one else set()


def _namesakes(uses: list[Occurrence]) -> dict[Token, str]:
    """The names with a label, such as `y_h`, whose letter is a name too."""
    names = {use.name for use in uses if not use.name.startswith("Delta")}
    labelled = (use for use in uses if use.atom.sub and not (use.indices or use.atom.sup) and stem(use.atom) in names)
    return {use.atom.token: use.name for use in labelled if use.name != stem(use.atom)}
