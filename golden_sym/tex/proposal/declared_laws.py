"""The law that the user has declared, as that of an expectation which names none."""

from __future__ import annotations

from ..vocabulary import AVERAGE
from .customs import ALWAYS_MEANT
from .paper.formulas import PaperFormula
from .paper.knowledge import Knowledge
from .paper.symbols import LAW_LETTERS


def declared_law(known: Knowledge, near: PaperFormula) -> list[str]:
    """The only one, if the formula depends on its variables, on nothing else random, and the paper has no rival."""
    stated = ((name, known.notes.latest(name, near)) for name in known.notes.statements)
    laws = {name: each.variates for name, each in stated if each and each.is_firm and each.variates}
    if len(laws) != 1:
        return []
    ((law, variates),) = laws.items()
    names = known.rests_on(near)
    others = (name for name in names if known.reach([name], near).isdisjoint(variates))
    has_other_noise = any(known.paper.told(name, each, near) for name in others for each in ("random", "law"))
    rivals = (each for name in (*LAW_LETTERS, *ALWAYS_MEANT, AVERAGE) for each in known.definitions.get(name, []))
    has_a_rival = any(not each.letters.isdisjoint(variates) for each in rivals)
    return [] if has_other_noise or has_a_rival or known.reach(names, near).isdisjoint(variates) else [law]
