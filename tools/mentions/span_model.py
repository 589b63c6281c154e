"""Spans' features and allowed roles in, the tagger's model of a span out. It is fitted by Adagrad, with dropout."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.kernels import prefetch
from geostore.mentions.roles import ROLES
from geostore.mentions.tagging.features import IDENTITIES
from geostore.mentions.tagging.scoring import CHECK_SHIFT, SpanModel
from geostore.simd import WIDTH


class Fitting(NamedTuple):
    vectors: int = 1 << 16
    passes: int = 5
    rate: float = 0.04
    dropout: float = 0.2
    identity_dropout: float = 0.4


def fit_span_model(
    features: np.ndarray, allowed: np.ndarray, rows: np.ndarray, fitting: Fitting, seed: int
) -> SpanModel:
    """A row that is in `rows` twice counts twice."""
    rng = np.random.default_rng(seed)
    vectors, squares = np.zeros((fitting.vectors, WIDTH), np.float32), np.full(fitting.vectors, 0.05, np.float32)
    weights, bias = rng.normal(0, 0.3, (ROLES, WIDTH)).astype(np.float32), np.zeros(ROLES, np.float32)
    vectors += np.float32(0.005)
    weights[:, -1] = vectors[:, -1] = 0
    owners, slots = _share_out(features, fitting.vectors), features % np.uint32(fitting.vectors)
    slots *= owners[slots] == features >> CHECK_SHIFT
    dropouts = np.where(np.arange(features.shape[1]) < IDENTITIES, fitting.identity_dropout, fitting.dropout)
    for done in range(fitting.passes):
        order, rate = rng.permutation(rows), fitting.rate * (1 - done / (fitting.passes + 0.5))
        model = vectors, squares, weights, bias
        _one_pass(slots[order], allowed[order], *model, rate, (256 * dropouts).astype(np.int64), done + 1)
    step = np.quantile(np.abs(vectors), 0.99999) / 127
    vectors = np.rint(vectors / step).clip(-127, 127).astype(np.int8)
    vectors[:, -1], vectors[0] = owners.view(np.int8), 0
    return SpanModel(vectors, weights * np.float32(step), bias)


def _share_out(features: np.ndarray, rows: int) -> np.ndarray:
    """The check byte of the commonest feature of each row."""
    cells = (features % np.uint32(rows) << 8 | features >> CHECK_SHIFT).ravel()
    return np.bincount(cells, minlength=rows << 8).reshape(rows, 256).argmax(axis=1).astype(np.uint8)


@kernel
def _one_pass(features, allowed, vectors, squares, weights, bias, rate, dropouts, seed):  # type: ignore[no-untyped-def]
    hidden, back = np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32)
    odds, kept = np.empty(ROLES, np.float32), np.empty(features.shape[1], np.uint32)
    state, scale = np.uint64(seed), np.float32(256 / (256 - dropouts[-1]))
    for s in range(len(features)):
        count, ahead = 0, min(s + 1, len(features) - 1)
        for f in range(features.shape[1]):
            prefetch(vectors, features[ahead, f] * WIDTH), prefetch(vectors, features[ahead, f] * WIDTH + 16)
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            kept[count] = features[s, f]
            count += np.int64(state >> np.uint64(56)) >= dropouts[f] and features[s, f] > 0
        for j in range(WIDTH):
            hidden[j], back[j] = 0, 0
        for f in range(count):
            row = kept[f]
            for j in range(WIDTH):
                hidden[j] += vectors[row, j]
        for j in range(WIDTH):
            hidden[j] = max(hidden[j], np.float32(0)) * scale
        total, agreeing = np.float32(0), np.float32(0)
        for role in range(ROLES):
            score = bias[role]
            for j in range(WIDTH):
                score += hidden[j] * weights[role, j]
            odds[role] = np.exp(min(max(score, np.float32(-30)), np.float32(30)))
            total, agreeing = total + odds[role], agreeing + odds[role] * np.float32(allowed[s] >> role & 1)
        if agreeing > 0.998 * total:
            continue
        for role in range(ROLES):
            slope = np.float32(odds[role] / total - odds[role] / agreeing * (allowed[s] >> role & 1))
            step = np.float32(0.01 * rate * slope)
            bias[role] -= step
            for j in range(WIDTH):
                back[j] += slope * weights[role, j]
                weights[role, j] -= step * hidden[j]
        size = np.float32(0)
        for j in range(WIDTH):
            back[j] *= hidden[j] > 0
            size += back[j] * back[j]
        for f in range(count):
            row = kept[f]
            squares[row] += size / np.float32(WIDTH)
            step = np.float32(rate) / np.sqrt(squares[row])
            for j in range(WIDTH):
                vectors[row, j] -= step * back[j]
