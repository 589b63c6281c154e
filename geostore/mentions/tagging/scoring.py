"""Spans' features in, the probability of each role out: from the words around a span, then from its whole text."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.kernels import prefetch
from geostore.mentions import roles
from geostore.mentions.tagging.names import is_notable
from geostore.network import Network, apply, as_inputs, input_record
from geostore.simd import WIDTH, add_row, rectified_dot
from geostore.text.hashing import empty_table, number_keys
from geostore.text.tokens import Tokens

CHECK_SHIFT = 24

ECHOES = input_record(
    "alone notable repeats lone_repeats sure_place elsewhere_place elsewhere_person elsewhere_organisation",
    "full_names full_name_person full_name_place full_name_organisation",
    own=roles.ROLES,
)
_COUNT, _LONE, _SURE, _PLACE, _PERSON, _ORGANISATION = range(6)


class SpanModel(NamedTuple):
    """A span's features' vectors are summed and rectified, and a linear layer scores each role.

    A feature's low bits choose its row, and the row's last byte has the high bits of the one feature that owns it.
    Any other feature gets row 0, which is zeros, so that a word never seen in training adds no noise.
    """

    vectors: np.ndarray  # int8, as many rows as a power of two
    weights: np.ndarray  # roles by WIDTH
    bias: np.ndarray


@kernel
def score_locally(features: np.ndarray, model: SpanModel) -> np.ndarray:
    """The log odds of each role, by each span's own features."""
    scores, mask = np.empty((len(features), roles.ROLES), np.float32), np.uint32(len(model.vectors) - 1)
    sums = np.empty(WIDTH, np.int16)
    for s in range(len(features)):
        for j in range(WIDTH):
            sums[j] = 0
        ahead = min(s + 3, len(features) - 1)
        for f in range(features.shape[1]):
            prefetch(model.vectors, (features[ahead, f] & mask) * WIDTH)
            row = np.int64(features[s, f] & mask)
            add_row(
                sums, model.vectors, row * (model.vectors[row, WIDTH - 1] == np.int8(features[s, f] >> CHECK_SHIFT))
            )
        for role in range(roles.ROLES):
            scores[s, role] = model.bias[role] + rectified_dot(sums, model.weights, role)
    return scores


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores.clip(-40, 40))
    return odds / np.einsum("ij->i", odds)[:, None]


def echoes(tokens: Tokens, spans: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """What the rest of each span's text makes of the same name, and of longer names that end with its last word."""
    # Names outside the gazetteer are kept apart, so that looking for them changes nothing for the others.
    salts = (2 * spans["text"] + (spans["entry"] < 0)).astype(np.uint64)
    keys = np.concatenate([spans["key"] + salts, ~(tokens.keys[spans["last"]] + salts)])
    groups, distinct = number_keys(empty_table(len(keys)), keys, 0)
    rows, totals = np.empty(len(spans), ECHOES), np.zeros((len(distinct), 6), np.float32)
    _gather_echoes(spans, softmax(scores), groups, totals, np.empty((len(spans), 6), np.float32), rows)
    return as_inputs(rows)


@kernel
def _gather_echoes(
    spans: np.ndarray, local: np.ndarray, groups: np.ndarray, totals: np.ndarray, votes: np.ndarray, rows: np.ndarray
) -> None:
    for s in range(len(spans)):
        span, place = spans[s], local[s, roles.NAME] + local[s, roles.ADJECTIVE]
        votes[s, _COUNT], votes[s, _LONE] = 1, span.run_first == span.first and span.run_last == span.last
        votes[s, _SURE], votes[s, _PLACE] = place**6, place + local[s, roles.PART] / 2
        votes[s, _PERSON], votes[s, _ORGANISATION] = local[s, roles.PERSON], local[s, roles.ORGANISATION]
        ends_full_name = span.run_first < span.last == span.run_last
        for j in range(6):
            totals[groups[s], j] += votes[s, j]
            totals[groups[len(spans) + s], j] += votes[s, j] * ends_full_name
    for s in range(len(spans)):
        row, same, longer = rows[s], groups[s], groups[len(spans) + s]
        others, is_short = totals[same, _COUNT] - 1, spans[s].run_first == spans[s].last
        row.alone, row.notable = votes[s, _LONE], is_notable(spans[s].entry)
        row.repeats = others / (others + 2)
        row.lone_repeats = (totals[same, _LONE] - votes[s, _LONE]) / (others + 0.5)
        row.sure_place = min(totals[same, _SURE] - votes[s, _SURE], 1.5)
        row.elsewhere_place = (totals[same, _PLACE] - votes[s, _PLACE]) / (others + 0.5)
        row.elsewhere_person = (totals[same, _PERSON] - votes[s, _PERSON]) / (others + 0.5)
        row.elsewhere_organisation = (totals[same, _ORGANISATION] - votes[s, _ORGANISATION]) / (others + 0.5)
        row.full_names = min(totals[longer, _COUNT], 1) * is_short
        row.full_name_person = min(totals[longer, _PERSON], 1) * is_short
        row.full_name_place = min(totals[longer, _PLACE], 1) * is_short
        row.full_name_organisation = min(totals[longer, _ORGANISATION], 1) * is_short
        for role in range(roles.ROLES):
            row.own[role] = np.sqrt(local[s, role])


def score_in_text(tokens: Tokens, spans: np.ndarray, scores: np.ndarray, network: Network) -> np.ndarray:
    """The probability of each role, once the network has corrected the local `scores`."""
    return softmax(scores + apply(network, echoes(tokens, spans, scores)))
