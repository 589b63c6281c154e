"""Each everyday feature through the command, Python, SQL and HTTP, on synthetic texts of 400 words, with peak memory.

python -m benchmarks.interfaces [--sizes 1 10000] [--queue 100000 1000000]
"""

import argparse
from pathlib import Path

from benchmarks import villages
from benchmarks.features import EXAMPLES, INTERFACES, Doors, Ways, other_features, sized_features, sized_file_features
from benchmarks.scale import synthetic
from benchmarks.scratch_store import scratch_store
from benchmarks.serving import COLLECTION, post, running_server
from benchmarks.tables import print_table, timed
from benchmarks.usage import Usage
from geostore import Client
from geostore.files.limits import MAX_DOCUMENT_CHARACTERS


def feature_row(doors: Doors, name: str, ways: Ways) -> list[str]:
    doors.command_peak_mb = 0
    with Usage() as usage:
        cells = [f"{timed(ways[door])[0] * 1000:,.0f}" if door in ways else "" for door in INTERFACES]
    return [name, *cells, f"{doors.command_peak_mb:.0f}" if doors.command_peak_mb else "", f"{usage.peak_mb:.0f}"]


def long_text_row(client: Client, characters: int) -> list[str]:
    text = " ".join(row["text"] for row in synthetic(characters // 2000, 2, placed=False))[:characters]
    return [f"{characters:,}", f"{min(timed(client.locate, text, COLLECTION)[0] for _ in range(3)) * 1000:,.0f}"]


def long_queue_row(client: Client, folder: Path, count: int) -> list[str]:
    notes = villages.notes(count, 1000, f"queue-{count}-", placed=False)
    client.add(villages.write(folder / f"queue-{count}.jsonl", notes), collection=COLLECTION)
    with Usage() as usage:
        seconds, _ = timed(client.wait, COLLECTION)
    return [f"{count:,}", f"{count / seconds:,.0f}", f"{usage.peak_mb:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 10_000])
    parser.add_argument("--queue", type=int, nargs="+", default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    with scratch_store() as (client, folder), running_server() as port:
        doors = Doors(client, folder, port)
        client.add(
            villages.write(folder / "examples.jsonl", synthetic(EXAMPLES, 0, placed=True)), collection=COLLECTION
        )
        client.train(COLLECTION)
        doors.http(post("/locate", text="The first request loads the model."))
        client.lookup("Lisbon")  # waits for the index of names
        features = [
            feature
            for kind in (sized_features, sized_file_features)
            for size in arguments.sizes
            for feature in kind(doors, size)
        ]
        rows = [feature_row(doors, *feature) for feature in (*features, *other_features(doors))]
        print_table(["ms", *INTERFACES, "command's peak, MB", "largest worker, MB"], rows)
        lengths = (MAX_DOCUMENT_CHARACTERS // part for part in (100, 10, 1))
        print_table(["characters in one text", "ms"], [long_text_row(client, length) for length in lengths])
        rows = [long_queue_row(client, folder, count) for count in arguments.queue]
        print_table(["short notes queued", "a second", "largest worker, MB"], rows)


if __name__ == "__main__":
    main()
