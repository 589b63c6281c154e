"""Training as steps: plan, then fit nodes and examine folds, then assemble.

`Geocoder.fit` runs the steps in a loop, and the workers run the same steps as tasks.
"""

import heapq
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from geostore.arrays import Arrays, flatten
from geostore.errors import InputError
from geostore.grids.sphere import errors_km, lat_lon
from geostore.methods.model import CALIBRATION
from geostore.methods.settings import Settings
from geostore.methods.training.compare_versions import ERRORS, Errors, read_errors
from geostore.methods.training.corpus import ALIVE, GRID, Corpus, ExampleTable, read_examples
from geostore.methods.training.folds import Fold, examine_fold, plan_folds, read_held_out
from geostore.methods.training.segments import next_generation
from geostore.methods.training.workspace import SCRATCH, Inventory, ModelParts, Step, Workspace
from geostore.methods.tree.nodes import Branch, branches, cell_starts, fit_nodes, stale_branches

REBUILD_SHARE = 0.2  # once this share of the examples has changed since a full training, the next one is full

_COUNTS = "counts"
_CHEAPEST_BATCH, _MOST_BATCHES = 120_000, 16


def first_step(full: bool = False, assess: bool = False) -> Step:
    """With `assess`, an incremental training measures its own errors instead of keeping its parent's."""
    return Step(0, "plan", {"full": full, "assess": assess})


def run_step(step: Step, settings: Settings, workspace: Workspace, places: Arrays | None = None) -> list[Step]:
    """Do one step, and return those that follow from it. The model is whole when none is left."""
    if step.kind == "plan":
        return _plan(settings, workspace, places, **step.arguments)
    corpus = Corpus.read(settings, workspace)
    if step.kind == "nodes":
        workspace.write_nodes(list(fit_nodes(corpus, [Branch(*branch) for branch in step.arguments["branches"]])))
    elif step.kind == "fold":
        examine_fold(corpus, Fold(**step.arguments), workspace, places)
    else:
        _assemble(corpus, workspace)
    return []


def count_changes(parts: ModelParts, inventory: Inventory) -> int:
    """How many examples were added, changed or deleted since this model was trained."""
    examples, died = read_examples(parts)
    added_keys, removed_rows = _changes(examples, died, inventory)
    return len(np.union1d(added_keys, examples.keys[removed_rows]))


def summary(parts: ModelParts) -> dict[str, Any]:
    counts = {name: value.tolist() for name, value in parts.read(_COUNTS).items()}
    error_km = read_errors(parts).error_km
    if not len(error_km):
        return counts
    median_km, mean_km = round(float(np.median(error_km)), 2), round(float(error_km.mean()), 1)
    return counts | {"held_out": len(error_km), "median_km": median_km, "mean_km": mean_km}


def _changes(examples: ExampleTable, died: np.ndarray, inventory: Inventory) -> tuple[np.ndarray, np.ndarray]:
    """The keys to read, and the rows that are out of date."""
    living = np.flatnonzero(died == ALIVE)
    _, held, current = np.intersect1d(examples.keys[living], inventory.keys, assume_unique=True, return_indices=True)
    same = examples.revisions[living[held]] == inventory.revisions[current]
    return np.sort(np.delete(inventory.keys, current[same])), np.delete(living, held[same])


def _plan(settings: Settings, workspace: Workspace, places: Arrays | None, full: bool, assess: bool) -> list[Step]:
    inventory = workspace.inventory()
    if not len(inventory.keys):
        raise InputError("There are no examples to learn from. Add rows that have a position.")
    parent = Corpus.read(settings, workspace) if GRID in workspace.names() and not full else None
    if parent:
        added_keys, removed_rows = _changes(parent.examples, parent.died, inventory)
        earlier = parent.examples.keys[(parent.examples.born > 0) | (parent.died != ALIVE)]
        changed = np.unique(np.concatenate([earlier, added_keys, parent.examples.keys[removed_rows]]))
        if len(changed) >= REBUILD_SHARE * np.count_nonzero(parent.examples.born == 0):
            parent = None

    observe = partial(settings.component("method").observe, places=places)
    added = workspace.examples() if not parent else workspace.examples(added_keys) if len(added_keys) else ()
    corpus, chunks = next_generation(settings, parent, added, removed_rows if parent else np.empty(0, int), observe)
    fitted, wanted = workspace.node_generations(), branches(corpus)
    if parent:
        stale = stale_branches(corpus, wanted, fitted)
        workspace.discard_nodes(fitted.keys() - {branch[:2] for branch in wanted})
    else:
        stale = wanted
        workspace.discard(list(workspace.names()))
        workspace.discard_nodes(fitted)
    for name, arrays in (chunks | {_COUNTS: _counts(corpus, wanted, stale)}).items():
        workspace.write(name, arrays)

    folds = list(plan_folds(corpus, workspace)) if assess or not parent else []
    steps = [Step(1, "fold", fold._asdict(), sum(branch.cost for branch in wanted) + 1) for fold in folds]
    return [*steps, *_node_batches(stale), *([Step(2, "assemble", {})] if folds or not parent else [])]


def _counts(corpus: Corpus, wanted: list[Branch], stale: list[Branch]) -> Arrays:
    counts = {
        "examples": len(corpus.rows),
        "terms": len(corpus.vocabulary.keys),
        "cells": [len(starts) - 1 for starts in cell_starts(corpus.examples.paths[corpus.rows])[1:]],
        "nodes": len(wanted),
        "nodes_fitted": len(stale),
        "generation": corpus.generation,
    }
    return {name: np.array(count) for name, count in counts.items()}


def _node_batches(stale: list[Branch]) -> Iterator[Step]:
    """Batches of about equal cost: each branch, costliest first, joins the cheapest batch so far."""
    count = min(sum(branch.cost for branch in stale) // _CHEAPEST_BATCH + 1, _MOST_BATCHES, len(stale))
    batches: list[tuple[int, int, list[list[int]]]] = [(0, i, []) for i in range(count)]
    for branch in sorted(stale, key=lambda branch: -branch.cost):
        cost, i, members = batches[0]
        members.append(list(branch))
        heapq.heapreplace(batches, (cost + branch.cost, i, members))
    return (Step(1, "nodes", {"branches": members}, cost) for cost, _, members in batches)


def _assemble(corpus: Corpus, workspace: Workspace) -> None:
    rows, held_out = read_held_out(corpus, workspace)
    calibration, answers = corpus.settings.component("method").calibrate(held_out, corpus.settings.seed)
    error_km = errors_km(*lat_lon(corpus.examples.points[rows]), *lat_lon(answers))
    errors = Errors(corpus.examples.keys[rows], corpus.examples.revisions[rows], error_km)
    workspace.write(CALIBRATION, calibration)
    workspace.write(ERRORS, flatten(ERRORS, errors))
    workspace.discard([name for name in workspace.names() if name.startswith(SCRATCH)])
