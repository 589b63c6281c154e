"""The supervised worker, and `geostore doctor`."""

import json
import os
import shutil
import signal
import time

import psutil
import pytest

from geostore import config, embedded


@pytest.fixture
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GEOSTORE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GEOSTORE_WORKERS", "1")
    yield
    embedded.stop()
    shutil.rmtree(tmp_path)


@pytest.fixture
def other_release(tmp_path):
    """A folder from which `python -m geostore` runs a changed copy of the code."""
    for package in ("geostore", "workers", "alembic"):
        shutil.copytree(config.INSTALL_ROOT / package, tmp_path / "release" / package)
    return tmp_path / "release"


def test_a_killed_worker_comes_back_and_leaves_no_children(own_home, run_geostore):
    run_geostore("locate", "Lisbon")
    worker = psutil.Process(embedded.process_ids()["worker"])
    children = worker.children(recursive=True)
    os.kill(worker.pid, signal.SIGKILL)
    while embedded.process_ids().get("worker", worker.pid) == worker.pid:
        time.sleep(0.05)
    # A killed process takes a moment to give back its memory.
    _, unreaped = psutil.wait_procs(children, timeout=10)
    assert children
    assert all(not child.is_running() or child.status() == psutil.STATUS_ZOMBIE for child in unreaped)


def test_other_code_replaces_the_worker_and_broken_code_says_why(own_home, other_release, run_geostore):
    run_geostore("status")
    first = embedded.process_ids()
    run_geostore("status")
    assert embedded.process_ids() == first

    (other_release / "workers" / "__main__.py").write_text("raise SystemExit('this release is broken')")
    broken = run_geostore("locate", "Lisbon", cwd=other_release, check=False)
    assert "The embedded worker does not start (this release is broken)" in broken.stderr

    findings = json.loads(run_geostore("doctor", "--json", check=False).stdout)
    assert {each["check"] for each in findings if each["ok"]} >= {"postgres", "redis", "schema", "workers"}
    assert embedded.process_ids()["worker"] != first["worker"]
    assert embedded.process_ids()["postgres"] == first["postgres"]


def test_doctor_names_servers_that_are_not_there(run_geostore, tmp_path):
    absent = {
        "GEOSTORE_DATABASE_URL": f"postgresql://user:secret@/store?host={tmp_path}",
        "GEOSTORE_REDIS_URL": f"redis+socket://{tmp_path}/redis.sock",
    }
    done = run_geostore("doctor", env=absent, check=False)
    assert done.returncode == 1 and "secret" not in done.stdout
    assert "Redis cannot be reached" in done.stdout and "PostgreSQL cannot be reached" in done.stdout
