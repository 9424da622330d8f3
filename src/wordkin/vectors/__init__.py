"""Word vectors: building them from a text's contexts, and their files."""
