"""The store's packs and a collection's own places in, the arrays of the gazetteer that answers for it out.

The packs are merged with the built-in places into one file on each machine, which all processes and collections map.
A collection's own places are a private layer over that file.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from geostore import arrays, config
from geostore.gazetteer.gazetteer import gazetteer_of
from geostore.gazetteer.own_places import with_own_places
from geostore.gazetteer.version import gazetteer_version
from geostore.jobs.memory import give_back_memory
from geostore.jobs.model_cache import derived_file
from geostore.store import places
from geostore.store.collections import Collection
from geostore.store.gazetteer import lookup, packs
from geostore.store.server import schema
from geostore.store.server.database import Connection

Progress = Callable[[int, int | None], None]

# A longer list changes most pages of the hash table. One file for the collection then costs less than a layer in
# each process.
_MOST_NAMES_A_LAYER = 100_000
_ABANDONED_S = 7 * 24 * 3600  # mapping a file renews its time once a day

# The collections of a process share one mapping, for as long as nothing has written to its file.
_mapped: dict[tuple[Path, int], arrays.Arrays] = {}


def _silently(done: int, total: int | None) -> None:
    pass


def gazetteer_arrays(connection: Connection, collection: Collection | None) -> arrays.Arrays | None:
    """None stands for the built-in gazetteer."""
    beneath = merged_packs(connection)
    count = places.count(connection, collection.id) if collection and collection.places_version else 0
    if not (collection and count):
        return beneath

    def build() -> arrays.Arrays:
        names, lat, lon, population = places.read(connection, collection.id)
        ignored = places.ignored(connection, collection.id)
        return with_own_places(names, np.array(lat), np.array(lon), np.array(population), ignored, beneath)

    if count <= _MOST_NAMES_A_LAYER:
        return build()
    return arrays.mapped(derived_file(connection, f"places-{collection.id}-{collection.places_version}"), build)


def merged_packs(connection: Connection, show: Progress = _silently) -> arrays.Arrays | None:
    """The built-in places with the store's packs, from a file that is written if this machine lacks it."""
    if not (version := packs.version(connection)):
        _mapped.clear()
        return None

    def build() -> arrays.Arrays:
        from geostore.gazetteer.packs import rows
        from geostore.gazetteer.packs.merging import with_packs

        (total, contents), done = packs.contents(connection, version), 0

        def tables(parts: Iterator[bytes]) -> Iterator[Any]:
            nonlocal done
            for table in map(rows.decoded, parts):
                yield table
                show(done := done + table.num_rows, total)

        return with_packs(map(tables, contents))

    path = _folder(connection) / _file_name(version)
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # a pack may be the user's own list
    if (merged := _mapped.get(_state_of(path))) is None:
        _mapped.clear()
        merged = _mapped[_state_of(path)] = arrays.mapped(path, build)
        give_back_memory()
    return merged


def update_lookup(connection: Connection, show: Progress = _silently) -> None:
    """Build the look-up index, unless it is up to date."""
    from geostore.store.gazetteer import lookup_tables

    with connection.transaction():
        packs.lock(connection)
        if not lookup.is_current(connection, code_version()):
            gazetteer = gazetteer_of(merged_packs(connection))
            lookup_tables.fill(connection, gazetteer, packs.version(connection), code_version(), show)


def keep_ready(connection: Connection, is_new_worker: bool) -> None:
    """A worker's upkeep. Only a new one replaces an index that other code built, or two versions would take turns."""
    if not lookup.is_current(connection, code_version() if is_new_worker else None):
        update_lookup(connection)
    clear_unused(connection)


def clear_unused(connection: Connection) -> None:
    """Delete this machine's files of earlier packs. While the packs are being changed, a new one looks the same."""
    folder = _folder(connection)
    for file in folder.parent.glob("*/*"):  # those of other stores, such as one that a restore has replaced
        with suppress(FileNotFoundError):
            if file.parent != folder and time.time() - file.stat().st_mtime > _ABANDONED_S:
                file.unlink()
    if files := list(folder.glob("*")):
        with connection.transaction():
            if packs.lock(connection, wait=False):
                current = _file_name(packs.version(connection))
                for file in files:
                    if not file.name.startswith(current):
                        file.unlink(missing_ok=True)


@cache
def code_version() -> str:
    """Changes with the built-in places, and with the code that merges and indexes them."""
    layering = ("packs", "layers.py", "lookup_index.py")
    return gazetteer_version() + config.fingerprint(*(f"geostore/gazetteer/{name}" for name in layering))


def _state_of(path: Path) -> tuple[Path, int]:
    return path, path.stat().st_mtime_ns if path.exists() else 0


def _folder(connection: Connection) -> Path:
    return config.home() / "packs" / schema.store_id(connection)


def _file_name(packs_version: str) -> str:
    return f"{packs_version}_{code_version()}"
