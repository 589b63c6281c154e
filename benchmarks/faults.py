"""Geocodes a file while its processes are killed, and checks that the results equal those of an undisturbed run.

    python -m benchmarks.faults [--documents 100000] [--rounds 5] [--seed 1] [--mentions] [--pack FILE]

Each round meets every fault in each of loading, training and geocoding, as far as that phase lasts. A command that
dies is run again only if it had stored nothing: for accepted documents, nobody lifts a finger.

`--mentions` also keeps and compares every document's mentions, and `--pack` first adds a pack to the gazetteer.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import redis

from benchmarks import villages
from benchmarks.scratch_store import scratch_store
from benchmarks.tables import print_table
from geostore import Client, embedded
from geostore.jobs import naming
from geostore.store.server import schema
from workers.app import create_app

FAULTS = ("worker process", "whole worker", "command", "PostgreSQL", "Redis flushed", "Redis killed")
PHASES = ("loading", "training", "geocoding")

_STATE = """
    SELECT EXISTS (SELECT FROM geostore.collections WHERE name = %(name)s),
           EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory'),
           EXISTS (SELECT FROM geostore.model_versions WHERE state IN ('waiting', 'training')),
           EXISTS (SELECT FROM geostore.queued_documents),
           ARRAY(SELECT pid FROM geostore.leases WHERE worker_id IN (
               SELECT id FROM geostore.workers WHERE pid = %(worker)s)),
           EXISTS (SELECT FROM geostore.collections c JOIN geostore.model_versions m ON m.id = c.active_model_id
                   WHERE m.state <> 'ready' OR m.id IN (SELECT model_id FROM geostore.training_steps))"""


class Round:
    """One `geostore geocode`, with faults planned for each phase."""

    def __init__(
        self,
        name: str,
        files: tuple[Path, Path],
        plan: dict[str, list[str]],
        chance: random.Random,
        mentions: bool = False,
    ) -> None:
        self._options = ["--mentions", files[0].with_name("mentions.csv")] if mentions else []
        self._name, self._files, self._plan, self._chance = name, files, plan, chance
        self._database_url, self._redis_url = embedded.ensure_servers()
        self._command = self._start()
        self.injected: Counter[tuple[str, str]] = Counter()

    def run(self, patience_s: float = 600) -> None:
        deadline = time.monotonic() + patience_s
        while (phase := self._phase()) != "done":
            assert time.monotonic() < deadline, f"stuck in {phase}"
            if self._plan.get(phase):
                time.sleep(self._chance.expovariate(20))
                if self._phase() == phase and self._inject(fault := self._plan[phase].pop()):
                    self.injected[phase, fault] += 1
            time.sleep(0.01)
        self._command.wait()

    def _start(self) -> subprocess.Popen:
        queries, examples = self._files
        command = [sys.executable, "-m", "geostore", "geocode", queries, "--train", examples, "-c", self._name]
        return subprocess.Popen([*command, *self._options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def _phase(self) -> str:
        has_ended = self._command.poll() is not None
        names = {"name": self._name, "worker": embedded.process_ids().get("worker")}
        try:
            with psycopg.connect(self._database_url) as connection:
                row = connection.execute(_STATE, names).fetchone()
        except psycopg.OperationalError:
            return "recovering"
        is_accepted, is_loading, is_training, is_queued, self._busy_pids, is_half_built = row
        assert not is_half_built, "a half-built model is active"
        if not is_accepted:
            if has_ended:
                self._command = self._start()
            return "loading" if is_loading and not has_ended else "starting"
        if not (is_training or is_queued):
            return "done"
        return "recovering" if not self._busy_pids else "training" if is_training else "geocoding"

    def _inject(self, fault: str) -> bool:
        """Returns whether there was a process to hit."""
        pids = embedded.process_ids()
        with suppress(KeyError, IndexError, ProcessLookupError, psutil.Error, redis.RedisError):
            if fault == "command":
                victim = [self._command.pid][self._command.poll() is not None]
            elif fault == "worker process":
                children = [child.pid for child in psutil.Process(pids["worker"]).children()]
                victim = self._chance.choice([pid for pid in children if pid in self._busy_pids] or children)
            elif fault == "Redis flushed":
                return bool(_redis(self._redis_url).flushall())
            else:
                victim = pids[{"whole worker": "worker", "PostgreSQL": "postgres", "Redis killed": "redis"}[fault]]
            os.kill(victim, signal.SIGKILL)
            return True
        return False


@contextmanager
def tasks_delivered_twice(client: Client) -> Iterator[set[str]]:
    """Watches Redis, and sends every task again under its own id. Yields those ids."""
    redis_url = embedded.ensure_servers()[1]
    app, repeated, stop = create_app(redis_url, schema.store_id(client.connection)), set(), threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            with suppress(Exception), _redis(redis_url).monitor() as monitor:
                while not stop.is_set():
                    command = monitor.next_command()["command"]
                    task = re.match(r'LPUSH .*"task": "([\w.]+)", "id": "([\w-]+)"', command)
                    if task and task[2] not in repeated:
                        repeated.add(task[2])
                        app.send_task(task[1], task_id=task[2])
            time.sleep(0.05)

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield repeated
    finally:
        stop.set()


def write_files(folder: Path, documents: int, examples: int) -> tuple[Path, Path]:
    places = max(examples // 10, 1)
    return (
        villages.write(folder / "queries.jsonl", villages.notes(documents, places, "q", placed=False)),
        villages.write(folder / "examples.jsonl", villages.notes(examples, places, "e", placed=True)),
    )


def results_of(client: Client, name: str) -> list[tuple]:
    client.session.close()
    client.session.wait_until(lambda connection: True)
    naming.catch_up(client.connection)  # the workers name given rows a moment after they have finished the queue
    query = (
        "SELECT id, source, lat, lon, radius_km, place, note FROM geostore.results WHERE collection = %s ORDER BY id"
    )
    return client.connection.execute(query, [name]).fetchall()


def mentions_of(client: Client, name: str) -> list[tuple]:
    query = """
        SELECT id, field, start, "end", text, name, lat, lon, confidence FROM geostore.mentions WHERE collection = %s"""
    return client.connection.execute(query, [name]).fetchall()


def _redis(url: str) -> redis.Redis:
    return redis.Redis(unix_socket_path=url.removeprefix("redis+socket://"), retry=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mentions", action="store_true")
    parser.add_argument("--pack", help="what `geostore gazetteer add` takes")
    arguments = parser.parse_args()
    chance, rows, total = random.Random(arguments.seed), [], Counter()
    with scratch_store() as (client, folder):
        files = write_files(folder, arguments.documents, arguments.documents // 10)
        if arguments.pack:
            client.gazetteer.add(arguments.pack)
        Round("undisturbed", files, {}, chance, arguments.mentions).run()
        expected = results_of(client, "undisturbed") + mentions_of(client, "undisturbed")
        for number in range(1, arguments.rounds + 1):
            started, name = time.monotonic(), f"round-{number}"
            with tasks_delivered_twice(client) as repeated:
                disturbed = Round(
                    name,
                    files,
                    {phase: chance.sample(FAULTS, len(FAULTS)) for phase in PHASES},
                    chance,
                    arguments.mentions,
                )
                disturbed.run()
            found = results_of(client, name) + mentions_of(client, name)
            total += disturbed.injected
            by_phase = [sum(disturbed.injected[phase, fault] for fault in FAULTS) for phase in PHASES]
            differing = len(set(found) ^ set(expected)) + abs(len(found) - len(expected))
            rows.append(
                [number, *by_phase, len(repeated), f"{len(found):,}", differing, round(time.monotonic() - started)]
            )
            client.remove_collection(name)
    header = [
        "round",
        *(f"faults while {phase}" for phase in PHASES),
        "tasks sent twice",
        "results and mentions",
        "differing",
        "s",
    ]
    print_table(header, rows)
    kinds = ", ".join(f"{fault} {sum(total[phase, fault] for phase in PHASES)}" for fault in FAULTS)
    print(f"{total.total()} faults: {kinds}.")
    sys.exit(any(row[-2] for row in rows))


if __name__ == "__main__":
    main()
