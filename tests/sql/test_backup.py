"""A store moves between servers through a backup."""

import stat
from pathlib import Path

import pytest

from geostore.embedded.programs import client_folder
from geostore.errors import GeostoreError
from geostore.store.documents import text_index, watches
from geostore.store.server import backups, schema
from geostore.store.server.database import connect, value

CONTENT = """
    SELECT key, collection, id, text, source, lat, lon, geom::text FROM geostore.results
    UNION ALL SELECT key, collection, id, state, NULL, NULL, NULL, NULL FROM geostore.queue ORDER BY key"""


@pytest.fixture(scope="module")
def original(new_database):
    schema.migrate(url := new_database())
    with connect(url) as connection:
        connection.execute(r"""
            INSERT INTO geostore.inbox (collection, id, text, lat, lon)
            SELECT 'kept', n, E'Grüße\n\\.\n\t' || md5(n::text), n % 90, n % 180 FROM generate_series(1, 3000) n;
            SELECT geostore.enqueue('kept', 'queued', 'no answer yet'), geostore.index_text('kept');
            SELECT geostore.correct('kept', '7', 1, 2);
            CREATE TABLE own (id int PRIMARY KEY, body text);
            SELECT geostore.watch('own', 'id', '{body}')""")
        yield connection


@pytest.fixture(scope="module")
def backup(original, tmp_path_factory):
    backups.write(original, path := tmp_path_factory.mktemp("backup") / "store.dump", client_folder())
    return path


@pytest.fixture
def target(admin_url, managed_database):
    schema.migrate(url := managed_database(admin_url))
    with connect(url) as connection:
        yield connection


def test_a_restored_store_is_equal_and_goes_on(original, backup, target):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    backups.restore(target, backup, client_folder(), replace=False)
    assert target.execute(CONTENT).fetchall() == original.execute(CONTENT).fetchall()
    assert text_index.exists(target, "kept")
    assert watches.table_names(target) == watches.table_names(original) == {"public.own"}
    assert schema.store_id(target) != schema.store_id(original)
    assert value(target, "SELECT geostore.undo_correction('kept', '7')")
    assert value(target, "SELECT geostore.enqueue('new', 1, 'text')") > 3001


def test_a_store_in_use_is_replaced_only_on_request_and_only_whole(original, backup, target, tmp_path):
    target.execute("INSERT INTO geostore.inbox SELECT 'mine', n, 'text' FROM generate_series(1, 4000) n")
    before = target.execute(CONTENT).fetchall()
    (cut := tmp_path / "cut.dump").write_bytes(backup.read_bytes()[:-30000])
    (other := tmp_path / "data.csv").write_text("id,text\n")
    for path, replace, message in (backup, False, "not empty"), (cut, True, "damaged"), (other, True, "not a backup"):
        with pytest.raises(GeostoreError, match=message):
            backups.restore(target, path, client_folder(), replace)
        assert target.execute(CONTENT).fetchall() == before
    assert value(target, "SELECT geostore.enqueue('mine', 'next', 'text')") > 4000
    backups.restore(target, backup, client_folder(), replace=True)
    assert target.execute(CONTENT).fetchall() == original.execute(CONTENT).fetchall()


def test_a_backup_replaces_only_a_backup(original, backup, tmp_path):
    backups.write(original, backup, client_folder())
    (other := tmp_path / "data.csv").write_text("id,text\n")
    with pytest.raises(GeostoreError, match="is not a backup"):
        backups.write(original, other, client_folder())
    assert other.read_text() == "id,text\n"
    with pytest.raises(GeostoreError, match="absent does not exist"):
        backups.write(original, tmp_path / "absent" / "store.dump", client_folder())


def test_an_older_servers_own_programs_back_it_up_and_restore_it(system_server, managed_database, tmp_path):
    schema.migrate(url := managed_database(system_server))
    with connect(url) as connection:
        programs = Path(f"/usr/lib/postgresql/{connection.info.server_version // 10000}/bin")
        connection.execute("SELECT geostore.enqueue('kept', 'a', 'text')")
        before = connection.execute(CONTENT).fetchall()
        backups.write(connection, tmp_path / "store.dump", programs)
        connection.execute("SELECT geostore.remove('kept', 'a')")
        backups.restore(connection, tmp_path / "store.dump", programs, replace=True)
        assert connection.execute(CONTENT).fetchall() == before
