"""Every claim in tests/claims that should not fail gets the verdict that it expects, and every rule fires.

Run this file as a script to write docs/rules.md.
"""

from itertools import filterfalse
from pathlib import Path

from corpus_support import FILES, each_file, misses, should_fail

import golden_sym as gs
from golden_sym.kernel import RULES
from golden_sym.report.rule_table import rule_table

PAGE = Path(__file__).parents[1] / "docs" / "rules.md"


@each_file
def test_claims_meet_their_expectations_and_name_their_rules(path, one_in):
    claims = gs.read(path).claims
    results = [gs.check(claim, diagnose=False) for claim in one_in(8, filterfalse(should_fail, claims))]
    assert claims and misses(results) == ""
    assert [result.name for result in results if result.verdict >= "checked" and not result.rules] == []


def test_every_rule_fires():
    listed = FILES[0].with_name("each_rule.txt").read_text("utf-8").splitlines()[1:]
    claims = [
        claim
        for path in FILES
        for claim in gs.read(path).claims
        if path.stem == "rules" or f"{path.stem} {claim.name}" in listed
    ]
    results = [gs.check(claim, diagnose=False) for claim in claims]
    assert misses(results) == ""
    assert set(RULES) - {rule for result in results for rule in result.rules} == set()


def test_the_table_of_rules_is_current():
    assert PAGE.read_text("utf-8") == rule_table(), "run `python tests/test_corpus.py` to write it again"


if __name__ == "__main__":
    PAGE.write_text(rule_table(), "utf-8")
