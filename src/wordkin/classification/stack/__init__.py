"""The default classifier: linear models of words and of characters, blended by cross-validation."""
