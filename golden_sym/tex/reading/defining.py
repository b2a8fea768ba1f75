"""A display that defines a name."""

from __future__ import annotations

from contextlib import suppress

import sympy

from ...language import nodes
from ...language.definitions import Definition
from ...language.errors import InputError
from ...language.names import Array, Variable
from ...language.walk import replaced
from ..vocabulary import AVERAGE, DOTS, RELATIONS
from . import tensors
from .atoms import Cursor, Row, TexAtom, compact, find, split, walk
from .averages import captured
from .axes import axes_of, matched_lengths
from .choices import Choices, readings
from .clauses import EQUALS, LINKS, Clause
from .idle_parameters import idle_in
from .inputs import separators
from .left_sides import ANY_FORMULA, LeftSide, left_side
from .naming import Head, Names, own_name, spellings
from .probabilities import by_name
from .prose_meanings import doubt_notation
from .reader import Reader
from .remarks import assumed
from .restrictions import within_its_range
from .shadows import doubt_shadows
from .statements import doubt_conditional_divergences, side
from .suppositions import premises_of
from .tensors import ArrayValue, Value


def define(names: Names, clause: Clause) -> Row:
    """Carry out a defining clause. What is left of a chain `Z = A = B` is the claim `A = B`."""
    row, scope, notation = tuple(clause.atoms), names.scope, names.notation
    at, formula = _formula(row)
    if _follows_from_a_law(names, row[:at]):
        return (*row[:at], row[at].but(text="="), *row[at + 1 :])
    is_chain = at + 1 + len(formula) < len(row)
    left, formula = left_side(row[:at], formula, names)
    _refuse_conditions(clause)
    if left.name in scope.names.maps[0]:
        # Later claims mean the new definition, so they must not be checked against the old meaning.
        notation.disputed.add(scope.names[left.name])
        raise row[0].error(f"{left.name} is already declared or defined; drop that, or start a `%gs section`")
    found = readings(lambda choices: _definition(Reader(names, choices), clause, left, formula, row[at]))
    (definition, head), choices = found[0]
    notation.premises[definition] = premises_of(names, clause, definition)
    scope.define(left.name, definition.parameters, definition.body)
    notation.heads[definition] = head
    notation.idle[definition] = idle_in(definition, head)
    if choices.met or choices.doubts:
        notation.variants[definition] = [each._replace(meaning=each.meaning[0]) for each in found]
    return row[at + 1 :] if is_chain else ()


def note_replacement(names: Names, unmarked: Clause) -> None:
    row = tuple(unmarked.atoms)
    with suppress(InputError):
        at, formula = _formula(row)
        if isinstance(meaning := names.meanings.get(left_side(row[:at], formula, names)[0].name), Definition):
            names.notation.replacements[meaning] = row[0].token


def _follows_from_a_law(names: Names, left: Row) -> bool:
    """Once `P(v, h)` is defined, `P(v) = ...` can only be a claim."""
    if len(left) != 2 or not left[0].is_name or not isinstance(names.scope.names.maps[0].get(left[0].text), Definition):
        return False
    reader = Reader(names, Choices())
    match = reader.resolve(left[0])
    return match is not None and by_name(reader, Cursor(left[1:], left[0]), match) is not None


def defined_name(clause: Clause, names: Names | None = None) -> str | None:
    row = tuple(clause.atoms)
    try:
        at, formula = _formula(row)
        return left_side(row[:at], formula, names)[0].name
    except InputError:
        return spellings(row[0].bare())[0] if row[0].is_name else None


def _formula(row: Row) -> tuple[int, Row]:
    at = find(row, LINKS)
    if not at or row[at].text not in EQUALS:
        raise row[0].error("a definition is written NAME = formula")
    rest = row[at + 1 :]
    return at, rest[: find(rest, LINKS)]


def _refuse_conditions(clause: Clause) -> None:
    for condition in clause.conditions:
        signs = {atom.text for atom in walk(condition)}
        restricting = RELATIONS.keys() - {"="} if DOTS in signs else RELATIONS.keys()
        if not signs.isdisjoint(restricting):
            raise condition[0].error("a definition cannot have a condition; write it with \\delta, or move it out")


def _definition(reader: Reader, clause: Clause, left: LeftSide, formula: Row, sign: TexAtom) -> tuple[Definition, Head]:
    doubt_notation(reader, clause)
    first = clause.atoms[0]
    parameters, arguments = _parameters(reader, left)
    body = _body(reader, clause, left, formula, sign, parameters)
    indices = [parameters[own_name(atom)] for atom in left.scripts]
    own_shape = body.shape if isinstance(body, ArrayValue) else ()
    entries = tensors.new_indices(len(own_shape))
    body = body.entry(*entries) if isinstance(body, ArrayValue) else body
    if not parameters:
        doubt_conditional_divergences(reader, [body])
        doubt_shadows(reader, [body], first)
    with reader.at(first):
        body = captured(body, {reader.names.meanings.get(spelling): symbol for spelling, symbol in parameters.items()})
        body = _in_its_parameters(body, left, parameters)
        axes = [axes_of(index, body).lengths or matched_lengths(index, body) for index in indices]
        if indices[1:] and not any(axes) and not clause.conditions:
            axes = [_declared_length(reader, index) for index in indices]
        lengths = tuple(each[0] if len(each) == 1 else None for each in axes)
        shape = lengths + own_shape if own_shape or None not in lengths or (left.shifts and any(axes)) else ()
        ordered = list(dict.fromkeys([*indices, *entries, *parameters.values()]))
        definition = reader.names.scope.section().define(left.name, ordered, body)
    marks = separators(reader, clause.atoms[clause.atoms.index(sign) - 1].inside) if len(left.bracket) > 1 else ()
    arguments = tuple(each if isinstance(each, Array) else parameters[each.name] for each in arguments)
    return definition, Head(len(indices) + len(entries), arguments, shape, marks, left.lowered)


def _declared_length(reader: Reader, index: sympy.Dummy) -> list[tensors.Length]:
    """Of a matrix that reads no array, as in `Q_{ab} = q + (1 - q)\\delta_{ab}`."""
    name = reader.names.meanings.get(index.name)
    return (
        [*tensors.shape_of([name.declaration.states])] if isinstance(name, Variable) and name.declaration.states else []
    )


def _body(
    reader: Reader, clause: Clause, left: LeftSide, formula: Row, sign: TexAtom, parameters: dict[str, sympy.Dummy]
) -> Value:
    """What the formula means, if that fits the left side."""
    first = clause.atoms[0]
    inner = reader.binding(parameters)
    if any(assumed(inner, remark) for remark in clause.remarks if len(split(tuple(clause.atoms), LINKS)) == 2):
        reader.doubt(first, f"{left.name} is defined only under the condition in its remark", "drop the remark")
    body = within_its_range(inner, clause, left.name, parameters, side(inner, formula, sign))
    if isinstance(body, nodes.Integral) and any(own_name(each) in parameters for each in reader.without_limits[:1]):
        raise first.ambiguous("an antiderivative", "an integral over all values", fix="write both limits")
    if isinstance(body, ArrayValue) and (body.is_row or None in body.shape):
        raise first.error(f"define {left.name} by its entries")
    if first.font == "bold" and not (left.scripts or isinstance(body, ArrayValue)):
        raise first.error(f"{left.name} is bold, but its formula is a number")
    return body


def _in_its_parameters(body: sympy.Expr, left: LeftSide, parameters: dict[str, sympy.Dummy]) -> sympy.Expr:
    """The body, once each parameter stands for all that is written in its place: for l + 1, or for a square."""
    changes = {parameters[name]: nodes.add(parameters[name], -shift) for name, shift in left.shifts}
    for atom in left.bracket:
        if _is_squared(atom):
            root = parameters[own_name(atom.but(sup=()))]
            square = parameters[root.name] = sympy.Dummy(f"{root.name}_squared")
            changes |= {nodes.power(root, 2): square, root: nodes.call("sqrt", square)}
    return replaced(body, changes) if changes else body


def _is_squared(atom: TexAtom) -> bool:
    return compact(atom.sup) == "2"


def _parameters(reader: Reader, left: LeftSide) -> tuple[dict[str, sympy.Dummy], tuple[sympy.Symbol, ...]]:
    """The parameters by name, and what stands in the bracket: a parameter, or a declared array."""
    parameters: dict[str, sympy.Dummy] = {}
    arguments: list[sympy.Symbol] = []
    for atom in [*left.scripts, *left.bracket]:
        match, is_script = reader.resolve(atom), atom in left.scripts
        if match and left.name.startswith(AVERAGE):
            raise atom.error(ANY_FORMULA)
        if not is_script and match and isinstance(match.meaning, Array) and not match.rest.has_scripts:
            arguments.append(match.meaning)
            continue
        if (spelling := own_name(atom.but(sup=()) if _is_squared(atom) else atom)) in parameters:
            raise atom.error(f"{left.name} has two parameters of one name")
        parameters[spelling] = sympy.Dummy(spelling, integer=True if is_script else None)
        if not is_script:
            arguments.append(parameters[spelling])
    return parameters, tuple(arguments)
