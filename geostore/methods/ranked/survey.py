"""What the sources need to know about where a collection's examples lie."""

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY, NOWHERE, REGION
from geostore.grids.sphere import arc_km, normalised
from geostore.methods.fitted_model import LeafTable
from geostore.methods.ranked.cues import cue_counts, tally
from geostore.methods.ranked.evidence import Sites
from geostore.methods.terms.locality import TermLocality, term_locality
from geostore.methods.training.corpus import Corpus
from geostore.text.vectors import Rows

_FEWEST_FOR_A_HOME = 8  # examples; fewer do not show where a collection lies
_UNSEEN_EXAMPLES = 20.0  # spread over the world by population, so that no area is ruled out
_LIFT_POWER = 0.6


def survey(corpus: Corpus, arrays: Arrays) -> Arrays:
    """The sources' arrays, given those of `FittedModel`."""
    points, leaves = arrays["examples.points"], gather(LeafTable, "leaves", arrays)
    sizes = np.diff(leaves.starts)
    spreads_km = np.add.reduceat(arc_km(points, leaves.centroids.repeat(sizes, axis=0)), leaves.starts[:-1]) / sizes
    weights = np.zeros(len(corpus.died), np.float32)
    weights[corpus.rows] = arrays["examples.reliability"]
    return (
        flatten("geography", term_locality(gather(Rows, "postings", arrays), points))
        | flatten("cues", cue_counts(*tally(corpus.observations, weights)))
        | _survey_sites(points, leaves.centroids, np.column_stack([spreads_km, sizes]))
    )


def no_survey() -> Arrays:
    """The sources' arrays where there are no examples."""
    weights, points = np.empty(0, np.float32), np.empty((0, 3), np.float32)
    return (
        flatten("geography", TermLocality(weights, weights, np.empty(0, np.int32)))
        | flatten("cues", cue_counts(np.empty(0, np.uint64), np.empty((0, 3))))
        | _survey_sites(points, points, np.empty((0, 2)))
    )


def _survey_sites(points: np.ndarray, leaf_points: np.ndarray, leaf_shapes: np.ndarray) -> dict[str, np.ndarray]:
    areas, (home, extent_km) = built_in().areas_at(points), _home(points)
    return flatten("home", Sites(home, built_in().areas_at(home))) | {
        "home_extent_km": np.array(extent_km),
        "example_areas": areas,
        "leaf_areas": built_in().areas_at(leaf_points),
        "leaf_shapes": (np.log1p(leaf_shapes) / 3).astype(np.float32),
        "area_shares": _area_shares(areas),
    }


def _home(points: np.ndarray) -> tuple[np.ndarray, float]:
    """The examples' geometric median, as a list of one point or none, and the distance that takes in nine tenths."""
    if len(points) < _FEWEST_FOR_A_HOME:
        return points[:0], 0.0
    sample = points[:: len(points) // 2000 + 1]
    middle = normalised(sample.mean(axis=0))
    for _ in range(8):
        middle = normalised(1 / (arc_km(sample, middle) + 0.1) @ sample)
    return middle[None].astype(np.float32), max(float(np.quantile(arc_km(sample, middle), 0.9)), 0.1)


def _area_shares(example_areas: np.ndarray) -> np.ndarray:
    """For each area: its examples on a log scale, and their share of its parent's against the share of its people.

    The row of NOWHERE stands for the whole world.
    """
    gazetteer = built_in()
    kinds, areas, log_population = (
        column[: gazetteer.area_count]
        for column in (gazetteer.places.kinds, gazetteer.places.areas, gazetteer.places.log_population)
    )
    counts, people = np.bincount(example_areas.ravel(), minlength=len(kinds)), 10.0**log_population
    counts[NOWHERE], people[NOWHERE] = len(example_areas), people[kinds == COUNTRY].sum()
    parents = np.where(kinds == REGION, areas[:, COUNTRY], NOWHERE)
    expected = np.maximum(people / people[parents], 1e-3)
    observed = (counts + _UNSEEN_EXAMPLES * expected) / (counts[parents] + _UNSEEN_EXAMPLES)
    lift = np.where((kinds == REGION) | (kinds == COUNTRY), (observed / expected) ** _LIFT_POWER, 1)
    return np.column_stack([np.log1p(counts) / 5, lift]).astype(np.float32)
