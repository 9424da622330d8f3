"""What compiled code is built from: the decorators, their cache, vector lanes and hash tables."""
