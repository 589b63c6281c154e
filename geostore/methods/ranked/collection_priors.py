"""A collection's examples go in. Out come their areas, how many each area holds, and which of them repeat another."""

import numpy as np

from geostore.gazetteer.gazetteer import built_in
from geostore.mentions.resolution.expectations import count_documents


def collection_priors(points: np.ndarray, is_distinct: np.ndarray) -> dict[str, np.ndarray]:
    areas = built_in().areas_at(points)
    counts = count_documents(built_in(), areas[is_distinct])
    log_counts = (np.log1p(counts) / 5).astype(np.float32)
    return {"example_areas": areas, "area_counts": counts, "area_examples": log_counts, "is_distinct": is_distinct}


def distinct_examples(groups: np.ndarray, points: np.ndarray) -> np.ndarray:
    """False for an example with the text and the point of the one before it. A copy is no further evidence."""
    is_copy = (groups[1:] == groups[:-1]) & (points[1:] == points[:-1]).all(axis=1)
    return np.append(True, ~is_copy)
