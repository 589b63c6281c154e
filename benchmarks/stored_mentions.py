"""News articles from the queue to committed results and mentions, beside `Geocoder.mentions` on both cores.

    python -m benchmarks.stored_mentions CORPORA [--documents 20000]

The folder `mentions/` lies beside CORPORA.
"""

import argparse
import statistics
import time
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from benchmarks import villages
from benchmarks.corpora import read_rows
from benchmarks.mentions import NEWS
from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table, timed
from benchmarks.usage import Usage
from geostore import Client, Geocoder
from geostore.store.server.database import value

_WARMING_DOCUMENTS = 4000  # a batch for each worker process


def measure_engine(texts: list[str]) -> tuple[float, float]:
    """Articles a second, and the microseconds of CPU for each."""
    geocoder = Geocoder(n_jobs=2)
    geocoder.mentions(texts)
    started = time.process_time()
    seconds = [timed(geocoder.mentions, texts)[0] for _ in range(5)]
    return len(texts) / statistics.median(seconds), (time.process_time() - started) / len(seconds) / len(texts) * 1e6


def measure_queue(client: Client, name: str, file: Path, mentions: bool) -> tuple[float, list[str]]:
    client.connection.execute("CHECKPOINT")
    with ExitStack() as measuring:
        with client.connection.transaction():  # the workers see the documents when this commits
            [load] = client.add(file, collection=name, mentions=mentions)
            usage, started = measuring.enter_context(Usage()), time.perf_counter()
        client.wait(name)
        seconds = time.perf_counter() - started
    assert not client.failures(name)
    return load.added / seconds, [f"{used / load.added * 1e6:.0f}" for used in usage.cpu_s.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--documents", type=int, default=20_000)
    arguments = parser.parse_args()
    folder = arguments.corpora.resolve().parent / "mentions"
    texts = [row["text"] for name in NEWS for row in read_rows(folder, name, "dev")]
    engine_rate, engine_us = measure_engine(texts)
    rows = [["`Geocoder.mentions`", f"{engine_rate:,.0f}", "", "", f"{engine_us:.0f}", ""]]
    with scratch_store() as (client, folder):

        def articles(count: int) -> Path:
            numbered = ({"id": number, "text": text} for number, text in enumerate(islice(cycle(texts), count)))
            return villages.write(folder / f"{count}.jsonl", numbered)

        measure_queue(client, "warm", articles(_WARMING_DOCUMENTS), mentions=True)
        file = articles(arguments.documents)
        for name, mentions in (("results alone", False), ("results and mentions", True)):
            rate, each_us = measure_queue(client, name, file, mentions)
            stored = value(client.connection, "SELECT count(*) FROM geostore.mentions WHERE collection = %s", [name])
            rows.append([f"queue to {name}", f"{rate:,.0f}", f"{rate / engine_rate:.2f}", *each_us, f"{stored:,}"])
    print_table(
        ["", "articles a second", "of the engine's", "PostgreSQL, µs each", "Python, µs each", "mentions"], rows
    )


if __name__ == "__main__":
    main()
