"""This package holds `WordClasses`, the tree over them and their files, and applies them to a text."""
