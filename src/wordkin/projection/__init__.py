"""Annotation projection: carrying a model's labels across a bitext, to train one for the other language."""
