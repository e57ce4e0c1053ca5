"""The workloads, their peers and their targets.

A contender is a function that prepares nothing and returns a number; formulas are compared at
p = 1/7, after the clock has stopped.
"""

import math
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from importlib import import_module
from pathlib import Path

import eaexact as ea
from benchmarks import (
    by_hand,
    columns_by_hand,
    one_parent,
    policies,
    special_scripts,
    spectra,
    written_rows,
)
from benchmarks import moran as neutral

POINT = Fraction(1, 7)


@dataclass(frozen=True)
class Workload:
    name: str
    product: Callable
    peers: dict = field(default_factory=dict)  # name: (function, the least ratio wanted or None)
    chain: Callable | None = None  # the matrix that Storm is given
    known: str | Callable | None = None  # the answer, where no peer gives it
    tolerance: float = 0
    megabytes: float | None = None
    memory_ratio: float | None = None
    sound_storm: Callable | None = None  # the same answer by Storm's sound engine, in floats
    policy_storm: Callable | None = None  # makes the job in which Storm loads and solves a process
    given: Callable | None = None  # makes the product's argument, before the clock starts


def bts(size, classes, remaining=2, **numbers):
    model = ea.BoltzmannTournament(size=size, classes=classes, remaining=remaining)
    return model.hitting_time(**numbers).mean


def ga(bits, size, rate=None, values=None, **settings):
    fitness = ea.FitnessByOnes(values or range(1, bits + 2))
    return ea.GeneticAlgorithm(
        fitness, size=size, mutation=ea.BitFlip(rate), start="zeros", **settings
    )


def ga_mean(*args):
    return ga(*args).hitting_time().mean


def one_plus_one(bits, rate=None, **numbers):
    return ea.Plus(ea.OneMax(bits), size=1, mutation=ea.BitFlip(rate)).hitting_time(**numbers).mean


def as_step(bits, **numbers):
    def step(ones, rng, p):
        return max(ones, ones - rng.binomial(ones, p) + rng.binomial(bits - ones, p))

    chain = ea.Chain.from_step(
        step, lambda rng: rng.binomial(bits, "1/2"), lambda ones: ones == bits, p=Fraction(1, bits)
    )
    return chain.hitting_time(**numbers).mean


def cool_bts():
    model = ea.BoltzmannTournament(size=36, energies=[0, 1, 2], temperature=2)
    return model.hitting_time(digits=50).mean


def success(model, generations):
    return model().trace(range(generations + 1), float=True).success[-1]


def experiment_3_11():
    model = ga(20, 5, values=["1e-30", *range(1, 21)], absorb=True)
    model.trace(range(501), float=True).table("success", "best")
    return model.hitting_time(digits=6).mean


def mahfoud_tables():
    sizes = (4, 6, 8, 10, 12, 18, 24, 36)
    cells = {
        (n, c, left): bts(n, c, left, float=True)
        for left in (2, 3, 4)
        for c in range(left + 1, 7)
        for n in sizes
        if n >= c
    }
    return cells[36, 6, 2]


def approximation(order, size):
    model = ea.GeneticAlgorithm(ea.OneMax(size), size=size, start="zeros")
    return ea.Approximation(model, order).trace(10, float=True).best


def moran(size):
    settings = {"selection": ea.Proportional(), "remaining": 1, "start_counts": [size - 1, 1]}
    return ea.SteadyState([1, 1], size=size, **settings).hitting_time(float=True).mean


def moran_mean(size):
    """Steps until one neutral mutant is lost or fixed: n times the harmonic number H(n - 1)."""
    return size * math.fsum(1 / k for k in range(1, size))


def solved_formula(bits):
    import_module("sympy").latex(import_module("sympy").Symbol("x") + 1)  # loading is not timed
    return one_plus_one(bits, "p")


def written(formula):
    assert formula.expr.free_symbols and formula.to_latex()
    return formula


def command(*words):
    subprocess.run(words, check=True, capture_output=True)


def solved(solve, build, *args):
    return solve(build(*args))


def exact(name, product, build, *args, ratio=None):
    formula = "formula" in name
    hand = partial(solved, by_hand.formula_mean if formula else by_hand.exact_mean, build, *args)
    return Workload(name, product, {"by hand": (hand, ratio)}, partial(build, *args))


def sparse_workloads():
    for types, size in [(3, 300), (3, 450), (3, 1400), (4, 60)]:
        yield Workload(
            f"sparse: Moran, {types} types, {size:,} members",
            partial(neutral.mean, types, size),
            {"SuperLU": (partial(neutral.mean_by_lu, types, size), 0.5)},
            known=partial(neutral.known_mean, types, size),
            tolerance=1e-12,
            megabytes=3000 if size == 1400 else None,
            sound_storm=partial(neutral.mean_by_storm, types, size) if size == 300 else None,
        )
    for size in (1000, 10_000):
        for name, numbers in [("float", {"float": True}), ("certified", {})]:
            yield Workload(
                f"late: {name} median, Moran, {size:,} members",
                partial(neutral.median, size, **numbers),
                {"slowest modes": (partial(neutral.median_by_modes, size), None)},
                tolerance=1e-7,
            )


def crossed(size, bits):
    model = ea.Plus(ea.OneMax(bits), size=size, crossover=ea.UniformCrossover())
    return model.hitting_time(float=True).mean


def column_workloads():
    for size, bits in [(2, 200), (3, 20), (4, 10)]:
        script = (
            columns_by_hand.two_members if size == 2 else partial(columns_by_hand.any_members, size)
        )
        name = f"float, ({size}+1) GA, uniform crossover, l = {bits}"
        peers = {"a script on columns": (partial(script, bits), 0.5)}
        yield Workload(name, partial(crossed, size, bits), peers, tolerance=1e-12)


def band_workloads():
    def beside(name, product, script, *args, tolerance=1e-10, megabytes=None):
        peers = {"a script": (partial(script, *args), 0.5)}
        return Workload(f"band: {name}", product, peers, tolerance=tolerance, megabytes=megabytes)

    floats = partial(one_parent.mean, float=True)
    for n in (30_000, 100_000):
        name, product = f"float, (1+1) EA, l = {n:,}", partial(floats, ea.OneMax, n)
        yield beside(name, product, one_parent.plus_by_hand, n, megabytes=500)
    n = 10_000
    name, product = "30 digits, (1+1) EA", partial(one_parent.mean, ea.OneMax, n, digits=30)
    yield beside(f"{name}, l = {n:,}", product, one_parent.plus_in_balls, n, tolerance=1e-30)
    name, product = "float, (1,20) EA", partial(floats, ea.OneMax, n, 20, ea.Comma)
    yield beside(f"{name}, l = {n:,}", product, one_parent.comma_by_hand, n, 20, tolerance=1e-8)
    name, product = "best of generation 100,000", partial(one_parent.best, n, 100_000)
    yield beside(f"{name}, l = {n:,}", product, one_parent.best_by_hand, n, 100_000)
    name, product = "float, (1+100) EA, LeadingOnes", partial(floats, ea.LeadingOnes, n, 100)
    yield beside(f"{name}, l = {n:,}", product, one_parent.leading_ones_by_hand, n, 100)


def array_workloads():
    def beside(name, product, script, *args, ratio=None, tolerance=1e-10):
        peers = {"a script": (partial(script, *args), ratio)}
        return Workload(f"arrays: {name}", partial(product, *args), peers, tolerance=tolerance)

    rows, special = written_rows, special_scripts
    name = "float, Wright-Fisher as laws, 2,000 genes"
    yield beside(name, rows.wright_fisher, rows.dense_wright_fisher, 2000, ratio=0.34)
    name = "float, (1+1) EA as laws, l = 1,000"
    yield beside(name, rows.one_plus_one, rows.dense_one_plus_one, 1000)
    name = "float, (5+1) EA, l = 50"
    yield beside(name, special.mu_plus_one, special.mu_plus_one_by_sums, 5, 50, ratio=2)
    name = "200 runs of a GA, l = 50, r = 20"  # The two means differ by chance.
    yield beside(name, special.simulated_ga, special.ga_on_arrays, 50, 20, 200, tolerance=0.2)
    name = "three symbols, Wright-Fisher, 7 members"
    product, script = special.fixation_formula, special.fixation_by_elimination
    yield beside(name, product, script, 7, ratio=2, tolerance=0)


def policy_workloads():
    script = {"a script": (partial(policies.by_backward_induction, 1000), 2)}
    product = partial(policies.best_flips, 1000, float=True)
    yield Workload("policy: float, 1,000 actions, l = 1,000", product, script, tolerance=1e-10)
    product, storm = partial(policies.best_flips, 100), partial(policies.flips_in_storm, 100)
    yield Workload("policy: exact, 100 actions, l = 100", product, policy_storm=storm)


def spectral_workloads():
    def beside(name, product, peers, *args, tolerance=1e-9):
        jobs = {peer: (partial(job, *args), None) for peer, job in peers.items()}
        return Workload(f"spectra: {name}", partial(product, *args), jobs, tolerance=tolerance)

    ga = {"NumPy": spectra.rate_by_numpy, "ARPACK": spectra.rate_by_arpack}
    yield beside("float, escape rate, GA (12, 4)", spectra.rate, ga, spectra.ga, 12)
    name, peers = "float, gap, GA (12, 4)", {"NumPy": spectra.gap_by_numpy}
    yield beside(name, spectra.gap, peers | {"ARPACK": spectra.gap_by_arpack}, spectra.ga, 12)
    name, peers = "float, mixing time, (1,8) EA, l = 300", {"NumPy": spectra.mixing_by_numpy}
    yield beside(name, spectra.mixing, peers, spectra.comma, 300)
    for name, product, script in [
        ("escape rate", spectra.rate, spectra.rate_by_mpmath),
        ("gap", spectra.gap, spectra.gap_by_mpmath),
    ]:
        name, product = f"30 digits, {name}, (1,8) EA, l = 40", partial(product, digits=30)
        yield beside(name, product, {"mpmath": script}, spectra.comma, 40, tolerance=1e-30)


def all_workloads():
    for size, classes, ratio in [(12, 3, None), (24, 3, None), (10, 5, 10), (36, 3, 10)]:
        name = f"exact BTS ({size}, {classes})"
        yield exact(name, partial(bts, size, classes), by_hand.bts, size, classes, ratio=ratio)
    for bits, ratio in [(6, None), (8, 1.2)]:
        name = f"exact GA ({bits}, 4)"
        yield exact(name, partial(ga_mean, bits, 4), by_hand.ga, bits, 4, ratio=ratio)
    for bits, ratio in [(5, None), (6, None), (8, 10)]:
        name, product = f"formula, GA ({bits}, 2)", partial(ga_mean, bits, 2, "p")
        yield exact(name, product, by_hand.ga_in_p, bits, 2, ratio=ratio)
    smaller = partial(solved, by_hand.formula_mean, by_hand.ga_in_p, 8, 2)
    yield Workload(  # not given to Storm, which needs minutes on each route only to time out
        "formula, GA (10, 2)",
        partial(ga_mean, 10, 2, "p"),
        {"GA (8, 2) by hand": (smaller, 0.5)},
        known=lambda: ga_mean(10, 2, POINT),
    )
    name, product = "formula, (1+1) EA, l = 20", partial(one_plus_one, 20, "p")
    yield exact(name, product, by_hand.one_plus_one, 20, ratio=10)
    yield Workload(
        "formula, (1+1) EA, l = 50",
        partial(one_plus_one, 50, "p"),
        known=lambda: one_plus_one(50, POINT),
    )
    for bits in (20, 50):
        name = f"formula to factored SymPy and LaTeX, l = {bits}"
        solve = {"the solve": (partial(one_plus_one, bits, "p"), 1)}
        yield Workload(name, written, solve, given=partial(solved_formula, bits))
    hand = {"by hand": (partial(by_hand.cool_bts_mean, 36, 50), 3)}
    yield Workload("50 digits, BTS (36, 3), T = 2", cool_bts, hand, tolerance=1e-50)
    for name, bits, crossover, ratio, memory in [
        ("500 generations, l = 15, r = 5", 15, None, 10, None),
        ("500 generations, crossover, l = 4, r = 5", 4, ea.OnePoint(), 3, 5),
    ]:
        product = partial(success, partial(ga, bits, 5, crossover=crossover), 500)
        dense = {"dense NumPy": (partial(by_hand.dense_success, bits, 5, 500, crossover), ratio)}
        yield Workload(name, product, dense, tolerance=1e-10, memory_ratio=memory)
    name = "Experiment 3.11: 500 generations, mean to 6 digits"
    yield Workload(name, experiment_3_11, known="37932.807", tolerance=1e-6, megabytes=400)
    product = partial(success, partial(ga, 50, 5), 3)
    yield Workload("3 generations, l = 50, r = 5", product, megabytes=8000)
    name, known = "Mahfoud's Tables 1-3 to n = 36, c = 6", "129220.692926622"
    yield Workload(name, mahfoud_tables, known=known, tolerance=1e-12, megabytes=4000)
    product, known = partial(bts, 150, 3, float=True), "6.642809711468071458e22"
    yield Workload("float, BTS (150, 3)", product, known=known, tolerance=1e-12)
    for order, size in [(1, 50), (1, 100), (2, 15), (2, 30)]:
        name = f"10 generations of order {order}, l = r = {size}"
        yield Workload(name, partial(approximation, order, size))
    product, known = partial(one_plus_one, 1000, float=True), "16894.689296414064"
    yield Workload(
        "float, (1+1) EA, l = 1000", product, known=known, tolerance=1e-12, megabytes=500
    )
    product, known = partial(one_plus_one, 300, digits=30), partial(one_plus_one, 300, float=True)
    yield Workload(
        "30 digits, (1+1) EA, l = 300", product, known=known, tolerance=1e-12, megabytes=500
    )
    for name, numbers in [("exact", {}), ("30 digits", {"digits": 30}), ("float", {"float": True})]:
        built_in = {"built-in model": (partial(one_plus_one, 100, **numbers), 0.1)}
        product = partial(as_step, 100, **numbers)
        yield Workload(f"{name}, (1+1) EA as a step, l = 100", product, built_in, tolerance=1e-12)
    for size in (10_000, 100_000):
        name, known = f"float, Moran, {size:,} members", partial(moran_mean, size)
        yield Workload(name, partial(moran, size), known=known, tolerance=1e-12)
    yield from sparse_workloads()
    yield from column_workloads()
    yield from band_workloads()
    yield from array_workloads()
    yield from spectral_workloads()
    yield from policy_workloads()
    program = Path(sys.executable).with_name("eaexact")
    yield Workload(
        "command line, small exact answer",
        partial(command, program, "time", "algorithm=bts", "size=4", "classes=3"),
        {"importing SymPy": (partial(command, sys.executable, "-c", "import sympy"), 1)},
    )
