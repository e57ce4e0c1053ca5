"""A (1+λ) EA on OneMax whose rate doubles after an improvement, and halves otherwise."""

from fractions import Fraction

import eaexact as ea

BITS, OFFSPRING, LOW, HIGH = 16, 8, Fraction(1, 32), Fraction(1, 2)


def mutant(ones, rate, rng):
    return ones - rng.binomial(ones, rate) + rng.binomial(BITS - ones, rate)


def step(state, rng):
    ones, rate = state
    best = rng.best(OFFSPRING, mutant, ones, rate)
    return (best, min(2 * rate, HIGH)) if best > ones else (ones, max(rate / 2, LOW))


chain = ea.Chain.from_step(step, (0, LOW), until=lambda s: s[0] == BITS, evaluations=OFFSPRING)
print(f"mean time {chain.hitting_time(cost='evaluations').mean:.4f} evaluations")
print(f"mean rate in generation 3 {chain.trace(3).expect(lambda state: state[1]):.6f}")
