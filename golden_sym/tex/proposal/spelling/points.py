"""A formula at a point or between two, however its bar is written."""

from __future__ import annotations

from collections.abc import Container
from itertools import pairwise

from ...reading.atoms import Row, TexAtom, compact, find, joined, split, walk
from ...reading.clauses import LINKS
from ...reading.derivatives import is_d, is_leibniz
from ...vocabulary import DOTS, EVALUATED, SIGNS, SLOPE_SIGNS
from ..paper.symbols import is_symbol, stem


def with_settings_in_a_row(bar: TexAtom) -> TexAtom:
    """`|_{\\substack{h=0 \\\\ m=0}}`."""
    is_stacked = bar.text in (EVALUATED, r"\mid") and compact(bar.sub).startswith(r"\substack") and not bar.sub[1:]
    return bar.but(sub=joined(TexAtom(",", bar.token), bar.sub[0].parts)) if is_stacked else bar


def with_its_variable(bar: TexAtom) -> TexAtom:
    """`\\left. \\frac{df}{dx} \\right|_{x_0}` sets x."""
    slope = bar.inside if bar.text == EVALUATED and bar.sub and not bar.sup else ()
    if len(slope) != 1 or not is_leibniz(slope[0]) or len(slope[0].parts[1]) != 2 or len(bar.sub) != 1:
        return bar
    variable = slope[0].parts[1][1].but(sup=())
    is_a_point = bar.sub[0].is_digit or (bar.sub[0].text == variable.text and bar.sub[0].has_scripts)
    return bar.but(sub=(variable, TexAtom("=", bar.token), *bar.sub)) if is_a_point and not variable.sub else bar


def with_the_point_outside(slope: TexAtom) -> TexAtom:
    """`\\frac{\\partial m(h=0)}{\\partial h}` is the slope at that point."""
    top, bottom = slope.parts if is_leibniz(slope) and not slope.has_scripts else ((), ())
    setting = top[-1].inside if top[2:] and top[-1].text == "(" and not top[-1].has_scripts else ()
    if len(bottom) != 2 or compact(setting[:2]) != f"{compact((bottom[1].but(sup=()),))}=" or find(setting, [","]):
        return slope
    plain = slope.but(parts=((*top[:-1], top[-1].but(parts=(setting[:1],))), bottom))
    return slope.but(text=EVALUATED, parts=((plain,),), sub=setting)


def with_covering_bars(row: Row) -> Row:
    """A bar with two limits covers its side, back to the last integral or bar."""
    for at in reversed([at for at, atom in enumerate(row) if atom.text == r"\mid" and atom.sub and atom.sup]):
        term = split(row[:at], LINKS)[-1]
        if find(term, (r"\int", r"\mid", EVALUATED)) is not None:
            term = split(term, SIGNS)[-1]
        term = _from_its_variable(term)
        if term and find(term, [r"\mid"]) is None:
            row = (*row[: at - len(term)], row[at].but(text=EVALUATED, parts=(term,)), *row[at + 1 :])
    return row


def _from_its_variable(side: Row) -> Row:
    """Without the first terms that share no letter with the last. Under the bar they would cancel."""
    terms = split(side, SIGNS)
    letters = [{atom.text for atom in walk(term) if is_symbol(atom)} for term in terms]
    first = next((at for at, own in enumerate(letters) if own & letters[-1]), 0)
    start = sum(len(term) + 1 for term in terms[:first])
    return side[start - (start > 0 and side[start - 1].text == "-") :] if terms[0] or first > 1 else side


def with_terms_at_points(row: Row) -> Row:
    """In `A|_{s=0} - B|_{s=1}`, where every term of a side has a bar, each covers its term."""
    sides = (split(side, SIGNS) for side in split(row, LINKS))
    barred = [terms for terms in sides if all(_ends_at_a_point(term) for term in terms if term)]
    for term in (term for terms in barred for term in terms if term):
        at = next(at for at, atom in enumerate(row) if atom is term[0])
        row = (*row[:at], term[-1].but(text=EVALUATED, parts=(term[:-1],)), *row[at + len(term) :])
    return row


def _ends_at_a_point(term: Row) -> bool:
    bar = term[-1]
    sets_a_unit = find(bar.sub, ["="]) == 1 and bool(bar.sub[0].sub) and not bar.sup
    # The bar after a derivative is that derivative's, and leaves the factors before it alone.
    has_a_slope = any(atom.text in (r"\partial", r"\nabla") or is_d(atom) for atom in walk(term))
    return find(term, [r"\mid"]) == len(term) - 1 > 1 and sets_a_unit and not has_a_slope


def without_other_arguments(atom: TexAtom) -> TexAtom:
    """The dots of `E(v_i = 0, \\dots)` stand for what stays as it is."""
    *settings, last = split(atom.inside, [","]) if atom.text == "(" else [()]
    is_open = compact(last) == DOTS and len(settings) == 1 and find(settings[0], ["="]) == 1 and settings[0][0].sub
    return atom.but(parts=(settings[0],)) if is_open and not settings[0][0].sub[0].is_digit else atom


def between_limits(formula: Row, atom: TexAtom) -> TexAtom:
    """`[F]_a^b` is F at b less F at a, in the variable that the formula integrates over."""
    if atom.text not in ("[", EVALUATED) or not (atom.sub and atom.sup):
        return atom
    rows = (formula, *(part for each in walk(formula) for part in each.parts))
    integrated = {each.text for row in rows for sign, each in pairwise(row) if is_d(sign)}
    letters = {each.text: each.bare() for each in walk(atom.inside) if each.text in integrated}
    *named, low = split(atom.sub, ["="])
    variable = named[0] if named else tuple(letters.values())
    high = split(atom.sup, ["="])[-1]
    if len(variable) != 1 or not (low and high):
        return atom
    blank = TexAtom("", atom.token)

    def value_at(point: Row) -> TexAtom:
        if point[-1].text != r"\infty":
            return blank.but(text=EVALUATED, parts=atom.parts, sub=(*variable, blank.but(text="="), *point))
        sign = blank.but(text=r"\lim", sub=(*variable, blank.but(text=r"\to"), *point))
        return blank.but(text="(", parts=((sign, blank.but(text="(", parts=atom.parts)),))

    ends = value_at(high), blank.but(text="-"), value_at(low)
    return blank.but(text="(", parts=(ends,), gap=atom.gap)


def without_what_is_fixed(formula: Row, defined: Container[str], atom: TexAtom) -> TexAtom:
    """The V of `(\\partial E/\\partial T)_V`, if it has no formula and the slope stands with no other subscript."""
    if not (atom.text in ("(", EVALUATED) and len(atom.inside) == 1 and is_leibniz(atom.inside[0])):
        return atom
    fixed = split(atom.sub, [","])
    is_listed = all(
        len(each) == 1 and each[0].text in (*"VNTPBHSh", r"\beta") and each[0].text not in defined for each in fixed
    )
    twins = (each for each in walk(formula) if each.text == atom.text and compact(each.inside) == compact(atom.inside))
    is_alone = all(compact(each.sub) == compact(atom.sub) for each in twins)
    return atom.but(text="(", sub=()) if is_listed and is_alone else atom


def with_gradients_at_points(row: Row) -> Row:
    """`\\nabla_x f(x_0)` is the gradient of f at that point, and so `\\nabla_{x_0} f(x_0)`."""
    spelled = list(row)
    for at, (sign, name, bracket) in enumerate(zip(row, row[1:], row[2:], strict=False)):
        is_a_slope = sign.text in SLOPE_SIGNS and is_symbol(name) and bracket.text == "("
        if is_a_slope and len(sign.sub) == len(bracket.inside) == 1 and _is_a_value_of(*sign.sub, *bracket.inside):
            spelled[at] = sign.but(sub=bracket.inside)
    return tuple(spelled)


def _is_a_value_of(variable: TexAtom, point: TexAtom) -> bool:
    if variable.has_scripts or not is_symbol(variable):
        return False
    is_marked = point.text == variable.text and compact(point.sub + point.sup) in ("0", "*")
    return is_marked or point.text.startswith(f"{stem(variable)}_t")
