"""Taggers: a label for each word of a sentence."""
