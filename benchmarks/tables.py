"""Timing, and the Markdown that every benchmark prints."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any


def timed(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    """The seconds that it took, and what it returned."""
    started = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - started, result


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for line in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
    print(flush=True)
