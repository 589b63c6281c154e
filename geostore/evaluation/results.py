"""An evaluation's figures, as data and as the tables that people read."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from geostore.evaluation.metrics import THRESHOLDS_KM, error_figures, paired_figures, radius_figures, share
from geostore.evaluation.splits import NEVER_TESTED, Split
from geostore.evaluation.trials import Trial
from geostore.grids.sphere import EARTH_KM, UNLOCATED_KM
from geostore.methods.method import RADIUS_BANDS_KM

_IDS_NAMED = 5
_CELLS_AT_LEVEL = {"healpix": lambda level: 12 * level**2, "htm": lambda level: 8 * 4**level}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass
class Evaluation:
    name: str  # of what the documents came from
    split: Split
    trials: Sequence[Trial]
    rejected: int = 0  # rows of the files that could not be used

    @cached_property
    def figures(self) -> dict[str, Any]:
        """Every method after the first has its paired `difference` from the first."""
        split, kin, first = self.split, self.split.kin[self.split.tested], self.trials[0]
        methods = [
            {"name": trial.name, **error_figures(trial.error_km, kin), **_trial_figures(trial, split.folds.max() + 1)}
            for trial in self.trials
        ]
        for figures, trial in zip(methods[1:], self.trials[1:], strict=True):
            figures["difference"] = {"from": first.name} | paired_figures(trial.error_km, first.error_km, kin)
        return {
            "name": self.name,
            "split": split.description,
            "examples": int((split.folds == NEVER_TESTED).sum() if split.folds.max() == 0 else len(split.folds)),
            "test_documents": len(kin),
            "duplicates_of_examples": list(split.duplicated),
            "examples_left_out": split.left_out,
            "methods": methods,
        }

    def remarks(self) -> Iterator[str]:
        figures, duplicated = self.figures, self.split.duplicated
        yield (
            f"{self.name}: test documents {figures['test_documents']:,}, examples {figures['examples']:,}, "
            f"from {figures['split']}. Errors are geodesic, and an unlocated document counts as {UNLOCATED_KM:,.0f} km."
        )
        if duplicated:
            ids = ", ".join(duplicated[:_IDS_NAMED]) + (", ..." if len(duplicated) > _IDS_NAMED else "")
            yield f"Test documents that duplicate an example, and so flatter the figures: {len(duplicated):,} ({ids})."
        if self.split.left_out:
            yield f"Examples left out for sharing a group with a test document: {self.split.left_out:,}."

    def tables(self) -> Iterator[Table]:
        methods, averages = self.figures["methods"], ["median km (95%)", "mean km (95%)"]
        yield Table(
            "Error",
            ["method", *averages, *(f"<= {km:,} km" for km in THRESHOLDS_KM), "unlocated"],
            [
                [each["name"], *_averages(each, "")]
                + [*(_percent(each[f"within_{km}_km"]) for km in THRESHOLDS_KM), f"{each['unanswered']:,}"]
                for each in methods
            ],
        )
        if len(methods) > 1:
            rows = [[each["name"], *_averages(each["difference"], "+"), _verdict(each)] for each in methods[1:]]
            yield Table(f"Paired difference from {methods[0]['name']}", ["method", *averages, "verdict"], rows)
        header = ["method", "inside radius", "radius km", "training s", "documents/s", "MB", "right cell at each level"]
        yield Table("Radius, cost and accuracy", header, list(map(_details, methods)))
        if rows := [[each["name"], *map(_band, each["radius_bands"])] for each in methods if each["radius_bands"]]:
            header = ["method", *(f"up to {km} km" for km in RADIUS_BANDS_KM), "wider"]
            yield Table("Inside the radius, by its size (and how many answers)", header, rows)


def level_label(grid: str, level: int) -> str:
    """With the side of a square as large as its mean cell. A k-d tree's cells have no one size."""
    if grid not in _CELLS_AT_LEVEL:
        return f"{level} (up to {2**level:,} cells)"
    side_km = EARTH_KM * math.sqrt(4 * math.pi / _CELLS_AT_LEVEL[grid](level))
    return f"{level} ({float(f'{side_km:.2g}'):,g} km)"


def _trial_figures(trial: Trial, folds: int) -> dict[str, Any]:
    levels = zip(trial.settings.levels, trial.right_cell.T, strict=True)
    own = {
        "training_s": round(trial.training_s / int(folds), 2),
        "documents_per_s": round(len(trial.error_km) / max(trial.locating_s, 1e-6)),
        "stored_mb": round(trial.stored_bytes / 1e6, 2),
        "settings": trial.settings.to_json(),
    }
    return {
        "unanswered": int((~trial.located).sum()),
        "grid": trial.settings.grid,
        "accuracy_by_level": {str(level): share(right) for level, right in levels},
        **radius_figures(trial.error_km, trial.answers[:, 2]),
        **(own if trial.is_ours else dict.fromkeys(own)),
    }


def _averages(figures: dict[str, Any], sign: str) -> Iterator[str]:
    for name, digits in (("median", 2), ("mean", 1)):
        values = figures[f"{name}_km"], *(figures[f"{name}_interval_km"] or ())
        value, *ends = (f"{value:{sign},.{digits}f}" for value in values)
        yield f"{value} ({' to '.join(ends)})" if ends else value


def _verdict(figures: dict[str, Any]) -> str:
    """Names each average whose interval leaves out zero."""
    intervals = {name: figures["difference"][f"{name}_interval_km"] or (0, 0) for name in ("median", "mean")}
    clear = [f"{'worse' if low > 0 else 'better'} {name}" for name, (low, high) in intervals.items() if low * high > 0]
    return ", ".join(clear) or "no clear difference"


def _details(figures: dict[str, Any]) -> list[str]:
    numbers = (figures[name] for name in ("median_radius_km", "training_s", "documents_per_s", "stored_mb"))
    accuracy = figures["accuracy_by_level"].items()
    levels = ", ".join(f"{level_label(figures['grid'], int(level))}: {_percent(right)}" for level, right in accuracy)
    written = ["-" if number is None else f"{number:,}" for number in numbers]
    return [figures["name"], _percent(figures["radius_coverage"]), *written, f"{figures['grid']} {levels}"]


def _band(band: dict[str, Any]) -> str:
    return f"{_percent(band['coverage'])} ({band['answers']:,})"


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
