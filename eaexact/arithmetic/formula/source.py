"""A formula as the source of a Python function."""

from __future__ import annotations

import keyword
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from eaexact.arithmetic.formula.domains import Domain
from eaexact.arithmetic.formula.factors import Factored, used
from eaexact.arithmetic.formula.notation import Text
from eaexact.arithmetic.formulas import Terms
from eaexact.arithmetic.values import Expr


class Python(Text):
    """A function that needs the standard library alone."""

    IMPORTS = {"fractions": ["Fraction"], "functools": ["reduce"], "math": ["exp", "log", "pi"]}
    TAKEN = ("Fraction", "reduce", "exp", "log", "pi", "float", "isinstance", "sum", "any")
    SMALL = 1000  # coefficients that add up to less cost floats three digits at most

    def __init__(self, symbols: Iterable[str] = ()) -> None:
        super().__init__()
        self.taken = set(self.TAKEN)
        self.names = {name: self.fresh(name) for name in symbols}
        self.rounded: dict[Expr, str] = {}

    def fresh(self, name: str) -> str:
        letters = unicodedata.normalize("NFKC", name)
        name = "".join(letter if f"a{letter}".isidentifier() else "_" for letter in letters)
        name = name if name.isidentifier() and not name.startswith("__") else "x" + name
        while keyword.iskeyword(name) or name in self.taken:
            name += "_"
        self.taken.add(name)
        return name

    def name(self, name: str) -> str:
        return self.names[name]

    def integer(self, number: int) -> str:
        return str(number) if number.bit_length() < 2000 else hex(number)

    def power(self, generator: Expr, power: int) -> str:
        if (name := self.rounded.get(generator)) is None:
            return super().power(generator, power)
        return name if power == 1 else self.raised(name, str(power))

    def polynomial(self, terms: Terms, generators: Sequence[Expr]) -> str:
        if len(terms) <= 20:  # a long chain of + is past the depth of Python's compiler
            return super().polynomial(terms, generators)
        if len(generators) > 1:
            return f"sum([{', '.join(self.monomials(terms, generators))}])"
        falling = (self.integer(terms.get((k,), 0)) for k in range(max(terms)[0], -1, -1))
        s, c, x = self.fresh("s"), self.fresh("c"), self.power(generators[0], 1)
        self.taken -= {s, c}
        return f"reduce(lambda {s}, {c}: {s}*{x} + {c}, [{', '.join(falling)}])"

    def function(self, name: str, body: Factored | str, domain: Domain) -> str:
        """`body` is a formula, or source for a constant."""
        where = f"True where {self.domain(domain)}." if domain.bounds or domain.rest else ""
        lines = [f'"""{where}"""'] * bool(where)
        if isinstance(body, str):
            lines.append(f"return {body}")
        elif not body.factors:
            top, bottom = map(self.integer, body.constant.as_integer_ratio())
            lines.append(f"return Fraction({top}, {bottom})")
        elif self._is_small(body):
            lines.append(f"return {self.product(body)}")
        else:
            lines += self._exactly(body)
        source = textwrap.indent("\n".join(lines), "    ")
        imports = [
            f"from {module} import {', '.join(needed)}\n"
            for module, words in self.IMPORTS.items()
            if (needed := [word for word in words if re.search(rf"\b{word}\b", source)])
        ]
        self.taken = set(self.TAKEN)
        head = f"def {self.fresh(name)}({', '.join(self.names.values())}):\n"
        return "".join(imports) + "\n\n" * bool(imports) + head + source + "\n"

    def _is_small(self, body: Factored) -> bool:
        sizes = (sum(map(abs, terms.values())) for terms, _ in body.factors)
        constant = max(map(abs, body.constant.as_integer_ratio()))
        return max(sizes) < self.SMALL and constant < 2**53

    def _exactly(self, body: Factored) -> list[str]:
        """Lines that work in fractions, since these terms would cancel the digits of floats."""
        names, lines = list(self.names.values()), []
        given, value = self.fresh("rounded"), self.fresh("value")
        variables = used(body.generators, *(terms for terms, _ in body.factors))
        others = [generator for generator in variables if generator.op != "symbol"]
        if not others:
            lines.append(f"{given} = {' or '.join(f'isinstance({n}, float)' for n in names)}")
        lines += [f"{n} = Fraction({n})  # exact, so that no digits cancel" for n in names]
        for generator in others:
            source, self.rounded[generator] = self.power(generator, 1), self.fresh("w")
            lines.append(f"{self.rounded[generator]} = Fraction({source})")
        lines.append(f"{value} = {self.product(body)}")
        return [*lines, f"return float({value})" + f" if {given} else {value}" * (not others)]
