"""A formula at other values of its variables: `(fg)(0)`, `\\frac{df}{dx}(2x)` and `\\left. f \\right|_{x=0}`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import sympy

from ...language import nodes
from ...language.definitions import Definition, Use
from ...language.errors import InputError
from ...language.lowering import write_out
from ...language.names import Array, Entry, Kind, Variable, declared_in
from ...language.walk import replaced, rewrite
from ..vocabulary import DOTS, EVALUATED, SEPARATORS, SIGNS, SLOPE_SIGNS
from . import factors, tensors
from .atoms import BRACKETS, Cursor, Row, TexAtom, compact, find, shown, split, unwrapped, walk
from .averages import captured, declared_behind
from .cleaning import Gap
from .idle_parameters import refuse_moving
from .naming import own_name
from .slices import WITHOUT
from .tensors import ArrayValue, Value
from .usage import holds_arguments, is_needless, neighbours

if TYPE_CHECKING:
    from .reader import Reader


def arguments_in(reader: Reader, bracket: TexAtom) -> list[Value]:
    return [reader.value(row, bracket) for row in argument_rows(reader, bracket.inside)]


def argument_rows(reader: Reader, row: Row) -> list[Row]:
    """The arguments, where `s_1, \\dots, s_n` and `\\{s_i\\}` are one if they are all of s."""
    rows = split(row, SEPARATORS)
    if not all(rows):
        raise InputError("an argument is missing here")
    while (at := next((at for at, each in enumerate(rows) if compact(each) == DOTS), None)) is not None:
        start = next((place for place in range(at) if _spans(reader, rows[place : at + 2])), None)
        if start is None:
            raise rows[at][0].error("dots between arguments are read only for a whole vector, as in s_1,\\dots,s_n")
        rows[start : at + 2] = [(rows[start][0].but(sub=()),)]
    return [_without_braces(reader, each) for each in rows]


def _spans(reader: Reader, rows: list[Row]) -> bool:
    if not all(len(row) == 1 for row in rows) or not isinstance(vector := reader.meaning(rows[0][0]), Array):
        return False
    entries = [reader.value(row, row[0]) for row in rows if row[0].text != DOTS]
    first, last = vector.declaration.axes[0]
    wanted = [*(first + step for step in range(len(entries) - 1)), last]
    return len(vector.declaration.shape) == 1 and entries == [vector[index] for index in wanted]


def _without_braces(reader: Reader, row: Row) -> Row:
    inside = unwrapped(row, r"\{")
    is_entry = inside is not row and len(inside) == 1 and isinstance(reader.meaning(inside[0]), Array)
    is_any = is_entry and all(each.is_name and reader.resolve(each) is None for each in inside[0].sub)
    return (inside[0].but(sub=()),) if is_any else row


def unprimed(atom: TexAtom) -> TexAtom:
    if atom.primes:
        raise atom.error(f"a prime needs a function of one number, and {atom.bare()} is not defined as one")
    return atom


def left_out(reader: Reader, row: Row) -> Entry | None:
    """The entry that `s_{-i}` or `s_{\\setminus i}` lacks."""
    script = row[0].sub if len(row) == 1 else ()
    if len(script) < 2 or script[0].text not in WITHOUT:
        return None
    entry = reader.scalar((row[0].but(sub=script[1:]),), row[0])
    return entry if isinstance(entry, Entry) and len(entry.indices) == 1 else None


def with_settings(reader: Reader, body: sympy.Expr, bracket: TexAtom) -> sympy.Expr:
    """`E(x_k = 0)`. The other arguments only mention what stays as it is."""
    settings: dict[sympy.Expr, Value] = {}
    for row in argument_rows(reader, bracket.inside):
        name, *values = split(row, ["="])
        rest = left_out(reader, name)
        target = rest.array if rest is not None else whole_name(reader.value(name, bracket))
        symbol = target.array if isinstance(target, Entry) else target
        if len(values) > 1 or (values and rest is not None) or symbol not in body.free_symbols or target in settings:
            raise bracket.error(f"cannot read {shown(row)} as a setting of a variable that the formula reads")
        if values:
            settings[target] = reader.value(values[0], bracket)
    return _set(body, settings)


def _set(body: sympy.Expr, settings: dict[sympy.Expr, Value]) -> sympy.Expr:
    entries = {target: value for target, value in settings.items() if isinstance(target, Entry)}
    if not entries:
        return at(body, settings)
    changed = {target.array if target in entries else target for target in settings}
    if len(settings) > 1 and any(tensors.sample(value).has(*changed) for value in settings.values()):
        raise InputError("cannot tell which of these values go in first; set them one at a time")
    for entry, value in entries.items():
        tensors.common_shape([entry, value])
        body = nodes.At(body, entry, value)
    return at(body, {name: value for name, value in settings.items() if name not in entries})


def with_bars_covering(reader: Reader, row: Row) -> Row:
    """The row with each `\\big|_{h=0}` around what it covers: by custom, the last derivative or the one factor."""
    while (bar := next((at for at, atom in enumerate(row) if atom.text == r"\mid" and atom.sub), None)) is not None:
        term = max((at + 1 for at in range(bar) if row[at].text in SIGNS), default=0)
        derivatives = [at for at in range(term, bar) if _starts_a_derivative(row[at])]
        is_one = bar - term == 1 or (bar - term == 2 and row[term].is_name and row[term + 1].text in BRACKETS)
        if not (is_one or len(derivatives) == 1):
            raise row[bar].error(r"say what this bar covers, as in \left. f \right|_{x=0}")
        start = term if is_one else derivatives[0]
        for wider in sorted({0, term} - {start}, reverse=True):
            if shown(row[:start]) != "-" and reader.departs(row[wider], "the bar covers this too", r"write \left."):
                start = wider
        row = (*row[:start], row[bar].but(text=EVALUATED, parts=(row[start:bar],), gap=Gap.THIN), *row[bar + 1 :])
    return row


def _starts_a_derivative(atom: TexAtom) -> bool:
    is_fraction = atom.text == r"\frac" and all(part and part[0].text in ("d", r"\partial") for part in atom.parts)
    return is_fraction or (atom.text in SLOPE_SIGNS and bool(atom.sub))


def whole_name(value: Value) -> Any:
    """The number itself, or the declared array if the value is just that."""
    if not isinstance(value, ArrayValue):
        return value
    indices = tensors.new_indices(len(value.shape))
    entry = value.entry(*indices)
    return entry.array if isinstance(entry, Entry) and list(entry.indices) == indices else None


def at(body: sympy.Expr, points: Mapping[sympy.Expr, Value]) -> sympy.Expr:
    """The body with all the names changed at once, inside its definitions too."""
    changes = {name: point for name, point in points.items() if whole_name(point) != name}
    if not changes:
        return body
    for name, point in changes.items():
        _require_fit(body, name, point)
    vectors = {name: point for name, point in changes.items() if isinstance(point, ArrayValue)}
    places = {name: sympy.Dummy(name.name, real=True) for name in changes if name not in vectors}
    hidden = {each: place for name, place in places.items() for each in declared_behind(name, body)}
    body = _with_vectors(replaced(write_out(body), places | hidden), vectors)
    for name, place in places.items():
        point = tensors.sample(changes[name])
        if any(binder.array in point.free_symbols for binder in body.atoms(nodes.OverVector)):
            raise InputError(f"cannot put this in for {name.name}: the formula sums over one of its names")
        body = nodes.At(body, place, point) if body.has(nodes.Diff) else nodes.substitute(body, {place: point})
    return body


def _require_fit(body: sympy.Expr, name: sympy.Expr, point: Value) -> None:
    declarations = [each.declaration for each in declared_in(body)]
    limits = [limit for each in declarations for limit in (*each.shape, *(end for _, end in each.bounds))]
    if not isinstance(name, sympy.Symbol) or name in declared_in(*limits):
        raise InputError(f"cannot give {name} another value here; define the formula with its arguments")
    slot = tensors.whole(name)
    tensors.common_shape([slot, point])


def _with_vectors(root: sympy.Basic, changes: dict[Array, ArrayValue]) -> sympy.Basic:
    def change(node: sympy.Basic) -> sympy.Basic | None:
        if not node.free_symbols.intersection(changes):
            return node
        if isinstance(node, nodes.OverVector) and node.is_whole and node.array in changes:
            return _with_vectors(node, {array: vector for array, vector in changes.items() if array != node.array})
        if isinstance(node, nodes.OverVector | nodes.Diff):
            held = node.symbol if isinstance(node, nodes.Diff) else node.array
            if held in changes or any(held in tensors.sample(vector).free_symbols for vector in changes.values()):
                raise InputError(f"cannot put another vector in here: the formula sums or differentiates over {held}")
        if isinstance(node, Entry) and node.array in changes:
            return changes[node.array].entry(*(_with_vectors(index, changes) for index in node.indices))
        return None

    return rewrite(root, before=change)


def bare_variables(reader: Reader, row: Row) -> list[sympy.Expr]:
    """The variables of the defined functions that stand in the row without their arguments."""
    found: list[list[sympy.Expr]] = []
    for atom, bracket in neighbours(row):
        meaning = reader.meaning(atom) if bracket is None else None
        head = reader.names.notation.heads.get(meaning) if isinstance(meaning, Definition) else None
        if head and head.arguments:
            found.append([each if isinstance(each, Array) else reader.namesake(each) for each in head.arguments])
    return max(found, key=len, default=[])


def with_argument(reader: Reader, cursor: Cursor, value: Value, atom: TexAtom, by: Sequence[sympy.Expr] = ()) -> Value:
    """What a bracket or a fraction holds, at the argument that follows it, if that is no factor.

    `by` are the variables of a derivative, which are what an argument sets where the definitions name none.
    """
    bracket = cursor.peek()
    if not (bracket and (bracket.text == "(" or (bracket.text == "[" and holds_arguments(bracket)))):
        return value
    if bracket.gap > Gap.SOURCE and find(bracket.inside[1:], SIGNS) is not None:
        return value
    variables = bare_variables(reader, (atom,)) or list(dict.fromkeys(by))
    if not variables:
        if holds_arguments(bracket) and tensors.sample(value).has(Use):
            raise bracket.ambiguous(f"the value at {shown(bracket.inside)}", "a product", fix=r"write \cdot")
        if factors.is_timed(bracket) and (is_needless(bracket.bare()) or _is_step_after(atom, bracket)):
            factors.doubt_product(reader, atom, bracket)
        return value
    if bare_variables(reader, bracket.inside) or not _is_argument(reader, bracket):
        return value
    points = _paired(value, variables, arguments_in(reader, cursor.take()))
    return reader.scripted(tensors.entrywise(partial(at, points=points), value), bracket)


def _is_step_after(atom: TexAtom, bracket: TexAtom) -> bool:
    """`(s_i s_j)(t+1)`, but not `(t-1)(t+1)`."""
    return factors.is_shifted(bracket) and any(each.sub for each in walk((atom,)))


def _is_argument(reader: Reader, bracket: TexAtom) -> bool:
    if holds_arguments(bracket):
        return True
    edit = r"write \cdot for a product, or \left. ... \right|_{x=...} for a value"
    if is_needless(bracket):
        return not reader.departs(bracket, f"{bracket} is a factor", edit)
    return reader.departs(bracket, f"{bracket.bare()} is the argument of what stands before it", edit)


def _paired(value: Value, variables: list[sympy.Expr], arguments: list[Value]) -> dict[sympy.Expr, Value]:
    if len(variables) == len(arguments) == 1 and isinstance(variables[0], Entry):
        variables = [variables[0].array] if isinstance(arguments[0], ArrayValue) else variables
    inputs = {name for name in declared_in(tensors.sample(value)) if not name.is_integer}
    is_another_input = any(whole_name(each) in inputs.difference(variables) for each in arguments)
    if len(variables) != len(arguments) or is_another_input:
        raise InputError("cannot tell which variable each of these arguments sets; define the formula with them")
    return dict(zip(variables, arguments, strict=True))


def evaluated(reader: Reader, atom: TexAtom) -> Value:
    """`\\left. f \\right|_{x=0}`."""
    settings = [split(part, ["="]) for part in split(atom.sub, [","])]
    if atom.sup or atom.primes or not all(len(sides) == 2 and len(sides[0]) == 1 for sides in settings):
        raise atom.error("a value at a point is read only with each name set, as in |_{x=0}")
    body_reader, points = reader, {}
    for (name,), row in settings:
        match = reader.resolve(name)
        variable = match.meaning if match and not match.rest.has_scripts else None
        if match is None:
            variable = sympy.Dummy(own_name(name), real=True)
            body_reader = body_reader.binding({variable.name: variable})
        elif isinstance(match.meaning, Array):
            variable = whole_name(reader.value((name,), name))
        if not isinstance(variable, Variable | sympy.Dummy | Array | Entry):
            raise name.error(f"only a variable or an entry can be set here, and {name} is not one")
        points[variable] = reader.value(row, name) if isinstance(variable, Array) else reader.scalar(row, name)
    body = body_reader.value(atom.inside, atom)
    refuse_moving(reader.names.notation.idle, tensors.sample(body), points, atom)
    body = tensors.entrywise(partial(captured, symbols={each: each for each in points if each.is_Dummy}), body)
    (variable, point), *others = points.items()
    if any(isinstance(each, Array | Entry) for each in points):
        return tensors.entrywise(partial(_set, settings=points), body)
    if others or variable.is_integer or (isinstance(variable, Variable) and variable.declaration.kind is not Kind.REAL):
        return tensors.entrywise(partial(at, points=points), body)
    return tensors.entrywise(lambda entry: nodes.At(entry, variable, point), body)
