"""A watched table keeps its corrections, and its filled points stay predictions."""

from types import SimpleNamespace

import pytest

from geostore import Client
from geostore.embedded.programs import client_folder
from geostore.store.documents import watches
from geostore.store.server import backups
from geostore.store.server.database import connect, value

FIRST, SECOND, MOVED = (38.725071, -9.149853), (41.149612, -8.610993), (40.25, -3.75)


@pytest.fixture
def table(store, name, predict):
    """Its latitude and longitude are derived from the filled column, and its one row is filled with a prediction."""
    connection = store.connection

    def run(*statements):
        for statement in statements:
            connection.execute(statement.format(name))
        while watches.step(connection):
            pass
        assert not value(connection, "SELECT problem FROM geostore.watches WHERE collection = %s", [name])

    def watch(more=""):
        columns = "lat_column => 'lat', lon_column => 'lon', fill_column => 'geom'"
        run(f"SELECT geostore.watch('{{0}}', 'id', ARRAY['body'], {columns}{more})")

    def move(point):
        run(f"UPDATE {{}} SET geom = ST_Point({point[1]}, {point[0]}, 4326)")

    def answer(point, id="1"):
        connection.execute(
            "SELECT geostore.settle_documents(array_agg(key)) FROM geostore.results WHERE collection = %s", [name]
        )
        predict({id: point} if point else {})
        run()

    run("""CREATE TABLE {} (id int PRIMARY KEY, body text, land text, geom geometry(Point, 4326),
               lat float8 GENERATED ALWAYS AS (ST_Y(geom)) STORED,
               lon float8 GENERATED ALWAYS AS (ST_X(geom)) STORED)""")
    run("INSERT INTO {} VALUES (1, 'Fire near the old harbour')")
    watch()
    answer(FIRST)
    filled = lambda on=connection: on.execute(f"SELECT lat, lon FROM {name}").fetchone()  # noqa: E731
    return SimpleNamespace(run=run, watch=watch, move=move, answer=answer, filled=filled)


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("UPDATE {} SET body = ''", "UPDATE {} SET body = 'Fire near the old harbour'"),
        ("UPDATE {} SET body = 'Hail in Sydney'", "UPDATE {} SET body = 'Fire near the old harbor'"),
        ("TRUNCATE {}", "INSERT INTO {} VALUES (1, 'Fire near the old harbour')"),
    ],
)
def test_a_correction_waits_for_its_row(store, name, table, given, away, back):
    store.correct(name, "1", *MOVED)
    table.run(away)
    assert given() == {} and table.filled() in (None, (None, None))
    table.run(back)
    assert given() == {"1": MOVED} and table.filled() == MOVED


def test_a_correction_outlasts_unwatch(store, name, table, given):
    store.correct(name, "1", *MOVED)
    assert watches.end(store.connection, name, keep_results=False) == 1
    table.watch()
    assert given() == {"1": MOVED}
    assert store.undo_correction(name, "1") and given() == {}


@pytest.mark.parametrize(
    "interruption",
    [
        "SELECT geostore.unwatch('{0}', keep_results => true)",
        "SELECT geostore.unwatch('{0}')",
        "CREATE TABLE {0}_old AS TABLE {0}; TRUNCATE {0}; SELECT geostore.watch_step();"
        "INSERT INTO {0} SELECT id, body, land, geom FROM {0}_old",
        "UPDATE {0} SET id = 2",
    ],
)
def test_filled_points_stay_predictions(store, name, table, given, interruption):
    table.run(interruption)
    table.watch()
    assert given() == {}
    table.answer(SECOND, str(value(store.connection, f"SELECT id FROM {name}")))
    assert given() == {} and table.filled() == SECOND


def test_a_backup_carries_a_watch_and_what_it_filled(store, name, table, new_database, tmp_path):
    table.run("INSERT INTO {} VALUES (2, 'Snow on the pass')")
    backups.write(store.connection, tmp_path / "store.dump", client_folder())
    with Client(new_database()) as restored:
        restored.migrate()
        backups.restore(connection := restored.connection, tmp_path / "store.dump", client_folder(), replace=False)
        watches.step(connection)
        assert "not in this database" in value(connection, "SELECT min(problem) FROM geostore.watches")
        # The table is newer than the backup, which knows nothing of the second row's prediction.
        connection.execute(f"""
            CREATE TABLE {name} AS SELECT *, ST_Point(lon, lat, 4326) AS geom FROM (VALUES
                (1, 'Fire near the old harbour', {FIRST[0]}, {FIRST[1]}), (2, 'Snow on the pass', 46.5, 8.5)
            ) rows (id, body, lat, lon);
            ALTER TABLE {name} ADD PRIMARY KEY (id); UPDATE geostore.watched_tables SET retry_at = now()""")
        while watches.step(connection):
            pass
        assert restored.count_examples(name) == 0
        restored.correct(name, "1", *MOVED)
        assert value(connection, f"SELECT ST_Y(geom) FROM {name} WHERE id = 1") == MOVED[0]
        connection.execute(f"INSERT INTO {name} VALUES (3, 'Rain')")
        assert value(connection, "SELECT waiting_changes FROM geostore.watches WHERE collection = %s", [name]) == 1


def test_moving_a_filled_point_corrects_it_and_moving_it_back_undoes_that(store, name, table, given):
    table.move(MOVED)
    assert given() == {"1": MOVED} and table.filled() == MOVED
    assert store.review(name, "1")["author"] == f"a move in {name}"
    table.run("UPDATE {} SET geom = NULL")
    assert table.filled() == MOVED
    table.move(FIRST)
    assert given() == {}


def test_placing_an_unlocated_row_corrects_it(store, name, table):
    table.answer(None)
    table.move(MOVED)
    assert store.review(name, "1")["verdict"] == "corrected"


def test_an_emptied_point_is_filled_again_and_an_old_prediction_is_replaced(table, given):
    table.answer(SECOND)
    table.run("UPDATE {} SET geom = NULL")
    assert table.filled() == SECOND
    table.move(FIRST)  # as an application does that saves a whole row which it read earlier
    assert table.filled() == SECOND and given() == {}


def test_a_point_that_the_tables_own_trigger_alters_is_no_move(store, name, table, given):
    table.run("""
        CREATE FUNCTION blur_{0}() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN NEW.geom := ST_SnapToGrid(NEW.geom, 0.5); RETURN NEW; END';
        CREATE TRIGGER blur BEFORE UPDATE ON {0} FOR EACH ROW EXECUTE FUNCTION blur_{0}()""")
    for point, blurred in (SECOND, (41, -8.5)), (FIRST, (38.5, -9)):
        table.answer(point)
        table.watch()
        assert given() == {} and table.filled() == blurred


def test_the_fill_is_committed_with_its_result(store, store_url, table, predict):
    table.run("UPDATE {} SET body = 'Floods in the lower town'")
    predict({"1": SECOND})
    with connect(store_url) as other:
        assert table.filled(other) == SECOND


def test_a_row_that_was_locked_is_announced_once_it_is_filled(store, store_url, name, table, predict):
    table.run("UPDATE {} SET body = 'Floods in the lower town'")
    with connect(store_url) as consumer:
        consumer.execute("LISTEN geostore_results")
        with consumer.transaction():
            consumer.execute(f"SELECT FROM {name} FOR UPDATE")
            predict({"1": SECOND})
        [before] = store.results(name)
        table.run()
        [notification] = consumer.notifies(timeout=10, stop_after=1)
        assert name in notification.payload and table.filled(consumer) == SECOND
    assert next(store.results(name))["updated_at"] > before["updated_at"]


def test_a_failing_fill_loses_no_result(store, name, table, predict):
    table.run(
        "UPDATE {} SET body = 'Floods in the lower town'",
        "ALTER TABLE {} ADD CONSTRAINT south CHECK (lat < 0) NOT VALID",
    )
    predict({"1": SECOND})
    assert next(store.results(name))["lat"] == SECOND[0]
    table.run("ALTER TABLE {} DROP CONSTRAINT south")
    assert table.filled() == SECOND


def test_limits_and_area_columns_reach_the_queue(store, name, table):
    table.run("UPDATE {} SET land = 'Portugal'")
    query = """
        SELECT q.within, q.max_radius_km, d.within
        FROM geostore.queued_documents q JOIN geostore.documents d USING (key)
        WHERE key = geostore.document_key(%s, '1')"""
    table.watch(", within => '-10,35,0,45', max_radius_km => 50")
    assert store.connection.execute(query, [name]).fetchall() == [("-10,35,0,45", 50, None)]
    table.watch(", country_column => 'land'")
    assert store.connection.execute(query, [name]).fetchall() == [(None, None, "country=Portugal")]


def test_a_consumer_misses_no_result_that_commits_late(store, store_url, name):
    def new_ids(since):
        until = value(store.connection, "SELECT geostore.complete_until()")
        query = "SELECT id FROM geostore.results WHERE collection = %s AND updated_at >= %s AND updated_at < %s"
        return [id for (id,) in store.connection.execute(query, [name, since, until])], max(since, until)

    add = "SELECT geostore.enqueue(%s, %s, 'A mill', lat => 5, lon => 5)"
    store.connection.execute(add, [name, "old"])
    _, cursor = new_ids(value(store.connection, "SELECT now() - interval '1 day'"))
    with connect(store_url) as slow, slow.transaction():
        slow.execute(add, [name, "slow"])
        store.connection.execute(add, [name, "quick"])
        early, cursor = new_ids(cursor)
    late, cursor = new_ids(cursor)
    assert sorted(early + late) == ["quick", "slow"] and new_ids(cursor)[0] == []
