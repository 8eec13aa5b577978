"""One small program for each language, which loads a script and calls its functions."""
