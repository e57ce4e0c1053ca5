"""`identify`, which hands an operator to the search for its kind."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from eaexact.errors import InputError, UnknownWord, brief
from eaexact.testing.identifying import FAMILIES, family_variant
from eaexact.testing.intercept.runner import PATHS, Runner
from eaexact.testing.kinds.kind import Operator, read_sizes
from eaexact.testing.objective_variants import objective_variant
from eaexact.testing.outcomes import Grade
from eaexact.testing.real_variants import CROSSOVERS, MUTATIONS, real_variant
from eaexact.testing.reals.settings import Bounds
from eaexact.testing.variants import Variant

Search = Callable[..., Variant | None]  # It takes the operator, a runner and the sizes.

REAL_SEARCHES: dict[str, Search] = {  # These take the bounds too.
    "mutation of real genes": partial(real_variant, MUTATIONS),
    "crossover of real genes": partial(real_variant, CROSSOVERS),
}
SEARCHES: dict[str, Search] = {
    **{kind: partial(family_variant, kind) for kind in FAMILIES},
    "selection on several objectives": objective_variant,
    **REAL_SEARCHES,
}


def identify(
    operator: Operator,
    kind: str,
    *,
    sizes: Iterable[int] | None = None,
    accept: Grade | None = None,
    paths: int = PATHS,
    bounds: Bounds = None,
) -> Variant | None:
    """The known variant whose joint law the operator has on small inputs, or None.

    It knows the built-in references of each kind, with their settings. Rank weights are named for
    the most members that the operator takes. A tournament without replacement, a count of flips
    or a number of cuts can be told only if the largest size has room for it.

    On several objectives or real genes, a variant is named only if `assert_law` passes with it on
    the same `sizes`, and a name that rests on samples says so. Several objectives need four
    members. On real genes, one sigma, eta or alpha must hold for all genes, in double precision
    and without `rounded=True`.

    Args:
        operator: The code to name, which is called as by `assert_law`.
        kind: "selection", "mutation" or "crossover" (of bit strings), "permutation mutation",
            "permutation crossover", "selection on several objectives", "mutation of real genes"
            or "crossover of real genes".
        sizes: The numbers of members or genes. By default they go as far as in `assert_law`, or
            stop at an input with over 1,000 paths.
        accept: As for `assert_law`. Where it has to sample, the answer is the plainest variant
            that the samples allow, with its settings rounded, and so is no proof.
        paths: The most paths to walk on one input.
        bounds: On real genes, the pair (low, high) that the operator keeps to, or None.

    >>> import random
    >>> from eaexact.testing import identify
    >>> print(identify(lambda bits: [bit ^ (random.random() < 0.1) for bit in bits], "mutation"))
    bit flip at rate 1/10
    """
    if kind not in SEARCHES:
        raise UnknownWord("kind of operator", kind, SEARCHES)
    if not callable(operator):
        raise InputError(f"the operator must be a function, not {brief(operator)}")
    listed = None if sizes is None else sorted(read_sizes(sizes))
    if bounds is not None and kind not in REAL_SEARCHES:
        raise InputError("bounds applies to real genes only")
    options = {} if bounds is None else {"bounds": bounds}
    return SEARCHES[kind](operator, Runner(accept, paths), listed, **options)
