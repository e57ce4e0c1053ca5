"""Mutation and crossover of individuals."""

from eaexact.laws.rng import Rng
from eaexact.operators.crossover import Crossover, OnePoint, TwoPoint
from eaexact.operators.mutation import BitFlip, Mutation, MutationMatrix, OneBit


def mutate(mutation: Mutation, bits: int, parent: int, rng: Rng) -> int:
    match mutation:
        case BitFlip():
            rate = mutation.rate_for(bits)
            return parent ^ sum(rng.coin(rate) << place for place in range(bits))
        case OneBit():
            return parent ^ 1 << rng.integer(bits)
        case MutationMatrix(rows):
            return rng.choice(range(len(rows)), rows[parent])
    return parent


def cross(crossover: Crossover, bits: int, first: int, second: int, rng: Rng) -> tuple[int, int]:
    if not rng.coin(crossover.rate):
        return first, second
    a, b = (format(parent, f"0{bits}b") for parent in (first, second))
    match crossover:
        case OnePoint():
            cut = rng.integer(1, bits)
            a, b = a[:cut] + b[cut:], b[:cut] + a[cut:]
        case TwoPoint():
            i, j = sorted(rng.sample(range(1, bits), 2))
            a, b = a[:i] + b[i:j] + a[j:], b[:i] + a[i:j] + b[j:]
        case _:
            columns = [(y, x) if rng.coin() else (x, y) for x, y in zip(a, b, strict=True)]
            a, b = ("".join(child) for child in zip(*columns, strict=True))
    return int(a, 2), int(b, 2)
