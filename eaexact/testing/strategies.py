"""Hypothesis strategies for small inputs, rich in ties, zeros and odd sizes.

Each shrinks towards the smallest and plainest: few members, zeros, no crossover. The
operators are the built-in ones, the variants of `eaexact.testing` that a model can use, and plain
subclasses such as users write. `also` adds your own, as objects or as strategies.
"""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from eaexact.errors import InputError, brief
from eaexact.models.evolutionary import EvolutionaryAlgorithm
from eaexact.models.genetic import GeneticAlgorithm
from eaexact.models.populations import PopulationModel
from eaexact.models.survivors import Comma, Plus, SteadyState
from eaexact.operators import problems as named
from eaexact.operators.crossover import (
    CROSSOVERS,
    BiasedUniform,
    Crossover,
    Cuts,
    OnePoint,
    TwoPoint,
    UniformCrossover,
)
from eaexact.operators.heavy_tailed import HeavyTailed
from eaexact.operators.mutation import MUTATIONS, BitFlip, FlipExactly, Mutation, NoMutation, OneBit
from eaexact.operators.selection import (
    SELECTIONS,
    Proportional,
    Rank,
    Selection,
    Tournament,
    Uniform,
)
from eaexact.operators.sometimes import Sometimes
from eaexact.operators.vocabulary import Vocabulary
from eaexact.testing import examples
from eaexact.testing.references import ENTRANTS, LinearRank, TournamentVariant
from eaexact.values.reading import read_integer

__all__ = [
    "bit_strings",
    "couples",
    "crossovers",
    "fitness_vectors",
    "models",
    "mutations",
    "populations",
    "problems",
    "rates",
    "selections",
]


def fitness_vectors(
    min_size: int = 2, max_size: int = 5, *, lowest: int = 0
) -> SearchStrategy[list[int]]:
    """Whole numbers, mostly close together, and now and then far apart.

    Args:
        min_size: The fewest members.
        max_size: The most members.
        lowest: The least fitness.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.fitness_vectors(lowest=-2))
    ... def test(fitness):
    ...     assert 2 <= len(fitness) <= 5 and min(fitness) >= -2
    >>> test()
    """
    near = st.integers(lowest, max(lowest, 0) + 2)
    far = near | st.integers(lowest, max(lowest, 0) + 1000)
    return st.one_of(
        [st.lists(values, min_size=min_size, max_size=max_size) for values in (near, far)]
    )


def bit_strings(min_bits: int = 1, max_bits: int = 5) -> SearchStrategy[list[int]]:
    """Lists of 0s and 1s.

    Args:
        min_bits: The least length.
        max_bits: The greatest length.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.bit_strings(3, 3))
    ... def test(bits):
    ...     assert len(bits) == 3 and set(bits) <= {0, 1}
    >>> test()
    """
    return st.lists(st.integers(0, 1), min_size=min_bits, max_size=max_bits)


@st.composite
def couples(draw: DrawFn, min_bits: int = 2, max_bits: int = 5) -> tuple[list[int], list[int]]:
    """Two parents of one length.

    Args:
        min_bits: The least length.
        max_bits: The greatest length.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.couples())
    ... def test(parents):
    ...     assert len(parents[0]) == len(parents[1])
    >>> test()
    """
    columns = st.sampled_from([(0, 1), (1, 0), (0, 0), (1, 1)])
    first, second = zip(*draw(st.lists(columns, min_size=min_bits, max_size=max_bits)), strict=True)
    return list(first), list(second)


def populations(model: PopulationModel) -> SearchStrategy[list[Any]]:
    """Lists of members, many with copies. A member is a list of bits or, without bits, a type.

    Args:
        model: It sets the size and the members.

    >>> import eaexact as ea
    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.populations(ea.Plus(ea.OneMax(3), size=2)))
    ... def test(population):
    ...     assert [len(member) for member in population] == [3, 3]
    >>> test()
    """
    bits = model.problem.bits if isinstance(model, EvolutionaryAlgorithm) else None
    members: Any = bit_strings(bits, bits) if bits else st.integers(0, model.type_count - 1)
    # Members are taken from a small pool, which is what makes copies common.
    pools = st.lists(members, min_size=1, max_size=2 * model.size).map(st.sampled_from)
    drawn = pools.flatmap(lambda pool: st.lists(pool, min_size=model.size, max_size=model.size))
    return drawn.map(lambda population: [list(m) if bits else m for m in population])


def rates() -> SearchStrategy[Fraction]:
    """Probabilities, the ends 0 and 1 among them.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.rates())
    ... def test(rate):
    ...     assert 0 <= rate <= 1
    >>> test()
    """
    return st.sampled_from(list(map(Fraction, ("1/2", "0", "1", "1/3", "3/4", "1/10", "1/1000"))))


def _own(also: Iterable[Any]) -> SearchStrategy[Any]:
    return st.one_of([one if isinstance(one, SearchStrategy) else st.just(one) for one in also])


def _others(vocabulary: Vocabulary, drawn: Collection[type], bits: int = 1) -> list[Any]:
    """The other built-in operators that need no setting, so that a new one is drawn at once."""
    plain = [
        entry.kind()
        for entry in vocabulary.values()
        if entry.kind not in drawn and not any(key.required for key in entry.keys)
    ]
    return [operator for operator in plain if getattr(operator, "least_bits", 1) <= bits]


def selections(size: int, *, also: Iterable[Any] = ()) -> SearchStrategy[Selection]:
    """Selections that a model can use.

    Args:
        size: The size of the population.
        also: Your own, as objects or as strategies.

    >>> import eaexact as ea
    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.selections(3))
    ... def test(selection):
    ...     assert isinstance(selection, ea.Selection)
    >>> test()
    """
    size = read_integer(size, "size", 1)
    weights = st.lists(st.integers(0, 3), min_size=size - 1, max_size=size - 1)
    ranks = st.builds(lambda lower, top: Rank((*lower, top)), weights, st.integers(1, 3))
    tournaments = st.builds(TournamentVariant, st.integers(1, 3), st.sampled_from(ENTRANTS[:2]))
    variants = tournaments | st.just(LinearRank())
    others = _others(SELECTIONS, (Uniform, Proportional, Tournament))
    return st.one_of(
        st.sampled_from([Uniform(), Proportional(), *others]),
        st.integers(1, 3).map(Tournament),
        ranks,
        variants.map(lambda variant: variant.for_models()),
        st.sampled_from([examples.Distinct(), examples.Fittest()]),
        _own(also),
    )


def mutations(bits: int = 1, *, also: Iterable[Any] = ()) -> SearchStrategy[Mutation]:
    """Mutations of bit strings.

    Args:
        bits: They work on strings of this length, and on longer ones.
        also: Your own, as objects or as strategies.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.mutations(3))
    ... def test(mutation):
    ...     assert mutation.least_bits <= 3
    >>> test()
    """
    bits = read_integer(bits, "bits", 1)
    others = _others(MUTATIONS, (BitFlip, OneBit, NoMutation), bits)
    return st.one_of(
        st.sampled_from([BitFlip(), OneBit(), NoMutation(), *others]),
        rates().map(BitFlip),
        st.integers(0, bits).map(FlipExactly),
        st.integers(1, 3).map(HeavyTailed) if bits >= HeavyTailed.least_bits else st.nothing(),
        st.just(examples.SetOne()) | rates().map(examples.FlipLast),
        rates().map(examples.OneOrAll),
        st.builds(Sometimes, st.sampled_from([BitFlip(), OneBit()]), rates()),
        _own(also).filter(lambda mutation: mutation.least_bits <= bits),
    )


def crossovers(bits: int = 3, *, also: Iterable[Any] = ()) -> SearchStrategy[Crossover]:
    """Crossovers of bit strings.

    Args:
        bits: They work on strings of this length, and on longer ones.
        also: Your own, as objects or as strategies.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.crossovers(3))
    ... def test(crossover):
    ...     assert crossover.least_bits <= 3
    >>> test()
    """
    bits = read_integer(bits, "bits", 1)
    textbook = (UniformCrossover, OnePoint, TwoPoint)
    kinds = [kind for kind in textbook if kind().least_bits <= bits]
    rate = st.just(1) | rates()
    flag = st.booleans()
    cuts = st.builds(Cuts, rate, points=st.integers(1, min(bits, 3)), start=flag, end=flag)
    return st.one_of(
        st.builds(lambda kind, rate: kind(rate), st.sampled_from(kinds), rate),
        st.builds(BiasedUniform, rate, swap=rates()),
        st.sampled_from([examples.AndOr(), *_others(CROSSOVERS, textbook, bits)]),
        (cuts | _own(also)).filter(lambda crossover: crossover.least_bits <= bits),
    )


def problems(bits: int) -> SearchStrategy[named.Problem]:
    """The named problems, tables of fitness, and two subclasses.

    Args:
        bits: The length of their strings.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.problems(2))
    ... def test(problem):
    ...     assert problem.bits == 2
    >>> test()
    """
    kinds: list[Any] = [named.OneMax, named.LeadingOnes, named.Needle, named.Trap, named.BinVal]
    return st.one_of(
        st.sampled_from([kind(bits) for kind in kinds]),
        st.builds(named.Jump, st.just(bits), st.integers(1, bits)),
        st.builds(named.Fitness, fitness_vectors(2**bits, 2**bits).map(tuple), st.just(bits)),
        st.sampled_from([examples.LastBitFalse(bits), examples.TwoMax(bits)]),
    )


@st.composite
def models(
    draw: DrawFn,
    max_size: int = 3,
    max_bits: int = 2,
    kinds: tuple[type, ...] = (GeneticAlgorithm, Plus, Comma, SteadyState),
    *,
    also: Sequence[Selection | Mutation | Crossover] = (),
) -> EvolutionaryAlgorithm:
    """Whole algorithms on bit strings, small enough by default to be solved at once.

    Args:
        max_size: The most members, and the most offspring.
        max_bits: The greatest length of a string.
        kinds: The classes of algorithm.
        also: Your own operators, as objects.

    >>> from hypothesis import given, settings
    >>> from eaexact.testing import strategies
    >>> @settings(max_examples=5, deadline=None)
    ... @given(strategies.models(max_size=2))
    ... def test(model):
    ...     assert sum(model.start_probabilities().values()) == 1
    >>> test()
    """

    def own(base: type) -> list[Any]:
        return [operator for operator in also if isinstance(operator, base)]

    if strays := [one for one in also if not isinstance(one, Selection | Mutation | Crossover)]:
        raise InputError(f"also holds {brief(strays[0])}", "a model takes operator objects here")
    kind = draw(st.sampled_from(kinds))
    size = draw(st.integers(1, max_size))
    bits = draw(st.integers(1, max_bits))
    settings: dict[str, Any] = {
        "selection": draw(selections(size, also=own(Selection))),
        "mutation": draw(mutations(bits, also=own(Mutation))),
    }
    offspring = size if kind is GeneticAlgorithm else 1
    if kind in (Plus, Comma):
        offspring = draw(st.integers(size if kind is Comma else 1, max_size))
        settings["offspring"] = offspring
    if kind is SteadyState:
        settings["replace"] = draw(st.sampled_from(["random", "worst"]))
    crossover = draw(st.none() | crossovers(bits, also=own(Crossover)))
    if crossover:
        most_children = 1 if offspring % 2 else 2  # Pairs cannot make up an odd number.
        settings |= {"crossover": crossover, "children": draw(st.integers(1, most_children))}
    return kind(draw(problems(bits)), size=size, **settings)
