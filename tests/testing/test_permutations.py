"""The references for permutations: their laws, their conventions, and planted faults."""

import random
from fractions import Fraction as F
from itertools import permutations, product

import pytest

import eaexact as ea
from eaexact.testing import (
    CX,
    OX,
    PMX,
    Inexact,
    Insertion,
    Inversion,
    LawError,
    Scramble,
    Swap,
    assert_every_position_changes,
    assert_law,
    assert_valid_permutations,
    identify,
)
from eaexact.testing.kinds.kind import kind_for


def digits(text):
    return [int(digit) for digit in text]


def law_on(reference, *parents):
    """The textbook's law, with its outcomes as text."""

    def text(outcome):
        return (
            " ".join(map(text, outcome))
            if type(outcome[0]) is tuple
            else "".join(map(str, outcome))
        )

    law = next(kind_for(reference).laws(tuple(tuple(digits(parent)) for parent in parents)))
    return {text(outcome): chance for outcome, chance in law.items()}


def each(chance, *outcomes):
    return dict.fromkeys(outcomes, F(chance))


@pytest.mark.parametrize(
    ("reference", "parents", "law"),
    [
        (Inversion(), "0123", each("1/6", "1023", "2103", "3210", "0213", "0321", "0132")),
        (Swap(), "0123", each("1/6", "1023", "2103", "3120", "0213", "0321", "0132")),
        (Swap("independent"), "012", each("2/9", "102", "210", "021") | each("1/3", "012")),
        (Swap("adjacent", rate="1/2"), "012", each("1/4", "102", "021") | each("1/2", "012")),
        (Insertion(), "012", each("1/3", "102", "021") | each("1/6", "120", "201")),
        (
            Scramble(),
            "012",
            each("7/18", "012") | each("2/9", "102", "021") | each("1/18", "120", "201", "210"),
        ),
        (Inversion("one or more"), "01", {"01": F(2, 3), "10": F(1, 3)}),
        (Inversion("independent ends"), "01", each("1/2", "01", "10")),
        (Inversion("independent cuts"), "01", {"01": F(7, 9), "10": F(2, 9)}),
        (Inversion("inner cuts"), "0123", {"0123": F(2, 3), "0213": F(1, 3)}),
        (
            PMX(),
            "0123 2031",
            each("1/2", "2031 0123") | each("1/6", "2013 0132", "1032 3120", "0231 1023"),
        ),
        (
            OX(),
            "0123 2031",
            each("1/2", "2031 0123") | each("1/6", "2031 0132", "2031 3120", "0231 0123"),
        ),
        (CX(), "012345 103254", {"013245 102354": 1}),
        (CX(), "012 021", {"021 012": 1}),
        (CX("all but the first"), "012345 103254", {"013254 102345": 1}),
        (CX("all but one"), "012 021", {"021 012": F(1, 3), "012 021": F(2, 3)}),
        (CX("each by a coin"), "012 021", each("1/2", "021 012", "012 021")),
    ],
)
def test_laws(reference, parents, law):
    assert law_on(reference, *parents.split()) == law


def variants(*makers):
    return [make(*words) for make in makers for words in product(*make.conventions.values())]


MUTATIONS = variants(Swap, Insertion, Inversion, Scramble)
CROSSOVERS = variants(PMX, OX, CX)


def test_every_reference_gives_permutations_even_of_one_gene():
    for order in ["0", *map("".join, permutations("012"))]:
        laws = [law_on(reference, order) for reference in MUTATIONS]
        laws += [law_on(reference, "012"[: len(order)], order) for reference in CROSSOVERS]
        children = {child for law in laws for outcome in law for child in outcome.split()}
        assert all(sorted(child) == sorted(order) for child in children)


@pytest.mark.parametrize("references", [MUTATIONS, CROSSOVERS])
def test_the_default_inputs_tell_all_conventions_apart(references):
    """That holds in any order of the children, and if only one is kept."""
    laws = []
    for kind in map(kind_for, references):
        laws.append([list(kind.laws(kind.read(given))) for given in kind.inputs([4, 5])])
    for one, other in permutations(laws, 2):
        for convention in range(len(one[0])):
            pairs = zip(one, other, strict=True)
            assert any(mine[convention] not in theirs for mine, theirs in pairs)


def order_crossover(first, second, ends=None):
    start, last = ends or sorted(random.sample(range(len(first)), 2))
    kept = first[start : last + 1]
    rest = [gene for gene in second[last + 1 :] + second[: last + 1] if gene not in kept]
    room = len(first) - last - 1
    return rest[room:] + kept + rest[:room]


def both_children(first, second):
    ends = sorted(random.sample(range(len(first)), 2))
    return order_crossover(first, second, ends), order_crossover(second, first, ends)


def test_one_child_or_two_in_either_order():
    assert_law(order_crossover, OX())
    assert_law(both_children, OX())
    assert_law(lambda *parents: random.sample(both_children(*parents), 2), OX(), sizes=[4])
    assert_law(lambda *pair: both_children(*pair) if random.random() < 0.9 else pair, OX(rate=0.9))


@pytest.mark.parametrize(
    "operator",
    [
        lambda a, b: (order_crossover(a, b), order_crossover(b, a)),  # Each has its own segment.
        lambda a, b: [order_crossover(a, b)] * 2,
        lambda a, b: min(both_children(a, b)),
        lambda a, b: order_crossover(sorted(a), b),
    ],
)
def test_wrong_children(operator):
    with pytest.raises(LawError):
        assert_law(operator, OX())


def cycle_crossover(choose):
    def operator(first, second):
        cycles = []
        for place in range(len(first)):
            cycle = []
            while not any(place in other for other in [*cycles, cycle]):
                cycle.append(place)
                place = first.index(second[place])
            cycles += [cycle] if cycle else []
        for cycle in choose(cycles):
            for place in cycle:
                first[place], second[place] = second[place], first[place]

    return operator


def pmx_of_three_steps(first, second):
    start, stop = sorted(random.sample(range(1, len(first)), 2))
    displaced = dict(zip(second[start:stop], first[start:stop], strict=True))
    for _ in range(3):
        first = [displaced.get(gene, gene) for gene in first]
    return first[:start] + second[start:stop] + first[stop:]


def exchanges_inner_ends(order):
    start, stop = sorted(random.sample(range(1, len(order)), 2))
    order[start], order[stop - 1] = order[stop - 1], order[start]


@pytest.mark.parametrize(
    ("operator", "reference"),
    [
        (cycle_crossover(lambda cycles: cycles[1:2]), CX()),
        (cycle_crossover(lambda cycles: [cycle for cycle in cycles if cycle[1:]][1::2]), CX()),
        (cycle_crossover(lambda cycles: sorted(cycles, key=max)[1::2]), CX()),
        (cycle_crossover(lambda cycles: sorted(cycles, key=len)[1::2]), CX()),
        (cycle_crossover(lambda cycles: cycles[1:3]), CX("all but the first")),
        (pmx_of_three_steps, PMX("inner cuts")),
        (exchanges_inner_ends, Inversion("inner cuts")),
    ],
)
def test_faults_that_need_long_segments_or_many_cycles(operator, reference):
    with pytest.raises(LawError) as caught:
        assert_law(operator, reference, may_raise=ValueError)
    assert "It follows" not in str(caught.value)
    assert identify(operator, kind_for(reference).name) is None


def test_a_coin_for_each_cycle_is_no_rate():
    operator = cycle_crossover(lambda cycles: [c for c in cycles if random.random() < 0.5])
    assert identify(operator, "permutation crossover").reference == CX("each by a coin")


def swap(order):
    i, j = random.sample(range(len(order)), 2)
    order[i], order[j] = order[j], order[i]


def test_genes_mistaken_for_places():
    def confused(order):
        i, j = random.sample(range(len(order)), 2)
        order[i], order[j] = j, i

    with pytest.raises(LawError, match=r"Swap\(\) on the parent \[1, 0\]"):
        assert_law(confused, Swap())


def test_a_right_copy_does_not_excuse_a_damaged_parent():
    def careless(order):
        swap(order)
        return list(order)

    with pytest.raises(LawError, match="DamagedParent"):
        assert_law(careless, Swap())


def test_genes_may_be_names():
    assert_law(swap, Swap(), [["Oslo", "Rome", "Bern"]])
    assert_law(order_crossover, OX(), [(["a", "bc", "d"], ["d", "a", "bc"])])


def test_a_failure_names_the_convention():
    def sometimes(order):
        if random.random() < 0.3:
            start, stop = sorted(random.sample(range(len(order) + 1), 2))
            order[start:stop] = reversed(order[start:stop])

    with pytest.raises(LawError) as caught:
        assert_law(sometimes, Inversion())
    assert "inversion on a segment of one gene or more, at rate 3/10" in str(caught.value)
    assert 'Inversion(rate="3/10", segments="one or more")' in str(caught.value)


def test_a_failure_names_a_position_that_never_changes():
    def spares_the_first(order):
        return order[:1] + random.sample(order[1:], len(order) - 1)

    with pytest.raises(LawError, match="It never changes position 0,"):
        assert_law(spares_the_first, Swap(), sizes=[3])


def test_identify():
    assert identify(swap, "permutation mutation").reference == Swap()
    assert identify(order_crossover, "permutation crossover").reference == OX()
    assert identify(list, "permutation mutation").name == "no mutation"
    assert identify(list.reverse, "permutation mutation") is None
    assert identify(lambda order: [], "permutation mutation") is None


def test_an_invalid_child_is_replayed():
    def rarely_one_point(first, second):
        cut = 1 if random.random() < 1e-9 else 0
        return first[:cut] + second[cut:]

    with pytest.raises(LawError, match="each child must have each gene once") as caught:
        assert_valid_permutations(rarely_one_point)
    assert len(caught.value.case[0]) == 2
    assert len(set(caught.value.replay()[0])) == 1


@pytest.mark.parametrize("check", [assert_valid_permutations, assert_every_position_changes])
@pytest.mark.parametrize(
    "operator",
    [
        lambda order: order[1:],
        lambda order: order + order[:1],
        lambda order: [gene + 1 for gene in order],
        lambda order: (order[::-1], order),
        lambda order: order[9],
        lambda first, second: (second, first[:1] * len(first)),
    ],
)
def test_what_is_no_permutation(check, operator):
    with pytest.raises(LawError):
        check(operator)


def test_every_position_changes():
    def spares_the_middle(order):
        order[0], order[-1] = order[-1], order[0]

    assert_every_position_changes(swap)
    assert_every_position_changes(lambda a, b: both_children(a, b)[::-1])
    assert_every_position_changes(random.shuffle, sizes=[1])
    with pytest.raises(LawError, match=r"\[0, 1, 2\] \(exact\): it never changes position 1,"):
        assert_every_position_changes(spares_the_middle)
    with pytest.raises(LawError, match="never changes positions 0, 1"):
        assert_every_position_changes(lambda first, second: (first, second))


def test_samples_can_show_a_change_but_not_rule_one_out():
    def by_keys(order):
        return sorted(order, key=lambda _: random.random())

    settings = {"sizes": [20], "accept": "sampled", "samples": 200}
    assert 0.02 < assert_every_position_changes(by_keys, **settings).detectable < 0.03
    with pytest.raises(Inexact, match="no change was seen in position 0"):
        assert_every_position_changes(lambda order: order[:1] + by_keys(order[1:]), **settings)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Inversion("any"), "two or more"),
        (lambda: Swap(rate=2), "between 0 and 1"),
        (lambda: assert_law(swap, Swap(rate="p")), "give p a value"),
        (lambda: assert_law(swap, Swap(), [[0, 0]]), "distinct"),
        (lambda: assert_law(swap, PMX()), r"operator\(first, second\)"),
        (lambda: assert_law(both_children, OX(), [([0, 1], [1, 2])]), "the same genes"),
        (lambda: assert_law(swap, Scramble(), sizes=[9]), "too many outcomes"),
        (lambda: assert_law(len, Swap()), "a list of genes"),
        (lambda: assert_valid_permutations(lambda: 0), r"operator\(order\)"),
        (lambda: assert_valid_permutations(lambda *p: p[0][:1] + p[-1][1:]), "any number of"),
        (lambda: assert_every_position_changes(lambda first, *rest: first), "any number of"),
        (lambda: ea.GeneticAlgorithm(ea.OneMax(2), size=2, crossover=PMX()), "PMX"),
        (lambda: ea.GeneticAlgorithm(ea.OneMax(2), size=2, mutation=Swap()), "Swap"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ea.InputError, match=message):
        call()
