"""This machine's copies of model parts. Their names are never reused, so a copy is never out of date."""

import re
import time
from contextlib import suppress
from pathlib import Path

from geostore import config
from geostore.gazetteer.version import gazetteer_version
from geostore.store.models import parts
from geostore.store.server import schema
from geostore.store.server.database import Connection

_GRACE_S = 10  # for a file that a process is about to map


def folder(connection: Connection) -> Path:
    path = config.home() / "models" / schema.store_id(connection)
    if not path.is_dir():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # a model tells much about its examples
    return path


def derived_file(connection: Connection, name: str) -> Path:
    """For arrays whose form depends on the code and on the built-in gazetteer."""
    return folder(connection) / f"{name}_{config.code_version()}_{gazetteer_version()}"


def clear_unused(connection: Connection) -> None:
    files = list(folder(connection).glob("*"))
    in_use = parts.files_in_use(connection)
    for file in files:
        with suppress(FileNotFoundError):
            if re.split("[._]", file.name)[0] not in in_use and time.time() - file.stat().st_mtime > _GRACE_S:
                file.unlink()
