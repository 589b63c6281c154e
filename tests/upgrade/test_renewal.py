"""Models of another gazetteer are trained again. The test plays the workers, so it decides what happens when."""

import os
from collections import OrderedDict
from uuid import uuid4

import pytest

from geostore import GeostoreError, config
from geostore.jobs.geocoding import active_model
from geostore.jobs.geocoding.batches import geocode_next_batch
from geostore.jobs.geocoding.locating import answer_next_request
from geostore.jobs.training import renewal, steps
from geostore.store.models import versions
from geostore.store.queue import claims, leases, requests, workers


@pytest.fixture
def worker(idle, examples, queries):
    """A worker of a store whose collection `c` has a model and its results."""
    worker = _Worker(idle.connection, "here")
    idle.geocode(queries, train=[examples], collection="c", method="svm", settings={"beam": 3}, wait=False)
    worker.do(steps.run_next_step)
    worker.do(geocode_next_batch)
    worker.renew()
    return worker


class _Worker:
    def __init__(self, connection, host):
        self.connection, self.id = connection, uuid4()
        workers.report_alive(connection, workers.Worker(self.id, host, 1, 2, config.code_version()), True, 0)

    def renew(self):
        renewal.renew_outdated(self.connection, self.id)

    def do(self, unit):
        while unit(self.connection, leases.take(self.connection, self.id, os.getpid(), leases.LOCATING)):
            leases.give_back(self.connection, self.id)
        leases.give_back(self.connection, self.id)


@pytest.fixture
def upgrade_data_package(monkeypatch):
    def upgrade():
        newer = renewal.engine()._replace(gazetteer_version="newer")
        monkeypatch.setattr(renewal, "engine", lambda: newer)
        monkeypatch.setattr(active_model, "_loaded", OrderedDict())

    return upgrade


def states(client):
    return [(version["state"], version["active"]) for version in client.models.versions("c")]


def test_work_waits_for_the_new_model_and_old_results_stay(idle, worker, upgrade_data_package):
    results = list(idle.results("c"))
    upgrade_data_package()
    idle.enqueue("c", "new", "A note")
    request = requests.ask(idle.connection, {"texts": ["A note"], "collection_id": 1})
    for _ in range(2):  # before any worker has noticed, and after
        worker.do(geocode_next_batch)
        worker.do(answer_next_request)
        worker.renew()
    assert (claims.open_lanes(idle.connection), requests.count_open(idle.connection)) == ([], 0)
    assert "the gazetteer has changed" in versions.why_waiting(idle.connection)
    assert list(idle.results("c")) == results
    for unit in (steps.run_next_step, geocode_next_batch, answer_next_request):
        worker.do(unit)
    worker.renew()
    old, new = idle.models.versions("c")
    assert new["active"] and new["settings"] == old["settings"]
    assert requests.collect(idle.connection, request)["answers"][0]["model_id"] == new["id"]
    assert next(idle.results("c", ["new"]))["model_id"] == new["id"]
    with pytest.raises(GeostoreError, match="can no longer be used"):
        idle.models.activate("c", old["id"])


def test_a_renewal_that_fails_is_reported_and_not_repeated(idle, worker, upgrade_data_package, monkeypatch):
    upgrade_data_package()
    with monkeypatch.context() as patch:
        patch.setattr(steps, "run_step", lambda *_, **__: 1 / 0)
        for _ in range(2):
            worker.renew()
            worker.do(steps.run_next_step)
    assert states(idle) == [("ready", True), ("failed", False)]
    with pytest.raises(GeostoreError, match="ZeroDivisionError.*geostore train -c c"):
        idle.locate("A note", "c", in_process=True)
    idle.train("c", wait=False)
    worker.do(steps.run_next_step)
    assert idle.locate("A note", "c", in_process=True)["model_id"] == 3


def test_workers_that_differ_say_so_and_do_not_undo_each_others_work(idle, worker, upgrade_data_package):
    upgrade_data_package()
    _Worker(idle.connection, "there").renew()
    assert states(idle) == [("ready", True)]
    with pytest.raises(GeostoreError, match="workers on here and there have different versions"):
        idle.locate("A note", "c", in_process=True)


def test_after_a_change_of_packs_the_old_model_answers_until_the_new_one_is_whole(idle, worker, monkeypatch):
    monkeypatch.setattr(versions, "PACKS", "'more'")
    monkeypatch.setattr("geostore.store.gazetteer.packs.VERSION", "'more'")
    worker.renew()
    assert idle.locate("A note", "c", in_process=True)["model_id"] == 1
    worker.do(steps.run_next_step)
    assert states(idle) == [("ready", False), ("ready", True)]
    idle.models.roll_back("c")
    worker.renew()
    assert states(idle) == [("ready", True), ("ready", False)]
