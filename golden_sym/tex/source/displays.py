"""A display, and the collecting of its tokens."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from ...language.errors import InputError
from .known import ARGUMENTS, FIRST_SYMBOL_OR_ALL
from .macros import MAX_EXPANSION, Macros
from .tokens import BAD_BYTE, Stream, Token, visible


@dataclass
class Display:
    """`tokens` are expanded. `flaw` is set if it is not known what TeX typesets, or which display a marker means.

    `written` is the formula as it stands in its file, and `end` the offset at which it stops there.
    """

    environment: str
    start: Token
    tokens: list[Token] = field(default_factory=list)
    flaw: InputError | None = None
    written: str = ""
    end: int = 0
    layout: str = ""  # the environment that lays out its rows
    guess: str = ""  # what a first run has taken for granted in the tokens
    edits: tuple[str, ...] = ()  # the places at which the user has had it read otherwise


class Waypoint(NamedTuple):
    """A token of the prose that may start a formula or a heading, and why TeX may not typeset it."""

    token: Token
    doubt: str


@dataclass
class _Brackets:
    """Open brackets, and the command inside them that still waits for arguments."""

    closing: str = ""
    command: str = ""
    missing: int = 0


class OpenDisplay:
    def __init__(self, environment: str, start: Token, offset: int) -> None:
        self.display = Display(environment, start)
        self.offset = offset
        self.brackets = [_Brackets()]

    def refuse(self, error: InputError) -> None:
        self.display.flaw = self.display.flaw or error

    def add(self, token: Token) -> None:
        text, inner = token.text, self.brackets[-1]
        if len(self.display.tokens) <= MAX_EXPANSION:
            self.display.tokens.append(Token(text, token.source, token.offset, True))
        if BAD_BYTE in text:
            self.refuse(token.error("this formula holds a byte that is not UTF-8; save the file as UTF-8"))
        if text == inner.closing:
            self.brackets.pop()
        elif text == "[" and inner.missing:
            self.brackets.append(_Brackets("]"))
        elif text not in (" ", "*"):
            inner.missing = max(0, inner.missing - 1)
            if text == "{":
                self.brackets.append(_Brackets("}"))
            elif text in ARGUMENTS or text in FIRST_SYMBOL_OR_ALL:
                inner.command, inner.missing = text, ARGUMENTS.get(text, 1)

    def is_whole_argument(self, call: Token, macros: Macros) -> bool:
        """Whether the macro stands with no braces as an argument, as in `\\frac1\\Z`, and so needs them."""
        inner, macro = self.brackets[-1], macros.table[call.text]
        if not inner.missing or macro.alias:
            return False
        if inner.command not in FIRST_SYMBOL_OR_ALL:
            return not macro.parameters
        if not macro.parameters and not _is_one_item(macros.expand_all([call]), call):
            message = f"{inner.command} may cover all of {call.text} or its first symbol; write {{{call.text}}}"
            self.refuse(call.error(message))
        return False


def _is_one_item(tokens: list[Token], call: Token) -> bool:
    stream = Stream(visible(tokens))
    if stream.pending:
        first = stream.upcoming()
        for _ in range(1 + ARGUMENTS.get(first, first in FIRST_SYMBOL_OR_ALL)):
            if stream.pending:
                stream.argument(call)
    return not stream.pending
