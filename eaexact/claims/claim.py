"""A claim, and the search of its instances.

The claim's function is called once for each instance, smallest first, until one is refuted. Only a
comparison can refute: any other exception is an error in the claim, which then has no verdict.
"""

from __future__ import annotations

import inspect
import math
import re
import shlex
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, overload

from eaexact.claims import families
from eaexact.claims.engines import FLINT, MPMATH, serving
from eaexact.claims.eventually import concluded, require_sizes, set_aside
from eaexact.claims.families import Family, Instance
from eaexact.claims.findings import VERDICTS, Findings, Refuted, Verdict
from eaexact.claims.handing_over import audit
from eaexact.claims.misuse import refuse_misuse
from eaexact.claims.recording import Outcome, gathering
from eaexact.claims.results import Result
from eaexact.claims.roles import ROLES, Role
from eaexact.claims.scopes import placed
from eaexact.claims.slack import tightest
from eaexact.driver.driver import audited_by
from eaexact.errors import InputError, LimitError, UnknownWord
from eaexact.paths.purity.records import Record
from eaexact.values.reading import read_integer

REGISTRY = "__claims__"  # The list of a module's claims has this name among its globals.
DEEP_FACTOR = 10  # A deep run has so many times the drawn examples and the time budget.
MAX_VALUES_OFFERED = 20
MAX_ERROR_WIDTH = 500

Statement = Callable[..., object]
Locator = tuple[Callable[..., "Claim"], tuple[object, ...]]  # A call that finds a claim again.


class Options(NamedTuple):
    """How a claim is run."""

    deep: bool = False
    verbose: bool = False
    at: Mapping[str, str] = {}  # Only the instances whose parameters are written so are run.
    recheck: bool = False  # Whether the second engines are asked, though the claim does not ask.
    among: list[dict[str, str]] | None = None  # Only these instances are run, and none may fail.


class Batch(NamedTuple):
    """What came of some consecutive instances, and the seconds that they took."""

    findings: Findings
    reached: int  # The place of the next instance.
    total: int  # The size of the whole family.
    wall: float
    processor: float


@dataclass(eq=False, repr=False)
class Claim:
    """A statement and its instances. `@claim` makes one.

    Attributes:
        id: Its name.
        function: What is called with each instance.
        expect: The verdict that it should get, if it names one.
        over: Its instances.
        deep: Its instances in a deep run.
        seconds: Its time budget, if it has its own.
        examples: How many instances are drawn, if the family has a strategy.
        role: Whose statement it is, if it says.
        eventually: The parameter from some value of which it is to hold, if there is one.
        recheck: How many of its first instances SymPy decides too, in every run of `prove`.
        path: The user's file that holds it, if it was found in one.
        locator: How another process finds it.

    >>> from eaexact.claims import collect
    >>> (found,) = collect("classical.leadingones-limit")
    >>> found.expect
    'proved'
    """

    id: str
    function: Statement
    expect: Verdict | None
    over: Family
    deep: Family
    seconds: float | None
    examples: int
    role: Role | None = None
    eventually: str | None = None
    recheck: int = 0
    path: str | None = None
    locator: Locator | None = None
    _instances: dict[object, list[Instance]] = field(default_factory=dict, repr=False)
    _as_defined: Record | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        return f"<the claim {self.id}, which .check() decides>"

    def check(self, deep: bool = False, verbose: bool = False) -> Result:
        """The verdict, found in this process and with no time budget.

        Args:
            deep: Whether to use the larger family.
            verbose: Whether to keep the expressions that the claim shows.

        >>> from eaexact.claims import claim, equal
        >>> @claim(over=dict(n=range(1, 5)))
        ... def geometric_sum(n):
        ...     equal(" + ".join(f"p^{k}" for k in range(n)), f"(1 - p^{n})/(1 - p)")
        >>> print(geometric_sum.check())
        proved  geometric-sum  identity in p; n=1..4; 4 comparisons
        """
        options = Options(deep, verbose)
        batch = self.examine(options)
        return self.result(options, self.concluded(batch.findings), batch.processor)

    def _require_unchanged(self) -> None:
        """Claims that are defined in a loop would all see the last value of its variable.
        Once a claim has run, what it changes itself is its own affair."""
        if self._as_defined is not None:
            try:
                self._as_defined.check()
            except LimitError as change:
                raise InputError(change.problem, "give its values in over=") from None
            self._as_defined = None

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.locator or super().__reduce_ex__(protocol)

    def _family(self, options: Options) -> Family:
        return self.deep if options.deep else self.over

    def _is_drawn(self, options: Options) -> bool:
        return families.is_drawn(self._family(options)) and not options.at

    def instances(self, options: Options) -> list[Instance]:
        """Those that a run with these options tries, in order."""
        key = (options.deep, *options.at.items())
        if key not in self._instances:
            self._instances[key] = self._chosen(self._family(options), options.at)
        return self._instances[key]

    def _chosen(self, family: Family, at: Mapping[str, str]) -> list[Instance]:
        if families.is_drawn(family):
            if set(at) != set(family):
                raise InputError(f"--at must give each of {', '.join(map(str, family))}")
            return []  # Finding it may run the claim, which is left to `examine`.
        found = families.smallest_first(family)
        for name, text in at.items():
            values = [families.written(each[name]) for each in found if name in each]
            if not values:
                raise UnknownWord("parameter", name, {key: None for each in found for key in each})
            if text not in values:
                raise UnknownWord(name, text, list(dict.fromkeys(values))[:MAX_VALUES_OFFERED])
            found = [each for each in found if families.written(each.get(name)) == text]
        return found

    def examine(
        self, options: Options, part: slice = slice(0, None), seconds: float = math.inf
    ) -> Batch:
        """Some instances in turn, until one is refuted or so many seconds have passed."""
        began = time.perf_counter()
        processor_began = time.process_time()
        findings = Findings(options.verbose)
        reached = part.start
        instances: list[Instance] = []
        try:
            refuse_misuse(self.function)
            self._require_unchanged()
            if self._is_drawn(options):
                findings = self._draw(options)
            else:
                instances = self.instances(options)
                if families.is_drawn(self._family(options)):
                    instances = [self._drawn_at(options)]
            if options.among is not None:
                instances = [each for each in instances if _written(each) in options.among]
        except Exception as error:
            findings = Findings(doubt=self._fault(error), failed=True)
        for instance in instances[part]:
            found = self._run(instance, options.verbose)
            if self.eventually and options.among is None:
                found = set_aside(self.eventually, self._family(options), instance, found)
            findings.add(found)
            reached += 1
            if findings.settled or time.perf_counter() - began > seconds:
                break
        wall = time.perf_counter() - began
        processor = time.process_time() - processor_began
        return Batch(findings, reached, len(instances), wall, processor)

    def _draw(self, options: Options) -> Findings:
        """Drawn instances. A failing one is shrunk, and then run again for the record."""
        findings = Findings(options.verbose)

        def fails(instance: Instance) -> bool:
            found = self._run(instance, options.verbose)
            if not found.settled:
                findings.add(found)
            return found.settled

        failing = self._search(options, fails)
        if failing is not None:
            findings = self._run(failing, options.verbose)
            if not findings.settled:
                return Findings(doubt="an instance failed once, and not again", failed=True)
        return findings

    def _search(self, options: Options, wanted: Callable[[Instance], bool]) -> Instance | None:
        examples = self.examples * (DEEP_FACTOR if options.deep else 1)
        return families.shrunk(self._family(options), wanted, examples)

    def _drawn_at(self, options: Options) -> Instance:
        """The instance that is written so. Only drawing it shows that it is in the family, and
        what type each value has. A shrunk one is met again by repeating the claim's own search."""

        def matches(instance: Instance) -> bool:
            return all(families.written(instance[x]) == text for x, text in options.at.items())

        found = self._search(options, matches)
        if found is None:
            found = self._search(options, lambda each: self._run(each, verbose=False).settled)
        if found is None or not matches(found):
            raise InputError("no drawn instance has those values", "list it in over= to try it")
        return found

    def _run(self, instance: Instance, verbose: bool) -> Findings:
        findings = Findings(verbose)
        written = _written(instance)
        with gathering(findings), audited_by(audit if serving() == MPMATH else None):
            try:
                returned = self.function(**families.unbounded(dict(instance)))
                joined = returned is True and findings.comparisons > 0  # all() returns True.
                if not (returned is None or joined or isinstance(returned, Outcome)):
                    raise InputError(
                        "a claim returns nothing", "it calls equal(), less() and so on"
                    )
            except Refuted as refuted:
                if findings.refutation is None:  # Only a comparison can refute.
                    findings.fail(self._fault(refuted))
            except LimitError as limit:
                if not findings.settled:
                    findings.doubt = str(limit)
            except (Exception, SystemExit) as error:
                if findings.refutation is None:
                    findings.fail(self._fault(error))
        if findings.refutation is not None:
            findings.counterexample = written
        elif findings.doubt is not None:
            findings.doubt = placed(written, findings.doubt)
        elif findings.comparisons:
            findings.instances.append(written)
        for line, slack in findings.tightest.items():
            findings.tightest[line] = slack._replace(text=placed(written, slack.text))
        return findings

    def _fault(self, error: BaseException) -> str:
        return fault(error, self.function.__code__.co_filename)

    def concluded(self, findings: Findings) -> Findings:
        """What the findings of all instances come to."""
        return concluded(self.eventually, findings) if self.eventually else findings

    def result(self, options: Options, findings: Findings, seconds: float) -> Result:
        """The verdict that these findings earn, with the words of the claim's docstring."""
        drawn = self._is_drawn(options)
        verdict = findings.verdict(drawn)
        expected = verdict == self.expect if self.expect else verdict in ("proved", "checked")
        first, *rest = (inspect.getdoc(self.function) or "").split("\n\n")
        paragraphs = [" ".join(paragraph.split()) for paragraph in rest]
        given = [text for text in paragraphs if text.startswith("Hypotheses:")]
        refuted = verdict == "refuted"
        return Result(
            id=self.id,
            verdict=verdict,
            scope=findings.scope(drawn),
            seconds=seconds,
            expected=self.expect,
            as_expected=expected and (refuted or not findings.failed),
            statement=" ".join(first.split()),
            hypotheses=" ".join(text.partition(":")[2].strip() for text in given),
            remarks=" ".join(text for text in paragraphs if text not in given),
            domain=(*findings.conditions, *findings.ranges),
            comparisons=findings.comparisons,
            derived=findings.shown | ({} if refuted else tightest(findings)),
            counterexample=findings.counterexample if refuted else None,
            command=self._command(options, findings) if refuted and self.locator else None,
            role=self.role,
            decided_by=() if verdict == "undecided" else (FLINT, *findings.seconded_by),
        )

    def _command(self, options: Options, findings: Findings) -> str:
        words = ["eaexact", "prove", *([self.path] if self.path else []), self.id]
        if options.deep:
            words.append("--deep")
        for name, text in findings.counterexample.items():
            words += ["--at", f"{name}={text}"]
        return _for_shell(words)


def _for_shell(words: list[str]) -> str:
    """A command line for this system. Both shells of Windows take a word in double quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    escaped = (word.replace('"', '""') for word in words)
    return " ".join(
        word if re.fullmatch(r"[\w./\\:=-]+", word) else f'"{word}"' for word in escaped
    )


def _written(instance: Instance) -> dict[str, str]:
    return {name: families.written(value) for name, value in instance.items()}


def fault(error: BaseException, filename: str) -> str:
    """An error in one line, with the last line of the user's file that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == filename]
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    if type(error) is AssertionError:
        text = "an assert failed, which shows nothing exactly: call equal(), less() and so on"
    where = f" in line {lines[-1]}" if lines else ""
    return f"error{where}: {' '.join(text.split())[:MAX_ERROR_WIDTH]}"


@overload
def claim(id: Statement, /) -> Claim: ...
@overload
def claim(
    id: str | None = None,
    /,
    *,
    role: Role | None = None,
    expect: Verdict | None = None,
    over: Family | Iterable[Instance] | None = None,
    deep: Family | Iterable[Instance] | None = None,
    seconds: float | None = None,
    examples: int = 100,
    eventually: str | None = None,
    recheck: int = 0,
) -> Callable[[Statement], Claim]: ...
def claim(
    id: Statement | str | None = None, /, **settings: Any
) -> Claim | Callable[[Statement], Claim]:
    """Makes a claim of a function. Its docstring is the statement, and a later paragraph may
    begin with "Hypotheses:".

    Args:
        id: Its name; by default the function's, with hyphens.
        **settings: Any of those below.
        role: Whose statement it is: "paper", "copy", "reading", "denied", "variant", "self-test"
            or "classical". It is shown beside the verdict.
        expect: The verdict that it should get. By default proved and checked both pass.
        over: Its instances: a list of dicts, or a dict that gives each parameter its values, a
            function of earlier parameters, or a Hypothesis strategy.
        deep: Replaces the parameters that it names in a deep run.
        seconds: Its time budget under `prove`.
        examples: How many instances are drawn, if there is a strategy.
        recheck: How many of its first instances SymPy decides too, in every run of `prove`.
        eventually: A parameter, such as "n". The claim need then hold only from some value of it
            on, and the scope gives the least such value within the family.

    >>> import eaexact as ea
    >>> from eaexact.claims import claim, equal
    >>> @claim(expect="proved")
    ... def waiting_time():
    ...     p = ea.symbol("p")
    ...     coin = ea.Chain([[1 - p, p], [0, 1]], start=0, target=[1])
    ...     equal(coin.hitting_time().mean, 1 / p)
    >>> waiting_time.check().scope
    'identity in 0 < p < 1; 1 comparison'
    """
    if callable(id):
        return _made(None, id)
    return partial(_made, id, **settings)


def _made(
    id: str | None,
    function: Statement,
    role: Role | None = None,
    expect: Verdict | None = None,
    over: Family | Iterable[Instance] | None = None,
    deep: Family | Iterable[Instance] | None = None,
    seconds: float | None = None,
    examples: int = 100,
    eventually: str | None = None,
    recheck: int = 0,
) -> Claim:
    recheck = read_integer(recheck, "recheck")
    if role is not None and role not in ROLES:
        raise UnknownWord("role", role, ROLES)
    if expect is not None and expect not in VERDICTS:
        raise UnknownWord("verdict", expect, VERDICTS)
    if seconds is not None and not seconds > 0:
        raise InputError(f"seconds must be positive, not {seconds}")
    usual = families.read_family({} if over is None else over)
    further = usual if deep is None else families.read_family(deep)
    if isinstance(usual, Mapping) and isinstance(further, Mapping):
        further = {**usual, **further}
    if eventually is not None:
        require_sizes(eventually, usual)
        require_sizes(eventually, further)
    name = id or function.__name__.strip("_").replace("_", "-")
    choosers = families.functions(usual, "over") | families.functions(further, "deep")
    as_defined = Record(function, choosers, "the claim")
    made = Claim(
        name,
        function,
        expect,
        usual,
        further,
        seconds,
        examples,
        role,
        eventually,
        recheck=recheck,
        _as_defined=as_defined,
    )
    inspect.unwrap(function).__globals__.setdefault(REGISTRY, []).append(made)
    return made
