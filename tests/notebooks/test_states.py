"""States show in words, and stay the counts that programs and files know."""

import json
import pickle
from fractions import Fraction

import pytest

import eaexact as ea
from eaexact.analysis.sweeps.identity import describe
from eaexact.claims import Refuted, claim, equal, less, same
from eaexact.models.populations import Population
from tests.commands import output

EA = ea.Plus(ea.OneMax(4), size=1)
EA_WORDS = "algorithm=plus problem=onemax bits=4 size=1"
THREE = EA.states()[1]


@pytest.mark.parametrize(
    ("model", "counts", "words"),
    [
        (EA, "0/0/0/1/0", "3 ones"),
        (EA, "0/1/0/0/0", "1 one"),
        (ea.Plus(ea.OneMax(2), size=3), "2/0/1", "{0 ones ×2, 2 ones}"),
        (ea.Plus(ea.BinVal(2), size=1), "0/1/0/0", "01"),
        (ea.Plus(ea.BinVal(2), size=3), "0/1/0/2", "{01, 11 ×2}"),
        (ea.Plus([1, 2, 3], size=1), "0/0/1", "type 2"),
        (ea.Plus(list(range(1, 10)), size=2), "0/1/0/0/0/0/0/0/1", "{type 1, type 8}"),
        (ea.BoltzmannTournament(size=4, classes=3), "2/1/1", "2/1/1"),
    ],
)
def test_words_and_counts_name_the_same_state(model, counts, words):
    state = model.label(model.locate(counts))
    assert (repr(state), str(state), f"{state}") == (words, counts, counts)
    assert {tuple(map(int, counts.split("/"))): "found"}[state] == "found"
    assert repr(pickle.loads(pickle.dumps(state))) == words
    assert all(model.locate(repr(each)) == model.locate(each) for each in model.states())


def test_words_are_read_as_people_type_them():
    model = ea.Plus(ea.OneMax(2), size=3)
    for typed in ("{2 ones,1 ones x 2}", " 1 one, 2  ones, 1 one", "{1 one*2, 2 ones}"):
        assert model.locate(typed) == model.locate("0/2/1")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("5 ones", "no state"),
        ("3", "'4 ones'"),
        (3, "'4 ones'"),
        ("", "no state"),
        ("3 ones ×2", "has 2 members"),
    ],
)
def test_other_words_are_refused(typed, cause):
    with pytest.raises(ea.InputError, match=cause):
        EA.successors(typed)


def test_a_result_is_indexed_by_what_it_shows():
    means = EA.hitting_time().means
    assert means["3 ones"] == means["0/0/0/1/0"] == means[THREE] == Fraction(256, 27)
    for absent in ("2 ones", "nonsense", 3):
        with pytest.raises(KeyError):
            EA.successors("3 ones")[absent]


def test_a_counterexample_is_in_words_and_is_reproduced_by_its_counts():
    @claim(over=dict(start=EA.states()))
    def arrives_at_once(start):
        less(EA.hitting_time().means[start], 1)

    result = arrives_at_once.check()
    assert result.scope.startswith("start=3 ones: ")
    assert json.dumps(result.counterexample) == '{"start": "0/0/0/1/0"}'


def test_a_claim_may_write_a_state_as_it_is_shown():
    same([THREE, THREE], ["3 ones", "0/0/0/1/0"])
    equal(EA.successors("3 ones"), {"4 ones": "27/256", "3 ones": "229/256"})
    equal(dict(EA.successors("3 ones")), {"4 ones": "27/256", "3 ones": "229/256"})
    with pytest.raises(Refuted):
        same(THREE, "2 ones")


def test_tables_have_words_and_files_have_counts():
    row = f"matrix {EA_WORDS} --from '3 ones' --to 0/0/0/0/1"
    assert "3 ones  4 ones  27/256" in output(row)
    assert "0/0/0/1/0,0/0/0/0/1,27/256" in output(f"{row} --csv")
    assert json.loads(output(f"{row} --json"))["from"] == "0/0/0/1/0"


def test_words_rename_no_saved_sweep():
    def starting_at(state):
        return lambda model: model.hitting_time().starting(state).mean

    assert describe(starting_at(THREE)) == describe(starting_at(Population(THREE)))
