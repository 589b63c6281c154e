"""Processes that are sent SIGSTOP look alive, and do nothing."""

import os
import signal
from uuid import uuid4

import psutil
import pytest

from geostore import config, embedded
from geostore.client.servers import diagnosis
from geostore.errors import GeostoreError
from geostore.jobs import sweeping
from geostore.store.queue import workers


def test_the_worker_is_replaced_and_the_rest_resume(client):
    client.locate("Lisbon")
    before = embedded.process_ids()
    for pid in before.values():
        os.kill(pid, signal.SIGSTOP)
    client.session.close()
    assert client.locate("Lisbon, Portugal")["country"] == "PT"
    assert [name for name, pid in embedded.process_ids().items() if pid != before[name]] == ["worker"]


def test_a_process_of_the_pool_is_killed_so_that_the_pool_replaces_it(idle):
    child = psutil.Popen(["sleep", "60"])
    child.suspend()
    os.waitpid(child.pid, os.WUNTRACED)
    sweeping.tidy(idle.connection)
    assert child.wait(10) == -signal.SIGKILL


def test_doctor_fails_on_a_worker_that_is_silent_or_does_no_work(idle, monkeypatch):
    monkeypatch.setenv("GEOSTORE_DATABASE_URL", idle.url)
    monkeypatch.setattr(diagnosis, "_HEARTBEAT_S", 0)
    monkeypatch.setattr(diagnosis, "_ANSWER_S", 0)
    workers.report_alive(idle.connection, workers.Worker(uuid4(), "far", 7, 1, config.code_version()), True, 0)
    with pytest.raises(GeostoreError, match="far:7 has gone silent"):
        diagnosis._workers(idle.connection)
    idle.connection.execute("UPDATE geostore.workers SET seen_at = now() + interval '1 minute'")
    with pytest.raises(GeostoreError, match="No worker located"):
        diagnosis._workers(idle.connection)
