"""Compiles the kernels and builds the gazetteer, or loads both from the cache, so that no later answer waits."""

import numpy as np

from geostore.methods.memory import MemoryWorkspace
from geostore.methods.model import Model, compile_model
from geostore.methods.settings import Settings
from geostore.methods.workspace import Examples

_TEXTS = ["A bridge in Lisbon", "The harbour north of Oslo", "A market in Nairobi", "An old bridge near Lima"]
_LAT, _LON = np.array([38.7, 59.9, -1.3, -12.0]), np.array([-9.1, 10.7, 36.8, -77.0])


def warm_up() -> None:
    keys, unflagged = np.arange(len(_TEXTS)), np.zeros(len(_TEXTS), bool)
    settings, workspace = Settings(), MemoryWorkspace()
    workspace.train(settings, Examples(keys, keys, _TEXTS, _LAT, _LON, np.zeros(len(keys)), unflagged))
    Model(settings, compile_model(settings, workspace)).locate(_TEXTS)
