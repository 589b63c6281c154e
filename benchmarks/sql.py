"""The SQL interface on a million synthetic results, beside a plain scan for the same rows.

python -m benchmarks.sql [--results N]
"""

import argparse
import math
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from typing import Any

from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table, timed
from geostore import embedded
from geostore.embedded import programs
from geostore.store.documents import text_index
from geostore.store.server.database import Connection, value

# A tenth lies evenly on the globe, and the rest around 2,000 towns of very unequal size, most of them in Europe.
FILL = """
    SELECT setseed(0.25), geostore.ensure_collection('world');
    CREATE TEMP TABLE town AS
    SELECT n, CASE WHEN n % 3 < 2 THEN 38 + 20 * random() ELSE 120 * random() - 55 END AS lat,
              CASE WHEN n % 3 < 2 THEN 35 * random() - 8 ELSE 358 * random() - 179 END AS lon
    FROM generate_series(0, 1999) n;
    INSERT INTO geostore.documents (collection_id, id, title, text)
    SELECT 1, n, 'Document ' || n,
           (SELECT string_agg('word' || floor(50000 ^ random()), ' ') FROM generate_series(1, 30) WHERE n > 0)
    FROM generate_series(1, {results}) n;
    INSERT INTO geostore.locations (key, collection_id, lat, lon, cell, radius_km, source)
    SELECT key, 1, lat, lon, geostore.healpix_cell(lat, lon), 1000 ^ random(), 'predicted' FROM (
        SELECT key, coalesce(lat + random() - random(), asind(2 * random() - 1)) AS lat,
               coalesce(lon + random() - random(), 360 * random() - 180) AS lon
        FROM (SELECT key, floor(2000 * random() ^ 3)::int AS n FROM geostore.documents OFFSET 0) d
        LEFT JOIN town ON town.n = d.n AND key % 10 > 0 ORDER BY key
    ) placed"""

Case = tuple[str, str, str]  # a name, a call, and the condition and order with which a scan gives the same keys


def cases(connection: Connection) -> Iterator[Case]:
    densest = connection.execute("SELECT lat, lon FROM town WHERE n = 0").fetchall()[0]
    for place, (lat, lon) in {"densest town": densest, "antimeridian": (-17, 180), "north pole": (90, 0)}.items():
        apart_m = f"ST_Distance(geom::geography, ST_Point({lon}, {lat})::geography)"
        reach_km = round(
            value(connection, f"SELECT max(distance_km) FROM geostore.nearest('world', {lat}, {lon}, 990)"), 3
        )
        near = f"within_distance('world', {lat}, {lon}, {reach_km}"
        near_scan = f"{apart_m} <= {reach_km} * 1000"
        yield f"distance, {place}", f"{near})", f"{near_scan} ORDER BY {apart_m}, key"
        yield f"nearest, {place}", f"nearest('world', {lat}, {lon}, 1000)", f"true ORDER BY {apart_m}, key LIMIT 1000"
        area = f"geostore.circle({lat}, {lon}, {reach_km * 0.99})"
        yield f"polygon, {place}", f"within_polygon('world', {area})", f"ST_Intersects(geom, {area}) ORDER BY key"
        for level in range(30):
            cell = value(connection, "SELECT geostore.healpix_cell(%s, %s, %s)", [lat, lon, level])
            within = f"cell >> {58 - 2 * level} = {cell}"
            if value(connection, f"SELECT count(*) FROM geostore.locations WHERE {within}") <= 1000:
                yield f"cell, {place}", f"within_cell('world', {level}, {cell})", f"{within} ORDER BY key"
                break
        if place == "densest town":
            filters = "radius_km <= 50 AND 'word9' = ANY (string_to_array(text, ' '))"
            call = f"{near}, max_radius_km => 50, search => 'word9')"
            yield "distance, radius and a common word", call, f"{filters} AND {near_scan} ORDER BY {apart_m}, key"
    yield (
        "a rare word",
        "find('world', search => 'word4000')",
        "'word4000' = ANY (string_to_array(text, ' ')) ORDER BY key",
    )


def timed_ms(action: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    runs = [timed(action) for _ in range(repeats)]
    return 1000 * statistics.median(seconds for seconds, _ in runs), runs[-1][1]


def report_queries(connection: Connection) -> None:
    def keys(query: str) -> list[int]:
        return [row[0] for row in connection.execute(query).fetchall()]

    rows = []
    scans = (
        "SELECT sum(pg_stat_get_xact_numscans(t)) FROM unnest('{geostore.locations, geostore.documents}'::regclass[]) t"
    )
    for name, call, condition in cases(connection):
        with connection.transaction():
            before = value(connection, scans)
            ms, found = timed_ms(lambda call=call: keys(f"SELECT key, id, title, geom FROM geostore.{call}"), 7)
            by_index = value(connection, scans) == before
        with connection.transaction():
            connection.execute("SET LOCAL enable_indexscan = off; SET LOCAL enable_bitmapscan = off")
            scan_ms, expected = timed_ms(
                lambda where=condition: keys(f"SELECT key FROM geostore.results WHERE {where}"), 1
            )
        checks = ("yes" if passed else "NO" for passed in (found == expected, by_index))
        rows.append([name, len(found), f"{ms:.1f}", f"{scan_ms:.0f}", f"{scan_ms / ms:.0f}x", *checks])
    print_table(["query", "rows", "ms", "plain scan, ms", "faster by", "same rows", "by index"], rows)


def report_tiles(connection: Connection) -> None:
    """All tiles down to zoom 3, and below that those over the ten largest towns."""
    tiles = {(z, x, y) for z in range(4) for x in range(2**z) for y in range(2**z)}
    for lat, lon in connection.execute("SELECT lat, lon FROM town WHERE n < 10").fetchall():
        down = (1 - math.asinh(math.tan(math.radians(lat))) / math.pi) / 2
        tiles |= {(z, int((lon + 180) / 360 * 2**z), int(down * 2**z)) for z in range(4, 15)}
    rows = []
    for name, filters in {
        "all results": (None, None),
        "radius up to 50 km": (50, None),
        "a rare word": (None, "word4000"),
        "a word in a quarter of the texts": (None, "word9"),
    }.items():
        times, repeats = {}, 1 if filters[1] == "word9" else 3
        for tile in sorted(tiles):
            query, arguments = "SELECT geostore.tile('world', %s, %s, %s, %s, %s)", [*tile, *filters]
            times[tile] = timed_ms(
                lambda query=query, arguments=arguments: value(connection, query, arguments), repeats
            )[0]
        slowest = max(times, key=times.__getitem__)
        figures = (f"{ms:.0f}" for ms in (statistics.median(times.values()), times[0, 0, 0], times[slowest]))
        rows.append([name, *figures, "/".join(map(str, slowest))])
    print_table([f"{len(tiles)} tiles", "median, ms", "world, ms", "slowest, ms", "slowest tile"], rows)


def report_latency(url: str) -> None:
    """From starting psql until it has read the geometry of a document that it enqueued."""
    script = """
        BEGIN; SELECT geostore.enqueue('notes', {0}, 'Floods closed the harbour of Lisbon, Portugal.'); COMMIT;
        DO $$ BEGIN
            FOR attempt IN 1..60000 LOOP
                EXIT WHEN EXISTS (SELECT FROM geostore.results WHERE collection = 'notes' AND id = '{0}');
                PERFORM pg_sleep(0.005);
            END LOOP;
        END $$;
        SELECT ST_AsText(geom) FROM geostore.results WHERE collection = 'notes' AND id = '{0}';"""
    times = []
    for number in range(25):
        psql, text = [programs.program("psql"), "-XqAt", url], script.format(number)
        ms, output = timed_ms(lambda psql=psql, text=text: subprocess.check_output(psql, input=text, text=True), 1)
        assert "POINT" in output, output
        times.append(ms)
        time.sleep(0.2)
    warm = times[5:]
    row = ["enqueue, commit, read the geometry", f"{statistics.median(warm):.0f}", f"{max(warm):.0f}"]
    print_table(["psql alone", "median, ms", "slowest, ms"], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=int, default=1_000_000)
    results = parser.parse_args().results
    with scratch_store() as (client, _):
        connection = client.connection
        connection.execute(FILL.format(results=results))
        text_index.create(connection, "world")
        connection.execute("VACUUM ANALYZE")
        report_queries(connection)
        report_tiles(connection)
        report_latency(embedded.ensure_servers()[0])


if __name__ == "__main__":
    main()
