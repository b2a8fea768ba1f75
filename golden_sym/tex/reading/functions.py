"""Built-in functions, with and without brackets, and the signs that enclose one: roots, bars, floors."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from itertools import takewhile
from typing import TYPE_CHECKING

import sympy

from ...language import nodes
from ...language.names import Array, Function, Kind, Variable, declared_in
from ...language.signature import OPERATIONS
from ..source.conventions import BASE_TWO, ONE_AT_ZERO, says
from ..vocabulary import DOTS, LETTER_COMMANDS, RELATIONS, SIGNS, TIMES
from . import cases, matrices, points, reach, states, tensors
from .atoms import BRACKETS, Cursor, Row, TexAtom, compact, find, shown, split
from .calls import of_each_entry, with_primes
from .choices import Fork
from .cleaning import Gap
from .layout import as_word
from .tensors import ArrayValue, Value

if TYPE_CHECKING:
    from .reader import Reader

_WORDS = {
    word: operation.name
    for operation in OPERATIONS.values()
    for word in (operation.name, *operation.synonyms, *operation.latex_synonyms)
    if "#" not in operation.latex or operation.name in ("abs", "floor")
}
_SPELLINGS = {
    **_WORDS,
    **{"tr": "trace", "trace": "trace"},
    **{name: name for name in ("sech", "csch", "coth", "sec", "csc", "cot", "logit", "sqrt", "relu", "det", "diag")},
    **{f"{arc}{name}": f"a{name}" for name in ("sinh", "cosh", "coth") for arc in ("a", "ar", "arc")},
    "erfc": "erfc",
}
_NOT_READ = ("var", "Var", "cov", "Cov", "lim", "arg", "mod", "const", "softmax", "sup", "inf", "Pr", "KL")
_OF_A_MATRIX: dict[str, Callable[[Value], Value]] = {
    "trace": tensors.trace,
    "det": matrices.determinant,
    "diag": matrices.diagonal,
}
_LONGEST_WORD = 8
_DECIMAL = Fork("logarithms are to base 10", r"write \ln or \log_{10}")
_OF_AN_ENERGY = ("exp", "sinh", "cosh", "tanh", "sech", "csch", "coth")
_ODD = ("sinh", "tanh", "atanh", "sin", "tan")
_QUOTIENTS = {
    **{"sech": (None, "cosh"), "csch": (None, "sinh"), "coth": ("cosh", "sinh")},
    **{"sec": (None, "cos"), "csc": (None, "sin"), "cot": ("cos", "sin")},
}
_COMMANDS = {
    **{operation.latex: operation.name for operation in OPERATIONS.values()},
    **{f"\\{word}": _SPELLINGS[word] for word in ("ln", "det", "sec", "csc", "cot", "coth")},
}


def is_builtin_word(word: str) -> bool:
    return word.lower() in _SPELLINGS


def builtin_name(reader: Reader, atom: TexAtom | None) -> str | None:
    if atom is None or atom.accent:
        return None
    if atom.text[0] == "\\" and atom.is_name and (atom.sub or atom.font or reader.resolve(atom)):
        return None
    if atom.text[0] == "\\":
        return _COMMANDS.get(atom.text)
    return _SPELLINGS.get(atom.text.lower()) if atom.is_upright and not reader.knows(atom.text) else None


def read(reader: Reader, cursor: Cursor, atom: TexAtom) -> Value | None:
    if atom.text in (r"\sqrt", r"\binom", "|", r"\|", r"\lfloor", r"\lceil"):
        return points.with_argument(reader, cursor, _enclosing(reader, cursor.take()), atom)
    if (
        atom.text in "1I"
        and atom.font in ("bold", "bb")
        and (indicator := cases.indicator(reader, cursor, atom)) is not None
    ):
        return indicator
    name = builtin_name(reader, atom)
    if name is None or (atom.text[1:] in LETTER_COMMANDS and not _after_next(cursor).at(BRACKETS)):
        return None
    cursor.take()
    if name in OPERATIONS and OPERATIONS[name].arity > 1:
        return _of_several(reader, cursor, atom, name)
    if name in ("sinh", "cosh", "tanh", "coth") and compact(atom.sup) == "-1":
        if not reader.departs(atom, f"{atom} is one over {name}", rf"write \frac, or \operatorname{{ar{name}}}"):
            name, atom = f"a{name}", atom.but(sup=())
    elif compact(atom.sup) == "-1" or compact(atom.sup).startswith("("):
        raise atom.ambiguous("an inverse or a derivative", "a power", fix="write the power after a bracket")
    return _applied(reader, cursor, atom, name)


def joined_word(reader: Reader, cursor: Cursor) -> TexAtom:
    """The next atom, after italic letters that spell a function, as in `ln(1+x)`, have been made one."""
    run = tuple(takewhile(lambda atom: atom.text.isalpha(), cursor.ahead(_LONGEST_WORD)))
    for length in range(len(run), 1, -1):
        letters, word = run[:length], as_word(run[:length])
        if len(word) > 1:
            continue
        if reader.knows(word[0].text):
            break
        if word[0].text in _NOT_READ:
            reader.doubt(word[0], f"{word[0].text} is one word", "put spaces between the factors")
        if word[0].text in _SPELLINGS and _is_meant_as_word(reader, letters, cursor.peek(length)):
            cursor.row = cursor.row[: cursor.position] + word + cursor.rest[length:]
            break
    return cursor.row[cursor.position]


def _is_meant_as_word(reader: Reader, letters: Row, following: TexAtom | None) -> bool:
    if not all(reader.resolve(letter) or letter.text == "e" for letter in letters):
        return True
    word, edit = "".join(letter.text for letter in letters), "write a backslash, or spaces between the factors"
    if following and (following.text in BRACKETS or following.is_name):
        return not reader.departs(letters[0], f"{word} is a product of letters", edit)
    return reader.departs(letters[0], f"{word} is a function", edit)


def _applied(reader: Reader, cursor: Cursor, atom: TexAtom, name: str) -> Value:
    apply = partial(_call, reader, atom, name)
    if name == "trace" and not cursor.at(BRACKETS):
        return reader.scripted(apply(reader.term(cursor)), atom)
    if name == "diag" and cursor.at(BRACKETS) and find(cursor.rest[0].inside, [","]) is not None:
        return reader.scripted(reader.scripted(apply(matrices.listed(reader, cursor.take(), False)), atom), cursor.near)
    rest = atom.but(primes=0, sub=() if name == "log" else atom.sub)
    if not cursor.at(BRACKETS):
        return reader.scripted(apply(_bare_argument(reader, cursor, atom)), rest)
    if (
        name != "diag"
        and _bracket_may_be_a_factor(reader, cursor, name)
        and reach.runs_on(reader, _after_next(cursor), atom)
    ):
        argument = reader.term(cursor, lambda factors: len(factors) > 1 and reach.ends_early(reader, cursor, atom))
        return reader.scripted(apply(argument), rest)
    return _applied_to_bracket(reader, cursor, atom, name, rest)


def _applied_to_bracket(reader: Reader, cursor: Cursor, atom: TexAtom, name: str, rest: TexAtom) -> Value:
    apply = partial(_call, reader, atom, name)
    bracket = cursor.take()
    argument = reader.value(bracket.inside, bracket)
    if bracket.sup:
        plain, power = bracket.bare(), f"^{{{shown(bracket.sup)}}}"
        if name in ("log", "exp", "trace"):
            error = bracket.ambiguous(f"[{atom}{plain}]{power}", f"{atom}[{plain}{power}]")
            if name == "trace":
                raise error
            reader.refuse_unless_bold(error)
            is_inside = name == "log" and (_is_compound(bracket) or not compact(bracket.sup).isdigit())
        else:
            may_be_inside = name not in _OF_A_MATRIX and _is_compound(bracket)
            is_inside = may_be_inside and reader.departs(bracket, f"this is {atom}[{plain}{power}]", "add brackets")
        if is_inside:
            return reader.scripted(apply(reader.scripted(argument, bracket)), rest)
    if bracket.text == "[" and compact(bracket.inside).isdigit() and cursor.at(["("]):
        raise bracket.ambiguous("a power, as in the physics package", "an argument", fix=f"write {atom}^n")
    if cursor.at(["!"]) and name == "log" and not bracket.has_scripts:
        cursor.take_plain()
        argument = nodes.call("factorial", reader.as_number(argument, bracket))
    return reader.scripted(reader.scripted(apply(argument), rest), bracket)


def _is_compound(bracket: TexAtom) -> bool:
    return find(bracket.inside, (*SIGNS, "/", r"\frac", r"\sum")) is not None


def _after_next(cursor: Cursor) -> Cursor:
    return Cursor(cursor.rest[1:], cursor.near)


def _bracket_may_be_a_factor(reader: Reader, cursor: Cursor, name: str) -> bool:
    """In `\\ln(1+x)(1+y)` and `\\sin(n+1)x`, the argument may go on after its first bracket."""
    first, after = cursor.rest[0], _after_next(cursor)
    if after.term_ends or after.at(("!", DOTS)) or builtin_name(reader, after.rest[0]) not in (None, "cosh", "sinh"):
        return False
    if after.at(BRACKETS) or (name == "log" and after.at(["/"])):
        return len(first.inside) > 1
    return after.rest[0].gap <= Gap.SOURCE and (_is_compound(first) or after.at([r"\pi"]))


def _call(reader: Reader, atom: TexAtom, name: str, value: Value) -> Value:
    if name in _OF_A_MATRIX:
        points.unprimed(atom)
        if name == "trace" and not isinstance(value, ArrayValue):
            return states.traced(reader, value, atom)
        return _OF_A_MATRIX[name](value)
    apply = partial(with_primes, partial(_of_number, reader, atom, name), order=atom.primes)
    return of_each_entry(reader, apply, value, atom)


def _of_number(reader: Reader, atom: TexAtom, name: str, argument: sympy.Expr) -> sympy.Expr:
    if name == "relu":
        return nodes.call("max", argument, 0)
    if name in _QUOTIENTS:
        return nodes.divide(*(nodes.call(part, argument) if part else 1 for part in _QUOTIENTS[name]))
    if name == "erfc":
        return nodes.subtract(1, nodes.call("erf", argument))
    if name in ("asinh", "acosh"):
        root = nodes.call("sqrt", nodes.add(nodes.power(argument, 2), 1 if name == "asinh" else -1))
        return nodes.call("log", nodes.add(argument, root))
    if name == "acoth":
        return nodes.call("atanh", nodes.power(argument, -1))
    if name == "logit":
        return nodes.call("log", nodes.divide(argument, nodes.subtract(1, argument)))
    if name == "log" and atom.sub:
        return nodes.divide(nodes.call("log", argument), nodes.call("log", reader.scalar(atom.sub, atom)))
    if name == "log" and atom.text.removeprefix("\\") == "log":
        return logarithm(reader, argument, atom)
    if name == "sign" and _may_be_one_at_zero(reader, atom):
        return nodes.Cases((1, nodes.compare(argument, ">=", 0)), (-1,))
    return nodes.call(name, argument)


def _may_be_one_at_zero(reader: Reader, atom: TexAtom) -> bool:
    """The paper says so of the sign, or has defined it under another spelling."""
    is_suggested = reader.knows("sgn") or reader.knows("sign") or says(atom.token.source, ONE_AT_ZERO)
    fork = Fork("the sign of 0 is 1", "define it by cases, and spell it so", None, True)
    return is_suggested and reader.choices.departs(fork)


def logarithm(reader: Reader, argument: sympy.Expr, near: TexAtom) -> sympy.Expr:
    """One whose base is not written: natural by custom."""
    natural = nodes.call("log", argument)
    is_stated = says(near.token.source, BASE_TWO)
    if reader.choices.departs(Fork("logarithms are to base 2", r"write \ln or \log_2", None, is_stated)):
        return nodes.divide(natural, nodes.call("log", 2))
    has_tens = any(number and number % 10 == 0 for number in argument.atoms(sympy.Integer))
    may_be_decimal = argument.is_number or has_tens or _DECIMAL in reader.choices.departures
    is_decimal = may_be_decimal and reader.choices.departs(_DECIMAL)
    return nodes.divide(natural, nodes.call("log", 10)) if is_decimal else natural


def _bare_argument(reader: Reader, cursor: Cursor, function: TexAtom) -> Value:
    """One factor, and more only where authors agree on it. What follows could lie inside or outside the function."""
    start, own = cursor.position, builtin_name(reader, function)
    if own == "exp" and cursor.at(["-"]):
        cursor.take()
        with cursor.under_operator():
            term = reader.term(cursor, lambda factors: reach.ends_early(reader, cursor, function))
        return tensors.entrywise(nodes.negate, term)
    if cursor.term_ends:
        raise function.error(f"{function} needs an argument; put one that starts with a sign in brackets")
    with cursor.under_operator():
        factors = _customary_factors(reader, cursor, function)
    if cursor.cut == cursor.position:
        return tensors.multiply(factors)
    if own == "log" and factors == [1] and cursor.at(SIGNS) and reach.runs_on(reader, cursor, function):
        return tensors.add([sympy.S.One, reach.signed_term(reader, cursor)])
    is_alike = builtin_name(reader, cursor.peek(1)) is not None and (
        own != "log" or cursor.rest[1].text == function.text
    )
    if cursor.at(TIMES) and not is_alike and reach.runs_on(reader, cursor, function):
        cursor.take()
        factors.append(reader.term(cursor))
    argument = tensors.multiply(factors)
    # \sin x \cos x is a product, but \ln a \cosh x is often one logarithm.
    following = _following(reader, cursor)
    is_apart = following == own or (following and own != "log" and tensors.sample(argument).free_symbols)
    if is_apart or cursor.term_ends or cursor.at((*TIMES, ",", r"\mid", DOTS, *RELATIONS)):
        return argument
    if _repeats_the_argument(reader, cursor, start):
        if not reach.runs_on(reader, cursor, function):
            return argument
        return tensors.multiply([argument, reader.factor(cursor)])
    first = shown(cursor.row[start : cursor.position])
    more = shown(cursor.rest[: 2 if cursor.at(["/"]) else 1])
    reader.refuse_unless_bold(function.ambiguous(f"{function}({first} {more} ...)", f"{function}({first}) {more} ..."))
    if _is_a_weight(cursor, own):
        return argument
    divisor = cursor.take() if cursor.at(["/"]) else None
    rest = reader.term(cursor, lambda _: builtin_name(reader, cursor.peek()) == own or _is_a_weight(cursor, own))
    return tensors.multiply([argument, nodes.power(reader.as_number(rest, divisor), -1) if divisor else rest])


def _is_a_weight(cursor: Cursor, function: str | None) -> bool:
    """The law in `\\sum_s \\tanh h\\, P(s)`. Only a logarithm is taken of one."""
    is_a_law = function != "log" and cursor.at(("p", "P")) and _after_next(cursor).at(["("])
    return is_a_law and find(cursor.row[: cursor.position], (r"\sum", r"\int")) is not None


def _repeats_the_argument(reader: Reader, cursor: Cursor, start: int) -> bool:
    """In `\\cosh K (1 + s \\tanh K)`, the bracket holds another function of K, so K is the whole argument."""
    argument = compact(cursor.row[start : cursor.position])
    inside = cursor.rest[0].inside if cursor.at(BRACKETS) else ()
    following = [
        compact(split(inside[at + 1 :], SIGNS)[0]) for at, atom in enumerate(inside) if builtin_name(reader, atom)
    ]
    return argument in following or f"({argument})" in following


def _customary_factors(reader: Reader, cursor: Cursor, function: TexAtom) -> list[Value]:
    """After a coefficient the argument runs on, as in `\\sinh 2K`, `\\tanh\\beta h` and `\\ln 2\\cosh x`."""
    own = builtin_name(reader, function)
    is_beta = compact((cursor.rest[0].bare(),)) == r"\beta" and own in _OF_AN_ENERGY
    factors = [reader.factor(cursor)]
    is_number = isinstance(factors[0], sympy.Rational)

    def goes_on() -> bool:
        is_plain = len(factors) == 1 and (own != "log" or cursor.at([r"\pi"]))
        if not is_plain and reach.ends_early(reader, cursor, function):
            cursor.cut = cursor.position
        return cursor.cut != cursor.position

    while (is_number or is_beta) and _is_close_symbol(reader, cursor.peek()) and goes_on():
        factors.append(reader.factor(cursor))
    has_bracket = is_beta and len(factors) == 1 and cursor.at(BRACKETS) and not cursor.rest[0].has_scripts
    if has_bracket and not _repeats_the_argument(reader, cursor, cursor.position - 1):
        if reach.ends_early(reader, cursor, function):
            cursor.cut = cursor.position
        else:
            factors.append(reader.factor(cursor))
    if (
        own == "log"
        and is_number
        and len(factors) == 1
        and _following(reader, cursor) in ("cosh", "sinh")
        and goes_on()
    ):
        factors.append(reader.factor(cursor))
    return factors + _spins(reader, cursor, function)


def _spins(reader: Reader, cursor: Cursor, function: TexAtom) -> list[Value]:
    """An odd function has one value whether a spin stands inside it or outside."""
    is_nested = any(builtin_name(reader, atom) and atom in cursor.row for atom in reader.open_factors[-2:-1])
    is_odd = builtin_name(reader, function) in _ODD and not (function.has_scripts or is_nested)
    spins = []
    while is_odd and _is_spin(reader, cursor.peek()):
        spins.append(reader.factor(cursor))
    return spins


def _following(reader: Reader, cursor: Cursor) -> str | None:
    atom = cursor.peek()
    is_exponential = atom is not None and atom.text == "e" and atom.sup and not reader.resolve(atom)
    return "exp" if is_exponential else builtin_name(reader, atom)


def _is_close_symbol(reader: Reader, atom: TexAtom | None) -> bool:
    return atom is not None and atom.gap <= Gap.SOURCE and is_symbol(reader, atom)


def is_symbol(reader: Reader, atom: TexAtom) -> bool:
    """Whether the atom names a number or an array, and no function: not `f`, `\\delta_{ij}` or `e^x`."""
    if not atom.is_name or builtin_name(reader, atom) or (atom.text == r"\delta" and atom.sub):
        return False
    meaning = reader.meaning(atom)
    return not (isinstance(meaning, Function) or (meaning is None and atom.text == "e" and atom.sup))


def _is_spin(reader: Reader, atom: TexAtom | None) -> bool:
    if atom is None or atom.gap is Gap.WIDE or atom.sup:
        return False
    name = reader.meaning(atom)
    is_number = isinstance(name, Variable) or (isinstance(name, Array) and bool(atom.sub) and atom.font != "bold")
    return is_number and name.declaration.kind is Kind.SPIN


def _of_several(reader: Reader, cursor: Cursor, atom: TexAtom, name: str) -> Value:
    operation = OPERATIONS[name]
    rows = split(cursor.rest[0].inside, [","]) if cursor.at(BRACKETS) else []
    nests = name in ("max", "min") and len(rows) > 2
    if atom.has_scripts or not (nests or len(rows) == operation.arity):
        raise atom.error(f"{name} is read only for {operation.arity} numbers, listed in brackets")
    bracket = cursor.take()
    arguments = [reader.scalar(row, bracket) for row in rows]
    return reader.scripted(reduce(operation, arguments) if nests else operation(*arguments), bracket)


def _enclosing(reader: Reader, atom: TexAtom) -> Value:
    doubled = (
        atom.text == "|" and len(atom.inside) == 1 and atom.inside[0].text == "|" and not atom.inside[0].has_scripts
    )
    if atom.text == r"\|" or doubled:
        value = reader.value(atom.inside[0].inside if doubled else atom.inside, atom)
        if isinstance(value, ArrayValue):
            return _norm(reader, atom, value)
        if not doubled:
            error = atom.error("a norm needs a vector or a matrix, and this is a number")
            if not any(compact(each.sup) in ("T", r"\top") for each in atom.inside):
                raise error
            reader.refuse_unless_bold(error)
            return reader.scripted(nodes.call("abs", value), atom.but(sub=()))
        return reader.scripted(nodes.call("abs", nodes.call("abs", value)), atom)
    values = [reader.value(part, atom) for part in atom.parts]
    if atom.text == "|" and isinstance(values[0], ArrayValue):
        return _array_in_bars(reader, atom, values[0])
    first, *others = (reader.as_number(value, atom) for value in values)
    if atom.text == r"\sqrt":
        value = _root(first, *others) if others else nodes.call("sqrt", first)
    elif atom.text == r"\lceil":
        value = nodes.negate(nodes.call("floor", nodes.negate(first)))
    else:
        value = nodes.call({r"\binom": "binomial", "|": "abs", r"\lfloor": "floor"}[atom.text], first, *others)
    return reader.scripted(value, atom)


def _array_in_bars(reader: Reader, atom: TexAtom, array: ArrayValue) -> Value:
    if len(array.shape) == 2:
        value = matrices.determinant(array)
        is_absolute = reader.departs(atom, f"{atom.bare()} is the size of a determinant", r"write \det")
        return reader.scripted(nodes.call("abs", value) if is_absolute else value, atom)
    error = atom.ambiguous("a length", "a count or a determinant", fix=r"write \|x\|, or a sum")
    if any(name.declaration.kind is Kind.BIT for name in declared_in(tensors.sample(array))):
        raise error
    if compact(atom.sup) != "2":
        reader.refuse_unless_bold(error)
    return _norm(reader, atom, array)


def _root(radicand: sympy.Expr, degree: sympy.Expr) -> sympy.Expr:
    exponent = nodes.divide(1, degree)
    is_positive = isinstance(radicand, Variable) and (">", 0) in radicand.declaration.bounds
    if is_positive or (radicand.is_Number and radicand > 0) or not (degree.is_Integer and degree % 2):
        return nodes.power(radicand, exponent)
    # An odd root of a negative number is real, while its fractional power has no value.
    return nodes.multiply(nodes.call("sign", radicand), nodes.power(nodes.call("abs", radicand), exponent))


def _norm(reader: Reader, atom: TexAtom, value: ArrayValue) -> Value:
    kind, is_vector = compact(atom.sub), len(value.shape) == 1
    if is_vector and kind == r"\infty":
        (index,) = tensors.new_indices(1)
        largest = nodes.Maximum(nodes.call("abs", value.entry(index)), (index, *tensors.ends(value.shape[0])))
        return reader.scripted(largest, atom.but(sub=()))
    if is_vector and kind == "1":
        total = tensors.sum_over(value.shape, lambda index: nodes.call("abs", value.entry(index)))
        return reader.scripted(total, atom.but(sub=()))
    if kind not in (("", "2") if is_vector else ("F",)):
        raise atom.error(r"the norms that are read are \|x\|, \|x\|_2 and \|x\|_1 of a vector, and \|A\|_F of a matrix")
    squares = tensors.sum_over(value.shape, lambda *indices: nodes.power(value.entry(*indices), 2))
    if compact(atom.sup) == "2":
        return reader.scripted(squares, atom.but(sub=(), sup=()))
    return reader.scripted(nodes.call("sqrt", squares), atom.but(sub=()))
