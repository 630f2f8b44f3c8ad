"""Users, their sessions, and the record of who did what. Write under `Topic.SERVICE`."""
