"""Finding given phrases in texts, whatever their case and accents."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.text.hashing import find, join, table_of
from geostore.text.tokens import Tokens, running_keys, tokenise, whole_keys


class Phrases(NamedTuple):
    table: np.ndarray  # of every phrase's beginnings
    whole: np.ndarray  # whether each of those is itself a phrase


def phrases_of(texts: Sequence[str]) -> Phrases:
    tokens = tokenise(texts)
    beginnings = np.unique(running_keys(tokens))
    return Phrases(table_of(beginnings), np.isin(beginnings, whole_keys(tokens)))


@kernel
def find_phrases(tokens: Tokens, phrases: Phrases) -> tuple[np.ndarray, np.ndarray]:
    """The first and the last token of the longest phrase that starts at each token where one does."""
    lasts = np.full(len(tokens.keys), -1, np.int64)
    for text in range(len(tokens.starts) - 1):
        for first in range(tokens.starts[text], tokens.starts[text + 1]):
            key = tokens.keys[first]
            for last in range(first, tokens.starts[text + 1]):
                if last > first:
                    key = join(key, tokens.keys[last])
                beginning = find(phrases.table, key)
                if beginning < 0:
                    break
                if phrases.whole[beginning]:
                    lasts[first] = last
    firsts = np.flatnonzero(lasts >= 0)
    return firsts, lasts[firsts]
