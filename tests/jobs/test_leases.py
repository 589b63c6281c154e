"""The queue's and the trainings' rules, with the test in the workers' place so that it decides who comes first."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from geostore.jobs import sweeping
from geostore.jobs.geocoding import batches
from geostore.jobs.training import steps
from geostore.store.queue import claims, leases, queue
from geostore.store.server.database import value


def before_commit(monkeypatch, interference):
    record = batches.record

    def interfere_once(*arguments):
        monkeypatch.setattr(batches, "record", record)
        interference()
        record(*arguments)

    monkeypatch.setattr(batches, "record", interfere_once)


def test_a_document_edited_while_it_is_geocoded_ends_with_the_result_of_its_new_text(idle, worker, monkeypatch):
    idle.enqueue("c", "1", "A week in Lisbon, Portugal")
    before_commit(monkeypatch, lambda: idle.enqueue("c", "1", "A week in Nairobi, Kenya"))
    assert worker.do(batches.geocode_next_batch) == 2
    assert [row["country"] for row in idle.results("c")] == ["KE"]


def test_a_prediction_never_overwrites_a_correction_made_meanwhile(idle, worker, monkeypatch):
    idle.enqueue("c", "1", "A week in Lisbon, Portugal")
    before_commit(monkeypatch, lambda: idle.correct("c", "1", 1.5, 2.5))
    worker.do(batches.geocode_next_batch)
    assert [(row["source"], row["lat"]) for row in idle.results("c")] == [("given", 1.5)]


def test_a_refresh_does_not_queue_a_document_that_is_corrected_meanwhile(idle, worker):
    idle.enqueue("c", "1", "A week in Lisbon, Portugal")
    worker.do(batches.geocode_next_batch)
    idle.places.ignore(["Reading"], "c")
    waiting = (
        "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock')"
    )
    with ThreadPoolExecutor() as pool:
        with worker.connection.transaction():
            assert queue.refresh(worker.connection, 1) == 1
            correcting = pool.submit(idle.correct, "c", "1", 1.5, 2.5)
            idle.session.wait_until(lambda connection: value(connection, waiting))
        assert correcting.result()
    assert worker.do(batches.geocode_next_batch) == 0
    assert [(row["source"], row["lat"]) for row in idle.results("c")] == [("given", 1.5)]


def test_a_starter_answer_is_dropped_if_a_model_became_active_meanwhile(idle, worker, examples, queries, monkeypatch):
    idle.add(examples, queries, collection="c")
    version = idle.train("c", wait=False)
    before_commit(monkeypatch, lambda: worker.do(steps.run_next_step))
    worker.do(batches.geocode_next_batch)
    assert [row["model_id"] for row in idle.results("c") if row["source"] != "given"] == [version.id] * 30


def test_rows_wait_for_their_training_but_other_documents_do_not(idle, worker, examples, queries):
    idle.geocode(queries, train=[examples], collection="c", wait=False)
    idle.enqueue("c", "urgent", "A week in Lisbon, Portugal")
    assert worker.do(steps.run_next_step, times=1) == worker.do(batches.geocode_next_batch) == 1
    assert idle.status()["queue"]["depth"] == 30
    worker.do(steps.run_next_step)
    worker.do(batches.geocode_next_batch)
    assert idle.status()["queue"]["depth"] == 0


def test_a_silent_workers_documents_go_to_another_and_its_late_answer_is_void(idle, worker):
    idle.enqueue("c", "1", "Lisbon")
    lease = worker.lease()
    [lane] = claims.open_lanes(worker.connection)
    [document] = claims.claim(worker.connection, lane, lease)
    assert claims.open_lanes(worker.connection) == []
    idle.connection.execute("UPDATE geostore.workers SET seen_at = now() - interval '1 minute'")
    other = type(worker)(idle.connection)
    sweeping.sweep(other.connection, other.id, of_others=True)
    assert claims.claim(other.connection, lane, other.lease()) == [document]
    assert claims.take_out(worker.connection, [document.key], lease) == set()


def test_training_leaves_room_for_geocoding_and_both_for_locating(worker):
    kinds = [leases.TRAINING] * 3 + [leases.GEOCODING] * 2 + [leases.LOCATING]
    assert [bool(worker.lease(kind)) for kind in kinds] == [True, True, False, True, False, True]


def test_an_interrupted_training_resumes_and_a_second_waits_its_turn(idle, worker, examples, monkeypatch):
    idle.add(examples, collection="c")
    first, second = idle.train("c", wait=False), idle.train("c", method="svm", wait=False)
    steps_run, run_step = [], steps.run_step

    def fail_once(step, *arguments, **options):
        steps_run.append(repr(step))
        if len(steps_run) == 2:
            raise OSError("the disk is full")
        return run_step(step, *arguments, **options)

    monkeypatch.setattr(steps, "run_step", fail_once)
    with pytest.raises(OSError, match="full"):
        worker.do(steps.run_next_step)
    leases.give_back(worker.connection, worker.id)
    assert [(v["state"], v["active"]) for v in idle.models.versions("c")] == [("training", False), ("waiting", False)]
    while idle.models.versions("c")[0]["state"] == "training":
        worker.do(steps.run_next_step, times=1)
    assert len(steps_run) == len(set(steps_run)) + 1
    worker.do(steps.run_next_step)
    assert [(v["id"], v["active"]) for v in idle.models.versions("c")] == [(first.id, False), (second.id, True)]


def test_a_training_that_fails_says_why_and_leaves_nothing(idle, worker, examples, monkeypatch):
    idle.add(examples, collection="c")
    idle.train("c", wait=False)
    worker.do(steps.run_next_step, times=1)
    monkeypatch.setattr(steps, "run_step", lambda *_, **__: 1 / 0)
    worker.do(steps.run_next_step)
    [collection] = idle.status()["collections"]
    assert collection["model"] is None
    assert "ZeroDivisionError" in collection["newer_model"]["note"]
    assert idle.connection.execute("SELECT count(*) FROM geostore.chunks").fetchone() == (0,)


def test_examples_that_change_between_the_steps_of_a_split_training_are_learnt_once(
    idle, worker, examples, monkeypatch
):
    monkeypatch.setattr("geostore.methods.training.shares._SMALLEST_SHARE", 100)
    idle.add(examples, collection="c")
    idle.train("c", method="svm", wait=False)
    worker.do(steps.run_next_step, times=2)  # the plan, and the first share
    idle.remove("c", ["e0", *(f"e{number}" for number in range(200, 300))])
    idle.correct("c", "e150", 1.5, 2.5)
    worker.do(steps.run_next_step)
    [version] = idle.models.versions("c")
    assert (version["active"], version["examples"], version["summary"]["held_out"]) == (True, 200, 199)
    idle.train("c", wait=False)
    worker.do(steps.run_next_step)
    latest = idle.models.versions("c")[-1]
    assert (latest["examples"], latest["from_scratch"]) == (199, False)


def test_a_vanished_workers_locks_do_not_hold_up_the_sweeping_worker(idle, worker):
    worker.lease()
    idle.connection.execute("UPDATE geostore.workers SET seen_at = now() - interval '1 minute'")
    other = type(worker)(idle.connection)
    with worker.connection.transaction():
        worker.connection.execute("SELECT FROM geostore.workers WHERE id = %s FOR UPDATE", [worker.id])
        other.connection.execute("SET statement_timeout = '5s'")
        sweeping.sweep(other.connection, other.id, of_others=True)
    sweeping.sweep(other.connection, other.id, of_others=True)
    assert leases.held_by(other.connection, worker.id) == []
