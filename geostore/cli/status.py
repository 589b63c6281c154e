from collections.abc import Iterator
from typing import Any

import click

from geostore.cli import _options
from geostore.cli._terminal import counted, print_json, print_table, printable


@click.command()
@_options.as_json
def command(as_json: bool) -> None:
    """Show the queue, the workers, the collections and their models."""
    from geostore.cli._client import open_client

    status = open_client().status()
    if as_json:
        return print_json(status)
    for line in (_queue(status["queue"]), *_workers(status["workers"])):
        click.echo(printable(line))
    if not status["collections"]:
        return click.echo("No collections yet: start with `geostore geocode FILE`.")
    click.echo()
    counts = ("examples", "predicted", "unlocated", "queued", "failed")
    rows = [[each["name"], *(f"{each[count]:,}" for count in counts), _model(each)] for each in status["collections"]]
    print_table(["collection", *counts, "model"], rows)
    for each in status["collections"]:
        for remark in _remarks(each):
            click.echo(printable(f"{each['name']}: {remark}"))
    return None


def _queue(queue: dict[str, Any]) -> str:
    facts = [counted(queue["depth"], "document") if queue["depth"] else "empty"]
    if queue["depth"]:
        facts.append(f"the oldest has waited {max(queue['oldest_wait_s'], 0):,.0f} s")
    if queue["documents_per_s"]:
        facts.append(f"{queue['documents_per_s']:,.0f} a second")
    if queue["failed"]:
        facts.append(f"{queue['failed']:,} failed (see `geostore failures`)")
    return f"Queue: {', '.join(facts)}"


def _workers(workers: list[dict[str, Any]]) -> Iterator[str]:
    from geostore.config import code_version, is_embedded

    if not workers:
        yield "Workers: starting" if is_embedded() else "Workers: none (start one with `geostore worker`)"
    for worker in workers:
        doing = ", ".join(dict.fromkeys(worker["doing"])) or ("idle" if worker["ready"] else "starting")
        outdated = "" if worker["code_version"] == code_version() else " (another version of geostore: restart it)"
        name = f"{worker['host']}:{worker['pid']}"
        yield f"Worker: {name}, {worker['processes']} at a time, {worker['problem'] or doing}{outdated}"


def _model(collection: dict[str, Any]) -> str:
    model = collection["model"]
    return f"{model['id']} ({model['method']}, {counted(model['examples'], 'example')})" if model else "starter"


def _remarks(collection: dict[str, Any]) -> Iterator[str]:
    if outdated := (collection["model"] or {}).get("outdated"):
        yield (
            f"model {collection['model']['id']} has to be trained again, because {outdated}. "
            "Its results stay readable, and new documents and `locate` wait for the new model"
        )
    if training := collection["training"]:
        steps = f", step {training['steps_done'] + 1} of {training['steps']}" if training["steps"] else ""
        yield f"model {training['id']} is {training['state']}{steps}"
    elif collection["unlearnt_changes"]:
        yield f"{counted(collection['unlearnt_changes'], 'change')} to examples not yet learnt (`geostore train`)"
    if newer := collection["newer_model"]:
        failed = "failed: " if newer["state"] == "failed" else ""
        note = newer["note"] or "not active: it was rolled back, or its examples were removed"
        yield f"model {newer['id']} {failed or 'is '}{note}"
    if collection["from_other_models"] and not collection["queued"]:
        yield f"{counted(collection['from_other_models'], 'result')} from other models (`geostore refresh`)"
