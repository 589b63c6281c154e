"""The countries and regions of random points on land, against ST_Contains on Natural Earth's full polygons.

python -m benchmarks.borders NATURAL_EARTH

docs/gazetteer.md says where to get that folder. Half of the points are spread evenly over the land, Antarctica aside.
A quarter lie within 20 km of a border between countries, and a quarter within 20 km of one between regions.
"""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psycopg
import shapely
from pyproj import Geod

from benchmarks.scratch_store import scratch_home
from benchmarks.tables import print_table
from geostore import embedded
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.name_index import entries_of
from geostore.gazetteer.records import COUNTRY, COUNTY, REGION
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys
from tools.gazetteer.natural_earth import Feature, features

POINTS, NEAR_KM = 100_000, 20


def near_borders(shapes: list[shapely.Geometry], count: int, rng: np.random.Generator) -> np.ndarray:
    """Longitudes and latitudes, evenly along the edges that two shapes share."""
    corners, rings = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(shapes)), return_index=True)
    ends = np.sort(np.column_stack([corners[:-1] @ (1, 1j), corners[1:] @ (1, 1j)])[np.diff(rings) == 0], axis=1)
    _, firsts, uses = np.unique(ends.sum(axis=1), return_index=True, return_counts=True)
    start, end = ends[firsts[uses > 1]].T
    lengths = arc_km(unit_vectors(start.imag, start.real), unit_vectors(end.imag, end.real))
    edges = rng.choice(len(lengths), count, p=lengths / lengths.sum())
    on = start[edges] + rng.random(count) * (end - start)[edges]
    metres = NEAR_KM * 1000 * np.sqrt(rng.random(count))
    return np.column_stack(Geod(ellps="WGS84").fwd(on.real, on.imag, rng.uniform(0, 360, count), metres)[:2])


def containing(connection: psycopg.Connection, layer: list[Feature], points: np.ndarray) -> np.ndarray:
    """The number of the feature that holds each point, or -1."""
    query = """
        SELECT p.n - 1, s.n - 1 FROM (
            SELECT ST_GeomFromWKB(shape) AS geom, n FROM unnest(%b::bytea[]) WITH ORDINALITY given (shape, n) OFFSET 0
        ) s, LATERAL (SELECT n FROM points WHERE ST_Contains(s.geom, geom) OFFSET 0) p"""
    with connection.transaction(force_rollback=True):
        connection.execute(
            """CREATE TEMP TABLE points AS
               SELECT ST_MakePoint(x, y) AS geom, n
               FROM unnest(%s::float8[], %s::float8[]) WITH ORDINALITY p (x, y, n)""",
            points.T.tolist(),
        )
        connection.execute("CREATE INDEX ON points USING gist (geom)")
        rows, holders = np.array(connection.execute(query, [[each["shape"].wkb for each in layer]]).fetchall()).T
    found = np.full(len(points), -1)
    found[rows] = holders
    return found


def places_called(unit: Feature) -> set[int]:
    names = built_in().names
    numbers = find_all(names.table, phrase_keys([unit["name"] or "", unit["name_en"] or ""]))
    return set(names.places[entries_of(names, numbers[numbers >= 0])[0]].tolist())


def main(folder: Path) -> None:
    rng, gazetteer = np.random.default_rng(0), built_in()
    countries, units = (features(folder, layer) for layer in ("admin_0_countries", "admin_1_states_provinces_lakes"))
    countries = [country for country in countries if country["name"] != "Antarctica"]
    anywhere = np.column_stack(
        [rng.uniform(-180, 180, 3 * POINTS), np.degrees(np.arcsin(rng.uniform(-1, 1, 3 * POINTS)))]
    )
    near = [near_borders([each["shape"] for each in layer], POINTS // 3, rng) for layer in (countries, units)]
    with scratch_home(), psycopg.connect(embedded.ensure_servers()[0], autocommit=True) as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS postgis")
        shares = zip((anywhere, *near), (POINTS // 2, POINTS // 4, POINTS // 4), strict=True)
        points = np.vstack([drawn[containing(connection, countries, drawn) >= 0][:count] for drawn, count in shares])
        country_of, unit_of = (containing(connection, layer, points) for layer in (countries, units))

    vectors = unit_vectors(points[:, 1], points[:, 0])
    gazetteer.areas_at(vectors[:1])
    started = time.process_time()
    areas = gazetteer.areas_at(vectors)
    seconds = time.process_time() - started

    truth = [countries[number] for number in country_of]
    codes = [code or "-99" for code in gazetteer.labels(areas[:, COUNTRY])]
    misses = Counter(
        f"{each['name']} as {code}" for each, code in zip(truth, codes, strict=True) if each["iso_a2_eh"] != code
    )
    # A country that is all one unit has no regions to compare.
    sizes, called = Counter(unit["adm0_a3"] for unit in units), [places_called(unit) for unit in units]
    divided = [row for row, unit in enumerate(unit_of) if unit >= 0 and sizes[units[unit]["adm0_a3"]] > 1]
    as_region, as_county = (
        np.array([areas[row, level] in called[unit_of[row]] for row in divided]) for level in (REGION, COUNTY)
    )
    rows = [
        ["country has Natural Earth's code", len(points), f"{1 - misses.total() / len(points):.2%}"],
        [
            "region, or county where the unit is one, has the unit's name",
            len(divided),
            f"{(as_region | as_county).mean():.2%}",
        ],
        ["region alone has the unit's name", len(divided), f"{as_region.mean():.2%}"],
    ]
    print_table(["", "points", "equal"], rows)
    print_table(["other country", "points"], misses.most_common(8))
    others = Counter(units[unit_of[row]]["admin"] for row in np.array(divided)[~(as_region | as_county)])
    print_table(["other region, in", "points"], others.most_common(8))
    print(f"{len(points) / seconds:,.0f} points a second on one core.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
