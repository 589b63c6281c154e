"""The default and every published method on the same corpora, each through `geostore evaluate` in its own process.

python -m benchmarks.methods CORPORA [--corpus NAME]... [--only RUN]... [--keep FOLDER]

With --keep, finished runs stay in the folder and are not repeated. With --only, no tables are printed.
"""

import argparse
import csv
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.baseline import ThesisBaseline
from benchmarks.commands import run_command
from benchmarks.corpora import corpus_path, errors_km, read_corpus
from benchmarks.tables import print_table
from geostore.evaluation.metrics import error_figures, paired_figures
from geostore.methods.presets import PRESETS

CORPORA = ("wikipedia_en", "wikipedia_de", "nasa_landslides")
BASELINE = "baseline"
RUNS = {
    "ranked": "--method ranked",
    "svm": "--method svm",
    **{preset: f"--preset {preset}" for preset in PRESETS},
    "htm-similar,centre": "--preset htm-similar --set point=centre",
    "thesis,no-places": "--preset thesis --experiment no-places",
}
# Median and mean km on each work's own English Wikipedia corpus.
PUBLISHED = {
    "thesis": "8.3 / 86.6",
    "thesis-tfidf": "8.9 / 82.5",
    "thesis-logistic": "15.6 / 138.5",
    "thesis,no-places": "28.0 / 448.9",
    "htm-characters": "26.2 / 278.6",
    "htm-tokens": "44.1 / 402.2",
    "htm-similar": "22 / 265",
    "flat-kl": "11.8 / 221",
    "kdtree-kl": "11.0 / 181",
    "kdtree-logistic": "15.3 / 169",
}
ORDERINGS = {
    "SVM over logistic regression": ("thesis", "thesis-logistic"),
    "characters over tokens": ("htm-characters", "htm-tokens"),
    "similar examples over cell centre": ("htm-similar", "htm-similar,centre"),
    "with place names over without": ("thesis", "thesis,no-places"),
}


def run_evaluate(folder: Path, corpus: str, options: str) -> dict:
    train, test = (corpus_path(folder, corpus, part) for part in ("train", "dev"))
    with tempfile.TemporaryDirectory() as scratch:
        errors = Path(scratch, "errors.csv")
        arguments = ["evaluate", "--train", train, "--test", test, "--json", "--save-errors", errors, *options.split()]
        run = run_command(*arguments)
        figures = json.loads(run.output)["methods"][0] | {"peak_gb": run.peak_mb / 1000}
        with errors.open(newline="", encoding="utf-8-sig") as lines:
            return figures | {"errors": [float(row["error_km"]) for row in csv.DictReader(lines)]}


def run_baseline(folder: Path, corpus: str) -> dict:
    train, test = (read_corpus(folder, corpus, part) for part in ("train", "dev"))
    started = time.process_time()
    baseline = ThesisBaseline().fit(train.texts, train.lat, train.lon)
    trained = time.process_time()
    answers = baseline.predict(test.texts)
    cost = {"training_s": trained - started, "documents_per_s": len(test.texts) / (time.process_time() - trained)}
    return error_figures(errors_km(test, *answers), np.arange(len(test.texts))) | cost


def result(folder: Path, corpus: str, run: str, kept: Path) -> dict:
    path = kept / f"{corpus} {run}.json"
    if not path.exists():
        found = run_baseline(folder, corpus) if run == BASELINE else run_evaluate(folder, corpus, RUNS[run])
        path.write_text(json.dumps(found))
    return json.loads(path.read_text())


def ordering(results: dict, better: str, worse: str) -> str:
    """For the median and the mean: whether the 95% interval of the paired difference bears the ordering out."""
    errors = [np.array(results[run]["errors"]) for run in (worse, better)]
    figures = paired_figures(*errors, np.arange(len(errors[0])))
    intervals = figures["median_interval_km"], figures["mean_interval_km"]
    return " / ".join("holds" if low > 0 else "reversed" if high < 0 else "unclear" for low, high in intervals)


def print_tables(results: dict[str, dict]) -> None:
    def errors(run: str) -> list[str]:
        return [f"{own[run]['median_km']:,.1f} / {own[run]['mean_km']:,.0f}" for own in results.values()]

    rows = ([f"`{run}`", *errors(run), PUBLISHED.get(run, "")] for run in [*RUNS, BASELINE])
    print_table(["median / mean km", *results, "published"], rows)
    rows = ([name, *(ordering(own, *runs) for own in results.values())] for name, runs in ORDERINGS.items())
    print_table(["ordering, by median / mean", *results], rows)

    corpus, own = next(iter(results.items()))
    rows = (
        [
            f"`{run}`",
            f"{found['training_s']:.1f}",
            f"{found['training_s'] / own[BASELINE]['training_s']:.2f}",
            f"{found['documents_per_s']:,.0f}",
            f"{found['documents_per_s'] / own[BASELINE]['documents_per_s']:.2f}",
            *((f"{found['peak_gb']:.1f}", f"{found['stored_mb']:,.0f}") if run != BASELINE else ("", "")),
        ]
        for run, found in own.items()
        if "," not in run
    )
    print_table([corpus, "training s", "x baseline", "documents/s", "x baseline", "peak GB", "stored MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", action="append")
    parser.add_argument("--only", action="append", choices=[*RUNS, BASELINE])
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept, runs = arguments.keep or Path(scratch), arguments.only or [*RUNS, BASELINE]
        kept.mkdir(parents=True, exist_ok=True)
        results = {
            corpus: {run: result(arguments.folder, corpus, run, kept) for run in runs}
            for corpus in arguments.corpus or CORPORA
        }
    if not arguments.only:
        print_tables(results)


if __name__ == "__main__":
    main()
