"""How a client tells of its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[int, int | None], None]  # takes how much is done, and the total if it is known


class Reporter:
    """Says nothing. The commands use a subclass that writes to standard error."""

    def say(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, activity: str) -> Iterator[Progress]:
        yield lambda done, total: None
