"""Run each workload beside its peers, check that the answers agree, and print a table.

python -m benchmarks [--no-storm] [WORD...]     only workloads whose name holds a word
"""

import argparse
import sys
from fractions import Fraction
from functools import partial
from importlib.util import find_spec

from flint import arb, fmpq

import eaexact as ea
from benchmarks import inequalities, storm
from benchmarks.measure import NotReady, best_of, measure
from benchmarks.workloads import POINT, all_workloads

STORM_RATIO = 20  # wanted wherever Storm takes over a second
SOUND_STORM_RATIO = 10
POLICY_STORM_RATIO = 2
SOUND_STORM_TOLERANCE = 2e-6


def number(answer):
    if isinstance(answer, ea.Formula):
        answer = answer.at(p=POINT)
    if isinstance(answer, tuple):
        top, bottom = (part(fmpq(POINT.numerator, POINT.denominator)) for part in answer)
        answer = top / bottom
    if isinstance(answer, arb):
        answer = answer.mid().fmpq()
    if isinstance(answer, fmpq):
        return Fraction(int(answer.p), int(answer.q))
    return answer if answer is None else Fraction(getattr(answer, "midpoint", answer))


def timed(job, given=None):
    return best_of(lambda: partial(job, given()) if given else job, number)


def storms_best(workload, cap):
    """Storm's quickest route, or None if all need over `cap` seconds."""
    best, formula = None, "formula" in workload.name
    for route in storm.ROUTES:
        try:
            found = measure(
                lambda route=route: storm.prepare(workload.chain(), route, formula),
                partial(storm.value_at, p=POINT),
                best.seconds if best else cap,
            )
        except NotReady:
            if formula:  # merely reading the model is too slow, and every route reads it alike
                break
            continue
        best = found if found and (not best or found.seconds < best.seconds) else best
    return best


def judged(text, met):
    return text if met is None else f"{text} ({'met' if met else 'MISSED'})"


def row(workload, with_storm):
    ours, peers, others = timed(workload.product, workload.given), [], []
    for name, (job, wanted) in workload.peers.items():
        theirs = timed(job)
        ratio = theirs.seconds / ours.seconds
        text = f"{name} {theirs.seconds:.3g} s: {ratio:.3g}x"
        peers.append(judged(f"{text}, wanted {wanted}x", ratio >= wanted) if wanted else text)
        if wanted := workload.memory_ratio:
            ratio = theirs.megabytes / ours.megabytes
            text = f"{theirs.megabytes:.0f} MB: {ratio:.3g}x, wanted {wanted}x"
            peers.append(judged(text, ratio >= wanted))
        others += [] if workload.known else [theirs.value]
    if with_storm and workload.chain:
        cap = max(10, round(1.2 * STORM_RATIO * ours.seconds))
        theirs = storms_best(workload, cap)
        seconds, over = (theirs.seconds, "") if theirs else (cap, "over ")
        ratio = seconds / ours.seconds
        text = f"Storm {over}{seconds:.3g} s: {over}{ratio:.3g}x"
        peers.append(judged(text, ratio >= STORM_RATIO if seconds > 1 else None))
        others += [theirs.value] if theirs else []
    if with_storm and workload.sound_storm:
        theirs = timed(workload.sound_storm)
        if abs(theirs.value / ours.value - 1) > SOUND_STORM_TOLERANCE:
            sys.exit(f"{workload.name}: {float(ours.value)} disagrees with Storm")
        ratio = theirs.seconds / ours.seconds
        text = f"Storm, sound {theirs.seconds:.3g} s: {ratio:.3g}x, wanted {SOUND_STORM_RATIO}x"
        peers.append(judged(text, ratio >= SOUND_STORM_RATIO))
    if with_storm and workload.policy_storm:
        theirs = best_of(workload.policy_storm, number)
        ratio = theirs.seconds / ours.seconds
        text = f"Storm, loading too {theirs.seconds:.3g} s: {ratio:.3g}x"
        peers.append(judged(f"{text}, wanted {POLICY_STORM_RATIO}x", ratio >= POLICY_STORM_RATIO))
        others.append(theirs.value)
    if known := workload.known:
        others.append(number(known()) if callable(known) else Fraction(known))
    for other in others:
        if other is not None and abs(other - ours.value) > Fraction(workload.tolerance) * abs(
            other
        ):
            sys.exit(f"{workload.name}: {float(ours.value)} disagrees with {float(other)}")
    memory = f"{ours.megabytes:.0f}"
    if limit := workload.megabytes:
        memory = judged(f"{memory}, wanted under {limit}", ours.megabytes < limit)
    return f"| {workload.name} | {ours.seconds:.3g} | {memory} | {'; '.join(peers)} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--no-storm", action="store_true")
    arguments = parser.parse_args()
    print("| workload | seconds | peak MB | peers |\n|---|---|---|---|")
    for workload in all_workloads():
        if any(word in workload.name for word in arguments.words or [""]):
            print(row(workload, find_spec("stormpy") and not arguments.no_storm), flush=True)
    for inequality in inequalities.INEQUALITIES:
        if any(word in f"inequality, {inequality.name}" for word in arguments.words or [""]):
            print(inequalities.row(inequality), flush=True)
