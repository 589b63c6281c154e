"""Time and memory at the size of the English Wikipedia, on a seeded synthetic corpus. It says nothing of accuracy.

python -m benchmarks.scale [--examples 75000 750000] [--documents 50000]
"""

import argparse
from collections.abc import Iterator

import numpy as np

from benchmarks import villages
from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table, timed
from benchmarks.usage import Usage
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import REGION
from geostore.grids.sphere import lat_lon

WORDS, LOCAL_WORDS, LETTERS, BATCH = 400, 30, 6, 5000


def synthetic(count: int, seed: int, placed: bool) -> Iterator[dict]:
    """Texts near real towns. Words follow Zipf's law with no end, so the vocabulary grows as a real one does."""
    rng, gazetteer = np.random.default_rng(seed), built_in()
    places = gazetteer.places
    weights = 10.0 ** (0.5 * places.log_population[gazetteer.area_count :].astype(float))
    for start in range(0, count, BATCH):
        size = min(BATCH, count - start)
        towns = gazetteer.area_count + rng.choice(len(weights), size, p=weights / weights.sum())
        lat, lon = lat_lon(places.points[towns] + rng.normal(0, 0.001, (size, 3)))
        words = rng.zipf(1.25, (size, WORDS)).astype(np.uint64)
        local = rng.random((size, WORDS)) < LOCAL_WORDS / WORDS
        words += (local * places.areas[towns, REGION, None]).astype(np.uint64) * np.uint64(1_000_000_007)
        letters = (words * np.uint64(0x9E3779B97F4A7C15)).view(np.uint8).reshape(size, WORDS, 8)[..., 1:] % 26 + 97
        letters[..., 0] -= local * np.uint8(32)
        letters[..., LETTERS] = ord(" ")
        names = zip(gazetteer.labels(towns), gazetteer.labels(places.areas[towns, REGION]), strict=True)
        for i, (town, region) in enumerate(names):
            text = f"A site near {town}, {region}. {letters[i].tobytes().decode()}"
            yield {"id": f"{seed}-{start + i}", "text": text} | ({"lat": lat[i], "lon": lon[i]} if placed else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--examples", type=int, nargs="+", default=[75_000, 750_000])
    parser.add_argument("--documents", type=int, default=50_000)
    arguments, rows = parser.parse_args(), []
    with scratch_store() as (client, folder):
        queries = villages.write(folder / "queries.jsonl", synthetic(arguments.documents, 1, placed=False))
        for count in arguments.examples:
            name = f"synthetic-{count}"
            examples = villages.write(folder / f"{name}.jsonl", synthetic(count, 0, placed=True))
            adding_s, _ = timed(client.add, examples, collection=name)
            examples.unlink()
            with Usage() as usage:
                training_s, _ = timed(client.train, name)
            client.add(queries, collection=name)
            rate = arguments.documents / timed(client.wait, name)[0]
            megabytes = client.models.versions(name)[-1]["size_bytes"] / 1e6
            figures = count, adding_s, training_s, usage.total_peak_mb, megabytes, rate
            rows.append([f"{figure:,.{int(figure < 100)}f}" for figure in figures])
    header = ["examples", "add, s", "train, s", "all worker processes, MB", "stored model, MB"]
    print_table([*header, "queue to commit, a second"], rows)


if __name__ == "__main__":
    main()
