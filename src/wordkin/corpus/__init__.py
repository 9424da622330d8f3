"""Text, its counts, word classes, and the files that hold them."""
