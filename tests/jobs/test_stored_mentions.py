"""Mentions in the store, with the test in the workers' place."""

import json

import pyarrow.parquet
import pyogrio
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import select

from geostore import Client, Geocoder, tables
from geostore.embedded.programs import client_folder
from geostore.errors import InputError
from geostore.jobs.geocoding import batches
from geostore.methods.model import Model
from geostore.store.mentions import reading, upkeep
from geostore.store.queue import claims
from geostore.store.server import backups
from geostore.store.server.database import connect, value

LISBON, NAIROBI = "A week in Lisbon, Portugal", "A week in Nairobi, Kenya"
UNKNOWN = "The ferry arrives in Marlbeck Quay on Friday, after a night in Bordeaux."
TABLES = ("mention_lists", "mention_spans", "mentioned_places", "mention_surveys")


@pytest.fixture
def work(worker):
    return lambda: worker.do(batches.geocode_next_batch)


def named(client, collection="c", **filters):
    found = {}
    for mention in client.mentions(collection, **filters):
        found.setdefault(mention["id"], []).append(mention["name"])
    return found


def count(client, table):
    return value(client.connection, f"SELECT count(*) FROM geostore.{table}")


def test_the_view_the_client_and_locate_give_what_the_engine_does(idle, work):
    texts = ["🙂 Syrian rescuers flew from Portland, Maine, to İzmir.", UNKNOWN, "Camp at 46.5123 N, 7.9876 E", ""]
    idle.enqueue_many("c", {str(number): text for number, text in enumerate(texts)}, mentions=True)
    work()
    expected = list(Geocoder().mentions(texts).records())
    assert {mention["form"] for mention in expected} == {"name", "adjective", "coordinates"}
    stored = [mention | {"id": str(mention["id"])} for mention in expected]
    assert list(idle.mentions("c")) == stored
    with idle.engine.connect() as connection:
        query = select(*(tables.mentions.c[field] for field in reading.FIELDS)).order_by(tables.mentions.c.key)
        assert [row._asdict() for row in connection.execute(query)] == stored
    answers = idle.locate_many(texts, "c", mentions=True, in_process=True)
    assert [mention for answer in answers for mention in answer["mentions"]] == expected


def test_a_documents_mentions_do_not_depend_on_its_batch(idle, work, monkeypatch):
    texts = {f"ohio-{number}": f"Snow closed schools in Dayton and Cincinnati, Ohio ({number})." for number in range(9)}
    texts["alone"] = "The council met in Hamilton on Monday."
    idle.enqueue_many("together", texts, mentions=True)
    work()
    monkeypatch.setattr(claims, "BATCH_SIZES", (1,))
    idle.enqueue_many("apart", texts, mentions=True)
    assert work() == len(texts)
    assert list(idle.mentions("apart")) == list(idle.mentions("together"))
    assert [mention["region"] for mention in idle.mentions("apart", ["alone"])] == ["Ohio"]


def test_they_are_committed_with_their_result_or_not_at_all(idle, work, monkeypatch):
    idle.enqueue("c", "1", LISBON, mentions=True)
    monkeypatch.setattr("geostore.store.results.results.announce", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        work()
    assert [count(idle, table) for table in ("results", "mentions", "queue")] == [0, 0, 1]


def test_they_follow_edits_and_removal_and_outlast_a_correction(idle, work):
    idle.enqueue("c", "1", "Camp at 46.5123 N, 7.9876 E", title="Back from Lisbon", mentions=True)
    work()
    assert [(m["field"], m["start"]) for m in idle.mentions("c")] == [("title", 10), ("text", 8)]
    idle.enqueue("c", "1", NAIROBI)
    assert named(idle) == {}
    assert count(idle, "mentioned_places WHERE name IS NULL") == 0, "its coordinates are erased"
    work()
    idle.correct("c", "1", 1, 2)
    assert named(idle) == {"1": ["Nairobi", "Kenya"]}
    work()
    assert named(idle) == {"1": ["Nairobi", "Kenya"]}
    assert [(row["source"], row["lat"]) for row in idle.results("c")] == [("given", 1)]
    idle.remove("c", ["1"])
    assert count(idle, "mention_spans") == count(idle, "mention_lists") == 0


@pytest.mark.parametrize("position", ["NULL, NULL", "1, 2"])
def test_an_edit_during_a_batch_leaves_no_mention_of_the_old_text(idle, work, monkeypatch, position):
    put = f"SELECT geostore.enqueue('c', 1, %s, NULL, {position}, mentions => true)"
    idle.connection.execute(put, [LISBON])
    record = batches.record

    def edit_first(*arguments):
        idle.connection.execute(put, [NAIROBI])
        record(*arguments)
        assert "Lisbon" not in named(idle).get("1", [])

    monkeypatch.setattr(batches, "record", edit_first)
    work()
    assert named(idle) == {"1": ["Nairobi", "Kenya"]}


def test_turning_them_on_reads_every_document_and_changes_no_result(idle, work):
    idle.add([{"id": "given", "text": LISBON, "lat": 1, "lon": 2}, {"id": "plain", "text": NAIROBI}], collection="c")
    idle.enqueue("other", "1", LISBON)
    work()
    before = list(idle.results("c"))
    with pytest.raises(InputError, match="keep_mentions"):
        idle.mentions("c")
    assert idle.keep_mentions("c") and not idle.keep_mentions("c")
    work()
    assert named(idle) == {"given": ["Lisbon", "Portugal"], "plain": ["Nairobi", "Kenya"]}
    assert list(idle.results("c")) == before and count(idle, "mentions") == 4
    assert named(idle, source="given") == named(idle, search="lisbon") == {"given": ["Lisbon", "Portugal"]}
    assert idle.refresh("c") == 0
    assert idle.keep_mentions("c", False)
    assert [count(idle, table) for table in TABLES] == [0] * len(TABLES)


def test_a_row_that_was_being_written_meanwhile_is_not_missed(idle, work):
    idle.enqueue("c", "1", LISBON)
    with connect(idle.url) as other, other.transaction():
        other.execute("SELECT geostore.enqueue('c', 2, %s, lat => 1, lon => 2)", [NAIROBI])
        idle.keep_mentions("c")
        (checker := upkeep.Checker()).step(idle.connection)
        checker.step(idle.connection)
    checker.step(idle.connection)
    work()
    assert set(named(idle)) == {"1", "2"}


def test_own_places_and_ignored_names_count_at_once(idle, work):
    idle.enqueue_many("c", {"1": UNKNOWN, "2": f"{UNKNOWN} {LISBON}"}, mentions=True)
    work()
    assert idle.places.unknown("c") == [{"name": "Marlbeck Quay", "documents": 2, "mentions": 2, "example": "1"}]
    before = list(idle.results("c"))
    idle.places.add([{"name": "Marlbeck Quay", "lat": 50.35, "lon": -4.14}], "c")
    idle.places.ignore(["Bordeaux"], "c")
    work()
    assert [(m["kind"], m["lat"]) for m in idle.mentions("c", ["1"])] == [("own", pytest.approx(50.35))]
    assert idle.places.unknown("c") == [] and list(idle.results("c")) == before


def test_a_new_pack_counts_without_anyone_asking(idle, work, write_csv):
    idle.enqueue("c", "1", UNKNOWN, mentions=True)
    work()
    idle.gazetteer.add(write_csv("quays.csv", "name,lat,lon,population", "Marlbeck Quay,50.35,-4.14,9000"))
    upkeep.Checker().step(idle.connection)
    work()
    assert named(idle) == {"1": ["Marlbeck Quay", "Bordeaux"]}


def test_a_refresh_takes_over_a_document_that_waits_for_its_mentions(idle, work):
    idle.enqueue("c", "1", "A night in Marlbeck Quay", mentions=True)
    work()
    idle.places.add([{"name": "Marlbeck Quay", "lat": 50.35, "lon": -4.14}], "c")
    assert idle.refresh("c") == 1
    work()
    assert [row["lat"] for row in idle.results("c")] == [pytest.approx(50.35, abs=0.1)]
    assert named(idle) == {"1": ["Marlbeck Quay"]}


def test_a_given_row_whose_mentions_fail_keeps_its_position(idle, work, monkeypatch):
    idle.add([{"id": "1", "text": LISBON, "lat": 1, "lon": 2}], collection="c", mentions=True)
    with monkeypatch.context() as patch:
        patch.setattr(Model, "mentions", lambda *_: 1 / 0)
        work()
    assert [row["lat"] for row in idle.results("c")] == [1] and len(idle.failures("c")) == 1
    assert idle.retry("c") == 1
    work()
    assert named(idle) == {"1": ["Lisbon", "Portugal"]} and idle.failures("c") == []


def test_a_watched_row_is_read_within_its_own_area(idle, work):
    idle.connection.execute("""
        CREATE TABLE posts (id int PRIMARY KEY, body text, area text);
        INSERT INTO posts VALUES (1, 'A fair in Paris', 'Texas'), (2, 'A fair in Paris', 'Nowhereland');
        SELECT geostore.watch('posts', 'id', '{body}', within_column => 'area', mentions => true)""")
    while value(idle.connection, "SELECT geostore.watch_step()"):
        pass
    work()
    regions = {mention["id"]: mention["region"] for mention in idle.mentions("posts")}
    assert regions["1"] == "Texas" and regions["2"] and idle.failures() == []


def test_every_output_format_has_the_same_mentions(idle, work, tmp_path):
    idle.enqueue_many("c", {"007": UNKNOWN, "8": NAIROBI}, mentions=True)
    with pytest.raises(InputError, match="write_mentions"):
        idle.geocode([{"text": LISBON}], mentions=tmp_path / "places.csv")
    assert idle.export_mentions("c", tmp_path / "none.gpkg", wait=False) == 0
    work()
    expected = list(idle.mentions("c"))
    for extension in ("csv", "tsv", "jsonl", "json", "geojson", "kml", "xlsx", "gpkg", "parquet", "csv.gz"):
        assert idle.export_mentions("c", tmp_path / f"places.{extension}") == len(expected) == 4
    assert json.loads((tmp_path / "places.json").read_text()) == expected
    assert pyarrow.parquet.read_table(tmp_path / "places.parquet").drop_columns("geometry").to_pylist() == expected
    for extension in ("geojson", "kml", "gpkg"):
        layer = pyogrio.read_dataframe(tmp_path / f"places.{extension}")
        points = [(round(point.y, 6), round(point.x, 6)) for point in layer.geometry.dropna()]
        assert points == [(m["lat"], m["lon"]) for m in expected if m["lat"] is not None]
    assert idle.export_mentions("c", tmp_path / "kenya.csv", area="Kenya") == 2


def test_a_search_by_distance_or_by_name_uses_indexes(idle):
    near = "ST_DWithin(geom::geography, ST_Point(-9, 38)::geography, 50000)"
    idle.connection.execute("""
        SELECT geostore.keep_mentions('c');
        INSERT INTO geostore.mentioned_places (collection_id, id, lat, lon, name)
        SELECT 1, n, n % 89, n % 179, n FROM generate_series(1, 5000) n;
        INSERT INTO geostore.mention_spans
        SELECT n, n % 5000, 1, 1, 0, 0, 1, '', '', '' FROM generate_series(1, 20000) n;
        ANALYZE geostore.collections, geostore.mentioned_places, geostore.mention_spans""")
    for condition, index in ((near, "by_geography"), ("name = '7'", "by_name")):
        query = f"EXPLAIN SELECT id FROM geostore.mentions WHERE collection = 'c' AND {condition}"
        plan = str(idle.connection.execute(query).fetchall())
        assert index in plan and "mention_spans_by_place" in plan, plan


def test_they_survive_a_backup_and_go_with_their_collection(idle, work, new_database, empty_store, tmp_path):
    idle.enqueue_many("c", {"1": LISBON, "2": UNKNOWN}, mentions=True)
    work()
    backups.write(idle.connection, tmp_path / "store.dump", client_folder())
    with Client(new_database(empty_store)) as restored:
        backups.restore(restored.connection, tmp_path / "store.dump", client_folder(), replace=False)
        assert list(restored.mentions("c")) == list(idle.mentions("c")) != []
        assert count(restored, "mentions WHERE geom IS NOT NULL") == 3 and upkeep.queue(restored.connection, 1) == 0
    idle.remove_collection("c")
    assert [count(idle, table) for table in TABLES] == [0] * len(TABLES)


STEPS = st.tuples(
    st.sampled_from(["enqueue", "example", "correct", "undo", "remove", "work", "on", "off"]),
    st.sampled_from("12"),
    st.sampled_from([LISBON, NAIROBI, "Nothing to report"]),
)
STATEMENTS = {
    "enqueue": "SELECT geostore.enqueue(%(c)s, %(id)s::text, %(text)s)",
    "example": "SELECT geostore.enqueue(%(c)s, %(id)s::text, %(text)s, lat => 1, lon => 2)",
    "correct": "SELECT geostore.correct(%(c)s, id, 3, 4) FROM geostore.documents WHERE id = %(id)s",
    "undo": "SELECT geostore.undo_correction(%(c)s, id) FROM geostore.documents WHERE id = %(id)s",
    "remove": "SELECT geostore.remove(%(c)s, id) FROM geostore.documents WHERE id = %(id)s",
    "on": "SELECT geostore.keep_mentions(%(c)s)",
    "off": "SELECT geostore.keep_mentions(%(c)s, false)",
}


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, min_size=4, max_size=10))
def test_after_any_changes_the_mentions_are_those_of_the_stored_texts(idle, work, steps):
    stale = """
        mention_spans s LEFT JOIN geostore.documents d USING (key)
        WHERE substr(d.text, start + 1, "end" - start) IS DISTINCT FROM s.text"""
    idle.keep_mentions("c")
    for action, id, text in [*steps, ("on", "", ""), ("work", "", "")]:
        if action == "work":
            work()
        else:
            idle.connection.execute(STATEMENTS[action], {"c": "c", "id": id, "text": text})
        assert count(idle, stale) == 0
    assert count(idle, "mentions") == 2 * count(idle, "results WHERE text LIKE 'A week%'")
    assert count(idle, "results") == count(idle, "documents") == count(idle, "mention_lists")
    idle.remove_collection("c")
