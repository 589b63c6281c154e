"""Times `add` and `export` beside a bare COPY of the same rows, in a store of its own.

python -m benchmarks.files [--rows 1000000] [--formats csv,gpkg]
"""

import argparse
import csv
import random
from pathlib import Path

import psycopg

from benchmarks.commands import run_command
from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table, timed
from geostore import embedded

BARE_TABLE = """
CREATE TABLE bare (
    id text PRIMARY KEY, title text, text text, year text, lat float8, lon float8,
    geom geometry(Point, 4326) GENERATED ALWAYS AS (ST_SetSRID(ST_MakePoint(lon, lat), 4326)) STORED
);
CREATE INDEX ON bare USING gist (geom);
"""
BLOCK_BYTES = 1 << 20


def write_synthetic_csv(path: Path, rows: int) -> None:
    """Short documents of 25 made-up words, all with a position. Some have accents, and some need quotes."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghiklmnoprstu" * 10 + "é,", k=chance.randint(3, 9))) for _ in range(50_000)]
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "title", "text", "year", "lat", "lon"])
        for number in range(rows):
            title, text = (" ".join(chance.choices(words, k=count)) for count in (2, 25))
            position = round(chance.uniform(-60, 70), 5), round(chance.uniform(-180, 180), 5)
            writer.writerow([f"{number:08}", title, text, chance.randint(1900, 2020), *position])


def copy_in(connection: psycopg.Connection, path: Path) -> None:
    with path.open("rb") as stream, connection.cursor().copy("COPY bare FROM STDIN (FORMAT csv, HEADER)") as copy:
        while block := stream.read(BLOCK_BYTES):
            copy.write(block)


def measure(folder: Path, rows: int, formats: list[str]) -> None:
    source = folder / "synthetic.csv"
    write_synthetic_csv(source, rows)
    with psycopg.connect(embedded.ensure_servers()[0], autocommit=True) as connection:
        connection.execute(BARE_TABLE)
        copy_seconds, _ = timed(copy_in, connection, source)
        connection.execute("DROP TABLE bare")
        connection.execute("CHECKPOINT")
    results = {"`add`": run_command("add", source, "-c", "synthetic")}
    results["`add` again, unchanged"] = run_command("add", source, "-c", "synthetic")
    for extension in formats:
        results[f"`export` to .{extension}"] = run_command("export", "-c", "synthetic", "-o", folder / f"a.{extension}")
    print_table(
        [f"{rows:,} synthetic rows, {source.stat().st_size / 1e6:.0f} MB", "seconds", "times the COPY", "peak MB"],
        [
            ["bare `COPY` into a table with a key and a spatial index", f"{copy_seconds:.1f}", "1.00", ""],
            *(
                [name, f"{seconds:.1f}", f"{seconds / copy_seconds:.2f}", round(megabytes)]
                for name, (seconds, megabytes, _) in results.items()
            ),
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--formats", default="csv,geojson,gpkg,parquet", help="the extensions to export to")
    arguments = parser.parse_args()
    with scratch_store() as (_, folder):
        measure(folder, arguments.rows, arguments.formats.split(","))


if __name__ == "__main__":
    main()
