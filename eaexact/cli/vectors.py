"""Write JSON test vectors for another implementation: inputs with their exact laws, and answers."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from functools import partial
from typing import Any

from eaexact.chains.model import Model
from eaexact.cli import model_options, output
from eaexact.cli.arithmetic_options import add_numbers, answer, read_numbers
from eaexact.cli.lists import read_names, read_whole_numbers
from eaexact.cli.references import read_reference
from eaexact.display.writing import check_writable
from eaexact.errors import InputError
from eaexact.files.model_keys import from_keys, operator_from_keys
from eaexact.testing import vectors
from eaexact.testing.vector_cases import Entry
from eaexact.values.expressions import text
from eaexact.values.reading import read_value


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="*",
        metavar="REFERENCE",
        help="an operator, as 'Cuts(points=2)', crossover=two-point or FILE.py:NAME; or a model",
    )
    parser.add_argument("--sizes", metavar="LIST", help="the lengths of the inputs, as 3..6")
    operator = parser.add_argument_group("for one operator")
    operator.add_argument("--inputs", metavar="JSON", help="a list of inputs, as [[1,2],[3,0,1]]")
    operator.add_argument("--count", metavar="K", help="the picks of a selection")
    operator.add_argument("--minimise", action="store_true", help="lower fitness is better")
    operator.add_argument("--unordered", action="store_true", help="picks may come in any order")
    parser.add_argument(
        "--only", action="append", metavar="PARTS", help=f"of a model: {', '.join(vectors.PARTS)}"
    )
    add_numbers(parser)
    parser.add_argument("-o", "--output", type=check_writable, metavar="FILE")


def run(args: Namespace) -> int:
    if not args.model:
        raise InputError("give an operator or a model", "as in eaexact vectors 'TwoPoint()'")
    reference = read_reference(args.model)
    if reference is None:
        keys = model_options.read_keys(args)
        reference = operator_from_keys(keys) or from_keys(keys)
        head = {"version": vectors.MODEL_VERSION, "model": _as_in_a_file(keys)}
    else:
        head = vectors.head_for(reference)
    output.check_outputs(args)
    sizes = None if args.sizes is None else read_whole_numbers(args.sizes, "--sizes")
    if isinstance(reference, Model):
        found = head | _of_model(reference, sizes, args)
    elif args.only or read_numbers(args):
        raise InputError("--only, --exact, --digits and --float apply to a model only")
    else:
        found = vectors.reference_vectors(reference, _inputs(args), sizes, **_options(args))
    output.emit(args, vectors.file_text(found))
    return 0


def _of_model(model: Model, sizes: list[int] | None, args: Namespace) -> Entry:
    if args.inputs or _options(args):
        raise InputError("--inputs, --count, --minimise and --unordered apply to one operator only")
    wanted = read_names(args.only, vectors.PARTS, "part")
    answers = partial(answer, read_numbers(args), model, partial(vectors.answers_of, model))
    warn = partial(print, "eaexact:", file=sys.stderr)
    return vectors.model_vectors(model, wanted, sizes, answers, warn)


def _options(args: Namespace) -> dict[str, object]:
    options: dict[str, object] = {} if args.count is None else {"count": args.count}
    if args.minimise:
        options["minimise"] = True
    if args.unordered:
        options["ordered"] = False
    return options


def _inputs(args: Namespace) -> Any:
    try:
        return None if args.inputs is None else json.loads(args.inputs)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--inputs is not JSON: {error}", "put bit strings in quotes") from None


def _as_in_a_file(value: Any) -> Any:
    """Keys as a JSON model file would have them: the numbers of a CSV table become text."""
    if isinstance(value, Mapping):
        return {key: _as_in_a_file(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_in_a_file, value))
    return value if isinstance(value, str | int) else text(read_value(value))
