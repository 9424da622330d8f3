"""A dependency parser gives each word of a sentence a head and a relation."""
