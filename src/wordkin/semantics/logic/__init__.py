"""Lambda terms with first-order logic."""
