"""Word classes: `WordClasses`, the tree over them, their files, and applying them to a text."""
