"""Linking what is said to what is seen."""
