"""Uses of declared functions and of definitions, with their arguments."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import sympy

from ...language import nodes
from ...language.definitions import Definition, Use
from ...language.lowering import write_out
from ...language.names import Apply, Array, Entry, Function
from ...language.parameters import free_real
from ..vocabulary import SEPARATORS
from . import averages, factors, inputs, points, tensors
from .atoms import BRACKETS, Cursor, TexAtom, compact, find, split
from .choices import Fork
from .idle_parameters import refuse_other_values
from .indexing import indexed, is_transpose, juxtaposed, slots, split_indices
from .naming import Head, raised_label
from .tensors import ArrayValue, Value
from .usage import WELL_KNOWN, holds_arguments, is_needless, is_operator, neighbours, starts_as_factor

if TYPE_CHECKING:
    from .reader import Reader


def with_powers(reader: Reader, value: Value, name: TexAtom, bracket: TexAtom) -> Value:
    """`f^2(x)` and `f(x)^2` are both the square of the value."""
    if name.sup and name.sup[0].text in ("-", "("):
        raise name.ambiguous("an inverse or a derivative", "a power", fix="write the power after the argument")
    if name.sup and not name.sup[0].is_digit:
        reader.doubt(name, f"{name} is an iterate or a derivative", "write the power after the argument")
    elif name.sup and (iterate := _iterate(reader, value, name)) is not None:
        return reader.scripted(iterate, bracket)
    return reader.scripted(reader.scripted(value, name.but(primes=0)), bracket)


def _iterate(reader: Reader, value: Any, name: TexAtom) -> sympy.Expr | None:
    """The rival of `f^2(x)` is f(f(x))."""
    is_of_one = isinstance(value, Apply) or (isinstance(value, Use) and len(value.arguments) == 1)
    count = compact(name.sup)
    if not (is_of_one and count in ("2", "3", "4", "5")) or name.primes:
        return None
    if not reader.choices.departs(Fork(f"{name} is an iterate", "write the power after the argument")):
        return None
    iterate = value
    for _ in range(int(count) - 1):
        is_declared = isinstance(value, Apply)
        iterate = Apply(value.function, 0, iterate, *value.indices) if is_declared else value.definition(iterate)
    return iterate


def application(reader: Reader, cursor: Cursor, function: Function, atom: TexAtom) -> Value:
    if is_operator(atom):
        raise atom.error(f"{atom.bare()} acts on a whole formula, so it cannot be declared as a function; define it")
    if atom.text in WELL_KNOWN and not atom.sub:
        reader.doubt(atom, f"{atom.bare()} has its usual meaning, and is not just any function", "use another letter")
    indices, atom = slots(reader, atom, len(function.declaration.shape))
    if not cursor.at(BRACKETS):
        raise atom.error(f"{function.name} is a function, and needs its argument in brackets")
    bracket, order = cursor.take(), atom.primes
    if not order and (digits := raised_label(atom.sup)) and digits.isdecimal() and len(digits) < 3:
        order, atom = int(digits), atom.but(sup=())
    argument = reader.value(bracket.inside, bracket)
    value = of_each_entry(reader, lambda each: Apply(function, order, each, *indices), argument, bracket)
    return with_powers(reader, value, atom, bracket)


def of_each_entry(reader: Reader, apply: Callable[[sympy.Expr], sympy.Expr], value: Value, atom: TexAtom) -> Value:
    """A function of one number acts on a vector entry by entry. Of a matrix it could mean a power series."""
    is_vector = isinstance(value, ArrayValue) and len(value.shape) == 1
    return tensors.entrywise(apply, value if is_vector else reader.as_number(value, atom))


def with_primes(apply: Callable[[sympy.Expr], sympy.Expr], argument: sympy.Expr, order: int) -> sympy.Expr:
    """The derivative of that order of a function, at the argument."""
    if not order:
        return apply(argument)
    place = sympy.Dummy("u", real=True)
    symbol = argument.array if isinstance(argument, Entry) else argument
    if free_real(argument) is not None and symbol not in apply(place).free_symbols:
        return nodes.Diff(apply(argument), argument, order)
    return nodes.At(nodes.Diff(apply(place), place, order), place, argument)


def use_of(reader: Reader, cursor: Cursor, named: Definition, atom: TexAtom) -> Value:
    head, definition = reader.names.notation.heads.get(named), reader.revised(named)
    idle = reader.names.notation.idle.get(named, set())
    if head and head.lowered and atom.sub:
        changes = _lowered_values(reader, head, atom)
        refuse_other_values(idle, ((name, points.whole_name(value)) for name, value in changes.items()), atom)
        changed = Definition(definition.name, definition.parameters, points.at(definition.body, changes))
        value = _use(reader, cursor, changed, head, atom.but(sub=()))
        return value if changed == definition else tensors.entrywise(write_out, value)
    if named.axes:
        return _defined_array(reader, cursor, ArrayValue(tensors.shape_of(named.axes), definition), atom)
    value = _use(reader, cursor, definition, head, atom)
    if idle and isinstance(value, Use):
        refuse_other_values(idle, zip(definition.parameters, value.arguments, strict=False), atom)
    return value


def _lowered_values(reader: Reader, head: Head, atom: TexAtom) -> dict[sympy.Expr, Value]:
    rows = split_indices(atom.sub, len(head.lowered))
    if rows is None:
        raise atom.error(f"the subscript of {atom.bare()} is {', '.join(each.name for each in head.lowered)} above")
    return {name: reader.value(row, atom) for name, row in zip(head.lowered, rows, strict=True)}


def _use(reader: Reader, cursor: Cursor, definition: Definition, head: Head | None, atom: TexAtom) -> Value:
    bracket = cursor.peek() if cursor.at(BRACKETS) else None
    if head and head.shape and head.arguments and _is_whole(reader, head, atom, bracket):
        return _array_at_arguments(reader, cursor, definition, head, atom)
    if head and head.shape and not head.arguments and not _is_plain_call(atom, bracket):
        return _defined_array(reader, cursor, ArrayValue(head.shape, definition), atom)
    if atom.font == "bold" and not definition.parameters:
        raise atom.error(f"{definition.name} is a number, so it is not bold; give the bold symbol its own name")
    given, rest = slots(reader, atom, _script_count(definition, head, atom, bracket))
    if not (head and head.arguments) and len(given) == len(definition.parameters):
        value, taken = inputs.after_use(reader, cursor, definition(*given), atom)
        return with_powers(reader, value, points.unprimed(rest), taken) if taken else reader.scripted(value, rest)
    if bracket is None or (head and _is_factor(reader, head, atom, bracket)):
        return _bare(reader, definition, head, given, rest)
    cursor.take()
    return _with_bracket(reader, definition, head, given, atom, rest, bracket)


def _is_plain_call(atom: TexAtom, bracket: TexAtom | None) -> bool:
    return bracket is not None and not atom.has_scripts and not atom.font


def _with_bracket(
    reader: Reader,
    definition: Definition,
    head: Head | None,
    given: list[sympy.Expr],
    atom: TexAtom,
    rest: TexAtom,
    bracket: TexAtom,
) -> Value:
    """The bracket holds settings, a formula to average, or arguments."""
    if head and find(bracket.inside, ["="]) is not None and not is_operator(atom):
        own = _bare(reader, definition, head, given, points.unprimed(rest).bare())
        return with_powers(reader, inputs.set_in(reader, own, atom, bracket), rest, bracket)
    if not (given or rest.primes) and (average := averages.applied(reader, definition, atom, bracket)) is not None:
        return with_powers(reader, average, rest, bracket)
    inputs.check_bars(reader, definition, atom, bracket)
    return with_powers(reader, _called(reader, definition, head, given, atom, bracket), rest, bracket)


def _is_whole(reader: Reader, head: Head, atom: TexAtom, bracket: TexAtom | None) -> bool:
    """Whether a vector that has arguments is used with no index."""
    lists_indices = bracket and len(split(bracket.inside, SEPARATORS)) == head.scripts + len(head.arguments)
    is_matrix_power = len(head.shape) == 2 and head.shape[0] == head.shape[1] and compact(atom.sup) in ("-1", "2")
    return not (atom.sub or atom.primes or lists_indices) and (
        is_matrix_power or not atom.sup or is_transpose(reader, atom.sup, tensors.ONES)
    )


def _array_at_arguments(reader: Reader, cursor: Cursor, definition: Definition, head: Head, atom: TexAtom) -> Value:
    if not cursor.at(BRACKETS) or _is_factor(reader, head, atom, cursor.rest[0]):
        return reader.scripted(
            ArrayValue(head.shape, lambda *at: _bare(reader, definition, head, [*at], atom.bare())), atom
        )
    bracket = cursor.take()
    inputs.check_bars(reader, definition, atom, bracket)
    arguments = points.arguments_in(reader, bracket)
    whole = ArrayValue(head.shape, lambda *at: _in_slots(reader, definition, head, [*at], arguments, atom))
    return reader.scripted(reader.scripted(whole, atom), bracket)


def _bare(reader: Reader, definition: Definition, head: Head | None, given: list[sympy.Expr], rest: TexAtom) -> Value:
    if head is None or len(given) != head.scripts:
        return reader.scripted(definition(*given), rest)
    own = [reader.namesake(each) for each in definition.parameters[len(given) :]]
    if len(own) == len(head.arguments) == 1:
        return reader.scripted(with_primes(partial(definition, *given), own[0], rest.primes), rest.but(primes=0))
    return reader.scripted(definition(*given, *own), rest)


def _defined_array(reader: Reader, cursor: Cursor, whole: ArrayValue, atom: TexAtom) -> Value:
    value = indexed(reader, whole, atom)
    if isinstance(value, Use):
        value, bracket = inputs.after_use(reader, cursor, value, atom)
        return reader.scripted(value, bracket) if bracket else value
    factors.before_bracket(reader, cursor, atom, None)
    return value


def _script_count(definition: Definition, head: Head | None, atom: TexAtom, bracket: TexAtom | None) -> int:
    if head:
        return head.scripts if atom.sub or atom.sup else 0
    if not atom.sub:
        return 0
    return min(len(definition.parameters), len(juxtaposed(atom.sub))) if bracket else len(definition.parameters)


def _is_factor(reader: Reader, head: Head, name: TexAtom, bracket: TexAtom) -> bool:
    """After `p(x) = ...`, whether a bracket follows a bare p, as in `p(1-p)`."""
    if not head.arguments or name.primes or holds_arguments(bracket):
        return False
    edit = rf"write \cdot for a product, and {name.bare()} with its argument"
    if any(each.text == name.text and after is None for each, after in neighbours(bracket.inside)):
        return not reader.departs(bracket, f"{bracket.bare()} is the argument of {name}", edit)
    is_seen_bare = reader.names.notation.usage.stands_alone(name) and not is_needless(bracket)
    is_plausible = is_seen_bare or bool(name.sup) or starts_as_factor(bracket)
    return is_plausible and reader.departs(bracket, f"{name}{bracket.bare()} is a product", edit)


def _called(
    reader: Reader, definition: Definition, head: Head | None, given: list[sympy.Expr], name: TexAtom, bracket: TexAtom
) -> Value:
    arguments = points.arguments_in(reader, bracket)
    takes_one_number = len(definition.parameters) == len(given) + 1 and (head is None or len(head.arguments) == 1)
    if takes_one_number and len(arguments) == 1 and isinstance(arguments[0], ArrayValue):
        is_of_a_number = not (head and head.scripts > len(given)) and not definition.body.has(Entry)
        if is_of_a_number:
            apply = partial(with_primes, partial(definition, *given), order=name.primes)
            return of_each_entry(reader, apply, arguments[0], bracket)
    numbers = [each for each in arguments if not isinstance(each, ArrayValue)]
    numbers = numbers[: len(definition.parameters) - len(given)]
    if name.primes and len(arguments) == len(numbers) == 1:
        return with_primes(partial(definition, *given), numbers[0], name.primes)
    points.unprimed(name)
    if head and head.arguments:
        indices = head.scripts - len(given)
        given = given + [reader.as_number(each, bracket) for each in arguments[:indices]]
        return _in_slots(reader, definition, head, given, arguments[indices:], name)
    use = definition(*given, *numbers)
    for number in numbers:
        arguments.remove(number)
    return inputs.at_inputs(reader, use, name, arguments) if arguments else use


def _in_slots(
    reader: Reader, definition: Definition, head: Head, indices: list[sympy.Expr], arguments: list[Value], name: TexAtom
) -> sympy.Expr:
    """Each argument goes where the left side of the definition has its own."""
    if len(arguments) != len(head.arguments):
        raise name.error(f"{definition.name} takes {len(head.arguments)} in its brackets, not {len(arguments)}")
    own = [slot.name for slot in head.arguments]
    written = [getattr(points.whole_name(each), "name", "") for each in arguments]
    if name.text in inputs.LAWS and written != own and sorted(written) == sorted(own):
        reader.doubt(
            name, f"the arguments of {name} say by their names which law this is", "give each law its own name"
        )
    pairs = list(zip(head.arguments, arguments, strict=True))
    vectors = {slot: value for slot, value in pairs if isinstance(slot, Array) and points.whole_name(value) != slot}
    numbers = [reader.as_number(value, name) for slot, value in pairs if not isinstance(slot, Array)]
    if not vectors:
        return definition(*indices, *numbers)
    places = definition.parameters[len(indices) :]
    return points.at(definition(*indices, *places), vectors | dict(zip(places, numbers, strict=True)))
