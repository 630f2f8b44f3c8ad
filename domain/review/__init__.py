"""What the review pages show of a field, and do to it."""
