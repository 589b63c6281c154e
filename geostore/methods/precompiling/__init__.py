"""Fills an empty cache on several cores at once.

numba compiles a kernel when it is first called, so one after another. `kernels.jsonl` lists the argument types of
those that every job needs, which lets other processes compile them beforehand. `python -m tools.list_kernels` writes
it. A kernel that it lacks or has wrong is only compiled later, on its first call.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from geostore import config

LIST_PATH = Path(__file__).with_name("kernels.jsonl")

_MOST_PROCESSES = 4  # with more, building the gazetteer is what takes longest


class Listed(NamedTuple):
    module: str
    name: str
    arguments: list[Any]  # see `signatures`

    def kernel(self) -> Any:
        return getattr(import_module(self.module), self.name, None)

    def is_missing(self) -> bool:
        """Whether it is a kernel that the cache does not have."""
        stats = getattr(self.kernel(), "stats", None)
        pattern = f"{self.module.rpartition('.')[2]}.{self.name}-*.nbi"
        return stats is not None and not any(Path(stats.cache_path).glob(pattern))


@cache
def listed_kernels() -> list[Listed]:
    return [Listed(*json.loads(line)) for line in LIST_PATH.read_text("utf-8").splitlines()]


_cached_count = 0


def cached_count() -> int:
    """How many of the listed kernels `fill_cache` has seen in the cache so far."""
    return _cached_count


@cache
def fill_cache() -> None:
    """Whatever the other processes fail at, this one does when it needs it, and then reports the error."""
    from geostore.compiling import announce
    from geostore.gazetteer.gazetteer import gazetteer_path

    tasks = len({each.module for each in _missing()}) + (not gazetteer_path().exists())
    if not tasks:
        return
    announce()
    with ExitStack() as stack:
        for process in [_start(stack) for _ in range(min(tasks, config.worker_processes(), _MOST_PROCESSES))]:
            while _is_running(process):
                _missing()


def _missing() -> list[Listed]:
    global _cached_count
    missing = [each for each in listed_kernels() if each.is_missing()]
    _cached_count = len(listed_kernels()) - len(missing)
    return missing


def _start(stack: ExitStack) -> subprocess.Popen:
    environment = os.environ | {"GEOSTORE_CACHE": str(config.cache_dir().absolute())}
    command = [sys.executable, "-m", __name__]
    process = subprocess.Popen(command, cwd=config.INSTALL_ROOT, env=environment, stderr=subprocess.DEVNULL)
    stack.enter_context(process)
    stack.callback(process.terminate)
    return process


def _is_running(process: subprocess.Popen) -> bool:
    try:
        process.wait(0.5)
    except subprocess.TimeoutExpired:
        return True
    return False
