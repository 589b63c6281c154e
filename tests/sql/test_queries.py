"""The query functions give the rows of a plain scan, through an index."""

import json
import subprocess

import pytest

from geostore.store.documents import text_index
from geostore.store.server.database import connect, value

PLACES = {"inland": (48, 11), "antimeridian": (-17, 180), "north pole": (90, 0), "near the south pole": (-89.5, -170)}
FILTERS = {
    "": "true",
    ", max_radius_km => 20": "coalesce(radius_km, 0) <= 20",
    ", search => 'HARBOUR -mill'": "text LIKE 'harbour%' AND text NOT LIKE '%mill'",
}
AREAS = [
    "gis.ST_GeomFromText('POLYGON((0 40, 20 45, 12 55, 0 40))')",
    "geostore.box(178, -19, -179, -15)",
    "geostore.box(-180, 88, 180, 90)",
    "geostore.circle(-17, 179.5, 150)",
]


@pytest.fixture(scope="module", autouse=True)
def world(owner_url):
    """12,000 results: half spread evenly, and half crowded around the awkward places."""
    with connect(owner_url) as connection:
        connection.execute("SELECT setseed(0.5)")
        connection.execute(
            """
            INSERT INTO geostore.inbox (collection, id, text, lat, lon)
            SELECT CASE WHEN n %% 10 = 0 THEN 'other' ELSE 'world' END, n,
                   (ARRAY['harbour', 'castle', 'bridge'])[1 + n %% 3] || (ARRAY[' mill', ' wall'])[1 + n / 8 %% 2],
                   coalesce(least(90, greatest(-90, lat + 6 * random() - 3)) + 0 * lat, asind(2 * random() - 1)),
                   coalesce((lon + 540 + CASE WHEN abs(lat) > 89 THEN 360 ELSE 6 END
                             * (random() - 0.5))::numeric %% 360 - 180,
                            360 * random() - 180)
            FROM generate_series(1, 12000) n
            LEFT JOIN unnest(%s::float8[], %s::float8[]) WITH ORDINALITY p (lat, lon, place) ON place = n %% 8""",
            [[float(number) for number in numbers] for numbers in zip(*PLACES.values(), strict=True)],
        )
        connection.execute("UPDATE geostore.locations SET source = 'predicted', radius_km = key % 50 WHERE key % 7 > 0")
        connection.execute("ANALYZE geostore.locations, geostore.documents")
        yield
        connection.execute("SELECT geostore.drop_documents(array_agg(key)) FROM geostore.documents")
        connection.execute("DELETE FROM geostore.collections")


@pytest.fixture
def indexed(column):
    def run(query):
        scans = "SELECT pg_stat_get_xact_numscans('geostore.locations'::regclass)"
        before, rows = column(scans), column(query)
        assert rows and column(scans) == before
        return rows

    return run


@pytest.fixture
def scanned(column):
    everything = "(SELECT * FROM geostore.results OFFSET 0) r WHERE collection = 'world'"
    return lambda *conditions, order="key": column(
        f"SELECT key FROM {everything} AND {' AND '.join(conditions)} ORDER BY {order}"
    )


@pytest.mark.parametrize("options", FILTERS)
@pytest.mark.parametrize("place", PLACES)
def test_distance_nearest_and_cell(indexed, scanned, place, options):
    lat, lon = PLACES[place]
    apart_m = f"gis.ST_Distance(geom::gis.geography, gis.ST_Point({lon}, {lat})::gis.geography)"
    assert indexed(f"SELECT key FROM geostore.within_distance('world', {lat}, {lon}, 120 {options})") == scanned(
        FILTERS[options], f"{apart_m} <= 120000", order=f"{apart_m}, key"
    )
    assert indexed(f"SELECT key FROM geostore.nearest('world', {lat}, {lon}, 25 {options})") == scanned(
        FILTERS[options], order=f"{apart_m}, key LIMIT 25"
    )
    cell = f"geostore.healpix_cell({lat}, {lon}, 4)"
    assert indexed(f"SELECT key FROM geostore.within_cell('world', 4, {cell} {options})") == scanned(
        FILTERS[options], f"geostore.healpix_cell(lat, lon, 4) = {cell}"
    )


@pytest.mark.parametrize("options", FILTERS)
@pytest.mark.parametrize("area", AREAS)
def test_polygon(indexed, scanned, area, options):
    assert indexed(f"SELECT key FROM geostore.within_polygon('world', {area} {options})") == scanned(
        FILTERS[options], f"gis.ST_Intersects(geom, gis.ST_SetSRID({area}, 4326))"
    )


def test_areas_past_180_degrees_and_in_other_projections(column):
    def keys(area):
        return column(f"SELECT key FROM geostore.within_polygon('world', {area})")

    assert keys("gis.ST_MakeEnvelope(178, -19, 181, -15, 4326)") == keys("geostore.box(178, -19, -179, -15)") != []
    assert keys("gis.ST_Transform(geostore.box(10, 47, 12, 49), 3857)") == keys("geostore.box(10, 47, 12, 49)") != []
    assert keys("NULL") == keys("'POLYGON EMPTY'") == []


def test_pages_follow_each_other(column, scanned):
    keys = []
    while page := column(
        "SELECT key FROM geostore.find('world', after_key => %s, max_rows => 700, search => 'castle')",
        max(keys, default=None),
    ):
        keys += page
    assert keys == scanned("text LIKE 'castle%'")


def test_counts_agree_with_memberships(db):
    memberships = (
        "SELECT cell, count(*) FROM geostore.cell_memberships WHERE collection = 'world' AND level = 3 GROUP BY 1"
    )
    expected = sorted(db.execute(memberships))
    assert db.execute("SELECT cell, count FROM geostore.cell_counts('world', 3)").fetchall() == expected
    assert (
        sorted(db.execute("SELECT cell, count FROM geostore.cells WHERE collection = 'world' AND level = 3"))
        == expected
    )


def test_search_is_blind_to_accents_and_finds_words_in_scripts_without_spaces(db, column):
    texts = {
        "sao": "A cheia em São Paulo",
        "bei": "位于北京市的故宫",
        "jing": "南京以北",
        "quote": "O'Brien's 100% \\ farm",
    }
    for name, text in texts.items():
        db.execute("SELECT geostore.enqueue('words', %s, %s, lat => 1, lon => 1)", [name, text])
    searches = {
        "SAO paulo": ["sao"],
        "北京": ["bei"],
        '"北京市"': ["bei"],
        "京 -北京": ["jing"],
        "o'brien \\ 100%": ["quote"],
        "?!": [],
    }
    for _ in ("without an index", "with one"):
        for search, ids in searches.items():
            assert column("SELECT id FROM geostore.find('words', search => %s)", search) == ids
        db.execute("SELECT geostore.index_text('words')")


def test_a_text_index_is_built_on_request_and_used(owner_url):
    with connect(owner_url) as connection:
        assert not text_index.exists(connection, "world")
        text_index.create(connection, "world")
        assert text_index.exists(connection, "world") and not text_index.exists(connection, "other")
        with connection.transaction():
            assert value(connection, "SELECT count(*) FROM geostore.find('world', search => 'lighthouse')") == 0
            assert value(connection, "SELECT count(*) FROM geostore.nearest('world', 0, 0, 5, search => 'mill')") == 5
            index = "('geostore.documents_by_words_' || geostore.collection_id('world'))::regclass"
            assert value(connection, f"SELECT pg_stat_get_xact_numscans({index})") > 0
        text_index.drop(connection, "world")
        assert not text_index.exists(connection, "world")


def test_tiles_hold_every_result_as_counts_or_as_points(column, scanned, system_program, tmp_path):
    def features(z, x, y, options=""):
        (path := tmp_path / f"{z}-{x}-{y}.pbf").write_bytes(
            column(f"SELECT geostore.tile('world', {z}, {x}, {y} {options})")[0]
        )
        geojson = subprocess.check_output(
            [system_program("ogr2ogr"), "-f", "GeoJSON", "-t_srs", "EPSG:4326", "/vsistdout/", path]
        )
        return json.loads(geojson)["features"]

    counts = dict(
        zip(
            *(column(f"SELECT {field} FROM geostore.cell_counts('world', 2)") for field in ("cell", "count")),
            strict=True,
        )
    )
    assert {cell["properties"]["cell"]: cell["properties"]["count"] for cell in features(0, 0, 0)} == counts
    for options, condition in FILTERS.items():
        points = features(2, 3, 2, options)  # from 90 east to the antimeridian, south of the equator
        keys = sorted(point["properties"]["mvt_id"] for point in points)
        assert keys == scanned(condition, "lon >= 90 AND lat BETWEEN -66.51326 AND 0")
        assert all(90 <= point["geometry"]["coordinates"][0] <= 180.001 for point in points)
    assert column("SELECT geostore.tile('world', 24, 5, 5)") == [b""]


def test_gdal_opens_the_views_as_layers(owner_url, system_program):
    layers = {
        "results": "Point",
        "uncertainty_circles": "Multi Polygon",
        "cells": "Multi Polygon",
        "cell_memberships": "Point",
    }
    source = f"PG:{owner_url} options=-csearch_path=public,gis"
    for view, kind in layers.items():
        where = "collection = 'other'" + (" AND level = 1" if view.startswith("cell") else "")
        command = [system_program("ogrinfo"), "-ro", "-so", "-noextent", "-where", where, source, f"geostore.{view}"]
        report = subprocess.check_output(command, text=True)
        assert f"Geometry: {kind}\n" in report and 'ID["EPSG",4326]' in report and "key: Integer64" in report


@pytest.mark.parametrize("view", ["results", "uncertainty_circles", "cells", "cell_memberships"])
def test_keys_are_unique(column, view):
    assert column(f"SELECT count(*) = count(DISTINCT key) AND count(*) > 0 FROM geostore.{view}") == [True]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("nearest('nowhere', 0, 0)", "no collection 'nowhere'"),
        ("nearest('world', 91, 0)", "not a position"),
        ("nearest('world', 0, 0, -1)", "k is missing or negative"),
        ("within_distance('world', 0, 0, -1)", "distance_km"),
        ("within_distance('world', 0, 0, 'NaN')", "distance_km"),
        ("within_cell('world', 30, 0)", "no level 30"),
        ("within_cell('world', 1, 48)", "no such cell"),
        ("within_polygon('world', gis.ST_MakeEnvelope(5e5, 5e6, 6e5, 6e6))", "not in degrees"),
        ("cell_counts('world', -1)", "no level -1"),
        ("tile('world', 1, 2, 0)", "no such tile"),
    ],
)
def test_bad_arguments_are_named(refused, call, message):
    refused(f"SELECT * FROM geostore.{call}", message)
