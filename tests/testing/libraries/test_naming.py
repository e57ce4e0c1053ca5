"""`identify` on several objectives and on real genes: DEAP's operators, and wrong ones."""

import random
from functools import partial

import pytest
from deap import tools

from eaexact.errors import InputError
from eaexact.testing import CrowdedTournament, Lexicase, assert_law, identify
from tests.testing.libraries.test_objectives import deap
from tests.testing.test_objectives import survival, tournament

OBJECTIVES = "selection on several objectives"


def test_deap_lexicase_minimises():
    variant = identify(deap(tools.selLexicase, weight=-1.0), OBJECTIVES, sizes=[4])
    assert (variant.reference, variant.options) == (Lexicase(), {"minimise": True})


def test_deap_survival():
    operator = deap(tools.selNSGA2)
    variant = identify(operator, OBJECTIVES, sizes=[4])
    assert variant.name.startswith("NSGA-II's survival")
    assert assert_law(operator, variant.reference, sizes=[4], **variant.options).grade == "exact"


def test_a_tournament_has_its_size_and_conventions():
    variant = identify(partial(tournament, scale=lambda low, high: 1), OBJECTIVES, sizes=[4])
    assert variant.reference == CrowdedTournament(2, scale="none")
    assert variant.name == "crowded tournament of 2 with replacement, gaps not scaled"


@pytest.mark.parametrize(
    "operator",
    [
        partial(survival, sign=-1),
        partial(tournament, objectives=slice(0)),
        lambda fitness, count: random.choices(range(len(fitness)), k=count),
    ],
)
def test_a_wrong_selection_has_no_name(operator):
    assert identify(operator, OBJECTIVES, sizes=[4]) is None


def test_too_few_members_are_refused():
    with pytest.raises(InputError, match="crowding does not show among 3"):
        identify(survival, OBJECTIVES, sizes=[3])
