# The public API. `__init__.py` reads this file, and loads each name when it is first used.
from .analysis.guess import guess as guess
from .analysis.optimize import optimize as optimize
from .analysis.sweep import load_sweep as load_sweep, sweep as sweep
from .arithmetic.answers import (
    UNDECIDED as UNDECIDED,
    UNDEFINED as UNDEFINED,
    Ball as Ball,
    Undecided as Undecided,
)
from .arithmetic.formula import Formula as Formula
from .arithmetic.values import exp as exp, log as log, symbol as symbol
from .budget import limits as limits
from .chains.model import Model as Model
from .chains.plain import Chain as Chain
from .errors import InputError as InputError, LimitError as LimitError
from .laws.rng import Rng as Rng, Sampler as Sampler
from .models.approximations import Approximation as Approximation
from .models.boltzmann import BoltzmannTournament as BoltzmannTournament
from .models.files import load_model as load_model
from .models.ga import GeneticAlgorithm as GeneticAlgorithm
from .models.infinite import InfinitePopulation as InfinitePopulation
from .models.keys import from_keys as from_keys
from .models.simulation import Estimate as Estimate, simulate as simulate
from .models.survivors import Comma as Comma, Plus as Plus, SteadyState as SteadyState
from .models.tuples import OrderedTuples as OrderedTuples
from .operators.crossover import (
    OnePoint as OnePoint,
    TwoPoint as TwoPoint,
    UniformCrossover as UniformCrossover,
)
from .operators.mutation import BitFlip as BitFlip, NoMutation as NoMutation, OneBit as OneBit
from .operators.problems import (
    BinVal as BinVal,
    Fitness as Fitness,
    FitnessByOnes as FitnessByOnes,
    Jump as Jump,
    LeadingOnes as LeadingOnes,
    Needle as Needle,
    OneMax as OneMax,
    Trap as Trap,
)
from .operators.selection import (
    Proportional as Proportional,
    Rank as Rank,
    Tournament as Tournament,
    Uniform as Uniform,
)
