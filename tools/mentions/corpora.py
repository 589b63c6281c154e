"""Folders of annotated texts in, documents with marked names out, also as people would type them less carefully."""

import gzip
import re
import zlib
from collections.abc import Iterator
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


def restyled(documents: list[Document], rng: np.random.Generator) -> Iterator[Document]:
    """Short pieces of the documents: as they are, in small letters, in capitals, as headlines and with hashtags."""
    for document in documents:
        share = 3 if document.corpus in NEWS else 1 if document.language == language_number("en") else 0.25
        for _ in range(rng.poisson(share * (len(document.text) / 600 + len(document.marks) / 6))):
            piece = _piece(document, rng)
            style = (str, str, str.lower, str.lower, str.upper, as_headline, _with_small_places)[rng.integers(7)]
            text = style(piece) if style is _with_small_places else style(piece.text)
            if len(text) == len(piece.text):
                yield piece._replace(text=text, original=False)


def _piece(document: Document, rng: np.random.Generator) -> Document:
    """Some words around a mark or anywhere. It cuts no mark, and stays within a sentence more often than not."""
    text, marks = document.text, document.marks
    around = marks[rng.integers(len(marks))] if marks and rng.random() < 0.6 else None
    start, end = (around.start, around.end) if around else (int(rng.integers(len(text))),) * 2
    reach = rng.choice([0, 12, 40, 100], 2, p=[0.15, 0.2, 0.35, 0.3])
    opening = text.rfind(". ", 0, start) + 1
    start = max(text.rfind(" ", 0, max(start - reach[0], 0)), opening if rng.random() < 0.8 else 0)
    closing = text.find(" ", end + reach[1])
    end = len(text) if closing < 0 else closing
    inside = [mark for mark in marks if mark.end > start and mark.start < end]
    start, end = min([start, *(mark.start for mark in inside)]), max([end, *(mark.end for mark in inside)])
    moved = [mark._replace(start=mark.start - start, end=mark.end - start) for mark in inside]
    piece = re.sub(r"\w", lambda letter: letter[0].upper(), text[start:end], count=1)
    return document._replace(text=piece if len(piece) == end - start else text[start:end], marks=moved)


def as_headline(text: str) -> str:
    return re.sub(r"(?<![\w'’])\w", lambda letter: letter[0].upper(), text)


def _with_small_places(document: Document) -> str:
    """Places in small letters in a text that has capitals, and as hashtags where there is room."""
    text = document.text
    for start, end, *_ in (mark for mark in document.marks if mark.type == PLACE):
        before = text[: start - 1] + "#" if start % 2 and text[start - 1] == " " else text[:start]
        text = before + (text[start:end] if start % 4 == 1 else text[start:end].lower()) + text[end:]
    return text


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
