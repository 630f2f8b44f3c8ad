"""The translation sweep: ticks, jobs and calls to the engine."""
