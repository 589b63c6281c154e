"""Cuts a worker's link in the middle of a training and of a queue, and checks that the results are undisturbed.

    sudo python -m benchmarks.network [--examples 30000] [--documents 100000]

The store and two workers each get a network namespace, joined by virtual cables and by nothing else. A link stays down
until the other worker has taken over the work, and then comes back, so that the late results arrive too.
It needs Linux, root and iproute2.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import psycopg

from benchmarks.faults import results_of, write_files
from benchmarks.tables import print_table
from geostore import Client
from geostore.embedded import programs
from geostore.embedded.account import unprivileged
from geostore.store.queue.leases import GEOCODING, TRAINING
from geostore.store.server.database import value

# A lease that has claimed a step or a batch, and its worker's process id.
_BUSY = """
    SELECT l.token, w.pid FROM geostore.leases l JOIN geostore.workers w ON w.id = l.worker_id
    WHERE l.kind = %s AND l.token IN (SELECT lease FROM geostore.training_steps WHERE NOT done AND stage > 0
                                      UNION ALL SELECT lease FROM geostore.queued_documents)"""
_PATIENCE_S = 600


class Host(NamedTuple):
    """A worker's namespace. Its cable's end in the store's namespace is called `link`."""

    namespace: str
    link: str
    subnet: str


def hosts_of(prefix: str) -> list[Host]:
    return [Host(f"{prefix}-worker-{number}", f"to-{number}", f"10.77.{number}") for number in (1, 2)]


def ip(command: str) -> None:
    subprocess.run(["ip", *command.split()], check=True)


@contextmanager
def namespaces(prefix: str) -> Iterator[str]:
    """Yields the name of the store's."""
    store = f"{prefix}-store"
    with ExitStack() as stack:
        for name in (store, *(host.namespace for host in hosts_of(prefix))):
            ip(f"netns add {name}")
            stack.callback(ip, f"netns delete {name}")
            ip(f"-n {name} link set lo up")
        for host in hosts_of(prefix):
            ip(f"-n {store} link add {host.link} type veth peer name uplink netns {host.namespace}")
            for name, link, number in ((store, host.link, 1), (host.namespace, "uplink", 2)):
                ip(f"-n {name} address add {host.subnet}.{number}/24 dev {link}")
                ip(f"-n {name} link set {link} up")
        yield store


@contextmanager
def running(command: list[Any], stop: int = signal.SIGKILL, **options: Any) -> Iterator[int]:
    with subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield process.pid
        finally:
            os.killpg(process.pid, stop)


@contextmanager
def servers(folder: Path) -> Iterator[None]:
    """On every address of this namespace, which only the two workers can reach."""
    with unprivileged(folder / "data") as ((data,), options):
        options |= {"cwd": "/", "env": {"PATH": os.defpath, "PROJ_DATA": str(programs.prefix() / "share" / "proj")}}
        initdb = [programs.program("initdb"), "-D", data, "-U", "geostore", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **options)
        with (folder / "data" / "pg_hba.conf").open("a") as rules:
            rules.write("host all all samenet trust\n")
        postgres = [programs.program("postgres"), "-D", data, "-k", "", "-h", "*", "--log_min_messages=panic"]
        redis = [programs.program("redis-server"), "--protected-mode", "no", "--save", ""]
        with running(postgres, signal.SIGQUIT, **options), running(redis, cwd=folder):
            wait_for(lambda: psycopg.pq.PGconn.ping(database_url("127.0.0.1").encode()) == psycopg.pq.Ping.OK)
            yield


def database_url(address: str) -> str:
    return f"postgresql://geostore@{address}/postgres"


def worker(host: Host, folder: Path) -> Any:
    address = f"{host.subnet}.1"
    settings = {"DATABASE_URL": database_url(address), "REDIS_URL": f"redis://{address}", "WORKERS": "1"}
    settings["HOME"] = str(folder / host.namespace)
    command = ["ip", "netns", "exec", host.namespace, sys.executable, "-m", "geostore", "worker"]
    return running(command, env=os.environ | {f"GEOSTORE_{name}": text for name, text in settings.items()})


def wait_for(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + _PATIENCE_S
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "nothing has happened for ten minutes"
        time.sleep(0.02)
    return outcome


def are_both_ready(client: Client) -> bool:
    return [each["ready"] for each in client.status()["workers"]] == [True, True]


def cut_while(kind: str, client: Client, hosts: dict[int, Host]) -> float:
    """Cut off a worker that holds work of this kind. Returns the seconds until that work was taken from it."""
    connection = client.connection
    while True:
        token, pid = wait_for(lambda: connection.execute(_BUSY, [kind]).fetchone())
        ip(f"link set {hosts[pid].link} down")
        cut_at = time.monotonic()
        is_free = f"SELECT NOT EXISTS (SELECT FROM geostore.leases WHERE token = {token})"
        wait_for(lambda query=is_free: value(connection, query))
        was_taken = not value(connection, "SELECT EXISTS (SELECT FROM geostore.workers WHERE pid = %s)", [pid])
        ip(f"link set {hosts[pid].link} up")
        if was_taken:  # Otherwise it had just finished.
            return time.monotonic() - cut_at


def measure(prefix: str, folder: Path, examples: int, documents: int) -> int:
    """Runs in the store's namespace. Returns how many results differ."""
    queries, known = write_files(folder, documents, examples)
    with servers(folder), Client(database_url("127.0.0.1")) as client, ExitStack() as stack:
        client.migrate()
        hosts = {stack.enter_context(worker(host, folder)): host for host in hosts_of(prefix)}
        wait_for(lambda: are_both_ready(client))
        client.geocode(queries, train=[known], collection="undisturbed")
        expected, rows = set(results_of(client, "undisturbed")), []
        for name, kind in (("training", TRAINING), ("queue", GEOCODING)):
            client.geocode(queries, train=[known], collection=name, wait=False)
            taken_over_s = cut_while(kind, client, hosts)
            client.wait(name)
            wait_for(
                lambda: are_both_ready(client) and not value(client.connection, "SELECT count(*) FROM geostore.leases")
            )
            found = results_of(client, name)
            rows.append([name, f"{taken_over_s:.0f}", f"{len(found):,}", len(set(found) ^ expected)])
    print_table(["link cut during the", "work taken over after, s", "results", "differing"], rows)
    return sum(row[-1] for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--examples", type=int, default=30_000)
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that everything is cleared away then too
    if arguments.inside:
        own = subprocess.run(["ip", "netns", "identify"], capture_output=True, text=True).stdout.strip()
        if own != f"{arguments.inside}-store":
            sys.exit("The servers have no password, so they start only in the benchmark's own namespace.")
        with tempfile.TemporaryDirectory(prefix="geostore-benchmark-") as folder:
            sys.exit(bool(measure(arguments.inside, Path(folder), arguments.examples, arguments.documents)))
    if sys.platform != "linux" or os.geteuid():
        sys.exit("This benchmark makes network namespaces, which needs Linux and root.")
    programs.install()
    prefix = f"geostore-{os.getpid()}"
    with namespaces(prefix) as store:
        again = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--inside", prefix]
        sys.exit(subprocess.run(["ip", "netns", "exec", store, *again]).returncode)


if __name__ == "__main__":
    main()
