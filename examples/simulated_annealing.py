"""Simulated annealing on Jump: the temperature falls in stages, and then stays."""

import eaexact as ea

BITS, STAGE, TEMPERATURES = 6, 5, (4, 2, 1)  # STAGE steps at each temperature but the last
fitness = ea.Jump(BITS, gap=2).of_ones


def step(state, rng):
    ones, clock = state
    neighbour = ones - 1 if rng.integer(BITS) < ones else ones + 1
    loss = fitness(ones) - fitness(neighbour)
    accept = loss <= 0 or rng.coin(ea.exp(f"-{loss}/{TEMPERATURES[clock // STAGE]}"))
    return neighbour if accept else ones, min(clock + 1, STAGE * (len(TEMPERATURES) - 1))


annealing = ea.Chain.from_step(step, start=(0, 0), until=lambda state: state[0] == BITS)
time = annealing.hitting_time(digits=20)
print(f"mean time {time.mean}, median {time.median}")
