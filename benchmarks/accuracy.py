"""The engine on the dev files: with no examples and with few, its speed beside the baseline, and each source's worth.

python -m benchmarks.accuracy CORPORA [no_examples] [speed] [curve] [sources]
"""

import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.baseline import ThesisBaseline
from benchmarks.corpora import Corpus, corpus_names, errors_km, read_corpus
from benchmarks.napkin import NapkinPeer
from benchmarks.tables import BAND_NAMES, coverage_by_band, print_table, timed
from geostore import Geocoder
from geostore.methods.ranked.source import source_settings

CURVE_SIZES, SEEDS = (0, 1, 3, 10, 30, 300), 5

FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else sys.exit(__doc__)
NAMES = corpus_names(FOLDER)


@cache
def part(name: str, which: str) -> Corpus:
    return read_corpus(FOLDER, name, which)


@cache
def baseline(name: str) -> ThesisBaseline:
    return ThesisBaseline().fit(*part(name, "train")[1:])


def fit(name: str, examples: int | None = None, seed: int = 0, **options: object) -> Geocoder:
    train = part(name, "train")
    rows = np.sort(np.random.default_rng(seed).permutation(len(train.ids))[:examples])
    return Geocoder(**options).fit([train.texts[row] for row in rows], np.column_stack(train[2:])[rows])


def judge(name: str, geocoder: Geocoder) -> tuple[np.ndarray, np.ndarray]:
    """Each dev document's error and radius."""
    answers = geocoder.locate(part(name, "dev").texts)
    return errors_km(part(name, "dev"), answers.lat, answers.lon), answers.radius_km


def figures(km: np.ndarray) -> str:
    return f"{np.median(km):,.1f} / {km.mean():,.0f}"


def geometric_means(ratios: list[tuple[float, float]]) -> str:
    return "{:.2f}x / {:.2f}x".format(*np.exp(np.log(ratios).mean(axis=0)))


def no_examples() -> None:
    rows, pooled = [], []
    for name in NAMES:
        km, radius_km = judge(name, fit(name, 0))
        rows.append([name, figures(km), f"{np.isnan(radius_km).mean():.0%}", *coverage_by_band(km, radius_km)])
        pooled.append((km, radius_km))
    rows.append(["all", "", "", *coverage_by_band(*np.hstack(pooled))])
    print_table(["no examples", "median / mean km", "unlocated", *BAND_NAMES], rows)


def rate(predict: Callable[[list[str]], object], texts: list[str]) -> float:
    """Documents a second, the best of five passes."""
    return len(texts) / min(timed(predict, texts)[0] for _ in range(5))


def speed() -> None:
    rows = []
    for name in (name for name in NAMES if name.startswith("wikipedia")):
        texts, ranked = part(name, "dev").texts, fit(name)
        with threadpool_limits(1):
            base = rate(baseline(name).predict, texts)
        rates = {
            "baseline": base,
            "napkinXC, all cores": rate(NapkinPeer().fit(*part(name, "train")[1:]).predict, texts),
            "svm": rate(fit(name, method="svm").predict, texts),
            "ranked": rate(ranked.predict, texts),
            "ranked, all cores": rate(ranked.set_params(n_jobs=-1).predict, texts),
        }
        rows += [[name, system, f"{found:,.0f}", f"{found / base:.2f}x"] for system, found in rates.items()]
    print_table(["corpus", "system", "documents a second", "against the baseline"], rows)


def curve() -> None:
    rows = []
    for name in NAMES:
        medians = [
            [np.median(judge(name, fit(name, size, seed))[0]) for seed in range(SEEDS if size else 1)]
            for size in CURVE_SIZES
        ]
        rows.append([name, *(f"{np.median(own):,.1f}" for own in medians)])
    print_table(["median km, by examples", *map("{:,}".format, CURVE_SIZES)], rows)


def sources() -> None:
    whole, rows = {name: judge(name, fit(name))[0] for name in NAMES}, []
    for source in source_settings():
        without = {name: judge(name, fit(name, settings={"without": [source]}))[0] for name in NAMES}
        ratios = [
            (np.median(km) / np.median(whole[name]), km.mean() / whole[name].mean()) for name, km in without.items()
        ]
        rows.append([source, geometric_means(ratios)])
    print_table(["left out", "median / mean error grows by"], rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for section in (no_examples, speed, curve, sources):
        if section.__name__ in (sys.argv[2:] or [section.__name__]):
            section()
