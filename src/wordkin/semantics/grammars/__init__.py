"""Three kinds of grammar, which all parse into one kind of forest."""
