"""The engine's view of a stored model, and of one that is being trained."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Self
from uuid import UUID, uuid4

import numpy as np

from geostore.arrays import Arrays, mapped, save, unpack
from geostore.jobs import model_cache
from geostore.methods.training.workspace import Examples, Inventory, Node
from geostore.store.documents import examples
from geostore.store.models import parts
from geostore.store.models.models import Version
from geostore.store.server.database import Connection

_EXAMPLES_A_BATCH = 4000


def read_inventory(connection: Connection, collection_id: int) -> Inventory:
    pairs = np.frombuffer(examples.inventory(connection, collection_id), ">i8").reshape(-1, 2).astype(np.int64)
    order = np.argsort(pairs[:, 0])
    return Inventory(pairs[order, 0], pairs[order, 1])


def read_examples(connection: Connection, keys: np.ndarray) -> Iterator[Examples]:
    keys = np.sort(keys)
    for start in range(0, len(keys), _EXAMPLES_A_BATCH):
        if rows := examples.read(connection, keys[start : start + _EXAMPLES_A_BATCH].tolist()):
            found, revisions, texts, *numbers = zip(*rows, strict=True)
            yield Examples(np.array(found), np.array(revisions), list(texts), *map(np.array, numbers))


class StoredParts:
    def __init__(self, connection: Connection, version: Version) -> None:
        self._connection, self._version = connection, version
        self._folder = model_cache.folder(connection)
        self._chunks = parts.chunk_names(connection, version.id)

    def names(self) -> Sequence[str]:
        return list(self._chunks)

    def read(self, name: str) -> Arrays:
        uuid = self._chunks[name]
        return mapped(self._folder / str(uuid), lambda: unpack(parts.read_chunk(self._connection, uuid)))

    def nodes(self) -> Sequence[Node]:
        return list(map(Node._make, parts.read_nodes(self._connection, self._version.id)))


class StoredWorkspace(StoredParts):
    """Holds one step's writes back until `commit`. Chunks wait on disk, where they then serve as the local copy."""

    def __init__(self, connection: Connection, version: Version) -> None:
        super().__init__(connection, version)
        self._new_chunks: dict[str, UUID | None] = {}  # None for one that is discarded
        self._new_nodes: dict[tuple[int, int], Node | None] = {}

    @cached_property
    def _inventory(self) -> Inventory:
        return read_inventory(self._connection, self._version.collection_id)

    def inventory(self) -> Inventory:
        return self._inventory

    def examples(self, keys: np.ndarray | None = None) -> Iterator[Examples]:
        return read_examples(self._connection, self._inventory.keys if keys is None else keys)

    def write(self, name: str, arrays: Arrays) -> None:
        self._new_chunks[name] = uuid = uuid4()
        save(self._waiting_file(uuid), arrays)

    def discard(self, names: Iterable[str]) -> None:
        self._new_chunks |= dict.fromkeys(names)

    def node_generations(self) -> dict[tuple[int, int], int]:
        return parts.node_generations(self._connection, self._version.id)

    def write_nodes(self, nodes: Sequence[Node]) -> None:
        self._new_nodes |= {(int(node.level), int(node.cell)): node for node in nodes}

    def discard_nodes(self, keys: Iterable[tuple[int, int]]) -> None:
        self._new_nodes |= {(int(level), int(cell)): None for level, cell in keys}

    def commit(self) -> None:
        """Store the writes, in the caller's transaction."""
        connection, collection_id, model_id = self._connection, self._version.collection_id, self._version.id
        if self._new_chunks:
            parts.discard_chunks(connection, model_id, self._new_chunks)
        for name, uuid in self._new_chunks.items():
            if uuid:
                parts.add_chunk(connection, collection_id, model_id, name, uuid, self._waiting_file(uuid))
        if self._new_nodes:
            parts.discard_nodes(connection, model_id, list(self._new_nodes))
            nodes = [(*key, int(node.generation), node.arrays) for key, node in self._new_nodes.items() if node]
            parts.add_nodes(connection, collection_id, model_id, nodes)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type | None, *_: object) -> None:
        for uuid in filter(None, self._new_chunks.values()):
            file = self._waiting_file(uuid)
            with suppress(FileNotFoundError):
                file.unlink() if error else file.replace(self._folder / str(uuid))

    def _waiting_file(self, uuid: UUID) -> Path:
        """Named after the training, so that it is not cleared away while that runs."""
        return self._folder / f"{self._version.uuid}_{uuid}"
