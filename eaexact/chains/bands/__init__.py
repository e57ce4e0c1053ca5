"""Chains on the states 0, 1, ... in which a long move is rare, so that only a band is kept.

A model says how wide a band must be for each row to lose at most 2^-bits, and builds it. A question
bounds what that loss can do to its own answer, and asks for more bits until the bound is
negligible. If the band grows too wide for that, the question gives None, and whole rows are used.

    choice      when a band pays
    moments     the moments of a hitting time
    escape      its escape rate, where the chain never returns to a state
    steps       its distribution and quantiles, and the best fitness by generation
"""
