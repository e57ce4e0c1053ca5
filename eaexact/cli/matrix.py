"""The states and their transition probabilities, as tables or for a model checker."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import Any, Unpack

from eaexact import unit_costs
from eaexact.arithmetic.answers import Exact
from eaexact.budget import Cost, roughly
from eaexact.chains.model import Model
from eaexact.chains.rowwise import TransitionMatrix
from eaexact.cli import model_options, output
from eaexact.cli.arithmetic_options import add_numbers, answer, read_numbers
from eaexact.display.cells import from_sympy, short_text
from eaexact.display.plots import heat_map
from eaexact.display.table import Table
from eaexact.driver.driver import Numbers
from eaexact.errors import InputError
from eaexact.files.exports import Export
from eaexact.reports.captions import notes_on, provenance, types_of
from eaexact.wording import Worded

Report = tuple[Table, dict[str, Any]]  # The second is the JSON document.

SCREEN = 110  # A matrix that is wider, in characters, is listed entry by entry.
NARROWEST_COLUMN = 3


def configure(parser: ArgumentParser) -> None:
    model_options.add_model(parser)
    add = parser.add_argument_group("questions (by default the whole matrix)").add_argument
    add("--from", dest="source", metavar="STATE", help="one row, with no matrix built")
    add("--to", dest="target", metavar="STATE", help="with --from, one entry")
    add("--states", action="store_true", help="the states, the start and the targets")
    add("--general", action="store_true", help="the entry with symbols for the counts")
    add("--format", type=str.lower, choices=("csv", "prism", "drn"), help="export the matrix")
    add_numbers(parser)
    output.add_output(parser, plot=True)


def run(args: Namespace) -> int:
    model = model_options.read_model(args)
    numbers = read_numbers(args)
    _check(args)
    if args.format in ("prism", "drn"):  # An export is never rounded unasked.
        numbers = numbers or {}
        export = Export(_matrix(model, **numbers), model.start_probabilities(**numbers))
        output.emit(args, export.to_prism() if args.format == "prism" else export.to_drn())
        return 0
    if args.format:
        args.style = "csv"
        numbers = numbers or {}
    output.require_numbers_to_plot(model, args)
    table, found = answer(numbers, model, partial(_report, model, args))
    notes = notes_on(found, model.space)
    in_words = any(isinstance(cell, Worded) and cell.words for cell in table.rows[0])
    if args.style == "csv" or not in_words:
        notes = [*types_of(model), *notes]
    output.show(args, [table], provenance(found, model.space) | found, notes)
    return 0


def _report(model: Model, args: Namespace, **numbers: Unpack[Numbers]) -> Report:
    if args.general:
        return _general(model)
    if args.states:
        return _states(model, numbers)
    return _whole(model, args, numbers) if args.source is None else _row(model, args, numbers)


def _check(args: Namespace) -> None:
    given = {"--from": args.source, "--states": args.states, "--general": args.general}
    asked = [option for option, value in given.items() if value]
    whole = [option for option in ("--format", "--plot") if getattr(args, option[2:])]
    if len(asked) > 1 or (asked and whole):
        raise InputError(f"{asked[0]} and {[*asked, *whole][1]} conflict: give only one of them")
    if args.format and args.style not in ("text", args.format):
        raise InputError(f"--format {args.format} and --{args.style} conflict: give only one")
    if args.format in ("prism", "drn") and args.plot:
        raise InputError(f"--format {args.format} and --plot conflict: give only one of them")
    if args.target is not None and args.source is None:
        raise InputError("--to needs --from")
    if args.general and (args.float or args.digits):
        raise InputError("--general is a formula, so --digits and --float do not apply")


def _matrix(model: Model, **numbers: Unpack[Numbers]) -> TransitionMatrix:
    size = model.size_estimate()
    if size:
        entries = min(size.states * size.width, 1e100)  # The product may be past the floats.
        Cost(
            entries * unit_costs.SECONDS_PER_WRITTEN_ENTRY,
            entries * unit_costs.GIGABYTES_PER_WRITTEN_ENTRY,
        ).require(
            f"writing a matrix of {roughly(size.states)} states",
            "ask for one row with --from",
        )
    return model.matrix(**numbers)


def _whole(model: Model, args: Namespace, numbers: Numbers) -> Report:
    matrix = _matrix(model, **numbers)
    states = matrix.states
    title = "Transition probabilities"
    found = {
        "states": list(states),
        "targets": [state for state in states if state in matrix.targets],
        "rows": [dict(sorted(row.items())) for row in matrix.rows],
    }
    if args.plot:
        heat_map(args.plot, states, matrix.rows)
    if args.style in ("csv", "latex") or (args.style == "text" and _fits(matrix)):
        cells = len(states) ** 2
        Cost(
            cells * unit_costs.SECONDS_PER_SQUARE_CELL, cells * unit_costs.GIGABYTES_PER_SQUARE_CELL
        ).require(
            f"a square of {len(states):,} states", "--json and --format drn leave out the zeros"
        )
        zero = Exact(0)
        rows = [
            (s, *(row.get(t, zero) for t in states))
            for s, row in zip(states, matrix.rows, strict=True)
        ]
        return Table(["from/to", *states], rows, title), found
    pairs = zip(states, found["rows"], strict=True)
    entries = [(source, *entry) for source, row in pairs for entry in row.items()]
    return Table(("from", "to", "probability"), entries, title + ", without the zeros"), found


def _fits(matrix: TransitionMatrix) -> bool:
    if len(matrix.states) > SCREEN / NARROWEST_COLUMN:
        return False
    columns = ([state, *(row.get(state) for row in matrix.rows)] for state in matrix.states)
    return sum(2 + max(len(short_text(cell)) for cell in column) for column in columns) < SCREEN


def _row(model: Model, args: Namespace, numbers: Numbers) -> Report:
    source = model_options.read_state(model, args.source, "--from")
    if args.target is None:
        row = dict(sorted(model.successors(source, **numbers).items()))
        found = {"from": source, "row": row}
    else:
        target = model_options.read_state(model, args.target, "--to")
        row = {target: model.transition(source, target, **numbers)}
        found = {"from": source, "to": target, "probability": row[target]}
    return Table(("from", "to", "probability"), [(source, *entry) for entry in row.items()]), found


def _states(model: Model, numbers: Numbers) -> Report:
    states = model.states()
    start = model.start_probabilities(**numbers)
    rows = [(s, start.get(s, Exact(0)), bool(model.is_target(model.locate(s)))) for s in states]
    table = Table(("state", "start", "target"), rows, f"{len(states):,} states")
    return table, {"states": table.records()}


def _general(model: Model) -> Report:
    """The transition law with symbols for the counts, as Motoki or Mahfoud writes it."""
    if hasattr(model, "general_entry"):
        title = "From z0, z1, ... members of each type to y0, y1, ..."
        entry = from_sympy(model.general_entry())
        return Table(["probability"], [[entry]], title), {"probability": entry}
    if not hasattr(model, "general_advance"):
        raise InputError("--general is for algorithm=ga and algorithm=bts: use --from and --to")
    advance = [list(map(from_sympy, row)) for row in model.general_advance().tolist()]
    title = "The class that advances, with I0, I1, ... members and three classes or more present"
    rows = [(a, k, p) for a, row in enumerate(advance) for k, p in enumerate(row)]
    return Table(("first", "advances", "probability"), rows, title), {"advance": advance}
