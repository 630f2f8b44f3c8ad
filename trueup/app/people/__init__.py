"""Managing users, signing them in, and reporting on their work."""
