"""N-gram language models over words and classes, and mixtures of them."""
