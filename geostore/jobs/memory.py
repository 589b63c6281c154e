"""Keeps a long-lived process as small as its present work."""

import ctypes
import gc
import sys

import psutil

_NOTABLE_GROWTH_BYTES = 16 << 20

# glibc keeps what a training frees, wherever a small allocation lies above it. Other C libraries have no such call.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
_resident_bytes = 0  # when memory was last given back


def give_back_memory() -> None:
    """Call it once a model is no longer needed.

    A model holds reference cycles, and is a few Python objects around large arrays. The garbage collector counts
    objects and not bytes, so it would leave hundreds of models lying before it ran by itself.
    """
    global _resident_bytes
    gc.collect()
    if _trim:
        _trim(0)
    _resident_bytes = psutil.Process().memory_info().rss


def give_back_memory_if_grown() -> None:
    """For after each of many small pieces of work, which would not repay a collection each."""
    if psutil.Process().memory_info().rss > _resident_bytes + _NOTABLE_GROWTH_BYTES:
        give_back_memory()
