"""The page on which an index is reviewed."""
