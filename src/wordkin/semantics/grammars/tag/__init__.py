"""Tree-adjoining grammars."""
