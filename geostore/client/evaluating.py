"""Evaluating methods and describing collections. Both only read the store, and do their work in this process."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from geostore.client.client import Client
from geostore.client.models import settings_for
from geostore.errors import InputError
from geostore.evaluation.candidates import candidates, named_settings
from geostore.evaluation.documents import Document
from geostore.evaluation.results import Evaluation
from geostore.evaluation.splits import given_split, seeded_split
from geostore.evaluation.statistics import Statistics, gather_statistics
from geostore.evaluation.trials import given_trial, run_trials
from geostore.files.options import ReadOptions
from geostore.files.predictions import read_predictions
from geostore.files.reading import open_sources
from geostore.jobs import evaluation_documents
from geostore.jobs.gazetteer import gazetteer_arrays
from geostore.jobs.training.workspace import read_examples, read_inventory
from geostore.store import collections
from geostore.store.documents import example_rows
from geostore.store.server.database import snapshot


def evaluate(
    client: Client,
    collection: str | None = None,
    *,
    train: Sequence[Any] = (),
    test: Any = None,
    methods: Sequence[str] = (),
    presets: Sequence[str] = (),
    settings: Mapping[str, Sequence[Any]] | None = None,
    experiments: Sequence[str] = (),
    predictions: Sequence[Any] = (),
    test_share: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    group: str | None = None,
    explain: bool = False,
    options: ReadOptions | None = None,
) -> Evaluation:
    """The arguments are the options of `geostore evaluate`. `settings` has the values to compare for each setting."""
    if (test is not None) + (test_share is not None) + (folds is not None) > 1:
        raise InputError("Choose one way to test: --test, --test-share or --folds.")
    bases = named_settings(methods, presets)
    candidates(bases, settings or {}, experiments)  # refuses what it can before anything is read
    trains = bool(bases or settings or experiments or not predictions)
    extras = evaluation_documents.Extras(group, any("anchors" in name or "contexts" in name for name in experiments))

    examples: list[Document] = []
    names, found, places, reporter = [], None, None, client.session.reporter
    if collection or (not train and (trains or test is None)):
        with client.session.connected() as connection, snapshot(connection):
            found = collections.named(connection, collection)
            examples, places = (
                evaluation_documents.from_collection(connection, found.id, extras),
                gazetteer_arrays(connection, found),
            )
        names.append(found.name)
    remembered = settings_for(found, None, None, None)
    chosen = candidates(bases or {remembered.method: remembered}, settings or {}, experiments) if trains else []

    tests: list[Document] = []
    id_columns: list[str] = []
    rejected = 0
    with open_sources([*train, *([] if test is None else [test])], options) as sources:
        for number, source in enumerate(sources):
            reporter.say(f"{source.name}: {source.choice}")
            documents, unusable = evaluation_documents.from_source(source, extras, reporter.say)
            (examples if number < len(train) else tests).extend(documents)
            rejected += unusable
            names.append(source.name)
            if id := getattr(getattr(source, "roles", None), "id", None):
                id_columns.insert(0, id.name)
    evaluation_documents.check_group(group, examples, tests)
    share = 0.1 if test_share is None else test_share
    split = given_split(examples, tests) if tests else seeded_split(examples, seed, share, folds)

    given = [given_trial(_name(what), split, read_predictions(what, id_columns)) for what in predictions]
    trials = []
    with reporter.progress("Evaluating") as advance:
        advance(0, len(chosen))
        for trial in run_trials(chosen, split, places, explain):
            trials.append(trial)
            advance(len(trials), len(chosen))
    return Evaluation(" and ".join(names), split, [*trials, *given], rejected)


def describe(
    client: Client,
    collection: str | None = None,
    *,
    term: str | None = None,
    method: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Statistics:
    """Cells are those of the collection's own settings, unless others are given."""
    with client.session.connected() as connection, snapshot(connection):
        found = collections.named(connection, collection)
        examples = read_examples(connection, read_inventory(connection, found.id).keys)
        documents = example_rows.count_documents(connection, found.id)
        return gather_statistics(found.name, documents, settings_for(found, method, preset, settings), examples, term)


def _name(predictions: Any) -> str:
    is_file = isinstance(predictions, str | Path) and "://" not in str(predictions)  # a URL may hold a password
    return str(predictions) if is_file else "predictions"
