"""This package finds word classes, and measures how good they are."""
