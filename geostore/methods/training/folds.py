"""Held-out examples, and what a model that has not seen them makes of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from geostore.arrays import Arrays
from geostore.methods.fitted_model import FittedModel
from geostore.methods.method import HeldOut
from geostore.methods.model import compile_corpus, token_batches
from geostore.methods.training.corpus import Corpus, read_all
from geostore.methods.training.workspace import SCRATCH, Workspace
from geostore.methods.tree.nodes import branches, fit_nodes
from geostore.text.tokens import pack_texts, unpack_text

_FOLDS = 8
_TEXTS, _FINDINGS = SCRATCH + "texts/", SCRATCH + "findings/"
_HASH_STEPS = 1 << 20


class Fold(NamedTuple):
    """The examples whose hash, taken as a share of its range, is in this stretch. Duplicates share a hash."""

    low: float
    high: float

    def hides(self, corpus: Corpus) -> np.ndarray:
        share = (corpus.examples.groups >> np.uint64(20)) % np.uint64(_HASH_STEPS) / _HASH_STEPS
        return (self.low <= share) & (share < self.high) & np.isin(np.arange(len(share)), corpus.rows, kind="table")


def plan_folds(corpus: Corpus, workspace: Workspace) -> Iterator[Fold]:
    """Enough folds for `held_out` examples. Their texts are set aside, since only the first step reads examples."""
    wanted = min(corpus.settings.held_out / len(corpus.rows), 1.0)
    count = max(round(wanted * _FOLDS), 1) if wanted else 0
    width = min(wanted, 1 / _FOLDS)
    for fold in (Fold(i * width, (i + 1) * width) for i in range(count)):
        rows = np.flatnonzero(fold.hides(corpus))
        if 0 < len(rows) < len(corpus.rows):
            rows = rows[np.argsort(corpus.examples.keys[rows])]
            batches = workspace.examples(corpus.examples.keys[rows])
            ends, data = pack_texts([text for batch in batches for text in batch.texts])
            workspace.write(f"{_TEXTS}{fold.low}", {"rows": rows, "ends": ends, "data": data})
            yield fold


def examine_fold(corpus: Corpus, fold: Fold, workspace: Workspace, places: Arrays | None) -> None:
    held = workspace.read(f"{_TEXTS}{fold.low}")
    texts = list(map(unpack_text, np.split(held["data"], held["ends"][:-1])))
    rest = corpus.without(fold.hides(corpus))
    fitted = FittedModel(corpus.settings, compile_corpus(rest, list(fit_nodes(rest, branches(rest)))))
    method = corpus.settings.component("method")(fitted, places)
    findings = joined([method.examine(tokens) for tokens in token_batches(texts)])
    workspace.write(f"{_FINDINGS}{fold.low}", findings | {"rows": held["rows"]})


def read_held_out(corpus: Corpus, workspace: Workspace) -> tuple[np.ndarray, HeldOut | None]:
    """The rows of all folds, and their findings."""
    folds = list(read_all(workspace, _FINDINGS))
    if not folds:
        return np.empty(0, np.int64), None
    findings, examples = joined(folds), corpus.examples
    rows = findings.pop("rows")
    columns = examples.points, examples.groups, examples.reliability, examples.corrected
    return rows, HeldOut(*(column[rows] for column in columns), findings=findings)  # type: ignore[misc]


def joined(batches: list[Arrays]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}
