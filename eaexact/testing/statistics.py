"""Tests of observed counts whose chance of a false alarm is bounded at every sample size.

Take n independent samples, and a level L > 0. Three inequalities are used, none asymptotic.

1. One outcome. Let it have probability p, and a share s of the samples. With
   KL(s, p) = s log(s/p) + (1 - s) log((1 - s)/(1 - p)), the chance that n KL(s, p) > L is at most
   exp(-L) on each side of p. Since KL(s, p) >= 2 (s - p)^2, so is the chance that s is off by more
   than sqrt(L / 2n). This is the Chernoff-Hoeffding bound: Wassily Hoeffding, "Probability
   inequalities for sums of bounded random variables", Journal of the American Statistical
   Association 58(301), 13-30, 1963, as described in Wikipedia's "Chernoff bound".
2. All outcomes. The total variation distance, D = sum |s - p| / 2, has a mean of at most
   sum sqrt(p (1 - p) / n) / 2, since E|s - p| is at most the standard deviation of s. One sample
   moves D by at most 1/n, so D passes its mean by sqrt(L / 2n) with probability at most exp(-L).
   This is McDiarmid's inequality: Colin McDiarmid, "On the Method of Bounded Differences", 1989;
   the statement is as described in Grokipedia's "McDiarmid's inequality".
3. Numbers. The samples' distribution function is anywhere off by more than sqrt(L / 2n) with
   probability at most 2 exp(-L). This is the Dvoretzky-Kiefer-Wolfowitz inequality, with the
   constant of P. Massart, "The Tight Constant in the Dvoretzky-Kiefer-Wolfowitz Inequality",
   Annals of Probability 18(3), 1269-1283, 1990, doi:10.1214/aop/1176990746.

A test that can raise an alarm in m ways, each of chance exp(-L), does so falsely with probability
at most m exp(-L). `alarm_level` solves that for L.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from eaexact.errors import InputError, brief
from eaexact.testing.outcomes import GradedLaw, Outcome
from eaexact.values.expressions import sign
from eaexact.values.reading import read_law

Floats = NDArray[np.float64]
Chances = Mapping[Outcome, SupportsFloat]

FALSE_ALARM = 1e-9
SUITE = 10**6  # So many tests share it equally, so that no verdict depends on their order.
POWER = 0.99  # An error counts as detectable if it is caught with this probability.
TOO_FEW = 0.5  # A test that could miss an error this large shows nothing.
_MISS_LEVEL = -math.log(1 - POWER)  # At this L, exp(-L) is the chance of missing an error.
_ABOVE_ZERO = 1e-300  # This and the next keep logarithms finite.
_BELOW_ONE = 1 - 2**-53
_HALVINGS = 50  # So many narrow [0, 1] to about the precision of a float.


class Judgement(NamedTuple):
    fault: str  # It is empty if the samples agree with the law.
    detectable: float


def check_false_alarm(false_alarm: object) -> None:
    if not (isinstance(false_alarm, float) and 0 < false_alarm < 1):
        raise InputError(f"false_alarm must be a float between 0 and 1, not {brief(false_alarm)}")


def alarm_level(false_alarm: float, ways: int) -> float:
    """The L at which `ways` times exp(-L) is one test's share of the false alarms."""
    check_false_alarm(false_alarm)
    return math.log(ways * SUITE) - math.log(false_alarm)


def _count_level(law: Chances, false_alarm: float) -> float:
    """Each outcome can be too rare or too common, and the total variation too large."""
    return alarm_level(false_alarm, 2 * len(law) + 1)


def deviation(samples: int, level: float) -> float:
    """The sqrt(L / 2n) of all three inequalities."""
    return math.sqrt(level / samples / 2)


def detectable_gap(samples: int, level: float) -> float:
    """A true gap of this size at one point of a distribution function is caught with POWER.

    It passes the gap that inequality 3 allows by the deviation at `_MISS_LEVEL` of inequality 1.
    """
    return deviation(samples, level) + deviation(samples, _MISS_LEVEL)


def unseen_chance(law: GradedLaw) -> float:
    """An outcome that is likelier than this would be in the law: if it is sampled, with POWER.

    An outcome of chance p is missed in n runs with probability (1 - p)^n < exp(-pn).
    """
    return _MISS_LEVEL / law.runs if law.grade == "sampled" else float(law.unexplored)


def divergence(share: Floats, chance: Floats) -> Floats:
    """KL(share, chance), entry by entry."""
    chance = np.clip(chance, _ABOVE_ZERO, _BELOW_ONE)

    def term(s: Floats, p: Floats) -> Floats:
        return s * np.log(np.maximum(s, _ABOVE_ZERO) / p)

    return term(share, chance) + term(1 - share, 1 - chance)


def _least(holds: Callable[[Floats], NDArray[np.bool_]], low: Floats) -> Floats:
    """By bisection, the least numbers from `low` to 1 at which a rising condition holds, or 1."""
    high = np.ones_like(low)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        held = holds(middle)
        low = np.where(held, low, middle)
        high = np.where(held, middle, high)
    return high


def detectable(law: Chances, samples: int, false_alarm: float = FALSE_ALARM) -> float:
    """An error of this size in one probability, up or down, makes `count_fault` fail with POWER.

    For a probability p, the alarm is raised from the share a > p with n KL(a, p) = L. If the true
    probability is q > a, inequality 1 bounds the chance of a share below a by exp(-n KL(a, q)).
    The error is q - p, for the least q at which that is 1 - POWER. An error downwards in p is one
    upwards in 1 - p, and p = 0 stands for the impossible outcomes.
    """
    level = _count_level(law, false_alarm)
    chances = np.array([0.0, *map(float, law.values())])
    claimed = np.unique(np.concatenate([chances, 1 - chances]))
    alarm = _least(lambda share: samples * divergence(share, claimed) > level, claimed)
    true = _least(lambda chance: samples * divergence(alarm, chance) >= _MISS_LEVEL, alarm)
    return float(np.max(true - claimed))


def read_chances(law: object) -> dict[Outcome, float]:
    """The possible outcomes of a law that a user gives."""
    if not isinstance(law, Mapping) or getattr(law, "grade", "exact") != "exact":
        raise InputError(f"the law must map outcomes to exact probabilities, not be {brief(law)}")
    chances = zip(law, read_law(list(law.values()), "the law"), strict=True)
    return {outcome: float(chance) for outcome, chance in chances if sign(chance) != 0}


def samples_needed(
    law: Mapping[Outcome, object], error: float, false_alarm: float = FALSE_ALARM
) -> int:
    """Enough samples to catch, 99 times in 100, an outcome whose probability is off by `error`.

    Args:
        law: The exact probability of each outcome.
        error: The error to catch, from 1e-7 up to 1.
        false_alarm: That of the assertion which will take the samples.

    >>> from eaexact.testing import samples_needed
    >>> samples_needed({0: 0.75, 1: 0.25}, error=0.01)
    25...
    """
    if not 1e-7 <= error < 1:
        raise InputError(f"error must be at least 1e-7 and less than 1, not {brief(error)}")
    chances = read_chances(law)
    too_few, enough = 1, 10**18
    while enough - too_few > 1 + too_few // 1000:  # Bisect the logarithm, to three digits.
        middle = max(math.isqrt(too_few * enough), too_few + 1)
        if detectable(chances, middle, false_alarm) <= error:
            enough = middle
        else:
            too_few = middle
    return enough


def count_fault(
    counts: Mapping[Outcome, int],
    law: Chances,
    false_alarm: float,
    name: Callable[[Outcome], str] = repr,
    slack: float = 0.0,
) -> str:
    """What is wrong with the counts by inequalities 1 and 2, or "" if nothing is.

    With `slack`, each probability is only known to lie from its value to `slack` above it, and
    the outcomes that are not listed count as one of value 0. A share is then compared with the
    nearest probability in its range, and total variation is not tested.

    >>> count_fault({"heads": 700, "tails": 300}, {"heads": 0.5, "tails": 0.5}, 1e-9)
    "'heads' came 700 of 1,000 times, a share of 0.7, but its probability is 0.5"
    """
    samples = sum(counts.values())
    level = _count_level(law, false_alarm)
    strays = [outcome for outcome in counts if outcome not in law]
    if strays and not slack:
        return (
            f"{name(strays[0])} is impossible, but came {counts[strays[0]]:,} of {samples:,} times"
        )
    outcomes = list(law)
    seen = np.array([counts.get(outcome, 0) for outcome in outcomes], float)
    chances = np.array([float(law[outcome]) for outcome in outcomes])
    if slack:
        seen = np.append(seen, samples - seen.sum())
        chances = np.append(chances, 0.0)
    shares = seen / samples
    nearest = np.clip(shares, chances, chances + slack)
    scores = np.where(shares == nearest, 0, samples * divergence(shares, nearest))
    worst = int(np.argmax(scores))
    if scores[worst] > level:
        return (
            f"{name((outcomes + strays)[worst])} came {int(seen[worst]):,} of {samples:,} times, "
            f"a share of {shares[worst]:.4g}, but its probability is {chances[worst]:.4g}"
        )
    distance = np.abs(shares - chances).sum() / 2
    mean_bound = np.sqrt(chances * (1 - chances) / samples).sum() / 2
    allowed = mean_bound + deviation(samples, level)
    if distance > allowed and not slack:
        return (
            f"the {samples:,} outcomes are {distance:.3g} from their law in total variation, "
            f"and chance explains {allowed:.3g}"
        )
    return ""


def judge_times(
    counts: Mapping[int, int],
    samples: int,
    horizon: int,
    cdf: Callable[[Sequence[int]], Sequence[SupportsFloat]],
    false_alarm: float,
) -> Judgement:
    """Test times by inequality 3. `counts` has those of the runs that ended by the horizon.

    The samples' distribution function is flat between observed times while the true one rises, so
    the widest gap is at an observed time, just before one, or at the horizon.
    """
    level = alarm_level(false_alarm, 2)
    allowed = deviation(samples, level)
    detectable = min(1.0, detectable_gap(samples, level))
    times = sorted({horizon, *counts, *(time - 1 for time in counts if time)})
    ended = accumulate(counts.get(time, 0) for time in times)
    rows = zip(times, ended, map(float, cdf(times)), strict=True)
    time, count, chance = max(rows, key=lambda row: abs(row[1] / samples - row[2]))
    if abs(count / samples - chance) > allowed:
        fault = (
            f"{count:,} of {samples:,} runs had ended by time {time:,}, a share of "
            f"{count / samples:.4g}, but the probability is {chance:.4g}"
        )
        return Judgement(fault, detectable)
    return Judgement("", detectable)
