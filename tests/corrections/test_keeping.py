"""A correction lasts as long as its text, whatever happens to its row and its file."""

import pytest

from geostore import GeostoreError
from geostore.files import limits
from geostore.store.server.database import value

HEADER = "id,text,lat,lon"
ROWS = ["1,Fire near the old harbour of Lisbon,,", "2,Snow on the hills above Oslo,,", "3,The mill at Bonn,50.7,7.1"]
LISBON = (38.71, -9.14)


@pytest.fixture
def notes(store, name, write_csv):
    """Writes the file again, and adds it. Its first row is corrected."""

    def add(*rows, **options):
        return store.add(write_csv("notes.csv", HEADER, *rows), collection=name, **options)[0]

    add(*ROWS)
    store.correct(name, "1", *LISBON)
    return add


@pytest.mark.parametrize("rows", [[], ROWS[2:]])
def test_a_sync_that_removes_over_half_needs_confirmation(notes, given, rows):
    with pytest.raises(GeostoreError, match=f"would remove {3 - len(rows)} of its 3 documents.*--yes"):
        notes(*rows, sync=True)
    assert set(given()) == {"1", "3"}
    load = notes(*rows, sync=True, confirm=True)
    assert (load.removed, load.waiting_corrections) == (3 - len(rows), 1)


def test_a_dry_run_counts_the_removals(notes, run_geostore, store_url, write_csv, name, given):
    path = write_csv("notes.csv", HEADER)
    done = run_geostore("add", path, "-c", name, "--sync", "--dry-run", env={"GEOSTORE_DATABASE_URL": store_url})
    assert "nothing stored; 0 would be added, 0 changed and 3 removed with --yes" in done.stderr
    assert set(given()) == {"1", "3"}


def test_a_document_that_comes_back_gets_its_corrections_back(store, name, notes, given):
    store.correct(name, "1", 38.5, -9.5)
    notes(*ROWS[1:], sync=True)
    assert [row["suspended_because"] for row in store.corrections(name)] == ["its document is gone"] * 2
    assert [remark.message for remark in notes(*ROWS).remarks] == ["its correction holds again"]
    assert given()["1"] == (38.5, -9.5)
    assert store.undo_correction(name, "1") and given()["1"] == LISBON


@pytest.mark.parametrize("is_gone", [False, True])
def test_only_remove_erases_a_correction(store, name, notes, given, is_gone):
    notes(*ROWS[is_gone:], sync=True)
    assert store.remove(name, ["1"]) == 1
    notes(*ROWS)
    assert store.corrections(name) == [] and "1" not in given()


def test_a_correction_is_suspended_while_its_row_has_another_text(notes, given):
    load = notes('1,"Fire near Sydney, Australia",,', *ROWS[1:])
    assert (load.suspended, load.remarks[0].line) == (["1"], 2) and "1" not in given()
    notes("1,Fire near the old harbor of Lisbon today,,", *ROWS[1:])
    assert given()["1"] == LISBON


def test_enqueueing_follows_the_same_rule(store, name, given):
    store.enqueue(name, "1", "Fire in the old town of Lisbon")
    store.correct(name, "1", *LISBON)
    store.enqueue(name, "1", "A fire in the old town of Lisbon.")
    assert given() == {"1": LISBON}
    store.enqueue(name, "1", "A fire in the old town of Sydney.")
    assert given() == {} and "Document '1': its correction was made for another text" in store.said[-1]


@pytest.mark.parametrize(
    ("before", "after", "is_small"),
    [
        ("Fire near Lisbon", "fire near LISBON!", True),
        ("Fire near Lisbn", "Fire near Lisbon", True),
        ("The flood in Köln", "A flood in Koln, Germany", True),
        ("3 hurt in a crash at Elko", "4 hurt in a crash at Elko. Updated Monday.", True),
        ("Floods closed the harbour of Porto", "Floods shut the harbour of Porto", True),
        ("東京で大きな地震がありました", "東京で大きな地震がありました。", True),
        ("Flood on Main Street in Springfield, Illinois", "Flood on Main Street in Springfield, Missouri", False),
        ("Storm damage across the north of Austria", "Storm damage across the north of Australia", False),
        ("Lisbon was hit by a fire last night", "Sydney was hit by a fire last night", False),
        ("fire near lisbon this morning", "fire near sydney this morning", False),
        ("Found 2 mi north of Elko by the road", "Found 40 mi north of Elko by the road", False),
        ("東京で大きな地震がありました", "大阪で大きな地震がありました", False),
        ("Пожар в центре города Львов", "Пожар в центре города Одесса", False),
        ("Fire near Lsibon", "Fire near Lisbon", True),
        ("Fire at a mill in Bolton today", "Fire at a mill in Boston today", False),
        ("Camp 14 miles north of Beaver, Utah", "Camp 14 miles south of Beaver, Utah", False),
        ("Fund 3 km nordöstlich von Kassel am Weg", "Fund 3 km südlich von Kassel am Weg", False),
        ("Fire", "Fire near Sydney, Australia", False),
        ("Fire near Lisbon", "", False),
    ],
)
def test_what_a_small_edit_is(store, before, after, is_small):
    query = "SELECT ARRAY[geostore.is_small_edit(%(a)s, %(b)s), geostore.is_small_edit(%(b)s, %(a)s)]"
    assert value(store.connection, query, {"a": before, "b": after}) == [is_small] * 2


def test_a_row_with_no_id_keeps_its_correction_through_a_small_edit(store, name, write_csv, given):
    rows = ["text", "Fire near the old harbor of Lisbon", "Snow on the hills above Oslo", "Rain over the fens at Ely"]
    store.add(write_csv("a.csv", *rows), collection=name)
    query = "SELECT id FROM geostore.queue q WHERE collection = %s ORDER BY key LIMIT 1"
    store.correct(name, value(store.connection, query, [name]), *LISBON)
    [load] = store.add(
        write_csv("a.csv", *[row.replace("harbor", "harbour") for row in rows]), collection=name, sync=True
    )
    assert (load.added, load.removed, load.carried) == (1, 1, 1)
    assert list(given().values()) == [LISBON]


def test_a_new_position_of_its_own_ends_a_correction_but_rounding_does_not(store, name, notes, given):
    notes(*ROWS[:2], "3,The mill at Bonn,50.737431,7.098207")
    store.correct(name, "3", 50.5, 7.5)
    for rounded in "50.7374,7.09821", "50.7,7.1", "50.74,7.10":
        assert notes(*ROWS[:2], f"3,The mill at Bonn,{rounded}").overruled == []
    store.correct(name, "3", 50.4, 7.4)
    assert notes(*ROWS[:2], "3,The mill at Bonn,50.737431,7.098207").overruled == []
    store.undo_correction(name, "3")
    assert given()["3"] == (50.5, 7.5)
    assert notes(*ROWS[:2], "3,The mill at Bonn,50.9,7.1").overruled == ["3"]
    assert given()["3"] == (50.9, 7.1)


@pytest.mark.parametrize("is_named", [False, True])
def test_a_moved_file_keeps_its_documents(store, name, write_csv, given, is_named):
    rows, collection = [row.replace(",", f",{name} ", 1) for row in ROWS], name if is_named else None
    store.add(old := write_csv(f"old/{name}.csv", HEADER, *rows), collection=collection)
    store.correct(name, "1", *LISBON)
    old.unlink()
    [load] = store.add(write_csv("new/final.csv", HEADER, *rows[:2], f"{rows[2]}5"), collection=collection)
    assert (load.collection, load.unchanged, load.changed) == (name, 2, 1)
    assert given()["1"] == LISBON and str(old) in store.said[-1]


def test_another_file_of_the_same_name_is_told_of_its_new_collection(store, name, write_csv):
    store.add(old := write_csv(f"old/{name}.csv", HEADER, *ROWS))
    old.unlink()
    [load] = store.add(write_csv(f"new/{name}.csv", HEADER, "1,Hail over the bay of Cork,,"))
    assert load.collection == f"{name}-2" and "starts the new collection" in store.said[-1]


def test_a_rejected_row_can_be_removed(store, name, notes, tmp_path):
    notes(*ROWS, "4,Private words,91,7")
    assert store.remove(name, ["4"]) == 1
    store.export(name, tmp_path / "out.csv")
    assert "Private" not in (tmp_path / "out.csv").read_text()
    with pytest.raises(GeostoreError, match="no document '4'"):
        store.remove(name, ["1", "4"])
    assert len(store.corrections(name)) == 1


def test_the_export_gives_the_id_of_a_rejected_row_that_has_none(store, name, write_csv, read_csv, tmp_path):
    store.add(write_csv("a.csv", "text,lat,lon", "The mill at Bonn,50.7,7.1", "Private words,91,7"), collection=name)
    store.export(name, out := tmp_path / "out.csv")
    store.remove(name, [read_csv(out.read_text())[1]["geo_note"].removeprefix("line 3, id ")[:16]])
    assert store.export(name, out) == {"given": 1}


def test_every_door_has_the_limits_of_files(store, name):
    half = "x" * (limits.MAX_DOCUMENT_CHARACTERS // 2)
    store.enqueue(name, "i" * limits.MAX_ID_CHARACTERS, half, title=half)
    for id, title in ("1", half + "x"), ("i" * (limits.MAX_ID_CHARACTERS + 1), ""):
        with pytest.raises(GeostoreError, match="characters"):
            store.enqueue(name, id, half, title=title)
    store.remove_collection(name)
