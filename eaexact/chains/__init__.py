"""Hitting times, traces and stationary laws of any finite Markov chain."""
