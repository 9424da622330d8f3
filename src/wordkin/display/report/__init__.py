"""One HTML page for exploring word classes."""
