"""Each everyday feature, as the calls that use it through the command, Python, SQL and HTTP."""

import math
import random
import urllib.parse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import pandas
from psycopg.types.json import Jsonb

from benchmarks import villages
from benchmarks.commands import run_command
from benchmarks.scale import synthetic
from benchmarks.serving import BATCH, COLLECTION, Caller, Request, post
from geostore import Client
from geostore.client.evaluating import describe, evaluate
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY, REGION
from geostore.store.server.database import value

INTERFACES = ("command", "Python", "SQL", "HTTP")
EXAMPLES = 20_000
WATCH = """SELECT geostore.watch(
    %s, 'id', '{locality}', fill_column => 'geom', country_column => 'country', state_column => 'stateProvince')"""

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
    yield "metrics", {"HTTP": lambda: doors.http(("GET", "/metrics", None))}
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


def sized_file_features(doors: Doors, size: int) -> Iterator[tuple[str, Ways]]:
    client, folder, name = doors.client, doors.folder, f"news-{size}"
    rows = list(synthetic(size, size + 1, placed=False))
    texts, path = [row["text"] for row in rows], villages.write(folder / f"{name}.jsonl", rows)
    pages = [texts[start : start + BATCH] for start in range(0, size, BATCH)]
    outputs = "-o", folder / "points.csv", "--mentions", folder / "mentions.csv"
    yield (
        f"mentions of {size:,}",
        {
            "command": lambda: doors.command("geocode", path, "-c", name, *outputs),
            "Python": lambda: client.locate_many(texts, mentions=True),
            "HTTP": lambda: doors.http(*(post("/locate", texts=page, mentions=True) for page in pages)),
        },
    )
    yield (
        f"count {size:,} by region",
        {
            "Python": lambda: client.browse.counts(name, by="region"),
            "SQL": lambda: doors.sql("SELECT region, count(*) FROM geostore.mentions GROUP BY 1"),
            "HTTP": lambda: doors.http(("GET", f"/counts?collection={name}&by=region", None)),
        },
    )
    yield (
        f"a map of {size:,} to send",
        {
            "command": lambda: doors.command("export", "-c", name, "-o", folder / "map.html"),
            "Python": lambda: client.export(name, folder / "map.html"),
            "HTTP": lambda: doors.http(("GET", f"/download?collection={name}&format=html", None)),
        },
    )
    records = specimens(size)
    frame, table = pandas.DataFrame(records), villages.write(folder / f"specimens-{size}.jsonl", records)
    yield (
        f"specimen records, {size:,}",
        {
            "command": lambda: doors.command("geocode", table, "--darwin-core", "-o", folder / "specimens.csv"),
            "Python": lambda: client.geocode_frame(frame),
            "SQL": lambda: watch_and_fill(doors, f"specimens_{size}", records),
            "HTTP": lambda: upload_and_download(doors, table),
        },
    )
    names = [record["locality"].partition(" of ")[2] for record in records[:100]]
    look_up = "SELECT * FROM unnest(%s::text[]) query, geostore.lookup(query)"
    searches = [("GET", f"/search?format=json&q={urllib.parse.quote(each)}", None) for each in names]
    ways: Ways = {
        "Python": lambda: list(map(client.lookup, names)),
        "SQL": lambda: doors.sql(look_up, names),
        "HTTP": lambda: doors.http(*searches),
    }
    single: Ways = {"command": lambda: doors.command("lookup", names[0])} if size == 1 else {}
    yield f"look up {len(names)}", ways | single


def specimens(count: int) -> list[dict]:
    """Offsets from real towns, with area columns."""
    chance, gazetteer = random.Random(count), built_in()
    towns = np.array(chance.choices(range(gazetteer.area_count, gazetteer.area_count + 200_000), k=count))
    areas = gazetteer.places.areas[towns]
    names = zip(*map(gazetteer.english_names, (towns, areas[:, REGION], areas[:, COUNTRY])), strict=True)
    return [
        {
            "id": str(number),
            "locality": f"{chance.randint(1, 30)} km {chance.choice(['N', 'SE', 'WSW'])} of {town}",
            "stateProvince": region,
            "country": country,
        }
        for number, (town, region, country) in enumerate(names)
    ]


def watch_and_fill(doors: Doors, table: str, records: list[dict]) -> None:
    columns = 'id text, locality text, "stateProvince" text, country text'
    doors.sql(f"CREATE TABLE {table} ({columns}, geom geometry(Point, 4326), PRIMARY KEY (id))")
    doors.sql(f"INSERT INTO {table} SELECT * FROM jsonb_to_recordset(%s) rows ({columns})", Jsonb(records))
    doors.sql(WATCH, table)
    answered = "SELECT count(*) = %s FROM geostore.results WHERE collection = %s"
    doors.client.session.wait_until(lambda connection: value(connection, answered, [len(records), table]))


def upload_and_download(doors: Doors, path: Path) -> None:
    name = f"uploaded-{path.stem}"
    with httpx.Client(base_url=f"http://127.0.0.1:{doors.port}", timeout=120, trust_env=False) as web:
        upload = web.post("/uploads", params={"name": path.name}, content=path.read_bytes()).json()["id"]
        web.post(f"/uploads/{upload}/load?wait_s=60", json={"collection": name}).raise_for_status()
        doors.client.wait(name)
        web.get("/download", params={"collection": name}).raise_for_status()
