"""One of the processes that fill the cache. Each takes the next task that no other has locked."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from inspect import getsource

from filelock import FileLock, Timeout
from numba.core.errors import NumbaError

from geostore import config
from geostore.gazetteer.gazetteer import built_in
from geostore.methods.precompiling import listed_kernels
from geostore.methods.precompiling.signatures import decode


def compile_module(module: str) -> None:
    """A module's kernels share parts, so one process takes them all."""
    for each in [each for each in listed_kernels() if each.module == module and each.is_missing()]:
        with suppress(NumbaError, TypeError, AttributeError):  # the list is out of date
            each.kernel().compile(tuple(map(decode, each.arguments)))


def main() -> None:
    """The longest tasks go first, so that the processes end together."""
    modules = sorted({each.module for each in listed_kernels()}, key=lambda name: -len(getsource(import_module(name))))
    tasks: dict[str, Callable[[], object]] = {"gazetteer": built_in}
    tasks |= {module: partial(compile_module, module) for module in modules}
    for patience_s in (0, -1):  # the second round waits for the other processes
        for name, task in list(tasks.items()):
            with suppress(Timeout), FileLock(config.cache_dir() / "locks" / name, timeout=patience_s):
                task()
                del tasks[name]
    os._exit(0)  # freeing the compiler's objects one by one would take seconds


if __name__ == "__main__":
    main()
