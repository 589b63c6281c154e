"""The model that answers for a collection now, kept loaded in this process."""

from collections import OrderedDict
from dataclasses import dataclass
from threading import Lock

import numpy as np

from geostore import arrays, checked_files
from geostore.gazetteer.gazetteer import built_in
from geostore.jobs import model_cache
from geostore.jobs.gazetteer import gazetteer_arrays
from geostore.jobs.memory import give_back_memory
from geostore.jobs.training.renewal import is_readable, why_unreadable
from geostore.jobs.training.workspace import StoredParts, read_inventory
from geostore.methods.model import CALIBRATION, Model, compile_corpus, starter_model
from geostore.methods.settings import Settings
from geostore.methods.training.corpus import Corpus
from geostore.store import collections
from geostore.store.gazetteer import packs
from geostore.store.models import models
from geostore.store.server.database import Connection, snapshot

_MODELS_KEPT = 8


@dataclass
class ActiveModel:
    model: Model
    model_id: int | None  # None for the starter
    places_version: int
    retired_seen: int  # the collection's count of retired examples when those were last hidden


# For each collection, the model and all that it was loaded from. Those with neither model nor places share the starter.
_loaded: OrderedDict[int | None, tuple[tuple, ActiveModel]] = OrderedDict()
_lock = Lock()


def active_model(connection: Connection, collection_id: int | None) -> ActiveModel:
    """With no collection, the starter. When nothing has changed, this costs one small query.

    Raises `OutdatedModel` while the collection's model has yet to be trained again for this version of geostore.
    """
    uuid, places_version, packs_version, retired = models.answering(connection, collection_id)
    slot = collection_id if uuid or places_version else None
    with _lock:
        if checked_files.any_damaged():
            _loaded.clear()
            built_in.cache_clear()
        if slot not in _loaded or _loaded[slot][0] != (uuid, places_version, packs_version):
            _loaded.pop(slot, None)
            if len(_loaded) == _MODELS_KEPT:
                _loaded.popitem(last=False)
            give_back_memory()
            _loaded[slot] = _load(connection, slot)
        _loaded.move_to_end(slot)
        active = _loaded[slot][1]
        if collection_id and active.model_id and active.retired_seen != retired:
            _hide_retired(connection, collection_id, active.model)
            active.retired_seen = retired
        return active


def compile_parts(connection: Connection, version: models.Version, parts: StoredParts) -> arrays.Arrays:
    """This machine's copy of what `compile_model` gives, apart from the calibration."""
    settings = Settings.from_json(version.settings)
    path = model_cache.derived_file(connection, str(version.uuid))
    return arrays.mapped(path, lambda: compile_corpus(Corpus.read(settings, parts), parts.nodes()))


def _load(connection: Connection, collection_id: int | None) -> tuple[tuple, ActiveModel]:
    with snapshot(connection):
        collection = collections.by_id(connection, collection_id) if collection_id else None
        places_version = collection.places_version if collection else 0
        version = collection and models.by_id(connection, collection.active_model_id)
        gazetteer, layers = gazetteer_arrays(connection, collection), (places_version, packs.version(connection))
        if not (collection and version):
            return (None, *layers), ActiveModel(starter_model(gazetteer), None, places_version, 0)
        if not is_readable(version):
            raise why_unreadable(connection, collection, version)
        parts = StoredParts(connection, version)
        compiled = {**compile_parts(connection, version, parts), **parts.read(CALIBRATION)}
        model = Model(Settings.from_json(version.settings), compiled, gazetteer)
    return (version.uuid, *layers), ActiveModel(model, version.id, places_version, version.retired_seen or 0)


def _hide_retired(connection: Connection, collection_id: int, model: Model) -> None:
    now, learnt = read_inventory(connection, collection_id), model.inventory
    revisions = np.append(now.revisions, -1)[np.searchsorted(now.keys, learnt.keys)]
    model.hide(learnt.keys[~np.isin(learnt.keys, now.keys) | (revisions != learnt.revisions)])
