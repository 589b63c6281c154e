"""The commands on the system's own PostgreSQL, as a managed server has it, through PgBouncer in transaction mode."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from geostore.embedded.account import unprivileged
from geostore.store.server.database import connect, value

EXAMPLE = Path(__file__).parents[2] / "examples" / "field-notes.csv"
POOLER_SETTINGS = """
[databases]
{dbname} = host={sockets} port=5432 user={user}
[pgbouncer]
unix_socket_dir = {sockets}
listen_port = 6432
auth_type = any
pool_mode = transaction
default_pool_size = 8
server_round_robin = 1
"""


@pytest.fixture
def direct_url(system_server, managed_database):
    return managed_database(system_server)


@pytest.fixture
def pooled_url(direct_url, system_program, eventually):
    program, server = system_program("pgbouncer"), conninfo_to_dict(direct_url)
    with unprivileged(Path(server["host"])) as ((sockets,), options):
        Path(server["host"], "pooler.ini").write_text(POOLER_SETTINGS.format(sockets=sockets, **server))
        Path(server["host"], "pooler.ini").chmod(0o644)
        pooler = subprocess.Popen([program, "--quiet", f"{sockets}/pooler.ini"], cwd="/", **options)
    url = make_conninfo(direct_url, port=6432)
    eventually(lambda: psycopg.pq.PGconn.ping(url.encode()) == psycopg.pq.Ping.OK)
    yield url
    pooler.kill()
    pooler.wait()


@pytest.fixture
def environment(pooled_url, servers, tmp_path):
    return {"GEOSTORE_DATABASE_URL": pooled_url, "GEOSTORE_REDIS_URL": servers[1], "GEOSTORE_HOME": str(tmp_path)}


@pytest.fixture
def start_worker(environment):
    started = []
    command = [sys.executable, "-m", "geostore", "worker"]
    yield lambda: started.append(subprocess.Popen(command, env=os.environ | environment, start_new_session=True))
    for worker in started:
        os.killpg(worker.pid, 9)
        worker.wait()


def test_the_whole_job(environment, direct_url, start_worker, run_geostore, eventually, tmp_path):
    def run(*arguments, **options):
        return run_geostore(*arguments, env=environment, **options)

    def failed_checks():
        done = run("doctor", "--json", check=False)
        failed = {each["check"]: each["detail"] for each in json.loads(done.stdout) if not each["ok"]}
        assert done.returncode == bool(failed)
        return {check: detail for check, detail in failed.items() if check != "disk"}

    assert "geostore migrate" in failed_checks()["schema"]
    run("migrate")
    assert "geostore worker" in failed_checks()["workers"]
    start_worker()
    rows = list(csv.DictReader(io.StringIO(run("geocode", EXAMPLE, "-c", "notes").stdout)))
    assert {"given", "predicted"} <= {row["geo_source"] for row in rows}
    assert failed_checks() == {}

    with connect(environment["GEOSTORE_DATABASE_URL"]) as connection:
        connection.execute("CREATE TABLE trips (n int PRIMARY KEY, story text, spot gis.geography(Point))")
        connection.execute("INSERT INTO trips VALUES (1, 'A week in Lisbon, Portugal.'), (2, NULL)")
        watching = run("watch", "trips", "--id", "n", "--text", "story", "--fill", "spot", check=False)
        assert watching.returncode == 3 and "trips, id 2: rejected: It has no text." in watching.stderr
        longitude = "SELECT round(gis.ST_X(spot::gis.geometry)) FROM trips WHERE n = 1"
        assert value(connection, longitude) == -9
        connection.execute("UPDATE trips SET story = 'A week in Vienna, Austria.' WHERE n = 1")
        eventually(lambda: value(connection, longitude) == 16)
        run("index", "-c", "trips")
        run("unwatch", "trips")
        assert value(connection, "SELECT array_agg(name) FROM geostore.collections") == ["notes"]
    assert not (tmp_path / "postgres").exists()

    # The store moves to an embedded server, model and all.
    run_geostore("backup", tmp_path / "store.dump", env=environment | {"GEOSTORE_DATABASE_URL": direct_url})
    question = ["locate", rows[0]["text"], "-c", "notes", "--json"]
    embedded_home = {"GEOSTORE_HOME": str(tmp_path / "embedded")}
    try:
        run_geostore("restore", tmp_path / "store.dump", env=embedded_home)
        assert run_geostore(*question, env=embedded_home).stdout == run(*question).stdout
    finally:
        assert "Stopped" in run_geostore("down", env=embedded_home).stderr
