"""Watched tables. The tests take the steps, and give the answers, that workers would."""

import random

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from geostore.store.documents import watches
from geostore.store.server import schema
from geostore.store.server.database import connect, value

WATCH = "SELECT geostore.watch('posts', 'id', '{body}'"


@pytest.fixture(autouse=True)
def posts(db):
    db.execute("""
        CREATE TABLE posts (id int PRIMARY KEY, body text, likes int, lat numeric, lon real,
            geom gis.geometry(Point, 3857));
        INSERT INTO posts (id, body) VALUES (1, 'one'), (2, 'two')""")


@pytest.fixture
def follow(db, column):
    """Runs statements, lets the watches catch up, and returns the documents' texts by id."""

    def run(*statements):
        for statement in statements:
            db.execute(statement)
        while column("SELECT geostore.watch_step()") == [True]:
            pass
        assert column("SELECT problem FROM geostore.watches WHERE problem IS NOT NULL") == []
        return dict(db.execute("SELECT id, text FROM geostore.documents WHERE watch_id IS NOT NULL"))

    return run


def predict(lat, lon):
    return f"""
        WITH taken AS (DELETE FROM geostore.queued_documents RETURNING key, collection_id)
        INSERT INTO geostore.locations (key, collection_id, lat, lon, source) SELECT *, {lat}, {lon}, 'predicted'
        FROM taken"""


def test_present_rows_come_in_steps_behind_new_ones(db, column, follow):
    db.execute(
        f"INSERT INTO posts SELECT n, 'old' FROM generate_series(3, 2500) n; {WATCH}); SELECT geostore.watch_step()"
    )
    assert column("SELECT count(*) FROM geostore.queue") == [1000]
    assert len(follow("INSERT INTO posts VALUES (9999, 'new')")) == 2501
    assert column("SELECT id FROM geostore.queue WHERE priority < 20") == ["9999"]


def test_documents_follow_any_series_of_changes(db, follow):
    chance = random.Random(1)
    changes = [
        "INSERT INTO posts SELECT generate_series({0}, {0} + 5), 'new {1}' ON CONFLICT (id) DO UPDATE SET body = 'up'",
        "UPDATE posts SET body = 'edit {1}' WHERE id % 5 = {0} % 5",
        "UPDATE posts SET id = 1000 + {1} WHERE id = {0}",
        "UPDATE posts SET body = NULL WHERE id = {0}",
        "DELETE FROM posts WHERE id % 7 = {0} % 7",
    ] * 4 + ["TRUNCATE posts"]
    follow(f"{WATCH})")
    for turn in range(100):
        db.execute(chance.choice(changes).format(chance.randrange(20), turn))
        if chance.random() < 0.4:
            assert follow() == dict(db.execute("SELECT id::text, body FROM posts WHERE body IS NOT NULL"))
    assert follow("TRUNCATE posts") == {}


def test_other_columns_cause_no_work(db, column, follow):
    follow(f"{WATCH})")
    db.execute("UPDATE posts SET likes = 5")
    assert column("SELECT waiting_changes FROM geostore.watches") == [0]


def test_positions_make_examples_and_bad_rows_are_named(db, column, follow):
    follow(
        "INSERT INTO posts VALUES (3, 'good', 0, 10, 20), (4, 'bad', 0, 91, 0), (5, 'half', 0, 1, NULL)",
        "INSERT INTO posts VALUES (6, 'null', 0, 0, 0), (7, ' ', 0, 1, 1)",
        f"{WATCH}, lat_column => 'lat', lon_column => 'lon')",
    )
    assert db.execute("SELECT id, source, lat, lon FROM geostore.results").fetchall() == [("3", "given", 10, 20)]
    assert column("SELECT id FROM geostore.queue ORDER BY id") == ["1", "2", "6"]
    assert column("SELECT id FROM geostore.rejected_rows ORDER BY id") == ["4", "5", "7"]
    follow("UPDATE posts SET lat = 19 WHERE id = 4")
    assert column("SELECT id FROM geostore.rejected_rows ORDER BY id") == ["5", "7"]


def test_a_geometry_in_any_projection_makes_an_example(db, follow):
    follow(
        "UPDATE posts SET geom = gis.ST_Transform(gis.ST_Point(20, 10, 4326), 3857) WHERE id = 1",
        f"{WATCH}, geom_column => 'geom')",
    )
    assert db.execute("SELECT lat, lon FROM geostore.results").fetchall() == [pytest.approx((10, 20))]


def test_a_filled_column_follows_results_and_spares_the_users_values(column, follow):
    longitudes = "SELECT round(gis.ST_X(gis.ST_Transform(geom, 4326))) FROM posts ORDER BY id"
    follow("UPDATE posts SET geom = gis.ST_Point(0, 0, 3857) WHERE id = 2", f"{WATCH}, fill_column => 'geom')")
    follow(predict(10, 20))
    assert column(longitudes) == [20, 0]
    follow("UPDATE posts SET body = 'reworded'")
    assert column(longitudes) == [None, 0]
    follow(predict(10, 30))
    follow("SELECT geostore.correct('posts', '1', 10, 40)")
    assert column(longitudes) == [40, 0]


def test_a_position_derived_from_the_filled_column_is_not_learnt(column, follow):
    follow(
        """ALTER TABLE posts ADD p gis.geography(Point),
            ADD y float8 GENERATED ALWAYS AS (gis.ST_Y(p::gis.geometry)) STORED,
           ADD x float8 GENERATED ALWAYS AS (gis.ST_X(p::gis.geometry)) STORED""",
        f"{WATCH}, lat_column => 'y', lon_column => 'x', fill_column => 'p')",
    )
    follow(predict(10, 20))
    assert column("SELECT y FROM posts") == [10, 10]
    assert column("SELECT DISTINCT source FROM geostore.results") == ["predicted"]


def test_unwatch_removes_its_own_and_nothing_else(db, column, follow):
    follow("SELECT geostore.enqueue('mixed', 1, 'an example', lat => 5, lon => 5)", f"{WATCH}, 'mixed')")
    assert column("SELECT geostore.unwatch('posts')") == [2]
    assert column("SELECT text FROM geostore.documents") == ["an example"]
    assert column("SELECT tgname FROM pg_trigger WHERE tgrelid = 'posts'::regclass") == []
    assert column("SELECT body FROM posts ORDER BY id") == ["one", "two"]


def test_the_user_can_alter_and_drop_a_watched_table(db, column, follow):
    follow(f"{WATCH})")
    db.execute("ALTER TABLE posts RENAME TO notes; ALTER TABLE notes RENAME body TO words")
    db.execute("INSERT INTO notes VALUES (3, 'three')")
    db.execute("SELECT geostore.watch_step()")
    assert column("SELECT problem FROM geostore.watches") == ["Its column body is gone: watch the table again."]
    assert follow("SELECT geostore.watch('notes', 'id', '{words}')")["3"] == "three"
    assert len(follow("DROP TABLE notes")) == 3
    assert column("SELECT key FROM geostore.watches") == []


def test_a_table_that_is_made_anew_finds_its_documents_again(column, follow):
    follow(f"{WATCH})")
    kept = column("SELECT key FROM geostore.documents WHERE id = '1'")
    anew = "DROP TABLE posts; CREATE TABLE posts (id int PRIMARY KEY, body text); INSERT INTO posts VALUES (1, 'one')"
    assert follow(f"{anew}; {WATCH})") == {"1": "one"}
    assert column("SELECT key FROM geostore.documents") == kept


def test_a_table_does_not_join_a_collection_of_its_name_unasked(refused):
    refused(f"SELECT geostore.enqueue('posts', 1, 'text'); {WATCH})", "There is a collection 'posts' already")


def test_partitions_odd_names_and_padded_ids(follow):
    documents = follow(
        """CREATE TABLE "Odd %s 'table'" ("the id" char(4) COLLATE "POSIX" PRIMARY KEY, "te""xt" text, more json,
                                          spot gis.geometry) PARTITION BY HASH ("the id");
           CREATE TABLE part PARTITION OF "Odd %s 'table'" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
           INSERT INTO part VALUES ('ab', 'old')""",
        """SELECT geostore.watch($$"Odd %s 'table'"$$, 'the id', ARRAY['te"xt', 'more'], fill_column => 'spot')""",
    )
    assert documents == {"ab": "old"}
    assert follow("INSERT INTO part VALUES ('abc', 'direct'); UPDATE part SET more = '1'") == {
        "ab": "old\n1",
        "abc": "direct\n1",
    }


def test_an_application_with_no_rights_on_the_store_and_a_long_transaction(admin_url, managed_database):
    schema.migrate(url := managed_database(admin_url))
    with connect(url) as owner, connect(admin_url) as admin:
        role = f"writer_{owner.info.dbname}"
        admin.execute(f"CREATE ROLE {role} LOGIN")
        owner.execute(
            f"CREATE TABLE posts (id int PRIMARY KEY, body text, geom gis.geometry); GRANT ALL ON posts TO {role}"
        )
        owner.execute(f"{WATCH}, fill_column => 'geom')")
        filled = "SELECT array_agg(id ORDER BY id) FROM posts WHERE geom IS NOT NULL"
        with connect(make_conninfo(url, user=role)) as application:
            application.execute("INSERT INTO posts VALUES (1, 'one'), (2, 'two')")
            with application.transaction():
                application.execute("UPDATE posts SET body = body WHERE id = 1")
                while watches.step(owner):
                    owner.execute(predict(10, 20))
                assert value(owner, filled) == [2]
                with pytest.raises(psycopg.errors.LockNotAvailable):
                    owner.execute("SELECT geostore.unwatch('posts')")
            watches.step(owner)
            assert value(owner, filled) == [1, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("'id', '{bodie}'", "no column bodie: choose from id, body"),
        ("'likes', '{body}'", "needs a unique index"),
        ("'id', '{}'", "at least one text column"),
        ("'id', '{body}', lat_column => 'lat'", "both a latitude and a longitude"),
        ("'id', '{body}', lat_column => 'body', lon_column => 'lon'", "not numbers"),
        ("'id', '{body}', fill_column => 'likes'", "neither geometry nor geography"),
        ("'id', '{body}', geom_column => 'geom', fill_column => 'geom'", "learnt as examples"),
    ],
)
def test_what_cannot_be_watched_is_named(refused, arguments, message):
    refused(f"SELECT geostore.watch('posts', {arguments})", message)
