"""A question of `time` or `trace` at every point of a grid, on all cores or on a Dask cluster.

Each finished point is saved at once, so the same command resumes an interrupted sweep.
"""

import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from eaexact.analysis.sweeps import running
from eaexact.analysis.sweeps.dividing import divisor_at, read_divisor
from eaexact.analysis.sweeps.grid import MAX_POINTS, arranged
from eaexact.analysis.sweeps.points import Parameters
from eaexact.analysis.sweeps.results_file import Heading, SweepFile, heading_of, name_of
from eaexact.analysis.sweeps.tables import GENERATION, Columns, numeric_axis
from eaexact.arithmetic.answers import MAX_DIGITS
from eaexact.chains.model import Model
from eaexact.chains.trace_tables import TRACED
from eaexact.cli import model_options, output, time, trace
from eaexact.cli.arithmetic_options import add_numbers, answer, read_numbers
from eaexact.cli.lists import check_item, read_grid, read_names
from eaexact.display.plots import plot
from eaexact.driver.driver import Numbers
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.files.key_names import WORDS, Keys, canonical, unique
from eaexact.files.model_keys import keys_of_choices
from eaexact.files.words import check_commas, read_word
from eaexact.reports import sweeps
from eaexact.values.expressions import symbols_of
from eaexact.values.reading import about, read_integer

COMMANDS = {"time": time, "trace": trace}
CONNECT_SECONDS = 10


def configure(parser: ArgumentParser) -> None:
    parser.conflict_handler = "resolve"  # Both commands have --show, --at and --fitness.
    model_options.add_model(parser)
    add = parser.add_argument_group("the sweep").add_argument
    add(
        "--over",
        action="append",
        required=True,
        metavar="KEY=VALUES",
        help="size=4..36, c=0.5..2:0.25, bits=8..256:*2 or selection=rank,uniform; may be repeated",
    )
    add(
        "--save",
        metavar="FILE",
        help="the results file; default sweep-ID.jsonl, named by its sweep",
    )
    add("--no-save", action="store_true", help="keep no results file")
    add("--workers", type=int, metavar="N", help="local processes; default: all cores")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--seconds", type=float, metavar="S", help="give up on a point after so long")
    for command in COMMANDS.values():
        command.add_questions(parser)
    shown = f"of time: {', '.join(time.SHOWN)}; or of trace: {', '.join(TRACED)}"
    add("--show", action="append", metavar="NAMES", help=shown)
    add("--at", metavar="TIMES", help="times or generations: 7, 0..50 or 0..500:10")
    add = parser.add_argument_group("the table").add_argument
    add("--across", type=canonical, metavar="KEY", help="a column for each value of this key")
    add("--divide-by", metavar="EXPRESSION", help="divide each answer, as by 'bits*log(bits)'")
    add("--round", metavar="DIGITS", help="show only so many significant digits")
    add_numbers(parser)
    output.add_output(parser, plot=True)


def run(args: Namespace) -> int:
    over = unique(map(read_axis, args.over))
    keys = model_options.read_keys(args)
    family, grid = arranged(keys, over)
    question = _question(args)
    # This is saved too, so that no answer in which those names were symbols is reused.
    if keyed := model_options.options_with_keys(args, [*keys, *over]):
        question["options_with_keys"] = keyed
    numbers = read_numbers(args)
    caption = _caption(args, question["command"])
    axes = [*over, GENERATION] if question["command"] == "trace" else list(over)
    if args.plot and not (GENERATION in axes or numeric_axis(over)):
        raise InputError("--plot needs a parameter whose values are numbers")
    _check_table(args, axes, keys, grid)
    file = _results_file(args, heading_of(family, grid, question, numbers))
    with _cluster(args.scheduler) as executor:
        ask: Callable[[Any], Columns] = partial(_ask, question, numbers)
        if keyed:  # The question then needs all the keys of its point, and not only the model.
            family = partial(dict, {key: keys[key] for key in keys if key not in over})
            ask = partial(_ask_with_keys, question, numbers, keys_of_choices(grid))
        found = running.run(family, grid, ask, file, executor, args.workers, args.seconds)
    failures = found.failures
    if len(failures) == len(found):
        raise InputError(failures[0].trouble)
    if args.divide_by is not None:
        found = found.divided_by(args.divide_by, **keys)
    table, document = sweeps.report(found, caption, file.path if file else None, args.across)
    output.show(args, [table if args.round is None else table.rounded(args.round)], document)
    if args.plot:
        plot(args.plot, found.panels(), caption)
    if failures:
        raise InputError(
            f"{len(failures)} of {len(found)} points failed, first {failures[0].trouble}"
        )
    return 0


def _check_table(args: Namespace, axes: list[str], keys: Keys, grid: list[Parameters]) -> None:
    """Refuse before the work what could not be shown after it."""
    if args.style == "json" and (args.across is not None or args.round is not None):
        raise InputError("--across and --round shape a table, and conflict with JSON")
    if args.across is not None and args.across not in axes:
        raise UnknownWord("key of --across", args.across, axes)
    if args.round is not None:
        read_integer(args.round, "--round", 1, MAX_DIGITS)
    if args.divide_by is not None:
        divisor = read_divisor(args.divide_by, [*axes, *keys])
        if GENERATION not in symbols_of(divisor):
            divisor_at(divisor, {**keys, **grid[0]})


def read_axis(word: str) -> tuple[str, list[Any]]:
    """A key and its values, as text or lists of text."""
    key, _, typed = word.partition("=")
    if not (key.strip() and typed.strip()):
        raise InputError(f"--over {brief(word)} needs a key and its values, such as size=4..36")
    numeric = canonical(key) not in WORDS  # A bit string, such as a start, may begin with 0.
    with about(f"--over {key}"):
        if numeric:
            check_commas(typed)
        items = read_word(f"[{typed}]")
        values: list[Any] = []
        for item in items:
            check_item(item, listed=numeric and len(items) > 1)
            values += read_grid(item, MAX_POINTS) if isinstance(item, str) else [item]
        if len(set(map(str, values))) < len(values):
            raise InputError("a value comes twice", "commas part values, so write decimals as 0.1")
    return key, values


def _defaults(command: str) -> dict[str, Any]:
    """Each option with which this command asks its question, and its value if it is not given."""
    parser = ArgumentParser()
    COMMANDS[command].add_questions(parser)
    return vars(parser.parse_args([]))


def _question(args: Namespace) -> dict[str, Any]:
    """The command whose question is asked, and those of its options that were given.

    This is saved in the results file. It leaves out defaults, so a new option renames no sweep.
    """
    of_time = _defaults("time")
    of_trace = _defaults("trace")
    values = vars(args)
    given = {key: values[key] for key, off in (of_time | of_trace).items() if values[key] != off}
    names = read_names(args.show, [*time.SHOWN, *TRACED], "quantity")
    if names:
        given["show"] = names
    timed = [name for name in names if name in time.SHOWN] + [k for k in given if k not in of_trace]
    traced = [name for name in names if name in TRACED] + [k for k in given if k not in of_time]
    if timed and traced:
        raise InputError(f"{timed[0]} belongs to time, and {traced[0]} to trace", "make two sweeps")
    return {"command": "trace" if traced else "time", **given}


def _caption(args: Namespace, command: str) -> str:
    if command == "time":
        return f"Time to the target, in {model_options.read_timing(args).unit}"
    if args.order is not None:
        return f"An approximation, of order {args.order}"
    if args.infinite:
        return "An approximation: the infinite population"
    return "After an optimum appears, all members are copies of it" if args.absorb else ""


def _ask(question: dict[str, Any], numbers: Numbers | None, model: Model) -> Columns:
    """What runs at each point."""
    args = Namespace(**_defaults(question["command"]) | question)
    return answer(numbers, model, partial(COMMANDS[args.command].columns, model, args))


def _ask_with_keys(
    question: dict[str, Any], numbers: Numbers | None, spare: frozenset[str], keys: Keys
) -> Columns:
    args = Namespace(**question)
    model = model_options.model_of(keys, args, spare)
    return _ask(vars(args), numbers, model)


def _results_file(args: Namespace, heading: Heading) -> SweepFile | None:
    if args.no_save:
        if args.save:
            raise InputError("--save conflicts with --no-save")
        return None
    path = Path(args.save or f"sweep-{name_of(heading)}.jsonl")
    if any(other and path.resolve() == other.resolve() for other in (args.output, args.plot)):
        raise InputError(f"{path} keeps the results", "write the table or the plot to another file")
    return SweepFile(path, heading)


@contextmanager
def _cluster(address: str | None) -> Iterator[Executor | None]:
    """The executor of the Dask cluster at this address, if one is given."""
    if address is None:
        yield None
        return
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'eaexact[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {brief(address)} cannot be reached: {error}") from None
    with ExitStack() as stack:
        log = logging.getLogger("distributed")  # Its tracebacks would bury the table's notes.
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        stack.enter_context(client)
        if not client.nthreads():
            print(f"Waiting for a worker: run `dask worker {address}`.", file=sys.stderr)
        yield client.get_executor(pure=False)
