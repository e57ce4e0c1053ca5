"""An exact reference for testing other people's operators.

`intercept` finds the law of unmodified code. `kinds` says how each kind of operator is called and
which laws are right, `comparing` and `statistics` judge, and `failures` explains. `vectors` and
`observations` do the same for code in other languages, and `reals` for real genes.

Hypothesis strategies are in `eaexact.testing.strategies`, which alone imports Hypothesis.
"""

from eaexact.operators.crossover import BiasedUniform, Cuts
from eaexact.operators.mutation import FlipExactly
from eaexact.operators.sometimes import Sometimes
from eaexact.testing.assertions import assert_exact, assert_law
from eaexact.testing.checking import VectorReport, check_vectors
from eaexact.testing.failures import LawError
from eaexact.testing.intercept.runner import Inexact, law_of, replay
from eaexact.testing.naming import identify
from eaexact.testing.objectives import CrowdedTournament, Lexicase, NSGA2Survival
from eaexact.testing.outcomes import GradedLaw, Raised
from eaexact.testing.permutation_checks import (
    assert_every_position_changes,
    assert_valid_permutations,
)
from eaexact.testing.permutations import CX, OX, PMX, Insertion, Inversion, Scramble, Swap
from eaexact.testing.reals.binomial import BinomialCrossover
from eaexact.testing.reals.references import SBX, Blend, Gaussian, Polynomial
from eaexact.testing.references import LinearRank, TournamentVariant, Truncation, Universal
from eaexact.testing.report import Report
from eaexact.testing.sampling import assert_hitting_time, assert_sampled
from eaexact.testing.statistics import samples_needed
from eaexact.testing.variants import Variant
from eaexact.testing.vectors import write_vectors

__all__ = [
    "BiasedUniform",
    "BinomialCrossover",
    "Blend",
    "CX",
    "CrowdedTournament",
    "Cuts",
    "FlipExactly",
    "Gaussian",
    "GradedLaw",
    "Inexact",
    "Insertion",
    "Inversion",
    "LawError",
    "Lexicase",
    "LinearRank",
    "NSGA2Survival",
    "OX",
    "PMX",
    "Polynomial",
    "Raised",
    "Report",
    "SBX",
    "Scramble",
    "Sometimes",
    "Swap",
    "TournamentVariant",
    "Truncation",
    "Universal",
    "Variant",
    "VectorReport",
    "assert_every_position_changes",
    "assert_exact",
    "assert_hitting_time",
    "assert_law",
    "assert_sampled",
    "assert_valid_permutations",
    "check_vectors",
    "identify",
    "law_of",
    "replay",
    "samples_needed",
    "write_vectors",
]
