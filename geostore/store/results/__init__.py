"""Results: storing the workers' answers, and reading them back."""
