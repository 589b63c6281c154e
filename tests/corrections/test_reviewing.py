"""Several people at one collection: stale writes, marks, and one correction for many rows."""

import pytest

from geostore.client.corrections import StaleWrite
from geostore.files.options import ReadOptions


@pytest.fixture(autouse=True)
def ponds(store, name, write_csv, predict):
    rows = [f"{id},Mill pond,US,," for id in "abc"] + ["d,Mill pond,GB,,", "e,Mill pond,US,40.5,-80.5", "f,Weir,US,,"]
    path = write_csv("ponds.csv", "id,text,land,lat,lon", *rows)
    store.add(path, collection=name, options=ReadOptions(text=("text",), within_column="land"))
    predict(dict.fromkeys("abcdf", (10.25, 20.25)))


def test_a_write_that_names_an_old_state_is_refused(store, name, given):
    seen = store.review(name, "a")["version"]
    assert store.correct(name, "a", 1.5, 2.5, seen=seen)
    for write in (
        lambda: store.correct(name, "a", 3.5, 4.5, seen=seen),
        lambda: store.mark(name, "a", "skipped", seen=seen),
        lambda: store.undo_correction(name, "a", seen=seen),
    ):
        with pytest.raises(StaleWrite):
            write()
    assert given()["a"] == (1.5, 2.5)


def test_a_new_text_makes_a_write_stale(store, name):
    store.enqueue(name, "g", "Fire in Lisbon")
    seen = store.review(name, "g")["version"]
    store.enqueue(name, "g", "Fire in Sydney")
    with pytest.raises(StaleWrite):
        store.correct(name, "g", 38.7, -9.1, seen=seen)


def test_an_undo_takes_back_only_the_correction_that_was_seen(store, name, given):
    store.correct(name, "a", 1.5, 2.5)
    store.correct(name, "a", 3.5, 4.5)
    seen = store.review(name, "a")["version"]
    assert store.undo_correction(name, "a", seen=seen)
    with pytest.raises(StaleWrite):
        store.undo_correction(name, "a", seen=seen)
    assert given()["a"] == (1.5, 2.5)
    assert [store.undo_correction(name, "a") for _ in range(2)] == [True, False]


def test_a_document_that_is_not_locatable_has_no_point_until_that_is_undone(store, name, given):
    assert [store.mark(name, id, "not locatable", "ann") for id in "aee"] == [True, True, False]
    store.connection.execute("UPDATE geostore.collections SET places_version = 7 WHERE name = %s", [name])
    assert store.refresh(name) == 4
    store.connection.execute("DELETE FROM geostore.queued_documents")
    marked = [(row["source"], row["lat"], row["note"]) for row in store.results(name, ["a", "e"])]
    assert marked == [("unlocated", None, "marked as not locatable by ann")] * 2
    assert store.undo_correction(name, "e") and given() == {"e": (40.5, -80.5)}


def test_a_skipped_document_keeps_its_result(store, name):
    before = list(store.results(name))
    assert store.mark(name, "a", "skipped") and store.review(name, "a")["verdict"] == "skipped"
    assert store.undo_correction(name, "a") and store.review(name, "a")["verdict"] is None
    assert list(store.results(name)) == before


def test_one_correction_covers_the_rows_with_the_same_text_and_areas(store, name, given):
    store.correct(name, "c", 5.5, 6.5)
    others = {"c": (5.5, 6.5), "e": (40.5, -80.5)}
    assert store.review(name, "a", alike=True)["alike"] == 1
    for point in (1.5, 2.5), (3.5, 4.5):
        assert store.correct(name, "a", *point, alike=True)
        assert given() == others | {"a": point, "b": point}
    assert store.undo_correction(name, "b", alike=True)
    assert given() == others | {"a": (1.5, 2.5), "b": (1.5, 2.5)}


def test_the_command_marks_and_corrects_alike(run_geostore, store_url, name, given):
    def correct(*arguments):
        return run_geostore("correct", *arguments, "-c", name, env={"GEOSTORE_DATABASE_URL": store_url}).stderr

    assert "with 2 other documents" in correct("a", "-33.5", "-70.5", "--alike")
    assert "now marked as not locatable" in correct("b", "--not-locatable")
    assert given() == {"a": (-33.5, -70.5), "c": (-33.5, -70.5), "e": (40.5, -80.5)}
