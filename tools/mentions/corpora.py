"""Folders of annotated texts in, documents with marked names out."""

import gzip
import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlparse

import numpy as np
import orjson

from geostore.mentions.tagging.lexicon import LANGUAGES
from geostore.text.positions import code_points_before
from geostore.text.tokens import Tokens, tokenise

FOLDS = 6
NEWS = ("lgl", "geowebnews")
LOCATED = (*NEWS, "wotr")  # geocorpora states no licence, so nothing is learnt from it
UNMARKED, PLACE, PERSON, ORGANISATION, OTHER = range(5)

_TYPES = {"place": PLACE, "person": PERSON, "organisation": ORGANISATION, "other": OTHER}
_LANGUAGE_NUMBERS = {code: number for number, codes in enumerate(LANGUAGES) for code in codes.split()}
_MOST_CHARACTERS = 1_500_000  # of one corpus, so that no language outweighs the rest


class Mark(NamedTuple):
    start: int
    end: int
    type: int
    lat: float = np.nan
    lon: float = np.nan
    geonames_id: int = 0


class Document(NamedTuple):
    text: str
    marks: list[Mark]
    corpus: str
    language: int
    fold: int
    original: bool = True  # not a restyled copy


class Marked(NamedTuple):
    """Documents as one batch of tokens, and their marks as ranges of tokens."""

    documents: list[Document]
    tokens: Tokens
    marks: np.ndarray  # with the fields of Mark, and first and last
    mark_at: np.ndarray  # for each token; -1 picks the last mark, which is UNMARKED

    def column(self, field: str) -> np.ndarray:
        return np.array([getattr(document, field) for document in self.documents])

    def texts_of_tokens(self) -> np.ndarray:
        return np.arange(len(self.documents)).repeat(np.diff(self.tokens.starts))


def read_lines(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return [orjson.loads(line) for line in lines]


def language_number(code: str) -> int:
    return _LANGUAGE_NUMBERS.get(code, 0)


def read_documents(folder: Path) -> list[Document]:
    """The training parts of `names/` and `mentions/`. One newspaper's articles share a fold."""
    documents = []
    for path in [*sorted(folder.glob("names/*.train.*")), *(folder / f"mentions/{n}.train.jsonl.gz" for n in LOCATED)]:
        for row in read_lines(path):
            marks = [Mark(each["start"], each["end"], _TYPES[each["type"]]) for each in row.get("entities", ())]
            marks += map(_toponym, row.get("toponyms", ()))
            group = urlparse(row.get("url") or "").netloc or str(row["id"])
            fold, corpus = zlib.crc32(group.encode()) % FOLDS, path.name.split(".")[0]
            documents.append(Document(row["text"], marks, corpus, language_number(row["lang"]), fold))
    return documents


def _toponym(row: dict) -> Mark:
    position = (np.nan, np.nan) if row["lat"] is None else (row["lat"], row["lon"])
    return Mark(row["start"], row["end"], PLACE, *position, int(row["geonames_id"] or 0))


def balanced(documents: list[Document], rng: np.random.Generator) -> list[Document]:
    sizes: dict[str, int] = {}
    for document in documents:
        sizes[document.corpus] = sizes.get(document.corpus, 0) + len(document.text)
    return [document for document in documents if rng.random() * sizes[document.corpus] < 2 * _MOST_CHARACTERS]


def mark_tokens(documents: list[Document]) -> Marked:
    tokens = tokenise([document.text for document in documents])
    rows = [mark for document in documents for mark in document.marks] + [Mark(0, 0, UNMARKED)]
    fields = [(name, float if name in ("lat", "lon") else np.int64) for name in (*Mark._fields, "first", "last")]
    marks = np.array([(*row, 0, 0) for row in rows], fields)
    offsets = np.cumsum([0] + [len(document.text) for document in documents])
    offsets = offsets.repeat([*(len(document.marks) for document in documents), 1])
    starts, ends = (code_points_before(tokens.data, column) for column in tokens.spans.T)
    marks["first"] = np.searchsorted(ends, marks["start"] + offsets, "right")
    marks["last"] = np.searchsorted(starts, marks["end"] + offsets) - 1
    mark_at = np.full(len(starts), -1)
    for number, (first, last) in enumerate(zip(marks["first"].tolist(), marks["last"].tolist(), strict=True)):
        mark_at[first : last + 1] = number
    return Marked(documents, tokens, marks, mark_at)
