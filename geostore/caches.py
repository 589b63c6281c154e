"""Folders for what is built once from the installed code, and shared by all of a user's processes."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from geostore import config

_UNUSED_S = 30 * 24 * 3600


def versioned_folder(kind: str, version: str) -> Path:
    """It may not exist yet. A new version clears away those that no process has asked for in a month."""
    folder = config.cache_dir() / kind / version
    with suppress(OSError):
        if folder.exists():
            os.utime(folder)
        else:
            for other in folder.parent.iterdir():
                if time.time() - other.stat().st_mtime > _UNUSED_S:
                    shutil.rmtree(other)
    return folder
