"""Prose as running sentences, in which displays, lists and footnotes take up no sentences of their own."""

from __future__ import annotations

import re

from .sentences import BRACED, DISPLAY, SENTENCE_END, ends_its_sentence

A_DISPLAY = "\N{OBJECT REPLACEMENT CHARACTER}"
AN_ITEM = "\N{BULLET}"  # stands for the start of a list and its earlier items
_SPACED_DISPLAY = re.compile(rf"\s*(?:{DISPLAY.pattern})\s*", DISPLAY.flags)
_LEADS_TO_A_HYPOTHESIS = re.compile(
    r"\b(if|suppose|assum\w+|such|satisf\w+|provided|subject to|whenever|conditions?|constraints?|solution of|solves?)"
    r"( that)?\W*$",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(rf"\\footnote{BRACED}")
_LIST = r"(?:itemize|enumerate|description|compact\w+)\*?"
_ITEMS = rf"\s*\\begin\s*\{{{_LIST}\}}((?:(?!\\(?:begin|end)\s*\{{{_LIST}).)*)"
_CLOSED_LIST = re.compile(rf"{_ITEMS}\\end\s*\{{{_LIST}\}}\s*", re.DOTALL)
_OPEN_LIST = re.compile(rf"[.:]?{_ITEMS}\\item\b", re.DOTALL)
_MARKDOWN_LIST = re.compile(r"(?<=:)((?:\s*\n[ \t]*(?:\d+\.|[-*+]) .*)+)\s*")


def flowing(text: str) -> str:
    """A display that states a hypothesis becomes a formula in its sentence."""
    text = _SPACED_DISPLAY.sub(_in_its_place, text)
    text = _FOOTNOTE.sub(lambda note: f" ({_in_one_sentence(note[1])})", text)
    for listing in (_CLOSED_LIST, _MARKDOWN_LIST):
        text = listing.sub(lambda items: f" {_in_one_sentence(items[1])}. ", text)
    return _OPEN_LIST.sub(f" {AN_ITEM} ", text)


def _in_one_sentence(text: str) -> str:
    return " ".join(SENTENCE_END.sub("; ", text).split())


def _in_its_place(display: re.Match[str]) -> str:
    is_a_hypothesis = _LEADS_TO_A_HYPOTHESIS.search(display.string[max(0, display.start() - 30) : display.start()])
    formula = " ".join(display[display.lastindex or 0].split())
    return (f" ${formula}$" if is_a_hypothesis else f" {A_DISPLAY}") + (". " if ends_its_sentence(display) else " ")
