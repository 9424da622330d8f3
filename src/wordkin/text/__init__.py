"""Words and sentences in memory: tokenizing, the vocabulary, and columns of tokens."""
