"""The Storm model checker, given the matrix. Only its checking is timed, not reading the model."""

import sys
import tempfile
from fractions import Fraction
from pathlib import Path

ROUTES = ("bisimulation", "default", "eigen", "elimination")


def _number(entry, parametric):
    def fraction(q):  # the parser of rational functions needs the decimal points
        return f"{q.numerator}.0/{q.denominator}.0" if parametric else str(q)

    if not hasattr(entry, "coeffs"):
        return fraction(entry)
    return "+".join(f"({fraction(c)})*p^{k}" for k, c in enumerate(entry.coeffs()) if c)


def _drn(start, rows, parametric):
    """State 0 draws the start at no cost, and the last state stands for the whole target."""
    index = {state: i + 1 for i, state in enumerate(rows)}
    done = len(rows) + 1
    lines = ["@type: DTMC", "@parameters", "p" * parametric, "@reward_models", "time"]
    lines += ["@nr_states", str(done + 1), "@nr_choices", str(done + 1), "@model"]
    first = start if isinstance(start, dict) else {start: Fraction(1)}
    for i, row in enumerate([first, *rows.values(), {None: Fraction(1)}]):
        merged = {}
        for state, p in row.items():
            to = index.get(state, done)
            merged[to] = merged[to] + p if to in merged else p
        label = {0: "[0] init", done: "[0] done"}.get(i, "[1]")
        lines += [f"state {i} {label}", "\taction 0"]
        lines += [f"\t\t{to} : {_number(p, parametric)}" for to, p in sorted(merged.items())]
    return "\n".join(lines) + "\n"


def prepare(chain, route, formula):
    """A function that gives the mean time by this route."""
    import stormpy
    from stormpy.environments import EquationSolverType
    from stormpy.transformations import perform_bisimulation

    sys.set_int_max_str_digits(0)
    parametric = formula or route == "bisimulation"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.drn")
        path.write_text(_drn(*chain, parametric))
        kind = stormpy.RationalFunction if parametric else stormpy.Rational
        given = stormpy.build_model_from_drn[kind](str(path))
    questions = stormpy.parse_properties('R=? [F "done"]')
    environment = stormpy.Environment()
    if route in ("eigen", "elimination"):
        solver = getattr(EquationSolverType, route.upper())
        environment.solver().set_linear_equation_solver_type(solver)

    def mean():
        model = perform_bisimulation(given, questions) if route == "bisimulation" else given
        result = stormpy.model_checking(
            model, questions[0], only_initial_states=True, environment=environment
        )
        return result.get_value(model.initial_states[0])

    return mean


def value_at(answer, p):
    """Storm's answer as a Fraction, at a value of its parameter if it has one."""
    import stormpy

    if hasattr(answer, "gather_variables"):
        point = stormpy.RationalFunctionCoefficient(str(p))
        answer = answer.evaluate(dict.fromkeys(answer.gather_variables(), point))
    return Fraction(str(answer))
