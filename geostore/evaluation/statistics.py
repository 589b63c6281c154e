"""What a collection's examples are like, and where a term is used."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geostore.errors import InputError
from geostore.evaluation.results import Table, level_label
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import centroids, lat_lon, unit_vectors
from geostore.methods.settings import Settings
from geostore.methods.terms.spread import geographic_spread
from geostore.methods.training.workspace import Examples
from geostore.text.hashing import Numbering
from geostore.text.phrases import find_phrases, phrases_of
from geostore.text.tokens import tokenise
from geostore.text.vectors import Rows

_CELLS_NAMED = 10


@dataclass
class Statistics:
    """Arrays have a row for each example."""

    name: str
    documents: int  # examples or not
    settings: Settings  # whose grid counts the cells
    vocabulary: int
    words: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    term: str | None
    uses: np.ndarray  # of the term

    @cached_property
    def figures(self) -> dict[str, Any]:
        points, grid, levels = unit_vectors(self.lat, self.lon), self.settings.component("grid"), self.settings.levels
        paths = grid(levels, grid.fit(levels, points)).paths(points)
        return {
            "name": self.name,
            "documents": self.documents,
            "examples": len(points),
            "words": int(self.words.sum()),
            "words_per_example": _distribution(self.words),
            "vocabulary": self.vocabulary,
            "grid": self.settings.grid,
            "levels": [_level_figures(level, cells) for level, cells in zip(levels, paths.T, strict=True)],
        } | ({"term": self._term_figures(points, paths[:, -1])} if self.term else {})

    def tables(self) -> Iterator[Table]:
        figures, counts = self.figures, ["documents", "examples", "words", "vocabulary"]
        lengths = [f"{value:,}" for value in figures["words_per_example"].values()]
        row = [*(f"{figures[count]:,}" for count in counts), *lengths]
        yield Table(self.name, [*counts, "mean words", "median", "most"], [row])
        levels = [
            [level_label(figures["grid"], each["level"]), f"{each['occupied_cells']:,}"]
            + [f"{value:,}" for value in each["examples_per_cell"].values()]
            for each in figures["levels"]
        ]
        header = ["level (cell size)", "occupied cells", "mean examples a cell", "median", "most"]
        yield Table(f"Cells ({figures['grid']})", header, levels)
        if term := figures.get("term"):
            title = f'"{self.term}": uses {term["uses"]:,}, examples {term["examples"]:,}'
            rows = [
                [f"{cell['examples']:,} of {cell['of']:,}", f"{cell['lat']:.3f}", f"{cell['lon']:.3f}", cell["near"]]
                for cell in term["cells"]
            ]
            spread = f", geographic spread {term['spread']}" if rows else ""
            yield Table(title + spread, ["examples in the cell", "lat", "lon", "near"], rows)

    def _term_figures(self, points: np.ndarray, leaves: np.ndarray) -> dict[str, Any]:
        users = np.flatnonzero(self.uses).astype(np.int32)
        cells, cell_of, counts = np.unique(leaves[users], return_inverse=True, return_counts=True)
        fullest = np.argsort(-counts, kind="stable")[:_CELLS_NAMED]
        middles = centroids(points[users], cell_of, len(cells))[fullest]
        naming = built_in().name(middles, np.zeros(len(middles)))
        names = zip(naming.place, naming.region, naming.country, strict=True)
        postings = Rows(np.array([0, len(users)]), users, np.empty(0, np.float32))
        return {
            "text": self.term,
            "uses": int(self.uses.sum()),
            "examples": len(users),
            "spread": round(float(geographic_spread(postings, points)[0]), 3) if len(users) else None,
            "cells": [
                {"cell": int(cells[i]), "examples": int(counts[i]), "of": int((leaves == cells[i]).sum())}
                | {"lat": round(float(lat), 5), "lon": round(float(lon), 5), "near": ", ".join(filter(None, name))}
                for i, lat, lon, name in zip(fullest, *lat_lon(middles), names, strict=True)
            ],
        }


def gather_statistics(
    name: str, documents: int, settings: Settings, examples: Iterable[Examples], term: str | None = None
) -> Statistics:
    phrases, vocabulary, columns = phrases_of([term or ""]), Numbering(np.empty(0, np.uint64)), []
    if term is not None and not phrases.whole.any():
        raise InputError(f"The term {term!r} has no letters or digits: give a word or a phrase.")
    for batch in examples:
        tokens = tokenise(batch.texts)
        vocabulary.number(tokens.keys)
        uses = np.diff(np.searchsorted(find_phrases(tokens, phrases)[0], tokens.starts))
        columns.append((np.diff(tokens.starts), batch.lat, batch.lon, uses))
    if not columns:
        raise InputError(f"Collection {name!r} has no examples to describe: add rows that have a position first.")
    words, lat, lon, uses = map(np.concatenate, zip(*columns, strict=True))
    return Statistics(name, documents, settings, len(vocabulary.keys), words, lat, lon, term, uses)


def _level_figures(level: int, cells: np.ndarray) -> dict[str, Any]:
    sizes = np.unique(cells, return_counts=True)[1]
    return {"level": level, "occupied_cells": len(sizes), "examples_per_cell": _distribution(sizes)}


def _distribution(counts: np.ndarray) -> dict[str, float]:
    return {"mean": round(float(counts.mean()), 1), "median": float(np.median(counts)), "most": int(counts.max())}
