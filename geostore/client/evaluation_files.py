"""Saves what an evaluation found: its split, each document's error, and pages."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geostore.errors import InputError
from geostore.files.rows import OutputRow
from geostore.files.table import BATCH_ROWS
from geostore.files.writing import check_output, check_writable, drafted, write_rows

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
        if Path(page).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{page}: a report is one HTML page, so give it a name that ends in .html")
        check_writable(Path(page).expanduser(), inputs)


def save_page(path: str, html: str) -> None:
    with drafted(Path(path).expanduser()) as draft:
        draft.write_text(html, "utf-8", "replace")


def save_split(path: str, evaluation: "Evaluation") -> None:
    """The column `split` holds train or test, or under cross-validation the fold in which a document is tested."""
    split, is_crossed = evaluation.split, evaluation.split.folds.max() > 0
    sides = (f"fold {fold + 1}" if is_crossed else "train" if fold else "test" for fold in split.folds.tolist())
    rows = (
        OutputRow([*document[:5], side], document.lat, document.lon, None, None, None, None, "given", None)
        for document, side in zip(split.documents, sides, strict=True)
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
