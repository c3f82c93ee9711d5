"""From keyframes and gaps in speech to a script."""
