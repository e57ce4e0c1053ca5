"""Exact and symbolic Markov-chain analysis of evolutionary algorithms."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eaexact.arithmetic.answers import UNDECIDED, UNDEFINED, Ball, Undecided
from eaexact.arithmetic.formula import Formula
from eaexact.arithmetic.values import exp, log, symbol
from eaexact.budget import limits
from eaexact.chains.model import Model
from eaexact.chains.plain import Chain
from eaexact.errors import InputError, LimitError
from eaexact.laws.rng import Rng, Sampler
from eaexact.models.approximations import Approximation
from eaexact.models.boltzmann import BoltzmannTournament
from eaexact.models.files import load_model
from eaexact.models.ga import GeneticAlgorithm
from eaexact.models.infinite import InfinitePopulation
from eaexact.models.keys import from_keys
from eaexact.models.simulation import Estimate, simulate
from eaexact.models.survivors import Comma, Plus, SteadyState
from eaexact.models.tuples import OrderedTuples
from eaexact.operators.crossover import OnePoint, TwoPoint, UniformCrossover
from eaexact.operators.mutation import BitFlip, NoMutation, OneBit
from eaexact.operators.problems import (
    BinVal,
    Fitness,
    FitnessByOnes,
    Jump,
    LeadingOnes,
    Needle,
    OneMax,
    Trap,
)
from eaexact.operators.selection import Proportional, Rank, Tournament, Uniform

if TYPE_CHECKING:
    from eaexact.analysis.guess import guess
    from eaexact.analysis.optimize import optimize
    from eaexact.analysis.sweep import load_sweep, sweep

__all__ = [
    "Approximation",
    "Ball",
    "BinVal",
    "BitFlip",
    "BoltzmannTournament",
    "Chain",
    "Comma",
    "Estimate",
    "Fitness",
    "FitnessByOnes",
    "Formula",
    "GeneticAlgorithm",
    "InfinitePopulation",
    "InputError",
    "Jump",
    "LeadingOnes",
    "LimitError",
    "Model",
    "Needle",
    "NoMutation",
    "OneBit",
    "OneMax",
    "OnePoint",
    "OrderedTuples",
    "Plus",
    "Proportional",
    "Rank",
    "Rng",
    "Sampler",
    "SteadyState",
    "Tournament",
    "Trap",
    "TwoPoint",
    "UNDECIDED",
    "UNDEFINED",
    "Undecided",
    "Uniform",
    "UniformCrossover",
    "exp",
    "from_keys",
    "guess",
    "limits",
    "load_model",
    "load_sweep",
    "log",
    "optimize",
    "simulate",
    "sweep",
    "symbol",
]


def __getattr__(name: str) -> Any:
    """The analyses load on first use, since they would slow every small answer."""
    if name in ("guess", "optimize", "sweep", "load_sweep"):
        return getattr(import_module(f"eaexact.analysis.{name.removeprefix('load_')}"), name)
    raise AttributeError(f"module 'eaexact' has no attribute {name!r}")
