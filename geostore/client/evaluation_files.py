"""Saves what an evaluation found: its split, each document's error, and pages."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geostore.errors import InputError
from geostore.files.rows import OutputRow
from geostore.files.table import BATCH_ROWS
from geostore.files.writing import check_output, write_rows

if TYPE_CHECKING:
    from geostore.evaluation.results import Evaluation


def check_outputs(page: str | None, tables: Iterable[str | None] = (), inputs: Iterable[Any] = ()) -> None:
    """Raise what would stop the saving, before the work."""
    given, inputs = [path for path in tables if path], list(inputs)
    if "-" in given or len({Path(path).expanduser().resolve() for path in given}) < len(given):
        raise InputError("The split and the errors each need a file of their own.")
    for path in given:
        check_output(path, inputs)
    if page:
        target = Path(page).expanduser().resolve()
        if target.suffix.lower() not in (".html", ".htm") or target.is_dir():
            raise InputError(f"{page}: a report is one HTML page, so give it a name that ends in .html")
        if not os.access(target.parent, os.W_OK):
            raise InputError(f"{page}: its folder is missing, or you may not write there: choose another place")
        if any(what and Path(what).expanduser().resolve() == target for what in inputs):
            raise InputError(f"{page} is an input, and is never overwritten: choose another name for the report")


def save_page(path: str, html: str) -> None:
    target = Path(path).expanduser().resolve()
    with tempfile.TemporaryDirectory(prefix=".geostore-", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_text(html, "utf-8", "replace")
        draft.replace(target)


def save_split(path: str, evaluation: "Evaluation") -> None:
    """The column `split` holds train or test, or under cross-validation the fold in which a document is tested."""
    split = evaluation.split
    sides = [
        f"fold {fold + 1}" if split.folds.max() else "train" if fold else "test"
        for fold in range(split.folds.max() + 1)
    ]
    rows = (
        OutputRow(
            [*document[:5], [*sides, "train"][fold]], document.lat, document.lon, None, None, None, None, "given", None
        )
        for document, fold in zip(split.documents, split.folds.tolist(), strict=True)
    )
    write_rows(path, ["id", "title", "text", "lat", "lon", "split"], _batches(rows))


def save_errors(path: str, evaluation: "Evaluation") -> None:
    """A row for each method and test document: the truth in `lat` and `lon`, and the answer in the `geo_` columns."""
    write_rows(path, ["id", "title", "method", "lat", "lon", "error_km"], _batches(_error_rows(evaluation)))


def _error_rows(evaluation: "Evaluation") -> Iterator[OutputRow]:
    tests = evaluation.split.test_documents
    for trial in evaluation.trials:
        for document, answer, error_km in zip(tests, trial.answers.tolist(), trial.error_km.tolist(), strict=True):
            lat, lon, radius_km = (None if isnan(number) else number for number in answer)
            cells = [document.id, document.label, trial.name, document.lat, document.lon, round(error_km, 4)]
            yield OutputRow(
                cells, lat, lon, radius_km, None, None, None, "unlocated" if lat is None else "predicted", None
            )


def _batches(rows: Iterator[OutputRow]) -> Iterator[list[OutputRow]]:
    return iter(lambda: list(islice(rows, BATCH_ROWS)), [])
