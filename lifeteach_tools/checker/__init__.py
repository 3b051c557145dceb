"""The checker: trying an answer, finding a small failure, and describing it."""
