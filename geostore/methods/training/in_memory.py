"""Training in memory, with no database."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

import numpy as np

from geostore.arrays import Arrays
from geostore.methods.model import Model, compile_model, starter_model
from geostore.methods.precompiling import fill_cache
from geostore.methods.settings import Settings
from geostore.methods.training.steps import first_step, run_step
from geostore.methods.training.workspace import Examples, Inventory, Node

_BATCH = 750


def train_model(
    settings: Settings, examples: Examples, places: Arrays | None = None, threads: int = 1
) -> tuple[Model, "MemoryWorkspace | None"]:
    """The model and its parts. With no examples, the ranked method answers from the starter, which has no parts."""
    if not len(examples.keys) and settings.method == "ranked":
        return starter_model(places), None
    if settings.method == "ranked":
        fill_cache()
    workspace = MemoryWorkspace(threads)
    workspace.train(settings, examples, places)
    return Model(settings, compile_model(settings, workspace), places), workspace


class MemoryWorkspace:
    def __init__(self, threads: int = 1) -> None:
        self._threads = threads
        self._chunks: dict[str, Arrays] = {}
        self._nodes: dict[tuple[int, int], Node] = {}

    def train(self, settings: Settings, examples: Examples, places: Arrays | None = None, **options: bool) -> None:
        """Bring the model up to date with these examples, which are in order of key. For options see `first_step`."""
        self._examples = examples
        steps = [first_step(**options)]
        run = partial(run_step, settings=settings, workspace=self, places=places)
        with ThreadPoolExecutor(self._threads) as pool:
            while steps:
                stage = min(step.stage for step in steps)
                due, steps = [s for s in steps if s.stage == stage], [s for s in steps if s.stage > stage]
                steps += chain.from_iterable((pool.map if min(self._threads, len(due)) > 1 else map)(run, due))
        del self._examples

    def inventory(self) -> Inventory:
        return Inventory(self._examples.keys, self._examples.revisions)

    def examples(self, keys: np.ndarray | None = None) -> Iterator[Examples]:
        all_keys, revisions, texts, *columns = self._examples
        wanted = np.arange(len(all_keys)) if keys is None else np.searchsorted(all_keys, keys)
        for rows in np.split(wanted, range(_BATCH, len(wanted), _BATCH)):
            yield Examples(all_keys[rows], revisions[rows], [texts[row] for row in rows], *(c[rows] for c in columns))

    def names(self) -> Sequence[str]:
        return list(self._chunks)

    def read(self, name: str) -> Arrays:
        return self._chunks[name]

    def write(self, name: str, arrays: Arrays) -> None:
        self._chunks[name] = arrays

    def discard(self, names: Iterable[str]) -> None:
        for name in names:
            del self._chunks[name]

    def nodes(self) -> Sequence[Node]:
        return list(self._nodes.values())

    def node_generations(self) -> dict[tuple[int, int], int]:
        return {key: node.generation for key, node in self._nodes.items()}

    def write_nodes(self, nodes: Sequence[Node]) -> None:
        self._nodes |= {node[:2]: node for node in nodes}

    def discard_nodes(self, keys: Iterable[tuple[int, int]]) -> None:
        for key in keys:
            del self._nodes[key]
