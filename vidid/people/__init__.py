"""From faces to people: tracks, embeddings, clustering, labels, names and the user's corrections."""
