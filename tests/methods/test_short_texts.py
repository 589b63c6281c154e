"""What people type first, with no examples or with a few, and the radius that they get for it."""

import numpy as np
import pytest

from geostore import Geocoder
from geostore.grids.sphere import errors_km


def locate(geocoder, text, position, **options):
    answer = geocoder.locate([text], **options)
    return errors_km(*position, answer.lat[0], answer.lon[0]), type(answer)(*(column[0] for column in answer))


@pytest.mark.parametrize(
    ("text", "place", "position"),
    [
        ("Paris", "Paris", (48.85, 2.35)),
        ("Flood in Heidelberg", "Heidelberg", (49.41, 8.69)),
        ("just landed in lisbon", "Lisbon", (38.72, -9.14)),
        ("A quake shook Napier on Friday. Rescue crews flew in from Auckland and Sydney.", "Napier", (-39.49, 176.91)),
        ("LONDON (AP) - Gunmen attacked a hotel in Mogadishu on Sunday, police said.", "Mogadishu", (2.04, 45.34)),
        ("Moscow and Beijing condemned the strike on Aleppo.", "Aleppo", (36.2, 37.16)),
        ("Teams from Chile, Japan and Ghana met in Tromsø.", "Tromsø", (69.65, 18.96)),
    ],
)
def test_a_short_text_gets_the_place_where_it_happened(starter, text, place, position):
    error_km, answer = locate(starter, text, position)
    assert error_km < 8
    assert answer.place == place
    assert answer.confidence > 0.6


def test_a_town_is_named_though_a_far_namesake_widens_the_radius(starter):
    error_km, answer = locate(starter, "Fire in York", (53.96, -1.08))
    assert (answer.place, answer.country) == ("York", "GB")
    assert error_km < 5


@pytest.mark.parametrize(
    ("text", "position", "km"),
    [
        ("Adrift at 43°12'N 009°48'W", (43.2, -9.8), 3),
        ("Creek bank, UTM 13T 476000E 4429000N", (40.011, -105.281), 2),
        ("Near Maun, Botswana (-19.9817, 23.4217)", (-19.9817, 23.4217), 0.1),
    ],
)
def test_a_position_in_the_text_is_the_answer(starter, text, position, km):
    error_km, answer = locate(starter, text, position)
    assert error_km <= answer.radius_km <= km
    assert answer.note is None


def test_a_position_that_the_names_contradict_is_noted_and_its_radius_reaches_them(starter):
    error_km, answer = locate(starter, "Collected in Nairobi, Kenya, 1.2921 N, 36.8219 W", (1.2921, -36.8219))
    assert error_km < 0.1
    assert "km from the places that it names" in answer.note
    assert answer.radius_km > 8000
    assert locate(starter, "Nairobi, 1.2921 N, 36.8219 W", (-1.29, 36.82), within="KE")[0] < 5


@pytest.mark.parametrize("text", ["40 mi N Elko, Nevada", "Elko, Nevada, 40 mi N", "64 km north of Elko"])
def test_an_offset_is_applied_and_widens_the_radius(starter, text):
    error_km, answer = locate(starter, text, (41.41, -115.76))
    assert error_km < 3
    assert answer.radius_km > 10


def test_an_offset_from_an_unknown_name_leaves_no_tight_radius(starter):
    assert starter.locate(["Elko, Nevada: 35 km east of the old bridge"]).radius_km[0] >= 35


def test_a_place_that_is_merely_named_has_at_least_its_extent(starter):
    assert starter.locate(["Tokyo, Japan"]).radius_km[0] > 10


@pytest.fixture(scope="module")
def sites(invent):
    world = invent(500, districts=5, sites=4)
    return world._replace(positions=world.positions.round(1))


def test_the_radius_is_never_below_the_uncertainty_of_the_examples(sites):
    geocoder = Geocoder().fit(sites.texts[:400], sites.positions[:400], 13)
    assert geocoder.locate(sites.texts[400:]).radius_km.min() >= 13


def test_copies_of_examples_do_not_shrink_the_radius(invent):
    world = invent(260, districts=5, sites=4)
    once, often = (Geocoder().fit(world.texts[:200] * n, np.tile(world.positions[:200], (n, 1))) for n in (1, 8))
    radius_km, after_km = (np.median(geocoder.locate(world.texts[200:]).radius_km) for geocoder in (once, often))
    assert after_km > 0.8 * radius_km


def test_one_example_does_not_draw_other_towns_to_it():
    geocoder = Geocoder().fit(["Palmer, Alaska, United States"], [(61.6, -149.11)])
    towns = {"Homer": (59.64, -151.55), "Seward": (60.1, -149.44), "Sitka": (57.05, -135.33), "Nome": (64.5, -165.41)}
    assert max(locate(geocoder, f"{name}, Alaska, United States", at)[0] for name, at in towns.items()) < 5


def test_a_text_that_says_nothing_of_where_is_unlocated_among_examples_from_everywhere(invent):
    world = invent(600, districts=60, sites=2)
    geocoder = Geocoder().fit([f"A landslide after heavy rain at {text}" for text in world.texts], world.positions)
    assert np.isnan(geocoder.locate(["A landslide happened after heavy rain."]).lat[0])
