"""What the prose around a display supposes. It is not assumed, but a failure must survive it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, takewhile

import sympy

from ...language import nodes
from ...language.claims import Chain, Claim
from ...language.definitions import Definition, Use
from ...language.errors import InputError
from ...language.lowering import lower
from ...language.names import Array, Declared, declared_in
from ...language.text import to_text
from ...language.universal import ForAll
from ...language.walk import replaced
from ..source.conventions import narrows_a_sum
from ..source.displays import Display
from ..source.sentences import formulas_in, hypotheses_around, placed_at
from ..source.standing import standing_sentences
from ..source.tokens import Token
from .atoms import Row, TexAtom, compact, find, joined, shown, split, unwrapped, walk
from .choices import Choices, Fork
from .clauses import Clause
from .conditions import conditions, is_for_all
from .layout import layout
from .naming import Names, own_name
from .premises import hypotheses
from .reader import Reader
from .unread_relations import SUPPOSING, may_restrict

Expansion = Callable[[list[Token]], list[Token]]
_MOST_STANDING = 16


def supposed_around(display: Display, expanded: Expansion) -> list[Row]:
    """The relations in its sentence. One inside a bracket or a script, as in `P(h = 1)`, supposes nothing."""
    return relations_in(hypotheses_around(display), expanded)


def with_their_prose(found: list[Clause], display: Display, expanded: Expansion) -> list[Clause]:
    sentences, supposed = standing_sentences(display), supposed_around(display, expanded)
    standing = relations_in(placed_at(display, formulas_in(sentences)), expanded)
    is_narrowed = narrows_a_sum(display, sentences)
    return [
        replace(each, supposed=supposed, standing=standing, sentences=sentences, has_a_worded_range=is_narrowed)
        for each in found
    ]


def relations_in(formulas: Iterable[list[Token]], expanded: Expansion) -> list[Row]:
    rows = []
    for tokens in formulas:
        with suppress(InputError):
            rows.append(layout(expanded(tokens)))
    return [each for row in rows if find(unwrapped(row), SUPPOSING) is not None for each in _equations(row)]


def _equations(row: Row) -> list[Row]:
    """Those of a list such as `W_{ij} = W_{ji}, W_{ii} = 0`. Any other row stays whole."""
    pieces = [each for each in split(tuple(takewhile(lambda atom: not is_for_all(atom), row)), [","]) if each]
    return pieces if pieces[1:] and all(find(piece, ["="]) and piece[0].sub for piece in pieces) else [row]


def from_the_sentence(reader: Reader, formulas: Sequence[Row]) -> list[sympy.Basic]:
    stated = [each for row in formulas for each in _read_or_doubted(reader, row)]
    return stated if stated and _is_meant(reader, formulas) else []


def from_further_off(reader: Reader, clause: Clause, claim: Claim) -> list[sympy.Basic]:
    """What its paragraph, theorem or section supposes of the claim's names, unless a later relation denies it."""
    used, own = set(claim.used), {*map(compact, clause.supposed)}
    latest_first = {compact(row): row for row in reversed(clause.standing)}
    rows = [row for text, row in latest_first.items() if text not in own and used & _names_in(reader, row)]
    if len(rows) > _MOST_STANDING:
        reader.doubt(rows[0][0], "one of the many relations above it is a hypothesis", "state it with `%gs assume`")
    if not 0 < len(rows) <= _MOST_STANDING:
        return []
    later = [each for row in clause.supposed[-_MOST_STANDING:] for each in _read_or_doubted(reader, row)]
    kept: dict[Row, list[sympy.Basic]] = {}
    for row in rows:
        if stated := [each for each in _read_or_doubted(reader, row) if not _is_denied(reader, each, later, claim)]:
            kept[row] = stated
            later += stated
    return [each for stated in kept.values() for each in stated] if kept and _is_meant(reader, [*kept]) else []


def _is_meant(reader: Reader, formulas: Sequence[Row]) -> bool:
    supposed = " and ".join(map(shown, formulas))
    return reader.departs(formulas[0][0], f"the claim is meant only for {supposed}", "add `%gs assume`")


def _read_or_doubted(reader: Reader, row: Row) -> list[sympy.Basic]:
    try:
        stated = [each for each in _supposed(reader, row) if not _repeats_a_definition(each)]
        for each in stated:
            lower(each)  # It refuses what is ill-formed.
        return stated
    except InputError:
        if may_restrict(reader, row):
            reader.doubt(row[0], f"the claim is meant only for {shown(row)}", "state that with `%gs assume`")
        return []


def _names_in(reader: Reader, row: Row) -> set[Declared]:
    """The declared ones, also through definitions."""
    meanings = map(reader.meaning_in_prose, walk(row))
    return {*declared_in(*(each for each in meanings if isinstance(each, Declared | Definition)))}


def _is_denied(reader: Reader, stated: sympy.Basic, later: Sequence[sympy.Basic], claim: Claim) -> bool:
    """As "Suppose first that $x > 0$" is by "Now let $x < 0$"."""
    others = tuple(each for each in later if each.free_symbols == stated.free_symbols)
    if not others or not isinstance(stated, sympy.Rel) or stated.has(nodes.Sum, Use):
        return False
    denial = Chain(stated.args, (nodes.OPPOSITE[nodes.RELATION_NAMES[type(stated)]],))
    with suppress(InputError):
        return reader.names.notation.is_proved(Claim(denial, "denial", others, claim.scope))
    return False


def premises_of(names: Names, clause: Clause, definition: Definition) -> list[sympy.Basic]:
    """What the sentence of a definition supposes of its real arguments and of declared names."""
    reader = Reader(names, Choices(), {each.name: each for each in definition.parameters})
    indices = {each for each in definition.parameters if each.is_integer}
    stated = _inherited(names, [definition.body])
    for row in clause.supposed:
        with suppress(InputError):
            stated += [
                each for each in _supposed(reader, row) if not (each.has(*indices) or _repeats_a_definition(each))
            ]
    return stated


def _inherited(names: Names, parts: Iterable[sympy.Basic]) -> list[sympy.Basic]:
    """The premises of the definitions that stand in the parts, at the arguments that they have there."""
    stated: list[sympy.Basic] = []
    for part in parts if any(names.notation.premises.values()) else ():
        bound = part.atoms(sympy.Dummy) - part.free_symbols
        for use in sorted(part.atoms(Use), key=to_text):
            if (named := names.meanings.get(use.definition.name)) in names.notation.premises:
                arguments = dict(zip(named.parameters, use.arguments, strict=False))
                placed = (replaced(each, arguments) for each in names.notation.premises[named])
                stated += [each for each in placed if bound.isdisjoint(each.free_symbols)]
    return list(dict.fromkeys(stated))


def from_definitions(names: Names, choices: Choices, parts: Iterable[sympy.Basic]) -> list[sympy.Basic]:
    """What the sentences of the definitions in the parts suppose."""
    stated = [each for each in _inherited(names, parts) if each.free_symbols and each not in names.scope.assumptions]
    reading = f"the claim is meant only for {' and '.join(map(to_text, stated))}, as its definitions are"
    return stated if stated and choices.departs(Fork(reading, "add `%gs assume`")) else []


def _supposed(reader: Reader, row: Row) -> Sequence[sympy.Basic]:
    try:
        return conditions(reader, _at_every_index(reader, row))
    except InputError:
        gives_a_value = not any(atom.is_name for atom in walk(split(row, ["="])[-1]))
        if not gives_a_value and any(isinstance(reader.meaning(atom), Definition) for atom in walk(row)):
            raise
        # An equation of matrices, or one with sums.
        letters = (each for atom in walk(row) for each in atom.sub if each.is_name and reader.resolve(each) is None)
        return hypotheses(reader, Clause(list(row)), map(own_name, letters))


def _repeats_a_definition(stated: sympy.Basic) -> bool:
    equation = stated.body if isinstance(stated, ForAll) else stated
    if not (isinstance(equation, sympy.Eq) and isinstance(use := equation.lhs, Use)):
        return False
    meant = replaced(use.definition.body, dict(zip(use.definition.parameters, use.arguments, strict=True)))
    return to_text(meant) == to_text(equation.rhs)


def _at_every_index(reader: Reader, row: Row) -> Row:
    """`W_{ij} = W_{ji}`, with i and j not declared."""
    subscripts = (each for atom in walk(row) if isinstance(reader.meaning(atom), Array) for each in atom.sub)
    letters = {each.text: each for each in subscripts if each.is_name and reader.resolve(each) is None}
    quantified = {atom.text for atom in dropwhile(lambda atom: not is_for_all(atom), row)}
    letters = {text: letter for text, letter in letters.items() if text not in quantified}
    sign, comma, colon = (TexAtom(text, row[0].token) for text in (r"\forall", ",", ":"))
    return (sign, *joined(comma, ((each,) for each in letters.values())), colon, *row) if letters else row
