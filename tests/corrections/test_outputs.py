"""Each edit of an output is taken as meant, or named with its line."""

import random

import pytest

from geostore.files.round_trip.copies import is_copy
from geostore.store.queue import claims
from geostore.store.server.database import value

RONDA = (36.742347, -5.167113)
ROWS = ["001,Vultures over the gorge at Ronda,,", "002,Nothing to go by,,", "003,The mill at Bonn,50.737431,7.098207"]
BONN = {"003": (50.737431, 7.098207)}


@pytest.fixture
def output(store, name, write_csv, predict, tmp_path):
    store.add(write_csv("notes.csv", "id,text,lat,lon", *ROWS), collection=name)
    predict({"001": RONDA})
    store.export(name, tmp_path / "out.csv")
    return tmp_path / "out.csv"


@pytest.fixture
def typed(store, name, output, edit):
    """Types a point over the prediction, and adds the file."""

    def add(lat, lon, **options):
        return store.add(edit(output, {"001": {"geo_lat": lat, "geo_lon": lon}}, **options), collection=name)[0]

    return add


@pytest.mark.parametrize("forms", [("%g", "%g"), ("%.2f", "%r"), ("%r", "%.3f"), ("%.4f", "%.2f")])
def test_rounding_teaches_nothing(store, name, predict, edit, given, tmp_path, forms):
    chance = random.Random(1)
    points = {str(n): (round(chance.uniform(-80, 80), 6), round(chance.uniform(-180, 180), 6)) for n in range(236)}
    store.enqueue_many(name, {id: f"The note of day {id}" for id in points})
    predict(points)
    store.export(name, out := tmp_path / "out.csv")
    edit(out, {id: {"geo_lat": forms[0] % lat, "geo_lon": forms[1] % lon} for id, (lat, lon) in points.items()})
    [load] = store.add(out, collection=name)
    assert (given(), load.unchanged, load.remarks) == ({}, 236, [])


@pytest.mark.parametrize(
    ("lat", "lon", "cause"),
    [
        ("48.1x", "11.5", "'48.1x' cannot be read"),
        ("95", "11.5", "latitude 95"),
        ("30.2", "", "half a coordinate"),
        ("-97.7", "30.2", "latitude -97.7"),
        ("-5.167113", "36.742347", "looks swapped"),
        ("-5.2", "36.9", "looks swapped"),
    ],
)
def test_an_edit_that_cannot_be_used_is_rejected(store, name, typed, given, tmp_path, lat, lon, cause):
    [rejection] = typed(lat, lon).rejections
    assert rejection.line == 2 and cause in rejection.reason and given() == BONN
    assert store.export(name, tmp_path / "all.csv").total() == 3


@pytest.mark.parametrize(
    ("lat", "lon", "doubt"), [("37", "-5", "rounded"), ("36.7", "-5.2", "rounded"), ("", "", "emptied")]
)
def test_an_edit_that_may_mean_two_things_is_named(typed, given, lat, lon, doubt):
    [remark] = typed(lat, lon).remarks
    assert (remark.line, remark.id) == (2, "001") and doubt in remark.message and given() == BONN


def test_a_point_can_be_moved_to_and_fro_in_one_file(typed, given):
    for point in (40.5, -3.5), (41.5, -4.5), (40.5, -3.5), RONDA, (40.5, -3.5):
        load = typed(*point)
        assert given().get("001") == (None if point == RONDA else point)
        assert ["taken back" in remark.message for remark in load.remarks] == [True] * (point == RONDA)


def test_a_point_can_be_moved_to_and_fro_over_several_exports(store, name, output, edit, given, tmp_path):
    store.correct(name, "001", 41.5, -4.5)
    for turn, point in enumerate([(40.5, -3.5), (41.5, -4.5)] * 2):
        store.export(name, path := tmp_path / f"{turn}.csv")
        store.add(edit(path, {"001": {"geo_lat": point[0], "geo_lon": point[1]}}), collection=name)
        assert given()["001"] == point


def test_an_old_file_does_not_overturn_later_work(store, name, typed, given, tmp_path):
    typed(40.5, -3.5)
    assert "another file" in typed(*RONDA, save_as=tmp_path / "first.csv").remarks[0].message
    store.correct(name, "001", 10.5, 20.5)
    for load in typed(40.5, -3.5), typed(40.5, -3.5, save_as=tmp_path / "copy.csv"):
        assert load.corrected == 0 and "read before" in load.remarks[0].message
    assert given()["001"] == (10.5, 20.5)


def test_ids_that_a_spreadsheet_rewrote_find_their_documents(store, name, output, edit, given, write_csv):
    changes = {"001": {"id": "1", "geo_lat": 40.5}, "002": {"id": "2"}, "003": {"id": "3", "lat": "50.7374"}}
    [load] = store.add(edit(output, changes), collection=name)
    assert (load.added, load.rejected, given()) == (0, 0, BONN | {"001": (40.5, RONDA[1])})
    resaved = [row.lstrip("0").replace("gorge", "deep gorge") for row in ROWS]
    [load] = store.add(write_csv("notes.csv", "id,text,lat,lon", *resaved), collection=name, sync=True)
    assert (load.added, load.changed, load.removed) == (0, 1, 0)


def test_long_and_decimal_ids_that_a_spreadsheet_rewrote(store, name, write_csv):
    rows = "{},Rain over the fens\n{},Hail on the coast\n{},Snow in the hills".format
    store.add(write_csv("a.csv", "id,text", rows("1234567890123456789", "1.10", "123456789012")), collection=name)
    [load] = store.add(
        write_csv("a.csv", "id,text", rows("1234567890123450000", "1.1", "1.23457E+11")), collection=name
    )
    assert (load.added, load.unchanged) == (0, 2) and "rounded its id" in load.rejections[0].reason


@pytest.mark.parametrize(
    ("written", "saved", "is_same"),
    [
        ("+44", "44", True),
        ("5.0", "5", True),
        ("5", "5.0", True),
        ("3-12", "12-Mar", True),
        ("MAR1", "01-Mar", True),
        ("2019-12", "Dec-19", True),
        ("1/2", "01/02/2027", True),
        ("2024-03-05", "3/5/2024", True),
        ("2024-03-05", "05.03.24", True),
        ("2024-03-05", "3/6/2024", False),
        ("2024-03-05", "2024-05-03", False),
        ("3/5/2024", "5/3/2024", False),
    ],
)
def test_ids_that_became_numbers_or_dates(store, name, write_csv, written, saved, is_same):
    for id in written, saved:
        [load] = store.add(write_csv("a.csv", "id,text,lat,lon", f"{id},The mill at Bonn,50.7,7.1"), collection=name)
    assert load.added == (not is_same)


def test_a_pasted_prediction_does_not_end_the_correction_that_replaced_it(store, name, output, edit, given, tmp_path):
    store.correct(name, "001", 40.5, -3.5)
    [load] = store.add(edit(tmp_path / "notes.csv", {"001": {"lat": RONDA[0], "lon": RONDA[1]}}), collection=name)
    assert given() == BONN | {"001": (40.5, -3.5)} and "copy of its prediction" in load.remarks[0].message
    store.undo_correction(name, "001")
    assert given() == BONN


def test_a_confirmed_prediction_is_pasted_without_a_remark(store, name, output, edit, given, tmp_path):
    store.correct(name, "001", *RONDA)
    [load] = store.add(edit(tmp_path / "notes.csv", {"001": {"lat": RONDA[0], "lon": RONDA[1]}}), collection=name)
    assert (given(), load.remarks) == (BONN | {"001": RONDA}, [])


def test_the_prediction_of_an_earlier_model_is_not_learnt(store, name, output, edit, given, predict, tmp_path):
    connection = store.connection
    key = value(connection, "SELECT geostore.document_key(%s, '001')", [name])
    for later in (30.5, 10.5), (31.5, 11.5):  # A worker takes the old result out, as in a refresh.
        connection.execute("""
            INSERT INTO geostore.queued_documents (key, collection_id, size, replaces, lease)
            SELECT key, collection_id, 1, true, 1 FROM geostore.documents WHERE key = %s""", [key])  # fmt: skip
        assert claims.take_out(connection, [key], 1) == {key}
        connection.execute("SELECT geostore.settle_documents(ARRAY[%s])", [key])
        predict({"001": later})
    store.add(edit(tmp_path / "notes.csv", {"001": {"lat": "36.7423", "lon": "-5.16711"}}), collection=name)
    assert given() == BONN


@pytest.mark.parametrize("is_whole", [False, True])
def test_earlier_predictions_go_with_their_document(store, name, output, is_whole):
    store.correct(name, "001", 40.5, -3.5)
    key = value(store.connection, "SELECT geostore.document_key(%s, '001')", [name])
    query = "SELECT count(*) FROM geostore.earlier_predictions WHERE key = %s"
    assert value(store.connection, query, [key]) == 1
    store.remove_collection(name) if is_whole else store.remove(name, ["001"])
    assert value(store.connection, query, [key]) == 0


@pytest.mark.parametrize("door", ["file", "output", "sql"])
def test_a_pasted_prediction_is_never_learnt(store, name, output, edit, given, predict, tmp_path, door):
    pasted = {"001": {"lat": "36.7423", "lon": "-5.16711"}}
    if door == "sql":
        store.enqueue(name, "sent", "Vultures again")
        predict({"sent": RONDA})
    for turn in range(2):  # The second time, another model has answered.
        if door == "sql":
            store.connection.execute(
                "SELECT geostore.enqueue(%s, 'sent', 'Vultures again', '', 36.7423, -5.16711)", [name]
            )
        else:
            store.add(edit(output if door == "output" else tmp_path / "notes.csv", pasted), collection=name)
        store.connection.execute("UPDATE geostore.locations SET lat = 20.25 WHERE source = 'predicted'")
        store.export(name, tmp_path / f"{turn}.csv")
        store.add(tmp_path / f"{turn}.csv", collection=name)
        assert given() == BONN


def test_a_document_marked_as_not_locatable_stays_so(store, name, output, given):
    store.mark(name, "003", "not locatable")
    store.export(name, output)
    assert store.add(output, collection=name)[0].corrected == 0 and given() == {}


def test_files_and_sql_agree_on_what_a_copy_is(store):
    chance, cases = random.Random(2), []
    for _ in range(2000):
        written = round(chance.uniform(-180, 180), 6)
        read = round(written + chance.uniform(-1, 1) * 10 ** -chance.randint(0, 7), chance.randint(0, 8))
        cases.append((read, written, chance.randint(0, 5)))
    query = "SELECT geostore.is_copy(1, a, 1, b, c) FROM unnest(%s::float8[], %s::float8[], %s::int[]) cases (a, b, c)"
    found = [same for (same,) in store.connection.execute(query, list(map(list, zip(*cases, strict=True))))]
    assert found == [is_copy((1, read), (1, written), decimals) for read, written, decimals in cases]
    assert 200 < sum(found) < 1800


WITH_REJECTED = ["001,Fog in Lyon,45.7,4.8", "002,,41.1,-8.6", "003,Rain in Oslo,95,10", "004,Snow in Bern,46.9,7.4"]


@pytest.fixture
def exported(store, name, read_csv, tmp_path):
    def rows():
        store.export(name, tmp_path / "all.csv")
        return [(row["id"].zfill(3), row["geo_source"]) for row in read_csv((tmp_path / "all.csv").read_text())]

    return rows


@pytest.mark.parametrize("zeros", ["00", ""])
@pytest.mark.parametrize(("lat", "source"), [("95", "rejected"), ("59.9", "given")])
def test_rejected_rows_that_come_back_in_an_output_are_exported_once(
    store, name, write_csv, exported, tmp_path, zeros, lat, source
):
    store.add(own := write_csv("a.csv", "id,text,lat,lon", *WITH_REJECTED), collection=name)
    store.export(name, out := tmp_path / "out.csv")
    out.write_text(out.read_text().replace("\n00", f"\n{zeros}").replace("Oslo,95", f"Oslo,{lat}"))
    for path in (out, own):
        store.add(path, collection=name)
        assert exported() == [("001", "given"), ("002", "rejected"), ("003", source), ("004", "given")]


def test_mending_the_first_file_clears_rejected_rows_that_an_output_repeats(store, name, write_csv, exported, tmp_path):
    store.add(write_csv("a.csv", "id,text,lat,lon", *WITH_REJECTED), collection=name)
    store.export(name, out := tmp_path / "out.csv")
    store.add(out, collection=name)
    mended = [row.replace(",95,", ",59.9,") for row in WITH_REJECTED if not row.startswith("002")]
    store.add(write_csv("a.csv", "id,text,lat,lon", *mended), collection=name)
    assert exported() == [("001", "given"), ("003", "given"), ("004", "given")]


def test_an_unrelated_file_with_the_same_id_hides_no_rejected_row(store, name, write_csv, exported):
    store.add(write_csv("a.csv", "id,text,lat,lon", *WITH_REJECTED), collection=name)
    store.add(write_csv("b.csv", "id,text,lat,lon", "003,Hail in Rome,41.9,12.5"), collection=name)
    assert exported()[2:] == [("003", "rejected"), ("004", "given"), ("003", "given")]
