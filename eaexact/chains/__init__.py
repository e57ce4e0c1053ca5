"""Hitting times, traces and stationary laws of any finite Markov chain.

From the bottom up:

- What a chain provides is in `protocol`. `views` and `lumping` make new chains from old.
- `graph` lists the states and rows. `passage`, `moments`, `moment_bounds` and `stationary` solve
  linear systems on them. `transient`, `stored` and `distribution` advance a law through time.
  `rowwise` needs single rows only. Each of these is written once, for any arithmetic.
- `classes` has the rates at which classes are left. On it rest `quasi_stationary`, `mixing`,
  `generating` and `domination`, which are about the long run.
- `hitting`, `trace` and `by_state` hold the answers that users get.
- `model` puts the questions on a chain as methods, and `quantities` lists them by name.
- `chain` and `from_functions` are the chains that users define.
"""
