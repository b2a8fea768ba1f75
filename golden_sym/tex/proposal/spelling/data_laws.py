"""The many ways to write a mean over the data or under the model, as one for each."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable
from functools import partial

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, split, unwrapped, walk
from ...reading.clauses import LINKS
from ...vocabulary import SIGNS
from ..paper.respelling import as_one_name, each_atom, everywhere, rows_in, template
from ..paper.symbols import is_symbol, stem, summed_letters
from .samples import arguments_of_models

_LAW_OF = re.compile(r"(?:[^{}]*\\sim)?[pP]_\{?(data|model)\}?")
_PAIRS = (("0", r"\infty"), ("+", "-"), ("clamped", "free"))  # the labels of the data and of the model
_SAMPLED = ("v", "x", "s", "S", r"\sigma")
_MEAN = r"\sum_{\mathrm{state}} p_{\text{data}}(\mathrm{state}) (\mathrm{body})"


def with_labelled_means(has_hidden_units: bool, formula: Row) -> Row:
    """`\\mathbb E_{\\text{data}}[f]` and `\\langle f \\rangle^0` as `\\langle f \\rangle_{\\text{data}}`."""
    formula = everywhere(formula, partial(_in_angles, has_hidden_units))
    written = {compact(atom.sub or atom.sup) for atom in walk(formula) if atom.text == r"\langle"}
    labels = next((dict(zip(pair, ("data", "model"), strict=True)) for pair in _PAIRS if written == {*pair}), {})
    if not labels or ("+" in labels and not has_hidden_units):
        return formula

    def labelled(atom: TexAtom) -> TexAtom:
        if atom.text != r"\langle":
            return atom
        return _with_label(atom.but(sup=atom.sup if atom.sub else ()), labels[compact(atom.sub or atom.sup)])

    return each_atom(formula, labelled)


def _with_label(mean: TexAtom, label: str) -> TexAtom:
    return mean.but(sub=(TexAtom(label, mean.token, font="roman"),))


def _in_angles(has_hidden_units: bool, row: Row) -> Row:
    spelled: list[TexAtom] = []
    for atom in row:
        sign = spelled[-1] if spelled and (spelled[-1].text, spelled[-1].font) == ("E", "bb") else None
        held = {each.text for each in walk((atom,))} if sign else set()
        label = _label_of(sign, "h" in held and (has_hidden_units or "v" in held)) if sign else ""
        if sign and label and atom.text in BRACKETS and not (sign.sup or atom.has_scripts):
            spelled[-1] = _with_label(TexAtom(r"\langle", sign.token, sign.gap, atom.parts), label)
        else:
            spelled.append(atom)
    return tuple(spelled)


def _label_of(sign: TexAtom, is_of_hidden_units: bool) -> str:
    """The law of the data has no hidden units, so a mean of these under it is the clamped one."""
    if (script := compact(sign.sub)) in ("data", "model"):
        return script
    found = _LAW_OF.fullmatch(script)
    return found[1] if found and is_of_hidden_units else ""


def with_the_data_law_named(letters: Container[str], row: Row) -> Row:
    """A plain `p(x)`, where the prose calls it the law of the data and the model is `p_\\theta`."""
    return tuple(_with_label(atom, "data") if atom.text in letters and not atom.has_scripts else atom for atom in row)


def under_any_data_law(formula: Row) -> Row:
    """`\\frac1N \\sum_n f(v^n)` as a mean under any law. What holds for every law holds for that of the samples."""
    return everywhere(formula, _with_means)


def is_over_a_data_set(sign: TexAtom) -> bool:
    is_a_member = sign.text == r"\sum" and len(sign.sub) == 3 and sign.sub[1].text == r"\in"
    return is_a_member and sign.sub[0].text in _SAMPLED and not sign.sub[0].has_scripts and sign.sub[2].text in "SDTX"


def with_counts(row: Row) -> Row:
    """`\\sum_{v \\in D}` runs over all states, each as often as D holds it."""
    for at in reversed([at for at, atom in enumerate(row) if is_over_a_data_set(atom)]):
        state, _, members = row[at].sub
        _, *later = split(split(row[at + 1 :], LINKS)[0], SIGNS)
        if not any(state.text == atom.text for term in later if find(term, [r"\sum"]) is None for atom in walk(term)):
            count = as_one_name(members.bare().but(font=""), f"count_{stem(members)}")
            text = r"\sum_{\mathrm{state}} \mathrm{count}(\mathrm{state}) \cdot"
            row = (*row[:at], *template(text, row[at], state=(state,), count=(count,)), *row[at + 1 :])
    return row


def sample_sets(formula: Row) -> set[str]:
    """The number or the set of the samples, for each sum over them."""
    return {
        compact(sign.sup or sign.sub[2:] or _divisor(row[:at]))
        for row in rows_in(formula)
        for at, sign in enumerate(row)
        if sign.text == r"\sum" and _mean(sign, split(row[at + 1 :], (*SIGNS, *LINKS))[0])
    }


def divides_by_the_units(formulas: Iterable[Row]) -> bool:
    """Whether the N of `\\frac1N \\sum_{v \\in D}` is that of `\\sum_{i=1}^N v_i`, and so not the size of D."""
    divisors, units = set[str](), set[str]()
    for row in (row for formula in formulas for row in rows_in(formula)):
        sites = {compact(atom.sub) for atom in walk(row) if atom.text in (*_SAMPLED, "h") and atom.font != "bold"}
        divisors |= {compact(_divisor(row[:at])) for at, sign in enumerate(row) if is_over_a_data_set(sign)}
        units |= {compact(sign.sup) for sign in row if sign.text == r"\sum" and compact(sign.sub[:1]) in sites}
    return bool(divisors & units - {""})


def _divisor(before: Row) -> Row:
    """The N of a `\\frac1N` that ends the row."""
    return before[-1].parts[1] if before and before[-1].text == r"\frac" and compact(before[-1].parts[0]) == "1" else ()


def _mean(sign: TexAtom, term: Row) -> Row | None:
    return (_over_a_data_set(sign, term) or _over_samples(sign, term)) if term else None


def _with_means(row: Row) -> Row:
    for at in reversed([at for at, atom in enumerate(row) if atom.text == r"\sum"]):
        sign, term = row[at], split(row[at + 1 :], (*SIGNS, *LINKS))[0]
        count = sign.sup or _divisor(row[:at])
        is_of_another_set = compact(count).startswith("|") and compact(count) != f"|{compact(sign.sub[2:])}|"
        if count and not is_of_another_set and (mean := _mean(sign, term)):
            is_divided = compact(_divisor(row[:at])) == compact(count)
            row = (*row[: at - is_divided], *(() if is_divided else count), *mean, *row[at + 1 + len(term) :])
    return row


def _over_a_data_set(sign: TexAtom, term: Row) -> Row | None:
    """`\\sum_{v \\in S}`, whose v is an argument."""
    if len(sign.sub) != 3 or sign.sub[0].text not in _SAMPLED or compact(sign.sub[1:]) not in (r"\inS", r"\inD"):
        return None
    return template(_MEAN, sign, state=sign.sub[:1], body=term) if sign.sub[0].text in _listed(term) else None


def _over_samples(sign: TexAtom, term: Row) -> Row | None:
    index = compact(tuple(summed_letters(sign)))
    if compact(sign.sub) not in (index, f"{index}=1"):
        return None
    listed = _listed(term)

    def without_index(atom: TexAtom) -> TexAtom:
        if atom.text in _SAMPLED and compact(unwrapped(atom.sup)) == index:
            return atom.but(sup=())
        is_whole = atom.font == "bold" or (compact((atom,)) in listed and atom.text == "x")
        return atom.but(sub=()) if atom.text in _SAMPLED and compact(atom.sub) == index and is_whole else atom

    samples = [atom for atom in walk(term) if without_index(atom) != atom]
    states = [atom for atom in walk(term) if samples and atom.text == samples[0].text]
    body = each_atom(term, without_index)
    if not samples or states != samples or any(atom.text == index for atom in walk(body)):
        return None
    means = (atom for atom in walk(term) if (atom.text, atom.font) == ("E", "bb"))
    if any(set(walk(mean.sub)).isdisjoint(samples) and _may_bind(mean, samples[0]) for mean in means):
        return None
    is_a_vector = samples[0].font == "bold" or bool(without_index(samples[0]).sub)
    return template(_MEAN, sign, state=(samples[0].bare().but(font="bold" * is_a_vector),), body=body)


def _may_bind(mean: TexAtom, state: TexAtom) -> bool:
    """Without its index, a sample inside `\\mathbb E_p[...]` would be averaged over."""
    named = {atom.text for atom in walk(mean.sub)}.intersection((*_SAMPLED, "h", "z"))
    return not named or state.text in named


def _listed(term: Row) -> set[str]:
    return {compact(row) for row in arguments_of_models(term) if row and is_symbol(row[0])}
