"""Training the shipped models. The only code that imports torch."""
