"""What vidid knows of English: its grammar, and WordNet's nouns."""
