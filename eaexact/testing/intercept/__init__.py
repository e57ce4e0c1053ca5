"""Running other people's code on scripted draws. All the patching is here.

From the bottom up:

- `generators` watches the real generators, and `thresholds` reads floats as fractions.
- `places` finds the line of a draw, `obstacles` words a refusal, and `ids` watches `uuid4`.
- `script` is what stands in for a generator during one run. `draws` has its two forms, one that
  follows the walker and one that replays numbers. `uniform` is a draw whose value is left open.
- `numpy_draws` writes NumPy's methods in terms of a script. `patching` puts such stand-ins in
  place, and `rebinding` reaches the methods that were saved beforehand.
- `walking` sums the paths, and `runner` checks that nothing went past the script.
"""
