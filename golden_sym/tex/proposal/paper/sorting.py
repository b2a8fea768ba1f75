"""Whether a formula looks like a definition, a claim, or something that is not meant as an identity."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from ...reading.atoms import BRACKETS, Row, TexAtom, compact, find, outside, split, unwrapped, walk
from ...reading.clauses import EQUALS, LINKS
from ...reading.defining import defined_name
from ...source.tokens import spelled
from ...vocabulary import DOTS, PROPORTIONAL, SEPARATORS
from .formulas import PaperFormula
from .prose import hints
from .symbols import LAW_LETTERS, USUAL_INDICES, is_symbol, stem

_NO_IDENTITY = {
    r"\\(approx|simeq|ll|gg|lesssim|gtrsim|cong|asymp)(?![a-z])|(?<![A-Za-z\\])[Oo]\}? ?(\\left|\\big)?\(": (
        "an approximation"
    ),
    r"\\(leftarrow|gets|longleftarrow|mapsto)(?![a-z])": "an update rule",
    r"(\\arg|\ba r g) ?(\\[,!] ?)?\\?(min|max)|\barg ?(\\,)?(min|max)": "an optimisation",
}
_OBSERVABLE = re.compile(r"O ?\((s|S|v|\\sigma)\)")
# A formula of these kinds is no identity by itself, but may follow from those before it.
MAY_FOLLOW = (
    "an update rule",
    "an update rule or an equation to solve",
    "an equation of motion",
    "a consequence of the line before",
    "a value",
    "a condition",
)
_LATER = re.compile(r"[(^{][tkn]\+1[)}]|new|_tp1")
_CALLED_A_CONDITION = re.compile(
    r"\b(detailed[ -]balance|condition|constraint|ansatz|requir|impos|assum|suppos|demand|such that|subject to"
    r"|self-consisten|saddle[ -]point|fixed[ -]point)(?!als?\b)",
    re.IGNORECASE,
)
_CALLED_A_DEFINITION = re.compile(r"\b(defin|denot|introduc|let\b|where (now|here)\b)", re.IGNORECASE)


def why_no_identity(formula: PaperFormula) -> str:
    """What the formula is, if its first step is neither a definition nor a claim."""
    text = spelled(token._replace(text=token.text + " " * token.is_command) for token in formula.display.tokens)
    text = " ".join(map(str, formula.first_step.row)) or text
    text = _OBSERVABLE.sub("", text)
    for pattern, kind in _NO_IDENTITY.items():
        if re.search(pattern, text.replace("O (", "O(")):
            return kind
    row = formula.row
    if not row:
        return ""
    if find(row, (r"\sim", r"\to", r"\rightarrow")) is not None:
        return "a law or a limit"
    if find(row, (*LINKS, r"\propto")) is None:
        return "no equation"
    if any(hint.aspect not in ("rank", "covariance", "subset") for hint in hints(row, "", "")) or _is_an_ordered_list(
        formula
    ):
        return "a hypothesis"
    left, right, *more = split(row, LINKS)
    if right[1:] and right[-1].text == DOTS:
        return "an approximation"
    if row[len(left)].text == PROPORTIONAL and not (arguments(formula) or (formula.variables and left[0].text == "e")):
        return "a scaling law"
    if formula.is_inner:
        return ""
    if reason := _why_no_definition(left, right, is_chain=bool(more), is_equation=row[len(left)].text in EQUALS):
        return reason
    if _is_a_rate(left) and not more:
        return "an equation of motion"
    if name_defined(formula):
        return ""
    if row[len(left)].text == ":=":
        return "a definition of no single name"
    if formula.clause and formula.clause.explains:
        return "a condition"
    return "a consequence of the line before" if formula.is_consequence else ""


def _is_an_ordered_list(formula: PaperFormula) -> bool:
    """`0 = q_0 < q_1 < \\dots < q_r = 1`."""
    return is_a_bare_comparison(formula) and re.search(r"[<>e]\\dots", compact(formula.row)) is not None


def _why_no_definition(left: Row, right: Row, is_chain: bool, is_equation: bool) -> str:
    if not _is_a_name(left):
        return ""
    is_primed_copy = left[0].primes and not left[1:] and compact(right[:1]) == compact((left[0].but(primes=0),))
    is_later = _LATER.search(compact(left[:1] if left[0].text in LAW_LETTERS else left))
    if is_equation and (is_later or is_primed_copy):
        return "an update rule"
    if is_chain:
        return ""
    if _is_a_list(right) or _lists_its_entries(left[0], right):
        return "a list or a set"
    if _recurs(left, right):
        return "an update rule or an equation to solve"
    return "" if left[1:] or any(atom.is_name for atom in walk(right)) else "a value"


def _is_a_name(row: Row) -> bool:
    if row[1:] and row[0].text == r"\Delta":
        row = row[1:]
    is_called = len(row) == 2 and row[1].text in BRACKETS and not row[1].has_scripts
    return bool(row) and row[0].is_name and (len(row) == 1 or is_called)


def _is_a_list(row: Row) -> bool:
    return len(row) == 1 and row[0].text in BRACKETS and find(row[0].inside, (",", ":", r"\mid")) is not None


def _lists_its_entries(head: TexAtom, right: Row) -> bool:
    """`W = [w_{ij}]`."""
    entry = right[0].inside if len(right) == 1 and right[0].text in BRACKETS and not right[0].sup else ()
    return len(entry) == 1 and bool(entry[0].sub) and entry[0].text.lower() == head.text.lower() and not head.sub


def _recurs(left: Row, right: Row) -> bool:
    if left[1:]:
        return False
    same = _namesakes(left[0], right)
    same = (
        atom
        for atom in same
        if compact(atom.sub) == compact(left[0].sub) or not any(map(_is_labelled, (atom, left[0])))
    )
    return any(len(atom.sub) == len(left[0].sub) and not left[0].primes and not left[0].sup for atom in same)


def _namesakes(head: TexAtom, row: Row) -> Iterator[TexAtom]:
    """`p^*` is none of p, and neither `K'` nor `\\Delta K` is one of K."""
    changes = {atom.token for before, atom in pairwise(outside(row)) if compact((before,)) == r"\Delta"}
    same = (atom for atom in outside(row) if atom.is_name and stem(atom) == stem(head) and atom.token not in changes)
    return (atom for atom in same if _mark(atom) == _mark(head))


def _mark(atom: TexAtom) -> str:
    is_renormalised = atom.primes and atom.text in "KJ" and not atom.sub
    return "'" if is_renormalised else compact(atom.sup) if compact(atom.sup) in ("*", "+", "-") else ""


def _is_labelled(atom: TexAtom) -> bool:
    return compact(atom.sub).isdigit() or any(each.is_upright for each in atom.sub)


def _is_a_rate(left: Row) -> bool:
    fractions = [atom for atom in left if atom.text == r"\frac"]
    is_by_time = any(
        compact(atom.parts[1]) in ("dt", r"\partialt")
        and len(atom.parts[0]) > 1
        and _is_a_small_letter(atom.parts[0][1])
        for atom in fractions
    )
    return is_by_time or any(atom.accent == "dot" for atom in left)


def _is_a_small_letter(atom: TexAtom) -> bool:
    return atom.is_name and atom.text.islower()


def arguments(formula: PaperFormula) -> list[Row]:
    """Those of the left side."""
    left = split(formula.row, LINKS)[0]
    return split(left[-1].inside, SEPARATORS) if left[1:] and left[-1].text in BRACKETS else []


def may_be_a_condition(formula: PaperFormula) -> bool:
    """On what stands before it in its display."""
    if not (formula.clause and (formula.clause.explains or formula.clause.shares_its_row)):
        return False
    is_an_equation = find(formula.row, LINKS - {*EQUALS}) is None
    left = [atom for atom in split(formula.row, LINKS)[0] if atom.font != "text"]
    return formula.clause.explains or not is_an_equation or len(left) <= 1


def is_a_bare_comparison(formula: PaperFormula) -> bool:
    """As `h > 0` and `k = l` are, which say nothing that could be an identity."""
    sides = split(tuple(atom for atom in formula.row if atom.font != "text" and atom.text != ":"), LINKS)
    return len(sides) > 1 and all(len(side) == 1 and not side[0].parts for side in sides)


def name_defined(formula: PaperFormula) -> str | None:
    """The name that the formula would define, if it has the form of a definition."""
    row, at = formula.row, find(formula.row, LINKS)
    if not formula.clause or formula.is_inner or not at or row[at].text not in EQUALS:
        return None
    left, right = row[:at], split(row[at + 1 :], LINKS)[0]
    if _is_an_average_of_a_letter(left):
        is_general = any(compact((atom.bare(),)) == compact(left[0].inside) for atom in outside(right))
        return defined_name(formula.clause) if is_general and find(right, [r"\langle"]) is None else None
    if not _is_a_name(left) or not all(len(each) == 1 and _may_be_a_parameter(each[0]) for each in arguments(formula)):
        return None
    head, is_stated = left[0], formula.is_users or formula.is_called_a_definition
    if (
        compact(head.sup).lstrip("-").isdigit()
        or (head.text, compact(head.sup)) == ("Z", "n")
        or (head.text == "e" and not (is_stated or head.sub or head.font == "bold"))
        or _is_called_in(head, right)
        or (_lists_its_entries(head, right) and not is_stated)
    ):
        return None
    if _is_at_a_named_point(formula, right) and not is_stated:
        return None
    if _is_a_statistic(head) and row[at].text == "=" and not is_stated:
        return None
    if formula.is_inline and not is_stated and _only_gives_a_value(head, right):
        return None
    return defined_name(formula.clause)


def _is_at_a_named_point(formula: PaperFormula, right: Row) -> bool:
    """`g(R_1) = 9/20` gives one value of g."""
    points = [row[0] for row in arguments(formula) if compact(row[0].sub).isdigit() or compact(row[0].sup) == "*"]
    return bool(points) and not any(atom.is_name for atom in walk(right))


def _may_be_a_parameter(atom: TexAtom) -> bool:
    return atom.is_name and not (atom.sup and (atom.text == "e" or compact(atom.sup).isdigit()))


def _is_an_average_of_a_letter(row: Row) -> bool:
    is_average = len(row) == 1 and row[0].text == r"\langle" and len(row[0].inside) == 1
    return is_average and not row[0].inside[0].has_scripts


def _only_gives_a_value(head: TexAtom, right: Row) -> bool:
    """As "at $h = 0$", "for $x = y$" and "with $k = i + 1$" do."""
    is_plain = not any(atom.parts or (atom.has_scripts and atom.is_name) or atom.text == r"\sum" for atom in right)
    is_index = not head.has_scripts and stem(head) in USUAL_INDICES
    is_entry = len(right) == 1 and not (right[0].sup or right[0].parts)
    return is_entry or (is_plain and len(right) < 2) or (is_index and (is_plain or find(right, [DOTS]) is not None))


def _is_a_statistic(atom: TexAtom) -> bool:
    return atom.text.lower() in ("var", "cov", "kl", "tr", "trace") or atom.font == "bb" or compact(atom.sub) == "KL"


def only_names_the_chain(formula: PaperFormula) -> bool:
    """Whether the first side of `F(x_{1:T}) = A = B` or `ELBO = A = B` can be nothing but a name for the others."""
    left = split(formula.row, LINKS)[0]
    if re.fullmatch(r"\[\d\]|\((\d|\*+)\)", compact(left)):
        return len(formula.links) > 1
    name = left[:-1] if left[1:] and left[-1].text in BRACKETS else left
    is_capitals = bool(name) and all(atom.text.isupper() and not atom.sup for atom in name)
    is_known = is_capitals and (name[0].text in (*LAW_LETTERS, "E", "H", "I") or _is_a_statistic(name[0]))
    return is_capitals and len(formula.links) > 1 and (len(name) > 2 or not (is_known or name[1:]))


def _is_called_in(head: TexAtom, right: Row) -> bool:
    same = filter(is_symbol, _namesakes(head, right))
    return head.text != r"\Delta" and any(
        compact(atom.sub) == compact(head.sub) or (_is_layered(head) and _is_layered(atom)) for atom in same
    )


def _is_layered(atom: TexAtom) -> bool:
    return compact(unwrapped(atom.sup)).startswith(("l", "L", r"\ell"))


def is_called_a_condition(formula: PaperFormula) -> bool:
    return len(formula.links) == 1 and bool(_CALLED_A_CONDITION.search(formula.lead))


def is_called_a_definition(formula: PaperFormula) -> bool:
    sign = formula.row[find(formula.row, LINKS) or 0]
    return sign.text in (":=", r"\equiv") or bool(_CALLED_A_DEFINITION.search(formula.lead[-60:]))
