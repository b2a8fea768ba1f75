"""Bold readings: each proves formulas as people write them, and none proves a false twin."""

import pickle
from pathlib import Path

from golden_sym.cli.second_look import Job, SecondLook
from golden_sym.files import is_proved
from golden_sym.tex.proposal.drafting import Drafter
from golden_sym.tex.proposal.second_look import Step

BLOCKS = Path(__file__).with_name("second_looks.txt").read_text("utf-8").strip().split("\n\n")[1:]
SHARE = slice(1, None, 2)
SECONDS = 10


def drafter(tmp_path, text):
    (tmp_path / "paper.tex").write_text(text, "utf-8")
    found = Drafter(str(tmp_path / "paper.tex"), None, is_proved)
    found.drafts = list(found.read())
    return found


def holds(paper, job):
    for in_context in (False, True):
        reading, result = SecondLook(paper, [job], SECONDS, in_context)(0) or (None, None)
        assert not (reading and "which is a bug" in str(reading.error))
        if result is not None and result.verdict.holds:
            return True
    return False


def outcome(paper, line):
    drafts = [(at, each.formula) for at, each in enumerate(paper.drafts) if each.formula.token.line == line]
    jobs = [Job(at, step) for at, formula in drafts for step in range(len(formula.links))]
    assert jobs
    return "holds" if all(holds(paper, job) for job in jobs) else "fails"


def test_true_formulas_hold_and_their_twins_do_not(tmp_path, block, one_in):
    rows = [line.split(" ", 1) for line in block.splitlines()[1:]]
    paper = drafter(tmp_path, "\n".join(text if word == "prose" else rf"\[ {text} \]" for word, text in rows))
    judged = one_in(4, ((line, word, text) for line, (word, text) in enumerate(rows, 1) if word in ("holds", "fails")))
    assert [(line, outcome(paper, line), text) for line, _, text in judged] == judged


def test_a_worker_that_is_not_forked_reads_the_paper_again(tmp_path):
    paper = pickle.loads(pickle.dumps(drafter(tmp_path, r"\[ \sigma(-x) = 1 - \sigma(x) \]")))
    assert outcome(paper, 1) == "holds"


def test_a_fault_in_a_guess_is_reported_at_its_formula(tmp_path, monkeypatch):
    monkeypatch.setattr(Step, "bold_readings", lambda _: [][0])
    reading, result = SecondLook(drafter(tmp_path, r"\[ 2a = 3a + b \]"), [Job(0, 0)], SECONDS, False)(0)
    assert result is None and "which is a bug (IndexError" in reading.error.message


def test_a_narrowed_claim_holds_only_at_enough_points(tmp_path, monkeypatch):
    paper = drafter(tmp_path, r"\[ \log(x - y) \le \sinh(x - y) + \sin(xy)^2\cos(x) + 1 \]")
    assert outcome(paper, 1) == "holds"
    monkeypatch.setattr("golden_sym.cli.second_look._FEWEST_SAMPLES", 10**6)
    assert outcome(paper, 1) == "fails"
