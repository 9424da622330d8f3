"""The readers that every task shares: of inputs, delimited tables, CoNLL-U and tables of tokens."""
