"""Time every question in every arithmetic, on a small and a large model of each kind.

python -m benchmarks.questions [--seconds S] [WORD...]     only models whose name holds a word

A cell is CPU seconds; "refused" if the estimate is past S; or "OVER" if the estimate let through
a job that took three times S, which is a fault in the estimate.
"""

import argparse
from functools import partial

import eaexact as ea
from benchmarks.measure import measure


def ga(bits, size, **settings):
    return lambda p: ea.GeneticAlgorithm(
        ea.OneMax(bits), size=size, mutation=ea.BitFlip(p), **settings
    )


def survivors(kind, problem, size, **settings):
    return lambda p: kind(problem, size=size, mutation=ea.BitFlip(p), **settings)


def bts(size, classes, **settings):
    weights = [f"(1 - p)^{k}" for k in range(classes)]
    model = partial(ea.BoltzmannTournament, size=size, weights=weights, **settings)
    return lambda p: model() if p == "p" else model().at(p=p)


MODELS = {
    "small GA (3, 2)": ga(3, 2),
    "small BTS (5, 3)": bts(5, 3),
    "GA (9, 3), proportional": ga(9, 3),
    "GA (7, 4), tournament": ga(7, 4, selection=ea.Tournament(3)),
    "GA (13, 4), rank": ga(13, 4, selection=ea.Rank([1, 2, 3, 4])),
    "GA (2, 11), one-point": ga(2, 11, crossover=ea.OnePoint()),
    "GA (4, 3), two-point": ga(4, 3, crossover=ea.TwoPoint("0.7")),
    "GA (3, 4), uniform, two children": ga(3, 4, crossover=ea.UniformCrossover(), children=2),
    "BTS (21, 3)": bts(21, 3),
    "BTS (13, 4), with replacement": bts(13, 4, replacement=True),
    "BTS (40, 3), steady state": bts(40, 3, steady_state=True),
    "(1+1) EA, l = 70": survivors(ea.Plus, ea.OneMax(70), 1),
    "(3+4) EA, l = 9": survivors(ea.Plus, ea.Jump(9, 2), 3, offspring=4),
    "(2,7) EA, l = 14": survivors(ea.Comma, ea.OneMax(14), 2, offspring=7),
    "steady state, 5 members, l = 7": survivors(ea.SteadyState, ea.Trap(7), 5),
}
ARITHMETICS = {
    "exact": ("1/11", {}),
    "formula": ("p", {}),
    "30 digits": ("1/11", {"digits": 30}),
    "float": ("1/11", {"float": True}),
}


def of_time(name):
    return lambda model, **numbers: getattr(model.hitting_time(**numbers), name)


def of_trace(name):
    return lambda model, **numbers: getattr(model.trace(10, **numbers), name)


def entry(model, **numbers):
    state = next(iter(model.start_probabilities(**numbers)))
    return model.transition(state, state, **numbers)


QUESTIONS = {
    "entry": entry,
    "matrix": lambda model, **numbers: model.matrix(**numbers),
    **{
        name: of_time(name)
        for name in ("mean", "variance", "means", "absorption", "visits", "median")
    },
    "stationary": lambda model, **numbers: model.stationary(**numbers),
    **{name: of_trace(name) for name in ("success", "proportions", "best", "law")},
}


def attempt(model, question, rate, numbers, seconds):
    try:
        with ea.limits(seconds=seconds, gigabytes=2):
            question(model(rate), **numbers)
    except ea.LimitError:
        return "refused"
    except ea.InputError:
        return "-"  # the question does not apply
    return None


def cell(seconds, *job):
    found = measure(lambda: partial(attempt, *job, seconds), lambda x: x, 3 * seconds, "fork")
    if found is None:
        return "OVER"
    if found.value == "refused" and found.seconds > 1:
        return f"refused after {found.seconds:.2g}"
    return found.value or f"{found.seconds:.2g}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--seconds", type=float, default=10)
    arguments = parser.parse_args()
    print("| model | arithmetic | " + " | ".join(QUESTIONS) + " |")
    print("|---" * (len(QUESTIONS) + 2) + "|")
    for name, model in MODELS.items():
        if any(word in name for word in arguments.words or [""]):
            for arithmetic, way in ARITHMETICS.items():
                cells = [cell(arguments.seconds, model, q, *way) for q in QUESTIONS.values()]
                print(f"| {name} | {arithmetic} | {' | '.join(cells)} |", flush=True)
