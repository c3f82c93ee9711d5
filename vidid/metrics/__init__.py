"""Scoring output against labels."""
