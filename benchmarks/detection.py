"""What the operator checks detect, and how quickly: `python -m benchmarks.detection`."""

import random
import time
from fractions import Fraction
from functools import partial

import eaexact as ea
from eaexact.display.table import Table
from eaexact.testing import (
    OX,
    PMX,
    SBX,
    LawError,
    Lexicase,
    NSGA2Survival,
    Polynomial,
    Universal,
    assert_hitting_time,
    assert_law,
    samples_needed,
)

TRIALS = 20  # seeds for each planted fault
FOUR = [1, 2, 3, 4]


def timed(job):
    """The result of the job or its LawError, and its CPU seconds."""
    start = time.process_time()
    try:
        result = job()
    except LawError as error:
        result = error
    return result, round(time.process_time() - start, 3)


def flip(rate, bits):
    return [bit ^ (random.random() < rate) for bit in bits]


def roulette(shift, fitness, count):
    """With `shift` of probability moved from the first member to the last."""
    chances = [value / sum(fitness) for value in fitness]
    chances[0], chances[-1] = chances[0] - shift, chances[-1] + shift
    return random.choices(range(len(fitness)), chances, k=count)


def bias():
    def operator(bits):
        return flip(0.25 + 1e-6, bits)

    error, seconds = timed(lambda: assert_law(operator, ea.BitFlip(0.25), ["0"]))
    found = error.law["1"] - error.expected["1"]
    assert found == Fraction(1, 10**6)
    _, cost = timed(lambda: [operator([0]) for _ in range(10**5)])
    needed = samples_needed(error.expected, 1e-6)
    # The usual z-test at 5% with a power of 99%: (1.96 + 2.33)^2 p (1 - p) / bias^2.
    usual = (1.96 + 2.33) ** 2 * 0.25 * 0.75 / 1e-12
    rows = [
        ("exact law", f"{error.law.paths} paths", f"{seconds} s", found),
        *(
            (name, f"{count:.1e} samples", f"{count * cost / 1e5 / 86400:.0f} days", None)
            for name, count in (("z-test, 5% false alarms", usual), ("seeded test, 1e-9", needed))
        ),
    ]
    return Table(("method", "work", "CPU", "bias found"), rows, "A bias of 1e-6 in a rate of 1/4")


def speed():
    from deap import base, tools

    class Member(list):
        def __init__(self, place, fitness):
            super().__init__([place])
            self.fitness = fitness

    def deap(select, objectives=1, **settings):
        fitness_of = type("Fitness", (base.Fitness,), {"weights": (1.0,) * objectives})

        def operator(fitness, count):
            points = fitness if objectives > 1 else [(value,) for value in fitness]
            members = [Member(place, fitness_of(point)) for place, point in enumerate(points)]
            return select(members, count, **settings)

        return operator

    def on_vectors(select):
        by_objectives = {count: deap(select, count) for count in (2, 3)}
        return lambda fitness, count: by_objectives[len(fitness[0])](fitness, count)

    jobs = {
        "selTournament": (deap(tools.selTournament, tournsize=2), ea.Tournament(2)),
        "selRoulette": (deap(tools.selRoulette), ea.Proportional(), [FOUR]),
        "selStochasticUniversalSampling": (
            deap(tools.selStochasticUniversalSampling),
            Universal(),
            [FOUR],
        ),
        "mutFlipBit": (lambda bits: tools.mutFlipBit(bits, 0.1), ea.BitFlip(0.1)),
        "cxOnePoint": (tools.cxOnePoint, ea.OnePoint()),
        "cxOrdered": (tools.cxOrdered, OX()),
        "cxPartialyMatched": (tools.cxPartialyMatched, PMX("one or more", "swaps")),
        "selNSGA2": (on_vectors(tools.selNSGA2), NSGA2Survival()),
        "selLexicase": (on_vectors(tools.selLexicase), Lexicase()),
        "mutPolynomialBounded": (
            lambda genes: tools.mutPolynomialBounded(genes, 20, 0, 1, 1),
            Polynomial(20, bounds=(0, 1)),
        ),
        "cxSimulatedBinary": (lambda a, b: tools.cxSimulatedBinary(a, b, 20), SBX(20)),
    }
    rows = []
    for name, (operator, reference, *listed) in jobs.items():
        inputs = {"inputs": listed[0]} if listed else {"sizes": [4]}
        report, seconds = timed(partial(assert_law, operator, reference, **inputs))
        rows.append((name, report.grade, len(report.cases), seconds))
    columns = ("DEAP's operator", "grade", "cases", "CPU seconds")
    return Table(columns, rows, "Checks on four members or genes")


def one_plus_one(rate, bits=5):
    member, steps = flip(0.5, [0] * bits), 0
    while sum(member) < bits:
        member, steps = max(flip(rate, member), member, key=sum), steps + 1
    return steps


def power():
    def selection(shift, seed):
        options = {"accept": "sampled", "paths": 1, "count": 1, "seed": seed}
        return assert_law(partial(roulette, shift), ea.Proportional(), [FOUR], **options)

    def mutation(rate, seed):
        options = {"accept": "sampled", "samples": 2000, "seed": seed}
        return assert_law(partial(flip, rate), ea.BitFlip(0.02), ["0" * 50], **options)

    def runs(rate, seed):
        model = ea.Plus(ea.OneMax(5), size=1)
        return assert_hitting_time(partial(one_plus_one, rate), model, seed=seed)

    plans = [
        ("roulette, 10,000 samples", "{} moved", selection, (0, 0.01, 0.02, 0.03, 0.05)),
        ("bit flip on 50 bits, 2,000 samples", "rate {}", mutation, (0.02, 0.023, 0.026, 0.03)),
        ("(1+1) EA on 5 bits, 2,000 runs", "rate {}", runs, (0.2, 0.15, 0.12, 0.1)),
    ]
    rows = []
    for name, fault, test, (right, *wrong) in plans:
        stated = f"{test(right, 0).detectable:.2g}"
        for value in (right, *wrong):
            results = [timed(partial(test, value, seed))[0] for seed in range(TRIALS)]
            caught = sum(isinstance(result, LawError) for result in results)
            label = fault.format(value) + " (right)" * (value == right)
            rows.append((name, stated, label, f"{caught} of {TRIALS}"))
    return Table(("test", "detectable", "planted", "caught"), rows, "The seeded tests' power")


if __name__ == "__main__":
    for table in (bias, speed, power):
        print(table().to_text(), end="\n\n", flush=True)
