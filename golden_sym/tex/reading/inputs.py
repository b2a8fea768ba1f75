"""Arguments after a name that was defined without them, as in `E(\\mathbf s)` and `D(q, p)` after `%gs D := ...`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import sympy

from ...language.definitions import Definition
from ...language.errors import InputError
from ...language.lowering import write_out
from ...language.names import STATE_VALUES, Array, Declared, Function, Variable, declared_in
from ..vocabulary import SEPARATORS, SIGNS, SLOPE_SIGNS
from . import factors, points
from .atoms import BRACKETS, Cursor, Row, TexAtom, find, split
from .choices import Fork
from .tensors import Value

if TYPE_CHECKING:
    from .reader import Reader

Order = tuple[Declared, ...]
LAWS = ("p", "P", "q", "Q", "Pr", r"\pi", r"\rho")
_NEED_BRACKETS = (*SIGNS, r"\sum", r"\prod", r"\int", *SLOPE_SIGNS)
_FIX = "define it in a display, with its arguments"


def _inputs(definition: Definition) -> list[Declared]:
    """The numbers and arrays that the definition reads, in the order in which they first stand in it."""
    parts = sympy.preorder_traversal(write_out(definition.body))
    return list(dict.fromkeys(part for part in parts if isinstance(part, Variable | Array)))


def after_use(reader: Reader, cursor: Cursor, use: sympy.Expr, name: TexAtom) -> tuple[sympy.Expr, TexAtom | None]:
    """A use that needs nothing more, with the bracket after it unless that is a factor."""
    if not cursor.at(BRACKETS):
        return use, None
    bracket, definition = cursor.rest[0], use.definition
    numbers = [each for each in _inputs(definition) if isinstance(each, Variable) and not each.is_integer]
    if find(bracket.inside, ["="]) is not None:
        return set_in(reader, use, name, cursor.take()), bracket
    if _lists_inputs(reader, bracket, definition):
        check_bars(reader, definition, name, cursor.take())
        return at_inputs(reader, use, name, points.arguments_in(reader, bracket)), bracket
    # Z(N+1) may be Z at another size, which cannot be put in.
    sizes = {
        each for each in declared_in(write_out(definition.body)) if each.is_integer and not each.declaration.states
    }
    if sizes and factors.is_shifted(bracket) and reader.is_integer(bracket.inside[0]):
        factors.doubt_product(reader, name, bracket)
    if len(numbers) == 1 and not factors.is_timed(bracket):
        if reader.departs(bracket, f"{bracket.bare()} is the argument of {name}", rf"{_FIX}, or write \cdot"):
            return points.at(use, {numbers[0]: reader.scalar(bracket.inside, cursor.take())}), bracket
    elif factors.is_timed(bracket) or reader.names.notation.usage.takes_arguments(name):
        factors.doubt_product(reader, name, bracket)
    return use, None


def set_in(reader: Reader, use: sympy.Expr, name: TexAtom, bracket: TexAtom) -> sympy.Expr:
    """`E(x_k = 0)`. After the letter of a law it would be an event."""
    if name.text in LAWS:
        raise bracket.error(f"to read this as an event, {name.bare()} must be a law that is shown to sum to 1")
    return points.with_settings(reader, use, bracket)


def _lists_inputs(reader: Reader, bracket: TexAtom, definition: Definition) -> bool:
    inside = bracket.inside
    if find(inside, SEPARATORS) is not None:
        return True
    inputs = {symbol for symbol in definition.free_symbols if not symbol.is_integer}
    only = reader.resolve(inside[0]) if len(inside) == 1 else None
    is_input = only and (isinstance(only.meaning, Array) or _input_for(reader, only.meaning, list(inputs)) in inputs)
    if only and is_input and not only.rest.has_scripts:
        return True
    matches = [match for atom in inside if (match := reader.resolve(atom)) and not match.rest.sub]
    needs_no_bracket = not bracket.has_scripts and find(inside[1:], _NEED_BRACKETS) is None
    if needs_no_bracket or any(match.meaning in inputs for match in matches):
        raise bracket.ambiguous(f"{definition.name} at an argument", "a product", fix=rf"{_FIX}, or write \cdot")
    return False


def at_inputs(reader: Reader, use: sympy.Expr, name: TexAtom, arguments: Sequence[Value]) -> sympy.Expr:
    """The use with the arguments in the places of its inputs. A name has one order of inputs in a whole paper."""
    notation, definition = reader.names.notation, use.definition
    inputs = _inputs(definition)
    listed = tuple(_input_for(reader, each, inputs) for each in map(points.whole_name, arguments))
    is_listing = len(set(listed)) == len(listed) and set(listed) <= set(inputs)
    key = reader.names.meanings[definition.name], len(arguments)
    if key not in notation.orders:
        notation.orders[key] = _orders(reader, definition, listed if is_listing else _repeated(definition, listed))
    order, *rivals = notation.orders[key]
    if is_listing and set(listed) != set(order):
        raise InputError(f"{definition.name} has had other names in these places above; {_FIX}")
    for rival in rivals:
        written = f"{definition.name}({', '.join(each.name for each in rival)})"
        if reader.choices.departs(Fork(f"{written} is {definition.name} as it was defined", _FIX)):
            order = rival
            break
    if name.text in LAWS:
        _check_marginal(reader, name, [each for each in inputs if each not in order])
    if any(each.has(*order) for each in use.arguments) and listed != order:
        raise InputError(f"cannot tell which of these arguments go in first; {_FIX}")
    return points.at(use, dict(zip(order, arguments, strict=True)))


def _input_for(reader: Reader, argument: Any, inputs: Sequence[Declared]) -> Any:
    """`s'` is another value of s, and a bound x one of the declared x."""
    if argument in inputs or not isinstance(argument, sympy.Symbol):
        return argument
    namesake = reader.names.meanings.get(re.sub("(_?prime)+$", "", argument.name))
    return namesake if namesake in inputs else argument


def _sort(name: Declared) -> tuple[object, ...]:
    return name.declaration.shape, name.declaration.kind


def _repeated(definition: Definition, listed: Order) -> Order:
    """The places of `K(x, x)`, if K has just as many inputs like x."""
    inputs = _inputs(definition)
    if set(listed) <= set(inputs):
        alike = [each for each in inputs if _sort(each) in map(_sort, listed)]
        if sorted(map(str, map(_sort, alike))) == sorted(map(str, map(_sort, listed))):
            return _rearranged(listed, alike)
    raise InputError(f"{definition.name} is not defined in terms of these arguments; {_FIX}")


def _rearranged(listed: Order, sequence: Sequence[Declared]) -> Order:
    """The list with the names of each sort in the order of the sequence."""
    queues = {sort: iter([name for name in sequence if _sort(name) == sort]) for sort in map(_sort, listed)}
    return tuple(next(queues[_sort(each)]) for each in listed)


def _orders(reader: Reader, definition: Definition, listed: Order) -> list[Order]:
    """The orders that the inputs may have, the customary one first: that of the declarations or of the formula."""
    as_written = [each for each in _inputs(definition) if each in listed]
    declarations = reader.names.scope.declarations
    natural = [_rearranged(listed, sorted(as_written, key=declarations.index)), _rearranged(listed, as_written)]
    orders = [listed, *natural] if listed in natural else [*natural, listed]
    if len(listed) == 1 and isinstance(listed[0], Variable):  # Z(L) may be Z(K) at K = L.
        orders += [(each,) for each in _inputs(definition) if _sort(each) == _sort(listed[0])]
    return list(dict.fromkeys(orders))


def _check_marginal(reader: Reader, law: TexAtom, omitted: list[Declared]) -> None:
    """`p(x)` is not `p(x, y)`."""
    elsewhere = [atom for row in reader.names.notation.usage.argument_lists(law) for atom in split(row, [";"])[0]]
    for name in omitted:
        if any(reader.meaning(atom) == name for atom in elsewhere):
            raise law.ambiguous(f"{law} as defined", f"its sum over {name.name}", fix="give each its own name")
        if name.declaration.kind in STATE_VALUES and len(name.declaration.shape) < 2:
            reader.doubt(law, f"{law} is summed over {name.name}", _FIX)


def separators(reader: Reader, row: Row) -> tuple[str, ...]:
    """The signs between the arguments, without the commas of `s_1, \\dots, s_n`."""
    signs = [atom.text for atom in row if atom.text in SEPARATORS[1:]]
    counts = [len(points.argument_rows(reader, group)) for group in split(row, SEPARATORS[1:])]
    return tuple(mark for count, sign in zip(counts, [*signs, ""], strict=True) for mark in (*"," * (count - 1), sign))[
        :-1
    ]


def _groups(marks: Sequence[str]) -> dict[int, str]:
    return {position: mark for position, mark in enumerate(marks) if mark != ","}


def check_bars(reader: Reader, definition: Definition | Function, name: TexAtom, bracket: TexAtom) -> None:
    """A bar or a semicolon must stand where the definition has it, or else where the first use has it."""
    notation, marks = reader.names.notation, separators(reader, bracket.inside)
    named = reader.names.meanings[definition.name]
    head = notation.heads.get(named)
    is_stated = head is not None and bool(head.arguments)
    usual = head.separators if head and is_stated else notation.separators.setdefault((named, len(marks)), marks)
    if _groups(marks) != _groups(usual):
        raise bracket.error(f"{definition.name} has its arguments parted otherwise above; give this its own name")
    if r"\mid" in marks and name.text in LAWS and not is_stated:
        given = [points.whole_name(each) for each in points.arguments_in(reader, bracket)][marks.index(r"\mid") + 1 :]
        arrays = [each.args[0] if each is not None and each.args else each for each in given]
        if any(isinstance(each, Declared) and each.declaration.kind in STATE_VALUES for each in arrays):
            raise bracket.ambiguous(f"{name} as defined", "a conditional law that is made from it", fix=_FIX)
        reader.doubt(bracket, f"{name}{bracket.bare()} is a conditional law that is made from {name}", _FIX)
