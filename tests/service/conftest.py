import csv
import io
import os
import signal
import subprocess
import sys
import uuid

import pytest

from benchmarks import villages
from geostore import Client


@pytest.fixture(scope="session")
def client(servers):
    """The embedded store, with its workers."""
    with Client() as client:
        yield client


@pytest.fixture
def name():
    """A collection's name that no other test has."""
    return f"c{uuid.uuid4().hex[:10]}"


@pytest.fixture
def idle(new_database):
    """An empty store with no workers, where a test plays their part or starts its own."""
    url = new_database()
    with Client(url) as client:
        client.url = url
        client.migrate()
        yield client


@pytest.fixture
def write_csv(tmp_path):
    def write(name, *lines):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def read_csv():
    return lambda text: list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def examples(tmp_path):
    """Ten notes from each of 30 made-up villages."""
    return villages.write(tmp_path / "examples.jsonl", villages.notes(300, 30, "e", placed=True))


@pytest.fixture
def queries(tmp_path):
    return villages.write(tmp_path / "queries.jsonl", villages.notes(30, 30, "q", placed=False))


@pytest.fixture
def trained(client, name, examples):
    client.add(examples, collection=name)
    client.train(name)
    return name


@pytest.fixture
def start_worker(servers, tmp_path):
    """Starts a worker with a home of its own. `before` is Python that it runs first."""
    started = []

    def start(database_url, redis_url=servers[1], before=None, processes=1):
        home = tmp_path / f"worker-{len(started)}"
        settings = {"DATABASE_URL": database_url, "REDIS_URL": redis_url, "HOME": home, "WORKERS": processes}
        environment = os.environ | {f"GEOSTORE_{key}": str(value) for key, value in settings.items()}
        program = (
            ["-c", f"{before}\nfrom workers.__main__ import main\nmain()"] if before else ["-m", "geostore", "worker"]
        )
        started.append(subprocess.Popen([sys.executable, *program], env=environment, start_new_session=True))
        return home

    yield start
    for worker in started:
        os.killpg(worker.pid, signal.SIGKILL)
        worker.wait()
