"""A tagger gives each word of a sentence a label."""
