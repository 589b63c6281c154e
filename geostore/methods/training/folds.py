"""Held-out examples, and what a model that has not seen them makes of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays
from geostore.methods.fitted_model import FittedModel
from geostore.methods.method import HeldOut
from geostore.methods.model import compile_corpus, token_batches
from geostore.methods.training.corpus import Corpus, ExampleTable, read_all
from geostore.methods.training.stages import deal_branches
from geostore.methods.training.workspace import SCRATCH, Node, Workspace
from geostore.methods.tree.nodes import branches, fit_nodes
from geostore.text.tokens import pack_texts, unpack_text

_FOLDS = 8
_TEXTS, _NODES, _FINDINGS = SCRATCH + "texts/", SCRATCH + "nodes/", SCRATCH + "findings/"
_HASH_STEPS = 1 << 20


class Fold(NamedTuple):
    """The examples whose hash, taken as a share of its range, is in this stretch. Duplicates share a hash."""

    low: float
    high: float

    def hides(self, corpus: Corpus) -> np.ndarray:
        share = (corpus.examples.groups >> np.uint64(20)) % np.uint64(_HASH_STEPS) / _HASH_STEPS
        return (self.low <= share) & (share < self.high) & np.isin(np.arange(len(share)), corpus.rows, kind="table")


def plan_folds(corpus: Corpus, workspace: Workspace) -> Iterator[Fold]:
    """Enough folds for `held_out` examples. Their texts are set aside, apart from any that have changed meanwhile."""
    wanted = min(corpus.settings.held_out / len(corpus.rows), 1.0)
    count = max(round(wanted * _FOLDS), 1) if wanted else 0
    width = min(wanted, 1 / _FOLDS)
    for fold in (Fold(i * width, (i + 1) * width) for i in range(count)):
        hidden = np.flatnonzero(fold.hides(corpus))
        if 0 < len(hidden) < len(corpus.rows) and (texts := _texts_by_row(corpus, hidden, workspace)):
            ends, data = pack_texts(list(texts.values()))
            workspace.write(f"{_TEXTS}{fold.low}", {"rows": np.array(list(texts)), "ends": ends, "data": data})
            yield fold


def fit_fold_nodes(corpus: Corpus, fold: Fold, workspace: Workspace, batch: int, batches: int) -> None:
    """Fit one batch of the nodes of the model that has not seen the fold, and set them aside for `examine_fold`."""
    rest = corpus.without(fold.hides(corpus))
    nodes = list(fit_nodes(rest, deal_branches(branches(rest), batches)[batch]))
    arrays = {f"{node.level} {node.cell}": np.frombuffer(node.arrays, np.uint8) for node in nodes}
    workspace.write(f"{_NODES}{fold.low}/{batch}", arrays)


def examine_fold(corpus: Corpus, fold: Fold, workspace: Workspace, places: Arrays | None) -> None:
    """Score the fold's texts with a model that has not seen them. Its nodes are fitted here unless they have been."""
    held = workspace.read(f"{_TEXTS}{fold.low}")
    texts = list(map(unpack_text, np.split(held["data"], held["ends"][:-1])))
    rest = corpus.without(fold.hides(corpus))
    if ready := {name: data for batch in read_all(workspace, f"{_NODES}{fold.low}/") for name, data in batch.items()}:
        nodes = [Node(b.level, b.cell, rest.generation, ready[f"{b.level} {b.cell}"].tobytes()) for b in branches(rest)]
    else:
        nodes = list(fit_nodes(rest, branches(rest)))
    method = corpus.settings.component("method")(FittedModel(corpus.settings, compile_corpus(rest, nodes)), places)
    findings = joined([method.examine(tokens) for tokens in token_batches(texts)])
    workspace.write(f"{_FINDINGS}{fold.low}", findings | {"rows": held["rows"]})


def read_held_out(examples: ExampleTable, workspace: Workspace) -> tuple[np.ndarray, HeldOut | None]:
    """The rows of all folds, and their findings."""
    folds = list(read_all(workspace, _FINDINGS))
    if not folds:
        return np.empty(0, np.int64), None
    findings = joined(folds)
    rows = findings.pop("rows")
    columns = examples.points, examples.groups, examples.reliability, examples.corrected
    return rows, HeldOut(*(column[rows] for column in columns), findings=findings)  # type: ignore[misc]


def joined(batches: list[Arrays]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def _texts_by_row(corpus: Corpus, rows: np.ndarray, workspace: Workspace) -> dict[int, str]:
    """In order of key."""
    keys, revisions = corpus.examples.keys[rows], corpus.examples.revisions[rows]
    row_of = dict(zip(zip(keys.tolist(), revisions.tolist(), strict=True), rows.tolist(), strict=True))
    return {
        row_of[key, revision]: text
        for batch in workspace.examples(np.sort(keys))
        for key, revision, text in zip(batch.keys.tolist(), batch.revisions.tolist(), batch.texts, strict=True)
        if (key, revision) in row_of
    }
