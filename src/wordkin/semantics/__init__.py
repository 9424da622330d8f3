"""From sentences to logical forms and their answers, in plain Python."""
