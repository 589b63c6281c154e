"""A client's connections, on servers that are set up in unusual ways."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from psycopg.conninfo import conninfo_to_dict

from geostore import Client
from geostore.store import collections
from geostore.store.server.database import connect, value

OTHERS = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"


def test_a_roles_styles_change_nothing(idle):
    settings = ["DateStyle = 'SQL, DMY'", "IntervalStyle = iso_8601", "extra_float_digits = -10"]
    for setting in settings:
        idle.connection.execute(f"ALTER DATABASE {conninfo_to_dict(idle.url)['dbname']} SET {setting}")
    with Client(idle.url) as client:
        client.enqueue("notes", "1", "Snow")
        client.correct("notes", "1", 12.3456789, 1)
        client.models.automate("notes", every=timedelta(hours=2))
        assert next(client.results("notes"))["lat"] == 12.3456789
        assert collections.named(client.connection, "notes").retrain_every == timedelta(hours=2)
        assert value(client.connection, "SELECT created_at FROM geostore.collections").year > 2000


@pytest.mark.parametrize("is_pooled", [False, True])
def test_a_connection_that_the_server_ended_while_idle_is_replaced(idle, is_pooled):
    with connect(idle.url) as other, ThreadPoolExecutor(1) as thread:
        call = (lambda use: thread.submit(use).result()) if is_pooled else (lambda use: use())
        call(idle.status)
        for use in (idle.status, lambda: idle.connection.execute("SELECT"), idle.status):
            assert value(other, f"SELECT bool_and(pg_terminate_backend(pid, 10000)) {OTHERS}")
            assert call(use)


def test_calls_join_the_users_transaction(idle):
    with idle.connection.transaction(force_rollback=True):
        idle.enqueue("notes", "1", "Snow")
    assert idle.status()["collections"] == []


def test_threads_share_connections(idle):
    for _ in range(10):
        with ThreadPoolExecutor(1) as thread:
            thread.submit(idle.status).result()
    with connect(idle.url) as other:
        assert value(other, f"SELECT count(*) {OTHERS} AND backend_type = 'client backend' AND query <> ''") <= 2
