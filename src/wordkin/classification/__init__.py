"""Classifiers, which give a whole text one label."""
