"""How a client tells of its progress."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Progress = Callable[[int, int | None], None]  # takes how much is done, and the total if it is known


class Reporter:
    """Says nothing. The commands use a subclass that writes to standard error."""

    def say(self, message: str) -> None:
        pass

    @contextmanager
    def progress(self, activity: str) -> Iterator[Progress]:
        yield lambda done, total: None

    def bar(self, activity: str) -> AbstractContextManager[Progress]:
        """Progress that is worth showing only where a bar can be drawn."""
        return nullcontext(lambda done, total: None)
