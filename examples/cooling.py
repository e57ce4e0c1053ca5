"""A conjecture, which `eaexact prove examples/cooling.py` refutes."""

import eaexact as ea
from eaexact.claims import claim, increasing


def starts(size):
    return [s for s in ea.BoltzmannTournament(size=size, classes=3).states() if all(s)]


@claim(expect="refuted", over=dict(size=range(3, 9), start=starts))
def cooling(size, start):
    """The cooler the tournament, the sooner it loses a class."""
    bts = ea.BoltzmannTournament(size=size, energies=[0, 1, 2], temperature="T", start_counts=start)
    increasing(bts.hitting_time().mean, on="T > 0")
