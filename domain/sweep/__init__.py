"""The sweep: its tick, and what it asks of an engine."""
