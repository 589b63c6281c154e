"""How kernels are compiled and cached."""

import gc
import logging
import pickle
import re
from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numba
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from geostore import config
from geostore.caches import versioned_folder

# Free to reorder arithmetic, which lets loops vectorise, but NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}
_OPTIONS: dict[str, Any] = {"fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(r"^from (geostore[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
kernels: list[Any] = []
_log = logging.getLogger(__name__)


class _PartLibrary(JITCodeLibrary):
    """Code that is only ever linked into a kernel, and optimised there.

    Left to itself, numba also optimises each part and makes machine code for it, with all the parts that it calls.
    """

    codegen: Any = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, library or _PartLibrary(target.codegen(), "part"), *others)


# For functions that only kernels call. They allocate nothing, so they skip the counting of references to arrays.
_PART: dict[str, Any] = {**_OPTIONS, "_nrt": False, "no_cpython_wrapper": True, "pipeline_class": _PartCompiler}
part: Any = numba.njit(**_PART, forceinline=True)
# A large part that seldom runs, and would take long to compile if it were copied into each of its callers.
subroutine: Any = numba.njit(**_PART)


def kernel(function: Callable[..., Any]) -> Any:
    """numba has one setting for the whole process's cache, which it reads here, so it is only borrowed."""
    settings: Any = numba.config
    usual, settings.CACHE_DIR = settings.CACHE_DIR, _cache_folder(function.__module__)
    try:
        kernels.append(numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    finally:
        settings.CACHE_DIR = usual
    if stored := getattr(kernels[-1], "_cache", None):
        stored.load_overload = partial(_load_unless_damaged, stored, stored.load_overload)
    return kernels[-1]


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


class _WhileCompiling(event.Listener):
    """Says so once, and pauses the garbage collector, which would take a seventh of the time."""

    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"] in kernels:
            announce()
            compilation.data["was_collecting"] = gc.isenabled()
            gc.disable()

    def on_end(self, compilation: Any) -> None:
        if compilation.data.get("was_collecting"):
            gc.enable()


@cache
def announce() -> None:
    _log.warning("Compiling kernels that are not yet in %s. That can take half a minute.", config.cache_dir())


event.register("numba:compile", _WhileCompiling())
