"""Training as steps: read the examples, then fit nodes and examine folds, then assemble.

`Geocoder.fit` runs the steps in memory, and the workers run the same steps as tasks.
"""

from functools import partial
from typing import Any

import numpy as np

from geostore.arrays import Arrays, flatten
from geostore.errors import InputError
from geostore.grids.sphere import errors_km, lat_lon
from geostore.methods.model import CALIBRATION
from geostore.methods.settings import Settings
from geostore.methods.training import shares
from geostore.methods.training.compare_versions import ERRORS, Errors, read_errors
from geostore.methods.training.corpus import ALIVE, GRID, Corpus, ExampleTable, read_examples
from geostore.methods.training.folds import Fold, examine_fold, fit_fold_nodes, plan_folds, read_held_out
from geostore.methods.training.segments import Observer, next_generation
from geostore.methods.training.stages import Stage, batches_for, cost_of, deal_branches
from geostore.methods.training.workspace import SCRATCH, Inventory, ModelParts, Step, Workspace
from geostore.methods.tree.nodes import Branch, branches, cell_starts, fit_nodes, stale_branches

REBUILD_SHARE = 0.2  # once this share of the examples has changed since a full training, the next one is full

_COUNTS = "counts"


def first_step(full: bool = False, assess: bool = False, split: bool = False) -> Step:
    """With `assess`, an incremental training measures its own errors instead of keeping its parent's.

    With `split`, large steps are cut up for many workers. That adds work, and the model is the same.
    """
    return Step(Stage.PLAN, "plan", {"full": full, "assess": assess, "split": split})


def run_step(step: Step, settings: Settings, workspace: Workspace, places: Arrays | None = None) -> list[Step]:
    """Do one step, and return those that follow from it. The model is whole when none is left."""
    arguments, observe = step.arguments, partial(settings.component("method").observe, places=places)
    match step.kind:
        case "plan":
            return _plan(settings, workspace, observe, **arguments)
        case "count":
            shares.count(settings, workspace, observe, **arguments)
        case "vocabulary":
            return [*shares.build_vocabulary(settings, workspace), Step(Stage.PLAN_NODES, "plan nodes", {})]
        case "trim":
            shares.trim(settings, workspace, **arguments)
        case "plan nodes":
            corpus = shares.finish_corpus(settings, workspace)
            return _plan_nodes(corpus, workspace, assess=True, split=True)
        case "nodes":
            wanted = [Branch(*branch) for branch in arguments["branches"]]
            workspace.write_nodes(list(fit_nodes(Corpus.read(settings, workspace), wanted)))
        case "fold nodes":
            fit_fold_nodes(Corpus.read(settings, workspace), Fold(*arguments["fold"]), workspace, *arguments["batch"])
        case "fold":
            examine_fold(Corpus.read(settings, workspace), Fold(**arguments), workspace, places)
        case "assemble":
            _assemble(settings, workspace)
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


def _plan(
    settings: Settings, workspace: Workspace, observe: Observer, full: bool, assess: bool, split: bool
) -> list[Step]:
    inventory = workspace.inventory()
    if not len(inventory.keys):
        raise InputError(shares.NO_EXAMPLES)
    parent = Corpus.read(settings, workspace) if GRID in workspace.names() and not full else None
    if parent:
        added_keys, removed_rows = _changes(parent.examples, parent.died, inventory)
        earlier = parent.examples.keys[(parent.examples.born > 0) | (parent.died != ALIVE)]
        changed = np.unique(np.concatenate([earlier, added_keys, parent.examples.keys[removed_rows]]))
        if len(changed) >= REBUILD_SHARE * np.count_nonzero(parent.examples.born == 0):
            parent = None

    if not parent:
        workspace.discard(list(workspace.names()))
        workspace.discard_nodes(workspace.node_generations())
        if split and (counting := shares.plan(inventory.keys, workspace)):
            return counting

    added = workspace.examples() if not parent else workspace.examples(added_keys) if len(added_keys) else ()
    corpus, chunks = next_generation(settings, parent, added, removed_rows if parent else np.empty(0, int), observe)
    for name, arrays in chunks.items():
        workspace.write(name, arrays)
    return _plan_nodes(corpus, workspace, assess or not parent, split)


def _plan_nodes(corpus: Corpus, workspace: Workspace, assess: bool, split: bool) -> list[Step]:
    """The steps that fit the new and stale nodes, and with `assess` those that measure errors and calibrate."""
    stale = wanted = branches(corpus)
    if corpus.generation:
        fitted = workspace.node_generations()
        stale = stale_branches(corpus, wanted, fitted)
        workspace.discard_nodes(fitted.keys() - {branch[:2] for branch in wanted})
    workspace.write(_COUNTS, _counts(corpus, wanted, stale))
    steps = [
        Step(Stage.FIT, "nodes", {"branches": list(map(list, batch))}, cost_of(batch))
        for batch in deal_branches(stale, batches_for(stale))
    ]
    folds = list(plan_folds(corpus, workspace)) if assess else []
    batches = batches_for(wanted) // len(folds) if split and folds else 1
    for fold in folds:
        if batches > 1:
            cost = cost_of(wanted) / batches
            steps += [
                Step(Stage.FIT, "fold nodes", {"fold": list(fold), "batch": [i, batches]}, cost) for i in range(batches)
            ]
        steps.append(Step(Stage.EXAMINE if batches > 1 else Stage.FIT, "fold", fold._asdict(), cost_of(wanted) + 1))
    return [*steps, Step(Stage.ASSEMBLE, "assemble", {})] if folds or not corpus.generation else steps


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


def _assemble(settings: Settings, workspace: Workspace) -> None:
    examples = read_examples(workspace)[0]
    rows, held_out = read_held_out(examples, workspace)
    calibration, answers = settings.component("method").calibrate(held_out, settings.seed)
    error_km = errors_km(*lat_lon(examples.points[rows]), *lat_lon(answers))
    errors = Errors(examples.keys[rows], examples.revisions[rows], error_km)
    workspace.write(CALIBRATION, calibration)
    workspace.write(ERRORS, flatten(ERRORS, errors))
    workspace.discard([name for name in workspace.names() if name.startswith(SCRATCH)])
