"""Answers as tables, JSON, CSV, LaTeX, pictures and model checkers' files."""
