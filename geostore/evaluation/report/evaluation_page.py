"""The report of an evaluation."""

from collections.abc import Iterator, Sequence

import numpy as np

from geostore.evaluation.documents import Document, positions
from geostore.evaluation.report import maps
from geostore.evaluation.report.charts import Axis, Line, kilometre_axis, legend, line_chart
from geostore.evaluation.report.page import figure, page, side_by_side, table, tag
from geostore.evaluation.results import Evaluation, Table
from geostore.evaluation.splits import NEVER_TESTED
from geostore.evaluation.trials import Trial
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import unit_vectors
from geostore.methods.method import COVERAGE

_CURVE_POINTS = 200
_MOST_BANDS, _ANSWERS_A_BAND = 8, 50
_REASONS_SHOWN = 5


def evaluation_page(evaluation: Evaluation) -> str:
    split, trials = evaluation.split, evaluation.trials
    lat, lon = positions(split.documents)
    view, learnt = maps.View.around(lat, lon), (split.folds == NEVER_TESTED) | (split.folds.max() > 0)
    examples = maps.svg_map("Examples", {"an example": maps.dots(view, lat[learnt], lon[learnt], "examples")})
    tested = maps.dots(view, lat[split.tested], lon[split.tested], "marked")
    tests = maps.svg_map("Test documents", {"a test document": tested})
    parts = [
        *(tag("p", remark) for remark in evaluation.remarks()),
        *map(table, evaluation.tables()),
        tag("h2", "Errors and radius"),
        legend([trial.name for trial in trials]),
        side_by_side(*_error_curves(trials), *_radius_curves(trials)),
        tag("h2", "Documents"),
        maps.backdrop_definition(view),
        side_by_side(figure(examples, "The examples."), figure(tests, "The test documents, where they truly are.")),
        tag("h2", "Answers and worst misses"),
        *(_answers(trial, split.test_documents, view, is_open=trial is trials[0]) for trial in trials),
    ]
    return page(f"Evaluation of {evaluation.name}", parts)


def _error_curves(trials: Sequence[Trial]) -> Iterator[str]:
    x = kilometre_axis("error in km", np.concatenate([trial.error_km for trial in trials]))
    km, count = np.geomspace(x.low, x.high, _CURVE_POINTS), len(trials[0].error_km)
    within = [
        Line(number, trial.name, km, np.searchsorted(np.sort(trial.error_km), km, side="right") / count)
        for number, trial in enumerate(trials)
    ]
    yield figure(line_chart(x, Axis("documents within"), within), "The share within each error. Higher is better.")
    y = Axis("documents beyond", 0.1 ** max(np.ceil(np.log10(count)), 1), is_log=True)
    beyond = [_tail(line, trial.error_km) for line, trial in zip(within, trials, strict=True)]
    caption = "The share beyond each error. Lower is better, and a line ends at its worst error."
    yield figure(line_chart(x, y, beyond), caption)


def _tail(within: Line, error_km: np.ndarray) -> Line:
    """A log axis has no zero, so the line ends where no document is left."""
    worst_km, is_left = error_km.max(), within.y < 1
    x, y = np.append(within.x[is_left], worst_km), np.append(1 - within.y[is_left], (error_km == worst_km).mean())
    return within._replace(x=x, y=y)


def _radius_curves(trials: Sequence[Trial]) -> Iterator[str]:
    coverage, errors = [], []
    for number, trial in enumerate(trials):
        stated = np.flatnonzero(np.isfinite(trial.answers[:, 2]))
        if len(stated):
            rows = stated[np.argsort(trial.answers[stated, 2], kind="stable")]
            radius_km, error_km = trial.answers[rows, 2], trial.error_km[rows]
            coverage.append(Line(number, trial.name, *_coverage_by_radius(radius_km, error_km)))
            ends = np.unique(np.linspace(0, len(rows), _CURVE_POINTS // 2 + 1)[1:].astype(int).clip(1))
            errors.append(Line(number, trial.name, ends / len(trial.error_km), error_km.cumsum()[ends - 1] / ends))
    if not coverage:
        yield tag("p", "No method stated a radius, so there is no calibration to show. Try --set held_out=2000.")
        return
    x = kilometre_axis("stated radius in km", np.concatenate([line.x for line in coverage]))
    caption = f"Calibration: small and large radii alike should hold the truth {COVERAGE:.0%} of the time."
    yield figure(line_chart(x, Axis("truth inside the radius"), coverage, goal=COVERAGE, has_dots=True), caption)
    y = kilometre_axis("mean error in km", np.concatenate([line.y for line in errors]))
    caption = "Error against share answered, as --max-radius withholds the answers with the largest radii."
    yield figure(line_chart(Axis("documents answered"), y, errors), caption)


def _coverage_by_radius(radius_km: np.ndarray, error_km: np.ndarray) -> np.ndarray:
    """The median radius of each band of rising radii, and the share of its errors that their radii hold."""
    bands = np.array_split(np.arange(len(radius_km)), np.clip(len(radius_km) // _ANSWERS_A_BAND, 1, _MOST_BANDS))
    return np.array([(np.median(radius_km[band]), (error_km[band] <= radius_km[band]).mean()) for band in bands]).T


def _answers(trial: Trial, tests: Sequence[Document], view: maps.View, is_open: bool) -> str:
    everywhere, answers = np.column_stack(positions(tests)), trial.answers[trial.located, :2]
    truth, unlocated = everywhere[trial.located], everywhere[~trial.located]
    predictions = maps.svg_map("Predictions", {"an answer": maps.dots(view, answers[:, 0], answers[:, 1], "answers")})
    layers = {
        "an error": maps.lines(view, truth, answers),
        "the truth": maps.dots(view, truth[:, 0], truth[:, 1], "examples"),
    }
    if len(unlocated):
        layers["the truth of an unlocated document"] = maps.dots(view, unlocated[:, 0], unlocated[:, 1], "unlocated")
    misses = maps.svg_map("Errors", layers)
    figures = side_by_side(figure(predictions, "Predictions."), figure(misses, "Errors: from the truth to the answer."))
    header = ["document", "error km", "radius km", "truth", "answer", "deciding words", "most similar example"]
    rows = [_miss(trial, row, tests[row]) for row in trial.worst_misses().tolist()]
    shown = int((~trial.located[trial.worst_misses()]).sum())
    title = f"Worst misses, with {shown:,} of the {len(unlocated):,} unlocated" if shown else "Worst misses"
    worst = table(Table(title, header, rows), "words")
    return f"<details{' open' * is_open}>{tag('summary', trial.name)}{figures}{worst}</details>"


def _miss(trial: Trial, row: int, document: Document) -> list[str]:
    (lat, lon, radius_km), why = trial.answers[row], trial.explanations.get(row, {})
    reasons = sorted([*why.get("places", ()), *why.get("words", ())], key=lambda reason: -reason.get("weight", 0))
    return [
        f"{document.label} ({document.id})",
        f"{trial.error_km[row]:,.1f}",
        f"{radius_km:,.1f}" if np.isfinite(radius_km) else "-",
        _whereabouts(document.lat, document.lon),
        _whereabouts(lat, lon) if np.isfinite(lat) else "unlocated",
        ", ".join(list(dict.fromkeys(reason["text"] for reason in reasons))[:_REASONS_SHOWN]),
        "".join(example["title"] for example in why.get("similar", ())[:1]),
    ]


def _whereabouts(lat: float, lon: float) -> str:
    naming = built_in().name(unit_vectors(np.array([lat]), np.array([lon])), np.zeros(1))
    names = naming.place, naming.region, naming.country
    return f"{', '.join(name for (name,) in names if name)} ({lat:.2f}, {lon:.2f})".strip()
