"""What a load stores, with no worker involved."""

import gzip
import json
import random

import healpy
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks import villages
from geostore import GeostoreError
from geostore.files.options import ReadOptions
from geostore.jobs import naming
from geostore.jobs.loading import pages

HEADER = "id,title,text,lat,lon,team"
PARIS = "007,Paris,A note from the banks of the Seine,48.85,2.35,red"
ROME = "008,Rome,A note from the banks of the Tiber,,,blue"
OSLO = "009,Oslo,A note from the head of the fjord,59.91,10.75,red"


def changes(load):
    return load.added, load.changed, load.unchanged, load.missing


def exported(client, tmp_path, name="c", **filters):
    client.export(name, tmp_path / "export.jsonl", **filters)
    return [json.loads(line) for line in (tmp_path / "export.jsonl").read_text(encoding="utf-8").splitlines()]


def test_a_row_with_a_position_is_an_example_and_one_without_is_queued(idle, write_csv):
    idle.add(write_csv("a.csv", HEADER, PARIS, ROME), collection="c")
    [paris] = idle.results("c")
    assert (paris["id"], paris["source"], paris["lat"], paris["attributes"]) == ("007", "given", 48.85, {"team": "red"})
    assert idle.status()["queue"]["depth"] == 1


def test_loading_again_changes_only_what_changed(idle, write_csv):
    path = write_csv("a.csv", HEADER, PARIS, ROME, OSLO)
    assert changes(*idle.add(path)) == (3, 0, 0, 0)
    assert changes(*idle.add(write_csv("a.csv", HEADER, OSLO, ROME, PARIS))) == (0, 0, 3, 0)
    write_csv("a.csv", HEADER, PARIS.replace("48.85", "48.86"), ROME, "010,Bern,A note from the Aare,,,red")
    assert changes(*idle.add(path)) == (1, 1, 1, 1)
    assert [(row["id"], row["lat"]) for row in idle.results()] == [("007", 48.86), ("009", 59.91)]
    assert idle.add(path, sync=True)[0].removed == 1
    assert [row["id"] for row in idle.results()] == ["007"]


def test_sync_keeps_a_document_whose_row_has_a_typo(idle, write_csv):
    idle.add(write_csv("a.csv", HEADER, PARIS, ROME))
    [load] = idle.add(write_csv("a.csv", HEADER, PARIS, "008,Rome,A typo in the position,4x.9,12.5,red"), sync=True)
    assert (load.rejected, load.missing, load.removed) == (1, 1, 0)
    assert idle.connection.execute("SELECT count(*) FROM geostore.documents").fetchone() == (2,)


def test_a_changed_attribute_is_stored_but_is_nothing_to_learn(idle, write_csv):
    idle.add(write_csv("a.csv", HEADER, PARIS))
    assert changes(*idle.add(write_csv("a.csv", HEADER, PARIS.replace("red", "green")))) == (0, 1, 0, 0)
    assert next(idle.results())["attributes"] == {"team": "green"}
    assert idle.status()["collections"][0]["unlearnt_changes"] == 1


def test_rows_with_no_ids_keep_their_identity_when_sorted(idle, write_csv):
    rows = [f"The same words again and again,{lat},5.5" for lat in (1.5, 2.5, 3.5, 3.5)] + ["Other words here,9.5,9.5"]
    idle.add(write_csv("a.csv", "text,lat,lon", *rows))
    for seed in range(3):
        random.Random(seed).shuffle(rows)
        assert changes(*idle.add(write_csv("a.csv", "text,lat,lon", *rows))) == (0, 0, 5, 0)


def test_repeats_are_found_however_far_apart(idle, tmp_path, monkeypatch):
    monkeypatch.setattr("geostore.jobs.loading.identity._RECENT_IDS", 10)
    rows = villages.notes(25_000, 30, "q", placed=False)
    nameless = [{"id": None, "text": "The same words again"}]
    path = villages.write(tmp_path / "a.jsonl", [*nameless * 2, *rows, rows[5], rows[15_000], *nameless * 2])
    [load] = idle.add(path, options=ReadOptions(id="id"))
    assert [rejection.reason.split()[-1] for rejection in load.rejections] == ["8", "15003"]
    assert load.added == 25_004


def test_bad_rows_are_named_and_come_back_in_their_place(idle, write_csv, tmp_path):
    bad = ["1,,,1.5,2.5,x", "2,T,Too far north for anyone,91,2.5,x", "3,T,Half a position only,1.5,,x", PARIS]
    [load] = idle.add(write_csv("a.csv", HEADER, PARIS, *bad, OSLO, ROME), collection="c")
    assert [rejection.line for rejection in load.rejections] == [3, 4, 5, 6]
    assert "repeats that of line 2" in load.rejections[3].reason
    rows = exported(idle, tmp_path)
    assert [row["id"] for row in rows] == ["007", "1", "2", "3", "007", "009", "008"]
    assert [row["geo_source"] for row in rows[:6]] == ["given", *["rejected"] * 4, "given"]
    assert rows[2]["lat"] == "91"


def test_another_file_replaces_a_document_only_with_update(idle, write_csv):
    idle.add(write_csv("a.csv", HEADER, PARIS, OSLO), collection="c")
    other = write_csv("b.csv", HEADER, PARIS.replace("Seine", "Marne"), OSLO)
    [load] = idle.add(other, collection="c")
    assert (load.rejected, load.unchanged) == (1, 1)
    assert "--update" in load.rejections[0].reason
    assert changes(*idle.add(other, collection="c", update=True)) == (0, 1, 1, 0)


def test_enqueueing_never_replaces_a_files_document(idle, write_csv):
    idle.add(write_csv("a.csv", HEADER, PARIS), collection="c")
    with pytest.raises(GeostoreError, match="from a file"):
        idle.enqueue("c", "007", "Something else")
    assert idle.count_examples("c") == 1


def test_a_file_and_its_training_file_may_use_the_same_ids(idle, write_csv):
    train = write_csv("train.csv", HEADER, PARIS)
    idle.add(train, collection="c")
    path = write_csv("a.csv", HEADER, ROME.replace("008", "007"))
    for expected in ((1, 0, 0, 0), (0, 0, 1, 0)):
        done = idle.geocode(path, train=[train], collection="c", wait=False)
        assert (changes(*done.loads), changes(*done.training_loads), done.examples) == (expected, (0, 0, 1, 0), 1)
    idle.correct("c", "007", 41.9, 12.5)
    assert sorted((row["title"], row["lat"]) for row in idle.results("c")) == [("Paris", 48.85), ("Rome", 41.9)]


def test_files_with_the_same_name_have_collections_of_their_own(idle, write_csv):
    paths = [write_csv(f"{folder}/data.csv", HEADER, PARIS) for folder in ("one", "two")]
    assert [idle.add(path)[0].collection for path in paths * 2] == ["data", "data-2", "data", "data-2"]


def test_a_file_that_breaks_midway_stores_nothing(idle, tmp_path):
    whole = gzip.compress(villages.write(tmp_path / "a", villages.notes(30_000, 30, "q", False)).read_bytes())
    (tmp_path / "cut.jsonl.gz").write_bytes(whole[: len(whole) * 9 // 10])
    with pytest.raises(GeostoreError):
        idle.add(tmp_path / "cut.jsonl.gz")
    assert idle.status()["collections"] == []


def test_nul_and_lone_surrogates_do_not_abort_a_load(idle, tmp_path):
    (tmp_path / "a.jsonl").write_text(
        '{"id": "a", "text": "one\\u0000two \\ud800 three", "x": "\\u0000", "lat": 1.5, "lon": 2}'
    )
    assert idle.add(tmp_path / "a.jsonl", collection="c")[0].added == 1
    idle.enqueue("c", "b\0", "four\0five \ud800")
    assert len(list(idle.results("c"))) == idle.status()["queue"]["depth"] == 1


cells = (
    st.none()
    | st.booleans()
    | st.integers(-(2**53), 2**53)
    | st.sampled_from(["", "007", "0", "a note", 1.5, [1], {"b": 1, "a": 2}])
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5))
def test_cells_come_back_as_they_were(idle, tmp_path, extra):
    rows = [{"z": z, "id": number, "text": "a <b>note</b>", "a": a} for number, (z, a) in enumerate(extra)]
    options = ReadOptions(id="id", text=("text",), title="none", position="none")
    idle.add(villages.write(tmp_path / "a.jsonl", rows), collection="c", sync=True, confirm=True, options=options)
    assert json.dumps([dict(list(row.items())[:4]) for row in exported(idle, tmp_path)]) == json.dumps(rows)


def test_export_filters_by_box_distance_and_across_the_antimeridian(idle, write_csv, tmp_path):
    fiji = "010,Taveuni,A note from the date line,-16.8,-179.99,red"
    idle.add(write_csv("a.csv", HEADER, OSLO, PARIS, ROME, fiji), collection="c")

    def ids(**filters):
        return [row["id"] for row in exported(idle, tmp_path, **filters)]

    assert ids(box=(0, 40, 20, 70)) == ["009", "007"]
    assert ids(box=(170, -20, -170, 0)) == ids(near=(-16.8, 179.99, 5)) == ["010"]
    assert ids(near=(48, 2, 50)) == []
    with pytest.raises(GeostoreError, match="south"):
        ids(box=(0, 70, 20, 40))


def test_export_never_overwrites_a_file_that_the_collection_came_from(idle, write_csv):
    path = write_csv("a.csv", HEADER, PARIS)
    idle.add(path)
    with pytest.raises(GeostoreError, match="is an input"):
        idle.export("a", path)


def test_a_large_load_stores_the_cells_and_names_that_a_small_one_gets_later(idle, write_csv, monkeypatch):
    rows = [
        "1,Paris,48.85,2.35,",
        "2,Vague,30.3,-97.7,300000",
        "3,Sea,-40,-120,",
        "4,None,,,",
        "5,Oslo,59.91,10.75,",
    ]
    path = write_csv("a.csv", "id,text,lat,lon,coordinateUncertaintyInMeters", *rows)
    query = """
        SELECT cell >> 10, place, county, region, country, is_given_named FROM geostore.locations
        WHERE collection_id = (SELECT id FROM geostore.collections WHERE name = %s) ORDER BY key"""
    idle.add(path, collection="small")
    naming.catch_up(idle.connection)
    monkeypatch.setattr(pages, "_EXAMPLES_WORTH_THE_ENGINE", 0)
    idle.add(path, collection="large")
    small, large = (idle.connection.execute(query, [name]).fetchall() for name in ("small", "large"))
    assert large == small
    assert [(place, country) for _, place, _, _, country, _ in large] == [
        ("Paris", "FR"),
        (None, "US"),
        (None, None),
        ("Oslo", "NO"),
    ]


def test_the_cells_that_sql_computes_are_healpys(idle):
    chance = random.Random(1)
    points = [(chance.uniform(-90, 90), chance.uniform(-180, 180)) for _ in range(2000)]
    lat, lon = zip(*points, (90.0, 0.0), (-90.0, 10.0), (1.0, 180.0), (1.0, -180.0), (89.9999, -0.001), strict=True)
    query = "SELECT geostore.healpix_cell(lat, lon, 24) FROM unnest(%s::float8[], %s::float8[]) p (lat, lon)"
    found = [cell for (cell,) in idle.connection.execute(query, [list(lat), list(lon)])]
    assert found == healpy.ang2pix(2**24, lon, lat, nest=True, lonlat=True).tolist()


@pytest.mark.parametrize(
    "condition",
    [
        "ST_DWithin(geom::geography, ST_MakePoint(5, 5)::geography, 9000)",
        "ST_DWithin(geom, 'SRID=4326;POINT(5 5)', 0.1)",
    ],
)
def test_distance_queries_on_the_results_use_an_index(idle, tmp_path, condition):
    idle.add(villages.write(tmp_path / "a.jsonl", villages.notes(6000, 600, "e", placed=True)))
    idle.connection.execute("ANALYZE")
    plan = idle.connection.execute(f"EXPLAIN SELECT id FROM geostore.results WHERE {condition}").fetchall()
    assert "locations_by_geo" in str(plan)
