"""The evolutionary algorithms as Markov chains, and the files that describe them."""
