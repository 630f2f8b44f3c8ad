"""Telling people: what needs attention, the weekly digest, and a heartbeat."""
