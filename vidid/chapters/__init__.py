"""Dividing a film into chapters, each with a title in its own words."""
