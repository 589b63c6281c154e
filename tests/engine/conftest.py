from typing import NamedTuple

import numpy as np
import pytest

from geostore import Geocoder
from geostore.grids.sphere import errors_km


class World(NamedTuple):
    """Invented sites, each with words of its own, in invented districts that have theirs. An index picks documents."""

    texts: list
    positions: np.ndarray

    def __getitem__(self, rows):
        return World(np.array(self.texts, object)[rows].tolist(), self.positions[rows])

    def errors_km(self, found):
        return errors_km(*self.positions.T, *np.asarray(found).T)


def invent_world(documents, districts=12, sites=8, district_degrees=2.0, origin=None, seed=0):
    rng = np.random.default_rng(seed)

    def words(*shape):
        letters = rng.choice(list("bdgkqxzvw"), (*shape, 8))
        return np.apply_along_axis(lambda row: np.array("".join(row), object), -1, letters)

    centres = rng.uniform((-50, -170), (60, 170), (districts, 2)) if origin is None else np.tile(origin, (districts, 1))
    points = centres[:, None] + rng.normal(0, district_degrees, (districts, sites, 2))
    district_words, site_words, filler = words(districts, 4), words(districts, sites, 4), words(200)
    district, site = rng.integers(districts, size=documents), rng.integers(sites, size=documents)
    texts = [
        " ".join([*rng.choice(site_words[d, s], 2), *rng.choice(district_words[d], 2), *rng.choice(filler, 8)])
        for d, s in zip(district, site, strict=True)
    ]
    return World(texts, points[district, site] + rng.normal(0, district_degrees / 200, (documents, 2)))


@pytest.fixture(scope="session")
def invent():
    return invent_world


@pytest.fixture(scope="session")
def world():
    return invent_world(2000)


@pytest.fixture(scope="session", params=["ranked", "svm"])
def trained(request, world):
    return Geocoder(request.param).fit(world.texts[:1500], world.positions[:1500])


@pytest.fixture(scope="session")
def starter():
    return Geocoder().fit([], [])
