"""From drafts to a timed script, with no model; checking it, and its file formats."""
