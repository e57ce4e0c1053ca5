"""Run the real algorithm, and set the estimates beside the model's answers."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeVar, Unpack

import numpy as np

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.budget import current_limit, limits
from eaexact.chains.hitting import HittingTime
from eaexact.chains.model import Model
from eaexact.chains.quantities import quantities
from eaexact.chains.trace_tables import TRACED
from eaexact.cli import model_options, output, trace
from eaexact.cli.arithmetic_options import add_numbers, answer, read_numbers
from eaexact.cli.lists import read_names
from eaexact.display.cells import Cell, to_float
from eaexact.display.plots import Curve, Panel, plot
from eaexact.display.table import Table
from eaexact.driver.driver import Numbers
from eaexact.errors import InputError, LimitError
from eaexact.models.estimates import Estimate
from eaexact.models.simulated_time import SimulatedTime
from eaexact.models.simulation import CAP, Simulation
from eaexact.reports.captions import notes_on, provenance, runs_of, target_of
from eaexact.reports.traces import value_and_error
from eaexact.values.reading import read_integer

T = TypeVar("T")

ESTIMATED = {name: row for name, row in quantities("time").items() if hasattr(SimulatedTime, name)}
MODEL_TIME_LIMIT = 30  # An answer of more seconds is left out, unless an arithmetic is asked for.
CAP_IN_MEANS = 30  # If the tail is geometric, one run in e^30 lasts longer.
LEAST_CAP = 100
GREATEST_MEAN = 10**15  # No run that long could be simulated.
PLOTTED_TIMES = 60


class _Modelled(NamedTuple):
    """The model's side of the comparison."""

    time: HittingTime
    answers: dict[str, Cell]
    conditional_mean: Cell


def configure(parser: ArgumentParser) -> None:
    model_options.add_model(parser)
    group = parser.add_argument_group("runs")
    model_options.add_runs(group)
    add = group.add_argument
    add("--cap", metavar="T", help="give up a run at this time; default: far past the mean")
    add("--at", metavar="GENERATIONS", help="estimate a trace, not the time: 7, 0..50 or 0..50:5")
    shown = f"{', '.join(ESTIMATED)}; with --at: {', '.join(TRACED)}"
    add("--show", action="append", metavar="NAMES", help=shown)
    add("--no-model", action="store_true", help="leave out the model's answer")
    model_options.add_timing(parser)
    add_numbers(parser)
    output.add_output(parser, plot=True)


def run(args: Namespace) -> int:
    model = model_options.with_target(model_options.read_model(args), args)
    if args.no_model and read_numbers(args) is not None:
        raise InputError("--exact, --digits and --float are for the model's answer, not --no-model")
    simulation = model_options.read_simulation(args, model)
    if args.at is None:
        _show_time(simulation, args)
    else:
        _show_trace(simulation, args)
    return 0


def _if_affordable(
    model: Model, args: Namespace, compute: Callable[..., T]
) -> tuple[T | None, list[str]]:
    """The model's answer, or a note on why there is none."""
    if args.no_model:
        return None, []
    numbers = read_numbers(args)
    if numbers is not None:
        return compute(**numbers), []
    try:
        with limits(args.max_seconds or min(MODEL_TIME_LIMIT, current_limit().seconds)):
            return answer(None, model, compute), []
    except LimitError as refusal:
        return None, [f"The model's answer is left out: {refusal}."]


def _show_trace(simulation: Simulation, args: Namespace) -> None:
    if args.cap is not None or model_options.read_timing(args).keywords:
        raise InputError("--at counts generations, so --cap, --cost and --evaluations do not apply")
    model = simulation.model
    question = trace.read_question(model, model, args)
    traces, notes = _if_affordable(model, args, partial(trace.answered, question, model))
    head = {}
    if traces:
        space = trace.space_of(model, traces.names)
        head = provenance(traces.sides, space)
        notes = notes_on(traces.sides, space)
    trace.report(args, traces or question, simulation, head, notes)


def _show_time(simulation: Simulation, args: Namespace) -> None:
    """The model goes first, since its mean says how long a run should be allowed to last."""
    model = simulation.model
    timing = model_options.read_timing(args)
    names = read_names(args.show, [*ESTIMATED, *TRACED], "quantity") or ["mean"]
    for name in names:
        if name in TRACED:
            raise InputError(f"--show {name} needs generations, such as --at 0..20")
    model_options.require_target(model)
    cap = None if args.cap is None else read_integer(args.cap, "--cap", 1)
    time_in = partial(model.hitting_time, **timing.keywords)

    def compute(**numbers: Unpack[Numbers]) -> _Modelled:
        time = time_in(**numbers)
        answers = {name: ESTIMATED[name].of_time(time) for name in names}
        return _Modelled(time, answers, time.conditional_mean)

    modelled, left_out = _if_affordable(model, args, compute)
    cap = cap or (_cap_for(modelled.conditional_mean) if modelled else CAP)
    simulated = simulation.hitting_time(cap=cap, **timing.keywords)
    answers = dict(modelled.answers) if modelled else {}
    notes = [runs_of(simulation)]
    if simulated.unfinished:
        estimates = {"arrived": simulated.arrived, "capped_mean": simulated.capped_mean}
        notes.append(_unfinished_note(simulated, names))
        if modelled:
            capped, _ = _if_affordable(
                model, args, lambda **n: _capped(time_in(**n), simulated.cap)
            )
            answers |= capped or {}
    else:
        estimates = {name: getattr(simulated, name) for name in names}
    notes += left_out
    document: dict[str, Any] = {}
    columns = ["simulated", "standard_error"]
    if modelled:
        document |= provenance(answers, modelled.time.space)
        columns += ["model", "deviation"]
        notes.append("deviation is simulated minus model, in standard errors.")
        notes += notes_on(answers, modelled.time.space)
    document |= {"unit": timing.unit, "runs": simulation.runs, "seed": simulation.seed}
    document |= {"cap": simulated.cap, "unfinished": simulated.unfinished}
    rows = []
    for name in estimates | answers:
        cells = _compared(estimates.get(name), answers.get(name))[: len(columns)]
        document[name] = dict(zip(columns, cells, strict=True))
        rows.append((name, *cells))
    if args.plot:
        _plot(model if modelled else None, timing, simulated, args)
    headings = ["quantity", *(column.replace("_", " ") for column in columns)]
    title = f"Time until {target_of(model)}, in {timing.unit}"
    output.show(args, [Table(headings, rows, title, notes)], document)


def _unfinished_note(simulated: SimulatedTime, names: list[str]) -> str:
    return (
        f"{simulated.unfinished:,} runs had not arrived by the --cap of {simulated.cap:,}, so "
        f"the {' and '.join(names)} cannot be estimated.\n"
        "arrived is P(T ≤ cap). capped_mean is E[min(T, cap)], a lower bound on the mean."
    )


def _cap_for(conditional_mean: Cell) -> int:
    """A power of ten that few runs pass, unless they never arrive."""
    if conditional_mean is UNDEFINED:
        return LEAST_CAP
    is_huge = (conditional_mean > GREATEST_MEAN) is True  # A ball's comparison may be undecided.
    mean = GREATEST_MEAN if is_huge else to_float(conditional_mean)
    return int(10 ** math.ceil(math.log10(max(CAP_IN_MEANS * mean, LEAST_CAP))))


def _capped(time: HittingTime, cap: int) -> dict[str, Cell]:
    """If T is a whole number, E[min(T, cap)] is the sum of P(T > t) over t < cap."""
    step = time.clock.step
    if not isinstance(step, Fraction) or step.denominator > 1:
        return {}
    survival = time.survival(range(cap))
    return {"arrived": time.cdf(cap), "capped_mean": sum(survival[1:], survival[0])}


def _compared(estimate: Estimate | None, truth: Cell) -> tuple[Cell, ...]:
    """The estimate, its standard error, the truth, and how many such errors lie between them."""
    deviation = None
    if estimate and estimate.error and truth is not None and truth is not math.inf:
        errors = (estimate.value - to_float(truth)) / estimate.error
        deviation = round(errors, 1) + 0.0  # Adding 0 turns -0.0 into 0.0.
    return *value_and_error(estimate), truth, deviation


def _plot(
    model: Model | None, timing: model_options.Timing, simulated: SimulatedTime, args: Namespace
) -> None:
    """The share of runs that have arrived by each time, over the model's P(T ≤ t)."""
    last = min(simulated.times.max(), simulated.cap)
    times = np.unique(np.linspace(0, math.ceil(last), PLOTTED_TIMES).astype(int)).tolist()
    arrived = np.searchsorted(np.sort(simulated.times), times, "right") / len(simulated.times)
    curves = [Curve(f"{len(simulated.times):,} runs", times, arrived, ".")]
    if model:
        time_in = partial(model.hitting_time, **timing.keywords)
        cdf, _ = _if_affordable(model, args, lambda **numbers: time_in(**numbers).cdf(times))
        if cdf is not None:
            curves.insert(0, Curve("model", times, cdf))
    plot(args.plot, [Panel(f"t, in {timing.unit}", "P(T ≤ t)", curves)])
