"""The best action for each state: a Markov decision process made of a family of models."""
