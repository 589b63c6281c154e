"""Incremental training through the workers, beside full training on the same examples.

python -m benchmarks.incremental CORPORA [--corpus wikipedia_en] [--method ranked]
"""

import argparse
import random
from pathlib import Path

import numpy as np

from benchmarks import villages
from benchmarks.corpora import Corpus, errors_km, read_corpus, read_rows
from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table, timed
from geostore import Client

STEPS = 20
DISTURBED_SHARE = 0.002  # of the examples, in each step: as many are deleted, and as many are moved

_SIZE = """
    SELECT sum(pg_total_relation_size(oid)) FROM pg_class
    WHERE relnamespace = 'geostore'::regnamespace AND relkind = 'r'"""


def score(client: Client, name: str, dev: Corpus) -> tuple[float, float, float]:
    """The median and mean error, and the share of answers whose radius holds the truth."""
    answers = client.locate_many(dev.texts, name)
    lat, lon, radius_km = (np.array([row[key] for row in answers], float) for key in ("lat", "lon", "radius_km"))
    errors = errors_km(dev, lat, lon)
    return np.median(errors), errors.mean(), (errors <= radius_km)[~np.isnan(lat)].mean()


def pruned_size(client: Client, name: str) -> tuple[int, int]:
    """The bytes of the model, and of all the store's tables and indexes on disk."""
    client.models.prune(name)
    return client.models.versions(name)[-1]["size_bytes"], int(client.connection.execute(_SIZE).fetchone()[0])


def small_changes(client: Client, folder: Path, rows: list[dict], method: str) -> list[list[str]]:
    cut = len(rows) * 99 // 100
    client.add(villages.write(folder / "most.jsonl", rows[:cut]), collection="small")
    full_s, _ = timed(client.train, "small", method=method)
    client.add(villages.write(folder / "rest.jsonl", rows[cut:]), collection="small")
    added_s, _ = timed(client.train, "small")

    def correct() -> dict:
        client.correct("small", "lighthouse", -46.6, 168.3)
        client.train("small")
        return client.locate("The keeper of Wrenthollow Skerry has retired.", "small")

    client.enqueue("small", "lighthouse", "The lighthouse on Wrenthollow Skerry was lit again last night.")
    client.wait("small")
    corrected_s, answer = timed(correct)
    outcome = "" if answer["lat"] and abs(answer["lat"] + 46.6) < 0.1 else " (NOT answered from it)"
    cases = {
        "full training": full_s,
        "1% more examples": added_s,
        f"one correction, until answered{outcome}": corrected_s,
    }
    return [[case, f"{seconds:.1f}", f"{seconds / full_s:.0%}"] for case, seconds in cases.items()]


def grow(
    client: Client, folder: Path, rows: list[dict], method: str, chance: random.Random
) -> tuple[list[dict], float]:
    """Start from half and add the rest in steps. Returns the final examples, and the mean time of a step."""
    half = len(rows) // 2
    client.add(villages.write(folder / "half.jsonl", rows[:half]), collection="c")
    client.train("c", method=method)
    current, seconds = {row["id"]: row for row in rows[:half]}, []
    for step, added in enumerate(np.array_split(np.array(rows[half:]), STEPS)):
        disturbed = chance.sample(sorted(current), 2 * int(DISTURBED_SHARE * len(rows)))
        client.remove("c", [current.pop(id)["id"] for id in disturbed[::2]])
        moved = [current[id] | {"lat": current[id]["lat"] * 0.999} for id in disturbed[1::2]]
        current |= {row["id"]: row for row in [*moved, *added]}
        client.add(villages.write(folder / f"step-{step}.jsonl", [*moved, *added]), collection="c", update=True)
        seconds.append(timed(client.train, "c")[0])
    return list(current.values()), float(np.mean(seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="wikipedia_en")
    parser.add_argument("--method", default="ranked")
    arguments = parser.parse_args()
    rows, chance = read_rows(arguments.corpora, arguments.corpus, "train"), random.Random(1)
    dev = read_corpus(arguments.corpora, arguments.corpus, "dev")
    chance.shuffle(rows)
    with scratch_store() as (client, folder):
        print_table(["", "seconds", "of a full training"], small_changes(client, folder, rows, arguments.method))
    with scratch_store() as (client, folder):
        final, step_s = grow(client, folder, rows, arguments.method, chance)
        grown = (*score(client, "c", dev), *pruned_size(client, "c"), step_s)
    with scratch_store() as (client, folder):
        client.add(villages.write(folder / "final.jsonl", final), collection="c")
        full_s, _ = timed(client.train, "c", method=arguments.method)
        full = (*score(client, "c", dev), *pruned_size(client, "c"), full_s)

    def row(name: str, median: float, mean: float, covered: float, model: int, store: int, seconds: float) -> list[str]:
        return [
            name,
            f"{median:.2f}",
            f"{mean:.1f}",
            f"{covered:.1%}",
            f"{model / 1e6:.0f}",
            f"{store / 1e6:.0f}",
            f"{seconds:.1f}",
        ]

    header = ["", "median km", "mean km", "inside the radius", "model, MB", "whole store, MB", "seconds a training"]
    ratios = ["ratio", *(f"{ours / theirs:.3f}" for ours, theirs in zip(grown, full, strict=True))]
    print_table(header, [row("one full training", *full), row(f"half, then {STEPS} steps", *grown), ratios])


if __name__ == "__main__":
    main()
