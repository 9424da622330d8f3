"""Combinatory categorial grammars."""
