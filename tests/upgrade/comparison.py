"""What must hold of the store that .ci/make_released_store.py made, once this version has upgraded or restored it."""

from collections import Counter

import psycopg
import pytest

from benchmarks import villages
from geostore.store.server.database import records, value

# These describe one running system.
TRANSIENT = {"alembic_version", "workers", "leases", "requests", "finished_batches", "inbox"}
NOT_IN_A_RELEASED_BACKUP = {"store", "watched_tables", "watch_changes", "watch_fills", "watch_problems"}
NOT_IN_A_RELEASED_BACKUP |= {"watches", "rejected_rows", "posts", "my_results", "my_nearest", "my_box", "my_history"}

# Every released column that a migration has dropped or given another meaning, and how today's row tells its old value.
RESHAPED = {
    ("model_versions", "tokeniser_version"): lambda row: row["format_version"],
    ("documents", "twin"): lambda row: f"-{row['watch_id']}" if row.get("watch_id") else row["twin"],
    ("watch_fills", "predicted"): lambda row: row.get("predicted") or str(row["predictions"] != "{}").lower(),
}

_RELATIONS = """
    SELECT relname, oid::regclass::text FROM pg_class
    WHERE relkind IN ('r', 'v') AND relnamespace IN ('geostore'::regnamespace, 'public'::regnamespace)
      AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"""
_COLUMNS = "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped"


def read_rows(connection, names=None):
    """The rows of every table and view, the user's too, with each value as text."""
    rows = {}
    for name, relation in connection.execute(_RELATIONS).fetchall():
        if name not in TRANSIENT and (names is None or name in names):
            columns = ", ".join(f'"{column}"::text' for (column,) in connection.execute(_COLUMNS, [relation]))
            rows[name] = records(connection, f"SELECT {columns} FROM {relation}")
    return rows


def assert_same_rows(released, connection, restored=False):
    wanted = set(released) - NOT_IN_A_RELEASED_BACKUP if restored else set(released)
    now = read_rows(connection, wanted)
    for name in sorted(wanted):
        assert released[name], f"the released store has nothing in {name}"
        columns = list(released[name][0])
        before = Counter(tuple(row.values()) for row in released[name])
        after = Counter(tuple(_as_released(name, column, row) for column in columns) for row in now[name])
        assert before == after, f"{name} {columns} lost {list(before - after)[:1]}, gained {list(after - before)[:1]}"
    assert value(connection, "SELECT geostore.has_text_index('field-notes')")


def assert_same_rights(connection):
    with connection.transaction(force_rollback=True):
        connection.execute("SET LOCAL ROLE upgraded_writer")
        connection.execute("SELECT geostore.enqueue('sent', 'new', 'text'), geostore.correct('sent', 'new', 1, 2)")
        connection.execute("SET LOCAL ROLE upgraded_reader")
        for (view,) in connection.execute("SELECT viewname FROM pg_views WHERE schemaname = 'geostore'").fetchall():
            connection.execute(f"SELECT FROM geostore.{view} LIMIT 1")
        assert value(connection, "SELECT count(*) FROM geostore.find('field-notes', search => 'seals')")
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute("SELECT geostore.remove('sent', 'new')")


def assert_work_goes_on(client):
    """With a worker running, which has done nothing yet."""
    name, lat, _ = villages.village(3)
    answer = client.locate(f"A note from {name}", "villages", in_process=True)
    assert answer["lat"] == pytest.approx(lat, abs=0.2)
    client.wait()
    status = {each["name"]: each for each in client.status()["collections"]}
    assert {name: each["failed"] for name, each in status.items() if each["failed"]} == {"sent": 1}
    for name in ("field-notes", "villages", "interrupted"):
        assert status[name]["model"]["outdated"] is None
    [renewed] = [version for version in client.models.versions("villages") if version["active"]]
    assert (renewed["id"], renewed["settings"]["method"], renewed["settings"]["beam"]) == (answer["model_id"], "svm", 3)
    [at_own_place] = client.results("field-notes", ["waits"])
    assert at_own_place["model_id"] == status["field-notes"]["model"]["id"]
    assert at_own_place["lat"] == pytest.approx(52.76, abs=0.1)
    assert [(row["source"], row["lat"]) for row in client.results("field-notes", ["103"])] == [("given", 36.74)]
    assert client.refresh("sent") == 2, "the starter's answers are those of the release"


def _as_released(table, column, row):
    return RESHAPED[table, column](row) if (table, column) in RESHAPED else row[column]
