"""A definition with side conditions, as one that holds at all values."""

from __future__ import annotations

from dataclasses import replace

from ...reading.atoms import Row, TexAtom, compact, find, split, walk
from ...reading.clauses import EQUALS, Clause
from .facts import DENIED
from .formulas import GUESSED_SPELLING, Outline, PaperFormula
from .respelling import renamed, template
from .sorting import name_defined, why_no_identity
from .symbols import stem

_NEARBY = 4  # formulas


def extend(paper: Outline, formula: PaperFormula) -> None:
    """One for `i \\ne j` alone is 0 on the diagonal, unless the text around it gives another value."""
    if not (formula.clause and formula.links and name_defined(formula)) or why_no_identity(formula) == "a hypothesis":
        return
    head, conditions = formula.row[0], formula.clause.conditions
    indices = [atom for atom in head.sub if atom.text != ","]
    is_of_a_pair = len(indices) == len({atom.text for atom in indices}) == 2
    apart = compact((indices[0], indices[0].but(text=r"\ne"), indices[1])) if is_of_a_pair else ""
    is_off_diagonal = apart in map(compact, conditions)
    has_its_diagonal = is_of_a_pair and any(_on_the_diagonal(head, row) for row in formula.clause.supposed)
    is_general = not formula.is_inline or (has_its_diagonal and find(formula.row, [r"\sum"]) is not None)
    is_hollow = apart and is_general and paper.told(stem(head), "hollow", formula, True) not in ("", DENIED)
    if (is_off_diagonal or is_hollow) and formula.links == [1] and r"\delta" not in compact(formula.row):
        supposed = [row for row in formula.clause.supposed if not (has_its_diagonal and compact(row) == apart)]
        _state_the_diagonal(paper, formula, replace(formula.clause, supposed=supposed), is_off_diagonal)
    is_restricted = any(atom.text == index.text for row in conditions for atom in walk(row) for index in indices)
    if conditions and (is_off_diagonal or not is_restricted) and not formula.links[1:]:
        supposed = [*formula.clause.supposed, *(() if is_off_diagonal else conditions)]
        formula.clause, formula.guess = replace(formula.clause, conditions=[], supposed=supposed), GUESSED_SPELLING


def _state_the_diagonal(paper: Outline, formula: PaperFormula, clause: Clause, is_needed: bool) -> None:
    head = formula.row[0]
    nearby = (*(each.row for each in paper.near(formula, _NEARBY)), *clause.beside)
    values = {compact(value): value for row in nearby if (value := _on_the_diagonal(head, row))}
    if len(values) > 1 and not is_needed:
        return
    own = next(iter(values.values())) if len(values) == 1 and "0" not in values else ()
    if len(values) < 2:
        supposed, beside = (
            [row for row in rows if not _on_the_diagonal(head, row)] for rows in (clause.supposed, clause.beside)
        )
        formula.clause = replace(clause, supposed=supposed, beside=beside)
    text = r"\mathrm{head} = (1 - \delta_{\mathrm{pair}}) \cdot (\mathrm{body})"
    text += r" + \delta_{\mathrm{pair}} \cdot (\mathrm{own})" * bool(own)
    formula.take(template(text, head, head=(head,), pair=head.sub, body=formula.row[2:], own=own))


def _on_the_diagonal(head: TexAtom, row: Row) -> Row:
    """The value that a row such as `W_{kk} = 1` gives there."""
    name, *values = split(row, EQUALS)
    letters = [atom.text for atom in name[0].sub if atom.text != ","] if len(name) == len(values) == 1 else []
    is_of_it = letters and name[0].text == head.text and letters == letters[:1] * 2
    return renamed(values[0], {letters[0]: head.sub[0].text}) if is_of_it else ()
