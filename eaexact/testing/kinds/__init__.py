"""The kinds of operator that `assert_law` can test, one to a module. See `kind.Kind` to add one."""

# Importing a module enters its kinds.
from eaexact.testing.kinds import (
    crossovers,
    functions,
    generations,
    mutations,
    objectives,
    orders,
    selections,
    steps,
)

__all__ = [
    "crossovers",
    "functions",
    "generations",
    "mutations",
    "objectives",
    "orders",
    "selections",
    "steps",
]
