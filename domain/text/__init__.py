"""How a field is read, cut and checked. Start at `domain.sweep.rendering`."""
