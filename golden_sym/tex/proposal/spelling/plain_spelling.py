"""Each formula of a paper in the plain notation that the reader knows, where its habits leave little doubt."""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import partial, reduce

from ...reading.atoms import Row, TexAtom, walk
from ..paper.formulas import Outline, PaperFormula
from ..paper.prose import hints
from ..paper.respelling import each_atom, everywhere, with_dots
from ..paper.symbols import LAW_LETTERS, summed_letters
from . import (
    data_laws,
    differentials,
    events,
    labels,
    listed_terms,
    points,
    ranges,
    reaches,
    shorthands,
    summed_sets,
    variates,
    vectors,
)
from .arguments import ArgumentSpeller
from .capital_signs import with_signs
from .counted import with_numbered_indices
from .disorder import with_disorder, with_square_averages
from .habits import Habits
from .samples import over_samples, with_one_sample, with_raised_label_lowered
from .scripts import ScriptSpeller
from .sequences import with_parts_of_a_sequence
from .slopes import with_arguments_above, with_pairs_under_a_slope
from .transitions import Chains
from .unstated import without_the_model_label
from .words import WordSpeller


def respell(paper: Outline, declared: Container[str]) -> None:
    habits, chains = Habits(paper, declared), Chains(paper)
    for formula in paper.formulas:
        written = formula.row
        try:
            formula.take(habits.iterates.spelled_out(with_numbered_indices(with_signs(habits.capital_signs, written))))
            if formula.row != written:
                paper.note_letters(formula.row, formula.section)
            speller, indexed = _Speller(habits, formula), chains.indexed(formula)
            timed = formula.row
            formula.take(timed if indexed else habits.snapshots.spelled_out(timed))
            twin = None if indexed else chains.twin(formula) or habits.functionals.twin(formula.row)
            is_timed = timed != formula.row and timed[0].text not in LAW_LETTERS
            if twin := twin or (timed if is_timed else None):
                paper.twins[formula] = formula.guessed_as(speller.whole(twin))
            formula.take(speller.whole(indexed or formula.row))
        except Exception as fault:  # A fault in one guess must not cost the rest of the paper.
            formula.flaw = formula.failure(fault)
        for hint in set(hints(formula.row, "", "")) - set(hints(written, "", "")) if formula.row != written else ():
            paper.tell(hint, formula.section, formula.position)
        paper.note_letters(formula.row, formula.section)


class _Speller:
    def __init__(self, habits: Habits, formula: PaperFormula) -> None:
        self.habits, self.formula = habits, formula
        words, scripts = WordSpeller(habits, formula), ScriptSpeller(habits, formula)
        self.arguments = ArgumentSpeller(habits, formula)
        signs = (atom for atom in walk(formula.row) if atom.text in (r"\sum", r"\prod"))
        bound = {atom.text for sign in signs for atom in summed_letters(sign)}
        self.on_rows: list[Callable[[Row], Row]] = [
            partial(data_laws.with_the_data_law_named, habits.data_laws),
            habits.flips.spelled_out,
            habits.weights.in_section(formula.section).left_out,
            shorthands.without_idle_braces,
            shorthands.with_primes,
            shorthands.with_plain_fonts,
            shorthands.with_the_data_first,
            partial(with_arguments_above, habits.paper.usage),
            with_pairs_under_a_slope,
            shorthands.with_low_dots,
            *([vectors.with_primes_as_transposes] if habits.has_primed_transposes else []),
            vectors.with_columns_first,
            partial(vectors.with_lines_of_matrices, habits.matrices[formula.section]),
            partial(labels.without_functions_as_arguments, habits.functions),
            labels.with_arguments_as_labels,
            *([labels.with_primed_laws] if habits.has_second_model else []),
            vectors.with_slices_as_subscripts,
            partial(labels.with_pi_as_a_law, habits.declared),
            partial(labels.with_laws_of_sites, habits.no_site_laws),
            shorthands.with_the_law_of_a_mean,
            summed_sets.with_all_replicas,
            shorthands.with_slashed_derivatives,
            shorthands.with_transitions,
            reaches.with_whole_arguments,
            words.with_words,
            words.with_upright_letters,
            words.with_variations,
            shorthands.with_whole_vectors,
            self.arguments.with_steps,
            self.arguments.with_calls,
            partial(with_disorder, habits.has_disorder),
            *([with_square_averages] if habits.has_square_averages else []),
            ranges.with_double_sums,
            ranges.with_a_sign_for_each_index,
            differentials.with_differentials,
            differentials.with_a_sign_for_each_variable,
            differentials.with_one_entry_integrated,
            differentials.with_own_variable,
            ranges.with_sum_indices,
            *([differentials.with_gaussian_measures] if habits.has_gaussian_measures else []),
            reaches.with_logged_laws,
            reaches.with_scores,
            reaches.with_transposed_gradients,
            vectors.with_identity,
            *([vectors.with_outer_products] if habits.has_outer_products else []),
            vectors.with_inverted_identities,
            ranges.with_products_apart,
            partial(variates.with_small_variates, habits.variates),
            shorthands.with_events,
            points.with_gradients_at_points,
            points.with_covering_bars,
            points.with_terms_at_points,
            reaches.with_covering_means,
            self.arguments.with_real_subscripts,
        ]
        self.on_atoms: list[Callable[[TexAtom], TexAtom]] = [
            shorthands.with_plain_constant,
            *([shorthands.to_base_two] if habits.has_binary_logarithms else []),
            *([vectors.as_a_delta] if habits.has_an_identity else []),
            partial(without_the_model_label, habits.model_laws),
            partial(shorthands.as_a_binomial, formula.row),
            points.with_settings_in_a_row,
            points.with_its_variable,
            points.with_the_point_outside,
            points.without_other_arguments,
            partial(vectors.as_inner_product, scripts.numbered),
            shorthands.with_power_of_a_star,
            partial(points.without_what_is_fixed, formula.row, habits.weights.defined),
            partial(labels.with_raised_indices_lowered, bound - scripts.on_the_line),
            scripts.with_plain_scripts,
            scripts.with_raised_label,
            scripts.with_marks,
            ranges.with_plain_limits,
            partial(ranges.over_layers, habits.has_hidden_units),
            partial(ranges.over_plain_range, formula.row, habits.subsets),
            partial(points.between_limits, formula.row),
            scripts.labelled,
            scripts.apart,
            scripts.as_power,
            with_raised_label_lowered,
            partial(over_samples, habits.samples[formula.section], habits.has_hidden_units),
        ]

    def whole(self, row: Row) -> Row:
        habits, section = self.habits, self.formula.section
        row = habits.uniform[section].spelled_out(row)
        row = events.with_complements(
            everywhere(events.with_classes_as_values(habits.classes[section], row), variates.with_intersections_listed)
        )
        row = row if habits.has_joint_laws else events.with_a_variable(row)
        row = with_parts_of_a_sequence(vectors.with_blocks(row) if habits.has_blocks else row)
        row = habits.conditionals.spelled_out(self.formula, habits.gradients.spelled_out(row))
        row = vectors.with_numbered_matrices(habits.transfer.spelled_out(self.formula, row))
        row = habits.counted.with_iterates_apart(section, habits.counted.with_sizes_as_labels(row))
        row = habits.slopes.spelled_out(self.formula, habits.functionals.without_laws(row))
        row = row if habits.has_primed_transposes else habits.primes.spelled_out(self.formula, row)
        row = summed_sets.with_single_sites(summed_sets.with_units_as_indices(habits.letters.spelled_out(row)))
        row = habits.bold_letters.with_columns(
            habits.bold_letters.with_plain_entries(vectors.with_sized_identities(row))
        )
        row = differentials.with_entries_as_variables(ranges.with_spare_indices(habits.arrays[section], row))
        row = summed_sets.with_italic_states(
            everywhere(everywhere(row, listed_terms.with_each_label), listed_terms.with_a_product_of_sums)
        )
        row = summed_sets.with_subsets(
            habits.partial_sets[section], summed_sets.with_summed_vectors(ranges.with_bonds(row))
        )
        row = data_laws.with_labelled_means(habits.has_hidden_units, summed_sets.with_copies_primed(row))
        row = vectors.with_each_unit(with_one_sample(variates.with_small_letters_averaged(habits.variates, row)))
        row = ranges.around_a_ring(habits.rings[section], row) if section in habits.rings else row
        row = everywhere(everywhere(row, self._plain), with_dots)
        row = vectors.with_bold_rows(each_atom(row, habits.lines.spelled_out))
        row = shorthands.without_a_repeated_name(row)
        return self.arguments.with_arguments(ranges.with_implied_sums(row) if habits.has_implied_sums else row)

    def _plain(self, row: Row) -> Row:
        row = reduce(lambda row, change: change(row), self.on_rows, row) if row else row
        return tuple(reduce(lambda atom, change: change(atom), self.on_atoms, atom) for atom in row)
