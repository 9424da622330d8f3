"""The probabilities of a forest's parses: the best, each in turn, and their sum. All are kept as log10."""
