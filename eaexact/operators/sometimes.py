"""A mutation that each member undergoes only with some chance, as in DEAP's `varAnd`."""

from __future__ import annotations

from dataclasses import dataclass

from eaexact.arithmetic.protocol import Arithmetic
from eaexact.errors import InputError, brief
from eaexact.operators.mutation import Mutation, MutationMatrix
from eaexact.operators.parts import Chances, exactly, set_fields
from eaexact.operators.spaces import Types
from eaexact.operators.supplied import dependable
from eaexact.paths.rng import Rng
from eaexact.probability.law import Law, coin
from eaexact.values.expressions import Numeric
from eaexact.values.reading import read_probability


@dataclass(frozen=True)
class Sometimes(Mutation):
    """With probability `chance` a member is mutated, and otherwise it stays as it is.

    Args:
        mutation: What a member undergoes if it is mutated.
        chance: The probability of that.

    >>> import eaexact as ea
    >>> from eaexact.testing import Sometimes
    >>> lazy = Sometimes(ea.OneBit(), "1/4")
    >>> ea.Plus(ea.OneMax(1), size=1, mutation=lazy, start="zeros").hitting_time().mean
    Fraction(4, 1)
    """

    mutation: Mutation
    chance: Numeric

    def __post_init__(self) -> None:
        if not isinstance(self.mutation, Mutation) or isinstance(self.mutation, MutationMatrix):
            raise InputError(f"give a mutation such as BitFlip(), not {brief(self.mutation)}")
        chance = read_probability(self.chance, "chance")
        set_fields(self, mutation=dependable(self.mutation), chance=chance)

    @property
    def symmetries(self) -> tuple[str, ...]:  # type: ignore[override]
        """Leaving a member as it is has every symmetry, so those of the mutation hold."""
        return tuple(self.mutation.symmetries)

    @property
    def least_bits(self) -> int:  # type: ignore[override]
        """The shortest string that the mutation works on."""
        return self.mutation.least_bits

    def law(self, parent: int, bits: int) -> Chances[int]:
        mutants = exactly(self.mutation.law(parent, bits))
        return [(parent, 1 - self.chance), *((mutant, self.chance * p) for mutant, p in mutants)]

    def draw(self, parent: int, bits: int, rng: Rng) -> int:
        return self.mutation.draw(parent, bits, rng) if rng.coin(self.chance) else parent

    def type_law(self, ar: Arithmetic, types: Types, kind: int) -> Law:
        mutants = self.mutation.type_law(ar, types, kind)
        return coin(ar, self.chance).then(lambda on: mutants if on else Law.certain(ar, kind))

    def width(self, types: Types) -> int:
        return min(types.count, self.mutation.width(types) + 1)
