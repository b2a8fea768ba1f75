"""What a referee writes beside a paper: `read`, `define` and `given`."""

import json

import pytest
from click.testing import CliRunner

from golden_sym.cli import main

VECTOR = "n: size\ni: integer in 1..n - 1\ny[n]: real\n"


def run(tmp_path, formula, notes, preamble=""):
    (tmp_path / "paper.tex").write_text(rf"{preamble}\begin{{equation}}\label{{eq:cost}} {formula} \end{{equation}}")
    (tmp_path / "paper.tex.gs").write_text(notes + "\nclaim at eq:cost\n")
    return CliRunner().invoke(main, ["check", str(tmp_path / "paper.tex"), "--json"], catch_exceptions=False)


def verdicts(result):
    return [claim["verdict"] for claim in json.loads(result.stdout)["claims"]]


@pytest.mark.parametrize(
    ("formula", "notes", "verdict"),
    [
        (r"2c = a + a", "a: real\nread $c$ as $a$", "proved"),
        (r"2c = 2a + 2b", "a, b: real\nread $c$ as $(a+b)$ at eq:cost", "proved"),
        (r"\sq{a+1} = a^2 + 1", "a: real\nread $\\sq{#1}$ as $(#1)^2$", "refuted"),
        (r"\frac{dw}{da} = 2a", "a: real\ndefine $w = a^2$", "proved"),
        (r"\frac{dw}{da} = 2a", "a: real\ndefine $w = a$", "refuted"),
        (r"a^2 = b^2", "a, b: real\ngiven $a = b$", "proved"),
        (r"2a = 0", "a, b: real\n" + r"given $\frac{d}{db}(ab) = a = 0$", "proved"),
        (r"\sum_j y_j = 0", VECTOR + "given $y_k = 0$", "proved"),
        (r"\sum_j y_j = 0", VECTOR + r"given $y_i = 0 \quad \forall i$", "refuted"),
        (r"\sum_{j=1}^{n-1} y_j = 0", VECTOR + r"given $y_i = 0 \quad \forall i$", "proved"),
    ],
)
def test_confirmed_lines_give_a_verdict(tmp_path, formula, notes, verdict):
    assert verdicts(run(tmp_path, formula, notes)) == [verdict]


@pytest.mark.parametrize("guess", ["? given $a = b$", "? read $b$ as $a$", "? define $b = a$"])
def test_a_guessed_line_gives_none(tmp_path, guess):
    result = run(tmp_path, "2a^2 = b^2", "a: real\n" + "b: real\n" * ("given" in guess) + guess)
    assert verdicts(result) == [] and '"question"' in result.stdout


@pytest.mark.parametrize(
    ("formula", "notes", "before"),
    [
        (r"\frac{d}{da} a^2 = 2a = 0", "a: real", ""),
        (r"= a^2 + 1", "a: real", r"\[ y = 2a \]"),
        (r"\frac{d}{dx}(vx) = v", "x, v: real\ngiven $2v = x^2$", ""),
        (r"2w = 2a + 2", "a: real\ndefine at paper.tex:1", "Let $w = \\abs{a} + 1$.\n"),
        (r"2w = 2a", "a: real\ndefine at paper.tex:1", "\\def\\k{2}\\input{macros} Let $w = \\k a$.\n"),
        (r"2w = 2a", "a: real\ndefine $w = \\k a$", r"\def\k{1} \def\k{2}"),
        (r"2a = 0", "a, b: real\ngiven paper.tex:1", "Let $\\frac{d}{db}(ab) = a = 0$.\n"),
        (r"2f(2) = 8", "x: real\nf: function\ngiven $f(x) = x^2$", ""),
    ],
)
def test_what_rests_on_a_guess_stays_in_the_first_run(tmp_path, formula, notes, before):
    result = run(tmp_path, formula, notes, before)
    assert verdicts(result) == [] and json.loads(result.stdout)["first_runs"][0]["formulas"][-1]["statement"]


@pytest.mark.parametrize(
    ("formula", "notes", "cause"),
    [
        (r"(a+b)^2 = a^2 + b^2, \quad 2a = a + a", "a, b: real", "several formulas are at eq:cost; write paper.tex:1@"),
        (r"a^2 = 4 \implies a^4 = 16", "a: real", "several formulas"),
        (r"\sum_{\mathbf s} m = 0", "n: size\ns[n]: spin\nm: real\ngiven $m = \\sum_i s_i$", "makes m depend on s"),
        (r"\sum_i w_{ii} = 0", "n: size\nw[n, n]: real\n" + r"given $w_{ij} \overset{i \ne j}{=} 0$", "may restrict i"),
        (r"\sum_j y_j = 0", VECTOR + "given $y_i = 0$", "a hypothesis on every i or on the declared one"),
        (r"2f(0) = 0", "t: real\nf: function\ngiven $f(t) = t \\quad \\forall t$", "read only for indices"),
        (r"\frac{d}{dx}(xv) = v", "x, v: real\ngiven $v = x^2$", "makes v depend on x"),
        (r"\frac{d}{dt}f(t) = 2", "t: real\nf: function\ngiven $f(t) = 2t$", "makes f depend on t"),
        (r"2a = 3", "a: real\ngiven eq:cost", "cannot be given for itself"),
        (r"2a = 3", r"given $b = 0 \implies a = 1$", "write one equation or inequality"),
        (r"2a = 3", "define $a + b = 1$", "defines no new name"),
        (r"2a = 3", "read $z$ as $a$", "stands in no formula"),
        (r"2a = 3", "read $a$ as $#1$", "a blank is #1 to #9"),
    ],
)
def test_a_line_in_doubt_is_an_error(tmp_path, formula, notes, cause):
    result = run(tmp_path, formula, notes)
    assert cause in result.output and '"verdict"' not in result.stdout and result.exit_code == 2


def test_a_missing_file_of_macros_leaves_a_guess_and_no_verdict(tmp_path):
    preamble = r"\documentclass{article}\input{macros}\begin{document}"
    guessed = run(tmp_path, r"\log(\exp a) = a", "a: real", preamble)
    assert verdicts(guessed) == [] and '"status": "proved"' in guessed.stdout
    assert verdicts(run(tmp_path, "2a = a + a", "a: real", preamble)) == ["proved"]
