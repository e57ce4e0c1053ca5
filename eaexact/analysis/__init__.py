"""Questions about many models at once: optima, guesses and sweeps."""
