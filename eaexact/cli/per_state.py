"""`optimize --per-state`: the best value of a key or a symbol in each state."""

from argparse import Namespace
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from eaexact.analysis.policies.best import best_policy
from eaexact.analysis.policies.policy import PLOTTED, Policy
from eaexact.chains.model import Model
from eaexact.cli import model_options, output
from eaexact.cli.arithmetic_options import read_numbers
from eaexact.cli.lists import read_interval
from eaexact.cli.sweep import read_axis
from eaexact.display.plots import plot
from eaexact.display.table import Table
from eaexact.driver.choosing import best_affordable
from eaexact.errors import InputError
from eaexact.files.key_names import KEYS, Keys, canonical
from eaexact.files.key_values import KeyValues
from eaexact.values.expressions import text
from eaexact.values.reading import about


def run(args: Namespace) -> int:
    if args.show.strip().lower() != "mean" or args.at is not None or args.maximize:
        raise InputError("--per-state minimizes the mean", "leave out --show, --at and --maximize")
    keys = model_options.read_keys(args)
    name, equals, values = (args.over or "").partition("=")
    name = name.strip()
    ends = read_interval(values)
    if ends:
        ends = _read_end(keys, ends[0]), _read_end(keys, ends[1])
        args.over = f"{name}={'..'.join(ends)}"
    if not equals:
        best, unit = _on_interval(args, keys, name or None, None)
    elif ends and (symbolic := _with_symbol(keys, name, ends, args)):
        best, unit = _on_interval(args, *symbolic, ends)
    else:
        best, unit = _among(args, keys)
    table = best.table()
    if name:
        table = replace(table, columns=[table.columns[0], name, *table.columns[2:]])
    title = f"The least mean time in {unit}"
    document = {
        "over": table.columns[1],
        "unit": unit,
        "states": best.space,
        "certified": best.certified,
        "mean": best.mean,
        "policy": best.policy,
        "ties": best.ties,
        "means": best.means,
    }
    output.show(args, [Table(["mean"], [[best.mean]], title), replace(table, title="")], document)
    if args.plot:
        actions, means = map(best.panel, PLOTTED)
        plot(args.plot, [actions._replace(ylabel=table.columns[1]), means], title)
    return 0


def _read_end(keys: Keys, end: str) -> str:
    """An end of a range may be an expression in keys, as in `flips=1..bits`."""
    return text(KeyValues({**keys, "--over": end}).take("--over"))


def _model(keys: Keys, args: Namespace) -> Model:
    model = model_options.with_target(model_options.model_of(keys, args), args)
    model_options.require_target(model)
    return model


def _with_symbol(
    keys: Keys, name: str, ends: tuple[str, str], args: Namespace
) -> tuple[Keys, str] | None:
    """The keys with a symbol for this name, and that symbol. It is None if the range can only mean
    whole numbers, as it does for a number of flips."""
    key = canonical(name)
    keys = {other: value for other, value in keys.items() if other != key}
    if key in KEYS:
        name = keys[key] = f"each_{key}"
    try:
        symbols = _model(keys, copy(args)).symbols
    except InputError:
        if not all(end.strip().isdecimal() for end in ends):
            raise
        return None
    return (keys, name) if symbols else None


def _on_interval(
    args: Namespace, keys: Keys, name: str | None, ends: tuple[str, str] | None
) -> tuple[Policy, str]:
    if name is not None and canonical(name) in KEYS:
        raise InputError(f"--over {name} needs its values", f"give {name}=1..10, or {name}=1,2,5")
    model = _model(keys, args)
    timing = model_options.read_timing(args)
    options: dict[str, Any] = {**timing.keywords, **(read_numbers(args) or {})}
    best = best_policy(model, over=name, between=ends, certify=args.exact or None, **options)
    return best, timing.unit


def _among(args: Namespace, keys: Keys) -> tuple[Policy, str]:
    name, values = read_axis(args.over)
    models = {}
    costs = set()
    for value in values:
        own = copy(args)  # Its options may name keys, and so get other values for each model.
        with about(f"at {name} = {value}"):
            models[_named(value)] = _model({**keys, canonical(name): value}, own)
        costs.add(own.cost)
    if len(costs) > 1:
        raise InputError(f"--cost cannot depend on {name}", "count --evaluations")
    timing = model_options.read_timing(own)
    solve: Callable[..., Policy] = partial(best_policy, models, **timing.keywords)
    numbers = read_numbers(args)
    return best_affordable(solve) if numbers is None else solve(**numbers), timing.unit


def _named(value: object) -> int | str:
    """A whole number is written as one. A string of bits, such as 011, is not."""
    word = str(value)
    return int(word) if word.isdecimal() and str(int(word)) == word else word
