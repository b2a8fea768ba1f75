"""The commands of the `physics` package that take optional arguments or stars, in plain LaTeX."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..source.tokens import Stream, Token, tokenize

_DERIVATIVES = {
    **dict.fromkeys([r"\dv", r"\derivative"], r"\mathrm{d}"),
    **dict.fromkeys([r"\pdv", r"\pderivative", r"\partialderivative"], r"\partial"),
}
_ENCLOSING = {
    **dict.fromkeys([r"\qty", r"\quantity", r"\Bqty"], (r"\{", r"\}")),
    **dict.fromkeys([r"\ev", r"\expval"], (r"\langle", r"\rangle")),
    **{r"\pqty": ("(", ")"), r"\bqty": ("[", "]"), r"\vqty": (r"\lvert", r"\rvert")},
}
_WORDS = ("and", "or", "if", "then", "else", "otherwise", "unless", "given", "for", "all", "since", "let", "assume")
_SPACED = {r"\qc": r",\quad", r"\qcomma": r",\quad"} | {rf"\q{word}": rf"\quad\text{{{word}}}\quad" for word in _WORDS}
_WITH_A_POWER = {
    f"\\{name}" for name in ["sin", "cos", "tan", "csc", "sec", "cot", "sinh", "cosh", "tanh", "coth", "log", "ln"]
}


def plain(tokens: Sequence[Token]) -> Iterator[Token]:
    stream = Stream(tokens)
    for token in stream:
        if token.text in _DERIVATIVES:
            stream.push(_derivative(token, stream))
        elif token.text in _ENCLOSING:
            stream.push(_enclosed(token, stream))
        elif token.text in _SPACED:
            stream.accept("*")
            stream.push(_filled(token, _SPACED[token.text]))
        elif token.text in (r"\qq", r"\qqtext"):
            stream.accept("*")
            stream.push(_filled(token, r"\quad\text{#}\quad", stream.argument(token)))
        elif token.text == r"\div":
            raise token.error(r"with the physics package \div is a divergence, which is not read")
        else:
            yield token
            if token.text in _WITH_A_POWER:
                stream.push(_power(token, stream))
            elif token.text == r"\exp" and (argument := _braced(token, stream)) is not None:
                stream.push(_filled(token, r"\{#\}", argument))


def _filled(command: Token, template: str, *arguments: Sequence[Token]) -> list[Token]:
    """The template in the place of the command, with the next argument for each #."""
    remaining = iter(arguments)
    parts = [next(remaining) if each.text == "#" else command.respelled(each.text) for each in tokenize(template)]
    return [token for part in parts for token in part]


def _braced(command: Token, stream: Stream) -> list[Token] | None:
    return stream.until("}", command) if stream.accept("{") else None


def _power(command: Token, stream: Stream) -> list[Token]:
    """`\\sin[2](x)`. With no round bracket after it, the square one is printed as it stands."""
    option = stream.option(command)
    if option is None:
        return []
    return _filled(command, "^{#}(" if stream.accept("(") else "[#]", option)


def _enclosed(command: Token, stream: Stream) -> list[Token]:
    stream.accept("*")
    argument = _braced(command, stream)
    if argument is None and command.text in (r"\qty", r"\quantity"):
        return []
    opening, closing = _ENCLOSING[command.text]
    if argument is None or (opening == r"\langle" and _braced(command, stream) is not None):
        raise command.error(f"{command.text} is read only with one argument in braces")
    return [*command.respelled(opening), *argument, *command.respelled(closing)]


def _derivative(command: Token, stream: Stream) -> list[Token]:
    stream.accept("*")
    order = stream.option(command)
    sign, power = _filled(command, _DERIVATIVES[command.text]), _filled(command, "^{#}", order) if order else []
    first, second = stream.argument(command), _braced(command, stream)
    if second is None:
        return _filled(command, r"\frac{##}{###}", sign, power, sign, first, power)
    third = _braced(command, stream) if sign[0].text == r"\partial" else None
    if stream.accept("(") or (third is not None and order):
        raise command.error(f"{command.text} may not print all that follows it here; write \\frac")
    if third is None:
        return _filled(command, r"\frac{###}{###}", sign, power, first, sign, second, power)
    return _filled(command, r"\frac{\partial^2 #}{\partial #\partial #}", first, second, third)
