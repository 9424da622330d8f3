"""The methods that cluster word vectors."""
