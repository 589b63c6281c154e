"""Training and geocoding through PostGIS, Redis and two worker processes, beside the baseline in memory.

python -m benchmarks.service CORPORA [--corpus wikipedia_en] [--documents 100000] [--no-peers]
"""

import argparse
import importlib.util
import os
import statistics
import time
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from benchmarks import villages
from benchmarks.baseline import ThesisBaseline
from benchmarks.commands import run_command
from benchmarks.corpora import corpus_path, read_corpus, read_rows
from benchmarks.scratch_store import scratch_home, scratch_store
from benchmarks.tables import print_table, timed
from benchmarks.usage import Usage
from geostore import Client
from geostore.embedded import programs

EXAMPLE = Path(__file__).parent.parent / "examples" / "field-notes.csv"


def measure_peers(folder: Path, corpus: str) -> dict[str, float]:
    train, dev = (read_corpus(folder, corpus, part) for part in ("train", "dev"))
    training_s, baseline = timed(ThesisBaseline().fit, train.texts, train.lat, train.lon)
    rate = len(dev.texts) / min(timed(baseline.predict, dev.texts)[0] for _ in range(3))
    peers = {"training_s": training_s, "rate": rate, "bytes": baseline.weights_bytes()}
    if importlib.util.find_spec("napkinxc"):
        from benchmarks.napkin import NapkinPeer

        peers["napkin_s"] = timed(NapkinPeer().fit, train.texts, train.lat, train.lon)[0]
    print_table(
        ["baseline: training, s", "documents a second in memory", "weights, MB", "napkinXC: training, s"],
        [[f"{training_s:.0f}", f"{rate:,.0f}", f"{peers['bytes'] / 1e6:.0f}", f"{peers.get('napkin_s', 0):.0f}"]],
    )
    return peers


def write_queries(path: Path, folder: Path, corpus: str, count: int) -> Path:
    """The dev documents over and over, each made distinct by its number."""
    dev = islice(cycle(read_rows(folder, corpus, "dev")), count)
    return villages.write(
        path, ({"id": n, "title": row["title"], "text": f"{row['text']} {n}"} for n, row in enumerate(dev))
    )


def measure_method(client: Client, method: str, examples: Path, queries: Path, peers: dict[str, float]) -> list[str]:
    def ratio(peer: str, ours: float, power: int = 1) -> str:
        return f"{(peers[peer] / ours) ** power:.1f}x" if peer in peers else ""

    client.add(examples, collection=method)
    training_s, _ = timed(client.train, method, method=method)
    size = client.models.versions(method)[-1]["size_bytes"]
    client.connection.execute("CHECKPOINT")
    [load] = client.add(queries, collection=method)  # the workers see the documents when this commits
    with Usage() as usage:
        queue_s, _ = timed(client.wait, method)
    assert client.status()["queue"]["depth"] == 0
    rate, each_us = load.added / queue_s, [f"{seconds / load.added * 1e6:.0f}" for seconds in usage.cpu_s.values()]
    training = [f"{training_s:.1f}", ratio("training_s", training_s), ratio("napkin_s", training_s)]
    stored = [f"{size / 1e6:.0f}", ratio("bytes", size)]
    return [method, *training, *stored, f"{rate:,.0f}", ratio("rate", rate, -1), *each_us, f"{usage.peak_mb:.0f}"]


def measure_commands(client: Client, folder: Path, collection: str) -> None:
    def seconds(*arguments: object) -> str:
        return f"{statistics.median(run_command(*arguments).seconds for _ in range(5)):.2f}"

    def train_thousand(number: int) -> float:
        client.add(thousand, collection=f"thousand-{number}")
        return timed(client.train, f"thousand-{number}")[0]

    def example(number: int) -> float:
        return run_command("geocode", EXAMPLE, "-c", f"example-{number}").seconds

    thousand = folder / "thousand.jsonl"
    time.sleep(1)
    rows = [
        ["`--help`", seconds("--help")],
        ["`status`", seconds("status")],
        ["`locate`", seconds("locate", "A flood in Lisbon", "-c", collection)],
        ["`geocode` of the example, in a new collection", f"{statistics.median(map(example, range(3))):.2f}"],
        ["training on 1,000 examples", f"{statistics.median(map(train_thousand, range(3))):.2f}"],
    ]
    print_table(["warm", "median, s"], rows)


def measure_first_run() -> None:
    """With no store, no compiled kernel and no gazetteer. The servers are downloaded beforehand."""
    with scratch_home() as folder, patch.dict(os.environ, GEOSTORE_CACHE=str(folder / "cache")):
        programs.install()
        print_table(["cold", "s"], [["`geocode` of the example", f"{run_command('geocode', EXAMPLE).seconds:.0f}"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="wikipedia_en")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--methods", nargs="+", default=["svm", "ranked"])
    parser.add_argument("--no-peers", action="store_true", help="leave out the baseline and napkinXC, which are slow")
    arguments = parser.parse_args()
    peers = {} if arguments.no_peers else measure_peers(arguments.corpora, arguments.corpus)
    with scratch_store() as (client, folder):
        queries = write_queries(folder / "queries.jsonl", arguments.corpora, arguments.corpus, arguments.documents)
        villages.write(folder / "thousand.jsonl", read_rows(arguments.corpora, arguments.corpus, "train")[:1000])
        examples = corpus_path(arguments.corpora, arguments.corpus, "train")
        header = ["method", "training, s", "faster than baseline", "than napkinXC", "stored, MB", "smaller"]
        header += [f"{arguments.documents:,} from queue to commit, a second", "times baseline"]
        header += ["PostgreSQL, µs each", "workers, µs each", "largest process, MB"]
        print_table(header, [measure_method(client, method, examples, queries, peers) for method in arguments.methods])
        measure_commands(client, folder, arguments.methods[-1])
    measure_first_run()


if __name__ == "__main__":
    main()
