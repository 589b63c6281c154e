"""Local news, posts and small cases with no examples, and what a pack of places changes.

    python -m benchmarks.short_texts DATA [dev|train]

DATA has the folders corpora, mentions (with news_local, posts_town and posts_placeless), gazetteers (with
wikipedia_places.txt.gz and postcodes_*.zip) and cases (with texts.jsonl).
"""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.corpora import errors_km, read_corpus
from benchmarks.tables import BAND_NAMES, coverage_by_band, print_table
from geostore.grids import sphere
from geostore.jobs.packs import gazetteer_with
from geostore.methods.model import Model, starter_model

WITH_A_PACK = ("nasa_landslides", "texas_markers")  # the pack holds the answers to Wikipedia's corpora


def one_town(data: Path, part: str, model: Model) -> None:
    rows = []
    for name in ("news_local", "posts_town"):
        corpus = read_corpus(data / "mentions", name, part)
        answers = model.locate(corpus.texts)
        km, named = errors_km(corpus, answers.lat, answers.lon), np.mean([bool(place) for place in answers.place])
        radius_km, inside = np.nanmedian(answers.radius_km), (km <= answers.radius_km)[np.isfinite(answers.lat)].mean()
        rows.append([name, len(km), f"{np.mean(km <= 161):.1%}", f"{radius_km:,.0f}", f"{inside:.1%}", f"{named:.1%}"])
    print_table(["corpus", "texts", "within 161 km", "median radius, km", "inside it", "has a place name"], rows)


def cases(data: Path) -> None:
    """A case passes with no point where none is wanted, or with a near one whose radius is not much wider."""
    listed = [json.loads(line) for line in (data / "cases/texts.jsonl").read_text("utf-8").splitlines()]
    model = starter_model(gazetteer_with(sorted(data.glob("gazetteers/postcodes_*.zip"))))
    answers = model.locate([case["text"] for case in listed])
    lat, lon, tolerance_km = (np.array([case[key] for case in listed], float) for key in ("lat", "lon", "tolerance_km"))
    is_near = sphere.errors_km(lat, lon, answers.lat, answers.lon) <= tolerance_km
    is_near &= answers.radius_km <= np.maximum(3 * tolerance_km, 100)
    passed = np.where(np.isnan(lat), np.isnan(answers.lat), is_near)
    print_table(["cases", "passed"], [[len(passed), f"{passed.sum()} ({passed.mean():.0%})"]])


def pack(data: Path, part: str, model: Model) -> None:
    rows, placeless = [], []
    models = {
        "built in": model,
        "with the pack": starter_model(gazetteer_with([data / "gazetteers/wikipedia_places.txt.gz"])),
    }
    for label, each in models.items():
        for name in WITH_A_PACK:
            corpus = read_corpus(data / "corpora", name, part)
            answers = each.locate(corpus.texts)
            km = errors_km(corpus, answers.lat, answers.lon)
            rows.append([name, label, f"{np.median(km):.1f}", *coverage_by_band(km, answers.radius_km)])
        answers = each.locate(read_corpus(data / "mentions", "posts_placeless", part).texts)
        placeless.append([label, f"{np.isfinite(answers.lat).mean():.1%}"])
    print_table(["corpus", "gazetteer", "median km", *BAND_NAMES], sorted(rows))
    print_table(["gazetteer", "posts_placeless that get a point"], placeless)


if __name__ == "__main__":
    folder, part = Path(sys.argv[1]) if len(sys.argv) > 1 else sys.exit(__doc__), (*sys.argv[2:], "dev")[0]
    starter = starter_model()
    one_town(folder, part, starter)
    cases(folder)
    pack(folder, part, starter)
