"""Quantities by generation: exactly, by Motoki's approximations, or in Vose's infinite model."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any, Unpack

from eaexact.chains.model import Model
from eaexact.chains.trace import Trace
from eaexact.chains.trace_tables import ANSWER, TRACED, Side, Traces, usual_names
from eaexact.cli import model_options, output
from eaexact.cli.arithmetic_options import add_numbers, answer, read_numbers
from eaexact.cli.lists import read_names, read_whole_numbers
from eaexact.display.cells import Cell
from eaexact.display.plots import plot
from eaexact.display.table import Table
from eaexact.driver.driver import Numbers
from eaexact.errors import InputError
from eaexact.models.evolutionary import EvolutionaryAlgorithm
from eaexact.models.simulation import Simulation
from eaexact.reports.captions import notes_on, provenance, runs_of, target_of
from eaexact.reports.traces import beside_exact, simulated_sides
from eaexact.values.reading import read_integer

# A model, or an approximation of one. Each has `trace`, `quantities` and `space`.
Traceable = Any

GENERATIONS = "0..10"


def configure(parser: ArgumentParser) -> None:
    model_options.add_model(parser)
    add_questions(parser)
    group = parser.add_argument_group("more")
    group.add_argument(
        "--against", choices=("exact", "simulation"), help="set these values beside the answer"
    )
    model_options.add_runs(group)
    group.add_argument(
        "--fixed-points", action="store_true", help="those of --infinite, in place of a trace"
    )
    add_numbers(parser)
    output.add_output(parser, plot=True)


def add_questions(parser: ArgumentParser) -> None:
    """The options that `sweep` shares. Saved sweeps hold their `dest` names."""
    group = parser.add_argument_group("questions")
    add = group.add_argument
    add("--at", metavar="GENERATIONS", help=f"7, 0..500 or 0..500:10; default {GENERATIONS}")
    add("--show", action="append", metavar="NAMES", help=", ".join(TRACED))
    model_options.add_target(group)
    add("--absorb", action="store_true", help="after an optimum, all members are copies of it")
    kind = group.add_mutually_exclusive_group()
    kind.add_argument("--order", metavar="D", help="Motoki's approximation; implies --absorb")
    kind.add_argument("--infinite", action="store_true", help="Vose's infinite population")


def columns(model: Model, args: Namespace, **numbers: Unpack[Numbers]) -> dict[str, list[Cell]]:
    """For `sweep`: the answers to `add_questions`, as columns that begin with the generation."""
    model = _adjusted(model, args)
    traced = _approximated(model, args)
    traces = answered(read_question(model, traced, args), traced, **numbers)
    return {"generation": list(traces.generations), **traces.columns(traces.names)}


def run(args: Namespace) -> int:
    model = _adjusted(model_options.read_model(args), args)
    traced = _approximated(model, args)
    approximation = None if traced is model else traced.description
    if args.against != "simulation" and (args.runs is not None or args.seed is not None):
        raise InputError("--runs and --seed need --against simulation")
    if args.against == "exact" and not approximation:
        raise InputError("--against exact needs --order or --infinite: this answer is exact")
    if args.fixed_points:
        _show_fixed_points(traced, args)
        return 0
    output.require_numbers_to_plot(model, args)
    simulation = None
    if args.against == "simulation":
        simulation = model_options.read_simulation(args, model)
    question = read_question(model, traced, args)

    def compute(**numbers: Unpack[Numbers]) -> Traces:
        traces = answered(question, traced, **numbers)
        if args.against != "exact":
            return traces
        exact = _side(traced.trace(traces.generations, **numbers).exact, traces.names)
        return replace(traces, sides=beside_exact(traces.sides[ANSWER], exact))

    traces = answer(read_numbers(args), model, compute)
    space = traced.space if approximation else space_of(model, traces.names)
    answers = [found for side, found in traces.sides.items() if side != "error"]
    notes = [f"This is {approximation}."] if approximation else []
    head = {**provenance(answers, space), "approximation": approximation}
    report(args, traces, simulation, head, notes + notes_on(answers, space))
    return 0


def read_question(model: Model, traced: Traceable, args: Namespace) -> Traces:
    """What is asked for, with no answers yet."""
    names = read_names(args.show, TRACED, "quantity") or usual_names(model, traced)
    for name in names:
        if TRACED[name].get is None and name not in traced.quantities:
            offered = ", ".join(traced.quantities)
            raise InputError(f"--show {name}: this model has none, but has {offered}")
    if "success" in names:
        model_options.require_target(model)
    generations = read_whole_numbers(GENERATIONS if args.at is None else args.at, "--at")
    return Traces(generations, model, names, sides={})


def answered(question: Traces, traced: Traceable, **numbers: Unpack[Numbers]) -> Traces:
    trace = traced.trace(question.generations, **numbers)
    return replace(question, sides={ANSWER: _side(trace, question.names)})


def _side(trace: Trace, names: list[str]) -> Side:
    """The trace's own quantities come from one pass over the generations."""
    own = [name for name in names if TRACED[name].get is None]
    found = trace.table(*own) if own else {}
    return {name: found[name] if name in own else TRACED[name].of_trace(trace) for name in names}


def space_of(model: Model, names: list[str]) -> str:
    """Success and the best fitness survive the model's reduction, so they are found on that."""
    return str((model.reduced() if set(names) <= {"success", "best"} else model).space)


def report(
    args: Namespace,
    traces: Traces,
    simulation: Simulation | None,
    head: dict[str, Any],
    notes: list[str],
) -> None:
    """Show the traces, beside a simulation if there is one. `head` begins the JSON document."""
    if simulation:
        estimates = simulation.trace(traces.generations).table(*traces.names)
        traces = replace(traces, sides={**traces.sides, **simulated_sides(estimates)})
        head = head | {"runs": simulation.runs, "seed": simulation.seed}
        notes = [runs_of(simulation) + " s.e. is the standard error.", *notes]
    if getattr(traces.model, "absorb", False):
        notes = ["After an optimum appears, all members are copies of it.", *notes]
    if args.plot:
        approximation = head.get("approximation") or ""
        panels = list(traces.panels("approximation" if approximation else "model"))
        plot(args.plot, panels, approximation[:1].upper() + approximation[1:])
    title = ""
    if "success" in traces.names:
        title = f"By generation; success is that {target_of(traces.model)} by then"
    tables = [traces.wide(traces.names)] if args.style == "csv" else list(traces.tables(title))
    output.show(args, tables, head | {"generations": traces.records()}, notes)


def _adjusted(model: Model, args: Namespace) -> Model:
    """The model with the target of `--fitness`, and absorbing if that is asked for or implied."""
    model = model_options.with_target(model, args)
    if not args.absorb and args.order is None:
        return model
    if args.infinite:
        raise InputError("--absorb conflicts with --infinite, which has no first optimum")
    if not isinstance(model, EvolutionaryAlgorithm):
        option = "--absorb" if args.absorb else "--order"
        raise InputError(f"{option} needs an algorithm with fitness and an optimum, such as ga")
    return replace(model, absorb=True)


def _approximated(model: Traceable, args: Namespace) -> Traceable:
    """The model itself, if no approximation is asked for. Each is imported late, as it is large."""
    if args.order is not None:
        from eaexact.models.motoki.approximations import Approximation

        return Approximation(model, read_integer(args.order, "--order"))
    if args.infinite:
        from eaexact.models.vose.infinite import InfinitePopulation

        return InfinitePopulation(model)
    return model


def _show_fixed_points(traced: Traceable, args: Namespace) -> None:
    if not args.infinite:
        raise InputError("--fixed-points needs --infinite: for a finite model, time has stationary")
    for option in ("at", "show", "against", "plot"):
        if getattr(args, option) is not None:
            raise InputError(f"--{option} is for a trace, and conflicts with --fixed-points")
    found = traced.fixed_points(**read_numbers(args) or {})
    points = [{"proportions": p.proportions, "stable": p.stable} for p in found.points]
    rows = [
        (number, point.stable, name, share)
        for number, point in enumerate(found.points, 1)
        for name, share in zip(traced.type_names(), point.proportions, strict=True)
    ]
    notes = ["There is no other." if found.complete else "There may be others."]
    notes += [f"This is {traced.description}.", *notes_on(points, traced.space)]
    table = Table(("point", "stable", "type", "proportion"), rows, "Fixed points", notes)
    head = {**provenance(points, traced.space), "approximation": traced.description}
    output.show(args, [table], head | {"complete": found.complete, "fixed_points": points})
