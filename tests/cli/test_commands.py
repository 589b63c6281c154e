"""The frame of the command: its errors, its imports, and its manners on other people's servers."""

import json
import subprocess
import sys

import psycopg
import pytest


def error_of(done):
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


def test_an_external_database_is_migrated_only_on_request_and_only_in_its_schema(run_geostore, new_database):
    external = {"GEOSTORE_DATABASE_URL": (url := new_database())}
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute('CREATE SCHEMA "Gis"; CREATE EXTENSION postgis SCHEMA "Gis"')
        outside = """
            SELECT count(*) FROM pg_class WHERE relnamespace::regnamespace::text NOT IN ('geostore', 'pg_toast')"""
        before = connection.execute(outside).fetchone()
        assert "geostore migrate" in error_of(run_geostore("status", env=external, check=False))
        for _ in range(2):
            run_geostore("migrate", env=external)
        assert connection.execute(outside).fetchone() == before
        run_geostore("add", "-", "-c", "c", stdin="id,text,lat,lon\n1,A note,1.5,2.5\n", env=external)
        assert "A note" in run_geostore("export", "--near", "1.5,2.5,1", "--box", "0,0,5,5", env=external).stdout
        connection.execute("UPDATE geostore.alembic_version SET version_num = '9999'")
        connection.execute("CREATE OR REPLACE FUNCTION geostore.inventory() RETURNS jsonb RETURN '{}'::jsonb")
        assert "newer geostore" in error_of(run_geostore("status", env=external, check=False))


def test_servers_that_cannot_be_reached_give_one_line(run_geostore, idle, tmp_path):
    no_database = {"GEOSTORE_DATABASE_URL": f"postgresql://me:secret@/db?host={tmp_path}"}
    line = error_of(run_geostore("status", env=no_database, check=False))
    assert "GEOSTORE_DATABASE_URL" in line
    assert "secret" not in line
    no_redis = {"GEOSTORE_DATABASE_URL": idle.url, "GEOSTORE_REDIS_URL": f"redis+socket://{tmp_path}/none"}
    assert "GEOSTORE_REDIS_URL" in error_of(run_geostore("worker", env=no_redis, check=False))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "-c", "unknown"], "no collection 'unknown'"),
        (["locate", "Oslo", "-c", "unknown"], "no collection 'unknown'"),
        (["locate", "Oslo", "--within", "Atlantis Minor"], "Atlantis Minor"),
        (["locate", "Oslo", "--max-radius", "-1"], "above 0"),
        (["geocode", "missing.csv"], "missing.csv"),
        (["geocode", "missing.csv", "--method", "magic"], "magic"),
        (["sql", "SELEC 1"], "syntax error"),
    ],
)
def test_a_mistake_gives_one_line(run_geostore, client, arguments, message):
    client.status()
    assert message in error_of(run_geostore(*arguments, check=False))


def test_sql_prints_csv_with_a_header_when_piped(run_geostore, servers):
    query = "SELECT 'a,b' AS text, 100 % 7 AS n, NULL AS nothing, -1.5 AS lat, '=1+1' AS formula"
    assert run_geostore("sql", query).stdout == 'text,n,nothing,lat,formula\n"a,b",2,,-1.5,\'=1+1\n'


def test_status_as_json(run_geostore, trained):
    status = json.loads(run_geostore("status", "--json").stdout)
    assert status["queue"].keys() == {"depth", "oldest_wait_s", "documents_per_s", "failed"}
    assert status["workers"][-1]["ready"]
    assert next(each for each in status["collections"] if each["name"] == trained)["model"]["examples"] == 300


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"psycopg", "numpy"}), (["status"], {"numpy"}), (["locate", "Oslo"], {"numpy"})],
)
def test_quick_commands_import_little(client, arguments, unwanted):
    client.status()
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "geostore", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert not imported & (unwanted | {"sqlalchemy", "celery", "numba", "rich"})


def test_the_shell_completes_commands_and_options(run_geostore):
    def completions(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return run_geostore(env={"_GEOSTORE_COMPLETE": "bash_complete", **words}).stdout.split()

    assert completions("geostore geo") == ["plain,geocode"]
    assert completions("geostore train --fu") == ["plain,--full"]
    assert completions("geostore train --preset kdtree-k") == ["plain,kdtree-kl"]
