"""How well and how fast `Geocoder.mentions` finds the places in texts, with no examples and the built-in gazetteer.

    python -m benchmarks.mentions CORPORA [PEER_PYTHON]

The folders `mentions/` and `names/` lie beside CORPORA. PEER_PYTHON is a Python that can run `bert_peer.py`.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.corpora import read_rows
from benchmarks.mention_scores import Scores, score
from benchmarks.tables import print_table, timed
from geostore import Geocoder

NEWS = ("lgl", "geowebnews")
LANGUAGES = (
    *("germeval14", "ancora", "winer-fr", "uner-pt-bosque", "factrueval", "kpwr"),
    *("turku", "nerkor", "turkish-wiki", "aqmar", "uner-zh-gsd", "gsd-ja"),
)
PEER_TAKES_EVERY = 8  # of the articles, so that it needs less than a minute
FEWEST_IN_A_TENTH = 100


def scored(rows: list[dict], marks: list[list[dict]] | None = None, adjectives: bool = True) -> Scores:
    found = Geocoder().mentions([row["text"] for row in rows]).records()
    kept = (mention for mention in found if adjectives or mention["form"] != "adjective")
    return score(marks or [row["toponyms"] for row in rows], kept)


def accuracy(folder: Path) -> None:
    parts = {name: read_rows(folder, name, "dev") for name in (*NEWS, "geocorpora")}
    scores = {name: scored(rows) for name, rows in ({"news": parts["lgl"] + parts["geowebnews"]} | parts).items()}
    scores["geocorpora, without adjectives, which it seldom marks"] = scored(parts["geocorpora"], adjectives=False)
    header = ["corpus", "recognition F1", "right, of those found", "end-to-end F1"]
    print_table(header, ([name, *(f"{figure:.3f}" for figure in each[:3])] for name, each in scores.items()))
    rows = []
    for name in ("news", "geocorpora"):
        confidence, right = np.array([(m["confidence"], ok) for m, ok in scores[name].judged if m["lat"] is not None]).T
        tenths = np.minimum(confidence * 10, 9).astype(int)
        for tenth in np.flatnonzero(np.bincount(tenths) >= FEWEST_IN_A_TENTH):
            inside = tenths == tenth
            rows.append([name, inside.sum(), f"{confidence[inside].mean():.1%}", f"{right[inside].mean():.1%}"])
    print_table(["corpus", "mentions in a tenth", "mean confidence", "right"], rows)


def languages(folder: Path) -> None:
    scores = {}
    for name in LANGUAGES:
        rows = read_rows(folder, name, "dev")
        places = [[entity for entity in row["entities"] if entity["type"] == "place"] for row in rows]
        scores[name] = scored(rows, places, adjectives=False).recognition
    scores["mean"] = np.mean(list(scores.values()))
    print_table(["corpus", "F1 of places, without adjectives"], ([name, f"{f1:.3f}"] for name, f1 in scores.items()))


def speed(folder: Path, peer_python: str | None) -> None:
    articles = [row for name in NEWS for row in read_rows(folder, name, "dev")]
    texts, rates = [row["text"] for row in articles], {}
    for label, jobs in (("geostore, one core", 1), ("geostore, all cores", -1)):
        rates[label] = len(texts) / np.median([timed(Geocoder(n_jobs=jobs).mentions, texts)[0] for _ in range(15)])
    if peer_python:
        sample, script = texts[::PEER_TAKES_EVERY], Path(__file__).with_name("bert_peer.py")
        all_cores = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
        answer = subprocess.check_output(
            [peer_python, "-P", script], input=json.dumps(sample), text=True, env=all_cores
        )
        share = sum(map(len, sample)) / sum(map(len, texts))
        rates["BERT, all cores"] = share * len(texts) / json.loads(answer)["seconds"]
    peer = rates.get("BERT, all cores")
    rows = ([label, f"{rate:,.1f}", f"{rate / peer:,.0f}x" if peer else ""] for label, rate in rates.items())
    print_table(["", "articles a second", "against the peer"], rows)


if __name__ == "__main__":
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    data = Path(sys.argv[1]).resolve().parent
    accuracy(data / "mentions")
    languages(data / "names")
    speed(data / "mentions", sys.argv[2] if len(sys.argv) == 3 else None)
