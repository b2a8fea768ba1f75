import itertools

import numpy as np
import pytest
from scipy import stats

import golden_sym as gs

models = gs.models
pytestmark = pytest.mark.filterwarnings("error")
BITS = np.array(list(itertools.product((0, 1), repeat=3)))
SENIORS = [279, 2, 43, 3, 456, 44, 538, 911]
KNOWLEDGE = [[1, 1, 0], [0, -1, 1], [1, -1, -1]]


def boltzmann(**values):
    rng = np.random.default_rng(0)
    upper = np.triu(rng.normal(size=(4, 4)), 1)
    return models.BoltzmannMachine(**{"a": upper + upper.T, "b": rng.normal(size=4), "T": 0.8, "m": 1} | values)


def harmony(**values):
    return models.Harmony(**{"k": KNOWLEDGE, "sigma": [1, 2, 0.5], "kappa": 0.3, "T": 0.7} | values)


def agreement(samples, states, law):
    counts = (samples[:, None] == states).all(axis=2).sum(axis=0)
    return stats.chisquare(counts, len(samples) * law / law.sum()).pvalue


def test_boltzmann_samples_match_gibbs():
    model, source = boltzmann(), gs.parse(models.BoltzmannMachine.source)
    states = np.arange(16)[:, None] >> np.arange(4) & 1
    law = gs.Gibbs(source["V"] / source["T"], over=source["x"]).probabilities(**model.values)
    samples = model.sample(20_000, sweeps=20, seed=1)
    assert model.law(states) == pytest.approx(law)
    assert agreement(samples, states, law) > 0.01
    assert agreement(samples, states, boltzmann(T=0.9).law(states)) < 1e-6
    assert agreement(model.sample(5000, [1, 0, 1], seed=2), states[10:12], law[10:12]) > 0.01


def test_harmony_samples_match_its_law():
    model, states = harmony(), np.array([[*atoms, *(2 * features - 1)] for atoms in BITS for features in BITS])
    weights = np.exp(-model.energy(states) / 0.7)
    law = weights / weights.sum()
    assert model.law(states) == pytest.approx(law)
    assert model.visible_law(2 * BITS - 1) == pytest.approx(law.reshape(8, 8).sum(axis=0))
    assert agreement(model.sample(40_000, sweeps=30, seed=1), states, law) > 0.01
    assert agreement(model.sample(5000, [-1, -1, -1], sweeps=1, seed=2), states[::8], law[::8]) > 0.01


def test_annealing_ends_in_the_mode():
    model, states = boltzmann(), np.array(list(itertools.product((0, 1), repeat=4)))
    path = model.run([0, 0, 0, 0], T=np.geomspace(2, 0.01, 300), seed=0)
    assert path.energies[-1] == pytest.approx(model.energy(states).min()) and path.largest_rise > 0


def slope(objective, values, name, place):
    """By central differences. The two entries of a symmetric pair are one weight."""
    nudge = np.zeros(values[name].shape)
    nudge[place] = 1e-6
    nudge = nudge + nudge.T if name == "a" else nudge
    return (objective(values | {name: values[name] + nudge}) - objective(values | {name: values[name] - nudge})) / 2e-6


@pytest.mark.parametrize(
    ("make", "data", "places"),
    [
        (boltzmann, BITS, [("a", (0, 2)), ("a", (3, 1)), ("b", 0)]),
        (harmony, 2 * BITS - 1, [("sigma", 0), ("sigma", 2)]),
    ],
)
def test_learning_is_gradient_ascent_on_the_likelihood(make, data, places):
    start = make().values
    exact = make().learn(data, SENIORS, rate=1).values
    sampled = make().learn(data, SENIORS, rate=1, samples=20_000, seed=0).values
    for name, place in places:
        gradient = slope(lambda values: make(**values).log_likelihood(data, SENIORS), start, name, place)
        assert (exact[name] - start[name])[place] == pytest.approx(gradient, abs=1e-7)
        assert (sampled[name] - start[name])[place] == pytest.approx(gradient, abs=0.02)


def test_a_boltzmann_machine_learns_no_self_couplings():
    model = models.BoltzmannMachine(d=3).learn(BITS, SENIORS, rate=1.8, epochs=20)
    assert model.values["a"].any() and not model.values["a"].diagonal().any()


@pytest.mark.parametrize("kind", ["BackPropagation", "BinaryBackPropagation"])
def test_back_propagation_is_gradient_descent_on_the_error(kind):
    make, outputs = getattr(models, kind), np.column_stack([BITS.sum(axis=1) % 2, BITS[:, 0]])
    start = make(n=3, h=4, d=2, S="tanh(u)", seed=0).values
    moved = make(**start).learn(BITS, outputs, SENIORS, rate=1).values
    for name, place in ("B", (3, 1)), ("c", 2), ("A", (1, 2)), ("b", 0):
        gradient = slope(lambda values: make(**values).error(BITS, outputs, SENIORS), start, name, place)
        assert (start[name] - moved[name])[place] == pytest.approx(gradient, abs=1e-7)


def test_back_propagation_learns_exclusive_or():
    inputs, outputs = BITS[:4, 1:], [[0], [1], [1], [0]]
    model = models.BinaryBackPropagation(n=2, h=4, d=1, S="tanh(u)", seed=0).learn(inputs, outputs, rate=2, epochs=300)
    assert model.run(inputs) == pytest.approx(np.array(outputs), abs=0.05)
    assert model.law([[0], [1]], I=[0, 1]).sum() == pytest.approx(1)


def test_widrow_hoff_is_hebb_for_one_pass_over_orthogonal_inputs_only():
    def weights(kind, inputs, **options):
        return kind(n=2, d=1).learn(inputs, [[1], [1]], **options).values["A"][0].tolist()

    once = {"rate": 1, "online": True}
    assert (
        weights(models.Hebb, [[1, 0], [0, 2]], **once) == weights(models.WidrowHoff, [[1, 0], [0, 2]], **once) == [1, 2]
    )
    assert weights(models.Hebb, [[1, 0], [1, 2]], **once) != weights(models.WidrowHoff, [[1, 0], [1, 2]], **once)
    assert weights(models.WidrowHoff, [[1, 0], [0, 2]], rate=0.5, epochs=100) == pytest.approx([1, 0.5])


def test_the_law_of_a_linear_associator_is_gaussian():
    density = models.WidrowHoff(A=[[1, 2], [0, 1]]).law([2, 0], I=[1, 1])
    assert density == pytest.approx(stats.multivariate_normal([3, 1], np.eye(2) / 2).pdf([2, 0]))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: models.WidrowHoff(n=1, d=1).learn([[9]], [[1]], rate=9, epochs=999), "lower the rate"),
        (lambda: models.WidrowHoff(n=1, d=1).learn([[1], [2]], [[1]]), "2 inputs but 1 outputs"),
        (lambda: models.WidrowHoff(n=1, d=1).learn([[1], [2]], [1, 2]), "O needs a row"),
        (lambda: boltzmann().learn(2 * BITS), "a bit is 0 or 1"),
        (lambda: boltzmann().sample(3, BITS), "one for each"),
        (lambda: harmony().energy([1, 1, 1]), "3 atoms and then 3 features"),
    ],
)
def test_bad_input(action, message):
    with pytest.raises(gs.InputError, match=message):
        action()
