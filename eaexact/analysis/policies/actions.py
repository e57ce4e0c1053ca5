"""Actions: the models among which a policy chooses, put on one set of states.

Each model has its own smallest chain with the same hitting time. A policy may switch between those
chains only if all of them merge the same states. If they do not, it sees the models' own states.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

from eaexact.chains.chain import Chain
from eaexact.chains.lumping import Lumping
from eaexact.chains.model import Model
from eaexact.chains.passage import Clock
from eaexact.chains.protocol import MarkovChain
from eaexact.chains.views import View
from eaexact.errors import InputError, LimitError, brief
from eaexact.models.populations import PopulationModel
from eaexact.values.expressions import Numeric, sign
from eaexact.values.reading import about
from eaexact.values.substitution import substituted, symbols_in

Name: TypeAlias = Any  # Users call an action what they like: a number, a word, an operator.
Timing: TypeAlias = Mapping[str, Any]  # These are keywords of `hitting_time`.


class NotRational(LimitError):
    """The best policy cannot be had in rationals, though it may be in balls."""


@dataclass(frozen=True, eq=False)
class Action:
    """One choice. Its `model` takes it in every state, and `chain` is that model with the target
    that was asked for, on the states that the policy sees."""

    name: Name
    model: Model
    chain: MarkovChain
    clock: Clock

    @classmethod
    def of(cls, name: Name, model: object, timing: Timing) -> Action:
        if not isinstance(model, Model):
            raise InputError(f"the action {brief(name)} gives {brief(model)}, which is no model")
        time = model.hitting_time(**timing)
        return cls(name, model, time.model, time.clock)

    @property
    def symbols(self) -> frozenset[str]:
        return self.chain.symbols | symbols_in(self.clock)

    def reduced(self) -> Action:
        return replace(self, chain=self.clock.reduced(self.chain))


def action_at(name: Name, model: Model, given: Mapping[str, Numeric], timing: Timing) -> Action:
    """The action of a model with a value for its symbol."""
    with about(f"at {min(given)} = {brief(name)}"):
        action = Action.of(name, *substituted((model, timing), given))
    return replace(action, clock=substituted(action.clock, given))  # A cost may have been text.


def needs_values(names: frozenset[str]) -> InputError:
    return InputError(
        f"the best action depends on the value of {', '.join(sorted(names))}",
        "give each symbol a value, but for one that is named by over=",
    )


def underlying(chain: MarkovChain) -> MarkovChain:
    """The chain itself, whatever target it has been given."""
    return underlying(chain.base) if isinstance(chain, View) else chain


class _Kind(NamedTuple):
    """What a chain's states are. Chains of one kind mean the same by the same state."""

    words: str
    classes: Hashable = None

    @classmethod
    def of(cls, action: Action) -> _Kind:
        chain = underlying(action.chain)
        if isinstance(chain, PopulationModel):
            return cls(f"{chain.space} (size {chain.size}, {brief(chain.type_count)} types)")
        if isinstance(chain, Chain):
            return cls(f"the {len(chain.rows)} states of a matrix")
        return cls(chain.space, chain.partition if isinstance(chain, Lumping) else None)


def aligned(actions: Sequence[Action]) -> tuple[Action, ...]:
    """The actions on the smallest set of states that they share, or a refusal if there is none."""
    first = actions[0]
    kind = _Kind.of(first)
    for action in actions[1:]:
        both = f"the actions {brief(first.name)} and {brief(action.name)}"
        other = _Kind.of(action)
        if other.words != kind.words:
            raise InputError(
                f"{both} have different kinds of state: {kind.words}, and {other.words}",
                "give all models one size and one search space (with count_ones=False, if need be)",
            )
        if other != kind:
            raise InputError(f"{both} merge different states", "leave out .lump")
        if sign(action.clock.first - first.clock.first) != 0:
            raise InputError(f"{both} differ in the evaluations of their start")
    reduced = tuple(action.reduced() for action in actions)
    return reduced if len(set(map(_Kind.of, reduced))) == 1 else tuple(actions)
