"""Time and memory at the size of the English Wikipedia, on a seeded synthetic corpus. It says nothing of accuracy.

python -m benchmarks.scale [--examples 75000 750000] [--documents 50000]
"""

import argparse
import heapq
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from benchmarks import villages
from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table, timed
from benchmarks.usage import Usage
from geostore import Client
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import REGION
from geostore.grids.sphere import lat_lon
from geostore.store.models.models import Version

WORDS, LOCAL_WORDS, LETTERS, BATCH = 400, 30, 6, 5000
WORKERS = 8

# A step lasts from its claim to its commit, so its time includes PostgreSQL's.
TIME_STEPS = """
    CREATE TABLE public.step_times (model_id integer, stage integer, kind text, seconds float8);
    CREATE FUNCTION public.time_step() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO public.step_times
        SELECT new.model_id, new.stage, new.kind, extract(epoch FROM clock_timestamp() - taken_at)
        FROM geostore.leases WHERE token = new.lease;
        RETURN NULL;
    END $$;
    CREATE CONSTRAINT TRIGGER time_step AFTER UPDATE OF done ON geostore.training_steps INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION public.time_step()"""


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


def span_s(seconds: list[float], workers: int) -> float:
    """How long these steps take if each, the longest first, goes to the next free worker."""
    free_at = [0.0] * workers
    for each in sorted(seconds, reverse=True):
        heapq.heapreplace(free_at, free_at[0] + each)
    return max(free_at)


def print_steps(client: Client, version: Version) -> None:
    """Each stage waits for the one before, so the longest chain is made of each stage's longest step."""
    stages, kinds = defaultdict(list), defaultdict(list)
    query = "SELECT stage, kind, seconds FROM public.step_times WHERE model_id = %s ORDER BY stage, kind"
    for stage, kind, seconds in client.connection.execute(query, [version.id]):
        stages[stage].append(seconds)
        kinds[kind].append(seconds)
    rows = [[kind, len(seconds), f"{sum(seconds):.1f}", f"{max(seconds):.1f}"] for kind, seconds in kinds.items()]
    print_table([f"step, {version.examples:,} examples", "how many", "all, s", "the longest, s"], rows)
    work_s, chain_s = sum(map(sum, stages.values())), sum(map(max, stages.values()))
    gain = work_s / sum(span_s(seconds, WORKERS) for seconds in stages.values())
    print(f"The longest chain is {chain_s:.1f} s of {work_s:.1f} s of work, or {chain_s / work_s:.0%}.")
    print(f"Worked out from these steps, {WORKERS} workers are {gain:.1f} times as fast as one.\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--examples", type=int, nargs="+", default=[75_000, 750_000])
    parser.add_argument("--documents", type=int, default=50_000)
    arguments, rows = parser.parse_args(), []
    with scratch_store() as (client, folder):
        queries = villages.write(folder / "queries.jsonl", synthetic(arguments.documents, 1, placed=False))
        client.connection.execute(TIME_STEPS)
        for count in arguments.examples:
            name = f"synthetic-{count}"
            examples = villages.write(folder / f"{name}.jsonl", synthetic(count, 0, placed=True))
            adding_s, _ = timed(client.add, examples, collection=name)
            examples.unlink()
            with Usage() as usage:
                training_s, version = timed(client.train, name)
            print_steps(client, version)
            client.add(queries, collection=name)
            rate = arguments.documents / timed(client.wait, name)[0]
            megabytes = client.models.versions(name)[-1]["size_bytes"] / 1e6
            figures = count, adding_s, training_s, usage.total_peak_mb, megabytes, rate
            rows.append([f"{figure:,.{int(figure < 100)}f}" for figure in figures])
    header = ["examples", "add, s", "train, s", "all worker processes, MB", "stored model, MB"]
    print_table([*header, "queue to commit, a second"], rows)


if __name__ == "__main__":
    main()
