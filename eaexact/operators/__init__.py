"""Problems, selection, mutation and crossover: descriptions, each with its exact law.

A bit string is the integer that it spells, with its leftmost bit the most significant.
"""
