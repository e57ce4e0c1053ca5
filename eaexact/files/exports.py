"""A chain in the languages of the model checkers PRISM and Storm.

State i is the i-th of the matrix. The label `target` marks the targets, and the reward `steps`
counts generations, so `R=? [F "target"]` is the mean time. A start that is not one state gets a
state of its own, with no reward, from which it is drawn.
"""

import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

from eaexact.caching import cached_property
from eaexact.chains.rowwise import TransitionMatrix
from eaexact.display.cells import Cell, arithmetic_of, domains_of
from eaexact.files.export_entries import for_drn, for_prism
from eaexact.formulas.boxes import Span
from eaexact.formulas.factors import Generator
from eaexact.formulas.formula import Formula
from eaexact.values.expressions import Value, text

# Neither tool takes one of these for the name of a parameter.
RESERVED = re.compile(
    "[A-Z]|[PRT]?(min|max){1,2}|(atLeast|atMost|exactly)OneOf|"
    "LRA|LRO|s|target|steps|chain|(end)?(init|invariant|module|observables|"
    "player|rewards|system)|bool|clock|const|ctmc|ctmdp|double|dtmc|false|filter|formula|func|"
    "global|int|label|ma|mdp|multi|nondeterministic|observable|of|pomdp|popta|prob|"
    "probabilistic|pta|quantile|rate|smg|stochastic|true|ceil|floor|log|mod|pow|round"
)


@dataclass(frozen=True)
class Export:
    """A matrix and the law of its start, to be written by `to_prism` or `to_drn`."""

    matrix: TransitionMatrix
    start: Mapping[Hashable, Cell]

    @cached_property
    def rows(self) -> list[list[tuple[int, Cell]]]:
        """The possible moves from each state, and last from that which draws the start."""
        index = {state: i for i, state in enumerate(self.matrix.states)}
        rows = [*self.matrix.rows, self.start] if len(self.start) > 1 else self.matrix.rows
        return [sorted((index[state], p) for state, p in row.items()) for row in rows]

    @property
    def initial(self) -> int:
        states = self.matrix.states
        return len(states) if len(self.start) > 1 else states.index(next(iter(self.start)))

    @cached_property
    def targets(self) -> list[int]:
        return [i for i, state in enumerate(self.matrix.states) if state in self.matrix.targets]

    @cached_property
    def parameters(self) -> dict[Generator, str]:
        """A name for each symbol, and for each value such as exp(-1/T), that both tools read."""
        formulas = (p for row in self.rows for _, p in row if isinstance(p, Formula))
        used = {
            generator: text(generator)
            for formula in formulas
            for i, generator in enumerate(formula.generators)
            if any(powers[i] for powers in (*formula.numerator, *formula.denominator))
        }
        names: dict[Value, str] = {}
        for generator, name in sorted(used.items(), key=lambda pair: pair[1]):
            plain = re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)
            if not plain or RESERVED.fullmatch(name):
                name = name + "_" if plain else "w"
                while name in used.values() or name in names.values():
                    name += "_"
            names[generator] = name
        return names

    def _spans(self) -> dict[Generator, Span]:
        """The range of each parameter. The entries share their domain, so one speaks for all."""
        if not self.parameters:
            return {}
        region = next(p.region for row in self.rows for _, p in row if isinstance(p, Formula))
        return {generator: region.span(generator) for generator in self.parameters}

    def _comments(self) -> Iterator[str]:
        answers = [*self.matrix.rows, self.start]
        yield f'Written by eaexact. Entries: {arithmetic_of(answers)}. Mean time: R=? [F "target"]'
        for generator, name in self.parameters.items():
            if name != text(generator):
                yield f"{name} stands for {text(generator)}"
        yield from (f"The chain holds where {domain}" for domain in domains_of(answers))
        if len(self.start) > 1:
            yield f"State {self.initial} draws the start, so generation t is step t + 1"

    def to_prism(self) -> str:
        spans = self._spans()

        def command(i: int, row: list[tuple[int, Cell]]) -> str:
            moves = (f"{for_prism(p, self.parameters, spans)}:(s'={j})" for j, p in row)
            label = self.matrix.states[i] if i < len(self.matrix.states) else "the start"
            return f"  // {label}\n  [] s={i} -> {' + '.join(moves)};"

        return "\n".join(
            [
                *(f"// {comment}" for comment in self._comments()),
                "dtmc",
                *(f"const double {name};" for name in self.parameters.values()),
                "module chain",
                f"  s : [0..{max(len(self.rows) - 1, 1)}] init {self.initial};",
                *(command(i, row) for i, row in enumerate(self.rows)),
                "endmodule",
                f'label "target" = {_any_of(self.targets)};',
                f'rewards "steps"\n  s<{len(self.matrix.states)} : 1;\nendrewards',
            ]
        )

    def to_drn(self) -> str:
        """Storm's explicit format."""
        exact = arithmetic_of([*self.matrix.rows, self.start]) == "exact"
        kind = "parametric" if self.parameters else "rational" if exact else "double"
        lines = [
            *(f"// {comment}" for comment in self._comments()),
            *("@type: DTMC", f"@value_type: {kind}"),
            *("@parameters", " ".join(self.parameters.values()), "@reward_models", "steps"),
            *("@nr_states", str(len(self.rows)), "@nr_choices", str(len(self.rows)), "@model"),
        ]
        initial = self.initial
        targets = set(self.targets)
        states = self.matrix.states
        for i, row in enumerate(self.rows):
            reward = 1 if i < len(states) else 0
            labels = (" init" if i == initial else "") + (" target" if i in targets else "")
            lines.append(f"state {i} [{reward}]{labels}")
            lines += [f"// {states[i] if i < len(states) else 'the start'}", "\taction 0 [0]"]
            lines += [f"\t\t{j} : {for_drn(p, self.parameters)}" for j, p in row]
        return "\n".join(lines)


def _any_of(states: list[int]) -> str:
    """A balanced expression, since a long flat one overflows a parser's stack."""
    if not states:
        return "false"
    if states[-1] - states[0] == len(states) - 1:
        return f"s={states[0]}" if len(states) == 1 else f"(s>={states[0]} & s<={states[-1]})"
    half = len(states) // 2
    return f"({_any_of(states[:half])} | {_any_of(states[half:])})"
