"""Finding word classes and measuring how good they are."""
