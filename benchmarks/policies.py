"""The best number of flips on each level of OneMax, beside a script for it alone and Storm."""

import math
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.special import gammaln

import eaexact as ea


def best_flips(bits, **numbers):
    def rls(flips):
        return ea.Plus(ea.OneMax(bits), size=1, mutation=ea.FlipExactly(flips))

    return ea.best_policy(rls, among=range(1, bits + 1), **numbers).mean


def by_backward_induction(bits):
    """Each level has a table of the chances to win so many ones and to lose so many, from
    logarithms. Its antidiagonals are the numbers of flips."""
    logs = gammaln(np.arange(1, bits + 2))

    def log_ways(among, most):
        taken = np.arange(most + 1)
        return logs[among] - logs[taken] - logs[among - taken]

    subsets = log_ways(bits, bits)
    means = np.zeros(bits + 1)
    for zeros in range(1, bits + 1):
        ones = bits - zeros
        most_lost = min(ones, zeros - 1)
        won, lost = np.ogrid[: zeros + 1, : most_lost + 1]
        flips = (won + lost).ravel()
        ways = np.add.outer(log_ways(zeros, zeros), log_ways(ones, most_lost)).ravel()
        chances = np.exp(ways - subsets[flips]) * (won > lost).ravel()
        later = np.bincount(flips, chances * means[(ones + won - lost).ravel()])
        with np.errstate(divide="ignore", over="ignore"):
            means[ones] = np.min((1 + later) / np.bincount(flips, chances))
    return np.exp(subsets - bits * math.log(2)) @ means


def storm_least_mean(start, choices):
    """A function that makes Storm load and solve a decision process, in fractions.

    `choices[state]` lists each action's row and cost, and the state after the last is the target.
    """
    import stormpy

    sys.set_int_max_str_digits(0)
    target = len(choices)
    states = [*choices, [({target: 1}, 0)], [(start, 0)]]
    lines = ["@type: MDP", "@parameters", "", "@reward_models", "time"]
    lines += ["@nr_states", len(states), "@nr_choices", sum(map(len, states)), "@model"]
    for state, actions in enumerate(states):
        lines.append(f"state {state} [0] " + {target: "done", target + 1: "init"}.get(state, ""))
        for number, (row, cost) in enumerate(actions):
            lines.append(f"\taction {number} [{cost}]")
            lines += [f"\t\t{to} : {chance}" for to, chance in sorted(row.items())]
    folder = tempfile.TemporaryDirectory()
    Path(folder.name, "process.drn").write_text(
        "".join(f"{line}\n".replace(" \n", "\n") for line in lines)
    )
    (question,) = stormpy.parse_properties('Rmin=? [F "done"]')

    def least_mean():
        process = stormpy.build_model_from_drn[stormpy.Rational](f"{folder.name}/process.drn")
        folder.cleanup()
        result = stormpy.model_checking(process, question, only_initial_states=True)
        mean = str(result.get_value(process.initial_states[0]))
        return math.inf if mean == "inf" else Fraction(mean)

    return least_mean


def flips_in_storm(bits):
    """The file is written before the clock starts."""

    def row(ones, flips):
        gains = {}
        for won in range(flips // 2 + 1, min(flips, bits - ones) + 1):
            if ways := math.comb(bits - ones, won) * math.comb(ones, flips - won):
                gains[ones + 2 * won - flips] = Fraction(ways, math.comb(bits, flips))
        stays = 1 - sum(gains.values())
        return {ones: stays, **gains} if stays else gains

    start = {ones: Fraction(math.comb(bits, ones), 2**bits) for ones in range(bits + 1)}
    choices = [[(row(ones, flips), 1) for flips in range(1, bits + 1)] for ones in range(bits)]
    return storm_least_mean(start, choices)
