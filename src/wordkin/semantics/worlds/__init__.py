"""Finite models, and the truth of formulas in them."""
