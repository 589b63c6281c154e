"""Documents go in, and the pairs that say nearly the same thing about the same point come out.

A museum has many records of one collecting trip, which differ by a word or two. A model that has seen one of them
places the others exactly, which says nothing about how it does on a new locality.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from geostore.evaluation.documents import Document, positions
from geostore.methods.model import token_batches
from geostore.text.terms import count_words
from geostore.text.vectors import Rows, stack

LEAST_OVERLAP = 0.6  # the share of the two texts' distinct words that both have

_DECIMALS = 4  # of a degree, so about 10 m
_BANDS, _HASHES_A_BAND = 12, 3


def near_duplicates(documents: Sequence[Document]) -> np.ndarray:
    """Two rows of document numbers. MinHash proposes the pairs, so the time grows with the documents alone."""
    _, points, sizes = np.unique(
        np.round(positions(documents), _DECIMALS), axis=1, return_inverse=True, return_counts=True
    )
    rows = np.flatnonzero(sizes[points] > 1)
    batches = map(count_words, token_batches([documents[row].full_text for row in rows.tolist()]))
    blocks = [Rows(words.starts, words.keys.copy(), np.ones(len(words.keys), np.float32)) for words in batches]
    if not blocks:
        return np.empty((2, 0), np.int64)
    starts, keys, ones = stack(blocks)
    words = sparse.csr_array((ones, np.unique(keys, return_inverse=True)[1], starts), (len(rows), len(keys) + 1))
    worded, lengths, pairs = np.flatnonzero(np.diff(starts)), np.diff(starts), []
    for multipliers in np.random.default_rng(0).integers(2**63, size=(_BANDS, _HASHES_A_BAND), dtype=np.uint64):
        signatures = points[rows[worded]].astype(np.uint64)
        for multiplier in multipliers | np.uint64(1):
            signatures = signatures * multiplier + np.minimum.reduceat(keys * multiplier, starts[worded])
        _, firsts, bucket = np.unique(signatures, return_index=True, return_inverse=True)
        pairs.append([worded, worded[firsts[bucket]]])
    one, other = np.unique(np.hstack(pairs), axis=1)
    shared = (words[one] * words[other]).sum(axis=1)
    return rows[np.array([one, other])[:, shared >= LEAST_OVERLAP * (lengths[one] + lengths[other] - shared)]]
