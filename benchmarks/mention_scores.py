"""Scores mentions against annotated documents.

A mention is *found* if it overlaps an annotated one, each used once. It is *right* if it also lies within 161 km, or
has the same GeoNames id. A mention on an annotation that has no position counts neither way from end to end.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from geostore.grids.sphere import arc_km, unit_vectors

RIGHT_KM = 161


class Scores(NamedTuple):
    recognition: float  # F1
    right_of_found: float
    end_to_end: float  # F1
    judged: list[tuple[dict, bool]]  # each mention that counts from end to end, and whether it is right


def score(annotations: list[list[dict]], mentions: Iterable[dict]) -> Scores:
    """`annotations` has the toponyms of each document, and a mention's id is its document's position there."""
    by_document, paired, false = defaultdict(list), [], []
    for mention in mentions:
        by_document[mention["id"]].append(mention)
    for number, toponyms in enumerate(annotations):
        ours = by_document[number]
        for truth in toponyms:
            best = max(ours, key=lambda mention, truth=truth: _overlap(mention, truth), default=None)
            if best is not None and _overlap(best, truth) > 0:
                ours.remove(best)
                paired.append((best, truth))
        false += ours
    judged = [(mention, _is_right(mention, truth)) for mention, truth in paired if truth.get("lat") is not None]
    wanted, right = [truth for toponyms in annotations for truth in toponyms], sum(is_right for _, is_right in judged)
    placed = sum(truth.get("lat") is not None for truth in wanted)
    return Scores(
        2 * len(paired) / (len(paired) + len(false) + len(wanted)),
        right / max(len(judged), 1),
        2 * right / max(len(judged) + len(false) + placed, 1),
        judged + [(mention, False) for mention in false],
    )


def _overlap(a: dict, b: dict) -> int:
    return min(a["end"], b["end"]) - max(a["start"], b["start"])


def _is_right(mention: dict, truth: dict) -> bool:
    if truth["geonames_id"] and str(truth["geonames_id"]) == str(mention["geonames_id"]):
        return True
    if mention["lat"] is None:
        return False
    return bool(arc_km(*(unit_vectors(np.float64(row["lat"]), row["lon"]) for row in (mention, truth))) <= RIGHT_KM)
