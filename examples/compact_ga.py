"""The compact GA on OneMax: how likely is genetic drift to lose the optimum for good?"""

from fractions import Fraction

import eaexact as ea

BITS, K = 3, 4  # a state holds K times the chance of a one at each place


def sample(model, rng):
    return tuple(rng.coin(Fraction(count, K)) for count in model)


def step(model, rng):
    loser, winner = sorted([rng.draw(sample, model), rng.draw(sample, model)], key=sum)
    return tuple(count + won - lost for count, won, lost in zip(model, winner, loser, strict=True))


cga = ea.Chain.from_step(step, (K // 2,) * BITS, until=lambda m: set(m) <= {0, K}, evaluations=2)
time = cga.lump(lambda model: tuple(sorted(model))).hitting_time(cost="evaluations")
print(f"converges after {time.mean:.4f} evaluations")
print(f"to the optimum with probability {time.absorption[(K,) * BITS]:.6f}")
