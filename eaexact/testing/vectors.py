"""Test vectors for implementations in any language: inputs with their exact laws, and answers.

A model's vectors have version 1, and those of any other reference version 2, which adds kinds of
outcome and alternative laws. Users' observations name cases by number. So the inputs of a model's
part may not change, and further ones go after them. `vector_files` reads both versions back.
"""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from pathlib import Path
from typing import Any

from eaexact.arithmetic.answers import Ball
from eaexact.chains.model import Model
from eaexact.chains.quantities import QUANTITIES, quantities
from eaexact.display.writing import check_writable, write_file
from eaexact.errors import InputError, LimitError
from eaexact.files.json_answers import with_floats
from eaexact.files.model_file import MAX_BYTES
from eaexact.formulas.formula import Formula
from eaexact.models.evolutionary import EvolutionaryAlgorithm
from eaexact.operators.mutation import BitFlip, MutationMatrix
from eaexact.operators.selection import Rank
from eaexact.probability.multisets import how_many
from eaexact.testing.failures import as_typed
from eaexact.testing.kinds.bit_strings import default_lengths
from eaexact.testing.kinds.generations import MAX_LISTED, Generations
from eaexact.testing.kinds.kind import IRRATIONAL_DIGITS, AnyKind, Input, cases_for, kind_for
from eaexact.testing.kinds.selections import Selections
from eaexact.testing.kinds.steps import Steps
from eaexact.testing.sampling import distribution
from eaexact.testing.vector_cases import Entry, entry_of, form_of

Sizes = Iterable[int] | None

FORMAT = "eaexact-vectors"
MODEL_VERSION = 1
REFERENCE_VERSION = 2
SUCCESS_TIMES = (0, 1, 2, 5, 10)
MAX_BITS = 6  # A model's operator gets no longer input by default, so that its law stays short.
HORIZONS = (10, 30, 100, 300, 1000)  # These are tried in turn, until most runs have ended.
MOST_RUNS = 0.99


def _entries(kind: AnyKind, cases: Iterable[Any]) -> Iterator[Entry]:
    for case in cases:
        form_of(kind, case)  # A kind that cannot be written at all says so first.
        if kind.outcome_count(case) > MAX_LISTED:
            raise LimitError(
                f"{kind.describe(case):.120} has more than {MAX_LISTED:,} outcomes",
                "use a smaller input",
            )
        if entry := entry_of(kind, case):
            yield entry


def _default_cases(kind: AnyKind, sizes: Sequence[int] | None = None) -> list[Any]:
    return list(dict.fromkeys(map(kind.read, kind.inputs(sizes))))


def _selection(model: Model, _: Sizes) -> Iterator[Entry]:
    if not isinstance(model, EvolutionaryAlgorithm):
        return
    sizes = None if isinstance(model.selection, Rank) else (2, 3, 4)  # Its weights fix the size.
    for count in (1, 2):
        kind = Selections(model.selection, count)
        for case in _default_cases(kind, sizes):
            fitness, _ = case
            if kind.outcome_count(case) <= MAX_LISTED and float not in map(type, fitness):
                yield from _entries(kind, [case])


def _on_bits(operator: Any, bits: int, sizes: Sizes) -> Iterator[Entry]:
    """The model's own length comes first. Other lengths follow, since on few bits a wrong
    operator may have the right law."""
    kind = kind_for(operator)
    if sizes is not None:
        return _entries(kind, cases_for(kind, None, sizes))
    own = max(min(bits, MAX_BITS), operator.least_bits)
    return _entries(kind, _default_cases(kind, [own, *default_lengths(operator.least_bits)]))


def _mutation(model: Model, sizes: Sizes) -> Iterator[Entry]:
    if not isinstance(model, EvolutionaryAlgorithm):
        return
    mutation = model.mutation
    if isinstance(mutation, MutationMatrix):
        kind = kind_for(mutation)
        yield from _entries(kind, _default_cases(kind))
    elif model.problem.bits:
        if isinstance(mutation, BitFlip):  # A rate of 1/length is that of the model's length.
            mutation = BitFlip(mutation.rate_for(model.problem.bits))
        yield from _on_bits(mutation, model.problem.bits, sizes)


def _crossover(model: Model, sizes: Sizes) -> Iterator[Entry]:
    if isinstance(model, EvolutionaryAlgorithm) and model.crossover and model.problem.bits:
        yield from _on_bits(model.crossover, model.problem.bits, sizes)


def _generation(model: Model, _: Sizes) -> Iterator[Entry]:
    kind = kind_for(model)
    if not isinstance(kind, Generations):  # Version 1 has no case in the target.
        steps = Steps(model)
        return _entries(steps, (s for s in _default_cases(steps) if not steps.is_target(s)))
    if how_many(kind.reference.type_count, kind.reference.size) > MAX_LISTED:
        raise LimitError(f"a generation can have more than {MAX_LISTED:,} outcomes")
    return _entries(kind, _default_cases(kind))


def _run(model: Model, _: Sizes) -> Iterator[Entry]:
    """The law of the time, up to when most runs have ended. All later times are one outcome."""
    time = model.hitting_time()
    for horizon in HORIZONS:
        chances = distribution(time, "pmf", range(horizon + 1))
        ended = enumerate(accumulate(map(float, chances)))
        enough = next((t for t, mass in ended if mass >= MOST_RUNS), None)
        if enough is not None:
            horizon = enough
            break
    law = {str(t): chance for t, chance in enumerate(chances[: horizon + 1])}
    law[f">{horizon}"] = distribution(time, "survival", [horizon])[0]
    # A Decimal is a midpoint with 15 certified digits, so a relative radius of 1e-14 is safe.
    possible = {
        outcome: Ball(p, p / 10**14, 13) if isinstance(p, Decimal) else float(p)
        for outcome, p in law.items()
        if p
    }
    form = {"operator": "run", "input": {"horizon": horizon}, "outcome": "time", "ordered": True}
    yield form | {"law": with_floats(possible)}


_CASES: dict[str, Callable[[Model, Sizes], Iterator[Entry]]] = {
    "selection": _selection,
    "mutation": _mutation,
    "crossover": _crossover,
    "generation": _generation,
    "run": _run,
}
PARTS = (*_CASES, "answers")


def _numbered(entries: Iterable[Entry]) -> list[Entry]:
    """An id is the last word of the operator and a number, such as "crossover-3"."""
    numbered = enumerate(entries, 1)
    return [{"id": f"{entry['operator'].split()[-1]}-{n}", **entry} for n, entry in numbered]


def answers_of(model: Model, **arithmetic: Any) -> list[Entry]:
    """The model's own answers. An exact one that is irrational is written as a ball."""
    time = model.hitting_time(**arithmetic)
    rows = quantities("time", "model", shape="number").values()
    found = {f"time-{row.name}": row.of_time(time) for row in rows if row.in_vectors}
    successes = QUANTITIES["cdf"].of_time(time, SUCCESS_TIMES)
    found |= {f"success-{t}": chance for t, chance in zip(SUCCESS_TIMES, successes, strict=True)}
    for name, value in found.items():
        if isinstance(value, Formula):
            found[name] = value.at(digits=IRRATIONAL_DIGITS)
    return [{"id": name, "value": with_floats(value)} for name, value in found.items()]


def model_vectors(
    model: Model,
    wanted: Sequence[str],
    sizes: Sizes,
    answers: Callable[[], list[Entry]],
    warn: Callable[[str], None],
) -> Entry:
    """The `wanted` parts or, if none is named, all that are not too large."""
    if model.symbols:
        raise InputError("test vectors hold numbers", f"give {min(model.symbols)} a value")
    sizes = sizes and list(sizes)
    found: Entry = {"cases": [], "answers": []}
    for part in wanted or PARTS:
        try:
            if part == "answers":
                found[part] = answers()
                continue
            cases = _numbered(_CASES[part](model, sizes))
            if wanted and not cases:
                raise InputError(f"this model has no {part}")
            found["cases"] += cases
        except LimitError as refusal:
            if wanted:
                raise
            warn(f"leaving out {part}, since {refusal}")
    if not any(found.values()):
        raise LimitError("every part of this model is too large", "use a smaller one")
    return found


def _with_counts(kind: Selections, cases: list[Any]) -> list[Any]:
    """One pick, then two, which show a dependence. Where picks exclude one another, also all the
    members but one."""
    found = list(cases)
    for fitness, _ in cases:
        counts = {2} if kind.independent else {2, len(fitness) - 1}
        more = [(fitness, count) for count in sorted(counts) if 1 < count <= len(fitness)]
        found += [case for case in more if kind.outcome_count(case) <= MAX_LISTED]
    return found


def head_for(reference: object) -> Entry:
    """The first entries of a file whose reference is given as an object, and not by keys."""
    return {"version": REFERENCE_VERSION, "reference": as_typed(reference)}


def reference_vectors(
    reference: object, inputs: Iterable[Input] | None, sizes: Sizes, **options: object
) -> Entry:
    """The whole file for one operator, with the inputs on which `assert_law` would try it."""
    kind = kind_for(reference, **options)
    cases = cases_for(kind, inputs, sizes)
    if isinstance(kind, Selections) and not kind.count:
        cases = _with_counts(kind, cases)
    entries = _numbered(_entries(kind, cases))
    if not entries:
        raise InputError(f"{as_typed(reference)} has no single law on any of these inputs")
    return head_for(reference) | {"cases": entries, "answers": []}


def file_text(vectors: Entry) -> str:
    """JSON, with a line for each entry of the head, and for each case and answer."""
    lines = []
    for key, value in {"format": FORMAT, **vectors}.items():
        if key in ("cases", "answers"):
            rows = ",".join(f"\n    {json.dumps(entry)}" for entry in value)
            lines.append(f'"{key}": [{rows}\n  ]')
        else:
            lines.append(f'"{key}": {json.dumps(value)}')
    text = "{\n  " + ",\n  ".join(lines) + "\n}"
    if len(text) >= MAX_BYTES:
        raise LimitError(
            f"the vectors would pass the {MAX_BYTES // 10**6} MB that check reads",
            "use a smaller model, or fewer parts or inputs",
        )
    return text


def write_vectors(
    reference: object,
    path: str | Path,
    inputs: Iterable[Input] | None = None,
    *,
    sizes: Sizes = None,
    **options: object,
) -> None:
    """Write inputs with their exact laws as JSON, to test a program in another language.

    Args:
        reference: Any reference of `assert_law` whose outcomes can be listed. A model gives its
            operators, its generation, its run and its answers, with a warning for each part that
            is too large.
        path: The file to write.
        inputs: As for `assert_law`. One on which the reference has no law is left out.
        sizes: The lengths of the default inputs; for a model, of its mutation's and crossover's.
        **options: A selection's `count`, `minimise` and `ordered`, as for `assert_law`.

    >>> import json, pathlib, tempfile
    >>> import eaexact as ea
    >>> from eaexact.testing import write_vectors
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "vectors.json")
    ...     write_vectors(ea.TwoPoint(), path, sizes=[4])
    ...     print(*json.loads(path.read_text())["cases"][0]["law"], sep=", ")
    0010 1101, 0100 1011, 0110 1001
    """
    check_writable(path)
    if not isinstance(reference, Model):
        vectors = reference_vectors(reference, inputs, sizes, **options)
    elif inputs is not None or options:
        raise InputError("a model's vectors take sizes, but no inputs or other options")
    else:
        parts = model_vectors(reference, (), sizes, lambda: answers_of(reference), warnings.warn)
        vectors = head_for(reference) | parts
    write_file(path, file_text(vectors) + "\n")
