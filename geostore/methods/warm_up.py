"""Compiles the kernels and builds the gazetteer, or loads both from the cache, so that no later answer waits."""

import subprocess
import sys
from contextlib import nullcontext

import numpy as np

from geostore import config
from geostore.gazetteer.gazetteer import gazetteer_path
from geostore.methods.settings import choose_settings
from geostore.methods.training.in_memory import train_model
from geostore.methods.training.workspace import Examples

_TEXTS = ["A bridge in Lisbon", "The harbour north of Oslo", "A market in Nairobi", "An old bridge near Lima"]
_LAT, _LON = np.array([38.7, 59.9, -1.3, -12.0]), np.array([-9.1, 10.7, 36.8, -77.0])
_BUILD_GAZETTEER = [sys.executable, "-c", "from geostore.gazetteer.gazetteer import built_in; built_in()"]


def warm_up() -> None:
    """Another process builds the gazetteer while this one compiles what `svm` needs, which is no place name."""
    examples = Examples.numbered(_TEXTS, _LAT, _LON)
    with nullcontext() if gazetteer_path().exists() else subprocess.Popen(_BUILD_GAZETTEER, cwd=config.INSTALL_ROOT):
        train_model(choose_settings("svm"), examples)[0].guess(_TEXTS)
    train_model(choose_settings("ranked"), examples)[0].locate(_TEXTS)
