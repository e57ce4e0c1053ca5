"""`eaexact optimize --per-state`."""

from fractions import Fraction

import pytest

from tests.commands import document, output, run

PLUS = "optimize algorithm=plus size=1 bits=3"
RLS = f"{PLUS} problem=onemax mutation=flip-exactly"
EA = f"{PLUS} problem=leadingones"


@pytest.mark.parametrize(
    "over",
    [
        "--over flips=1..3",
        "--over flips=1..bits",
        "flips=2 --over flips=1,2,3",
        "flips=k --over k=1..3",
    ],
)
def test_whole_numbers(over):
    found = document(f"{RLS} {over} --per-state")
    assert found["mean"] == Fraction(19, 8)
    assert found["policy"] == {"1/0/0/0": 3, "0/1/0/0": 2, "0/0/1/0": 1}


@pytest.mark.parametrize(
    "over",
    [
        "mutation_rate=p",
        "mutation_rate=p --over p=0..1",
        "mutation_rate=p p=1/2 --over p=0..1",
        "--over mutation_rate=0..1",
        "--over mutation_rate=1/6..1:1/6",
    ],
)
def test_rates(over):
    found = document(f"{EA} {over} --per-state")
    assert (found["mean"], found["certified"]) == (Fraction(47, 8), True)
    assert list(map(Fraction, found["policy"].values())) == [1, Fraction(1, 2), Fraction(1, 3)]


def test_a_search_says_so(tmp_path):
    text = output(f"{EA} mutation_rate=p --float --plot {tmp_path / 'policy.png'} --per-state")
    assert "5.875" in text.splitlines()[3]
    assert "Not certified" in text
    assert (tmp_path / "policy.png").read_bytes().startswith(b"\x89PNG")


def test_words_and_evaluations():
    found = document(
        f"{PLUS} problem=onemax --over mutation=one-bit,none --evaluations --per-state"
    )
    assert found["mean"] == 1 + Fraction(7, 2)
    assert set(found["policy"].values()) == {"one-bit"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{RLS} --over flips=1..4", "at flips = 4"),
        (f"{RLS} --over flips", "needs its values"),
        (f"{RLS} --over flips=", "needs a key and its values"),
        (f"{RLS} flips=1 --over flps=1..3", "did you mean 'flips'"),
        (f"{RLS} flips=1 --over bits=3..4", "different kinds of state"),
        (f"{RLS} flips=1", "no symbol"),
        (f"{RLS} --over flips=1..3 --show variance", "minimizes the mean"),
        (f"{RLS} --over flips=1..3 --cost flips", "cannot depend on flips"),
        (f"{EA} mutation_rate=p --over offspring=1..2", "depends on the value of p"),
    ],
)
def test_bad_input(words, message):
    status, out, err = run(f"{words} --per-state")
    assert (status, out) == (2, "")
    assert message in err
