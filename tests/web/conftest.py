import os
import re
import subprocess
import sys
import uuid
from contextlib import contextmanager

import httpx
import pytest

from benchmarks import villages


@pytest.fixture(scope="session")
def start_server(home, tmp_path_factory):
    """Runs `geostore serve` on a free port, and gives its URL."""

    @contextmanager
    def start(*arguments, token="", env=None):
        command = [sys.executable, "-m", "geostore", "serve", "--port", "0", *arguments]
        environment = os.environ | {"GEOSTORE_TOKEN": token} | (env or {})
        log = tmp_path_factory.mktemp("server") / "log"
        with log.open("w") as stream, subprocess.Popen(command, env=environment, stderr=stream) as server:
            try:
                while not (announced := re.search(r"The map is at (\S+) ", log.read_text())):
                    with pytest.raises(subprocess.TimeoutExpired):
                        pytest.fail(f"The server ended with {server.wait(0.1)}: {log.read_text()}")
                yield announced[1]
            finally:
                server.terminate()
        assert "Traceback" not in log.read_text(), log.read_text()

    return start


@pytest.fixture(scope="session")
def url(start_server):
    with start_server() as url:
        yield url


@pytest.fixture(scope="session")
def http(url):
    with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
        yield client


@pytest.fixture(scope="session")
def store(http):
    """Stores documents, in a new collection unless one is named, and waits for their results."""

    def put(documents, collection=None):
        collection = collection or f"web {uuid.uuid4().hex[:8]}/é"
        job = http.post("/jobs", json={"collection": collection, "documents": documents}).raise_for_status()
        for _ in range(10):
            if http.get(job.headers["location"], params={"wait_s": 60}).json()["state"] == "done":
                return collection
        pytest.fail("The job did not end")

    return put


@pytest.fixture(scope="session")
def train(http):
    def run(collection):
        started = http.post("/train", json={"collection": collection}).raise_for_status()
        for _ in range(10):
            training = http.get(started.headers["location"], params={"wait_s": 60}).json()
            if training["state"] in ("done", "failed"):
                break
        assert training["state"] == "done", training
        return training

    return run


@pytest.fixture(scope="session")
def trained(store, train):
    """200 examples from 20 villages, a prediction for each village, and one empty document. Tests leave it as it is."""
    collection = store(villages.notes(200, 20, "e", placed=True))
    train(collection)
    return store([*villages.notes(20, 20, "q", placed=False), {"id": "empty", "text": ""}], collection)


@pytest.fixture(scope="session")
def read_all(http):
    """Follows the pages of a listing."""

    def read(path, **parameters):
        page = http.get(path, params=parameters).raise_for_status().json()
        features = page["features"]
        while page["next"]:
            page = http.get(page["next"]).raise_for_status().json()
            features += page["features"]
        return features

    return read


@pytest.fixture(scope="session")
def token():
    return uuid.uuid4().hex


@pytest.fixture(scope="session")
def guarded_url(start_server, token):
    with start_server(token=token) as url:
        yield url
