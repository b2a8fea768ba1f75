"""How names, functions and relations are spelled in LaTeX. The reader and the printer share these tables."""

from __future__ import annotations

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
LETTER_NAMES = {
    **dict(zip("αβγδεζηθικλμνξπρστυφχψω", [*_LOWER.split(), "psi", "omega"], strict=True)),
    **dict(zip("ΓΔΘΛΞΠΣΥΦΨΩ", _UPPER.split(), strict=True)),
    **{"ϵ": "epsilon", "ϕ": "phi", "µ": "mu", "ϑ": "vartheta", "ℓ": "ell"},
}
VARIANTS = {**{f"var{name}": name for name in ("epsilon", "theta", "phi", "rho", "sigma", "kappa")}, "ell": "l"}
LETTER_COMMANDS = {*LETTER_NAMES.values(), *VARIANTS, "hbar"}

ACCENTS = {
    **{f"\\{name}": name for name in ("hat", "bar", "tilde", "dot", "ddot", "check", "breve", "acute", "grave")},
    **{r"\widehat": "hat", r"\overline": "bar", r"\widetilde": "tilde"},
}
FONTS = {
    **dict.fromkeys([r"\mathbf", r"\boldsymbol", r"\bm", r"\pmb", r"\vec", r"\underline", r"\bf", r"\textbf"], "bold"),
    **dict.fromkeys([r"\symbf", r"\symbfit", r"\symbfup", r"\mathbfit", r"\mathbold", r"\bi", r"\bold"], "bold"),
    r"\overrightarrow": "bold",
    **dict.fromkeys([r"\mathrm", r"\mathsf", r"\mathtt", r"\operatorname", r"\rm", r"\sf", r"\tt"], "roman"),
    **dict.fromkeys([r"\symup", r"\symrm", r"\symsf", r"\symsfup", r"\mathup"], "roman"),
    **dict.fromkeys([r"\mathcal", r"\mathscr", r"\cal", r"\symcal", r"\symscr", r"\EuScript"], "cal"),
    **dict.fromkeys([r"\mathbb", r"\mathds", r"\mathbbm", r"\symbb", r"\Bbb"], "bb"),
    **dict.fromkeys([r"\mathfrak", r"\symfrak", r"\frak"], "frak"),
    **dict.fromkeys([r"\mathit", r"\it", r"\mit", r"\mathnormal"], "italic"),
}
NAMING_FONTS = ("cal", "bb", "frak")  # a letter in one of these is another name
RELATIONS = {"=": "=", "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\ne": "!="}
RELATION_SIGNS = {relation: sign for sign, relation in RELATIONS.items()}
STATING = (*RELATIONS, r"\in")  # the signs that make a condition of a row
SLOPE_SIGNS = (r"\partial", r"\nabla")
AVERAGE = "average"  # the definition that angle brackets stand for
DOTS = r"\dots"
TIMES = (r"\cdot", r"\times", "*")
SIGNS = ("+", "-")
SEPARATORS = (",", ";", r"\mid")
INFIX = {r"\over": r"\frac", r"\choose": r"\binom", r"\atop": r"\substack"}
EVALUATED = r"\evaluated"  # stands for \left. ... \right| before a subscript
CASES, MATRIX = r"\cases ", r"\matrix "  # stand for environments with rows and cells
GRIDS = (CASES, MATRIX)
HALF_OPEN = ("[)", "(]")  # stand for the brackets of such an interval
# Relations that join the sides of a chain, and cannot be checked.
_LOOSE = "approx simeq sim cong asymp lesssim gtrsim ll gg to mapsto leftarrow gets in prec preceq succ succeq subset"
LOOSE = {"=:", r"\subseteq", *(f"\\{name}" for name in _LOOSE.split())}
IMPLIES = r"\implies"
PROPORTIONAL = r"\propto"
REMARK = r"\remark "  # stands for what is set beside the formula; no author can type it
TIME_NAMES = ("t", r"\tau")

# Other spellings of one symbol.
SYNONYMS = {
    **{letter: f"\\{name}" for letter, name in LETTER_NAMES.items()},
    **dict.fromkeys([r"\leq", r"\leqslant", r"\leqq", "≤"], r"\le"),
    **dict.fromkeys([r"\geq", r"\geqslant", r"\geqq", "≥"], r"\ge"),
    **dict.fromkeys([r"\neq", "≠"], r"\ne"),
    **dict.fromkeys([r"\coloneqq", r"\coloneq", r"\triangleq", r"\doteq", "≔"], ":="),
    **dict.fromkeys([r"\cdots", r"\ldots", r"\hdots", r"\dotsb", r"\dotsc", r"\dotsm", r"\dotsi", "…", "⋯"], DOTS),
    **dict.fromkeys([r"\dfrac", r"\tfrac", r"\cfrac", r"\nicefrac", r"\sfrac", r"\case"], r"\frac"),
    **dict.fromkeys([r"\dbinom", r"\tbinom"], r"\binom"),
    **dict.fromkeys([r"\rightarrow", r"\longrightarrow", "→"], r"\to"),
    **{f"\\var{name}": f"\\{name}" for name in _UPPER.split()},
    **{r"\rmd": "d", r"\rme": "e", r"\eqqcolon": "=:", r"\vcentcolon": ":", r"\smallsetminus": r"\setminus"},
    **{r"\thicksim": r"\sim", r"\thickapprox": r"\approx", r"\hslash": r"\hbar"},
    **{r"\parallel": r"\mid", "∝": PROPORTIONAL, "∀": r"\forall", "∼": r"\sim", "⊙": r"\odot", "∇": r"\nabla"},
    **dict.fromkeys([r"\cr", r"\newline"], "\\\\"),
    **dict.fromkeys([r"\Rightarrow", r"\Longrightarrow", r"\therefore", "⇒", "⟹"], IMPLIES),
    **{"⇔": r"\iff", "⟺": r"\iff", "⟶": r"\to", "≃": r"\simeq", "≪": r"\ll", "≫": r"\gg"},
    **{"，": ",", "。": ".", "；": ";", "（": "(", "）": ")", "≈": r"\approx", r"\lparen": "(", r"\rparen": ")"},
    **{r"\lt": "<", r"\gt": ">", r"\colon": ":", r"\ast": "*", r"\star": "*", r"\intercal": r"\top", r"\div": "/"},
    **{r"\lbrace": r"\{", r"\rbrace": r"\}", r"\lbrack": "[", r"\rbrack": "]", r"\vert": "|", r"\Vert": r"\|"},
    **{"−": "-", "·": r"\cdot", "⋅": r"\cdot", "×": r"\times", "∞": r"\infty", "∂": r"\partial", "′": "'", "’": "'"},
    **{"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "∈": r"\in", "±": r"\pm", r"\imath": "i", r"\jmath": "j"},
}


def ascii_name(name: str) -> str:
    """The name with its Greek letters spelled out: `β` and `beta` look the same on the page."""
    return "".join(LETTER_NAMES.get(letter, letter) for letter in name)


DISPLAY_ENVIRONMENTS = "equation align alignat flalign gather multline eqnarray displaymath dmath IEEEeqnarray empheq"
DISPLAY_NAME = rf"(?:{DISPLAY_ENVIRONMENTS.replace(' ', '|')})\*?"
