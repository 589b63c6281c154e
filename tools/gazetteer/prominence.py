"""python -m tools.gazetteer.prominence MENTIONS: annotated news in, the weights of a place's prominence out.

It fits a Poisson regression of how many articles name each place. Each country has a rate of its own, which is then
left out, since it says only where the newspapers were.
"""

import gzip
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
from scipy.optimize import minimize

from geostore.gazetteer import name_index
from geostore.gazetteer.building.assembly import gather_places
from geostore.gazetteer.building.prominence import WEIGHTS, features
from geostore.gazetteer.name_index import Names
from geostore.gazetteer.records import COUNTRY, LANDFORM, NOWHERE, TOWN, Places
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys

_CORPORA = {"lgl": 1.0, "geowebnews": 1.0, "wotr": 0.2}  # the last is from the 1860s, when other towns were large
_SAME_PLACE_KM = 10.0
_SHRINKAGE = 2.0
_FOLDS = 5


class Mention(NamedTuple):
    article: int
    weight: float
    place: int
    entries: np.ndarray  # of its name


def main(folder: Path) -> None:
    catalogue, places, towns, _ = gather_places()
    spelt, beginnings = catalogue.spellings()
    names = name_index.index_names(spelt, beginnings, places, beginnings[:0])
    columns = features(places, towns)
    matrix, mentions = np.column_stack([*columns.values()]).astype(float), list(_mentions(folder, places, names))
    right = np.zeros(2)
    ambiguous = [mention for mention in mentions if len(mention.entries) > 1]
    for fold in range(_FOLDS):
        scores = matrix @ _fit(matrix, places, [each for each in mentions if each.article % _FOLDS != fold])
        scores = np.where(places.kinds == LANDFORM, places.log_population, scores)
        for mention in (each for each in ambiguous if each.article % _FOLDS == fold):
            meant, forms = names.places[mention.entries], names.forms[mention.entries]
            for way, prominence in enumerate((places.log_population, scores)):
                right[way] += mention.weight * (
                    meant[name_index.score_of(forms, prominence[meant]).argmax()] == mention.place
                )
    by_population, learnt = right / sum(mention.weight for mention in ambiguous)
    print(f"Of {len(ambiguous)} held-out namesakes, population gets {by_population:.1%} right, and this {learnt:.1%}.")
    weights = dict(zip(columns, _fit(matrix, places, mentions).round(3).tolist(), strict=True))
    WEIGHTS.write_bytes(orjson.dumps(weights, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    print(weights)


def annotated(folder: Path) -> Iterator[tuple[int, float, list[dict]]]:
    """Each training article's number in its corpus, its weight, and its toponyms that have a position."""
    for corpus, weight in _CORPORA.items():
        lines = gzip.decompress((folder / f"{corpus}.train.jsonl.gz").read_bytes()).splitlines()
        for article, line in enumerate(lines):
            yield article, weight, [each for each in orjson.loads(line)["toponyms"] if each["lat"] is not None]


def _mentions(folder: Path, places: Places, names: Names) -> Iterator[Mention]:
    """Each place once an article: the one with the annotated id, or else the likeliest at the annotated point."""
    for article, weight, located in annotated(folder):
        seen = set()
        numbers = find_all(names.table, phrase_keys([each["name"] for each in located]))
        for toponym, number in zip(located, numbers.tolist(), strict=True):
            entries = np.arange(names.starts[number], names.starts[number + 1]) if number >= 0 else np.empty(0, int)
            meant = names.places[entries]
            fits = places.geonames_ids[meant] == int(toponym["geonames_id"] or -1)
            if not fits.any():
                away_km = arc_km(places.points[meant], unit_vectors(toponym["lat"], toponym["lon"]))
                fits = away_km < _SAME_PLACE_KM + places.extent_km[meant] / 2
                fits &= (away_km < _SAME_PLACE_KM) & (places.kinds[meant] == TOWN) if (away_km < 2).any() else True
            if fits.any() and (place := int(meant[fits.argmax()])) not in seen:
                seen.add(place)
                yield Mention(article, weight, place, entries)


def _fit(matrix: np.ndarray, places: Places, mentions: list[Mention]) -> np.ndarray:
    countries = places.areas[:, COUNTRY]
    counts = np.bincount([each.place for each in mentions], [each.weight for each in mentions], len(matrix))
    counts[places.kinds == LANDFORM] = 0
    totals = np.bincount(countries, counts)
    rows = np.flatnonzero((countries != NOWHERE) & (totals[countries] > 0) & (places.kinds != LANDFORM))
    known, observed, countries = matrix[rows], counts[rows] @ matrix[rows], countries[rows]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        rates = np.exp(known @ weights)
        sums = np.bincount(countries, rates, len(totals)) + 1e-300
        value = totals[1:] @ np.log(sums[1:]) - observed @ weights + _SHRINKAGE / 2 * weights @ weights
        return value, (rates * (totals / sums)[countries]) @ known - observed + _SHRINKAGE * weights

    weights = minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="BFGS", options={"gtol": 1e-2}).x
    # Onto the scale of log population. Larger towns weigh more, or the many villages alone would set the scale.
    sizes = places.log_population[places.kinds == TOWN].astype(float)
    slope, intercept = np.polyfit(sizes, matrix[places.kinds == TOWN] @ weights, 1, w=10 ** (sizes / 4))
    weights[0] -= intercept
    return weights / slope


if __name__ == "__main__":
    main(Path(sys.argv[1]))
