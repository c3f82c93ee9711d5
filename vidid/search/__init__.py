"""Finding moments in many indexes."""
