"""Text on screen: finding it, following it, and telling a title from a logo."""
