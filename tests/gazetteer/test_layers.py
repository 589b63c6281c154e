"""Own places and packs as layers over the built-in gazetteer, with no store."""

import mmap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geostore.gazetteer import name_index
from geostore.gazetteer.gazetteer import Gazetteer, built_in
from geostore.gazetteer.own_places import with_own_places
from geostore.gazetteer.records import COUNTRY, TYPES
from geostore.grids.sphere import lat_lon
from geostore.jobs.packs import gazetteer_with
from geostore.mentions.postcodes import find_postcodes
from geostore.methods.model import starter_model
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys, tokenise, unpack_text
from tests.fixtures.packs import other_name, place, postcode, zipped

NAMES = ["Paris", "San", "San Antonio", "Santa Cruz", "New", "New York", "Zorquil", "Zorquil Hut", "Bath", "OR"]


def meanings(gazetteer, name):
    numbers = find_all(gazetteer.names.table, phrase_keys([name]))
    return gazetteer.names.places[name_index.entries_of(gazetteer.names, numbers[numbers >= 0])[0]].tolist()


def continues(gazetteer, name):
    [number] = find_all(gazetteer.names.table, phrase_keys([name]))
    return number >= 0 and gazetteer.names.continues[number]


def is_mapped(array):
    return is_mapped(array.base) if isinstance(array, np.ndarray) else isinstance(array, mmap.mmap)


def own(names, ignored=()):
    return Gazetteer(with_own_places(names, *np.full((3, len(names)), 10.0), ignored))


@settings(max_examples=25)
@given(st.lists(st.sampled_from(NAMES), max_size=60), st.lists(st.sampled_from(NAMES), max_size=3))
def test_a_layer_adds_its_places_to_each_name_and_leaves_the_gazetteer_beneath_alone(names, ignored):
    before = {name: meanings(built_in(), name) for name in NAMES}
    layered, first = own(names, ignored), len(built_in().places.kinds)
    for name in NAMES:
        added = [first + i for i, each in enumerate(names) if each == name]
        assert sorted(meanings(layered, name)) == ([] if name in ignored else sorted(before[name] + added))
        assert continues(layered, name) or not continues(built_in(), name)
        assert meanings(built_in(), name) == before[name]
    assert continues(layered, "Zorquil") or "Zorquil Hut" not in names
    assert layered.labels(first + np.arange(len(names))) == names


def test_one_own_place_copies_next_to_nothing():
    arrays = own(["Zorquil Hut"]).arrays.values()
    copied = sum(array.nbytes for array in arrays if not is_mapped(array))
    assert copied < 0.1 * sum(array.nbytes for array in arrays)


def test_a_layer_that_outgrows_the_hash_table_gets_a_larger_one(monkeypatch):
    monkeypatch.setattr("geostore.gazetteer.layers._FULLEST_TABLE", 0)
    layered = own(["Zorquil"])
    assert meanings(layered, "Zorquil") == [len(built_in().places.kinds)]
    assert meanings(layered, "Paris") == meanings(built_in(), "Paris")


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    places = [
        place(2759794, "Amsterdam", 52.37403, 4.88969, "P.PPLC", "Mokumstad", 741636),
        place(90000001, "Utrecht", 52.09, 5.12, "L.LCTY"),
        place(90000002, "Kwarnoog", 53.2, 6.2, population=4000),
        place(90000003, "Blauwzandmeer", 52.9, 5.6, "H.LK", "BZM,blauwzand"),
        place(90000004, "Paris", 52.5, 6.1, "S.HTL"),
        place(90000005, "1984", 52.5, 6.1, "S.REST"),
        place(2988507, "Zorquil", -30.0, 140.0, country="AU"),  # with the id of Paris
        *(place(91000000 + i, "Gruxel Creek", 30 + i / 10, -100, "H.STM", country="US") for i in range(100)),
    ]
    postcodes = [
        *(postcode("GB", "SW1A", "Westminster", 51.501, lon) for lon in (-0.14, -0.13)),
        *(postcode("GB", "M1", "Manchester", 53.48, -2.24), postcode("CA", "K1A", "Ottawa", 45.42, -75.7)),
        *(postcode("US", "62701", "Springfield", 39.8, -89.65), postcode("US", "10115", "New York", 40.81, -73.96)),
        *(postcode("US", "90210", "Beverly Hills", 34.09, -118.41), postcode("US", "75001", "Addison", 32.96, -96.84)),
        *(postcode("DE", "10115", "Berlin", 52.53, 13.38), postcode("DE", "38315", "Gruxeldorf", 52.05, 10.54)),
        *(postcode("AU", "2000", "Sydney", -33.87, 151.21), postcode("NL", "1012", "Amsterdam", 52.37, 4.9)),
        postcode("PL", "00-950", "Warszawa", 52.23, 21.01),
    ]
    files = {"a": places, "again": places[:4], "names": [other_name(90000002, "Quarn Eye")], "codes": postcodes}
    folder = tmp_path_factory.mktemp("packs")
    for name, lines in files.items():
        (folder / f"{name}.zip").write_bytes(zipped(lines))
    return Gazetteer(gazetteer_with([folder / f"{name}.zip" for name in files]))


def test_a_place_that_is_already_known_only_gains_its_names(packed):
    for name in ("Amsterdam", "Utrecht"):
        assert meanings(packed, name) == meanings(built_in(), name)
    assert meanings(packed, "Mokumstad") == meanings(packed, "Amsterdam")[:1]
    assert len(meanings(packed, "Kwarnoog")) == 1
    assert meanings(packed, "Quarn Eye") == meanings(packed, "Kwarnoog")


def test_an_id_that_belongs_to_a_far_place_joins_nothing(packed):
    assert lat_lon(packed.places.points[meanings(packed, "Zorquil")])[0] == pytest.approx([-30])


def test_a_place_has_the_type_and_standing_of_its_feature_code(packed):
    [lake], [village] = meanings(packed, "Blauwzandmeer"), meanings(packed, "Kwarnoog")
    places = packed.places
    assert (TYPES[places.types[lake]], places.geonames_ids[lake]) == ("lake", 90000003)
    assert packed.labels(places.areas[[lake], COUNTRY]) == ["NL"] and places.extent_km[lake] > 1
    assert places.prominence[lake] < 2.5 < places.prominence[village]
    assert meanings(packed, "Paris")[:5] == meanings(built_in(), "Paris")[:5]
    assert len(meanings(packed, "Paris")) == len(meanings(built_in(), "Paris")) + 1


def test_numbers_codes_and_transliterations_are_no_names(packed):
    assert not any(meanings(packed, name) for name in ("1984", "BZM", "blauwzand", "62701", "SW1A"))


def test_kernels_see_forty_namesakes_and_the_rest_are_kept(packed):
    [number] = find_all(packed.names.table, phrase_keys(["Gruxel Creek"]))
    assert packed.names.starts[number + 1] - packed.names.starts[number] == name_index.MOST_PLACES_A_NAME
    assert len(set(meanings(packed, "Gruxel Creek"))) == 100


def test_the_engine_answers_with_a_pack_and_with_own_places_over_it(packed):
    arrays = with_own_places(["Hut Seven"], [46.5], [8.1], [0], [], packed.arrays)
    answers = starter_model(arrays).locate(["Flooding in Kwarnoog, Netherlands", "Marmots at Hut Seven"])
    assert answers.lat == pytest.approx([53.2, 46.5], abs=0.1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SW1A 1AA", ("SW1A 1AA", "GB")),
        ("write to sw1a1aa today", ("sw1a1aa", "GB")),
        ("Our office is at M1 1AE.", ("M1 1AE", "GB")),
        ("K1A 0B1", ("K1A 0B1", "CA")),
        ("Springfield 62701", ("62701", "US")),
        ("Sent from IL 62701-1234.", ("62701-1234", "US")),
        ("Invalidenstraße 1, 10115 Berlin", ("10115", "DE")),
        ("NEW YORK, NY, 10115, US", ("10115", "US")),
        ("ZIP 90210, USA", ("90210", "US")),
        ("The zip code 90210 is famous", ("90210", "US")),
        ("38315 Gruxeldorf", ("38315", "DE")),
        ("Dam 1, 1012 JS Amsterdam", ("1012 JS", "NL")),
        ("00-950 Warszawa", ("00-950", "PL")),
        ("George Street, Sydney NSW 2000", ("2000", "AU")),
        *((text, None) for text in ("90210", "It cost 62701 dollars", "Paris 62701", "The Sydney 2000 Olympics")),
        *((text, None) for text in ("In Texas 75001 homes were dark", "Springfield 62701.5", "Springfield $62701")),
        *((text, None) for text in ("A crash on the M1 near Leeds", "Postcode 10115", "Report M18VE", "M1 5km", "")),
    ],
)
def test_a_postcode_is_found_only_where_the_text_shows_it_to_be_one(packed, text, expected):
    tokens = tokenise(["Berlin", text, "Berlin"])
    found = find_postcodes(tokens, packed.names, packed.places)
    ends = zip(tokens.spans[found.first, 0], tokens.spans[found.last, 1], strict=True)
    written = [unpack_text(tokens.data[start:end]) for start, end in ends]
    countries = packed.labels(packed.places.areas[found.places, COUNTRY])
    assert list(zip(written, countries, strict=True)) == [expected] * bool(expected)
    assert found.starts.tolist() == [0, 0, len(written), len(written)]
    assert all(TYPES[each] == "postcode" for each in packed.places.types[found.places])
