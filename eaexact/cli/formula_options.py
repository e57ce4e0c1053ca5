"""The options of `time` that take a derivative, a limit or a series of each formula."""

from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from eaexact.chains.model import Model
from eaexact.chains.quantities import Quantity
from eaexact.chains.time_plots import read_ends
from eaexact.cli.lists import read_interval
from eaexact.display.cells import Cell, as_cell
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.formulas.formula import Formula
from eaexact.values.reading import about, read_integer

NEAR_A_POINT = {"limit": "the limit", "series": "the series", "leading": "the leading term"}
TERMS = 3


class Approach(NamedTuple):
    """A symbol tends to a point, from the side "+" or "-", or else from inside the domain."""

    symbol: str
    point: str
    side: str | None


def add_formula_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("formulas (a point is p=0, T=inf, or p=1/2- from below)")
    near = group.add_mutually_exclusive_group().add_argument
    near("--limit", metavar="POINT", help="the limit there")
    near("--series", metavar="POINT", help="the series there")
    near("--leading", metavar="POINT", help="the leading term there, found without the formula")
    group.add_argument("--terms", metavar="N", help=f"orders in a series; default {TERMS}")
    group.add_argument("--derivative", metavar="SYMBOL", help="taken before a limit or series")
    group.add_argument("--over", metavar="SPAN", help="the range of --plot, such as p=0.01..0.5")


def read_point(given: str) -> Approach:
    name, _, point = (part.strip() for part in given.partition("="))
    if not point:
        raise InputError(f"a point is written as p=0 or T=inf, not as {brief(given)}")
    if point[-1] in "+-":
        return Approach(name, point[:-1], point[-1])
    return Approach(name, point, None)


def read_formula_options(model: Model, shown: list[Quantity], args: Namespace) -> str:
    """Check these options, and say in words what they take of the formulas, if anything."""
    has_function = any(quantity.shape == "function" for quantity in shown)
    symbols = sorted(model.symbols | {"z"} if has_function else model.symbols)
    for option in ("derivative", *NEAR_A_POINT, "over"):
        _check_symbol(f"--{option}", getattr(args, option), symbols)
    near = next((option for option in NEAR_A_POINT if getattr(args, option) is not None), None)
    if args.terms is not None and near != "series":
        raise InputError("--terms needs --series")
    of_model = [quantity.name for quantity in shown if quantity.of == "model"]
    if near == "leading" and (args.derivative or of_model):
        refused = " or ".join(["derivative", *of_model])
        raise InputError(f"--leading gives no {refused}", "use --series")
    if args.plot and near in ("series", "leading"):
        raise InputError("--plot draws a whole formula", f"leave out --{near}")
    left = len(symbols) - 1 if near == "limit" else len(symbols)
    if args.plot and left > 1:
        cure = f"give all but one of {', '.join(symbols)} a value"
        raise InputError("--plot draws over one symbol", cure)
    words = f"the derivative in {args.derivative}" if args.derivative else ""
    if near:
        symbol, point, side = read_point(getattr(args, near))
        of = f" of {words}" if words else ""
        words = f"{NEAR_A_POINT[near]}{of} as {symbol} → {point}{side or ''}"
    return words[:1].upper() + words[1:]


def _check_symbol(option: str, given: str | None, symbols: list[str]) -> None:
    if given is None:
        return
    if not symbols:
        raise InputError(f"{option} needs a model with a symbol, such as mutation_rate=p")
    name = given.partition("=")[0].strip()
    if name not in symbols:
        raise UnknownWord(f"symbol in {option}:", name, symbols)


def read_plotted_span(args: Namespace) -> tuple[float, float] | None:
    if args.over is None:
        return None
    ends = read_interval(args.over.partition("=")[2])
    if not (args.plot and ends):
        raise InputError("--over is the range of a --plot, and is written as p=0.01..0.5")
    with about("--over"):
        return read_ends(ends)


def transformed(answer: Cell, args: Namespace) -> Cell:
    """The derivative if one is asked for, and then its limit or series."""
    if isinstance(answer, Formula) and args.derivative:
        answer = answer.diff(args.derivative)
    if isinstance(answer, Formula) and args.limit:
        return answer.limit(*read_point(args.limit))
    if isinstance(answer, Formula) and args.series and answer.special is None:
        symbol, point, side = read_point(args.series)
        terms = TERMS if args.terms is None else read_integer(args.terms, "--terms", 1)
        answer = answer.series(symbol, point, terms, side)
    return as_cell(answer)
