"""Who is each SOMEONE? After Park, Darrell and Rohrbach, Identity-Aware Multi-Sentence Video Description (2020)."""
