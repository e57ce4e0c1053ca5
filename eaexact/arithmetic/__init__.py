"""Rationals, formulas, balls and floats behind one protocol, and the answers they give."""
