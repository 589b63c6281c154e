"""Keeps a long-lived process as small as its present work."""

import ctypes
import gc
import sys

# glibc keeps what a training frees, wherever a small allocation lies above it. Other C libraries have no such call.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back_memory() -> None:
    """Call it once a model is no longer needed.

    A model holds reference cycles, and is a few Python objects around large arrays. The garbage collector counts
    objects and not bytes, so it would leave hundreds of models lying before it ran by itself.
    """
    gc.collect()
    if _trim:
        _trim(0)
