"""The best value of a parameter: certified and global, or from a search if the model is large."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

from eaexact.analysis.optimize import OPTIMIZABLE, optimize
from eaexact.analysis.optimum import Optimum
from eaexact.arithmetic.answers import MAX_DIGITS, Exact
from eaexact.chains.quantities import Quantity
from eaexact.cli import model_options, output
from eaexact.cli.lists import read_interval, read_names
from eaexact.display.cells import to_float
from eaexact.display.plots import Curve, Panel, plot
from eaexact.display.table import Table
from eaexact.driver.choosing import DEFAULT_DIGITS
from eaexact.errors import InputError, LimitError, brief
from eaexact.values.reading import read_integer

BY_GENERATION = [name for name, quantity in OPTIMIZABLE.items() if quantity.needs_times]
MEANS = ("mean", "conditional_mean")  # These have the unit of the time, and a variance has not.
POINTS = 300  # A formula is drawn at this many.
VIEW = 20  # A plot leaves out values more than so many times the minimum.


def configure(parser: ArgumentParser) -> None:
    model_options.add_model(parser)
    group = parser.add_argument_group("what is optimized")
    add = group.add_argument
    add("--over", metavar="P[=A..B]", help="a symbol, and a closed interval; default its range")
    add(
        "--per-state",
        action="store_true",
        help="the best value in each state; --over may then list a key's values, as in flips=1..10",
    )
    add("--show", metavar="NAME", default="mean", help=", ".join(OPTIMIZABLE))
    add("--at", metavar="T", help=f"the generation, for {' and '.join(BY_GENERATION)}")
    goal = group.add_mutually_exclusive_group().add_argument
    for option, maximize, usual in (
        ("--maximize", True, "chances and fitness"),
        ("--minimize", False, "times"),
    ):
        purpose = f"the default for {usual}"
        goal(option, dest="maximize", action="store_const", const=maximize, help=purpose)
    model_options.add_timing(parser)
    title = "method (by default certified if that is quick, else a search)"
    method = parser.add_argument_group(title).add_mutually_exclusive_group().add_argument
    method("--exact", action="store_true", help="insist on a certified optimum")
    method("--digits", metavar="D", help="the same, with D digits in place of 15")
    method("--float", action="store_true", help="search numerically, with no certificate")
    output.add_output(parser, plot=True)


def run(args: Namespace) -> int:
    if args.per_state:
        from eaexact.cli import per_state  # Only this option needs all that it imports.

        return per_state.run(args)
    name, between = _read_over(args.over)
    keys = model_options.read_keys(args)
    model = model_options.with_target(model_options.model_of(keys, args), args)
    if name in keys and name not in model.symbols:
        raise InputError(f"{name} is a key, and --over takes a symbol", f"give {name}=p --over p")
    quantity = _read_quantity(args)
    timing = model_options.read_timing(args)
    if timing.keywords and quantity.of == "trace":
        cure = "leave out --evaluations and --cost"
        raise InputError(f"{quantity.name} goes by generations", cure)
    digits = DEFAULT_DIGITS
    if args.digits is not None:
        digits = read_integer(args.digits, "--digits", 1, MAX_DIGITS)
    best = optimize(
        model,
        name,
        between,
        quantity=quantity.name,
        generation=args.at,
        maximize=args.maximize,
        certify=_read_certify(args),
        digits=digits,
        **timing.keywords,
    )
    title = f"The {'greatest' if best.maximum else 'least'} {_label(quantity, timing.unit, args)}"
    table = Table((str(best.symbol), quantity.name), [(best.at, best.value)], title, best.remarks())
    output.show(args, [table], _document(best, quantity.name))
    if args.plot:
        _plot(args.plot, best, quantity.name, title)
    return 0


def _read_over(given: str | None) -> tuple[str | None, tuple[str, str] | None]:
    if given is None:
        return None, None
    name, equals, span = given.partition("=")
    ends = read_interval(span)
    if equals and not ends:
        raise InputError(
            f"--over is a symbol, or one with an interval as in p=0..1/2, not {brief(given)}"
        )
    return name.strip(), ends


def _read_quantity(args: Namespace) -> Quantity:
    name, *others = read_names([args.show], OPTIMIZABLE, "quantity")
    if others:
        raise InputError("one quantity is optimized at a time", "give --show one name")
    if OPTIMIZABLE[name].needs_times != (args.at is not None):
        names = " or ".join(BY_GENERATION)
        raise InputError(f"a generation, --at T, goes with --show {names}, and both need it")
    return OPTIMIZABLE[name]


def _read_certify(args: Namespace) -> bool | None:
    """None leaves the choice to `optimize`."""
    if args.exact or args.digits is not None:
        return True
    return False if args.float else None


def _label(quantity: Quantity, unit: str, args: Namespace) -> str:
    if quantity.of == "trace":
        return f"{quantity.name.replace('_', ' ')} at generation {args.at}"
    if quantity.of != "time" or quantity.maximized:  # Those to be maximized are chances.
        return quantity.meaning
    if quantity.name in MEANS:
        return f"{quantity.meaning} in {unit}"
    return f"{quantity.meaning}, where time is counted in {unit}"


def _document(best: Optimum, quantity: str) -> dict[str, Any]:
    document = {
        "symbol": str(best.symbol),
        "interval": [str(end) for end in best.between],
        "quantity": quantity,
        "goal": "maximum" if best.maximum else "minimum",
        "certified": best.certified,
        "attained": best.attained,
        "at": best.at,
        "value": best.value,
        "ties": list(best.ties),
        "flat": best.flat,
    }
    if best.root is not None:
        ends = [str(Exact.of(end)) for end in (best.root.low, best.root.high)]
        document["root"] = {
            "in": str(best.generator),
            "polynomial": best.polynomial,
            "between": ends,
        }
    return document


def _plot(path: Path, best: Optimum, quantity: str, title: str) -> None:
    """The curve, with the optimum marked. An endless interval is cut some way past that."""
    at = to_float(best.at)
    value = to_float(best.value)
    low, high = map(float, best.between)
    reach = 4 * max(1, abs(at) if math.isfinite(at) else 2)
    low = low if low > -math.inf else min(high, 0) - reach
    high = high if high < math.inf else max(low, 0) + reach
    ceiling = VIEW * value if value > 0 and not best.maximum else math.inf
    points = {float(x): y for x, y in best.samples if low <= x <= high}
    if best.formula is not None:
        curve = best.formula.to_numpy()
        for x in np.linspace(low, high, POINTS + 1)[1:-1].tolist():
            try:
                points[x] = float(curve(x) if best.formula.symbols else curve())
            except LimitError:  # It is too large to draw.
                continue
    shown = {x: y for x, y in points.items() if isinstance(y, float) and y <= ceiling}
    curves = [Curve("", list(shown), list(shown.values()), "-" if best.certified else ".-")]
    curves.append(Curve("", [at], [value], "o"))
    title += f": {best.symbol} = {at:.6g}"
    if not best.certified:
        title += ", not certified"
    plot(path, [Panel(str(best.symbol), quantity.replace("_", " "), curves)], title)
