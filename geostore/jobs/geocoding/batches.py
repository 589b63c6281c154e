"""Answers one batch of queued documents."""

import logging
import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from geostore.grids.healpix import finest_cells
from geostore.jobs.geocoding.active_model import ActiveModel, active_model
from geostore.jobs.geocoding.mentioning import FoundMentions, current_survey
from geostore.jobs.geocoding.outcomes import Outcomes, record
from geostore.methods.model import Model
from geostore.store.mentions import upkeep
from geostore.store.mentions.writing import Basis
from geostore.store.models.versions import OutdatedModel
from geostore.store.queue import claims
from geostore.store.queue.answers import Answer, Answerer
from geostore.store.queue.claims import Claimed
from geostore.store.server.database import Connection

_REAL = 700  # PostgreSQL's number for the type
_ELEMENT = np.dtype([("size", ">i4"), ("value", ">f4")])

_log = logging.getLogger(__name__)


def geocode_next_batch(connection: Connection, lease: int) -> bool:
    """Returns whether there was a batch. A collection whose model does not load keeps no other waiting."""
    trouble = None
    for lane in claims.open_lanes(connection):
        try:
            gazetteer = upkeep.gazetteer_stamp(connection, lane.collection_id)  # first, so that the model is no older
            active = active_model(connection, lane.collection_id)
            mentions = (
                None if gazetteer is None else _no_mentions_yet(connection, lane.collection_id, active, gazetteer)
            )
        except OutdatedModel:
            continue
        except Exception as error:
            trouble = error
            continue
        if batch := claims.claim(connection, lane, lease):
            outcomes = Outcomes(
                Answerer(lane.collection_id, active.model_id, active.places_version), [], [], {}, mentions
            )
            by_radius = defaultdict(list)
            for document in batch:
                by_radius[document.max_radius_km].append(document)
            for documents in by_radius.values():
                _answer(active, documents, outcomes)
            record(connection, outcomes, lease)
            return True
    if trouble:
        raise trouble
    return False


def _no_mentions_yet(connection: Connection, collection_id: int, active: ActiveModel, gazetteer: int) -> FoundMentions:
    survey = current_survey(connection, collection_id, active.model, gazetteer)
    return FoundMentions(Basis(collection_id, active.model_id, gazetteer, survey.digest), active.model, survey)


def _answer(active: ActiveModel, documents: Sequence[Claimed], outcomes: Outcomes) -> None:
    """If the engine raises an error, halve the batch until the documents at fault are alone."""
    try:
        to_locate = [document for document in documents if not document.mentions_only]
        answers = _answers(active.model, to_locate) if to_locate else []
        if outcomes.mentions:
            outcomes.mentions.find(documents)
        outcomes.answers.extend(answers)
        outcomes.keys.extend([document.key for document in documents])
    except Exception as error:
        if len(documents) == 1:
            _log.exception("Document %s failed", documents[0].key)
            outcomes.errors[documents[0].key] = f"{type(error).__name__}: {error}"
        else:
            _answer(active, documents[: len(documents) // 2], outcomes)
            _answer(active, documents[len(documents) // 2 :], outcomes)


def _answers(model: Model, documents: Sequence[Claimed]) -> list[Answer]:
    keys, texts, own_areas, areas, radii, *_ = zip(*documents, strict=True)
    within = None
    if any(own_areas) or any(areas):
        within = [document.confinement for document in documents]
    answers = model.locate(list(texts), max_radius_km=radii[0], within=within)
    located = ~np.isnan(answers.lat)
    cells = np.full(len(keys), None)
    cells[located] = finest_cells(answers.lat[located], answers.lon[located])
    columns: dict[str, Iterable[Any]] = {
        "key": keys,
        "source": ["predicted" if is_located else "unlocated" for is_located in located.tolist()],
        "cell": cells.tolist(),
        **{name: _nullable(getattr(answers, name)) for name in ("lat", "lon", "radius_km", "confidence")},
        **{name: getattr(answers, name) for name in ("place", "county", "region", "country", "note")},
        "alternatives": _real_arrays(answers.alternatives),
        "max_radius_km": radii,
        "within": areas,
    }
    return list(map(Answer._make, zip(*map(columns.__getitem__, Answer._fields), strict=True)))


def _nullable(numbers: np.ndarray) -> list[float | None]:
    objects = numbers.astype(object)
    objects[~np.isfinite(numbers)] = None
    return objects.tolist()


def _real_arrays(alternatives: np.ndarray) -> list[bytes | None]:
    """Each document's alternatives in the binary form of real[][], without the padding."""
    _, most, width = alternatives.shape
    elements = np.empty(alternatives.shape, _ELEMENT)
    elements["size"], elements["value"] = 4, alternatives
    data, step = elements.tobytes(), width * _ELEMENT.itemsize
    headers = [struct.pack(">7i", 2, 0, _REAL, count, 1, width, 1) for count in range(most + 1)]
    counts = (~np.isnan(alternatives[:, :, 0])).sum(axis=1).tolist()
    return [
        headers[count] + data[start : start + count * step] if count else None
        for start, count in zip(range(0, len(data), most * step), counts, strict=True)
    ]
