"""The time to the target: its moments, distribution and quantiles, and where it is spent."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from eaexact.arithmetic.answers import Exact
from eaexact.chains.hitting import HittingTime
from eaexact.chains.model import Model
from eaexact.cli import options
from eaexact.errors import InputError
from eaexact.reports.answers import is_long_fraction, rounded
from eaexact.reports.captions import notes_on, provenance, target_of
from eaexact.reports.table import Table

BY_STATE = {
    "mean": "means",
    "variance": "variances",
    "probability": "probabilities",
    "conditional_mean": "conditional_means",
}
SINGLE = (*BY_STATE, "conditional_variance", "median")
DISTRIBUTION = ("cdf", "pmf", "survival")
LAWS = {  # a title, and the name of the value
    "absorption": ("The state in which the target is first met", "probability"),
    "visits": ("Expected generations in each state before arrival", "visits"),
    "stationary": ("The long-run share of time in each state, ignoring the target", "probability"),
}
SHOWN = (*SINGLE, *DISTRIBUTION, *LAWS)
Found = dict[str, Any]


def configure(parser: ArgumentParser) -> None:
    options.add_model(parser)
    add_questions(parser)
    options.add_numbers(parser)
    options.add_output(parser, plot=True)


def add_questions(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("questions (by default the mean)")
    add = group.add_argument
    add("--show", action="append", metavar="NAMES", help=", ".join(SHOWN))
    add("--at", metavar="TIMES", help="for cdf, pmf and survival: 7, 0..50 or 0..500:10")
    add("--quantile", metavar="LEVELS", help="such as 0.9,0.99")
    add("--moment", metavar="ORDERS", help="E[T^k], for k such as 3 or 1..4")
    add("--conditional-moment", metavar="ORDERS", help="the same, given arrival")
    add("--from", dest="source", metavar="STATE", help="start from this state, or from `all`")
    options.add_clock(parser)


def columns(model: Model, args: Namespace, **numbers: Any) -> dict[str, list[Any]]:
    """The answers to `add_questions`, as named columns of one row."""
    found = _ask(_time(options.aimed(model, args), args, numbers), args)
    named = _quantities(found)
    for key in ("states", "distribution", *LAWS):
        for (_, label), *entries in map(dict.items, found.get(key, ())):
            named |= {f"{key if key in LAWS else name}[{label}]": x for name, x in entries}
    return {name: [answer] for name, answer in named.items()}


def _time(model: Model, args: Namespace, numbers: Any) -> HittingTime:
    time = model.hitting_time(**options.read_clock(args)[0], **numbers)
    if args.source in (None, "all"):
        return time
    return time.starting(options.read_state(model, args.source, "--from"))


def run(args: Namespace) -> int:
    model, names = options.aimed(options.read_model(args), args), _names(args)
    unit = options.read_clock(args)[1]

    def compute(**numbers: Any) -> tuple[HittingTime, Found]:
        time = _time(model, args, numbers)
        return time, _ask(time, args)

    time, found = options.answer(options.read_numbers(args), model, compute)
    whole = args.source == "all" or not LAWS.keys().isdisjoint(names)
    space = model.space if whole else time.space
    origin = f" from state {args.source}" if args.source not in (None, "all") else ""
    title = f"Time{origin} until {target_of(model)}, in {unit}"
    tables = options.annotated(list(_tables(found, title, args)), notes_on(found, space))
    options.show(args, tables, {**provenance(found, space), "unit": unit, **found})
    return 0


def _names(args: Namespace) -> list[str]:
    names = options.read_names(args.show, SHOWN, "quantity")
    distribution = [name for name in names if name in DISTRIBUTION]
    if args.at is None and distribution:
        raise InputError(f"--show {distribution[0]} needs times, such as --at 0..20")
    if args.at is not None and not distribution:
        names.append("cdf")
    others = args.quantile or args.moment or args.conditional_moment
    if args.source == "all" and (others or not BY_STATE.keys() >= set(names)):
        raise InputError(f"--from all shows {', '.join(BY_STATE)}: for the rest, name one state")
    return names if names or others else ["mean"]


def _ask(time: HittingTime, args: Namespace) -> Found:
    """The answers, in the shape of the JSON document."""
    names = _names(args)
    if args.source == "all":
        columns = {name: getattr(time, BY_STATE[name]) for name in names}
        rows = ({"state": s} | {n: columns[n][s] for n in names} for s in columns[names[0]])
        return {"states": list(rows)}
    found = {name: _number(getattr(time, name)) for name in names if name in SINGLE}
    if not args.show and found.get("mean") == math.inf:  # say why
        found |= {"probability": time.probability, "conditional_mean": time.conditional_mean}
    for key, given in (("moments", args.moment), ("conditional_moments", args.conditional_moment)):
        if given is not None:
            orders = options.read_span(given, "--" + key[:-1].replace("_", "-"))
            found[key] = [{"order": k, "moment": time.moment(k, key != "moments")} for k in orders]
    if args.quantile is not None:
        levels = [level.strip() for level in args.quantile.split(",")]
        if levels[0] == "0" and len(levels) > 1:
            raise InputError(f"in --quantile {args.quantile}, write decimals with a point: 0.5")
        found["quantiles"] = [{"level": q, "time": _number(time.quantile(q))} for q in levels]
    if args.at is not None:
        times = options.read_span(args.at, "--at")
        columns = {name: getattr(time, name)(times) for name in names if name in DISTRIBUTION}
        found["distribution"] = [
            {"time": t} | {name: column[i] for name, column in columns.items()}
            for i, t in enumerate(times)
        ]
    for name in names:
        if name in LAWS:
            law = _law(time, name).items()
            found[name] = [{"state": state, LAWS[name][1]: value} for state, value in law]
    return found


def _law(time: HittingTime, name: str) -> dict[Any, Any]:
    law = time.model.stationary(**time.numbers) if name == "stationary" else getattr(time, name)
    return dict(sorted(law.items()))


def _number(answer: Any) -> Any:
    """A quantile is an int, which a report would take for a label."""
    return Exact(answer) if isinstance(answer, int) else answer


def _quantities(found: Found) -> dict[str, Any]:
    """The answers that are single numbers, each with a name."""
    named = {name: answer for name, answer in found.items() if name in SINGLE}
    for key in ("moments", "conditional_moments"):
        named |= {f"{key[:-1]}_{row['order']}": row["moment"] for row in found.get(key, ())}
    return named | {f"quantile {row['level']}": row["time"] for row in found.get("quantiles", ())}


def _tables(found: Found, title: str, args: Namespace) -> Iterator[Table]:
    if quantities := _quantities(found):
        decimals = {
            name: rounded(value)
            for name, value in quantities.items()
            if isinstance(value, Fraction) and value.denominator > 1
            if args.style == "text" and (args.exact or args.output or not is_long_fraction(value))
        }
        width = 3 if decimals else 2
        rows = [(name, value, decimals.get(name))[:width] for name, value in quantities.items()]
        yield Table(("quantity", "value", "decimal")[:width], rows, title)
    for key in ("states", "distribution"):
        if key in found:
            yield Table(list(found[key][0]), [list(row.values()) for row in found[key]], title)
    for key, (heading, value) in LAWS.items():
        if key in found:
            yield Table(("state", value), [list(row.values()) for row in found[key]], heading)
