"""A tagger's lexical resources: statistics of names and of raw text, gazetteers, and word vectors."""
