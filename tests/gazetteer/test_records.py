"""What the built-in gazetteer holds for a place, and the names that lead to it."""

import numpy as np
import pytest

from geostore.gazetteer import records
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.name_index import ABBREVIATION_KEY
from geostore.gazetteer.spellings import abbreviated
from geostore.grids.sphere import lat_lon
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys


def likeliest(name, key=0):
    names = built_in().names
    (number,) = find_all(names.table, phrase_keys([name]) ^ np.uint64(key))
    assert number >= 0 and names.starts[number] < names.starts[number + 1], f"{name} means nothing"
    return names.places[names.starts[number]]


def described(place):
    gazetteer = built_in()
    label, region, country = gazetteer.labels(np.array([place, *gazetteer.places.areas[place, 1:]]))
    return label, records.TYPES[gazetteer.places.types[place]], region, country


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Beirut", ("Beirut", "town", "Beirut", "LB")),
        ("Sevilla", ("Seville", "town", "Andalusia", "ES")),
        ("Lombardia", ("Lombardy", "region", "Lombardy", "IT")),
        ("Frankfurt", ("Frankfurt am Main", "town", "Hesse", "DE")),
        ("Bombay", ("Mumbai", "town", "Maharashtra", "IN")),
        ("Tunis", ("Tunis", "town", "Tunis", "TN")),
        ("America", ("US", "country", None, "US")),
        ("Syrians", ("SY", "country", None, "SY")),
        ("Welsh", ("Wales", "region", "Wales", "GB")),
        ("Sahara Desert", ("Sahara", "desert", None, None)),
        ("Zaire", ("CD", "country", None, "CD")),
        ("St Brieuc", ("Saint-Brieuc", "town", "Brittany", "FR")),
        ("Saint Albans", ("St Albans", "town", "England", "GB")),
        ("Ft. Wayne", ("Fort Wayne", "town", "Indiana", "US")),
        ("W.Va.", ("West Virginia", "region", "West Virginia", "US")),
        ("N. Mex.", ("New Mexico", "region", "New Mexico", "US")),
        ("U.S.A.", ("US", "country", None, "US")),
        ("Cherry Co.", ("Cherry County", "county", "Nebraska", "US")),
        ("York", ("York", "town", "England", "GB")),
        ("Wyoming", ("Wyoming", "region", "Wyoming", "US")),
        ("Madrid", ("Madrid", "town", "Madrid", "ES")),
        ("Zion National Park", ("Zion National Park", "park", "Utah", "US")),
        ("Lake Winnipegosis", ("Lake Winnipegosis", "lake", "Manitoba", "CA")),
        ("Ostsee", ("Baltic Sea", "sea", None, None)),
        ("Mt. Rainier", ("Mount Rainier", "mountain", "Washington", "US")),
    ],
)
def test_a_name_leads_to_its_usual_place_with_english_labels(name, expected):
    assert described(likeliest(name)) == expected


@pytest.mark.parametrize(("name", "label"), [("Ont.", "Ontario"), ("Qld", "Queensland"), ("NYC", "New York City")])
def test_places_have_their_abbreviations(name, label):
    assert described(likeliest(name, ABBREVIATION_KEY))[0] == label


def test_every_short_word_of_a_name_may_be_abbreviated():
    assert set(abbreviated("Port Saint Lucie")) == {"Port St Lucie", "Pt Saint Lucie", "Pt St Lucie"}
    assert abbreviated("Stafford") == abbreviated("Point") == []


def test_places_have_their_geonames_ids():
    ids = built_in().places.geonames_ids
    expected = {"Paris": 2988507, "France": 3017382, "Texas": 4736286, "Cherry County": 5694243, "Europe": 6255148}
    assert {name: ids[likeliest(name)] for name in expected} == expected


def test_a_country_has_its_name_beside_its_code():
    places = np.array([likeliest("Deutschland"), likeliest("Munich")])
    assert (built_in().labels(places), built_in().english_names(places)) == (["DE", "Munich"], ["Germany", "Munich"])


@pytest.mark.parametrize(
    ("name", "least_km", "most_km"),
    [("Bindlach", 1, 3), ("London", 20, 40), ("Cherry County", 55, 85), ("Nevada", 250, 420), ("Nile", 500, 2500)],
)
def test_the_extent_is_that_of_the_place(name, least_km, most_km):
    assert least_km < built_in().places.extent_km[likeliest(name)] < most_km


def test_every_named_place_has_a_position_a_label_and_an_extent():
    places, named = built_in().places, np.unique(built_in().names.places)
    assert np.allclose(np.linalg.norm(places.points[named], axis=1), 1, atol=1e-5)
    assert (np.diff(places.label_ends)[named - 1] > 0).all() and (places.extent_km[named] > 0).all()
    assert lat_lon(places.points[likeliest("Antarctica")])[0] < -75
