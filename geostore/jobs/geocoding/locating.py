"""Locates texts at once, without storing them."""

import logging
import math
from collections.abc import Sequence
from typing import Any

import psycopg

from geostore.errors import GeostoreError
from geostore.jobs.geocoding import mentioning
from geostore.jobs.geocoding.active_model import active_model
from geostore.store.documents import documents
from geostore.store.models.versions import OutdatedModel
from geostore.store.queue import requests
from geostore.store.server.database import Connection

_log = logging.getLogger(__name__)


def locate(
    connection: Connection,
    texts: Sequence[str],
    collection_id: int | None = None,
    max_radius_km: float | None = None,
    within: str | None = None,
    explain: bool = False,
    mentions: bool = False,
) -> list[dict[str, Any]]:
    """An answer for each text as JSON values, all from one model."""
    active = active_model(connection, collection_id)
    answers = active.model.locate(list(texts), max_radius_km, [within] * len(texts) if within else None)
    numbers = (answers.lat, answers.lon, answers.radius_km, answers.confidence, answers.alternatives)
    words = (answers.place, answers.county, answers.region, answers.country, answers.note)
    located = [
        {
            "lat": None if math.isnan(lat) else lat,
            "lon": None if math.isnan(lon) else lon,
            "radius_km": radius_km if math.isfinite(radius_km) else None,
            "confidence": None if math.isnan(confidence) else confidence,
            "place": place,
            "county": county,
            "region": region,
            "country": country,
            "source": "unlocated" if math.isnan(lat) else "predicted",
            "note": note,
            "alternatives": [{"lat": a, "lon": b, "probability": p} for a, b, p in others if not math.isnan(a)],
            "model_id": active.model_id,
        }
        for lat, lon, radius_km, confidence, others, place, county, region, country, note in zip(
            *(column.tolist() for column in numbers), *words, strict=True
        )
    ]
    if explain:
        for text, answer in zip(texts, located, strict=True):
            answer["explanation"] = _with_labels(connection, active.model.explain(text, within))
    if mentions:
        found = mentioning.of_texts(connection, collection_id, active.model, texts, within)
        for answer, of_text in zip(located, found, strict=True):
            answer["mentions"] = of_text
    return located


def answer_next_request(connection: Connection, lease: int) -> bool:
    """Returns whether there was a request."""
    claimed = requests.claim(connection, lease)
    if claimed is None:
        return False
    request_id, question = claimed
    reply: dict[str, Any]
    try:
        reply = {"answers": locate(connection, **question)}
    except psycopg.OperationalError:
        raise
    except OutdatedModel:
        requests.postpone(connection, request_id, question["collection_id"])
        return False
    except GeostoreError as error:
        reply = {"error": str(error)}
    except Exception as error:
        _log.exception("Locating a text failed")
        reply = {"error": f"The worker could not locate this text ({type(error).__name__}: {error}): see its log."}
    requests.answer(connection, request_id, reply)
    return True


def _with_labels(connection: Connection, explanation: dict[str, Any]) -> dict[str, Any]:
    similar = explanation.get("similar", [])
    labels = documents.labels(connection, [example["key"] for example in similar])
    explanation["similar"] = [
        dict(zip(("id", "title"), labels[example["key"]], strict=True)) | example
        for example in similar
        if example["key"] in labels
    ]
    return explanation
