"""A Boltzmann machine learns a survey of 2,276 high-school seniors (Agresti 1996, Table 6.3), then is sampled."""

from pathlib import Path

import numpy as np

import golden_sym as gs

table = np.loadtxt(Path(__file__).with_name("seniors.csv"), dtype=str, delimiter=",", skiprows=1)
answers, counts = table[:, :3] == "yes", table[:, 3].astype(int)

machine = gs.models.BoltzmannMachine(d=3).learn(answers, counts, rate=1.8, epochs=5000)
print("couplings of marijuana to alcohol and cigarettes:", machine.values["a"][2, :2].round(3))

samples = machine.sample(20_000, seed=0)
print("answers   survey   law     sampled")
for row, count, law in zip(answers, counts, machine.law(answers), strict=True):
    print(f"{row.astype(int)}   {count / counts.sum():.4f}   {law:.4f}  {(samples == row).all(axis=1).mean():.4f}")
