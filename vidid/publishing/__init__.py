"""A static site of finished videos: a folder for each, and a list of them all."""
