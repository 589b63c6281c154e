"""The starter: what was learnt from public corpora before any user's examples. `tools/starter` rebuilds it."""

from functools import cache
from pathlib import Path

import numpy as np

from geostore.arrays import Arrays, flatten, gather, unpack
from geostore.methods.ranked.candidates import feature_names
from geostore.network import Network

STARTER_PATH = Path(__file__).with_name("starter.arrays")


@cache
def starter() -> Arrays:
    return unpack(bytearray(STARTER_PATH.read_bytes()))


def ranker_arrays(ranker: Network) -> dict[str, np.ndarray]:
    return flatten("ranker", ranker) | {"ranker.inputs": np.array(feature_names(), "S")}


def ranker_of(arrays: Arrays) -> Network:
    """Weights are matched to features by name, so a source that the ranker has not met starts with no say."""
    ranker = gather(Network, "ranker", arrays)
    rows = dict(zip(arrays["ranker.inputs"].astype(str), ranker.hidden_weights, strict=True))
    unknown = np.zeros_like(ranker.hidden_bias)
    return ranker._replace(hidden_weights=np.array([rows.get(name, unknown) for name in feature_names()]))
