"""Error and radius by five-fold cross-validation over each corpus's train and dev files together.

    python -m benchmarks.cross_validation CORPORA ANSWERS [SYSTEM[=LABEL]...]

The systems are ranked, svm and baseline. Each one's answers are kept in the folder ANSWERS, and the tables compare all
that are there. To add an earlier version, run this with that version on the path and a label: ranked=released.
"""

import sys
import warnings
import zlib
from pathlib import Path

import numpy as np

from benchmarks.baseline import ThesisBaseline
from benchmarks.corpora import Corpus, corpus_names, errors_km, read_corpus, read_rows
from benchmarks.tables import BAND_NAMES, coverage_by_band, print_table
from geostore import Geocoder

FOLDS, RESAMPLES = 5, 400
PARTS = ("train", "dev")


def whole_corpus(folder: Path, name: str) -> tuple[Corpus, np.ndarray]:
    """The documents and their folds. Those of one group, or with one text, share a fold."""
    train, dev = (read_corpus(folder, name, part) for part in PARTS)
    corpus = Corpus(train.ids + dev.ids, train.texts + dev.texts, *map(np.append, train[2:], dev[2:]))
    groups = [row.get("group") for part in PARTS for row in read_rows(folder, name, part)]
    kin = [str(group or text) for group, text in zip(groups, corpus.texts, strict=True)]
    return corpus, np.array([zlib.crc32(each.encode()) % FOLDS for each in kin])


def cross_validate(system: str, corpus: Corpus, folds: np.ndarray) -> np.ndarray:
    """Each document's error and radius."""
    texts, answers = np.array(corpus.texts, object), np.full((3, len(folds)), np.nan)
    for tested in (folds == fold for fold in range(FOLDS)):
        learnt, lat, lon = texts[~tested].tolist(), corpus.lat[~tested], corpus.lon[~tested]
        if system == "baseline":
            answers[:2, tested] = ThesisBaseline().fit(learnt, lat, lon).predict(texts[tested].tolist())
        else:
            answers[:, tested] = Geocoder(system).fit(learnt, np.column_stack([lat, lon])).locate(texts[tested])[:3]
    return np.array([errors_km(corpus, *answers[:2]), answers[2]])


def averages(error_km: np.ndarray) -> np.ndarray:
    """The median and the mean, then those of each resample. Every system meets the same resamples."""
    rng = np.random.default_rng(0)
    samples = [error_km, *(rng.choice(error_km, len(error_km)) for _ in range(RESAMPLES))]
    return np.array([(np.median(sample), sample.mean()) for sample in samples])


def with_interval(values: np.ndarray, form: str) -> str:
    low, high = np.quantile(values[1:], (0.025, 0.975))
    return f"{values[0]:{form}} ({low:{form}} to {high:{form}})"


def report(answers: dict[str, dict[str, np.ndarray]]) -> None:
    found = {label: {name: averages(km[0]) for name, km in own.items()} for label, own in answers.items()}
    ours = found.pop("ranked")
    rows = [
        [
            name,
            f"{answers['ranked'][name].shape[1]:,}",
            with_interval(own[:, 0], ",.1f"),
            with_interval(own[:, 1], ",.0f"),
        ]
        + ["{:,.1f} / {:,.0f}".format(*other[name][0]) for other in found.values()]
        for name, own in ours.items()
    ]
    print_table(["corpus", "documents", "median km", "mean km", *found], rows)
    gains = {
        label: np.exp(np.mean([np.log(own[name] / ours[name]) for name in ours], axis=0))
        for label, own in found.items()
    }
    rows = [
        [label, with_interval(gain[:, 0], ".2f"), with_interval(gain[:, 1], ".2f")] for label, gain in gains.items()
    ]
    print_table(["geometric mean over the corpora", "times the median error", "times the mean error"], rows)
    pooled = {"all": np.hstack(list(answers["ranked"].values()))}
    rows = [[name, *coverage_by_band(*km)] for name, km in (answers["ranked"] | pooled).items()]
    print_table(["inside the radius", *BAND_NAMES], rows)


def main(folder: Path, kept: Path, systems: list[str]) -> None:
    kept.mkdir(exist_ok=True)
    for system, _, label in (each.partition("=") for each in systems):
        answers = {name: cross_validate(system, *whole_corpus(folder, name)) for name in corpus_names(folder)}
        np.savez(kept / f"{label or system}.npz", **answers)
    if (kept / "ranked.npz").exists():
        report({path.stem: dict(np.load(path)) for path in sorted(kept.glob("*.npz"))})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]) if len(sys.argv) > 2 else sys.exit(__doc__)
