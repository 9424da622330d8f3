"""Splitting raw text into tokens, sentences and words, as a treebank does."""
