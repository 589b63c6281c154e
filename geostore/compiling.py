"""How kernels are compiled and cached."""

import logging
import pickle
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
from numba.core import event

from geostore import config
from geostore.caches import versioned_folder

# Free to reorder arithmetic, which lets loops vectorise, but NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS: dict[str, Any] = {"fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^from (geostore[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_kernels: list[Any] = []
_log = logging.getLogger(__name__)

# For functions that only kernels call. They allocate nothing, so they skip the counting of references to arrays.
_INLINED: dict[str, Any] = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
part: Any = numba.njit(**_OPTIONS, **_INLINED)


def kernel(function: Callable[..., Any]) -> Any:
    """numba has one setting for the whole process's cache, which it reads here, so it is only borrowed."""
    settings: Any = numba.config
    usual, settings.CACHE_DIR = settings.CACHE_DIR, _cache_folder(function.__module__)
    try:
        _kernels.append(numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    finally:
        settings.CACHE_DIR = usual
    if stored := getattr(_kernels[-1], "_cache", None):
        stored.load_overload = partial(_load_unless_damaged, stored, stored.load_overload)
    return _kernels[-1]


def _load_unless_damaged(stored: Any, load: Callable[..., Any], *arguments: Any) -> Any:
    """None makes numba compile the kernel again."""
    try:
        return load(*arguments)
    except (pickle.UnpicklingError, EOFError):
        stored.flush()
        return None


@cache
def _cache_folder(module: str) -> str:
    """numba checks only a kernel's own file, though it inlines functions and constants from those that it imports."""
    files, waiting = set(), _files_of([module])
    while waiting:
        files |= waiting
        waiting = set().union(*map(_imported_files, waiting)) - files
    return str(versioned_folder("kernels", config.fingerprint(*sorted(files))))


@cache
def _imported_files(file: str) -> set[str]:
    imports = _IMPORT.findall((config.INSTALL_ROOT / file).read_text("utf-8"))
    members = [f"{module}.{name}" for module, names in imports for name in re.findall(r"\w+", names)]
    return _files_of([module for module, _ in imports] + members)


def _files_of(modules: list[str]) -> set[str]:
    files = (module.replace(".", "/") + ending for module in modules for ending in (".py", "/__init__.py"))
    return {file for file in files if (config.INSTALL_ROOT / file).is_file()}


def kernels_ready() -> int:
    return sum(bool(each.signatures) for each in _kernels)


class _Announcer(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] in _kernels:
            _announce()

    def on_end(self, compilation: Any) -> None:
        pass


@cache
def _announce() -> None:
    _log.warning("Compiling kernels that are not yet in %s. That can take half a minute.", config.cache_dir())


event.register("numba:compile", _Announcer())
