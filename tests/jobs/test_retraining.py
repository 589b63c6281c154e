"""Incremental training, corrections, versions and deleting."""

import json
import random
from datetime import timedelta

import pytest

from benchmarks import villages
from geostore import GeostoreError
from geostore.jobs.geocoding.batches import geocode_next_batch
from geostore.jobs.training import scheduling
from geostore.jobs.training.steps import run_next_step


def collection_status(client, name):
    return next(each for each in client.status()["collections"] if each["name"] == name)


def wait_for_versions(client, name, count):
    client.session.wait_until(lambda _: sum(v["state"] == "ready" for v in client.models.versions(name)) == count)


def similar_ids(client, name, text):
    return [example["id"] for example in client.locate(text, name, explain=True)["explanation"]["similar"]]


@pytest.mark.parametrize("method", ["ranked", "svm"])
def test_a_new_village_is_learnt_and_unchanged_nodes_are_shared(client, name, examples, tmp_path, method):
    client.add(examples, collection=name)
    first = client.train(name, method=method)
    assert client.train(name) is None
    client.add(
        villages.write(tmp_path / "more.jsonl", villages.notes(5, 1, "n", True, first_village=77)), collection=name
    )
    second = client.train(name)
    assert (first.from_scratch, second.from_scratch, second.parent_id) == (True, False, first.id)
    assert second.settings["method"] == method
    village, lat, _ = villages.village(77)
    assert client.locate(f"A note from {village}", name)["lat"] == pytest.approx(lat, abs=0.2)
    shared = "SELECT count(*) - count(DISTINCT node_id) FROM geostore.model_nodes WHERE model_id IN (%s, %s)"
    assert client.connection.execute(shared, [first.id, second.id]).fetchone()[0] > 0
    assert client.train(name, full=True).from_scratch


def test_a_correction_is_learnt_recorded_and_can_be_undone(run_geostore, client, trained):
    client.enqueue(trained, "lamp", "The lighthouse at Wrenthollow")
    run_geostore("correct", "lamp", "-33.5", "-70.25", "--by", "ana", "--train")
    assert client.locate("Repairs at Wrenthollow", trained)["lon"] == pytest.approx(-70.25, abs=0.1)
    client.connection.execute("SELECT geostore.correct(%s, 'lamp', 5, 6)", [trained])
    for lat in (5, -33.5):
        assert [(row["source"], row["lat"]) for row in client.results(trained, ["lamp"])] == [("given", lat)]
        assert client.undo_correction(trained, "lamp")
    assert not client.undo_correction(trained, "lamp")
    client.wait(trained)
    assert next(client.results(trained, ["lamp"]))["source"] != "given"
    history = "SELECT author, ended_because FROM geostore.correction_history WHERE collection = %s ORDER BY number"
    assert client.connection.execute(history, [trained]).fetchall() == [("ana", "undone"), ("geostore", "undone")]


@pytest.mark.parametrize(
    ("id", "lat", "message"), [("e1", 91, "not a position"), ("e1", "nan", "not a position"), ("zz", 1, "no document")]
)
def test_a_bad_correction_is_refused(idle, examples, id, lat, message):
    idle.add(examples)
    with pytest.raises(GeostoreError, match=message):
        idle.correct(None, id, lat, 0)


def test_a_correction_stands_until_the_files_own_position_changes(idle, write_csv):
    def load(row):
        [loaded] = idle.add(write_csv("a.csv", "id,text,lat,lon", row, "b,Another note here,7.5,8.5"))
        return loaded.overruled, next(idle.results())["lat"]

    load("a,A note,1.5,2.5")
    idle.correct("a", "a", 3.5, 4.5)
    assert load("a,A reworded note,1.5,2.5") == load("a,A reworded note,,") == ([], 3.5)
    assert load("a,A reworded note,5.5,6.5") == (["a"], 5.5)


def test_starter_answers_are_replaced_once_there_is_a_model(client, name, examples, queries):
    client.add(queries, examples, collection=name)
    client.wait(name)
    assert {row["model_id"] for row in client.results(name)} == {None}
    version = client.train(name)
    client.wait(name)
    assert {row["model_id"] for row in client.results(name) if row["source"] != "given"} == {version.id}


def test_rolling_back_holds_and_refresh_follows_the_active_model(run_geostore, client, trained, queries):
    def answering():
        return {row["model_id"] for row in client.results(trained) if row["source"] != "given"}

    first = client.geocode(queries, collection=trained) and collection_status(client, trained)["model"]["id"]
    client.correct(trained, "e0", 1.5, 2.5)
    second = client.train(trained).id
    assert answering() == {first}
    assert "30 documents" in run_geostore("refresh", "-c", trained).stderr
    assert answering() == {second}
    assert json.loads(run_geostore("models", "compare", first, second, "-c", trained, "--json").stdout)["shared"] > 0
    run_geostore("models", "-c", trained, "rollback")
    assert client.geocode(queries, collection=trained).trained is None
    assert answering() == {first}
    run_geostore("models", "activate", second, "-c", trained)
    run_geostore("models", "prune", "-c", trained)
    assert [line.split()[:2] for line in run_geostore("models", "-c", trained).stdout.splitlines()[1:]] == [
        [str(second), "active"]
    ]
    assert client.locate(villages.village(3)[0], trained)["model_id"] == second


@pytest.mark.parametrize("rule", [{"after_changes": 2}, {"every": timedelta(seconds=1)}])
def test_it_retrains_by_itself(client, trained, rule):
    client.correct(trained, "e0", *villages.village(0)[1:])
    client.correct(trained, "e1", *villages.village(1)[1:])
    client.models.automate(trained, **rule)
    wait_for_versions(client, trained, 2)
    assert [(v["automatic"], v["active"]) for v in client.models.versions(trained)] == [(False, False), (True, True)]


def test_an_automatic_retraining_can_refresh_old_results(idle, worker, examples):
    idle.add(examples, collection="c")
    idle.enqueue("c", "q", "A walk")
    idle.models.automate("c", after_changes=1, refresh=True)
    for id in ("e0", "e1"):
        idle.correct("c", id, *villages.village(int(id[1]))[1:])
        scheduling.request_due(worker.connection)
        worker.do(run_next_step)
        worker.do(geocode_next_batch)
    assert next(idle.results("c", ["q"]))["model_id"] == idle.models.versions("c")[1]["id"]


def test_a_clearly_worse_automatic_retraining_is_kept_but_not_activated(run_geostore, client, trained, tmp_path):
    chance = random.Random(1)
    noise = [
        row | {"lat": 50 + chance.random(), "lon": 8 + chance.random()} for row in villages.notes(1500, 30, "n", False)
    ]
    client.add(villages.write(tmp_path / "noise.jsonl", noise), collection=trained)
    run_geostore("models", "auto", "--after", "100", "-c", trained)
    wait_for_versions(client, trained, 2)
    assert [version["active"] for version in client.models.versions(trained)] == [True, False]
    assert "not activated: clearly worse" in run_geostore("status").stdout


def test_a_deleted_example_leaves_every_version_at_once(run_geostore, client, trained):
    client.train(trained, full=True)
    text = f"A note from {villages.village(2)[0]}"
    gone = similar_ids(client, trained, text)[0]
    run_geostore("remove", gone, "-c", trained)
    for _ in range(4):  # whichever process answers
        assert gone not in similar_ids(client, trained, text)
    client.models.roll_back(trained)
    assert gone not in similar_ids(client, trained, text)
    assert client.train(trained).examples == 299


def test_without_its_last_example_a_collection_goes_back_to_the_starter(client, name, write_csv):
    client.geocode(write_csv("a.csv", "id,text,lat,lon", "1,The mill at Zorquilton,10.5,20.5"), collection=name)
    client.remove(name, ["1"])
    client.train(name)
    assert client.locate("Back at Zorquilton", name)["source"] == "unlocated"
    assert collection_status(client, name)["model"] is None


def test_removing_a_collection_leaves_nothing_of_it(run_geostore, client, trained, queries, write_csv):
    client.geocode(queries, collection=trained)
    client.places.add(write_csv("sites.csv", "name,lat,lon", "Zorquil,35.5,38.5"), trained)
    run = client.connection.execute
    [(collection_id,)] = run("SELECT id FROM geostore.collections WHERE name = %s", [trained])
    assert run_geostore("remove", "-c", trained, check=False).returncode == 2
    assert "330 documents" in run_geostore("remove", "-c", trained, "--all").stderr
    tables = """
        SELECT table_name FROM information_schema.columns
        WHERE (table_schema, column_name) = ('geostore', 'collection_id')"""
    for (table,) in run(tables).fetchall():
        assert not run(f"SELECT FROM geostore.{table} WHERE collection_id = %s", [collection_id]).rowcount, table
