"""Every source's word on a text, in one shape: weighted points."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.records import NOWHERE, Places
from geostore.grids.sphere import EARTH_KM
from geostore.kernels import offer
from geostore.methods.ranked.readings import AREAS_KEPT, TOWNS_KEPT, Ranking, Readings
from geostore.methods.similar import Similar
from geostore.methods.terms.locality import TermLocality
from geostore.methods.tree.cell_tree import Leaves
from geostore.text.vectors import Rows

# Those before AREAS vote by distance. SEATS are the largest towns of named areas, and HOME is the collection's middle.
TOWNS, BEARINGS, SIMILAR, TERMS, CELLS, LORE, AREAS, HOME, SEATS = range(9)
SOURCES = 9
KEPT = np.array([TOWNS_KEPT, 4, 16, 8, 4, 6, AREAS_KEPT, 1, 3])
OFFSETS = np.cumsum([0, *KEPT])
SOURCE_OF = np.arange(SOURCES).repeat(KEPT)  # each piece's
FROM_NAMES = (TOWNS, BEARINGS, AREAS, SEATS)

# A piece's values, after x, y and z: its weight for the region and for the very spot, how large or far-reaching it
# is, and one more measure that depends on the source.
BROAD, SHARP, SIZE, EXTRA = 3, 4, 5, 6
# Its links, after the county, region and country: the reading, example, term or leaf that it comes from.
ORIGIN = 3

_UNSTATED_KM = 7.0  # how far "north of Beaver" is taken to be
_OUTER_SHARE = 0.55  # of its extent, how far "northern Peru" is from the middle of Peru


class Evidence(NamedTuple):
    """A text's pieces from source `s` start at `OFFSETS[s]`, best first."""

    counts: np.ndarray  # texts by sources
    values: np.ndarray
    links: np.ndarray
    headings: np.ndarray  # for each piece from a bearing: where it starts, and a unit vector along it


class Sites(NamedTuple):
    points: np.ndarray
    areas: np.ndarray


def no_evidence(texts: int) -> Evidence:
    return Evidence(
        np.zeros((texts, SOURCES), np.int64),
        np.empty((texts, OFFSETS[-1], EXTRA + 1), np.float32),
        np.empty((texts, OFFSETS[-1], ORIGIN + 1), np.int32),
        np.empty((texts, KEPT[BEARINGS], 6), np.float32),
    )


def present(counts: np.ndarray) -> np.ndarray:
    """Which pieces each text has."""
    return np.arange(len(SOURCE_OF)) - OFFSETS[SOURCE_OF] < counts[:, SOURCE_OF]


def strongest(evidence: Evidence, sources: list[int]) -> np.ndarray:
    """For each text, x, y, z and BROAD of the first piece from each of these sources. Zeros where there is none."""
    first = evidence.values[:, OFFSETS[sources], : BROAD + 1]
    return np.ascontiguousarray(np.where(evidence.counts[:, sources, None] > 0, first, 0))


@part
def add_piece(evidence: Evidence, text: int, source: int, sites: Sites, site: int, origin: int) -> int:
    """Add a piece at a site, and return where it is. Its values after x, y and z are left to the caller."""
    at = OFFSETS[source] + evidence.counts[text, source]
    evidence.counts[text, source] += 1
    for k in range(3):
        evidence.values[text, at, k], evidence.links[text, at, k] = sites.points[site, k], sites.areas[site, k]
    evidence.links[text, at, ORIGIN] = origin
    return at


@kernel
def add_cells(evidence: Evidence, leaves: Leaves, sites: Sites, shapes: np.ndarray) -> None:
    """`shapes` has each leaf's spread and its number of examples, on log scales."""
    for text in range(len(evidence.counts)):
        for i in range(min(KEPT[CELLS], leaves.numbers.shape[1])):
            leaf, probability = leaves.numbers[text, i], leaves.probabilities[text, i]
            if probability > 0:
                piece = evidence.values[text, add_piece(evidence, text, CELLS, sites, leaf, leaf)]
                piece[BROAD], piece[SHARP] = probability, probability**2
                piece[SIZE], piece[EXTRA] = shapes[leaf, 0], shapes[leaf, 1]


@kernel
def add_similar(evidence: Evidence, similar: Similar, known: np.ndarray, sites: Sites) -> None:
    """A cosine counts only known terms, so it says less the smaller the `known` share of a text is."""
    for text in range(len(evidence.counts)):
        similarities, total = similar.similarities[text, : KEPT[SIMILAR]], 1e-30
        for similarity in similarities:
            total += np.float64(similarity) ** 4
        for i in range(len(similarities)):
            if similarities[i] > 0:
                piece = evidence.values[
                    text,
                    add_piece(evidence, text, SIMILAR, sites, similar.examples[text, i], similar.examples[text, i]),
                ]
                piece[BROAD], piece[SHARP] = similarities[i], np.float64(similarities[i]) ** 4 / total
                piece[SIZE], piece[EXTRA] = 2 * (similarities[i] * known[text]) ** 2, similarities[i] - similarities[-1]


@kernel
def add_terms(evidence: Evidence, vectors: Rows, geography: TermLocality, sites: Sites, standing: np.ndarray) -> None:
    scores, entries = np.empty(KEPT[TERMS], np.float32), np.empty(KEPT[TERMS], np.int64)
    all_scores = np.empty(len(vectors.columns), np.float32)
    for j in range(len(all_scores)):
        all_scores[j] = vectors.values[j] * geography.locality[vectors.columns[j]]
    for text in range(len(evidence.counts)):
        count = 0
        for j in range(vectors.starts[text], vectors.starts[text + 1]):
            count = offer(scores, entries, count, all_scores[j], j)
        for i in range(count):
            term, weight = vectors.columns[entries[i]], vectors.values[entries[i]]
            weight *= standing[geography.densest[term]]
            if weight > 0:
                piece = evidence.values[
                    text, add_piece(evidence, text, TERMS, sites, geography.densest[term], entries[i])
                ]
                piece[BROAD], piece[SHARP] = weight * geography.locality[term], weight * geography.tightness[term]
                piece[SIZE], piece[EXTRA] = geography.locality[term], geography.tightness[term]


@kernel
def add_places(evidence: Evidence, readings: Readings, weights: np.ndarray, ranking: Ranking, places: Places) -> None:
    sites = Sites(places.points, places.areas)
    for text in range(len(evidence.counts)):
        for source, best in ((TOWNS, ranking.towns), (AREAS, ranking.areas), (SEATS, ranking.areas)):
            for r in best[text, : KEPT[source]]:
                if r >= 0:
                    place = readings.places[r]
                    piece = evidence.values[
                        text,
                        add_piece(evidence, text, source, sites, places.seats[place] if source == SEATS else place, r),
                    ]
                    piece[BROAD], piece[SHARP], piece[EXTRA] = weights[r, 0], weights[r, 1], readings.claims[r]
                    piece[SIZE] = places.log_population[place] / 2 - 2 if source == TOWNS else places.extent_km[place]


@kernel
def add_home(evidence: Evidence, home: Sites, extent_km: float) -> None:
    """Only for texts with other evidence: by itself, the collection's middle says nothing about a text."""
    for text in range(len(evidence.counts)):
        pieces = 0
        for source in range(SOURCES):
            pieces += evidence.counts[text, source]
        if pieces:
            piece = evidence.values[text, add_piece(evidence, text, HOME, home, 0, 0)]
            piece[BROAD], piece[SHARP], piece[SIZE], piece[EXTRA] = 1, 0, extent_km, 0


@part
def _travel(start: np.ndarray, east: float, north: float, km: float, end: np.ndarray, heading: np.ndarray) -> None:
    x, y, z = start[0], start[1], start[2]
    ring, angle = np.sqrt(x * x + y * y) + 1e-9, km / EARTH_KM
    along = (-east * y - north * z * x) / ring, (east * x - north * z * y) / ring, north * ring
    for k in range(3):
        heading[k], heading[3 + k] = start[k], along[k]
        end[k] = start[k] * np.cos(angle) + along[k] * np.sin(angle)


@kernel
def add_bearings(evidence: Evidence, readings: Readings, bearings: np.ndarray) -> None:
    """A point for each of the best towns that the text gives a direction from. An area moves to its stated side."""
    unused = np.empty(6, np.float32)
    for text in range(len(evidence.counts)):
        values, links = evidence.values[text], evidence.links[text]
        for area in range(OFFSETS[AREAS], OFFSETS[AREAS] + evidence.counts[text, AREAS]):
            east, north, stated_km, _ = bearings[readings.mentions[links[area, ORIGIN]]]
            if (east or north) and not stated_km:
                _travel(values[area], east, north, _OUTER_SHARE * values[area, SIZE], values[area], unused)
                values[area, SIZE] *= 0.75
        for town in range(OFFSETS[TOWNS], OFFSETS[TOWNS] + evidence.counts[text, TOWNS]):
            east, north, stated_km, away = bearings[readings.mentions[links[town, ORIGIN]]]
            count = evidence.counts[text, BEARINGS]
            if not away or count == KEPT[BEARINGS]:
                continue
            at = OFFSETS[BEARINGS] + count
            _travel(values[town], east, north, stated_km or _UNSTATED_KM, values[at], evidence.headings[text, count])
            for k in range(ORIGIN + 1):
                links[at, k] = links[town, k] if k or stated_km < 25 else NOWHERE
            values[at, BROAD], values[at, SHARP] = values[town, BROAD], values[town, BROAD] * (stated_km > 0)
            values[at, SIZE], values[at, EXTRA] = np.log1p(stated_km) / 3, values[town, SIZE]
            evidence.counts[text, BEARINGS] += 1
