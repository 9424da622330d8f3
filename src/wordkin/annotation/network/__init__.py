"""The small neural network that `effort="best"` adds, which scores edges, relations and tags."""
