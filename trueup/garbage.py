"""Sets Python's garbage collector for commands and workers."""

import gc


def collect_seldom() -> None:
    """Imports and batches make many objects and few cycles, so collecting every 700 slows them."""
    gc.set_threshold(50_000)
