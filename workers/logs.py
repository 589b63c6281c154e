"""The worker's log: a line for each training, failure and recovery, and never a document's text.

An unforeseen error's message may quote a document. So the log has its type and where it was raised, and the message
goes only to the store, where `geostore failures` and `geostore status` show it.
"""

import logging
import sys
import traceback
from typing import Any

import psycopg
from celery import signals

from geostore.errors import GeostoreError


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if isinstance(record.args, tuple):
            record.args = tuple(_describe(each) if isinstance(each, Exception) else each for each in record.args)
        return super().format(record)

    def formatException(self, details: Any) -> str:
        _, error, frames = details
        return "".join(traceback.format_tb(frames)) + _describe(error)


def log_to_stderr() -> None:
    """geostore's own lines, and the libraries' warnings."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s [%(process)d] %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in ("geostore", "workers"):
        logging.getLogger(name).setLevel(logging.INFO)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Celery then leaves the logging as it is.


def _describe(error: BaseException) -> str:
    if isinstance(error, psycopg.OperationalError | OSError | GeostoreError) or "kombu" in type(error).__module__:
        return str(error).partition("\n")[0]
    return type(error).__name__
