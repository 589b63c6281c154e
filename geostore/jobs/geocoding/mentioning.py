"""Claimed documents in, their mentions out as rows to store.

Where a collection's other documents lie helps to decide between namesakes. That is counted once, in a survey which all
workers share, so a document gets the same mentions whichever others are in its batch.
"""

import logging
from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from geostore.errors import InputError
from geostore.gazetteer.version import gazetteer_version
from geostore.methods.model import Model
from geostore.store.mentions import surveys, writing
from geostore.store.mentions.surveys import Survey
from geostore.store.mentions.writing import Basis, Place
from geostore.store.queue.claims import Claimed
from geostore.store.server.database import Connection

if TYPE_CHECKING:
    from geostore.mentions.listing import Mentions

_log = logging.getLogger(__name__)


class FoundMentions:
    """Those of one batch."""

    def __init__(self, basis: Basis, model: Model, survey: Survey) -> None:
        self.basis, self._model, self._others = basis, model, _counts(model, survey)
        self._parts: list[dict[str, list[Any]]] = []  # columns of `writing.SPAN_TYPES`
        self._places: dict[int, Place] = {}

    def find(self, documents: Sequence[Claimed]) -> None:
        titles = [document.text[: document.title_length] for document in documents]
        texts = [each.text[each.title_length + 1 :] if each.title_length else each.text for each in documents]
        within = [document.confinement for document in documents]
        try:
            found = self._model.mentions(texts, within, titles, self._others)
        except InputError:  # An area that is unknown says nothing about the places in the text.
            known = {area: area for area in set(within) if self._is_known(area)}
            found = self._model.mentions(texts, list(map(known.get, within)), titles, self._others)
        keys = np.array([document.key for document in documents])[found.id].tolist()
        columns = {
            "key": keys,
            "place_id": self._place_ids(found, keys),
            "confidence": np.where(np.isnan(found.confidence), None, found.confidence).tolist(),  # type: ignore[call-overload]
            "collection_id": [self.basis.collection_id] * len(keys),
            "number": (np.arange(len(keys)) - np.searchsorted(found.id, found.id)).tolist(),
            "start": found.start.tolist(),
            "end": found.end.tolist(),
        }
        self._parts.append(columns | {"field": found.field, "form": found.form, "text": found.text})

    def store(self, connection: Connection, keys: set[int]) -> None:
        """The mentions of these documents only. The others have been edited or removed meanwhile."""
        spans: list[tuple] = []
        used: set[Any] = set()
        for part in self._parts:
            is_kept = list(map(keys.__contains__, part["key"]))
            spans += compress(zip(*map(part.__getitem__, writing.SPAN_TYPES), strict=True), is_kept)
            used.update(compress(part["place_id"], is_kept))
        writing.replace(connection, self.basis, keys, {id: self._places[id] for id in used - {None}}, spans)

    def _place_ids(self, found: "Mentions", keys: list[int]) -> list[int | None]:
        """Coordinates are a place of their document's own, so that they are erased with it."""
        columns = (getattr(found, field) for field in Place._fields)
        places = zip(*(np.nan_to_num(c).tolist() if isinstance(c, np.ndarray) else c for c in columns), strict=True)
        owners = [key if form == "coordinates" else None for key, form in zip(keys, found.form, strict=True)]
        owned = list(zip(owners, places, strict=True))
        ids = {each: writing.digest(each) for each in set(owned)}
        self._places |= {id: Place(*place) for (_, place), id in ids.items()}
        is_placed = np.isfinite(found.lat).tolist()
        return [ids[each] if has_point else None for each, has_point in zip(owned, is_placed, strict=True)]

    def _is_known(self, area: str | None) -> bool:
        try:
            self._model.mentions([""], [area], others=self._others)
        except InputError:
            return False
        return True


def current_survey(connection: Connection, collection_id: int, model: Model, gazetteer: int) -> Survey:
    """It is taken again when the collection's places have changed, or its size may have doubled."""
    survey = _usable_survey(connection, collection_id)
    if survey and survey.gazetteer == gazetteer and not surveys.is_outgrown(connection, survey):
        return survey
    texts, good_until_key = surveys.sample(connection, collection_id)
    try:
        counts = model.count_areas(texts)
    except Exception:  # The document at fault is set aside in its turn, and must not hold up the others.
        _log.exception("The survey of collection %s failed", collection_id)
        counts = np.zeros(0)
    found = np.flatnonzero(counts).tolist(), counts[counts != 0].round(6).tolist()
    survey = Survey(writing.digest(found), gazetteer_version(), gazetteer, good_until_key, *found)
    surveys.write(connection, collection_id, survey)
    return survey


def of_texts(
    connection: Connection, collection_id: int | None, model: Model, texts: Sequence[str], within: str | None
) -> list[list[dict[str, Any]]]:
    """Each text's mentions as JSON values, as they would be if it were stored in the collection."""
    survey = _usable_survey(connection, collection_id) if collection_id else None
    by_text: list[list[dict[str, Any]]] = [[] for _ in texts]
    for mention in model.mentions(texts, [within] * len(texts), others=_counts(model, survey)).records():
        by_text[mention["id"]].append(mention)
    return by_text


def _usable_survey(connection: Connection, collection_id: int) -> Survey | None:
    survey = surveys.read(connection, collection_id)
    return survey if survey and survey.areas_version == gazetteer_version() else None


def _counts(model: Model, survey: Survey | None) -> np.ndarray:
    counts = np.zeros(model.gazetteer.area_count)
    if survey:
        counts[survey.areas] = survey.counts
    return counts
