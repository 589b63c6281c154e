"""What a training needs from its surroundings. Memory provides it for `Geocoder`, and PostgreSQL for the workers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from geostore.arrays import Arrays

SCRATCH = "scratch/"  # chunks named so serve one training, and are discarded by its last step


class Inventory(NamedTuple):
    """Which examples there are. A revision changes with anything that `Examples` holds."""

    keys: np.ndarray  # int64
    revisions: np.ndarray  # int64


class Examples(NamedTuple):
    keys: np.ndarray
    revisions: np.ndarray
    texts: Sequence[str]  # a title, where there is one, is the first line
    lat: np.ndarray
    lon: np.ndarray
    uncertainty_km: np.ndarray  # NaN where unknown
    corrected: np.ndarray  # bool: a person placed it

    @classmethod
    def numbered(cls, texts: Sequence[str], lat: np.ndarray, lon: np.ndarray, uncertainty_km: Any = None) -> "Examples":
        """Examples that no store holds, keyed by their rows."""
        keys, uncertainty = np.arange(len(texts)), np.broadcast_to(np.array(uncertainty_km, float), len(texts))
        return cls(keys, np.zeros_like(keys), texts, lat, lon, uncertainty, np.zeros(len(texts), bool))


class Node(NamedTuple):
    """The classifier that chooses among the children of one cell: an immutable row of plain arrays."""

    level: int  # 0 is the root
    cell: int
    generation: int  # which training of its line fitted it
    arrays: bytes  # see `geostore.methods.tree.nodes`


class Step(NamedTuple):
    """A unit of training. It may run once every step of a lower stage is done, the costliest first."""

    stage: int
    kind: str
    arguments: dict[str, Any]  # JSON
    cost: float = 0.0


class ModelParts(Protocol):
    """A model as it is stored: named chunks of arrays, and nodes."""

    def names(self) -> Sequence[str]: ...

    def read(self, name: str) -> Arrays:
        """The arrays may be read-only."""

    def nodes(self) -> Sequence[Node]: ...


class Workspace(ModelParts, Protocol):
    """A model being trained. It starts with the parts of the model that it follows, if there is one.

    A step never reads what it has itself written, so its writes can be held back and committed together with the
    steps that it returns. Only the first step reads examples, and it must see one snapshot of them.
    """

    def inventory(self) -> Inventory: ...

    def examples(self, keys: np.ndarray | None = None) -> Iterator[Examples]:
        """Stream all examples, or those with these keys, in order of key and a few thousand at a time."""

    def write(self, name: str, arrays: Arrays) -> None:
        """Add a chunk, or replace the one of that name."""

    def discard(self, names: Iterable[str]) -> None: ...

    def node_generations(self) -> dict[tuple[int, int], int]:
        """The generation of each node, by level and cell."""

    def write_nodes(self, nodes: Sequence[Node]) -> None:
        """Add nodes, or replace those of the same level and cell."""

    def discard_nodes(self, keys: Iterable[tuple[int, int]]) -> None: ...
