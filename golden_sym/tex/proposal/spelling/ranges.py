"""What sums and products run over, where the page leaves that to the reader."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from functools import partial

from ...reading.atoms import Row, TexAtom, compact, joined, split, unwrapped, walk
from ...reading.clauses import LINKS
from ...reading.derivatives import is_d
from ...vocabulary import SIGNS
from ..paper.respelling import as_a_factor, as_one_name, each_atom, everywhere, renamed, rows_in, template
from ..paper.symbols import (
    BINDERS,
    EXTREMES,
    LAYERS,
    SUBSET,
    USUAL_SPINS,
    bound_letters,
    is_symbol,
    stem,
    summed_letters,
)

_IMPLIED = (*"ijkl", r"\mu", r"\nu")
_SPACES = (r"\Sigma", r"\Omega", "S")
_SPARE = (r"\nu", r"\mu", "l")
_IN_A_NAMED_LAYER = re.compile(r"[ijk]\\in(I_[vh]|vis(ible)?|hid(den)?)")
_IN_A_LAYER = re.compile(rf"{_IN_A_NAMED_LAYER.pattern}|[ijk]\\in[VH]")
_NEIGHBOURS = re.compile(r"\\in(N|(?i:n\.?n\.?|nbr?s?|nei?|neighbou?rs?|adj))[_([]?(?P<site>[ijkl])[])]?")
_ALL_STATES = re.compile(r"states|conf|spins", re.IGNORECASE)


def with_double_sums(row: Row) -> Row:
    """Two signs with one subscript."""
    spelled: list[TexAtom] = []
    for atom in row:
        if atom.text == "{" and compact(atom.inside) == r"\sum\sum":
            atom = atom.but(text=r"\sum", parts=())
        is_shared = atom.text == r"\sum" and compact(tuple(spelled[-1:])) == r"\sum" and summed_letters(atom)[1:]
        if compact((atom,)) == r"\sum" and spelled and spelled[-1].text == r"\sum" and summed_letters(spelled[-1])[1:]:
            continue
        spelled[-1:] = [atom] if is_shared else [*spelled[-1:], atom]
    return tuple(spelled)


def with_a_sign_for_each_index(row: Row) -> Row:
    """`\\sum_{i=1,j=1}^{m,n}` is two sums."""

    def signs(sign: TexAtom) -> Row:
        starts, ends = split(sign.sub, [","]), split(sign.sup, [","])
        are_ranges = all(compact(start[1:]) in ("=0", "=1") and not start[0].sub for start in starts)
        if not (sign.text in BINDERS and are_ranges and len(starts) == len(ends) > 1):
            return (sign,)
        return tuple(sign.but(sub=start, sup=end) for start, end in zip(starts, ends, strict=True))

    return tuple(each for atom in row for each in signs(atom))


def with_sum_indices(row: Row) -> Row:
    """`\\sum_1^n x_i` and a bare `\\sum x_i` run over the one index that their term has."""
    signs = [
        at for at, atom in enumerate(row) if atom.text in (r"\sum", r"\prod") and compact(atom.sub) in ("", "0", "1")
    ]
    for at in signs:
        term = split(row[at + 1 :], (*SIGNS, *LINKS))[0]
        letters = {each.text: each for atom in walk(term) for each in atom.sub if each.text in "ijkl"}
        elsewhere = {each.text for atom in walk(row) if atom.text in (r"\sum", r"\prod") for each in atom.sub}
        if len(letters) == 1 and elsewhere.isdisjoint(letters):
            (letter,), sign = letters.values(), row[at]
            start = (letter.but(text="="), *sign.sub) if sign.sub else ()
            row = (*row[:at], sign.but(sub=(letter, *start)), *row[at + 1 :])
    return row


def with_plain_limits(sign: TexAtom) -> TexAtom:
    """`\\sum_{a=1,2}`, `\\sum_{i=1}` with no upper limit, and `\\sum_{1 \\le j < i}^N`."""
    if sign.text not in (r"\sum", r"\prod"):
        return sign
    if not sign.sup and compact(sign.sub[1:]) in ("=1,2", "=1,2,3") and not sign.sub[0].sub:
        return sign.but(sub=sign.sub[:3], sup=sign.sub[-1:])
    if not sign.sup and re.fullmatch(r"[ijk](,[ijk])?=1", compact(sign.sub)):
        return sign.but(sub=sign.sub[:-2])
    is_a_pair = (
        len(sign.sub) == 5 and compact(sign.sub[:2]) == r"1\le" and all(each.text in "ijkl" for each in sign.sub[2::2])
    )
    return sign.but(sub=sign.sub[2:]) if is_a_pair and sign.sup else sign


def with_bonds(formula: Row) -> Row:
    """`\\sum_{\\langle x, y \\rangle}`, with the comma that would make an inner product left out."""

    def plain(sign: TexAtom) -> TexAtom:
        pair = sign.sub[0] if sign.text in (r"\sum", r"\prod") and len(sign.sub) == 1 else sign
        is_a_bond = (
            pair is not sign and pair.text == r"\langle" and len(pair.inside) == 3 and pair.inside[1].text == ","
        )
        return sign.but(sub=(pair.but(parts=(pair.inside[::2],)),)) if is_a_bond else sign

    return each_atom(formula, plain)


def over_layers(has_hidden_units: bool, sign: TexAtom) -> TexAtom:
    """`\\sum_{i \\in visible}` is `\\sum_i`, with a note on the i."""
    parts, pattern = split(sign.sub, [","]), _IN_A_LAYER if has_hidden_units else _IN_A_NAMED_LAYER
    is_of_layers = sign.text in (r"\sum", r"\prod") and all(pattern.fullmatch(compact(part)) for part in parts)
    return sign.but(sub=joined(sign.bare().but(text=","), map(_in_its_layer, parts))) if is_of_layers else sign


def over_plain_range(formula: Row, subsets: Container[str], sign: TexAtom) -> TexAtom:
    """`\\sum_{[s]}`, `\\sum_{(ij)}`, `\\sum_{v_i \\in V}` and `\\sum_{j \\in N[i]}` in their usual spellings."""
    if sign.text not in (r"\sum", r"\prod", *EXTREMES):
        return sign
    parts = split(sign.sub, [","])
    if any(each.label == SUBSET for each in sign.sub) or _has_rival_sets(formula, sign) or compact(sign.sub) in subsets:
        return sign
    is_a_member = len(sign.sub) == 3 and sign.sub[1].text == r"\in" and not sign.sub[0].has_scripts
    if is_a_member and sign.sub[0].text not in "ijkl" and f"|{compact(sign.sub[2:])}|" in compact(formula):
        return sign  # A set whose size is written is most often one of samples.
    if is_a_member and sign.text in (r"\sum", *EXTREMES) and _is_all_states(sign.sub[0], sign.sub[2], sign.text):
        return sign.but(sub=(sign.sub[0].but(font="bold"),))
    if sign.text not in (r"\sum", r"\prod") or not sign.sub:
        return sign
    if sign.text == r"\sum" and _ALL_STATES.search(compact(sign.sub)) and not sign.sup:
        return sign.but(text="Tr", font="roman", sub=())
    if (shared := _with_shared_exclusion(sign.sub)) is not None:
        return sign.but(sub=shared)
    first, *rest = sign.sub
    pair = tuple(atom for atom in first.inside if atom.text != ",") if first.text in ("(", r"\langle", r"\{") else ()
    is_in_a_set = len(rest) == 2 and rest[0].text == r"\in" and is_symbol(rest[1])
    if len(pair) == 2 and compact(tuple(rest)) in (r"\inE", r"\inE(G)") and not any(atom.has_scripts for atom in pair):
        return sign.but(sub=(first.but(text=r"\langle"),), sup=())
    if first.font == "bold" and not rest and sign.sup:
        return sign.but(sup=())
    if all(map(_is_a_member, parts)):
        return sign.but(sub=joined(first.bare().but(text=",", font=""), map(_as_member, parts)))
    if first.text == "[" and not rest:
        return sign.but(sub=(first.but(text=r"\{"),))
    if (
        len(pair) == 2
        and first.text != r"\{"
        and all(compact((atom,)) in "ijkl" for atom in pair)
        and (is_in_a_set or not rest)
    ):
        return sign.but(sub=(first.but(text=r"\langle"),), sup=())
    if is_in_a_set and (first.font == "bold" or (rest[1].font == "cal" and first.text not in "ijkl")):
        return sign.but(sub=(first,))
    if neighbours := _NEIGHBOURS.fullmatch(compact(tuple(rest))):
        return sign.but(sub=(first, rest[0], rest[0].but(text=r"\partial"), rest[0].but(text=neighbours["site"])))
    return sign


def _in_its_layer(membership: Row) -> Row:
    is_hidden = compact(membership[2:]).lower().removeprefix("i_").startswith("h")
    return (membership[0].but(label=LAYERS[is_hidden]),)


def _is_all_states(state: TexAtom, members: TexAtom, sign: str) -> bool:
    is_a_cube = sign in EXTREMES and state.font == "bold" and bool(members.sup)
    return is_a_cube or (stem(state) in USUAL_SPINS and members.text in _SPACES)


def _with_shared_exclusion(script: Row) -> Row | None:
    """`p, q \\ne i` leaves i out of both."""
    if [atom.text for atom in script[1::2]] != [",", r"\ne"] or len(script) != 5 or script[0].text == script[4].text:
        return None
    return script[0], *script[3:], *script[1:]


def _has_rival_sets(formula: Row, sign: TexAtom) -> bool:
    """Whether what it runs over in a set runs over something else too, so that the set does not hold all values."""
    variable, *members = split(sign.sub, [r"\in"])
    others = (
        split(atom.sub, [r"\in"]) for atom in walk(formula) if members and atom.text in (r"\sum", r"\prod", *EXTREMES)
    )
    return len({compact(sum(rest, ())) for own, *rest in others if compact(own) == compact(variable)}) > 1


def rival_sets(rows: Iterable[Row]) -> set[str]:
    """Subscripts such as `x \\in \\mathcal B`, where x runs over another such set too."""
    scripts: dict[str, set[str]] = defaultdict(set)
    for sign in (atom for row in rows for atom in walk(row) if atom.text in (r"\sum", r"\prod")):
        if (
            len(sign.sub) == 3
            and sign.sub[1].text == r"\in"
            and sign.sub[2].font == "cal"
            and sign.sub[0].text not in "ijkl"
        ):
            scripts[compact(sign.sub[:1])].add(compact(sign.sub))
    rivals = [each for each in scripts.values() if len(each) > 1]
    return {script for each in rivals for script in each if not _is_beside_the_data(script, each)}


def data_sets(rows: Iterable[Row], hints: Container[tuple[str, str]]) -> set[str]:
    """Subscripts such as `v \\in D`, whose set is a D or is called a part of something. It lacks most states."""
    scripts = (atom.sub for row in rows for atom in walk(row) if atom.text in (r"\sum", r"\prod"))
    members = (each for each in scripts if len(each) == 3 and each[1].text == r"\in" and each[0].text not in "ijkl")
    return {compact(each) for each in members if _is_a_part(each[2]) or (stem(each[2]), "subset") in hints}


def _is_a_part(members: TexAtom) -> bool:
    """The m of `\\Omega_m` picks some states, and the N of `\\Sigma_N` only counts the spins."""
    return members.text == "D" or (members.text in _SPACES and compact(members.sub) not in ("", "N", "n", "L"))


def _is_beside_the_data(script: str, rivals: set[str]) -> bool:
    """Beside a set D of data, S holds every state s."""
    return script == r"s\inS" and rivals == {script, r"s\inD"}


def _is_a_member(row: Row) -> bool:
    """`i \\in V` or `v_i \\in V`."""
    is_in_a_set = len(row) == 3 and row[1].text == r"\in" and is_symbol(row[2]) and not row[2].has_scripts
    return (
        is_in_a_set and compact(row[0].sub or row[:1]) in ("i", "j", "k") and not (row[0].sub and row[2].font == "cal")
    )


def _as_member(row: Row) -> Row:
    """A bold set is named by its size, since it may be a vector too."""
    members = as_one_name(row[2].but(font=""), f"{stem(row[2])}_size") if row[2].font == "bold" else row[2]
    return *(row[0].sub or row[:1]), row[1], members


def with_spare_indices(arrays: Container[str], formula: Row) -> Row:
    """An index gets another letter where it is a vector too, as s is, or the inverse temperature."""
    atoms = list(walk(formula))
    bound = {each.text for sign in atoms if sign.text in (r"\sum", r"\prod") for each in summed_letters(sign)}
    scripted = [atom for atom in atoms if is_symbol(atom) and atom.text != "e"]
    raised = {each.text for atom in scripted for each in unwrapped(atom.sup) if atom.sub or each.text == r"\beta"}
    on_the_line = {atom.text for row in rows_in(formula) for atom in row}
    clashing = {each for each in bound & raised if (each in arrays and each not in on_the_line) or each == r"\beta"}
    spare = (each for each in _SPARE if all(atom.text != each for atom in atoms))
    names = dict(zip(sorted(clashing), spare, strict=False))

    def in_scripts(atom: TexAtom) -> TexAtom:
        if atom.text == "e" or not (is_symbol(atom) or atom.text in (r"\sum", r"\prod")):
            return atom
        return atom.but(sub=renamed(atom.sub, names), sup=renamed(atom.sup, names))

    return each_atom(formula, in_scripts) if names else formula


def around_a_ring(size: TexAtom, formula: Row) -> Row:
    """In a sum over all sites, the site after the last is the first."""
    signs = (atom for atom in walk(formula) if atom.text in (r"\sum", r"\prod") and atom.sub)
    letters = {each.sub[0].text for each in signs if compact((*each.sub[1:], *each.sup)) in ("", f"=1{size.text}")}
    shifted = {
        atom.sub[0].text for atom in walk(formula) if compact(atom.sub[1:]) == "+1" and is_symbol(atom)
    } & letters

    def closed(atom: TexAtom) -> TexAtom:
        if not atom.sub or atom.sub[0].text not in shifted:
            return atom
        blanks = {"index": atom.sub[:1], "size": (size,), "site": (atom.bare(),)}
        if atom.text in (r"\sum", r"\prod") and len(atom.sub) == 1:
            return template(r"\mathrm{site}_{\mathrm{index}=1}^{\mathrm{size}}", atom, **blanks)[0]
        cases = (
            r"\mathrm{site}_1 & \mathrm{index} = \mathrm{size} \\ \mathrm{site}_{\mathrm{index}+1} & \text{otherwise}"
        )
        is_next = compact(atom.sub[1:]) == "+1" and is_symbol(atom)
        return (
            as_a_factor(template(rf"\begin{{cases}} {cases} \end{{cases}}", atom, **blanks), atom, atom.sup)
            if is_next
            else atom
        )

    return each_atom(formula, closed) if shifted else formula


def with_products_apart(row: Row) -> Row:
    """A product ends before another, or before the exponential of a sum, if the rest of its term lacks its index."""
    for start in reversed([at for at, atom in enumerate(row) if atom.text == r"\prod"]):
        term, own = split(row[start:], (*SIGNS, *LINKS))[0], bound_letters(row[start : start + 1])
        end = next((at for at in range(1, len(term)) if _starts_apart(term, at)), 0)
        is_used = term[end].text == r"\prod" or not own.isdisjoint(_free_letters(term[1:end]))
        if own and end > 1 and is_used and own.isdisjoint(_free_letters(term[end:])):
            parted = as_a_factor(term[:end], term[0]), *term[end:]
            is_logged = compact(row[start - 1 : start]) in (r"\ln", r"\log")
            row = (*row[:start], *((as_a_factor(parted, term[0]),) if is_logged else parted), *row[start + len(term) :])
    return row


def _free_letters(row: Row) -> set[str]:
    """The i of `\\sum_{j < i}` may be one."""
    atoms = list(walk(row))
    compared = {stem(sign.sub[2]) for sign in atoms if sign.text in BINDERS and compact(sign.sub[1:-1]) in ("<", ">")}
    return {stem(atom) for atom in atoms if is_symbol(atom)} - bound_letters(row) | compared


def _starts_apart(term: Row, at: int) -> bool:
    """The differentials of a product stay with all that is integrated."""
    is_last = (term[at].text, len(term) - at) in ((r"\exp", 2), ("e", 1))
    is_last &= term[at - 1].text in ("e", "(", "[")
    is_of_a_sum = is_last and bool(bound_letters(term[at:])) and not any(map(is_d, walk(term[:at])))
    return term[at].text == r"\prod" or (is_of_a_sum and all(atom.text != r"\sum" for atom in term[:at]))


def with_implied_sums(formula: Row) -> Row:
    """Einstein's convention, for an index that stands only in pairs of factors."""
    sides = split(formula, LINKS)
    open_letters = [_unbound_subscripts(side) for side in sides]
    rows = ((row, letters) for side, letters in zip(sides, open_letters, strict=True) for row in rows_in(side))
    counts = [(_holders(term), letters) for row, letters in rows for term in split(row, (*SIGNS, ","))]
    free = {letter for held, letters in counts for letter in letters if held[letter] not in (0, 2)}

    def summed(letters: set[str], row: Row) -> Row:
        spelled: list[TexAtom] = []
        for term, sign in zip(
            split(row, (*SIGNS, ",")), (*(atom for atom in row if atom.text in (*SIGNS, ",")), None), strict=True
        ):
            paired = {each.text: each for atom in term for each in atom.sub if each.text in letters - free}
            spelled += [TexAtom(r"\sum", term[0].token, sub=(index,)) for index in paired.values()]
            spelled += [*term, sign] if sign else term
        return tuple(spelled)

    links = [(atom,) for atom in formula if atom.text in LINKS]
    done = (everywhere(side, partial(summed, letters)) for side, letters in zip(sides, open_letters, strict=True))
    return tuple(atom for side, link in zip(done, [*links, ()], strict=True) for atom in (*side, *link))


def _unbound_subscripts(row: Row) -> set[str]:
    bound = bound_letters(row)
    letters = (each.text for atom in walk(row) if is_symbol(atom) for each in atom.sub)
    return {letter for letter in letters if letter in _IMPLIED and letter.removeprefix("\\") not in bound}


def _holders(term: Row) -> Counter[str]:
    return Counter(each.text for atom in term if is_symbol(atom) for each in atom.sub)
