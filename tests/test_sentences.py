"""What the prose around a formula says is never passed over in favour of a verdict."""

import json
from pathlib import Path

from click.testing import CliRunner

from golden_sym.cli import main

BLOCKS = Path(__file__).with_name("sentences.txt").read_text("utf-8").strip().split("\n\n# ")[1:]
SHARE = slice(None, None, 5)


def test_the_prose_bears_on_the_outcome(tmp_path, block):
    _, *lines, expected = block.splitlines()
    (tmp_path / "paper.tex").write_text("\n".join(lines), "utf-8")
    found = json.loads(CliRunner().invoke(main, ["check", str(tmp_path / "paper.tex"), "--json"]).stdout)
    outcomes = [claim["verdict"] for claim in found["claims"]] or [found["first_runs"][0]["formulas"][-1]["status"]]
    assert " ".join(outcomes) == expected
    assert "which is a bug" not in json.dumps(found)
