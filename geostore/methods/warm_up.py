"""Compiles the kernels and builds the gazetteer, or loads both from the cache, so that no later answer waits."""

import numpy as np

from geostore.methods.settings import choose_settings
from geostore.methods.training.in_memory import train_model
from geostore.methods.training.workspace import Examples

_TEXTS = ["A bridge in Lisbon", "The harbour north of Oslo", "A market in Nairobi", "An old bridge near Lima"]
_LAT, _LON = np.array([38.7, 59.9, -1.3, -12.0]), np.array([-9.1, 10.7, 36.8, -77.0])


def warm_up() -> None:
    train_model(choose_settings("ranked"), Examples.numbered(_TEXTS, _LAT, _LON))[0].locate(_TEXTS)
