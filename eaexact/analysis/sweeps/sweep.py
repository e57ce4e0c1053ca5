"""`sweep`, which asks one question at every point of a grid, and `load_sweep`."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Unpack, overload

from eaexact.analysis.sweeps.grid import Family, Over, arranged
from eaexact.analysis.sweeps.identity import describe
from eaexact.analysis.sweeps.points import A, Sweep, answer_of
from eaexact.analysis.sweeps.results_file import SweepFile, heading_of
from eaexact.analysis.sweeps.running import run
from eaexact.chains.model import Model
from eaexact.chains.quantities import quantities
from eaexact.display.plots import FileName
from eaexact.driver.driver import Answer, Numbers
from eaexact.errors import InputError, UnknownWord, brief
from eaexact.files.model_file import keys_of_file
from eaexact.paths.user_function import UserFunction

QUESTIONS = quantities("time", "model", shape="number")
_KEYWORDS = ("save", "executor", "workers", "seconds", "digits", "float")


@overload
def sweep(
    model: Family | FileName,
    over: Over,
    question: str = "mean",
    *,
    save: FileName | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    seconds: float | None = None,
    **numbers: Unpack[Numbers],
) -> Sweep[Answer]: ...
@overload
def sweep(
    model: Family | FileName,
    over: Over,
    question: Callable[..., A],
    *,
    save: FileName | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    seconds: float | None = None,
    **numbers: Unpack[Numbers],
) -> Sweep[A]: ...
def sweep(
    model: Family | FileName,
    over: Over,
    question: str | Callable[..., Any] = "mean",
    *,
    save: FileName | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    seconds: float | None = None,
    **numbers: Unpack[Numbers],
) -> Sweep[Any]:
    """A question at every point of a grid, each in a process of its own.

    A point fails alone, with a warning. If all fail, the first one's error is raised.

    Args:
        model: A function of the parameters, a model with those symbols, a model file, or its keys.
        over: The values of each parameter, to be combined in every way; or a list of points.
        question: The name of a number, such as "variance"; or a function of the model, which is
            also given any `digits` or `float`.
        save: A file to which each finished point is added. Those already in it are reused.
        executor: Where the points run, such as a Dask client's `get_executor()`.
        workers: Without an executor, how many points run at once; by default one for each core.
        seconds: The time after which a point is given up.
        **numbers: `digits=D` or `float=True`; exact by default.

    >>> import eaexact as ea
    >>> ea.sweep({"algorithm": "bts", "classes": 3}, {"size": [3, 4]}).answers
    [Fraction(4, 3), Fraction(192, 103)]
    """
    family = keys_of_file(model) if isinstance(model, str | PathLike) else model
    if not (callable(family) or isinstance(family, Mapping | Model)):
        raise InputError(f"sweep needs a model, its keys or a function, not {brief(family)}")
    if not (callable(question) or (isinstance(question, str) and question in QUESTIONS)):
        raise UnknownWord("question", question, QUESTIONS)
    for keyword in numbers:
        if keyword not in _KEYWORDS:  # The numbers of a user's own arithmetic could not be saved.
            raise UnknownWord("keyword", keyword, _KEYWORDS)
    family, grid = arranged(family, over)
    file = None
    if save is not None:
        file = SweepFile(Path(save), heading_of(family, grid, describe(question), numbers))
    if callable(family):
        family = partial(_call_unchanged, UserFunction.of(family, "the sweep's model"))
    if callable(question):
        ask = partial(_call_unchanged, UserFunction.of(question, "the sweep's question"), **numbers)
    else:
        ask = partial(_ask_by_name, question, **numbers)
    found = run(family, grid, ask, file, executor, workers, seconds)
    failures = found.failures
    if len(failures) == len(found):
        answer_of(failures[0])
    if failures:
        message = f"{len(failures)} of {len(found)} points failed, first {failures[0].trouble}"
        warnings.warn(message, stacklevel=2)
    return replace(found, quantity=question) if isinstance(question, str) else found


def load_sweep(path: FileName) -> Sweep[Any]:
    """The points in a results file, in the order that they finished. Nothing in it is run.

    Args:
        path: A file that `sweep` or `eaexact sweep` saved.

    >>> import eaexact as ea, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = ea.sweep({"algorithm": "bts", "classes": 3}, {"size": [4]}, save=f"{folder}/saved")
    ...     ea.load_sweep(f"{folder}/saved")[4]
    Fraction(192, 103)
    """
    file = SweepFile(Path(path))
    found = Sweep(tuple(file.heading["parameters"]), tuple(file.points().values()))
    question = file.heading["question"]
    return replace(found, quantity=question) if isinstance(question, str) else found


def _call_unchanged(user: UserFunction, /, *args: Any, **named: Any) -> Any:
    """A saved formula may call this long after the sweep, so what the function reads must still
    be as it was. Unlike a step, it may draw or print."""
    user.check()
    return user.function(*args, **named)


def _ask_by_name(name: str, model: Model, **numbers: Unpack[Numbers]) -> Answer:
    return QUESTIONS[name].ask(model, **numbers)
