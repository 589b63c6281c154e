"""HTTP: the wait for one text, batches beside the engine, and 64 clients at once.

python -m benchmarks.serving CORPORA_FOLDER [--corpus wikipedia_en] [--seconds 60]
"""

import argparse
import http.client
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import orjson

from benchmarks.corpora import read_corpus
from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table, timed
from geostore.jobs.geocoding.active_model import active_model
from geostore.store import collections

COLLECTION = "corpus"
SINGLES, BATCH, ROUNDS, CLIENTS = 3000, 1000, 15, 64

Request = tuple[str, str, bytes | None]


class Caller:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def __call__(self, request: Request) -> float:
        """The seconds until the whole answer is in, or NaN for an error."""
        started = time.perf_counter()
        try:
            self._connection.request(*request)
            response = self._connection.getresponse()
            response.read()
        except (OSError, http.client.HTTPException):
            self._connection.close()
            return np.nan
        return time.perf_counter() - started if response.status < 300 else np.nan


def post(path: str, **fields: object) -> Request:
    return "POST", path, orjson.dumps({"collection": COLLECTION, **fields})


@contextmanager
def running_server() -> Iterator[int]:
    command = [sys.executable, "-m", "geostore", "serve", "--port", "0"]
    with subprocess.Popen(
        command, env=os.environ | {"GEOSTORE_TOKEN": ""}, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield next(int(port[1]) for line in server.stderr or () if (port := re.search(r"127.0.0.1:(\d+)", line)))
        finally:
            server.terminate()


def waits_row(name: str, waits_s: list[float], elapsed_s: float) -> list[str]:
    median, slow = np.nanpercentile(waits_s, [50, 99]) * 1000
    rate, errors = len(waits_s) / elapsed_s, np.isnan(waits_s).sum()
    return [name, f"{len(waits_s):,}", f"{rate:,.0f}", f"{median:.1f}", f"{slow:.1f}", f"{errors}"]


def crowd(port: int, texts: list[str], seconds: float) -> list[float]:
    """Of every 20 requests, 17 locate a text, one enqueues, one reads results and one fetches a tile."""
    deadline = time.monotonic() + seconds

    def run(client: int) -> list[float]:
        call, waits_s = Caller(port), []
        for number, text in enumerate(islice(cycle(texts), client * 37, None), client):
            if time.monotonic() > deadline:
                break
            others: dict[int, Request] = {
                0: post("/jobs", documents=[{"id": f"{client}-{number}", "text": text}]),
                7: ("GET", f"/results?collection={COLLECTION}&lat=48.9&lon=2.3&distance_km=50&limit=50", None),
                14: ("GET", f"/tiles/8/{120 + number % 16}/88.mvt?collection={COLLECTION}", None),
            }
            waits_s.append(call(others.get(number % 20) or post("/locate", text=text)))
        return waits_s

    with ThreadPoolExecutor(CLIENTS) as clients:
        return [wait_s for waits_s in clients.map(run, range(CLIENTS)) for wait_s in waits_s]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", default="wikipedia_en")
    parser.add_argument("--method")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    texts = list(read_corpus(arguments.folder, arguments.corpus, "dev").texts)

    with scratch_store() as (client, _), running_server() as port:
        client.add(arguments.folder / f"{arguments.corpus}.train.jsonl.gz", collection=COLLECTION)
        client.train(COLLECTION, method=arguments.method)
        model = active_model(client.connection, collections.named(client.connection, COLLECTION).id).model
        call = Caller(port)
        call(post("/locate", texts=texts[:BATCH]))
        model.locate(texts[:BATCH])

        singles = [post("/locate", text=text) for text in islice(cycle(texts), SINGLES)]
        elapsed_s, waits_s = timed(lambda: list(map(call, singles)))
        rows = [waits_row("One client, one text at a time", waits_s, elapsed_s)]

        # The two take turns on the same texts, so that a slow moment of the machine meets both.
        batches = [list(islice(cycle(texts), start * BATCH, (start + 1) * BATCH)) for start in range(ROUNDS)]
        pairs_s = [(timed(model.locate, batch)[0], call(post("/locate", texts=batch))) for batch in batches]
        engine_s, served_s = np.median(pairs_s, axis=0)

        elapsed_s, waits_s = timed(crowd, port, texts, arguments.seconds)
        rows.append(waits_row(f"{CLIENTS} clients for {arguments.seconds:g} s, mixed requests", waits_s, elapsed_s))

    print_table(["HTTP", "requests", "a second", "median, ms", "99th percentile, ms", "errors"], rows)
    print_table(
        [f"Batches of {BATCH:,}", "texts a second", "share of the engine's rate"],
        [
            [name, f"{BATCH / seconds:,.0f}", f"{engine_s / seconds:.0%}"]
            for name, seconds in (("The engine, in one process", engine_s), ("POST /locate", served_s))
        ],
    )


if __name__ == "__main__":
    main()
