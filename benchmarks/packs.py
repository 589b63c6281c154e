"""A pack the size of all of GeoNames: adding it, geocoding with it, and looking names up over HTTP.

python -m benchmarks.packs [--rows 13500000] [--pack FILE] [--corpora FOLDER]

The pack is seeded and synthetic, unless --pack names a dump. The texts are wikipedia_en's, or else synthetic ones.
"""

import argparse
import resource
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.commands import run_command
from benchmarks.corpora import read_corpus
from benchmarks.scale import synthetic
from benchmarks.scratch_store import scratch_store
from benchmarks.serving import Caller, running_server
from benchmarks.tables import print_table, timed
from benchmarks.usage import Usage
from geostore import Client, config, embedded
from geostore.gazetteer.gazetteer import Gazetteer, built_in
from geostore.gazetteer.records import REGION, TOWN
from geostore.grids.sphere import lat_lon
from geostore.jobs.gazetteer import gazetteer_arrays
from geostore.methods.model import starter_model

STEP, TEXTS, LOOKUPS = 250_000, 4000, 500
SYLLABLES = [start + vowel + end for start in "bdfghklmnprstvz" for vowel in "aeiou" for end in ("", "n", "r")]
# A feature's code, the word that follows its name, and its share of the rows.
FEATURES = (
    *(("P.PPL", "", 0.38), ("H.STM", " Creek", 0.12), ("H.LK", " Lake", 0.06), ("T.MT", " Mountain", 0.07)),
    *(("T.HLL", "", 0.07), ("S.SCH", " Elementary School", 0.04), ("S.CH", " Baptist Church", 0.04)),
    *(("S.HTL", " Hotel", 0.04), ("S.FRM", "", 0.08), ("L.LCTY", "", 0.06), ("A.ADM3", "", 0.04)),
)


def write_pack(path: Path, rows: int) -> Path:
    """Two in five places share their name by a power law, real towns' names among them, up to thousands a name."""
    rng, gazetteer = np.random.default_rng(0), built_in()
    towns = np.flatnonzero(gazetteer.places.kinds == TOWN)
    real = pa.array(gazetteer.labels(rng.permutation(towns)))
    classes, codes = zip(*(code.split(".") for code, _, _ in FEATURES), strict=True)
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("allCountries.txt", "w", force_zip64=True) as out,
    ):
        for start in range(0, rows, STEP):
            size = min(STEP, rows - start)
            ranks = (20 * (rows / 100) ** rng.random(size)).astype(np.int64)
            numbers = np.where(rng.random(size) < 0.4, ranks, rows + start + np.arange(size))
            is_real = (numbers % 3 == 0) & (numbers < 3 * len(real))
            stems = pc.if_else(is_real, real.take(numbers // 3 % len(real)), _words(numbers))
            stems = pc.replace_substring_regex(stems, '["\t]', "")
            features = rng.choice(len(FEATURES), size, p=[share for _, _, share in FEATURES])
            names = pc.binary_join_element_wise(stems, pa.array([word for _, word, _ in FEATURES]).take(features), "")
            others = [
                pc.if_else(rng.random(size) < share, _words(numbers + shift), None)
                for share, shift in ((0.4, 10**9), (0.2, 2 * 10**9), (0.1, 3 * 10**9))
            ]
            others = pc.binary_join_element_wise(names, *others, ",", null_handling="skip")
            near = rng.choice(towns, size)
            lat, lon = lat_lon(gazetteer.places.points[near] + rng.normal(0, 0.003, (size, 3)))
            people = np.where((features == 0) & (rng.random(size) < 0.05), rng.integers(500, size=size), 0)
            empty = pa.repeat("", size)
            columns = [start + 1 + np.arange(size), names, names, others, lat.round(5), lon.round(5)]
            columns += [pa.array(classes).take(features), pa.array(codes).take(features), *[empty] * 6, people]
            columns += [empty, np.zeros(size, int), pa.repeat("Etc/UTC", size), pa.repeat("2026-01-01", size)]
            csv.write_csv(pa.table(columns, list(map(str, range(len(columns))))), out, options)
    return path


def _words(numbers: np.ndarray) -> pa.Array:
    mixed = (numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)).view(np.uint16).reshape(-1, 4)
    syllables = [pa.array(SYLLABLES).take(mixed[:, i] % len(SYLLABLES)) for i in range(4)]
    return pc.utf8_capitalize(pc.binary_join_element_wise(*syllables, ""))


def adding(client: Client, path: Path) -> None:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with Usage() as usage:
        run = run_command("gazetteer", "add", path)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    [pack] = client.gazetteer.packs()
    index_bytes = (
        "SELECT pg_total_relation_size('geostore.lookup_names') + pg_total_relation_size('geostore.lookup_places')"
    )
    figures = {
        "rows": pack["places"],
        "seconds": run.seconds,
        "CPU seconds of the command": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
        "CPU seconds of PostgreSQL": usage.cpu_s["postgres"],
        "peak MB of the command, mapped files included": run.peak_mb,
        "MB of the pack in PostgreSQL": pack["size_bytes"] / 1e6,
        "MB of the look-up index": client.connection.execute(index_bytes).fetchone()[0] / 1e6,
        "MB of the merged file": sum(file.stat().st_size for file in config.home().glob("packs/*/*")) / 1e6,
    }
    print_table(["adding the pack", ""], [[name, f"{figure:,.0f}"] for name, figure in figures.items()])


def sharing(client: Client, folder: Path) -> None:
    """Two collections with own places answer, and the workers still hold one file between them."""
    (folder / "own.csv").write_text("name,lat,lon\nTrench Nine,35.5,38.5\n")
    for number in range(2):
        client.places.add(folder / "own.csv", f"own-{number}")
        for _ in range(3):
            assert client.locate("Sherds from Trench Nine", f"own-{number}")["lat"]
    maps = [
        each
        for process in psutil.Process(embedded.process_ids()["worker"]).children()
        for each in process.memory_maps()
        if each.path.startswith(str(config.home() / "packs"))
    ]
    copied_mb = sum(each.anonymous for each in maps) / 1e6
    row = ["2 collections with own places", len({each.path for each in maps}), f"{copied_mb:.1f}"]
    print_table(["workers", "files mapped", "MB copied from them"], [row])


def geocoding(client: Client, texts: list[str]) -> None:
    rates = []
    for places in (None, gazetteer_arrays(client.connection, None)):
        model, seconds = starter_model(places), []
        for _ in range(3):
            started = time.process_time()
            model.locate(texts)
            seconds.append(time.process_time() - started)
        rates.append(len(texts) / min(seconds))
    rows = [
        [name, f"{rate:,.0f}", f"{rate / rates[0]:.0%}"] for name, rate in zip(("none", "added"), rates, strict=True)
    ]
    print_table(["pack", "texts a CPU second, no examples", "share"], rows)


def questions(gazetteer: Gazetteer) -> Iterator[tuple[str, list[str]]]:
    """Places are drawn by row, so a name is asked for as often as it has namesakes."""
    rng = np.random.default_rng(1)

    def drawn() -> tuple[list[str], list[str]]:
        places = rng.integers(gazetteer.area_count, len(gazetteer.places.kinds), LOOKUPS)
        return gazetteer.labels(places), gazetteer.labels(gazetteer.places.areas[places, REGION])

    def mistyped(name: str) -> str:
        at = rng.integers(len(name))
        return name[:at] + rng.choice(["", "x", "q" + name[at]]) + name[at + 1 :]

    yield "a name", drawn()[0]
    yield "name, region", [f"{name}, {region or ''}" for name, region in zip(*drawn(), strict=True)]
    yield "one typing error", list(map(mistyped, drawn()[0]))
    yield "an invented name", ["".join(rng.choice(list("qwxyzjaeiou"), rng.integers(7, 16))) for _ in range(LOOKUPS)]


def looking_up(client: Client) -> None:
    rows, waits = [], []
    with running_server() as port:
        call = Caller(port)
        for number in range(50):
            call(("GET", f"/lookup?name=Warming+{number}", None))
        for kind, names in questions(Gazetteer(gazetteer_arrays(client.connection, None))):
            waits += [call(("GET", f"/lookup?{urlencode({'name': name})}", None)) * 1000 for name in names]
            found = np.mean([bool(client.lookup(name)) for name in names])
            rows.append([kind, *np.percentile(waits[-len(names) :], [50, 99]).round(1), f"{found:.1%}"])
    rows.append(["all", *np.percentile(waits, [50, 99]).round(1), ""])
    print_table(["GET /lookup", "median ms", "99th percentile ms", "with an answer"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=13_500_000)
    parser.add_argument("--pack", type=Path)
    parser.add_argument("--corpora", type=Path)
    arguments = parser.parse_args()
    if arguments.corpora:
        texts = read_corpus(arguments.corpora, "wikipedia_en", "train").texts[:TEXTS]
    else:
        texts = [row["text"] for row in synthetic(TEXTS, 0, placed=False)]
    with scratch_store() as (client, folder):
        seconds, path = timed(lambda: arguments.pack or write_pack(folder / "allCountries.zip", arguments.rows))
        print(f"{path.name} has {path.stat().st_size / 1e6:,.0f} MB, and was ready in {seconds:.0f} s.\n")
        client.lookup("Paris")
        adding(client, path)
        looking_up(client)
        geocoding(client, texts)
        sharing(client, folder)


if __name__ == "__main__":
    main()
