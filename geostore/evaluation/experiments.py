"""Changes to the texts of examples and test documents alike, which show what a method depends on."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from geostore.arrays import Arrays
from geostore.errors import InputError
from geostore.evaluation.documents import Document
from geostore.gazetteer.gazetteer import gazetteer_of
from geostore.mentions.tagging import tag
from geostore.text.phrases import find_phrases, phrases_of
from geostore.text.tokens import Tokens, pack_texts, tokenise, unpack_text

PLAIN = "plain"

Experiment = Callable[[list[str], Sequence[Document], Arrays | None], list[str]]

_QUALIFIER = re.compile(r"\s*\([^()]*\)$|, .*")  # what tells apart titles of one name
_BATCH = 1000
_MAY_BE_PLACE = 0.1


def _without_places(texts: list[str], documents: Sequence[Document], places: Arrays | None) -> list[str]:
    gazetteer = gazetteer_of(places)

    def find(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
        spans = tag(tokens, gazetteer)
        likely = spans.place >= _MAY_BE_PLACE
        return spans.first[likely], spans.last[likely]

    return _without(texts, find)


def _without_titles(texts: list[str], documents: Sequence[Document], places: Arrays | None) -> list[str]:
    titles = [document.title for document in documents if document.title]
    if not titles:
        raise InputError("The experiment no-titles needs documents with titles: name their column with --title.")
    phrases = phrases_of([*titles, *(_QUALIFIER.sub("", title) for title in titles)])
    return _without(texts, lambda tokens: find_phrases(tokens, phrases))


def _with_column(column: str, keeps_text: bool) -> Experiment:
    def add(texts: list[str], documents: Sequence[Document], places: Arrays | None) -> list[str]:
        added = [getattr(document, column) for document in documents]
        if not any(added):
            raise InputError(f"No document has {column}: use a Wikipedia dump whose articles link to each other.")
        return [f"{text}\n{more}" for text, more in zip(texts, added, strict=True)] if keeps_text else added

    return add


EXPERIMENTS: dict[str, Experiment] = {
    PLAIN: lambda texts, documents, places: texts,
    "no-places": _without_places,
    "no-titles": _without_titles,
    "anchors": _with_column("anchors", keeps_text=True),
    "anchors-only": _with_column("anchors", keeps_text=False),
    "contexts": _with_column("anchor_contexts", keeps_text=True),
    "contexts-only": _with_column("anchor_contexts", keeps_text=False),
}


def steps_of(experiment: str) -> list[Experiment]:
    """Several are joined with a plus, and happen in that order."""
    for name in experiment.split("+"):
        if name not in EXPERIMENTS:
            raise InputError(f"There is no experiment {name!r}. Choose from: {', '.join(EXPERIMENTS)}.")
    return [EXPERIMENTS[name] for name in experiment.split("+")]


def texts_for(experiment: str, documents: Sequence[Document], places: Arrays | None = None) -> list[str]:
    texts = [document.full_text for document in documents]
    for step in steps_of(experiment):
        texts = step(texts, documents, places)
    return texts


def _without(texts: list[str], find: Callable[[Tokens], tuple[np.ndarray, np.ndarray]]) -> list[str]:
    """`find` gives the first and last token of each stretch to cut."""
    remains = []
    for batch in (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)):
        tokens = tokenise(batch)
        first, last = find(tokens)
        depth = np.zeros(len(tokens.data) + 1, np.int32)
        np.add.at(depth, tokens.spans[first, 0], 1)
        np.add.at(depth, tokens.spans[last, 1], -1)
        kept, ends = depth.cumsum()[:-1] == 0, pack_texts(batch)[0][:-1]
        for data, own in zip(np.split(tokens.data, ends), np.split(kept, ends), strict=True):
            remains.append(unpack_text(data[own]))
    return remains
