"""Every source's word on a text, in one shape: weighted points."""

from typing import NamedTuple

import numpy as np

from geostore.grids.sphere import EARTH_KM
from geostore.kernels import kernel, offer, part
from geostore.methods.geography import Geography
from geostore.methods.ranked.readings import AREAS_KEPT, TOWNS_KEPT, Ranking, Readings
from geostore.methods.similar import Similar
from geostore.methods.tree import Leaves
from geostore.places.tables import NOWHERE, Places
from geostore.text.vectors import Rows

TOWNS, BEARINGS, SIMILAR, TERMS, CELLS, AREAS = range(6)
SOURCES = 6
KEPT = np.array([TOWNS_KEPT, 4, 16, 10, 6, AREAS_KEPT])
OFFSETS = np.cumsum([0, *KEPT])

# The columns of a piece of evidence, after x, y and z. What BROAD, SHARP and DETAIL measure depends on the source.
BROAD, SHARP, DETAIL = 3, 4, 5
# Its links, after the county, region and country: the reading, example, vector entry or leaf that it comes from.
ORIGIN = 3

_UNSTATED_KM = 7.0  # how far "north of Beaver" is taken to be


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
        np.empty((texts, OFFSETS[-1], 6), np.float32),
        np.empty((texts, OFFSETS[-1], 4), np.int32),
        np.empty((texts, KEPT[BEARINGS], 6), np.float32),
    )


@part
def _add(
    evidence: Evidence, text: int, source: int, sites: Sites, site: int, origin: int, values: tuple[float, float, float]
) -> int:
    at = OFFSETS[source] + evidence.counts[text, source]
    evidence.counts[text, source] += 1
    for k in range(3):
        evidence.values[text, at, k], evidence.links[text, at, k] = sites.points[site, k], sites.areas[site, k]
    evidence.values[text, at, BROAD], evidence.values[text, at, SHARP], evidence.values[text, at, DETAIL] = values
    evidence.links[text, at, ORIGIN] = origin
    return at


@kernel
def add_cells(evidence: Evidence, leaves: Leaves, sites: Sites, spreads: np.ndarray) -> None:
    for text in range(len(evidence.counts)):
        for i in range(min(KEPT[CELLS], leaves.numbers.shape[1])):
            leaf, probability = leaves.numbers[text, i], leaves.probabilities[text, i]
            if probability > 0:
                _add(evidence, text, CELLS, sites, leaf, leaf, (probability, probability**2, spreads[leaf]))


@kernel
def add_similar(evidence: Evidence, similar: Similar, sites: Sites) -> None:
    for text in range(len(evidence.counts)):
        similarities, total = similar.similarities[text, : KEPT[SIMILAR]], 1e-30
        for similarity in similarities:
            total += np.float64(similarity) ** 4
        for i in range(len(similarities)):
            if similarities[i] > 0:
                example, share = similar.examples[text, i], np.float64(similarities[i]) ** 4 / total
                _add(evidence, text, SIMILAR, sites, example, example, (similarities[i], share, similarities[i] ** 3))


@kernel
def add_terms(evidence: Evidence, vectors: Rows, geography: Geography, sites: Sites, standing: np.ndarray) -> None:
    scores, entries = np.empty(KEPT[TERMS], np.float32), np.empty(KEPT[TERMS], np.int64)
    for text in range(len(evidence.counts)):
        count = 0
        for j in range(vectors.starts[text], vectors.starts[text + 1]):
            term = vectors.columns[j]
            count = offer(scores, entries, count, vectors.values[j] * geography.locality[term], j)
        for i in range(count):
            term, weight = vectors.columns[entries[i]], vectors.values[entries[i]]
            if standing[geography.densest[term]] > 0:
                values = scores[i], weight * geography.tightness[term], geography.locality[term]
                _add(evidence, text, TERMS, sites, geography.densest[term], entries[i], values)


@kernel
def add_places(evidence: Evidence, readings: Readings, weights: np.ndarray, ranking: Ranking, places: Places) -> None:
    sites = Sites(places.points, places.areas)
    for text in range(len(evidence.counts)):
        for source, best in ((TOWNS, ranking.towns), (AREAS, ranking.areas)):
            for r in best[text]:
                if r >= 0:
                    place = readings.places[r]
                    size = places.log_population[place] / 2 - 2 if source == TOWNS else places.extent_km[place]
                    _add(evidence, text, source, sites, place, r, (weights[r, 0], weights[r, 1], size))


@kernel
def add_bearings(evidence: Evidence, readings: Readings, bearings: np.ndarray) -> None:
    """A point for each of the best towns that the text gives a direction from."""
    for text in range(len(evidence.counts)):
        values, links = evidence.values[text], evidence.links[text]
        for town in range(OFFSETS[TOWNS], OFFSETS[TOWNS] + evidence.counts[text, TOWNS]):
            east, north, stated_km = bearings[readings.mentions[links[town, ORIGIN]]]
            count = evidence.counts[text, BEARINGS]
            if (east == 0 and north == 0) or count == KEPT[BEARINGS]:
                continue
            x, y, z = values[town, 0], values[town, 1], values[town, 2]
            ring = np.sqrt(x * x + y * y) + 1e-9
            along = (-east * y - north * z * x) / ring, (east * x - north * z * y) / ring, north * ring
            angle, at = (stated_km or _UNSTATED_KM) / EARTH_KM, OFFSETS[BEARINGS] + count
            for k in range(3):
                values[at, k] = values[town, k] * np.cos(angle) + along[k] * np.sin(angle)
                links[at, k] = links[town, k] if k or stated_km < 25 else NOWHERE
                evidence.headings[text, count, k], evidence.headings[text, count, 3 + k] = values[town, k], along[k]
            stated = stated_km > 0
            values[at, BROAD], values[at, SHARP] = values[town, BROAD], values[town, BROAD] * stated
            values[at, DETAIL], links[at, ORIGIN] = np.log1p(stated_km) / 3, links[town, ORIGIN]
            evidence.counts[text, BEARINGS] += 1
