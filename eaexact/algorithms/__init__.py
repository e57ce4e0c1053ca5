"""The algorithms themselves, on individuals, drawing from an rng.

With a Sampler they are the simulator. With a Walker they are the independent side of each proof,
so they draw every tournament and cut literally and call none of the laws in `operators`.
An individual is an integer: a type, a class, or the bit string that it spells. A population is
an ordered tuple of them.
"""
