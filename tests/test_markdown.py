"""Markdown and notebooks are read as papers are."""

import json

import pytest

import golden_sym as gs

NAMES = "<!-- gs a, b: real -->\n"
CLAIM = "<!-- gs claim -->\n"


def read(tmp_path, text, name="notes.md"):
    (tmp_path / name).write_bytes(text.encode())
    return gs.read(tmp_path / name)


def notebook(*cells, **options):
    listed = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in cells]
    return json.dumps({"cells": listed, "nbformat": 4}, **options)


@pytest.mark.parametrize(
    "text",
    [
        CLAIM + "$$ a b = b + 1 $$",
        "<!--gs claim--> $$a b = b + 1$$ and more",
        "It costs $5, or 10% of {that.\n\n" + CLAIM + "$$\na b\n= b\n+ 1\n$$",
        "```\n<!-- gs claim -->\n$$ a = 1 $$\n```\n" + CLAIM + "$$ a b = b + 1 $$",
        "Write `$$` or `<!-- gs claim -->`.\n\n    $$ a = 2 $$\n\n" + CLAIM + "$$ a b = b + 1 $$",
        "<!-- $$ a = 3 $$ -->\n" + CLAIM + "```math\na b = b + 1\n```",
        CLAIM + "```{math}\n:label: slip\na b = b + 1\n```",
        "> <!-- gs claim -->\n> ```{math}\n> :label: slip\n>\n> a b\n> = b + 1\n> ```",
        CLAIM + "```{math}\na b = b + 1\n\n```",
        "<!-- gs claim -->\n1. ```{math}\n   a b = b + 1\n   ```",
        "> <!-- gs claim -->\n> $$\n> a b\n> = b + 1\n> $$",
        "1. First\n\n    <!-- gs claim -->\n    $$\n    a b = b + 1\n    $$",
        CLAIM + "$$\na b =\n\n    b + 1 % so\n$$",
        CLAIM + "\\begin{align}\na b &= b + 1\n\\end{align}",
        CLAIM + "\\[ a b = b + 1 \\]",
        CLAIM + "$$ \\\\{ a \\* b \\\\} = b + 1 $$",
        "$\\newcommand{\\next}[1]{#1 + 1}$\n\n# Title\n" + CLAIM + "$$ a b = \\next{b} $$",
        "$$\\newcommand{\\x}{a}$$\n$$\\newcommand{\\x}{b} \\x$$\n" + CLAIM + "$$ a b = \\x + 1 $$",
        "<!-- gs\nc: real\nclaim\n-->\n$$ a b = b + 1 $$",
    ],
)
@pytest.mark.parametrize("kind", ["md", "crlf", "ipynb"])
def test_the_marked_display_is_the_one_that_is_read(tmp_path, text, kind):
    if kind == "ipynb":
        cells = ("markdown", NAMES), ("code", CLAIM + "$$ a = 4 $$"), ("markdown", text)
        paper = read(tmp_path, notebook(*cells, indent=1), "notes.ipynb")
    else:
        paper = read(tmp_path, (NAMES + "\n" + text).replace("\n", "\r\n" if kind == "crlf" else "\n"))
    assert (paper.errors, [str(claim) for claim in paper.claims]) == ([], ["a*b = b + 1"])


@pytest.mark.parametrize("suffix", ["mdx", "qmd", "Rmd"])
def test_other_pages_are_markdown_too_and_may_escape_a_subscript(tmp_path, suffix):
    paper = read(tmp_path, "<!-- gs x[2]: real -->\n" + CLAIM + r"$$ x\_1 = x\_{2} $$", f"post.{suffix}")
    assert [str(claim) for claim in paper.claims] == ["x[1] = x[2]"]


def test_kramdown_has_double_dollars_in_its_sentences(tmp_path):
    page = "Let $$a$$ and $$b$$ be real, and $$c$$ too.\n\n$$ a + b = b + a $$\n\n$$a$$ is small."
    assert read(tmp_path, NAMES + page).unchecked == 1
    (claim,) = read(tmp_path, NAMES + CLAIM + page).claims
    assert str(claim) == "a + b = b + a"
    assert len(read(tmp_path, NAMES + page + " So <!-- gs claim --> we have $$ a b = b a $$ here.").claims) == 1


@pytest.mark.parametrize("line", ["<center>$$ a b = b $$</center>", "$$ a b = b $$ {#eq-one}", "$$ a b = b $$ (one)"])
def test_a_marker_takes_the_formula_that_it_touches(tmp_path, line):
    page = f"Let $$a$$ and $$b$$ be real, and $$c$$ too.\n\n{CLAIM}{line}\n\n$$\na = a\n$$\n"
    assert [str(claim) for claim in read(tmp_path, NAMES + page).claims] == ["a*b = b"]


def test_a_marker_chooses_none_of_two_formulas_in_a_sentence(tmp_path):
    paper = read(tmp_path, NAMES + CLAIM + "Since $$a > 0$$, we have $$a b = b$$ here.")
    assert paper.claims == [] and "no display follows" in paper.errors[0].message


def test_places_are_those_of_the_file(tmp_path):
    text = NAMES + "# Title\n\n" + CLAIM + "$$\na = a\n$$\n<!-- gs claim --> $$ a = z $$\n"
    paper = read(tmp_path, text)
    assert (paper.claims[0].line, paper.errors[0].line, paper.errors[0].column) == (6, 8, 26)
    saved = notebook(("code", "1\n2"), ("markdown", text), indent=1)
    assert "a = a" in saved.splitlines()[read(tmp_path, saved, "n.ipynb").claims[0].line - 1]
    assert read(tmp_path, notebook(("markdown", text)), "n.ipynb").claims[0].line == 1


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"cells": [1]}', '{"cells": [{"source": 1}]}', "[" * 9000], ids=range(6)
)
def test_what_is_no_notebook_is_refused(tmp_path, text):
    with pytest.raises(gs.InputError, match=r"not a notebook|not text"):
        read(tmp_path, text, "n.ipynb")


def test_an_empty_line_ends_an_equation_in_a_math_directive(tmp_path):
    page = read(tmp_path, NAMES + CLAIM + "```{math}\na + a = 2a\n\n-a - a = -2a\n```\n")
    assert [gs.check(claim).verdict for claim in page.claims] == ["proved", "proved"]


@pytest.mark.parametrize("slip", ["$$g$:", "$$g here.", "so\xa0$$g here."])
def test_a_missing_dollar_does_not_turn_the_page_inside_out(tmp_path, slip):
    path = tmp_path / "page.md"
    text = f"Both $$f$$ and {slip}\n\n<!-- gs a: real -->\n<!-- gs claim -->\n$$\n2a = a + a\n$$\n\nSo $$f$$ is.\n"
    path.write_text(text, "utf-8")
    assert [str(claim) for claim in gs.read(path).claims] == ["2*a = a + a"]


def test_a_display_that_opens_in_a_sentence_may_close_after_an_empty_line(tmp_path):
    page = read(tmp_path, "The sum is $$a + a = 2a\n\n+ 0$$ as shown.\n\n" + NAMES + CLAIM + "$$ 2a = a + a $$\n")
    assert [str(claim) for claim in page.claims] == ["2*a = a + a"]


@pytest.mark.parametrize(
    "prose",
    [
        "In zero field,",
        "Let $a > 0$. The energy is\n\n$$ a^2 $$\n\nso that",
        "Assume the following:\n\n1. $a > 0$.\n2. $b > 0$.\n\nThen",
        "**Lemma 1.** Let $a > 0$. Then\n\n$$ a^2 > 0. $$\n\nThat is all.\n\n**Proof.** We have",
    ],
)
def test_a_hypothesis_in_the_prose_keeps_a_claim_from_being_refuted(tmp_path, prose):
    claim = f"\n\n{CLAIM}$$ |a| = a $$\n"
    verdicts = [gs.check(read(tmp_path, f"{NAMES}\n{lead}{claim}").claims[0]).verdict for lead in (prose, "We have")]
    assert verdicts == ["unknown", "refuted"]
