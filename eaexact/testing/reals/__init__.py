"""Testing operators on real genes.

`references` names the operators, and `laws` gives the distribution function of one gene. `kinds`
makes inputs, and `samples` runs the operator on them. `comparisons` holds the samples against the
laws, `verdicts` does so under each convention, and `power` says how many samples that takes.
`hints` looks for an option that explains a failure. `judging` puts these together for `assert_law`.
Binomial crossover has finitely many outcomes, so `binomial` compares it exactly. `fitting`
estimates a parameter from samples, for `identify`.
"""

# Importing a module enters its kinds.
from eaexact.testing.reals import binomial, kinds

__all__ = ["binomial", "kinds"]
