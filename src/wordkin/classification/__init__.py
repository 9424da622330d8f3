"""Classifiers: a label for a whole text."""
