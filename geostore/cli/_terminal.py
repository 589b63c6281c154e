"""What commands write for people. Data goes to standard output, and everything else to standard error."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from geostore.terminal import printable, printable_json


def say(message: str) -> None:
    click.echo(printable(message), err=True)


@contextmanager
def tidy_if_terminated() -> Iterator[None]:
    """A scheduler's SIGTERM acts as Ctrl-C, so that a half-written output is removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_json(content: Any) -> None:
    import orjson

    text = orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode()
    click.echo(printable_json(text).encode())


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    lines = [[printable("" if cell is None else str(cell)) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def print_rows(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A table on a terminal, and CSV with a header in a pipe."""
    if sys.stdout.isatty():
        return print_table(header, rows)
    import csv

    from geostore.files.writers.formulas import guarded

    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    for part in ([header], rows):
        writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in part)
    return None
