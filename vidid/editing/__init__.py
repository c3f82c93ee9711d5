"""Changing an index by hand. `session.py` is the one way in."""
