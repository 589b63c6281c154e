"""A store and a backup of the first release open whole. `.ci/check-upgrade --fixtures` made the files in `released`."""

import subprocess
from pathlib import Path

import psycopg
import pytest

from geostore import Client, GeostoreError, embedded
from geostore.client.servers import upgrading
from geostore.embedded.programs import client_folder
from geostore.store.server import backups, schema
from geostore.store.server.database import connect, value
from geostore.store.server.schema import scripts
from tests.upgrade import comparison

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(scope="module")
def template(servers, new_database):
    """The name of a database as the release left it, and its rows."""
    with connect(url := new_database()) as connection:
        connection.execute("CREATE ROLE upgraded_reader; CREATE ROLE upgraded_writer")
        subprocess.run([client_folder() / "pg_restore", f"--dbname={url}", RELEASED / "database.dump"], check=True)
        return connection.info.dbname, comparison.read_rows(connection)


@pytest.fixture
def released(servers, template, name):
    with connect(servers[0]) as connection:
        connection.execute(f"CREATE DATABASE {name} TEMPLATE {template[0]}")
    return servers[0].replace("/geostore?", f"/{name}?")


def test_an_upgraded_store_has_every_row_and_trains_its_models_again(released, template, start_worker, run_geostore):
    with Client(released) as client:
        with pytest.raises(GeostoreError, match="run `geostore migrate`"):
            client.status()
        client.migrate()
        comparison.assert_same_rows(template[1], client.connection)
        comparison.assert_same_rights(client.connection)
        status = run_geostore("status", env={"GEOSTORE_DATABASE_URL": released}).stdout
        assert "field-notes: model 1 has to be trained again, because another version of geostore made it" in status

        old_workers_lease = "INSERT INTO geostore.leases (worker_id, pid, kind) SELECT id, 1, '' FROM geostore.workers"
        with pytest.raises(psycopg.errors.CheckViolation):
            client.connection.execute(old_workers_lease)
        client.connection.execute("DELETE FROM geostore.workers")
        start_worker(released)
        comparison.assert_work_goes_on(client)


def test_released_corrections_and_rejected_rows_follow_todays_rules(released):
    with Client(released) as client:
        client.migrate()
        assert client.remove("awkward", ["3"]) == 1
        assert value(client.connection, "SELECT count(*) FROM geostore.loose_rows WHERE cells::text ~ 'is none'") == 0
        replace = "SELECT geostore.put_documents('field-notes', '{103}', ARRAY['Hail in Sydney'], over_files => true)"
        client.connection.execute(replace)
        history = {row["id"]: row for row in client.corrections("field-notes")}
        assert (history["103"]["lat"], history["103"]["suspended_because"]) == (36.74, "its text changed")


def test_a_store_can_be_backed_up_before_it_is_upgraded(released, run_geostore, tmp_path):
    done = run_geostore("backup", tmp_path / "store.dump", env={"GEOSTORE_DATABASE_URL": released})
    assert "Wrote" in done.stderr
    with connect(released) as connection:
        assert schema.revision(connection) == "0001"


def test_a_released_backup_restores_under_a_users_view(template, idle):
    idle.enqueue("discarded", "1", "text")
    idle.connection.execute("CREATE VIEW mine AS SELECT * FROM geostore.results")
    backups.restore(idle.connection, RELEASED / "backup.dump", client_folder(), replace=True)
    comparison.assert_same_rows(template[1], idle.connection, restored=True)
    assert value(idle.connection, "SELECT count(*) FROM mine") == len(template[1]["results"])
    last_key = max(int(row["key"]) for row in template[1]["documents"])
    assert value(idle.connection, "SELECT geostore.enqueue('sent', 'next', 'text')") > last_key


def test_the_embedded_store_is_backed_up_first_and_a_failed_upgrade_changes_nothing(
    released, template, monkeypatch, tmp_path, idle
):
    monkeypatch.setenv("GEOSTORE_HOME", str(tmp_path))
    monkeypatch.setattr(embedded, "ensure_servers", lambda: (released, None))
    todays = scripts.definitions()
    with monkeypatch.context() as patch, pytest.raises(GeostoreError, match="upgrade failed.*The store is unchanged"):
        patch.setattr(scripts, "definitions", lambda: [*todays, "SELECT 1 / 0"])
        upgrading.upgrade_embedded()
    with connect(released) as connection:
        assert schema.revision(connection) == "0001"
        comparison.assert_same_rows(template[1], connection)
    [backup] = (tmp_path / "backups").iterdir()
    backups.restore(idle.connection, backup, client_folder(), replace=False)
    assert value(idle.connection, "SELECT table_name FROM geostore.watches") == "public.posts"
    comparison.assert_same_rows(template[1], idle.connection, restored=True)
