"""What each video of a library needs, and how far it has come."""
