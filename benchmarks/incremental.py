"""Incremental training through the workers, beside full training on the same examples.

python -m benchmarks.incremental CORPORA [--corpus wikipedia_en] [--method ranked]
"""

import argparse
import random
from pathlib import Path
from typing import NamedTuple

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


class Checkpoint(NamedTuple):
    examples: list[dict]
    figures: tuple[float, ...]


def figures(client: Client, dev: Corpus, training_s: float) -> tuple[float, ...]:
    """Median and mean error, the radius's coverage, and once pruned, the megabytes of the model and of the store."""
    answers = client.locate_many(dev.texts, "c")
    lat, lon, radius_km = (np.array([row[key] for row in answers], float) for key in ("lat", "lon", "radius_km"))
    errors = errors_km(dev, lat, lon)
    client.models.prune("c")
    sizes = client.models.versions("c")[-1]["size_bytes"], int(client.connection.execute(_SIZE).fetchone()[0])
    covered = (errors <= radius_km)[~np.isnan(lat)].mean()
    return np.median(errors), errors.mean(), covered, *(size / 1e6 for size in sizes), training_s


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


def grow(client: Client, folder: Path, rows: list[dict], method: str, dev: Corpus) -> dict[str, Checkpoint]:
    """Start from half and add the rest in steps. The last may be a full training, so the stalest counts too."""
    half, chance = len(rows) // 2, random.Random(2)
    client.add(villages.write(folder / "half.jsonl", rows[:half]), collection="c")
    client.train("c", method=method)
    current, seconds, stalest, most_steps = {row["id"]: row for row in rows[:half]}, [], {}, 1
    for step, added in enumerate(np.array_split(np.array(rows[half:]), STEPS), 1):
        disturbed = chance.sample(sorted(current), 2 * max(int(DISTURBED_SHARE * len(rows)), 1))
        client.remove("c", [current.pop(id)["id"] for id in disturbed[::2]])
        moved = [current[id] | {"lat": current[id]["lat"] * 0.999} for id in disturbed[1::2]]
        current |= {row["id"]: row for row in [*moved, *added]}
        client.add(villages.write(folder / f"step-{step}.jsonl", [*moved, *added]), collection="c", update=True)
        step_s, version = timed(client.train, "c")
        seconds.append(step_s)
        if version.summary["generation"] >= most_steps:
            most_steps = version.summary["generation"]
            name = f"step {step}, {most_steps} after a full training"
            stalest = {name: Checkpoint(list(current.values()), figures(client, dev, step_s))}
    return stalest | {f"all {STEPS} steps": Checkpoint(list(current.values()), figures(client, dev, np.mean(seconds)))}


def beside_full_training(name: str, grown: Checkpoint, method: str, dev: Corpus) -> list[list[str]]:
    with scratch_store() as (client, folder):
        client.add(villages.write(folder / "examples.jsonl", grown.examples), collection="c")
        full = figures(client, dev, timed(client.train, "c", method=method)[0])
    formats = (".2f", ".1f", ".1%", ".0f", ".0f", ".1f")
    return [
        [name, *map(format, grown.figures, formats)],
        ["one full training on the same examples", *map(format, full, formats)],
        ["ratio", *(f"{ours / theirs:.3f}" for ours, theirs in zip(grown.figures, full, strict=True))],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="wikipedia_en")
    parser.add_argument("--method", default="ranked")
    arguments = parser.parse_args()
    rows = read_rows(arguments.corpora, arguments.corpus, "train")
    dev = read_corpus(arguments.corpora, arguments.corpus, "dev")
    random.Random(1).shuffle(rows)
    with scratch_store() as (client, folder):
        print_table(["", "seconds", "of a full training"], small_changes(client, folder, rows, arguments.method))
    with scratch_store() as (client, folder):
        grown = grow(client, folder, rows, arguments.method, dev)
    print_table(
        ["", "median km", "mean km", "inside the radius", "model, MB", "whole store, MB", "seconds a training"],
        [row for name in grown for row in beside_full_training(name, grown[name], arguments.method, dev)],
    )


if __name__ == "__main__":
    main()
