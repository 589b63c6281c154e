"""An embedded store of a benchmark's own, so that the user's is never touched."""

import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from geostore import Client, embedded


@contextmanager
def scratch_home() -> Iterator[Path]:
    """A folder for files, which also holds the home. Whatever is started there is stopped afterwards."""
    with tempfile.TemporaryDirectory(prefix="geostore-benchmark-") as folder:
        os.environ |= {"GEOSTORE_HOME": f"{folder}/home", "GEOSTORE_WORKERS": "2"}
        for name in ("GEOSTORE_DATABASE_URL", "GEOSTORE_REDIS_URL"):
            os.environ.pop(name, None)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped then too
        try:
            yield Path(folder)
        finally:
            embedded.stop()


@contextmanager
def scratch_store() -> Iterator[tuple[Client, Path]]:
    """A client whose two worker processes are warm, and a folder for files."""
    with scratch_home() as folder, Client() as client:
        client.session.wait_until(lambda _: any(worker["ready"] for worker in client.status()["workers"]))
        yield client, folder
