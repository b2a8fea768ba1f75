"""Each formula of a paper in the plain notation that the reader knows, where its habits leave little doubt."""

from __future__ import annotations

import re
from collections.abc import Callable, Container
from functools import partial, reduce
from itertools import pairwise

from ...reading.atoms import BRACKETS, COVERED, OPERATORS, Row, TexAtom, compact, find, joined, outside, split, walk
from ...reading.clauses import EQUALS, is_condition_word
from ...reading.cleaning import Gap
from ...reading.functions import is_builtin_word
from ...reading.layout import as_word
from ...reading.naming import label_of
from ...reading.usage import holds_arguments, is_operator
from ...vocabulary import GRIDS, SEPARATORS, SIGNS
from ..paper.formulas import Outline, PaperFormula
from ..paper.prose import hints
from ..paper.respelling import as_one_name, each_atom, everywhere, rows_in, spelled_out, with_dots
from ..paper.symbols import LAW_LETTERS, bound_letters, is_offset, is_symbol, is_transposed, stem, summed_letters
from . import data_laws, labels, listed_terms, ranges, shorthands, summed_sets, vectors
from .habits import Habits, italic_runs
from .samples import over_samples, with_raised_label_lowered

DISORDER = "disorder"  # the label of the angle brackets that stand for an average over it
_OVER_DISORDER = ("av", "avg", "dis", "J", "disorder", r"\xi")
_RAISED_PAIRS = (r"\mu\nu", r"\nu\mu", r"\mu\mu", r"\alpha\beta", "ab")
_RAISED_LABELS = {"(e)": "e", r"\infty": "infty", r"\dagger": "dagger", "-1": "inv"}
_OTHER_CASE = {"kl": "KL", "Sign": "sign", "Sgn": "sgn"}
_KNOWN_WORDS = re.compile(r"const(ant)?\.?|cst|KL|Prob|Pr|softmax|Bern(oulli)?|Ber|Normal|arg(max|min)|mod|or|d.", re.I)


def respell(paper: Outline, declared: Container[str]) -> None:
    habits = Habits(paper, declared)
    for formula in paper.formulas:
        written = formula.row
        try:
            formula.take(_Speller(habits, formula).whole())
        except Exception as fault:  # A fault in one guess must not cost the rest of the paper.
            formula.flaw = formula.failure(fault)
        for hint in set(hints(formula.row, "", "")) - set(hints(written, "", "")) if formula.row != written else ():
            paper.tell(hint, formula.section, formula.position)
        paper.note_letters(formula.row, formula.section)


class _Speller:
    def __init__(self, habits: Habits, formula: PaperFormula) -> None:
        self.habits, self.formula = habits, formula
        self.indices = habits.paper.indices[formula.section]
        self.on_the_line = {atom.text for row in rows_in(formula.row) for atom in row}
        signs = (atom for atom in walk(formula.row) if atom.text in (r"\sum", r"\prod"))
        self.bound = {atom.text for sign in signs for atom in summed_letters(sign)}
        self.has_steps = bool(habits.stepped or "t" in bound_letters(formula.row)) and not _has_a_rate(formula.row)
        self.numbered = habits.numbered[formula.section]
        self.on_rows: list[Callable[[Row], Row]] = [
            habits.flips.spelled_out,
            habits.weights.in_section(formula.section).left_out,
            shorthands.without_idle_braces,
            shorthands.with_primes,
            *([vectors.with_primes_as_transposes] if habits.has_primed_transposes else []),
            vectors.with_columns_first,
            partial(vectors.with_lines_of_matrices, habits.matrices[formula.section]),
            partial(labels.without_functions_as_arguments, habits.functions),
            labels.with_arguments_as_labels,
            vectors.with_slices_as_subscripts,
            labels.with_pi_as_a_law,
            partial(labels.with_laws_of_sites, habits.site_laws),
            shorthands.with_the_law_of_a_mean,
            summed_sets.with_all_replicas,
            shorthands.with_slashed_derivatives,
            shorthands.with_transitions,
            shorthands.with_whole_arguments,
            self._with_words,
            self._with_upright_letters,
            self._with_variations,
            shorthands.with_whole_vectors,
            self._with_steps,
            self._with_calls,
            self._with_disorder,
            ranges.with_double_sums,
            ranges.with_one_entry_integrated,
            ranges.with_own_variable,
            ranges.with_sum_indices,
            *([ranges.with_gaussian_measures] if habits.has_gaussian_measures else []),
            shorthands.with_logged_laws,
            vectors.with_identity,
            ranges.with_products_apart,
            partial(shorthands.with_small_variates, habits.variates),
            shorthands.with_events,
            shorthands.with_covering_bars,
            shorthands.with_covering_means,
            self._with_real_subscripts,
        ]
        self.on_atoms: list[Callable[[TexAtom], TexAtom]] = [
            shorthands.with_plain_constant,
            shorthands.with_settings_in_a_row,
            partial(vectors.as_inner_product, self.numbered),
            shorthands.with_power_of_a_star,
            partial(shorthands.without_what_is_fixed, formula.row, habits.weights.defined),
            partial(labels.with_raised_indices_lowered, self.bound - self.on_the_line),
            self._with_plain_scripts,
            self._with_raised_label,
            self._with_marks,
            ranges.with_plain_limits,
            partial(ranges.over_plain_range, formula.row, habits.subsets),
            partial(shorthands.between_limits, formula.row),
            self._labelled,
            self._apart,
            self._as_power,
            with_raised_label_lowered,
            partial(over_samples, habits.samples[formula.section], habits.has_hidden_units),
        ]

    def whole(self) -> Row:
        habits, section = self.habits, self.formula.section
        row = ranges.with_entries_as_variables(ranges.with_spare_indices(habits.arrays[section], self.formula.row))
        row = summed_sets.with_italic_states(
            everywhere(everywhere(row, listed_terms.with_each_label), listed_terms.with_a_product_of_sums)
        )
        row = summed_sets.with_subsets(
            habits.partial_sets[section], summed_sets.with_summed_vectors(ranges.with_bonds(row))
        )
        row = data_laws.with_labelled_means(habits.has_hidden_units, summed_sets.with_copies_primed(row))
        row = vectors.with_each_unit(row)
        row = ranges.around_a_ring(habits.rings[section], row) if section in habits.rings else row
        row = everywhere(everywhere(row, self._plain), with_dots)
        row = vectors.with_bold_rows(each_atom(row, habits.lines.spelled_out))
        return self._with_arguments(ranges.with_implied_sums(row) if habits.has_implied_sums else row)

    def _plain(self, row: Row) -> Row:
        row = reduce(lambda row, change: change(row), self.on_rows, row) if row else row
        return tuple(reduce(lambda atom, change: change(atom), self.on_atoms, atom) for atom in row)

    def _with_arguments(self, row: Row) -> Row:
        """`E = ...` defines `E(s)` in a paper that writes that, if its formula holds s."""
        if not (row[1:] and is_symbol(row[0]) and row[1].text in EQUALS) or row[0].has_scripts:
            return row
        letters = {atom.text for atom in outside(row[2:]) if is_symbol(atom) and not atom.sub} - bound_letters(row)
        for listed in self.habits.paper.usage.argument_lists(row[0]):
            if len(listed) == 1 and listed[0].text in letters and not listed[0].has_scripts:
                return row[0], TexAtom("(", row[0].token, parts=(listed,)), *row[1:]
        return row

    def _is_free(self, atom: TexAtom) -> bool:
        return stem(atom) not in self.habits.declared

    def _with_words(self, row: Row) -> Row:
        """`ELBO` and `\\mathrm{net}` are names. Letters that touch are one word if they do so more than once."""
        row = tuple(_as_braced_word(atom.but(text=_OTHER_CASE.get(atom.text, atom.text))) for atom in row)
        for word, start, end in reversed([*italic_runs(row)]):
            is_called = end < len(row) and row[end].text in BRACKETS and holds_arguments(row[end])
            is_word = word.isupper() and self.habits.words[word] > 1 and not self._are_used_alone(row[start:end])
            if is_word or (is_called and re.fullmatch("[A-Z][a-z]{2,}|[a-z]{4,}", word) and not is_builtin_word(word)):
                row = (*row[:start], as_one_name(row[end - 1].but(gap=row[start].gap), word), *row[end:])
        return tuple(as_one_name(atom, atom.text) if self._is_named_by_a_word(atom, row) else atom for atom in row)

    def _are_used_alone(self, letters: Row) -> bool:
        powers, section = self.habits.powers, self.formula.section
        return all(len(powers.get((section, atom.text), ())) > 1 for atom in letters[:-1])

    def _is_named_by_a_word(self, atom: TexAtom, row: Row) -> bool:
        if not (atom.is_upright and re.fullmatch(r"[A-Za-z]{2,12}", atom.text)) or _is_a_script(row, self.formula):
            return False
        is_known = is_builtin_word(atom.text) or _KNOWN_WORDS.fullmatch(atom.text) or is_operator(atom)
        is_prose = is_condition_word(atom) or (atom.font == "text" and atom.gap > Gap.SOURCE) or row == (atom,)
        return not (is_known or is_prose) and self._is_free(atom)

    def _with_variations(self, row: Row) -> Row:
        """`\\delta x` is one name, and a fraction of two of them is a derivative."""
        if self.habits.has_lone_delta or "delta" in self.habits.declared:
            return row
        spelled: list[TexAtom] = []
        for atom in map(_as_partial, row):
            if spelled and spelled[-1].text == r"\delta" and not spelled[-1].has_scripts and is_symbol(atom):
                atom = as_one_name(atom.but(gap=spelled.pop().gap), "delta" + stem(atom))
            spelled.append(atom)
        return tuple(spelled)

    def _with_steps(self, row: Row) -> Row:
        """`s_i(t+1)` is the entry `s_i^{(t+1)}`, where time goes in steps."""
        if not self.has_steps:
            return row
        spelled: list[TexAtom] = []
        for atom in row:
            name = spelled[-1] if spelled and is_symbol(spelled[-1]) and not spelled[-1].sup else None
            is_time = atom.text == "(" and compact(atom.inside) in ("t", "t+1", "t-1") and not atom.sub
            if not (name and is_time and (name.sub or name.font == "bold" or name.text in self.habits.stepped)):
                spelled.append(atom)
            elif atom.sup:
                spelled[-1] = atom.but(parts=((name.but(sup=(atom.bare(),)),),), gap=name.gap)
            else:
                spelled[-1] = name.but(sup=(atom,))
        return tuple(spelled)

    def _with_real_subscripts(self, row: Row) -> Row:
        """`U_t` is `U(t)` where the formula for it takes t as a number. `H_s` is `H(s)` where s has entries."""
        spelled: list[TexAtom] = []
        for atom, before in zip(row, (None, *row), strict=False):
            if before and self._has_a_real_subscript(before) and atom.text == "(" and not (atom.gap or before.sup):
                spelled[-1] = atom.but(parts=((*before.sub, TexAtom(",", atom.token), *atom.inside),))
            elif self._has_a_real_subscript(atom):
                spelled += [atom.but(sub=(), sup=()), TexAtom("(", atom.token, parts=(atom.sub,), sup=atom.sup)]
            else:
                spelled.append(atom)
        return tuple(spelled)

    def _has_a_real_subscript(self, atom: TexAtom) -> bool:
        is_single = len(atom.sub) == 1 and is_symbol(atom) and self._is_free(atom)
        state = compact(atom.sub) if atom.text in "HE" and compact(atom.sub) in ("s", "S", r"\sigma") else ""
        is_of_a_state = state in self.habits.arrays[self.formula.section]
        return is_single and (is_of_a_state or (atom.text, atom.sub[0].text) in self.habits.real_subscripts)

    def _with_calls(self, row: Row) -> Row:
        """`F[q]` is `F(q)` in a paper that defines such an F."""
        row = tuple(
            atom.but(font="")
            if atom.text == "H"
            and compact(row[at + 1 : at + 2]) in ("(q)", "(p)", "(Q)", "[q]", "[p]")
            and "H" not in self.habits.called
            else atom
            for at, atom in enumerate(row)
        )
        return row[:1] + tuple(
            atom.but(text="(") if atom.text == "[" and self._takes_it(before) else atom
            for before, atom in pairwise(row)
        )

    def _takes_it(self, name: TexAtom) -> bool:
        is_mean = name.text in ("E", "D", "V") or name.font == "bb"
        return is_symbol(name) and (name.text in self.habits.called or name.text in LAW_LETTERS) and not is_mean

    def _with_disorder(self, row: Row) -> Row:
        """`[f]_{av}`, `\\overline{f g}` and, in a paper on disorder, square brackets that group nothing."""
        return tuple(self._averaged(atom, before) for before, atom in zip((None, *row), row, strict=False))

    def _averaged(self, atom: TexAtom, before: TexAtom | None) -> TexAtom:
        label = (TexAtom(DISORDER, atom.token, font="roman"),)
        mean = atom.but(text=r"\langle", sub=label, accent="", label="", font="")
        if atom.label == COVERED and atom.accent == "bar" and (atom.sup[0].is_digit or atom.text in "eZ"):
            return mean.but(parts=((atom.but(accent="", label=""),),), sup=(), primes=0)
        if atom.text in (r"\overline", r"\bar") and atom.parts and not atom.sub:
            return mean
        if atom.text == r"\langle" and not atom.sub and _holds_only_z(atom.inside):
            return mean
        if atom.text == r"\langle" and _is_doubled(atom):
            return mean.but(parts=atom.inside[0].parts)
        if atom.text == "(" and compact(atom.sub) in ("av", "avg"):
            return mean.but(sub=())
        if atom.text != "[" or (before and before.is_name and (is_operator(before) or not is_symbol(before))):
            return atom
        is_bare = not atom.sub and find(atom.inside, (*SIGNS, *SEPARATORS, *GRIDS, r"\sum")) is None
        is_alone = before is None or before.text in OPERATORS or before.text == r"\sum"
        is_of_couplings = any(each.text in ("J", "Z", r"\langle") for each in walk(atom.inside))
        is_guessed = is_bare and is_alone and is_of_couplings and self.habits.has_disorder and not atom.sup
        return mean if compact(atom.sub) in _OVER_DISORDER or is_guessed else atom

    def _with_plain_scripts(self, atom: TexAtom) -> TexAtom:
        """An upright i or j is an index. Letters that stand nowhere else spell a word, as in `N^{test}`."""
        if compact(atom.sub) == "KL" and len(atom.sub) == 2:
            return atom.but(sub=(atom.sub[0].but(text="KL", font="roman"),))
        if (
            len(atom.sup) == 2
            and not atom.sub
            and is_symbol(atom)
            and atom.text != "e"
            and compact(atom.sup) in _RAISED_PAIRS
        ):
            return atom.but(sub=atom.sup, sup=())
        if self.habits.has_upright_indices or compact(atom.sub) == "ij":
            atom = atom.but(sub=tuple(letter for each in atom.sub for letter in _in_italics(each)))
        if self._spells_a_word(atom.sub) and is_symbol(atom):
            atom = atom.but(sub=as_word(atom.sub))
        letters = {each.text for each in atom.sup}
        if is_symbol(atom) and atom.text in LAW_LETTERS and len(atom.sup) > 1 and compact(atom.sup[:2]).isupper():
            return atom.but(sup=(atom.sup[0].but(text=re.sub(r"\W", "", compact(atom.sup)), font="roman"),))
        is_word = len(atom.sup) > 1 and is_symbol(atom) and atom.text != "e" and len(as_word(atom.sup)) == 1
        return atom.but(sup=as_word(atom.sup)) if is_word and not letters <= self.on_the_line | self.indices else atom

    def _with_raised_label(self, atom: TexAtom) -> TexAtom:
        """What can be no power goes into the name, as in `h^1`, `\\eta^\\infty` and the function `g^{-1}`."""
        transpose = atom.sup[-1:] if is_transposed(atom) else ()
        script = compact(atom.sup[: len(atom.sup) - len(transpose)])
        label = script if script.isdigit() and atom.text in self.numbered else _RAISED_LABELS.get(script)
        if atom.text in self.habits.layered[self.formula.section] and re.fullmatch(r"\(\d\)", script):
            label = script[1]
        if len(script) == 1 and script in self.habits.only_raised[self.formula.section] and atom.text.isupper():
            label = f"_{script}"
        if label == "inv" and atom.text not in ("g", "f", r"\phi", r"\sigma") or (label == "dagger" and not atom.sub):
            return atom
        if not (label and is_symbol(atom) and self._is_free(atom)) or (
            label == "inv" and self.habits.paper.usage.stands_alone(atom)
        ):
            return atom
        if atom.text in LAW_LETTERS:
            return atom.but(sup=(TexAtom(label, atom.token, font="roman"),))
        return as_one_name(atom.but(sup=transpose), stem(atom) + label)

    def _with_marks(self, atom: TexAtom) -> TexAtom:
        return labels.with_marks_in_the_name(self.indices, atom) if is_symbol(atom) and self._is_free(atom) else atom

    def _with_upright_letters(self, row: Row) -> Row:
        """One upright letter is a name like any other, unless it is that of a constant or an operator."""

        def plain(atom: TexAtom, after: TexAtom | None) -> TexAtom:
            is_a_term = bool(atom.sub) or (after is None and row[1:] and row[-2].text in SIGNS)
            is_a_letter = (
                atom.font == "roman" and atom.text in "abcfghmnpqrsuvwxyzABCFJLMRSUWXYZ" and len(atom.text) == 1
            )
            is_a_name = is_a_letter or (atom.font == "roman" and atom.text == "d" and is_a_term)
            return atom.but(font="") if is_a_name and not _is_a_script(row, self.formula) else atom

        return tuple(map(plain, row, (*row[1:], None)))

    def _spells_a_word(self, script: Row) -> bool:
        """As `pre` does, and `ijk` does not."""
        text = compact(script)
        is_plain = len(text) == len(script) > 2 and text.isalpha() and not any(atom.font or atom.gap for atom in script)
        return is_plain and not (set(text) <= {*self.indices, *"ijkl"} or text in "abcdefgh pqrstuvwxyz")

    def _labelled(self, atom: TexAtom) -> TexAtom:
        """What is no index in a subscript goes into the name, as in `\\mu_{\\phi,j}` and `\\sigma_{\\bar x}`."""
        if not (is_symbol(atom) and atom.sub) or is_operator(atom) or atom.text in (r"\delta", "E", "D", "H"):
            return atom
        atom = atom.but(sub=tuple(each.but(text=",") if each.text == r"\to" else each for each in atom.sub))
        if self._is_labelled_by_an_array(atom):
            return as_one_name(atom.but(sub=()), f"{stem(atom)}_{atom.sub[0].text}")
        parts = split(atom.sub, [","])
        named = [part for part in parts if not self._may_be_an_index(part)]
        is_law = atom.text in LAW_LETTERS and all(compact(part).isupper() for part in split(atom.sub, SEPARATORS))
        if not named or label_of(atom.sub) or is_law or not self._is_free(atom):
            return atom
        kept = joined(atom.bare().but(text=",", font=""), (part for part in parts if part not in named))
        words = map(spelled_out, named)
        return as_one_name(atom.but(sub=kept), "_".join([stem(atom), *words]))

    def _is_labelled_by_an_array(self, atom: TexAtom) -> bool:
        """`L_v` and `L_h` are two functions, in a section that has `v_i` and `h_i`."""
        label = compact(atom.sub)
        is_an_array = label in ("v", "h", "x", "y") and label in self.habits.arrays[self.formula.section]
        return is_an_array and atom.text in ("L", "F", "G") and self._is_free(atom)

    def _may_be_an_index(self, part: Row) -> bool:
        letters = [each for each in walk(part) if each.is_name]
        if is_offset(part) and stem(part[0]) in self.indices:
            return True
        is_slice = find(part, (":", "<", ">", r"\le", r"\ge", r"\setminus", r"\backslash", r"\cdot", "*")) is not None
        return is_slice or all(
            not each.is_upright and (stem(each) in self.indices or each.text == "N") for each in letters
        )

    def _as_power(self, atom: TexAtom) -> TexAtom:
        """`\\lambda_i^t` is a power in a section that writes `\\lambda_i` too, and no other step of time."""
        if not (is_symbol(atom) and atom.sub and compact(atom.sup) == "t") or atom.font == "bold":
            return atom
        base = atom.but(sup=())
        powers = self.habits.powers.get((self.formula.section, compact((base,))), set())
        is_power = "" in powers and powers.isdisjoint(("t+1", "t-1")) and self._is_free(atom)
        return TexAtom("[", atom.token, atom.gap, ((base,),), sup=atom.sup) if is_power else atom

    def _apart(self, atom: TexAtom) -> TexAtom:
        """`\\sigma^2` is a name if sigma has no other power. Beside an energy H, `H_i` is another name."""
        if not is_symbol(atom) or not (atom.sub or atom.sup) or not self._is_free(atom):
            return atom
        if atom.text in self.habits.twofold[self.formula.section] and compact(atom.sub) in ("i", "j", "k"):
            return as_one_name(atom, f"{stem(atom)}_site")
        is_named = compact(atom.sup) == "2" and atom.font != "bold" and atom.text in self.habits.squared_heads
        if is_named and self.habits.is_only_squared(atom, self.formula.section):
            return as_one_name(atom.but(sup=()), f"{stem(atom)}_sq")
        return atom


def _as_braced_word(atom: TexAtom) -> TexAtom:
    """`{ELBO}_t`."""
    is_word = atom.text == "{" and all(each.text.isupper() and not each.has_scripts for each in atom.inside)
    return as_one_name(atom.but(parts=()), compact(atom.inside)) if is_word and atom.inside else atom


def _in_italics(atom: TexAtom) -> Row:
    if not (atom.font == "roman" and re.fullmatch("[ijklmn]|ij|ji|jk|ik|kl|ijk", atom.text)):
        return (atom,)
    *first, last = (atom.but(text=letter, font="") for letter in atom.text)
    return *(each.bare() for each in first), last


def _as_partial(fraction: TexAtom) -> TexAtom:
    if fraction.text != r"\frac" or not all(
        part and compact(part[:1]).startswith(("delta", r"\delta")) for part in fraction.parts
    ):
        return fraction
    return fraction.but(
        parts=tuple(
            (part[0].bare().but(text=r"\partial", font="", label=""), *_without_delta(part)) for part in fraction.parts
        )
    )


def _without_delta(row: Row) -> Row:
    name = row[0].text.removeprefix("\\").removeprefix("delta")
    return (row[0].but(text=name), *row[1:]) if name else row[1:]


def _is_doubled(bracket: TexAtom) -> bool:
    """`\\langle\\langle f \\rangle\\rangle`, over the patterns."""
    inner = bracket.inside[0] if len(bracket.inside) == 1 else bracket.but(text="")
    is_plain = inner.text == r"\langle" and not inner.has_scripts and compact(bracket.sub) in ("", r"\xi")
    return is_plain and any(atom.text == r"\xi" for atom in walk(inner.inside))


def _holds_only_z(row: Row) -> bool:
    return {atom.text for atom in walk(row) if is_symbol(atom)} - {"n"} == {"Z"}


def _is_a_script(row: Row, formula: PaperFormula) -> bool:
    return any(
        script and script[0].token is row[0].token for atom in walk(formula.row) for script in (atom.sub, atom.sup)
    )


def _has_a_rate(row: Row) -> bool:
    return any(
        atom.accent == "dot" or compact(atom.parts[-1]) in ("dt", r"\partialt") for atom in walk(row) if atom.parts
    )
