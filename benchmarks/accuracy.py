"""The engine beside the baseline: error, radius and speed, a learning curve, and each source's worth.

python -m benchmarks.accuracy CORPORA [errors] [speed] [curve] [sources]
"""

import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.baseline import ThesisBaseline
from benchmarks.corpora import Corpus, errors_km, read_corpus
from benchmarks.napkin import NapkinPeer
from benchmarks.tables import print_table, timed
from geostore import Geocoder
from geostore.methods.ranked.source import source_settings

SMALL_DEV = 500  # corpora with fewer dev documents have their radius judged together
CURVE_SIZES = (0, 10, 100, 1000, 10_000)

FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else sys.exit(__doc__)
NAMES = sorted(path.name.split(".")[0] for path in FOLDER.glob("*.train.jsonl.gz"))


@cache
def part(name: str, which: str) -> Corpus:
    return read_corpus(FOLDER, name, which)


@cache
def baseline(name: str) -> ThesisBaseline:
    return ThesisBaseline().fit(*part(name, "train")[1:])


def fit(name: str, examples: int | None = None, **options: object) -> Geocoder:
    train = part(name, "train")
    rows = np.sort(np.random.default_rng(0).permutation(len(train.ids))[:examples])
    return Geocoder(**options).fit([train.texts[row] for row in rows], np.column_stack(train[2:])[rows])


def judge(name: str, geocoder: Geocoder) -> tuple[np.ndarray, np.ndarray]:
    """Each dev document's error and radius."""
    answers = geocoder.locate(part(name, "dev").texts)
    return errors_km(part(name, "dev"), answers.lat, answers.lon), answers.radius_km


def figures(km: np.ndarray) -> str:
    return f"{np.median(km):,.1f} / {km.mean():,.0f}"


def coverage(km: np.ndarray, radius_km: np.ndarray) -> str:
    return f"{np.mean((km <= radius_km)[radius_km > 0]):.1%}"


def geometric_means(ratios: list[tuple[float, float]]) -> str:
    return "{:.2f}x / {:.2f}x".format(*np.exp(np.log(ratios).mean(axis=0)))


def errors() -> None:
    rows, ratios, small = [], [], []
    for name in NAMES:
        dev = part(name, "dev")
        base_km = errors_km(dev, *baseline(name).predict(dev.texts))
        (km, radius_km), svm_km = judge(name, fit(name)), judge(name, fit(name, method="svm"))[0]
        ratios.append((np.median(base_km) / np.median(km), base_km.mean() / km.mean()))
        small += [(km, radius_km)] * (len(km) < SMALL_DEV)
        gain, radius = geometric_means(ratios[-1:]), f"{np.nanmedian(radius_km):,.1f}"
        rows.append([name, figures(base_km), figures(svm_km), figures(km), gain, coverage(km, radius_km), radius])
    rows.append(["geometric mean", "", "", "", geometric_means(ratios), "", ""])
    if small:
        rows.append(["small corpora, pooled", "", "", "", "", coverage(*np.hstack(small)), ""])
    print_table(
        ["median / mean km", "baseline", "svm", "ranked", "ranked's gain", "inside radius", "median radius"], rows
    )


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
        sizes = [size for size in CURVE_SIZES if size < len(part(name, "train").ids)]
        judged = [judge(name, fit(name, size)) for size in sizes]
        cells = [f"{figures(km)} ({coverage(km, radius_km)})" for km, radius_km in judged]
        rows.append([name, *cells, *[""] * (len(CURVE_SIZES) - len(cells))])
    print_table(["examples", *map("{:,}".format, CURVE_SIZES)], rows)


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
    for section in (errors, speed, curve, sources):
        if section.__name__ in (sys.argv[2:] or [section.__name__]):
            section()
