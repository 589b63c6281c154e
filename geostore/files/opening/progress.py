"""Progress of readers that must go through a whole input before its first row, as for a dump or a folder of PDFs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Advance = Callable[[int], None]  # is told how many more items are done

_advance: ContextVar[Advance | None] = ContextVar("advance", default=None)


@contextmanager
def reporting_to(advance: Advance | None) -> Iterator[None]:
    token = _advance.set(advance)
    try:
        yield
    finally:
        _advance.reset(token)


def reported(items: Iterable[Item]) -> Iterator[Item]:
    advance = _advance.get()
    for item in items:
        yield item
        if advance:
            advance(1)
