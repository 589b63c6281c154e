"""One candidate's answers for the test documents: from models trained in memory, or from another system."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from geostore.arrays import Arrays
from geostore.errors import InputError
from geostore.evaluation.candidates import Candidate
from geostore.evaluation.documents import Document, positions
from geostore.evaluation.experiments import texts_for
from geostore.evaluation.splits import Split
from geostore.grids import Grid
from geostore.grids.sphere import errors_km, unit_vectors
from geostore.methods.model import Model
from geostore.methods.settings import Settings, choose_settings
from geostore.methods.training.corpus import GRID
from geostore.methods.training.in_memory import train_model
from geostore.methods.training.workspace import Examples

MISSES_EXPLAINED = 10

_WARM_UP_EXAMPLES = 40


@dataclass
class Trial:
    """Arrays have a row for each test document. Times are of the processor, summed over the folds."""

    name: str
    settings: Settings  # for another system's answers, those whose grid measures the accuracy
    answers: np.ndarray  # latitude, longitude and radius in km, or NaN
    error_km: np.ndarray
    right_cell: np.ndarray  # at each level
    is_ours: bool = True
    training_s: float = 0.0
    locating_s: float = 0.0
    stored_bytes: int = 0  # of the largest fold's model
    explanations: dict[int, dict[str, Any]] = field(default_factory=dict)  # of the worst misses, by row

    @property
    def located(self) -> np.ndarray:
        return np.isfinite(self.answers[:, 0])

    def worst_misses(self) -> np.ndarray:
        """The unlocated come first, but leave at least half of the places to the largest errors of the others."""
        rows = np.flatnonzero(self.located)
        unlocated = np.flatnonzero(~self.located)[: max(MISSES_EXPLAINED // 2, MISSES_EXPLAINED - len(rows))]
        return np.append(unlocated, rows[np.argsort(-self.error_km[rows], kind="stable")])[:MISSES_EXPLAINED]

    def record(self, rows: np.ndarray, truth: Sequence[Document], answers: np.ndarray, grid: Grid) -> None:
        lat, lon = positions(truth)
        self.answers[rows], self.error_km[rows] = answers, errors_km(lat, lon, answers[:, 0], answers[:, 1])
        cells = grid.paths(unit_vectors(*np.nan_to_num(answers[:, :2]).T))
        self.right_cell[rows] = (cells == grid.paths(unit_vectors(lat, lon))) & np.isfinite(answers[:, :1])


def run_trials(candidates: Sequence[Candidate], split: Split, places: Arrays | None, explain: bool) -> Iterator[Trial]:
    """Levels and experiments that cannot work are refused before anything is trained."""
    for _, settings, _ in candidates:
        _grid_state_without_examples(settings)
    texts = {name: texts_for(name, split.documents, places) for name in {each.experiment for each in candidates}}
    return (_run_trial(each, split, texts[each.experiment], places, explain) for each in candidates)


def _run_trial(candidate: Candidate, split: Split, texts: list[str], places: Arrays | None, explain: bool) -> Trial:
    trial = _blank(candidate.name, candidate.settings, len(split.tested))
    # A tiny model goes first, so that compiling kernels and loading the gazetteer are not timed.
    few = np.arange(len(texts))[:_WARM_UP_EXAMPLES]
    _train(replace(candidate.settings, held_out=0), _examples(split.documents, texts, few), places)[0].locate(
        [texts[row] for row in few]
    )
    for fold in range(split.folds.max() + 1):
        _run_fold(trial, split, fold, texts, places, explain)
    return trial


def given_trial(name: str, split: Split, answers: Mapping[str, Sequence[float]]) -> Trial:
    """`answers` has a latitude, longitude and radius by id. A test document that it lacks is unlocated."""
    tests, settings = split.test_documents, choose_settings(preset="thesis")
    if not any(document.id in answers for document in tests):
        raise InputError(f"{name} has none of the test documents' ids, such as {tests[0].id!r}: check its id column.")
    trial = _blank(name, settings, len(tests), is_ours=False)
    found = np.array([answers.get(document.id, (np.nan,) * 3) for document in tests], float)
    trial.record(np.arange(len(tests)), tests, found, settings.component("grid")(settings.levels, {}))
    return trial


def _blank(name: str, settings: Settings, count: int, is_ours: bool = True) -> Trial:
    right_cell = np.zeros((count, len(settings.levels)), bool)
    return Trial(name, settings, np.full((count, 3), np.nan), np.zeros(count), right_cell, is_ours)


def _run_fold(trial: Trial, split: Split, fold: int, texts: list[str], places: Arrays | None, explain: bool) -> None:
    settings, documents, tested = trial.settings, split.documents, split.tested
    examples = _examples(documents, texts, np.flatnonzero(split.folds != fold))
    rows = np.flatnonzero(split.folds[tested] == fold)
    truth, questions = [documents[row] for row in tested[rows]], [texts[row] for row in tested[rows]]

    started = time.process_time()
    model, grid_state, stored_bytes = _train(settings, examples, places)
    trained = time.process_time()
    answers = model.locate(questions, within=[document.within for document in truth])
    trial.locating_s += time.process_time() - trained
    trial.training_s += trained - started
    trial.stored_bytes = max(trial.stored_bytes, stored_bytes)

    trial.record(rows, truth, np.column_stack(answers[:3]), settings.component("grid")(settings.levels, grid_state))
    located = rows[trial.located[rows]]
    for row in located[np.argsort(-trial.error_km[located], kind="stable")[: MISSES_EXPLAINED * explain]].tolist():
        explanation = model.explain(texts[tested[row]], documents[tested[row]].within)
        similar = [example | {"title": documents[example["key"]].label} for example in explanation["similar"]]
        trial.explanations[row] = explanation | {"similar": similar}


def _grid_state_without_examples(settings: Settings) -> Arrays:
    return settings.component("grid").fit(settings.levels, np.empty((0, 3)))


def _examples(documents: Sequence[Document], texts: list[str], rows: np.ndarray) -> Examples:
    chosen = [documents[row] for row in rows]
    uncertainty_km = [document.uncertainty_km for document in chosen]
    return Examples.numbered([texts[row] for row in rows], *positions(chosen), uncertainty_km)._replace(keys=rows)


def _train(settings: Settings, examples: Examples, places: Arrays | None) -> tuple[Model, Arrays, int]:
    """The model, its grid's state, and the bytes that the store would hold."""
    model, parts = train_model(settings, examples, places)
    if parts is None:
        return model, _grid_state_without_examples(settings), 0
    size = sum(array.nbytes for name in parts.names() for array in parts.read(name).values())
    return model, parts.read(GRID), size + sum(len(node.arrays) for node in parts.nodes())
