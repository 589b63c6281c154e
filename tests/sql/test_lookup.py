import re
from itertools import compress

import numpy as np
import psycopg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geostore.errors import InputError
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import unit_vectors
from geostore.text.tokens import phrase_keys


@pytest.fixture(scope="module")
def lookup(client):
    client.lookup("Paris")
    return client.lookup


def one(client, query, *values):
    return client.connection.execute(query, values).fetchone()[0]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0#") | st.sampled_from("aZ ßøİé-.東ー́"), max_size=20))
def test_sql_gives_a_name_the_engines_key(client, lookup, name):
    key = one(client, "SELECT geostore.name_key(geostore.name_letters(%s))", name)
    assert (key or 0) % 2**64 == int(phrase_keys([name])[0])


@pytest.mark.parametrize("name", ["oslo", "rio de oro", "a b"])
def test_near_keys_are_those_of_every_single_typing_error(client, lookup, name):
    letters, cuts = "abcdefghijklmnopqrstuvwxyz ", [(name[:i], name[i:]) for i in range(len(name) + 1)]
    near = {start + end[1:] for start, end in cuts} | {start + end[1:2] + end[:1] + end[2:] for start, end in cuts}
    near |= {start + letter + end for start, end in cuts for letter in letters}
    near |= {start + letter + end[1:] for start, end in cuts for letter in letters if end[:1] != " "}
    query = "SELECT geostore.near_keys(geostore.name_letters(%s), %s::integer, %s::integer)"
    for stretches in ([(1, len(name))], [(word.start() + 1, word.end()) for word in re.finditer(r"\w+", name)]):
        keys = [key for stretch in stretches for key in one(client, query, name, *stretch)]
        assert {key % 2**64 for key in keys if key} == set(phrase_keys(list(near)).tolist())


def test_a_long_name_is_found_wherever_its_error_is(lookup):
    name = "San Cristobal de las Casas"
    for at in range(len(name)):
        for typed in (name[:at] + name[at + 1 :], name[:at] + "q" + name[at:]):
            assert [round(place["lat"]) for place in lookup(typed, limit=1)] == [17], typed


@pytest.mark.parametrize(
    ("name", "kind", "lat", "exact"),
    [
        *((name, "town", 48.85, True) for name in ("Paris", " PARIS ", "Paris, France", "Paris, FR", "Paris, Europe")),
        *((name, "town", 33.66, True) for name in ("Paris, Texas", "paris tx", "Paris, Lamar County, Texas, USA")),
        *((name, "town", 47.37, True) for name in ("Zürich", "zurich", "Цюрих")),
        *((name, "town", 31.585, False) for name in ("San Elizaro, Texas", "San Elizario, Texsa", "SanElizario")),
        *((name, "town", 49.41, False) for name in ("Hiedelberg", "Heidelbergg", "Heidelbeg", "Heidelbrrg")),
        ("Новосибирк", "town", 55.03, False),
        ("Pokhara, Gandaki", "town", 28.27, True),  # a region that is newer than the outlines
        ("Madrid", "town", 40.42, True),
        ("New York, New York", "town", 40.71, True),
        ("Brooklyn, New York City", None, 40.65, True),
        ("Texas", "region", None, True),
        ("DEU", "country", None, True),
    ],
)
def test_the_likeliest_place_comes_first(lookup, name, kind, lat, exact):
    found = lookup(name)
    assert found[0]["kind"] == (kind or found[0]["kind"]) and found[0]["exact"] == exact
    assert lat is None or found[0]["lat"] == pytest.approx(lat, abs=0.1)
    assert [place["score"] for place in found] == sorted((place["score"] for place in found), reverse=True)


def test_a_place_has_its_areas_and_a_country_its_name(lookup):
    [paris] = lookup("Paris, Texas")
    areas = [paris[area] for area in ("county", "region", "country", "country_name")]
    assert areas == ["Lamar County", "Texas", "US", "United States"]
    assert [lookup("Deutschland")[0][field] for field in ("name", "country", "region")] == ["Germany", "DE", None]


@pytest.mark.parametrize(
    "name", ["Zorquilvania", "Qwxz", "Zorquil, Texas", "Heidelberg, Peru", "Hiedelbreg", "", " , ", "12345", "'; --"]
)
def test_an_invented_name_gets_nothing(lookup, name):
    assert lookup(name) == []


def test_within_is_read_as_it_is_for_answers(lookup):
    def countries(within, name="Heidelberg"):
        return {place["country"] for place in lookup(name, within)}

    assert countries("DE") == countries("5,45,15,55") == countries("de,za;0,0,90,90") == {"DE"}
    assert countries("Germany, South Africa") == {"DE", "ZA"}
    assert countries("170,-30,-170,0", "Suva") == {"FJ"}
    assert lookup("Springfield", "Oregon", limit=1)[0]["region"] == "Oregon"


@pytest.mark.parametrize(
    ("within", "inside"),
    [
        ("Texas, US", ["Houston"]),
        ("Harris County, Texas, US, Belgium", ["Houston", "Antwerp"]),
        ("Limburg, Netherlands, Texas, Texas", ["Houston", "Maastricht"]),
        ("US, Texas", ["Houston", "Atlanta"]),
        ("Luxembourg, Belgium", ["Antwerp", "Esch-sur-Alzette"]),
        ("Georgia;US", ["Atlanta"]),
    ],
)
def test_an_area_is_narrowed_by_the_one_after_it_in_look_ups_and_in_answers(lookup, within, inside):
    towns = {name: lookup(name)[0] for name in ("Houston", "Atlanta", "Antwerp", "Maastricht", "Esch-sur-Alzette")}
    points = unit_vectors(*np.array([(town["lat"], town["lon"]) for town in towns.values()]).T)
    assert [name for name, town in towns.items() if town in lookup(name, within)] == inside
    assert list(compress(towns, Confinement(built_in(), within).holds(points))) == inside


def test_bad_questions_are_refused(lookup):
    for arguments, message in (
        (["Zorquil", "Zorquilvania"], "No country or region is called 'Zorquilvania'"),
        (["Paris", "1,2,3"], "A box is four numbers"),
        (["x" * 301], "too long"),
        (["Paris", None, 0], "limit"),
        ([7], "must be a string"),
    ):
        with pytest.raises(InputError, match=message):
            lookup(*arguments)


def test_a_reader_joins_its_own_names_to_places(client, lookup, name):
    query = """
        SELECT asked, country, round(ST_Y(geom)) FROM unnest('{Lima,Zorquilvania,NULL}'::text[]) asked
        LEFT JOIN LATERAL geostore.lookup(asked, max_rows => 1) ON true"""
    with client.connection.transaction():
        client.connection.execute(f"CREATE ROLE {name}; SELECT geostore.grant_reader('{name}'); SET LOCAL ROLE {name}")
        rows = client.connection.execute(query).fetchall()
        raise psycopg.Rollback
    assert rows == [("Lima", "PE", -12), ("Zorquilvania", None, None), (None, None, None)]
