import random

import pytest

from benchmarks import faults, villages
from geostore import GeostoreError, config

POISONED = """
import os, pathlib
from geostore.methods.model import Model
locate = Model.locate
def poisoned(self, texts, *arguments, **options):
    if pathlib.Path({switch!r}).exists():
        if "poison" in texts:
            os.kill(os.getpid(), 9)
        if "faulty" in texts:
            raise RuntimeError("cannot cope")
    return locate(self, texts, *arguments, **options)
Model.locate = poisoned
"""

FULL_DISK = """
    CREATE FUNCTION public.refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
    CREATE TRIGGER full_disk BEFORE INSERT ON geostore.locations EXECUTE FUNCTION public.refuse()"""


def test_results_are_those_of_an_undisturbed_run(client, name, tmp_path):
    files, chance = faults.write_files(tmp_path, documents=20_000, examples=2000), random.Random(1)
    client.wait()
    faults.Round(f"{name}-calm", files, {}, chance).run()
    plan = {
        "loading": ["command"],
        "training": ["command", "PostgreSQL", "Redis flushed", "worker process"],
        "geocoding": ["Redis killed", "worker process", "whole worker"],
    }
    with faults.tasks_delivered_twice(client) as repeated:
        disturbed = faults.Round(name, files, plan, chance)
        disturbed.run()
    assert disturbed.injected.total() >= 4
    assert repeated
    results = faults.results_of(client, name)
    assert len(results) == 22_000
    assert results == faults.results_of(client, f"{name}-calm")


def test_bad_documents_are_set_aside_alone_and_can_be_retried(idle, start_worker, run_geostore, read_csv, tmp_path):
    switch = tmp_path / "switch"
    switch.touch()
    texts = {f"{number:03}": "A week in Lisbon" for number in range(300)} | {"150": "poison", "020": "faulty"}
    idle.enqueue_many("c", texts)
    start_worker(idle.url, before=POISONED.format(switch=str(switch)))
    idle.wait()
    assert [row["id"] for row in idle.results() if row["source"] != "predicted"] == ["020", "150"]
    external = {"GEOSTORE_DATABASE_URL": idle.url}
    errors = [row["error"] for row in read_csv(run_geostore("failures", env=external).stdout)]
    assert errors == ["RuntimeError: cannot cope", "its worker died or hung 6 times"]
    switch.unlink()
    run_geostore("failures", "--retry", env=external)
    idle.wait()
    assert idle.failures() == []
    assert len(list(idle.results())) == 300


def test_a_full_disk_is_named_and_loses_nothing_that_was_accepted(idle, start_worker, tmp_path, monkeypatch):
    monkeypatch.setattr("geostore.client.servers.worker_watch._PROBLEM_PATIENCE_S", 0)
    idle.enqueue("c", "1", "A week in Lisbon")
    idle.connection.execute(FULL_DISK)
    with pytest.raises(GeostoreError, match="disk is full"):
        idle.add(villages.write(tmp_path / "a.jsonl", villages.notes(5, 1, "e", placed=True)), collection="c")
    start_worker(idle.url)
    with pytest.raises(GeostoreError, match="disk is full"):
        idle.wait()
    idle.connection.execute("DROP TRIGGER full_disk ON geostore.locations")
    monkeypatch.undo()
    idle.wait()
    assert [(row["id"], row["source"]) for row in idle.results()] == [("1", "predicted")]


def test_a_worker_of_another_version_is_refused(idle, queries):
    idle.connection.execute(
        "INSERT INTO geostore.workers VALUES (gen_random_uuid(), 'elsewhere', 1, 2, %s, true)",
        [config.code_version()[::-1]],
    )
    with pytest.raises(GeostoreError, match="elsewhere runs another version"):
        idle.geocode(queries)
    assert idle.status()["collections"] == []
