"""Settings from the environment. Every command imports this module, so it stays light."""

import hashlib
import os
from functools import cache
from pathlib import Path

import platformdirs

from geostore.errors import InputError

INSTALL_ROOT = Path(__file__).resolve().parent.parent  # holds the packages `geostore` and `workers`


def home() -> Path:
    """The folder of the embedded servers' data. It may not exist yet."""
    return _folder("GEOSTORE_HOME", platformdirs.user_data_dir("geostore"))


def cache_dir() -> Path:
    """The folder for what can be built again, shared by all of a user's homes. It may not exist yet."""
    return _folder("GEOSTORE_CACHE", platformdirs.user_cache_dir("geostore"))


def database_url() -> str | None:
    return os.environ.get("GEOSTORE_DATABASE_URL") or None


def redis_url() -> str | None:
    return os.environ.get("GEOSTORE_REDIS_URL") or None


def is_embedded() -> bool:
    """Whether geostore provides the servers and workers itself."""
    return database_url() is None


def worker_processes() -> int:
    """How many processes a worker runs: one a usable core, unless GEOSTORE_WORKERS says otherwise."""
    setting = os.environ.get("GEOSTORE_WORKERS")
    if not setting:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"GEOSTORE_WORKERS is {setting!r}: set it to a number of processes, 1 or more.")
    return int(setting)


@cache
def code_version() -> str:
    """The same on every machine, in a wheel or in a checkout."""
    return fingerprint("geostore", "workers", suffixes=(".py", ".toml", ".arrays"))


def fingerprint(*paths: str, suffixes: tuple[str, ...] = (".py", ".toml")) -> str:
    """A hash of installed files, and of those with these suffixes in installed folders."""
    digest = hashlib.sha256()
    for path in (INSTALL_ROOT / path for path in paths):
        if path.is_file():
            digest.update(path.read_bytes())
        for folder, subfolders, names in os.walk(path):
            # Only a wheel holds the migrations here, and the schema has a version of its own.
            subfolders[:] = sorted(set(subfolders) - {"__pycache__", "migrations"})
            for name in sorted(names):
                if name.endswith(suffixes):
                    digest.update(name.encode() + Path(folder, name).read_bytes())
    return digest.hexdigest()[:12]


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve()
