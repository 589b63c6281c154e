"""Turning examples into the next generation of a corpus."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.grids import Grid
from geostore.grids.sphere import unit_vectors
from geostore.methods.settings import Settings
from geostore.methods.terms.encoding import term_limit, term_priority
from geostore.methods.training.corpus import (
    ALIVE,
    GRID,
    SEGMENTS,
    Corpus,
    ExampleTable,
    Vocabulary,
    concatenate,
    generation_chunk,
    rarity,
    reliability,
)
from geostore.methods.training.workspace import Examples
from geostore.text.hashing import Numbering
from geostore.text.tokens import Tokens, tokenise, whole_keys
from geostore.text.vectors import Rows, damping_table, keep_best, stack, whole_counts

_ENTRIES_A_SEGMENT = 20_000_000  # keeps a chunk far below PostgreSQL's 1 GB for a field

Observer = Callable[[Tokens, np.ndarray], Rows]


class Block(NamedTuple):
    examples: ExampleTable
    counts: Rows
    observations: Rows

    def to_arrays(self) -> Arrays:
        tables = (flatten(name, table) for name, table in self._asdict().items())
        return {name: array for table in tables for name, array in table.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Block":
        return cls(gather(ExampleTable, "examples", arrays), *(gather(Rows, name, arrays) for name in cls._fields[1:]))


def next_generation(
    settings: Settings, parent: Corpus | None, added: Iterable[Examples], removed: np.ndarray, observe: Observer
) -> tuple[Corpus, dict[str, Arrays]]:
    """The corpus with examples added and rows removed, and the chunks that it has beyond its parent's."""
    generation = parent.generation + 1 if parent else 0
    old = parent.vocabulary if parent else Vocabulary(np.empty(0, np.uint64), np.empty(0, np.int32), np.empty(0, "f4"))
    numbering = Numbering(old.keys)
    blocks = [count_terms(settings, batch, generation, numbering, observe) for batch in added]
    died = np.append(parent.died if parent else [], np.full(sum(len(b.examples.keys) for b in blocks), ALIVE))
    died[removed] = generation

    keys, frozen = numbering.keys, len(old.keys)
    frequencies = document_frequencies(blocks, len(keys))
    frequencies[:frozen] = old.frequencies
    priority = term_priority(rarity(frequencies, int((died == ALIVE).sum())))

    grid_kind, points = settings.component("grid"), [block.examples.points for block in blocks]
    grid_state = parent.grid_state if parent else grid_kind.fit(settings.levels, np.concatenate(points))
    grid = grid_kind(settings.levels, grid_state)
    for i, block in enumerate(blocks):
        blocks[i] = trim(settings, block, priority, grid)

    blocks = list(_merged(blocks))
    whole = merge([Block(parent.examples, parent.counts, parent.observations), *blocks] if parent else blocks)
    vocabulary = Vocabulary(keys, frequencies, np.append(old.weights, np.ones(len(keys) - frozen, np.float32)))
    corpus = Corpus(settings, generation, grid_state, vocabulary, whole.examples, died.astype(np.int32), *whole[1:])
    if len(keys) > frozen:
        corpus = corpus.reweighed(frozen)

    added_terms = Vocabulary(*(column[frozen:] for column in corpus.vocabulary))
    chunks = dict([generation_chunk(generation, added_terms, removed)]) | ({} if parent else {GRID: grid_state})
    return corpus, chunks | {segment_name(generation, i): block.to_arrays() for i, block in enumerate(blocks)}


def segment_name(generation: int, number: int) -> str:
    return f"{SEGMENTS}{generation:06}/{number:04}"


def document_frequencies(blocks: Iterable[Block], terms: int) -> np.ndarray:
    frequencies = np.zeros(terms, np.int32)
    for block in blocks:
        np.add.at(frequencies, block.counts.columns, np.int32(1))
    return frequencies


def trim(settings: Settings, block: Block, priority: np.ndarray, grid: Grid) -> Block:
    """Keep each example's best terms, and give it its cells. Both depend on all the other examples."""
    damping = damping_table(settings.component("weighting").logarithmic)
    kept = Rows(*map(np.copy, keep_best(block.counts, damping, priority, term_limit(settings, len(priority)))))
    return Block(block.examples._replace(paths=grid.paths(block.examples.points)), kept, block.observations)


def count_terms(settings: Settings, batch: Examples, generation: int, numbering: Numbering, observe: Observer) -> Block:
    tokens, points = tokenise(batch.texts), unit_vectors(batch.lat, batch.lon).astype(np.float32)
    terms = settings.component("terms")(tokens)
    examples = ExampleTable(
        keys=batch.keys.astype(np.int64),
        revisions=batch.revisions.astype(np.int64),
        points=points,
        paths=np.empty(0),  # known once the grid is fitted
        groups=whole_keys(tokens),
        reliability=reliability(batch.uncertainty_km),
        corrected=batch.corrected.astype(bool),
        born=np.full(len(points), generation, np.int32),
    )
    counts = Rows(terms.starts, numbering.number(terms.keys), whole_counts(terms.counts))
    return Block(examples, counts, observe(tokens, points))


def merge(blocks: list[Block]) -> Block:
    examples, counts, observations = map(list, zip(*blocks, strict=True))
    return Block(concatenate(examples), stack(counts), stack(observations))


def _merged(blocks: list[Block]) -> Iterator[Block]:
    segments = np.cumsum([len(block.counts.columns) for block in blocks]) // _ENTRIES_A_SEGMENT
    for segment in np.unique(segments):
        yield merge([blocks[i] for i in np.flatnonzero(segments == segment)])
