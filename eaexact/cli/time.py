"""The time to the target: its moments, distribution and quantiles, and where it is spent."""

import re
from argparse import ArgumentParser, Namespace
from typing import Any, Unpack

from eaexact.arithmetic.answers import Exact
from eaexact.arithmetic.nested import each
from eaexact.chains import time_plots
from eaexact.chains.hitting import HittingTime
from eaexact.chains.model import Model
from eaexact.chains.quantities import Quantity, quantities
from eaexact.cli import formula_options, model_options, output
from eaexact.cli.arithmetic_options import add_numbers, answer, read_numbers
from eaexact.cli.lists import read_names, read_whole_numbers
from eaexact.display.cells import Cell, kind_of
from eaexact.display.plots import plot
from eaexact.driver.driver import Numbers
from eaexact.errors import InputError
from eaexact.reports import times
from eaexact.reports.captions import notes_on, provenance, target_of
from eaexact.reports.times import Found, Rows

SHOWN = quantities("time", "model")


def configure(parser: ArgumentParser) -> None:
    model_options.add_model(parser)
    add_questions(parser)
    formula_options.add_formula_options(parser)
    add_numbers(parser)
    output.add_output(parser, plot=True, python=True)


def add_questions(parser: ArgumentParser) -> None:
    """The options that `sweep` shares. Saved sweeps hold their `dest` names."""
    *some, last = quantities("time", shape="by time")
    add = parser.add_argument_group("questions (by default the mean)").add_argument
    add("--show", action="append", metavar="NAMES", help=", ".join(SHOWN))
    add("--at", metavar="TIMES", help=f"for {', '.join(some)} and {last}: 7, 0..50 or 0..500:10")
    add("--quantile", metavar="LEVELS", help="such as 0.9,0.99")
    add("--moment", metavar="ORDERS", help="E[T^k], for k such as 3 or 1..4")
    add("--conditional-moment", metavar="ORDERS", help="the same, given arrival")
    add("--from", dest="source", metavar="STATE", help="start from this state, or from `all`")
    model_options.add_timing(parser)


def columns(model: Model, args: Namespace, **numbers: Unpack[Numbers]) -> dict[str, list[Cell]]:
    """For `sweep`: the answers to `add_questions`, as named columns of one row."""
    time = _time(model_options.with_target(model, args), args, numbers)
    return {name: [value] for name, value in times.flattened(_ask(time, args)).items()}


def run(args: Namespace) -> int:
    model = model_options.with_target(model_options.read_model(args), args)
    shown = _shown(args)
    unit = model_options.read_timing(args).unit
    numbers = read_numbers(args)
    taken = formula_options.read_formula_options(model, shown, args)
    span = formula_options.read_plotted_span(args)
    has_function = any(quantity.shape == "function" for quantity in shown)
    if has_function:  # It has a symbol of its own, so it is never rounded unasked.
        numbers = numbers or {}

    def compute(**numbers: Unpack[Numbers]) -> tuple[HittingTime, Found]:
        time = _time(model, args, numbers)
        if args.leading:
            return time, _ask(time.leading_terms(*formula_options.read_point(args.leading)), args)
        return time, _ask(time, args)

    time, found = answer(numbers, model, compute)
    found = each(lambda value: formula_options.transformed(value, args), found)
    by_state = args.source == "all" or any(quantity.shape == "by state" for quantity in shown)
    space = model.space if by_state else time.space
    origin = f" from state {args.source}" if args.source not in (None, "all") else ""
    title = f"Time{origin} until {target_of(model)}, in {unit}"
    notes = notes_on(found, space)
    head = {**provenance(found, space), "unit": unit}
    if taken:
        notes.insert(0, f"{taken}.")
        head["taken"] = taken
    if args.plot and (model.symbols or has_function):
        panels = time_plots.formula_panels(times.flattened(found), span)
        plot(args.plot, panels, f"{title}. {taken}" if taken else title)
    elif args.plot:
        rows = found.get("distribution") or _distribution_to_plot(model, args)
        plot(args.plot, time_plots.distribution_panels(rows, unit), title)
    if args.style == "python":
        comments = "".join(f"# {' '.join(line.split())}\n" for line in (title, *notes))
        output.emit(args, comments + times.to_python(found))
    else:
        whole = bool(args.exact or args.output)
        tables = times.tables(found, title, decimals=args.style == "text", whole=whole)
        output.show(args, list(tables), head | found, notes)
    return 0


def _time(model: Model, args: Namespace, numbers: Numbers) -> HittingTime:
    shown = _shown(args)
    if not shown or any(quantity.of == "time" for quantity in shown):
        model_options.require_target(model)
    time = model.hitting_time(**model_options.read_timing(args).keywords, **numbers)
    if args.source in (None, "all"):
        return time
    return time.starting(model_options.read_state(model, args.source, "--from"))


def _shown(args: Namespace) -> list[Quantity]:
    """The quantities of `--show`, with those that the other options imply."""
    shown = [SHOWN[name] for name in read_names(args.show, SHOWN, "quantity")]
    by_time = [quantity.name for quantity in shown if quantity.needs_times]
    if args.at is None and by_time:
        raise InputError(f"--show {by_time[0]} needs times, such as --at 0..20")
    if args.at is not None and not by_time:
        shown.append(SHOWN["cdf"])
    asks_more = {args.quantile, args.moment, args.conditional_moment} != {None}
    if args.source == "all" and (asks_more or not all(quantity.from_each for quantity in shown)):
        offered = ", ".join(name for name, quantity in SHOWN.items() if quantity.from_each)
        raise InputError(f"--from all shows {offered}", "for the rest, name one state")
    return shown if shown or asks_more else [SHOWN["mean"]]


def _ask(time: HittingTime, args: Namespace) -> Found:
    """The answers, in the shape of the JSON document."""
    shown = _shown(args)
    if args.source == "all":
        return {"states": _from_each_state(time, shown)}
    singles = [quantity for quantity in shown if quantity.shape in ("number", "function")]
    found = {quantity.name: _as_answer(quantity.of_time(time)) for quantity in singles}
    if not args.show and kind_of(found.get("mean")) == "infinite":  # These two say why.
        found |= {"probability": time.probability, "conditional_mean": time.conditional_mean}
    if args.moment is not None:
        orders = read_whole_numbers(args.moment, "--moment")
        found["moments"] = [{"order": k, "moment": time.moment(k)} for k in orders]
    if args.conditional_moment is not None:
        orders = read_whole_numbers(args.conditional_moment, "--conditional-moment")
        found["conditional_moments"] = [
            {"order": k, "moment": time.moment(k, True)} for k in orders
        ]
    if args.quantile is not None:
        levels = _read_levels(args.quantile)
        found["quantiles"] = [{"level": q, "time": _as_answer(time.quantile(q))} for q in levels]
    if args.at is not None:
        found["distribution"] = _by_time(time, read_whole_numbers(args.at, "--at"), shown)
    for quantity in shown:
        if quantity.shape == "by state":
            values = quantity.of_time(time)
            found[quantity.name] = [{"state": s, quantity.entry: values[s]} for s in sorted(values)]
    return found


def _read_levels(given: str) -> list[str]:
    if re.search(r"(?<![\d./])0,\d+(?![\d./])", given):
        raise InputError(f"in --quantile {given}, write decimals with a point: 0.5")
    return [level.strip() for level in given.split(",")]


def _as_answer(value: Any) -> Cell:
    """A quantile is an int, which a report would take for a label."""
    return Exact(value) if isinstance(value, int) else value


def _from_each_state(time: HittingTime, shown: list[Quantity]) -> Rows:
    columns = {q.name: getattr(time, q.from_each) for q in shown if q.from_each}
    states = columns[shown[0].name]
    return [{"state": s} | {name: column[s] for name, column in columns.items()} for s in states]


def _by_time(time: HittingTime, at: list[int], shown: list[Quantity]) -> Rows:
    columns = {"time": at} | {q.name: q.of_time(time, at) for q in shown if q.needs_times}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _distribution_to_plot(model: Model, args: Namespace) -> Rows:
    time = _time(model, args, {"float": True})
    return _by_time(time, time_plots.plotted_times(time), [SHOWN["cdf"], SHOWN["pmf"]])
