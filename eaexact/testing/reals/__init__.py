"""Testing operators on real genes.

`references` names the operators, and `laws` gives the distribution function of one gene. `kinds`
makes inputs and calls the operator. `comparisons` holds the samples against the laws, `power` says
how many samples that takes, and `hints` looks for a convention that explains a failure. `judging`
puts these together for `assert_law`. Binomial crossover has finitely many outcomes, so `binomial`
needs none of that.
"""

# Importing a module enters its kinds.
from eaexact.testing.reals import binomial, kinds

__all__ = ["binomial", "kinds"]
