"""A batch of texts in, every position that is written in them out, with its span and its precision."""

from typing import NamedTuple

import numpy as np

from geostore.mentions.coordinates.reading import positions_in
from geostore.mentions.coordinates.screening import screen
from geostore.text.tokens import Tokens


class Positions(NamedTuple):
    """One entry for each position, in order. Few texts have any."""

    texts: np.ndarray  # which text it is in
    spans: np.ndarray  # where it begins and ends in the tokens' `data`
    lat: np.ndarray
    lon: np.ndarray
    precision_km: np.ndarray
    is_sure: np.ndarray  # if not, it counts only where other evidence agrees; a span's two readings are both listed


def find_positions(tokens: Tokens) -> Positions:
    stretches, found = screen(tokens.data, tokens.bounds), []
    for text, (low, high), looks in zip(*(column.tolist() for column in stretches), strict=True):
        words, at, byte = tokens.data[low:high].tobytes().decode("utf-8", "surrogateescape"), 0, low
        for start, end, position in positions_in(words, looks):
            at, byte = start, byte + _size(words[at:start])
            found.append((text, byte, byte + _size(words[start:end]), *position))
    texts, starts, ends, lat, lon, precision_km, is_sure = np.array(found, np.float64).reshape(-1, 7).T
    spans = np.column_stack([starts, ends]).astype(np.int64)
    return Positions(texts.astype(np.int64), spans, lat, lon, precision_km, is_sure > 0)


def _size(words: str) -> int:
    return len(words.encode("utf-8", "surrogateescape"))
