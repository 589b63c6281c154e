"""Each source of evidence by itself, and a new one from outside the package."""

import numpy as np
import pytest

from geostore import Geocoder
from geostore.grids.sphere import errors_km, lat_lon
from geostore.methods.ranked import candidates, source
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.evidence import Sites, pieces_at
from geostore.text.tokens import tokenise


def best_piece_km(geocoder, name, text, position):
    batch = Batch(geocoder.model_.method.knowledge, tokenise([text, ""]))
    batch.may_be_placeless = False
    pieces = batch.pieces(name)
    assert not pieces.present[1].any()
    return errors_km(*position, *lat_lon(pieces.points[pieces.present][0]))


@pytest.fixture(scope="module")
def ranked(world):
    return Geocoder(settings={"held_out": 0}).fit(world.texts[:600], world.positions[:600])


@pytest.mark.parametrize(
    ("name", "text", "position", "km"),
    [
        ("towns", "The harbour of Reykjavik", (64.14, -21.9), 5),
        ("areas", "A drought in Botswana", (-22.3, 24.7), 300),
        ("seats", "A drought in Botswana", (-24.65, 25.91), 10),
        ("offsets", "20 km north of Windhoek, Namibia", (-22.38, 17.08), 2),
        ("offsets", "Halfway between Windhoek and Gobabis", (-22.51, 18.03), 5),
        ("term_priors", "A carved Maori canoe", (-39, 175), 700),
    ],
)
def test_a_source_that_needs_no_examples(starter, name, text, position, km):
    assert best_piece_km(starter, name, text, position) < km


@pytest.mark.parametrize(("name", "km"), [("similar", 0.01), ("terms", 10), ("cells", 150)])
def test_a_source_that_learns_from_examples(ranked, starter, world, name, km):
    assert best_piece_km(ranked, name, world.texts[7], world.positions[7]) < km
    assert not Batch(starter.model_.method.knowledge, tokenise(world.texts[:3])).pieces(name).present.any()


def test_a_name_that_examples_share_points_at_them():
    texts = ["Moths at Hut Seven", "An ibex behind Hut Seven", "Seals below the cliff", "Terns below the dunes"]
    geocoder = Geocoder().fit(texts, [(46, 7.73), (46, 7.731), (53, 1), (54, 8)])
    assert best_piece_km(geocoder, "shared_names", "Marmots below Hut Seven", (46, 7.73)) < 0.2
    answer = geocoder.locate(["Marmots are out below Hut Seven"])
    assert errors_km(46, 7.73, answer.lat[0], answer.lon[0]) < 0.5
    assert answer.confidence[0] > 0.7


def test_home_is_the_middle_of_the_examples(invent):
    city = invent(60, district_degrees=0.02, origin=(52.37, 4.9))
    geocoder = Geocoder(settings={"held_out": 0}).fit(city.texts, city.positions)
    assert best_piece_km(geocoder, "home", city.texts[0], (52.37, 4.9)) < 2


def test_a_new_source_needs_no_other_edit_and_examples_teach_the_ranker_to_trust_it():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(40, 3)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)

    class Lengths(source.Source):
        name, proposes = "lengths", 1

        def gather(self, batch):
            numbers = np.diff(batch.tokens.starts)[:, None] % len(points)
            return pieces_at(Sites(points, np.zeros((40, 3), int)), numbers, numbers >= 0, broad=1, sharp=1)

    caches = source.all_sources, candidates.feature_names, candidates._layout
    try:
        for cached in caches:
            cached.cache_clear()
        lengths = rng.integers(1, 40, 600)
        texts = [" ".join(rng.choice(["zq", "xv", "wq", "kx"], length)) for length in lengths]
        positions = np.column_stack(lat_lon(points[lengths]))
        assert Geocoder().fit(texts[:500], positions[:500]).score(texts[500:], positions[500:]) > -5
    finally:
        Lengths.__bases__ = (type("Retired", (), {}),)
        for cached in caches:
            cached.cache_clear()
