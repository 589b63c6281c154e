"""A collection's examples go in. Out come their areas, and how much likelier the collection makes each area."""

import numpy as np

from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY, NOWHERE, REGION

_UNSEEN_EXAMPLES = 20.0  # spread over the world by population, so that no area is ruled out
_LIFT_POWER = 0.6


def collection_priors(points: np.ndarray) -> dict[str, np.ndarray]:
    areas = built_in().areas_at(points)
    return {"example_areas": areas, "area_shares": _area_shares(areas)}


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
