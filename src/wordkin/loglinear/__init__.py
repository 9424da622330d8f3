"""Log-linear models: features as integer look-ups, and the trainers that fit their weights."""
