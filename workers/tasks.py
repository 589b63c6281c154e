"""The tasks. None takes an argument: each asks PostgreSQL what there is to do."""

from contextlib import suppress

import psycopg
from celery import Task, shared_task

from geostore.jobs.geocoding.batches import geocode_next_batch
from geostore.jobs.geocoding.locating import answer_next_request
from geostore.jobs.training.scheduling import request_due
from geostore.jobs.training.steps import run_next_step
from geostore.store.queue.leases import GEOCODING, LOCATING, TRAINING


@shared_task(name=f"geostore.{TRAINING}", bind=True)
def train(task: Task) -> None:
    task.app.lease_loop.work(TRAINING, run_next_step)


@shared_task(name=f"geostore.{GEOCODING}", bind=True)
def geocode(task: Task) -> None:
    task.app.lease_loop.work(GEOCODING, geocode_next_batch)


@shared_task(name=f"geostore.{LOCATING}", bind=True)
def locate(task: Task) -> None:
    task.app.lease_loop.work(LOCATING, answer_next_request)


@shared_task(name="geostore.retrain_due", bind=True)
def retrain_due(task: Task) -> None:
    with suppress(psycopg.OperationalError):  # the next beat tries again
        request_due(task.app.lease_loop.connection)
