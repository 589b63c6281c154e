"""Error and radius on specimen localities in Darwin Core, read as `geostore geocode` reads them with no options.

python -m benchmarks.localities FOLDER [--places FILE] [--part dev|train]

FOLDER has NAME.train.csv with positions, NAME.queries.csv without, and the queries' truth in NAME.dev.jsonl.gz.
FILE is a pack of places for the run with examples. `--part train` is for tuning: each half of the training file is
located with the other half as its examples.
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import read_rows
from benchmarks.tables import print_table
from geostore.arrays import Arrays
from geostore.files.gazetteer.packs import read_pack
from geostore.files.reading import open_source
from geostore.files.rows import Row
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.packs.merging import with_packs
from geostore.gazetteer.row_areas import AreaResolver
from geostore.gazetteer.within import split_row_areas
from geostore.grids.sphere import errors_km, unit_vectors
from geostore.methods.model import Model, starter_model
from geostore.methods.settings import Settings
from geostore.methods.training.in_memory import train_model
from geostore.methods.training.workspace import Examples

_SMALL_RADIUS_KM = 5.0
_HEADER = ("corpus", "rows", "median km", "mean km", "within 10 km", "radius holds", "radii to 5 km", "of which hold")


class Outcome(NamedTuple):
    """For each row."""

    error_km: np.ndarray
    radius_km: np.ndarray
    is_outside: np.ndarray  # its answer is on land outside a country or state that it rightly names


def rows_of(path: Path) -> list[Row]:
    with open_source(path) as source:
        return [row for batch in source.batches() for row in batch if not row.problem]


def folds_of(folder: Path, name: str, part: str) -> list[tuple[list[Row], list[Row]]]:
    """Pairs of examples and the rows to locate, which have their true positions."""
    examples = [row for row in rows_of(folder / f"{name}.train.csv") if row.lat is not None]
    if part == "train":
        return [(examples[::2], examples[1::2]), (examples[1::2], examples[::2])]
    truth = {row["id"]: {"lat": row["lat"], "lon": row["lon"]} for row in read_rows(folder, name, "dev")}
    return [(examples, [row._replace(**truth[row.id]) for row in rows_of(folder / f"{name}.queries.csv")])]


def trained(examples: Sequence[Row], places: Arrays | None) -> Model:
    lat, lon, uncertainty_km = np.array([(row.lat, row.lon, row.uncertainty_km) for row in examples], float).T
    return train_model(Settings(), Examples.numbered([row.text for row in examples], lat, lon, uncertainty_km), places)[
        0
    ]


def outcome_of(model: Model, rows: Sequence[Row]) -> Outcome:
    answers = model.locate([row.text for row in rows], within=[row.within for row in rows])
    lat, lon = np.array([(row.lat, row.lon) for row in rows]).T
    gazetteer = built_in()
    true, found = (gazetteer.areas_at(unit_vectors(*each)) for each in ((lat, lon), (answers.lat, answers.lon)))
    resolver, is_outside = AreaResolver(gazetteer), np.zeros(len(rows), bool)
    for levels in (("country",), ("country", "state")):
        stated = (tuple(pair for pair in split_row_areas(row.within)[0] if pair[0] in levels) for row in rows)
        named = np.array([resolver.resolve(values).area or -1 for values in stated])[:, None]
        is_outside |= (true == named).any(axis=1) & (found != named).all(axis=1) & found.any(axis=1)
    return Outcome(errors_km(lat, lon, answers.lat, answers.lon), answers.radius_km, is_outside)


def pooled(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))


def report(title: str, outcomes: dict[str, Outcome]) -> None:
    lines = []
    for name, (error_km, radius_km, is_outside) in (outcomes | {"pooled": pooled(list(outcomes.values()))}).items():
        holds, is_small = error_km <= radius_km, radius_km <= _SMALL_RADIUS_KM
        errors = f"{np.median(error_km):.1f}", f"{error_km.mean():.0f}", f"{np.mean(error_km <= 10):.0%}"
        radii = f"{holds.mean():.0%}", is_small.sum(), f"{holds[is_small].sum() / max(is_small.sum(), 1):.0%}"
        lines.append((name, len(error_km), *errors, *radii, is_outside.sum()))
    medians = [np.median(each.error_km) for each in outcomes.values()]
    near = np.mean([np.mean(each.error_km <= 10) for each in outcomes.values()])
    median_km = np.exp(np.log(medians).mean())
    print(f"{title}: the medians' geometric mean is {median_km:.2f} km, and on average {near:.1%} are within 10 km.\n")
    print_table((*_HEADER, "outside their area"), lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--places", type=Path)
    parser.add_argument("--part", choices=["dev", "train"], default="dev")
    options = parser.parse_args()
    names = sorted(path.name.partition(".")[0] for path in options.folder.glob("*.queries.csv"))
    folds = {name: folds_of(options.folder, name, options.part) for name in names}

    starter = starter_model()
    report("No examples", {name: pooled([outcome_of(starter, rows) for _, rows in folds[name]]) for name in names})
    rows = [row for name in names for _, rows in folds[name] for row in rows]
    for state in ("the first time", "again"):
        model, started = starter_model() if state == "the first time" else starter, time.process_time()
        model.locate([row.text for row in rows], within=[row.within for row in rows])
        rate = len(rows) / (time.process_time() - started)
        print(
            f"Rows a second with {len({row.within for row in rows}):,} distinct sets of areas, {state}: {rate:,.0f}\n"
        )

    places = with_packs([read_pack(options.places, lambda *_: None)]) if options.places else None
    if places:
        packed = starter_model(places)
        found = {name: pooled([outcome_of(packed, rows) for _, rows in folds[name]]) for name in names}
        report("No examples, with the pack", found)
    outcomes = {name: [outcome_of(trained(known, places), rows) for known, rows in folds[name]] for name in names}
    report(f"With examples{' and the pack' * bool(places)}", {name: pooled(each) for name, each in outcomes.items()})


if __name__ == "__main__":
    main()
