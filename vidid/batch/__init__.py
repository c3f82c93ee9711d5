"""Indexing many videos: in turn, in several processes, or on a Ray cluster."""
