"""How a client tells of its progress."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[int, int | None], None]  # takes how much is done, and the total if it is known


class Reporter:
    """Says nothing. The commands use a subclass that writes to standard error."""

    def say(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, activity: str, in_lines: bool = True) -> Iterator[Progress]:
        """`in_lines` is whether it is worth a line now and then where no bar can be drawn."""
        yield lambda done, total: None
