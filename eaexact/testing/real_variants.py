"""Naming a mutation or a crossover of real genes.

`reals.fitting` estimates how far genes move, and `reals.hints` supplies the rest. A crossover
that only copies genes has its law listed instead. Either way, `assert_law` has the last word.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import attrgetter, ne
from typing import Any

import numpy as np

from eaexact.errors import InputError, LimitError
from eaexact.testing.assertions import assert_law
from eaexact.testing.comparing import laws_on, operator_law
from eaexact.testing.failures import LawError
from eaexact.testing.identifying import likeliest_variant
from eaexact.testing.intercept.runner import SAMPLES, Inexact, Runner
from eaexact.testing.kinds.kind import Operator, cases_for, kind_for
from eaexact.testing.outcomes import Unusable
from eaexact.testing.permutation_variants import Names
from eaexact.testing.reals.binomial import BinomialCrossover
from eaexact.testing.reals.fitting import likeliest_references
from eaexact.testing.reals.hints import are_new, other_references
from eaexact.testing.reals.kinds import TOLERANCE, Parents, RealGenes
from eaexact.testing.reals.references import SBX, Blend, Gaussian, Polynomial
from eaexact.testing.reals.samples import BadRun, Breeder
from eaexact.testing.reals.settings import Bounds
from eaexact.testing.reals.verdicts import verdict
from eaexact.testing.statistics import FALSE_ALARM, Floats
from eaexact.testing.variants import Laws, Tidy, Variant, from_samples, mean, square_root, written

MUTATIONS: Names = {Gaussian: "Gaussian mutation", Polynomial: "polynomial mutation"}
CROSSOVERS: Names = {SBX: "simulated binary crossover", Blend: "blend crossover"}
STEPS = 30_000  # So many changed genes give a parameter to about 1%.
MOST_VALUES = 1_000_000  # Runs are added for those steps, up to so many runs times genes.
_FORCED = {
    "always": "",
    "if none": ", with a gene forced only if none is drawn",
    "never": ", with no gene forced",
}

Samples = dict[Parents, Floats]


def _binomials(bounds: Bounds, laws: Laws, tidy: Tidy) -> Iterator[Variant]:
    """Let a child have k of n genes from the donor, at rate r and chance c. If a gene is always
    forced, c = P(k > 0) and E[k] = c (1 + (n - 1) r). If none is, E[k (k - 1)] = (n - 1) r E[k] and
    E[k] = c n r. If one is forced at k = 0, c = P(k > 0) and E[k (k - 1)] = c n (n - 1) r^2."""
    yield Variant("no crossover", BinomialCrossover(0, bounds, forced="never"))
    case = max(laws, key=lambda case: sum(map(ne, *case)))
    genes = len(case[0])
    others = max(1, genes - 1)

    def expected(child: int, measure: Callable[[int], int]) -> Fraction:
        return mean(laws[case], lambda children: measure(sum(map(ne, children[child], case[0]))))

    for child in (0, -1):  # The target's child may come first or last.
        taken, crossed = expected(child, int), expected(child, bool)
        pairs = expected(child, lambda k: k * (k - 1))
        if not taken:
            continue
        unforced = pairs / taken / others or taken / genes
        readings = {
            "always": ((taken / crossed - 1) / others, crossed),
            "never": (unforced, taken / genes / unforced),
            "if none": (square_root(pairs / crossed / genes / others), crossed),
        }
        for forced, reading in readings.items():
            rate, chance = map(tidy, reading)
            name = f"binomial crossover at rate {written(rate)}{_FORCED[forced]}"
            name += "" if chance == 1 else f", on each pair with probability {written(chance)}"
            yield Variant(name, BinomialCrossover(rate, bounds, chance=chance, forced=forced))


def _binomial(
    operator: Operator, runner: Runner, sizes: Sequence[int] | None, bounds: Bounds
) -> Variant | None:
    kind = kind_for(BinomialCrossover(1, bounds))
    find = partial(operator_law, runner, kind, operator, whole_sample=True)
    laws = dict(laws_on(kind, cases_for(kind, None, sizes), find, thin_out=False))
    return likeliest_variant(partial(_binomials, bounds), laws)


def _fits(reference: Any, samples: Samples) -> bool:
    verdicts = (verdict(reference, *one, TOLERANCE, FALSE_ALARM, 0) for one in samples.items())
    return not any(found.misfit for found in verdicts)


def _name(reference: Any, samples: Samples) -> str:
    """It lists every repair that fits, since short steps seldom reach a bound."""
    title = {**MUTATIONS, **CROSSOVERS}[type(reference)]
    clauses = [f"{title} with {reference.parameter} {getattr(reference, reference.parameter)}"]
    for setting in ("rate", "chance", "exchange"):
        if (value := getattr(reference, setting)) != getattr(type(reference), setting):
            clauses.append(f"{setting} {value if isinstance(value, str) else f'{value:.3g}'}")
    if reference.bounds:
        repairs = []
        for repair in reference.repairs:
            with suppress(InputError):  # Not every repair suits all bounds.
                if repair == reference.repair or _fits(replace(reference, repair=repair), samples):
                    repairs.append(f'"{repair}"')
        clauses.append(f"repair {' or '.join(repairs)}")
    return ", ".join(clauses)


def _continuous(classes: Names, bounds: Bounds, samples: Samples, probe: Parents) -> Variant | None:
    for fitted in likeliest_references(classes, bounds, probe, samples[probe]):
        for other in [fitted, *other_references(fitted, probe, samples[probe])]:
            # The hints also vary the parameter and the repair, which are settled here.
            settled = attrgetter(fitted.parameter, "repair")
            if settled(other) == settled(fitted) and _fits(other, samples):
                return Variant(_name(other, samples), other)
    return None


def _candidate(
    classes: Names, operator: Operator, runner: Runner, sizes: Sequence[int] | None, bounds: Bounds
) -> Variant | None:
    kind = kind_for(next(iter(classes))(1, bounds))
    assert isinstance(kind, RealGenes)
    cases = cases_for(kind, None, sizes)
    probe = max(cases, key=kind.size)  # The first of the longest has no gene on a bound.
    most_runs = MOST_VALUES // kind.size(probe)
    runs = min(SAMPLES, most_runs)
    breeder = Breeder(runner, kind, operator)
    samples = {probe: breeder.children(probe, runs)}
    steps = np.count_nonzero(are_new(probe, samples[probe])[0])
    if not steps:
        return _binomial(operator, runner, sizes, bounds) if len(probe) == 2 else None
    if steps < STEPS:
        samples[probe] = breeder.children(probe, min(runs * STEPS // int(steps), most_runs))
    if not np.isfinite(samples[probe]).all():
        return None
    samples |= {case: breeder.children(case, runs) for case in cases if case != probe}
    return _continuous(classes, bounds, samples, probe)


def real_variant(
    classes: Names,
    operator: Operator,
    runner: Runner,
    sizes: Sequence[int] | None,
    bounds: Bounds = None,
) -> Variant | None:
    """The variant among `MUTATIONS` or `CROSSOVERS` with which `assert_law` passes, or None."""
    try:
        variant = _candidate(classes, operator, runner, sizes, bounds)
    except BadRun as bad:
        if isinstance(bad.__cause__, Unusable | MemoryError):
            raise bad.__cause__ from None
        return None
    if variant is None:
        return None
    try:
        report = assert_law(
            operator, variant.reference, sizes=sizes, accept=runner.accept, paths=runner.paths
        )
    except Inexact:
        raise
    except (LawError, LimitError):  # What is too fine to be checked is not named either.
        return None
    return from_samples(variant) if report.grade == "sampled" else variant
