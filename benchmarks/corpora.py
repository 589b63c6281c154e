"""Reads a corpus, whose parts are NAME.train.jsonl.gz and NAME.dev.jsonl.gz with id, title, text, lat and lon."""

import gzip
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geostore.grids import sphere


class Corpus(NamedTuple):
    ids: list[str]
    texts: list[str]  # a title, where there is one, is the first line
    lat: np.ndarray
    lon: np.ndarray


def corpus_path(folder: Path, name: str, part: str) -> Path:
    return Path(folder) / f"{name}.{part}.jsonl.gz"


def corpus_names(folder: Path) -> list[str]:
    return sorted(path.name.split(".")[0] for path in Path(folder).glob("*.train.jsonl.gz"))


def read_rows(folder: Path, name: str, part: str) -> list[dict]:
    with gzip.open(corpus_path(folder, name, part), "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_corpus(folder: Path, name: str, part: str) -> Corpus:
    rows = read_rows(folder, name, part)
    return Corpus(
        [row["id"] for row in rows],
        [f"{row['title']}\n{row['text']}" if row.get("title") else row["text"] for row in rows],
        np.array([row.get("lat") for row in rows], float),
        np.array([row.get("lon") for row in rows], float),
    )


def errors_km(truth: Corpus, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    return sphere.errors_km(truth.lat, truth.lon, lat, lon)
