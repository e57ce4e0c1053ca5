"""The words around a table: what was asked of which chain, and how far the numbers hold."""

from eaexact.arithmetic.nested import Nested
from eaexact.chains.model import Model
from eaexact.display.cells import arithmetic_of, domain_notes
from eaexact.errors import brief
from eaexact.models.simulation import Simulation
from eaexact.values.expressions import text

MAX_LISTED_TYPES = 8


def target_of(model: Model) -> str:
    """The target, as a clause that can follow "until"."""
    remaining = getattr(model, "remaining", None)
    share = getattr(model, "share", None)
    fitness = getattr(model, "target_fitness", None)
    if remaining is not None:
        one, many = ("class", "classes") if hasattr(model, "classes") else ("type", "types")
        return f"one {one} is left" if remaining == 1 else f"at most {remaining} {many} are left"
    if share is not None:
        return f"one type has a share of {brief(text(share))}"
    if fitness is not None:
        return f"a member has fitness {brief(text(fitness))} or more"
    return "an optimum appears" if hasattr(model, "problem") else "a target state is reached"


def types_of(model: Model) -> list[str]:
    """A note on how the states of a population are written, if they are."""
    names = model.type_names()
    if len(names) > MAX_LISTED_TYPES:
        names = [*names[:3], "...", names[-1]]
    return [f"A state counts the members of each type: {'/'.join(names)}."] if names else []


def runs_of(simulation: Simulation) -> str:
    return f"Simulated: {simulation.runs:,} runs of the algorithm, with --seed {simulation.seed}."


def provenance(answers: Nested, space: str) -> dict[str, str]:
    """The entries with which a JSON answer begins."""
    return {"arithmetic": arithmetic_of(answers), "space": space}


def notes_on(answers: Nested, space: str) -> list[str]:
    """The same for a reader, with the domain of any formula."""
    domains = domain_notes(answers)
    states = "the chain's own states" if space == "states" else space
    return [*domains, f"Arithmetic: {arithmetic_of(answers)}. State space: {states}."]
