"""The examples as a model holds them: immutable segments, one or more a training, and tombstones.

Each training of a line of models is a generation. A full training starts a new line at generation 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.methods.settings import Settings
from geostore.methods.terms.weighting import TermUse
from geostore.methods.training.workspace import ModelParts
from geostore.text.vectors import Rows, damping_table, stack, transpose, weigh

ALIVE = np.iinfo(np.int32).max
GRID, GENERATIONS, SEGMENTS = "grid", "generations/", "segments/"

_HALF_RELIABLE_KM = 25.0  # an example this uncertain counts half

Table = TypeVar("Table", bound=tuple)


class ExampleTable(NamedTuple):
    keys: np.ndarray
    revisions: np.ndarray
    points: np.ndarray
    paths: np.ndarray  # the cell at each level
    groups: np.ndarray  # a hash of the text, shared by duplicates
    reliability: np.ndarray  # 1, or less for a vague position
    corrected: np.ndarray
    born: np.ndarray  # the generation that added it


class Vocabulary(NamedTuple):
    """A term's number is its place here. Generations only append, so older nodes stay valid."""

    keys: np.ndarray
    frequencies: np.ndarray  # how many examples held it when it was added
    weights: np.ndarray


def concatenate(tables: list[Table]) -> Table:
    return tables[0] if len(tables) == 1 else type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


def rarity(frequencies: np.ndarray, examples: int) -> np.ndarray:
    """Inverse document frequency, kept just above zero so that a collection of one example still has terms."""
    return np.log2(np.maximum(np.float32(examples) / np.maximum(frequencies, 1, dtype=np.float32), 1.05))


def reliability(uncertainty_km: np.ndarray) -> np.ndarray:
    """How much an example counts. One with no stated uncertainty counts in full."""
    return (1 / (1 + np.nan_to_num(uncertainty_km).clip(0) / _HALF_RELIABLE_KM)).astype(np.float32)


def uncertainty_km(reliability: np.ndarray) -> np.ndarray:
    return _HALF_RELIABLE_KM * (1 / reliability.clip(1e-3) - 1)


def read_all(parts: ModelParts, prefix: str) -> Iterator[Arrays]:
    return map(parts.read, sorted(name for name in parts.names() if name.startswith(prefix)))


def generation_chunk(generation: int, added_terms: Vocabulary, removed_rows: np.ndarray) -> tuple[str, Arrays]:
    return f"{GENERATIONS}{generation:06}", flatten("vocabulary", added_terms) | {"removed": removed_rows}


def read_examples(parts: ModelParts) -> tuple[ExampleTable, np.ndarray]:
    """Every example that the line has held, and the generation that removed each, or ALIVE."""
    examples = concatenate([gather(ExampleTable, "examples", segment) for segment in read_all(parts, SEGMENTS)])
    died = np.full(len(examples.keys), ALIVE, np.int32)
    for generation, chunk in enumerate(read_all(parts, GENERATIONS)):
        died[chunk["removed"]] = generation
    return examples, died


@dataclass(frozen=True)
class Corpus:
    settings: Settings
    generation: int
    grid_state: Arrays
    vocabulary: Vocabulary
    examples: ExampleTable
    died: np.ndarray
    counts: Rows
    observations: Rows  # what the method noted about each example; see `Method.observe`

    @classmethod
    def read(cls, settings: Settings, parts: ModelParts) -> "Corpus":
        generations, segments = list(read_all(parts, GENERATIONS)), list(read_all(parts, SEGMENTS))
        return cls(
            settings,
            len(generations) - 1,
            parts.read(GRID),
            concatenate([gather(Vocabulary, "vocabulary", chunk) for chunk in generations]),
            *read_examples(parts),
            stack([gather(Rows, "counts", segment) for segment in segments]),
            stack([gather(Rows, "observations", segment) for segment in segments]),
        )

    @cached_property
    def rows(self) -> np.ndarray:
        """The living examples in order of their paths, so that every cell is one stretch."""
        living = np.flatnonzero(self.died == ALIVE)
        return living[np.lexsort((self.examples.groups[living], *self.examples.paths[living].T[::-1]))]

    @cached_property
    def damping(self) -> np.ndarray:
        return damping_table(self.settings.component("weighting").logarithmic)

    @property
    def rarity(self) -> np.ndarray:
        return rarity(self.vocabulary.frequencies, len(self.rows))

    def vectors(self, rows: np.ndarray) -> Rows:
        unit_length = self.settings.component("weighting").unit_length
        return weigh(self.counts, rows, self.damping, self.vocabulary.weights, unit_length)

    def postings(self) -> Rows:
        """Each term's examples, as places in `rows`."""
        return transpose(self.vectors(self.rows), len(self.vocabulary.keys))

    def reweighed(self, frozen: int = 0) -> "Corpus":
        """With the weights of all but the first `frozen` terms worked out from the living examples."""
        use = TermUse(self.rarity, self.postings, self.examples.points[self.rows])
        weights = self.settings.component("weighting").weights(use).astype(np.float32)
        weights[:frozen] = self.vocabulary.weights[:frozen]
        return self._with(self.rows, vocabulary=self.vocabulary._replace(weights=weights))

    def without(self, hidden: np.ndarray) -> "Corpus":
        """As if the examples in this mask had never been seen."""
        theirs = self.vectors(np.flatnonzero(hidden)).columns
        frequencies = self.vocabulary.frequencies - np.bincount(theirs, minlength=len(self.vocabulary.keys))
        vocabulary = self.vocabulary._replace(frequencies=frequencies)
        rows = self.rows[~hidden[self.rows]]
        return self._with(rows, vocabulary=vocabulary, died=np.where(hidden, 0, self.died)).reweighed()

    def _with(self, rows: np.ndarray, **changes: Any) -> "Corpus":
        """A changed copy, which is spared sorting its `rows`."""
        changed = replace(self, **changes)
        vars(changed)["rows"] = rows
        return changed
