"""The view of areas, and the names of given and corrected rows."""

import re
from pathlib import Path

from geostore.jobs import naming
from geostore.store.server.database import value

ROWS = "id,text,lat,lon", "geyser,Steam,44.4605,-110.8281", "tram,A tram,38.7251,-9.1498", "buoy,A buoy,38,-12"
NAMES = [(None, None), ("Wyoming", "US"), ("Lisbon", "PT")]  # in order of id


def stored_names(connection, collection):
    query = "SELECT region, country FROM geostore.results WHERE collection = %s ORDER BY id"
    return connection.execute(query, [collection]).fetchall()


def test_results_can_be_counted_by_the_polygons_or_by_the_names(idle, name, write_csv):
    idle.add(write_csv("given.csv", *ROWS), collection=name)
    naming.catch_up(idle.connection)
    assert stored_names(idle.connection, name) == NAMES
    by_polygon = """
        SELECT a.name, a.iso_code, a.country_name FROM geostore.areas a
        JOIN geostore.results r ON ST_Contains(a.geom, r.geom) WHERE a.kind = 'region' ORDER BY r.id"""
    expected = [("Wyoming", "US-WY", "United States"), ("Lisbon", "PT-11", "Portugal")]
    assert idle.connection.execute(by_polygon).fetchall() == expected
    by_name = "SELECT count(*) FROM geostore.results JOIN geostore.areas USING (country, region) WHERE kind = 'region'"
    assert value(idle.connection, by_name) == 2


def test_a_region_is_known_by_its_country_and_name(idle):
    query = "SELECT country, name FROM geostore.areas WHERE kind = 'region' GROUP BY 1, 2 HAVING count(*) > 1"
    assert idle.connection.execute(query).fetchall() == []


def test_readers_get_names_before_any_worker_has_stored_them(idle, name, write_csv, read_csv, tmp_path):
    idle.add(write_csv("given.csv", *ROWS), collection=name)
    assert [(row["region"], row["country"]) for row in idle.results(name)] == NAMES
    idle.export(name, tmp_path / "all.csv")
    assert [row["geo_country"] for row in read_csv((tmp_path / "all.csv").read_text("utf-8-sig"))] == ["US", "PT", ""]
    assert idle.export(name, tmp_path / "some.csv", area="Wyoming") == {"given": 1}


def test_a_worker_names_a_correction(client, name, write_csv):
    client.add(write_csv("given.csv", *ROWS), collection=name)
    client.correct(name, "buoy", 48.137, 11.575)
    expected = [("Bavaria", "DE"), *NAMES[1:]]
    client.session.wait_until(lambda _: stored_names(client.connection, name) == expected)
    assert (
        value(client.connection, "SELECT place FROM geostore.results WHERE collection = %s AND id = 'buoy'", [name])
        == "Munich"
    )


def test_the_queries_in_the_manual_find_something(idle, name, write_csv):
    idle.add(write_csv("given.csv", *ROWS), collection=name)
    naming.catch_up(idle.connection)
    page = (Path(__file__).parents[2] / "docs" / "gazetteer.md").read_text("utf-8")
    queries = re.findall("```sql\n(.*?)```", page, re.DOTALL)
    assert [len(idle.connection.execute(query).fetchall()) for query in queries] == [2, 2]
