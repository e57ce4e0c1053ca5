"""The options that say which process is asked about: its model, its target, its clock, its runs.

Each `add_` function declares some options, and the function after it reads them.
"""

from argparse import ArgumentParser, Namespace, _ArgumentGroup
from collections.abc import Iterable
from typing import Any, NamedTuple

from eaexact.chains.model import Model
from eaexact.chains.passage import evaluations_unit
from eaexact.cli.output import check_outputs
from eaexact.errors import InputError
from eaexact.files.key_names import KEYS, Keys, canonical
from eaexact.files.key_values import KeyValues
from eaexact.files.model_file import keys_of_words
from eaexact.files.model_keys import from_shared_keys
from eaexact.files.words import read_word
from eaexact.models.simulation import RUNS, Simulation, simulate
from eaexact.values.expressions import symbols_of, text
from eaexact.values.reading import about, read_value

# Like the value of a key, each of these may be an expression in keys, as in `--cost bits`.
EXPRESSION_OPTIONS = ("cost", "fitness")


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model",
        nargs="*",
        metavar="MODEL",
        help="a TOML or JSON file, key=value words, or a file with words that override it",
    )


def read_keys(args: Namespace) -> Keys:
    """The model's keys. Its files are then known, so the outputs are checked against them."""
    if not args.model:
        raise InputError("give a model", "a file, or words such as algorithm=bts size=4 classes=3")
    keys = keys_of_words(args.model)
    check_outputs(args)
    return keys


def read_model(args: Namespace) -> Model:
    return model_of(read_keys(args), args)


def model_of(keys: Keys, args: Namespace, spare: Iterable[str] = ()) -> Model:
    """The model, which need not use the `spare` keys. The options in `args` that name its keys are
    given their values too."""
    model = from_shared_keys(keys, set(spare))
    for option in options_with_keys(args, keys):
        flag = f"--{option}"
        setattr(args, option, text(KeyValues({**keys, flag: getattr(args, option)}).take(flag)))
    return model


def options_with_keys(args: Namespace, names: Iterable[str]) -> list[str]:
    """The options whose expressions hold one of these names, or that of any model's key."""
    known = {*KEYS, *names}
    found = []
    for option in EXPRESSION_OPTIONS:
        given = getattr(args, option, None)
        with about(f"--{option}"):
            symbols = () if given is None else symbols_of(read_value(given))
        if not known.isdisjoint(map(canonical, symbols)):
            found.append(option)
    return found


def read_state(model: Model, given: str, option: str) -> Any:
    """A state as tables write it, or as a list of counts."""
    with about(option):
        return model.label(model.locate(read_word(given)))


def add_target(group: _ArgumentGroup) -> None:
    group.add_argument("--fitness", metavar="F", help="make this fitness, or more, the target")


def with_target(model: Model, args: Namespace) -> Model:
    """The model with the target that `--fitness` sets."""
    if args.fitness is None:
        return model
    if not hasattr(model, "problem"):
        raise InputError("--fitness does not apply: this model has no fitness")
    with about("--fitness"):
        return model.reaching(args.fitness)


def has_target(model: object) -> bool:
    """Every algorithm has one, but a plain chain need not."""
    return bool(getattr(model, "target", True))


def require_target(model: object) -> None:
    if not has_target(model):
        raise InputError("target is missing", "name the states to be reached, as in target=[2]")


class Timing(NamedTuple):
    """What is counted: as keywords of `hitting_time`, and in words."""

    keywords: dict[str, Any]
    unit: str


def add_timing(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what is timed (by default generations, to the target)")
    add_target(group)
    unit = group.add_mutually_exclusive_group()
    unit.add_argument("--evaluations", action="store_true", help="count fitness evaluations")
    unit.add_argument("--cost", metavar="C", help="count this much for each generation")
    group.add_argument(
        "--no-count-start", action="store_true", help="leave out the start's evaluations"
    )


def read_timing(args: Namespace) -> Timing:
    if args.evaluations:
        unit = evaluations_unit(not args.no_count_start)
        return Timing({"cost": "evaluations", "count_start": not args.no_count_start}, unit)
    if args.no_count_start:
        raise InputError("--no-count-start needs --evaluations: generation 0 never counts")
    if args.cost is None:
        return Timing({}, "generations")
    with about("--cost"):
        cost = read_value(args.cost)
    return Timing({"cost": cost}, f"units of which a generation costs {args.cost}")


def add_runs(group: _ArgumentGroup) -> None:
    group.add_argument("--runs", metavar="N", help=f"runs to simulate; default {RUNS}")
    group.add_argument("--seed", metavar="S", help="default: a new one, which is reported")


def read_simulation(args: Namespace, model: Model) -> Simulation:
    return simulate(model, RUNS if args.runs is None else args.runs, args.seed)
