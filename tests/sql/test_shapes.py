"""Cell polygons and circles, against healpy and pyproj."""

import healpy
import numpy as np
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geostore.store.server.database import connect, value

LATITUDES = st.floats(-90, 90) | st.sampled_from([-90, 90, 0, 89.9])
LONGITUDES = st.floats(-180, 180) | st.sampled_from([-180, 180, 0, 179.9])


@pytest.fixture(scope="module")
def connection(owner_url):
    with connect(owner_url) as connection:
        yield connection


@pytest.mark.parametrize("level", [0, 1, 2, 4])
def test_the_cells_of_a_level_tile_the_map(connection, level):
    query = """
        SELECT bool_and(gis.ST_IsValid(p) AND gis.GeometryType(p) = 'MULTIPOLYGON'), sum(gis.ST_Area(p)),
               gis.ST_Area(gis.ST_Union(p)), min(gis.ST_XMin(p)), max(gis.ST_XMax(p))
        FROM generate_series(0, %s) cell, geostore.cell_polygon(%s, cell) p"""
    valid, *measures = connection.execute(query, [12 * 4**level - 1, level]).fetchone()
    assert valid
    assert measures == pytest.approx([360 * 180, 360 * 180, -180, 180])


@given(LATITUDES, LONGITUDES, st.integers(0, 24))
def test_a_polygon_holds_its_cells_centre_and_is_among_the_cells_that_touch_a_point(connection, lat, lon, level):
    cell = int(healpy.ang2pix(2**level, lon, lat, nest=True, lonlat=True))
    centre_lon, centre_lat = healpy.pix2ang(2**level, cell, nest=True, lonlat=True)
    query = """
        SELECT gis.ST_IsValid(p) AND gis.ST_DWithin(p, gis.ST_Point(%s, %s, 4326), 1e-9)
        FROM geostore.cell_polygon(%s, %s) p"""
    assert value(connection, query, [(centre_lon + 180) % 360 - 180, centre_lat, level, cell])
    touching = "SELECT array_agg(cell) FROM geostore.cells_touching(gis.ST_Point(%s, %s, 4326), %s)"
    assert level == 0 or cell in value(connection, touching, [lon, lat, level])


@given(LATITUDES, LONGITUDES, st.floats(0.01, 21000) | st.floats(0.01, 100))
def test_a_circle_holds_what_is_near_and_nothing_far(connection, lat, lon, radius_km):
    bearings = np.arange(5, 360, 15.0)
    sphere = pyproj.Geod(a=6371008, f=0)
    query = """
        SELECT gis.ST_IsValid(c) AND gis.GeometryType(c) = 'MULTIPOLYGON', gis.ST_XMin(c) >= -180
            AND gis.ST_XMax(c) <= 180,
               ARRAY(SELECT DISTINCT gis.ST_Intersects(c, gis.ST_Point(x, y, 4326))
                   FROM unnest(%s::float8[], %s::float8[]) p (x, y))
        FROM geostore.circle(%s, %s, %s) c"""
    for share in (0.3, 0.95, 1.05):
        if share * radius_km < 20000:
            xs, ys, _ = sphere.fwd(*np.broadcast_arrays(lon, lat, bearings, share * radius_km * 1000.0))
            row = connection.execute(query, [xs.tolist(), ys.tolist(), lat, lon, radius_km]).fetchone()
            assert row == (True, True, [share < 1])
