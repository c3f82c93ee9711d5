"""The user's edits: recording them, and applying them to whatever a later run has found."""
