"""Whether a worker grows: its memory after many full trainings of one collection, and after many collections.

python -m benchmarks.memory [--trainings 200] [--collections 300]
"""

import argparse
from collections.abc import Callable

import psutil

from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table
from geostore import Client, config, embedded

EXAMPLE = config.INSTALL_ROOT / "examples" / "field-notes.csv"
FIRST_READING = 10


def worker_mb() -> float:
    """Of all the worker's processes. A page that several share is counted once, where the system can tell."""
    worker = psutil.Process(embedded.process_ids()["worker"])
    readings = (process.memory_full_info() for process in (worker, *worker.children()))
    return sum(getattr(reading, "pss", reading.uss) for reading in readings) / 1e6


def train_again(client: Client, number: int) -> None:
    if number:
        client.train("notes", full=True)
    client.geocode(EXAMPLE, collection="notes")


def add_collection(client: Client, number: int) -> None:
    client.geocode(EXAMPLE, collection=f"notes-{number}")


def measure(name: str, work: Callable[[Client, int], None], count: int) -> list[str]:
    with scratch_store() as (client, _):
        for number in range(count):
            work(client, number)
            if number + 1 == FIRST_READING:
                first_mb = worker_mb()
        last_mb = worker_mb()
    return [f"{count} {name}", f"{first_mb:,.0f}", f"{last_mb:,.0f}", f"{last_mb / first_mb:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trainings", type=int, default=200)
    parser.add_argument("--collections", type=int, default=300)
    arguments = parser.parse_args()
    runs = ("full trainings", train_again, arguments.trainings), ("collections", add_collection, arguments.collections)
    rows = (measure(*run) for run in runs)
    print_table(["work", f"after {FIRST_READING}, MB", "at the end, MB", "ratio"], rows)


if __name__ == "__main__":
    main()
