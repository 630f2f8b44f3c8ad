"""A field in one language: its facts, and the one function that changes it."""
