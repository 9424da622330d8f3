"""The geometric methods cluster word vectors."""
