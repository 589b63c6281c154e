"""The client as commands use it, with its progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import click

from geostore.cli._terminal import printable, say
from geostore.client import Client, Reporter
from geostore.client.reporter import Progress

_BAR_AFTER_S = 0.4
_LINE_EVERY_S = 10


def open_client() -> Client:
    return click.get_current_context().with_resource(Client(reporter=_TerminalReporter()))


class _TerminalReporter(Reporter):
    _bar: Any = None

    def say(self, message: str) -> None:
        if self._bar and self._bar.live.is_started:  # above the bar, and not on its line
            self._bar.console.out(printable(message), highlight=False)
        else:
            say(message)

    @contextmanager
    def progress(self, activity: str) -> Iterator[Progress]:
        """A bar on a terminal once the work proves long, and otherwise a line now and then."""
        shown_at = time.monotonic()
        task: int | None = None

        def show(done: int, total: int | None) -> None:
            nonlocal task, shown_at
            count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
            if not sys.stderr.isatty():
                if count and time.monotonic() - shown_at > _LINE_EVERY_S:
                    say(f"{activity}: {count}")
                    shown_at = time.monotonic()
            elif time.monotonic() - shown_at > _BAR_AFTER_S:
                task = stack.enter_context(self._task(activity)) if task is None else task
                self._bar.update(task, completed=done, total=total, count=count)

        with ExitStack() as stack:
            yield show

    def bar(self, activity: str) -> AbstractContextManager[Progress]:
        return self.progress(activity) if sys.stderr.isatty() else super().bar(activity)

    @contextmanager
    def _task(self, activity: str) -> Iterator[int]:
        """There is one bar, and it shows the activity that began last."""
        bar = self._bar = self._bar or _bar()
        for earlier in bar.task_ids:
            bar.update(earlier, visible=False)
        task = bar.add_task(activity, total=None, count="")
        bar.start()
        try:
            yield task
        finally:
            bar.remove_task(task)
            if bar.task_ids:
                bar.update(bar.task_ids[-1], visible=True)
            else:
                bar.stop()
                self._bar = None


def _bar() -> Any:
    from rich import progress
    from rich.console import Console

    columns = "{task.description}", progress.BarColumn(), "{task.fields[count]}", progress.TimeElapsedColumn()
    return progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
