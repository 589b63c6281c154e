"""Each everyday feature through the command, Python, SQL and HTTP, on synthetic texts of 400 words, with peak memory.

python -m benchmarks.interfaces [--sizes 1 10000] [--queue 100000 1000000]
"""

import argparse
import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks import villages
from benchmarks.commands import run_command
from benchmarks.scale import synthetic
from benchmarks.scratch_store import scratch_store
from benchmarks.serving import BATCH, COLLECTION, Caller, Request, post, running_server
from benchmarks.tables import print_table, timed
from benchmarks.usage import Usage
from geostore import Client
from geostore.client.evaluating import describe, evaluate
from geostore.files.limits import MAX_DOCUMENT_CHARACTERS

INTERFACES = ("command", "Python", "SQL", "HTTP")
EXAMPLES = 20_000

Ways = dict[str, Callable[[], object]]


class Doors:
    def __init__(self, client: Client, folder: Path, port: int) -> None:
        self.client, self.folder, self.port, self.command_peak_mb = client, folder, port, 0.0

    def command(self, *arguments: object) -> None:
        self.command_peak_mb = max(self.command_peak_mb, run_command(*arguments).peak_mb)

    def sql(self, query: str, *values: object) -> None:
        self.client.connection.execute(query, values)

    def http(self, *requests: Request) -> None:
        call = Caller(self.port)
        for request in requests:
            assert not math.isnan(call(request)), request[:2]

    def then_wait(self, work: Callable[[], object]) -> Callable[[], object]:
        return lambda: (work(), self.client.wait(COLLECTION))


def sized_features(doors: Doors, size: int) -> Iterator[tuple[str, Ways]]:
    client, texts = doors.client, [row["text"] for row in synthetic(size, size, placed=False)]
    pages = [range(start, min(start + BATCH, size)) for start in range(0, size, BATCH)]
    ids = {name: [f"{name}-{size}-{number}" for number in range(size)] for name in INTERFACES}
    rows = {name: [{"id": id, "text": text} for id, text in zip(ids[name], texts, strict=True)] for name in INTERFACES}
    path, out = villages.write(doors.folder / f"{size}.jsonl", rows["command"]), doors.folder / f"{size}.csv"
    inbox = "INSERT INTO geostore.inbox (collection, id, text) SELECT %s, * FROM unnest(%b::text[], %b::text[])"

    locate: Ways = {
        "Python": lambda: client.locate_many(texts, COLLECTION),
        "HTTP": lambda: doors.http(*(post("/locate", texts=texts[page.start : page.stop]) for page in pages)),
    }
    single: Ways = {"command": lambda: doors.command("locate", texts[0], "-c", COLLECTION)} if size == 1 else {}
    yield f"locate {size:,}", locate | single
    jobs = [post("/jobs", documents=rows["HTTP"][page.start : page.stop]) for page in pages]
    yield (
        f"store and geocode {size:,}",
        {
            "command": lambda: doors.command("geocode", path, "-c", COLLECTION, "-o", out),
            "Python": doors.then_wait(
                lambda: client.enqueue_many(COLLECTION, dict(zip(ids["Python"], texts, strict=True)))
            ),
            "SQL": doors.then_wait(lambda: doors.sql(inbox, COLLECTION, ids["SQL"], texts)),
            "HTTP": doors.then_wait(lambda: doors.http(*jobs)),
        },
    )


def other_features(doors: Doors) -> Iterator[tuple[str, Ways]]:
    client, text, out = doors.client, "A landslide 3 km north of Kassel", doors.folder / "near.geojson"
    yield (
        "explain one text",
        {
            "command": lambda: doors.command("locate", text, "-c", COLLECTION, "--explain"),
            "Python": lambda: client.locate(text, COLLECTION, explain=True),
            "HTTP": lambda: doors.http(post("/locate", text=text, explain=True)),
        },
    )
    near = f"/results?collection={COLLECTION}&lat=48.9&lon=2.3&distance_km=100&limit=1000"
    yield (
        "results within 100 km",
        {
            "command": lambda: doors.command("export", "-c", COLLECTION, "--near", "48.9,2.3,100", "-o", out),
            "Python": lambda: client.export(COLLECTION, out, near=(48.9, 2.3, 100)),
            "SQL": lambda: doors.sql("SELECT * FROM geostore.within_distance(%s, 48.9, 2.3, 100)", COLLECTION),
            "HTTP": lambda: doors.http(("GET", near, None)),
        },
    )
    yield (
        "correct one",
        {
            "command": lambda: doors.command("correct", "0-1", 10, 10, "-c", COLLECTION),
            "Python": lambda: client.correct(COLLECTION, "0-2", 10, 10),
            "SQL": lambda: doors.sql("SELECT geostore.correct(%s, '0-3', 10, 10)", COLLECTION),
            "HTTP": lambda: doors.http(post("/corrections", id="0-4", lat=10, lon=10)),
        },
    )
    yield (
        "correct one and train",
        {
            "command": lambda: doors.command("correct", "0-5", 10, 10, "-c", COLLECTION, "--train"),
            "Python": lambda: (client.correct(COLLECTION, "0-6", 10, 10), client.train(COLLECTION)),
            "HTTP": lambda: doors.http(post("/corrections", id="0-7", lat=10, lon=10), post("/train?wait_s=60")),
        },
    )
    yield (
        "all results",
        {
            "command": lambda: doors.command("export", "-c", COLLECTION, "-o", doors.folder / "all.csv"),
            "Python": lambda: list(client.results(COLLECTION)),
            "SQL": lambda: doors.sql("SELECT * FROM geostore.results WHERE collection = %s", COLLECTION),
        },
    )
    yield (
        "the world's tile",
        {
            "SQL": lambda: doors.sql("SELECT geostore.tile(%s, 0, 0, 0)", COLLECTION),
            "HTTP": lambda: doors.http(("GET", f"/tiles/0/0/0.mvt?collection={COLLECTION}", None)),
        },
    )
    yield (
        "remove one",
        {
            "command": lambda: doors.command("remove", "0-8", "-c", COLLECTION),
            "Python": lambda: client.remove(COLLECTION, ["0-9"]),
            "SQL": lambda: doors.sql("SELECT geostore.remove(%s, '0-10')", COLLECTION),
        },
    )
    yield (
        "status",
        {
            "command": lambda: doors.command("status"),
            "Python": client.status,
            "HTTP": lambda: doors.http(("GET", "/status", None)),
        },
    )
    calls = {"evaluate": evaluate, "stats": describe, "check": lambda _, name: client.models.doubts(name)}
    for name, call in calls.items():
        ways = {"command": partial(doors.command, name, "-c", COLLECTION), "Python": partial(call, client, COLLECTION)}
        yield f"{name}, {EXAMPLES:,} examples", ways
    towns = [{"name": f"Site {n}", "lat": 40 + n % 100 / 10, "lon": n // 100 / 10} for n in range(10_000)]
    listed = villages.write(doors.folder / "places.jsonl", towns)
    yield (
        "add 10,000 own places",
        {
            "command": lambda: doors.command("places", "add", listed, "-c", "a"),
            "Python": lambda: client.places.add(towns, "b"),
        },
    )
    yield "backup", {"command": lambda: doors.command("backup", doors.folder / "store.dump")}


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
        features = [feature for size in arguments.sizes for feature in sized_features(doors, size)]
        rows = [feature_row(doors, *feature) for feature in (*features, *other_features(doors))]
        print_table(["ms", *INTERFACES, "command's peak, MB", "largest worker, MB"], rows)
        lengths = (MAX_DOCUMENT_CHARACTERS // part for part in (100, 10, 1))
        print_table(["characters in one text", "ms"], [long_text_row(client, length) for length in lengths])
        rows = [long_queue_row(client, folder, count) for count in arguments.queue]
        print_table(["short notes queued", "a second", "largest worker, MB"], rows)


if __name__ == "__main__":
    main()
