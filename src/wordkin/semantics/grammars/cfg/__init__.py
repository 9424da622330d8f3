"""Context-free grammars, with features and meanings or without."""
