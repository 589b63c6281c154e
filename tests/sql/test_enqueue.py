"""Writing through SQL, and who may."""

import uuid

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from geostore.store.server.database import connect, value


def test_enqueue_is_part_of_the_callers_transaction(db, column):
    with db.transaction(force_rollback=True):
        key = column("SELECT geostore.enqueue('notes', 'a', 'Lisbon')")
        assert column("SELECT key FROM geostore.queue WHERE state = 'waiting'") == key
        assert column("SELECT key FROM geostore.results") == []
    assert column("SELECT key FROM geostore.queue") == []


def test_the_same_id_is_the_same_document(column):
    keys = [column(f"SELECT geostore.enqueue('notes', {id_}, 'Lisbon')") for id_ in ("7", "'7'", "7::bigint")]
    assert keys == [column("SELECT key FROM geostore.queue")] * 3
    column("SELECT geostore.enqueue('notes', 7, 'Porto', lat => 41.1, lon => -8.6)")
    assert column("SELECT source || text FROM geostore.results") == ["givenPorto"]
    column("SELECT geostore.remove('notes', '7')")
    assert column("SELECT key FROM geostore.results UNION SELECT key FROM geostore.queue") == []


def test_zero_zero_is_no_position(db, column):
    db.execute("INSERT INTO geostore.inbox VALUES ('notes', 'a', 'x', '', 0, 0), ('notes', 'b', 'y', '', 0, 9)")
    assert (column("SELECT id FROM geostore.queue"), column("SELECT id FROM geostore.results")) == (["a"], ["b"])
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="stands for no position"):
        column("SELECT geostore.correct('notes', 'a', 0, 0)")


def test_the_inbox_takes_many_rows_and_keeps_none(db, column):
    db.execute(
        "INSERT INTO geostore.inbox SELECT 'c' || n % 2, n % 6000, 'text ' || n FROM generate_series(1, 12000) n"
    )
    with db.cursor().copy("COPY geostore.inbox (collection, id, text) FROM STDIN") as copy:
        copy.write("c0\tcopied\tfirst\nc0\tcopied\tsecond\n")
    assert column("SELECT count(*) FROM geostore.queue GROUP BY priority ORDER BY priority") == [1, 6000]
    assert column("SELECT text FROM geostore.documents WHERE id IN ('5', 'copied') ORDER BY id") == [
        "text 6005",
        "second",
    ]
    assert column("SELECT count(*) FROM geostore.inbox") == [0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("NULL, 'a', 'text'", "collection's name"),
        ("' ', 'a', 'text'", "collection's name"),
        ("'notes', '', 'text'", "needs an id"),
        ("'notes', 'a', 'text', lat => 91, lon => 0", "not a position"),
        ("'notes', 'a', 'text', lat => 10", "not a position"),
        ("'notes', 'a', repeat('x', 5000001)", "over 5,000,000 characters"),
    ],
)
def test_bad_documents_are_refused(refused, arguments, message):
    refused(f"SELECT geostore.enqueue({arguments})", message)


def test_readers_read_and_writers_also_enqueue_and_correct(admin_url, owner_url):
    role = f"Some Role {uuid.uuid4().hex}"
    with connect(admin_url) as admin:
        admin.execute(f'CREATE ROLE "{role}" LOGIN')
    reading = [
        *(
            f"SELECT * FROM geostore.{view}"
            for view in ("results", "queue", "models", "cells", "uncertainty_circles", "watches")
        ),
        "SELECT * FROM geostore.nearest('shared', 0, 0, search => 'harbour')",
        "SELECT * FROM geostore.within_distance('shared', 1, 1, 5)",
        "SELECT * FROM geostore.within_cell('shared', 0, 4)",
        "SELECT geostore.tile('shared', 0, 0, 0)",
    ]
    writing = [
        "SELECT geostore.enqueue('shared', 2, 'text')",
        "INSERT INTO geostore.inbox VALUES ('shared', '3', 'text')",
        "SELECT geostore.correct('shared', '1', 2, 2), geostore.undo_correction('shared', '1')",
        "SELECT geostore.remove('shared', '1')",
    ]
    owning = [
        "DELETE FROM geostore.locations",
        "SELECT * FROM geostore.chunks",
        "SELECT geostore.drop_documents('{1}')",
        "SELECT geostore.index_text('shared')",
        f"""SELECT geostore.grant_writer('"{role}"')""",
    ]
    with connect(owner_url) as owner, connect(make_conninfo(owner_url, user=role)) as user:

        def is_allowed(statement):
            try:
                with user.transaction(force_rollback=True):
                    return bool(user.execute(statement))
            except (psycopg.errors.InsufficientPrivilege, psycopg.errors.InvalidParameterValue):
                return False

        key = value(owner, "SELECT geostore.enqueue('shared', 1, 'harbour', lat => 1, lon => 1)")
        for function, allowed in ("grant_writer", reading + writing), ("grant_reader", reading), ("revoke_access", []):
            owner.execute(f"SELECT geostore.{function}(%s::regrole)", [f'"{role}"'])
            assert list(filter(is_allowed, reading + writing + owning)) == allowed
        owner.execute("SELECT geostore.drop_documents(ARRAY[%s::bigint])", [key])


def test_every_function_and_view_has_a_comment(column):
    query = """
        SELECT proname FROM pg_proc
        WHERE pronamespace = 'geostore'::regnamespace AND obj_description(oid, 'pg_proc') IS NULL
        UNION SELECT relname FROM pg_class
        WHERE relnamespace = 'geostore'::regnamespace AND relkind = 'v' AND obj_description(oid, 'pg_class') IS NULL"""
    assert column(query) == []
