"""Derivatives in time, where states have no argument t. Each rate is a name, and the chain rule gives the rest."""

from __future__ import annotations

from collections.abc import Iterator

from ..reading.atoms import Row, TexAtom, compact, find, split, walk
from ..reading.clauses import EQUALS, LINKS
from ..reading.derivatives import is_leibniz
from ..vocabulary import SIGNS
from .paper.formulas import PaperFormula
from .paper.knowledge import Knowledge
from .paper.respelling import as_a_factor, as_one_name, each_atom, everywhere, template, with_dots
from .paper.symbols import is_symbol, stem


def _moved_in_time(atom: TexAtom) -> TexAtom | None:
    """The x of `\\frac{dx}{dt}`, `\\frac{dx(t)}{dt}` and `\\dot x`."""
    if atom.accent == "dot" and is_symbol(atom):
        return atom.but(accent="", sup=())
    if not (is_leibniz(atom) and compact(atom.parts[1]) == "dt"):
        return None
    _, *top = atom.parts[0]
    return top[0] if top and is_symbol(top[0]) and compact(tuple(top[1:])) in ("", "(t)") else None


def _is_a_total(name: TexAtom) -> bool:
    return name.text.isupper() and not name.sub and name.font != "bold"


def with_named_rates(row: Row) -> Row:
    def named(atom: TexAtom) -> TexAtom:
        moved = _moved_in_time(atom)
        if moved is None or _is_a_total(moved) or atom.accent:
            return atom
        return as_a_factor((moved.but(accent="dot"),), atom, atom.sup)

    def timeless(part: Row) -> Row:
        return tuple(
            atom for at, atom in enumerate(part) if not (at and compact((atom,)) == "(t)" and is_symbol(part[at - 1]))
        )

    return everywhere(everywhere(each_atom(row, named), timeless), with_dots)


def by_the_chain_rule(known: Knowledge, formula: PaperFormula) -> Row | None:
    """With `dE/dt` as a sum over the vectors that the definition of E reads, and that have a rate in the section."""
    totals = {atom: moved for atom in walk(formula.row) if (moved := _moved_in_time(atom))}
    if not totals:
        return None
    here = (each for each in known.paper.formulas if each.section == formula.section)
    moving = {stem(moved): moved for each in here for atom in walk(each.row) if (moved := _moved_in_time(atom))}

    def written_out(atom: TexAtom) -> TexAtom:
        name = totals.get(atom)
        definition = known.definition(stem(name), formula) if name and _is_a_total(name) else None
        if name is None or definition is None:
            return atom
        terms = [_term(name, moving[each]) for each in sorted(_nearest(known, definition, formula, set(moving)))]
        return as_a_factor(sum(terms, ()), atom, atom.sup) if terms else atom

    return with_named_rates(each_atom(formula.row, written_out))


def _nearest(known: Knowledge, definition: PaperFormula, near: PaperFormula, moving: set[str]) -> set[str]:
    """The moving names in a definition and in those that it uses. A defined one counts if the formula has its rate.

    There are none if something else there depends on time, since the chain rule then has a further term.
    """
    found: set[str] = set()
    rated = {stem(moved) for atom in walk(near.row) if (moved := _moved_in_time(atom)) and not _is_a_total(moved)}
    waiting, seen = [definition], {definition}
    while waiting:
        uses = known.survey(waiting.pop().first_step).after_the_head
        called = (use for use in uses if use.bracket and use.name in moving)
        if {use.atom.token for use in uses if use.name == "t"} - {
            atom.token for use in called if use.bracket for atom in use.bracket.inside
        }:
            return set()
        for name in {use.name for use in uses}:
            inner = known.definition(name, near)
            if name in moving and (inner is None or name in rated):
                found.add(name)
            elif inner and inner not in seen:
                seen.add(inner)
                waiting.append(inner)
    return found


def _term(total: TexAtom, state: TexAtom) -> Row:
    # Papers seldom use kappa for an index.
    text = r"+ \sum_\kappa \frac{\partial \mathrm{total}}{\partial \mathrm{state}_\kappa} \mathrm{rate}_\kappa"
    entry = state.bare().but(font="")
    return template(text, total, total=(total,), state=(entry,), rate=(entry.but(accent="dot"),))


def motions(known: Knowledge, formula: PaperFormula) -> Iterator[PaperFormula]:
    """The equations of motion above the formula in its section, each solved for its rate."""
    for each in known.paper.formulas:
        if each.section == formula.section and each.position < formula.position and find(each.row, EQUALS):
            left, right, *_ = split(with_named_rates(each.row), LINKS)
            rates = [atom for atom in walk(left) if atom.accent == "dot"]
            factors = tuple(atom for atom in left if atom.text != r"\cdot" and not set(rates) & {*walk((atom,))})
            if len(rates) == 1 and find(left, SIGNS) is None and all(map(is_symbol, factors)):
                text = r"\mathrm{rate} = \frac{\mathrm{force}}{1 \mathrm{factors}}"
                yield each.first_step.guessed_as(
                    template(text, rates[0], rate=(rates[0],), force=right, factors=factors)
                )


def inverses(known: Knowledge, formula: PaperFormula) -> dict[str, list[PaperFormula]]:
    """`u_i = g^{-1}(V_i)` in the place of the definition `V_i = g(u_i)`, if the section writes that inverse."""
    here = [each for each in known.paper.formulas if each.section == formula.section]
    for definition in (each for each in here if len(each.row) == 4 and each.links == [1] and each.row[3].text == "("):
        value, equals, function, bracket = definition.row
        inverse = f"{stem(function)}inv" if is_symbol(function) else ""
        if len(bracket.inside) == 1 and is_symbol(bracket.inside[0]) and any(inverse in each.letters for each in here):
            row = *bracket.inside, equals, as_one_name(function, inverse), bracket.but(parts=((value,),))
            return {stem(value): [], stem(row[0]): [definition.guessed_as(row)]}
    return {}
