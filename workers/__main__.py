"""One worker: a Celery pool, its dispatcher and the beat. `geostore worker` runs this."""

import gc
import os
import socket
import sys
import warnings
from importlib import import_module
from uuid import uuid4

import psycopg
from celery import beat, signals
from celery.exceptions import SecurityWarning

from geostore import config
from geostore.errors import GeostoreError
from geostore.jobs.lease_loop import LeaseLoop
from geostore.store.queue import leases
from geostore.store.queue.workers import Worker
from geostore.store.server import broker, schema
from geostore.store.server.database import connect, explain
from workers.app import create_app
from workers.dispatcher import Dispatcher
from workers.logs import log_to_stderr


def run() -> None:
    database_url, redis_url = os.environ["GEOSTORE_DATABASE_URL"], os.environ["GEOSTORE_REDIS_URL"]
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
        os.environ[f"{library}_NUM_THREADS"] = "1"  # the pool has a process for each core
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # another application's, and Celery would put them before ours
    log_to_stderr()
    broker.check(redis_url)
    with connect(database_url) as connection:
        schema.check(connection)
        app = create_app(redis_url, schema.store_id(connection))
    worker = Worker(uuid4(), socket.gethostname(), os.getpid(), config.worker_processes(), config.code_version())
    app.lease_loop = LeaseLoop(database_url, worker.id)
    dispatcher = Dispatcher(app, database_url, worker)
    schedule = beat.EmbeddedService(app, thread=True, scheduler_cls="celery.beat:Scheduler")

    def on_ready(**_: object) -> None:
        dispatcher.ready.set()
        schedule.start()
        print(f"Ready, with {worker.processes} processes.", file=sys.stderr, flush=True)

    signals.worker_ready.connect(on_ready, weak=False)
    signals.worker_shutting_down.connect(lambda **_: dispatcher.stopping.set(), weak=False)
    warnings.simplefilter("ignore", SecurityWarning)  # it warns of pickles under root, and tasks here are JSON
    dispatcher.start()
    try:
        _load_engine()
        app.Worker(
            hostname=f"geostore-{worker.id.hex[:8]}@{worker.host}",
            concurrency=worker.processes + leases.SPARE_PROCESSES,
            loglevel="WARNING",
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
    finally:
        dispatcher.stop()
    if dispatcher.refusal:
        raise dispatcher.refusal


def _load_engine() -> None:
    """Before the fork, so that every process starts warm and shares the memory."""
    import_module("workers.tasks")
    import_module("geostore.methods.warm_up").warm_up()
    gc.freeze()
    gc.set_threshold(50_000)  # more than the rows of a batch, which hold no cycles


def main() -> None:
    try:
        run()
    except (GeostoreError, psycopg.Error) as error:
        sys.exit(f"Error: {explain(error) if isinstance(error, psycopg.Error) else error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
