"""Tunes Python's collector for procport's processes."""

import atexit
import gc


def collect_less() -> None:
    """Most objects stay to the end. By default a tenth of the time goes on looking at them, and more at the exit."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
