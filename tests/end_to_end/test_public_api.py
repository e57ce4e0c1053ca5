"""Every public name has a docstring that names its parameters, and an example that is run.

A method or a property that the user's manual never names is there for subclasses or for the rest of
the package. It needs only the docstring.
"""

import doctest
import inspect
import re
from functools import cached_property
from importlib import import_module
from pathlib import Path

import pytest

import eaexact as ea

ROOT = Path(__file__).parents[2]
FOR_DEVELOPERS = ("architecture.md", "extending.md", "verdicts.md")
PAGES = [page for page in ROOT.glob("docs/*.md") if page.name not in FOR_DEVELOPERS]
MANUAL = "".join(page.read_text("utf-8") for page in (ROOT / "README.md", *PAGES))
NAMED = {*re.findall(r"[\w)\]`]\.(\w+)", MANUAL), *re.findall(r"`(\w+)[`(]", MANUAL)}
MODULES = (
    "eaexact",
    "eaexact.claims",
    "eaexact.errors",
    "eaexact.models.costs",
    "eaexact.testing",
    "eaexact.testing.strategies",
)


def answers():
    """One of each kind that public calls return, but that is not exported."""
    ga = ea.GeneticAlgorithm([1, 2], size=2, mutation=[["3/4", "1/4"], ["1/4", "3/4"]])
    runs = ea.simulate(ga, runs=2, seed=0)
    fixed_points = ea.InfinitePopulation(ga).fixed_points(float=True)
    return [
        ga.matrix(),
        ga.hitting_time().dominates(ga.hitting_time(), horizon=1),
        runs,
        runs.hitting_time(),
        runs.trace(1),
        ea.OrderedTuples(ga).trace(1),
        fixed_points,
        *fixed_points.points,
        *ea.load_sweep(ROOT / "tests/data/sweeps-v1/keys.jsonl"),
        ea.guess({n: n * n for n in range(1, 12)}),
    ]


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("eaexact.")


def exported(module):
    if hasattr(module, "__all__"):
        return [getattr(module, name) for name in module.__all__]
    defined = (thing for name, thing in vars(module).items() if not name.startswith("_"))
    return [thing for thing in defined if getattr(thing, "__module__", None) == module.__name__]


def function_of(member):
    """The function behind a method or a property, or None for plain data."""
    if isinstance(member, property):
        return member.fget
    if isinstance(member, cached_property):
        return member.func
    member = getattr(member, "__func__", member)
    return member if inspect.isfunction(inspect.unwrap(member)) else None


def members(kind):
    """Each public method and property, with the class of ours that first declared it."""
    first = {}
    for owner in filter(is_ours, reversed(kind.__mro__)):
        for name, member in vars(owner).items():
            if not name.startswith("_") and function_of(member):
                first.setdefault(name, (owner, name))
    return first.values()


def parameters(thing):
    is_tuple = hasattr(thing, "_fields")
    if inspect.isclass(thing) and not (inspect.isfunction(thing.__init__) or is_tuple):
        return []
    names = list(inspect.signature(thing).parameters)
    if names == ["args", "keywords"]:  # An abstract class passes on whatever it is given.
        return []
    return [name for name in names if name not in ("self", "cls") and not name.startswith("_")]


def examples(text):
    return "".join(example.source for example in doctest.DocTestParser().get_examples(text))


def faults(text, names, has_example):
    if not text.strip():
        return ["no docstring"]
    prose = text.partition(">>>")[0]
    found = [f"does not mention {name}" for name in names if not re.search(rf"\b{name}\b", prose)]
    return found if has_example else [*found, "no doctest"]


def faults_of(thing):
    """A parameter may be left to a base class, or to a public name that the docstring cites."""
    text = thing.__doc__ or ""
    cited = [getattr(ea, name, None) for name in re.findall(r"`(\w+)`", text)]
    others = filter(is_ours, [*getattr(thing, "__mro__", ())[1:], *cited])
    inherited = "".join((other.__doc__ or "").partition(">>>")[0] for other in others)
    names = [name for name in parameters(thing) if not re.search(rf"\b{name}\b", inherited)]
    return faults(text, names, examples(text))


def faults_of_member(owner, name, kind):
    """An example in the docstring of the class serves for the members that it uses or defines."""
    function = function_of(vars(owner)[name])
    text = function.__doc__ or ""
    if name not in NAMED:
        return faults(text, [], has_example=True)
    shared = examples(owner.__doc__ or "") + examples(kind.__doc__ or "")
    return faults(
        text, parameters(function), examples(text) or re.search(rf"(\.|def ){name}\b", shared)
    )


def undocumented(things):
    found = {}
    for thing in things:
        found[f"{thing.__module__}.{thing.__qualname__}"] = faults_of(thing)
        for owner, name in members(thing) if inspect.isclass(thing) else ():
            key = f"{owner.__module__}.{owner.__qualname__}.{name}"
            if found.get(key) != []:  # The example of any one subclass will do.
                found[key] = faults_of_member(owner, name, thing)
    return [f"{name}: {', '.join(faults)}" for name, faults in sorted(found.items()) if faults]


def public_things():
    things = [thing for module in MODULES for thing in exported(import_module(module))]
    things += dict.fromkeys(map(type, answers()))
    return [thing for thing in things if is_ours(thing) and hasattr(thing, "__qualname__")]


def test_every_public_name_is_documented():
    things = public_things()
    assert {ea.Model, ea.sweep, ea.errors.UnknownWord} <= set(things)
    missing = undocumented(things)
    assert not missing, "\n".join(missing)


def listed_in_the_reference():
    for line in (ROOT / "docs/api.rst").read_text("utf-8").splitlines():
        if line.startswith(".. currentmodule:: "):
            module = line.split()[-1]
        elif entry := re.fullmatch(r"   ~?([\w.]+)", line):
            home, _, name = f"{module}.{entry[1]}".rpartition(".")
            yield getattr(import_module(home), name)


def test_every_public_name_is_in_the_reference():
    listed = [*listed_in_the_reference(), ea.errors.brief]  # It only shortens a message.
    assert [thing for thing in public_things() if thing not in listed] == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (None, "no docstring"),
        ("Doubles.\n\n>>> double(amount=1)\n2", "does not mention amount"),
        ("Doubles an amount.", "no doctest"),
    ],
)
def test_each_fault_is_noticed(text, fault):
    def double(amount):
        return 2 * amount

    double.__doc__ = text
    assert faults_of(double) == [fault]
