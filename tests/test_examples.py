import runpy
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import golden_sym as gs

matplotlib.use("Agg")
EXAMPLES = Path(__file__).parents[1] / "examples"
PRINTS = {
    "boltzmann.py": "[2.986 2.848]",
    "compatibility.py": "of 1016 cases, eq 13 wrongly passes 52 and fails 136",
    "led_display.py": "penalty=0.0): 74.00%",
    "parity.py": "order 1: 50%\norder 2: 50%\norder 3: 90%",
}


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_example_runs(script, tmp_path, monkeypatch, capsys):
    picture = tmp_path / "picture.png"
    monkeypatch.setattr(sys, "argv", [str(script), str(picture)])
    runpy.run_path(str(script), run_name="__main__")
    printed = capsys.readouterr().out
    assert printed or picture.exists()
    assert PRINTS.get(script.name, "") in printed


def test_energy_marks_only_the_rises():
    path = gs.models.Trajectory(np.arange(5), np.zeros((5, 1)), np.array([3, 1, 2, 2, 0]))
    assert gs.plot.energy(path).lines[1].get_xydata().tolist() == [[2, 2]]


def test_the_slice_holds_the_second_unit():
    frame = pyplot.subplot()
    gs.plot.landscape(gs.models.BrainStateInABox(a=[[2, 1], [1, 0]], rate=1), clamp=0.5, ax=frame)
    x, energy = frame.child_axes[-1].lines[0].get_data()
    assert energy == pytest.approx(-(x**2) - x / 2)
    with pytest.raises(gs.InputError, match="two units"):
        gs.plot.landscape(gs.models.GradedHopfield(a=0, d=3))


@pytest.mark.filterwarnings("error")
def test_an_energy_that_is_infinite_at_a_wall_is_drawn():
    model = gs.models.InteractiveActivation(a=[[0, 1], [1, 0]])
    path = model.run([1, 0])
    assert len(gs.plot.energy(path).lines) == 1
    ax = gs.plot.landscape(model, -0.2, 1, clamp=0.5, trajectories=[path])
    ax.figure.canvas.draw()
    assert ax.lines[0].get_xydata()[0].tolist() == [1, 0]


def test_couplings_are_grouped_by_order_and_names_stay_text():
    ax = gs.plot.couplings({(1, 2): 3, (): 1, (2,): -2}, names=["$\\a", "b$"])
    ax.figure.canvas.draw()
    assert [bar.get_height() for bar in ax.patches] == [1, -2, 3]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["bias", "b$", "$\\a*b$"]


def test_without_matplotlib_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"golden-sym\[plot\]"):
        gs.plot.couplings({(): 1})
