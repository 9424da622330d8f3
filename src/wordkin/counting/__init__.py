"""Counting the words and bigrams of a text, in memory, on disk or on a Dask cluster."""
