"""What a model knows of its terms: their numbers, their weights, and where each is used."""
