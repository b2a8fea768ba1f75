"""Where environments, formulas and the document begin and end."""

from __future__ import annotations

import re
from collections.abc import Sequence

from . import known
from .definitions import may_hide
from .displays import OpenDisplay
from .expansion import expanded
from .macros import Macro
from .markers import Tie
from .prose import skip_environment
from .state import Handler, Level, State
from .tokens import Token, spelled, visible

# The token that closes an environment's group once its closing code has run. No file can spell it.
CLOSES = r"\end "
_WRITTEN_LENGTH = 2_000
_ADDS_TO_THE_ROWS = re.compile(r"\b(left|right)\s*=(?!\s*{?\s*\\empheq[lr]brace\s*}?\s*(,|$))")


def _begin(state: State, token: Token) -> None:
    name = _name(state, token)
    call = Token(f"\\{name}", token.source, token.offset)
    macro = state.macros.get(call)
    if name == "document":
        _begin_document(state, token)
    elif macro:
        _begin_own(state, token, call, macro)
    elif _is_inside_dollars(state, name) and state.display and not visible(state.display.display.tokens):
        state.open(rf"\begin {name}", token)
    elif name.rstrip("*") in known.DISPLAYS:
        open_display(state, token, name)
    else:
        _begin_built_in(state, token, name)


def _name(state: State, token: Token) -> str:
    return spelled(expanded(state, state.stream.argument(token))).strip()


def _is_inside_dollars(state: State, name: str) -> bool:
    """MathJax lets `$$` and `\\[` stand around an environment, which then only lays out the rows."""
    is_rows = name.rstrip("*") in ("align", "equation", "gather", "eqnarray")
    return is_rows and state.display is not None and state.display.display.environment in ("$$", r"\[")


def _is_text(state: State, name: str) -> bool:
    return name.rstrip("*") in known.TYPESET_ENVIRONMENTS or name in state.text_environments


def _begin_own(state: State, token: Token, call: Token, macro: Macro) -> None:
    name, doubt = call.text[1:], ""
    if macro.flaw and (may_hide(macro) or not (_is_text(state, name) or macro.rivals)):
        doubt = f"the environment {name} at {token.place} {macro.flaw}"
    if macro.flaw and not _is_text(state, name):
        state.tie.add_rival(f"the environment {name}", token)
    state.open(rf"\begin {name}", token, doubt)
    state.stream.push([call])


def _begin_built_in(state: State, token: Token, name: str) -> None:
    group, kind = state.open(rf"\begin {name}", token), name.rstrip("*")
    if state.display:
        state.display.add(token._replace(text=rf"\begin{{{name}}}"))
    elif kind in known.VERBATIM or kind == "comment":
        skip_environment(state, group, is_comment=kind == "comment")
    elif kind == "filecontents":
        state.stream.push(token.respelled(rf"\@{name}"))
    elif kind == "math":
        group.is_math = True
    elif _is_text(state, name) or state.in_math:
        return
    elif known.MAY_HIDE.search(name):
        group.doubt = group.doubt or f"it is not known what the environment {name} at {token.place} does"
        state.tie.add_rival(f"the environment {name}", token)
    else:
        group.is_unknown = True
        # It may be a display of a package, which a relation in its body would show.
        state.tie.unknown = token._replace(text=f"the start of the environment {name}")
        if state.stream.upcoming() == "[":
            state.taker = token


def _end(state: State, token: Token) -> None:
    name = _name(state, token)
    call = Token(f"\\end{name}", token.source, token.offset)
    if name == "document":
        _end_document(state, token)
    elif state.macros.get(call):
        state.stream.push([call, *token.respelled(CLOSES + name)])
    elif _is_inside_dollars(state, name) and state.groups[-1].kind == rf"\begin {name}":
        close_environment(state, token, name)
    else:
        if name.rstrip("*") in known.DISPLAYS:
            close_display(state, name, token)
        elif state.display and f"\\{name}" not in state.macros.table:
            state.display.add(token._replace(text=rf"\end{{{name}}}"))
        close_environment(state, token, name)


def close_environment(state: State, token: Token, name: str) -> None:
    group = state.find(rf"\begin {name}")
    if group is None:
        return
    if any(inner.kind == "display" for inner in state.groups[state.groups.index(group) :]):
        close_display(state)
    marker = state.tie.marker
    if marker and group.start.source is marker.source and group.start.offset < marker.offset:
        state.tie.add_rival(f"the end of the environment {name}", token)
    state.close(group)


def _begin_document(state: State, token: Token) -> None:
    close_display(state)
    if state.level.preamble_only:
        _end_files([state.level])
    elif state.level.own_document:
        state.open(r"\begin document", token)
    else:
        state.in_document = True
        state.macros.redefined.clear()
        # The macros that a hook calls may have been defined after it, so it is supposed once more.
        state.level.deferred += [*state.opening_code, *state.hooks]
        state.opening_code, state.hooks = [], []


def _end_document(state: State, token: Token) -> None:
    close_display(state)
    level = state.level
    if level.own_document and level.supposed is None:
        state.close(state.find(r"\begin document"))
        _end_files([level])
    elif level.own_document:
        state.doubt_rest_of_file(f"the file may end at {token.place}")
    elif state.doubt:
        state.lose_track(f"the document may end at {token.place}")
    else:
        _end_files(state.levels)


def _end_files(levels: Sequence[Level]) -> None:
    for level in levels:
        level.stream.pending.clear()
        level.stream.skip_to(re.compile(r"\Z"))


def _dollar(state: State, token: Token) -> None:
    inner = state.groups[-1] if state.groups else None
    if state.display:
        may_close = state.display.display.environment == "$$" and inner is not None and inner.kind != "{"
        if may_close and state.stream.accept("$", past_spaces=False):
            close_display(state, "$$", token)
        else:
            state.display.add(token)
        return
    if inner and inner.kind == "$":
        state.close(inner)
        # No formula holds a blank line, so a dollar before one was no start of a formula.
        blank_line = re.compile(r"\n[ \t]*\n").search(token.source.text, inner.start.offset, token.offset)
        if not blank_line or inner.start.source is not token.source:
            return
    if state.stream.accept("$", past_spaces=False):
        open_display(state, token, "$$")
    else:
        state.tie.see(token, state.in_math)
        state.open("$", token)


def open_display(state: State, token: Token, environment: str) -> None:
    if state.level.silent or state.level.stored or state.level.in_style:
        state.tie.add_rival("what may be a display", token)
        return
    close_display(state)
    if state.groups and state.groups[-1].kind == "$":
        state.close(state.groups[-1])
    options, layout = _arguments(state, token, environment)
    state.display = OpenDisplay(environment, token, token.offset if state.stream.pending else token.source.position)
    state.display.display.layout = layout
    if _ADDS_TO_THE_ROWS.search(options):
        state.display.refuse(token.error(f"the options of {environment} add to the formula; write that in its rows"))
    tie, state.tie = state.tie, Tie()
    if state.doubt:
        state.display.refuse(token.error(f"cannot tell whether TeX typesets this display: {state.doubt}"))
    if tie.marker:
        state.report_missing_files()
        if error := tie.error():
            state.display.refuse(error)
        elif warning := tie.warning():
            state.warnings.append(warning)
    state.open("display", token)


def _arguments(state: State, token: Token, environment: str) -> tuple[str, str]:
    """The options of a display, and the environment that lays out its rows."""
    has_options = environment.rstrip("*") in ("empheq", "dmath")
    options = spelled(state.stream.option(token) or []) if has_options else ""
    if environment.rstrip("*") in ("alignat", "IEEEeqnarray"):
        state.stream.argument(token)
    return options, state.stream.word(token) if environment == "empheq" else environment


def close_display(state: State, environment: str | None = None, end: Token | None = None) -> None:
    """Close the open display, if there is one. With no `environment`, it lacks its own end."""
    if state.display is None or (end and state.level.silent):
        return
    opened, state.display = state.display, None
    display, file = opened.display, opened.display.start.source
    if environment != display.environment:
        opened.refuse(display.start.error(f"this display ({display.environment}) is never closed"))
    stop = end.offset if end and end.source is file and end.offset > opened.offset else file.position
    display.end = stop
    display.written = file.text[opened.offset : min(stop, opened.offset + _WRITTEN_LENGTH)]
    state.close(next((group for group in reversed(state.groups) if group.kind == "display"), None))
    state.events.append(display)


def _opener(environment: str) -> Handler:
    return lambda state, token: open_display(state, token, environment)


def _closer(environment: str) -> Handler:
    return lambda state, token: close_display(state, environment, token)


_DISPLAYS = [name + star for name in known.DISPLAYS for star in ("", "*")]
HANDLERS: dict[str, Handler] = {
    r"\begin": _begin,
    r"\end": _end,
    "$": _dollar,
    r"\[": _opener(r"\["),
    r"\]": _closer(r"\["),
    **{f"\\{name}": _opener(name) for name in _DISPLAYS},
    **{f"\\end{name}": _closer(name) for name in _DISPLAYS},
}
