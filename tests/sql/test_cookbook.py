"""Every query in docs/sql.md, on the embedded store with its workers."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from geostore import Client
from geostore.store.server.database import value

PAGE = Path(__file__).parents[2] / "docs" / "sql.md"
IS_IDLE = """
    SELECT NOT EXISTS (SELECT FROM geostore.queue WHERE collection IN ('news', 'reports'))
       AND NOT EXISTS (SELECT FROM geostore.watches WHERE scanning OR waiting_changes > 0)
       AND NOT EXISTS (SELECT FROM geostore.results WHERE collection = 'news'
                       AND updated_at >= date_trunc('second', geostore.complete_until()))"""


@pytest.fixture
def client(servers):
    with Client() as client:
        yield client
        for name in {"news", "reports"} & {each["name"] for each in client.status()["collections"]}:
            client.remove_collection(name)
        client.connection.execute("DROP TABLE IF EXISTS reports")


def test_every_query_runs_and_finds_something(client, eventually):
    connection, found = client.connection, {}
    for block in re.findall(r"```sql\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        for statement in filter(str.strip, block.split(";\n")):
            cursor = connection.execute(statement)
            if cursor.description:
                found[statement] = cursor.fetchall()
                assert found[statement], statement
        eventually(lambda: value(connection, IS_IDLE))

    def rows_of(fragment):
        return next(rows for statement, rows in found.items() if fragment in statement)

    announced = [json.loads(note.payload) for note in connection.notifies(timeout=0)]
    assert {"collection": "news", "documents": 1} in announced
    assert rows_of("ST_AsText(geom)")[0][1].startswith(("POINT(-9.", "POINT(-8."))
    assert rows_of("geostore.box") == rows_of("geostore.circle") == [("2",), ("3",)]
    assert sorted(row[0] for row in rows_of("FROM reports t")) == [1, 2, 3, 4, 5]


def test_the_printed_settings_work(run_geostore, system_program):
    lines = run_geostore("connect").stdout.splitlines()
    psql, ogrinfo = (shlex.split(lines[lines.index(heading) + 1]) for heading in ("psql", "GDAL"))
    query = ["-XAtc", "SELECT count(*) FROM geostore.results WHERE collection = ''"]
    assert subprocess.check_output([*psql, *query], text=True) == "0\n"
    assert subprocess.check_output([psql[0], run_geostore("connect", "--url").stdout.strip(), *query]) == b"0\n"
    assert "Geometry: Point" in subprocess.check_output([system_program("ogrinfo"), *ogrinfo[1:]], text=True)
