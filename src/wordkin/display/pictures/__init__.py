"""Pictures of results, for notebooks and for files."""
