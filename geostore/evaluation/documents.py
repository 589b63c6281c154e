"""Documents whose true positions are known."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


class Document(NamedTuple):
    id: str
    title: str
    text: str
    lat: float
    lon: float
    uncertainty_km: float | None = None
    within: str | None = None
    group: str = ""  # documents that share one stay on one side of a split
    anchors: str = ""  # the texts of the links to it
    anchor_contexts: str = ""  # the same, with the words around them

    @property
    def full_text(self) -> str:
        return "\n".join(filter(None, (self.title, self.text)))

    @property
    def label(self) -> str:
        return self.title or self.text[:80]


def positions(documents: Iterable[Document]) -> tuple[np.ndarray, np.ndarray]:
    lat, lon = np.array([(document.lat, document.lon) for document in documents], float).reshape(-1, 2).T
    return lat, lon
