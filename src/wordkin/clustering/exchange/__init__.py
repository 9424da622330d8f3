"""The exchange methods move one word at a time to the class where the text is likeliest."""
