"""The shop's own words, and finding them in a text."""
