"""The shape that every method has."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from geostore.arrays import Arrays
from geostore.gazetteer.confinement import Confinement
from geostore.methods.fitted_model import FittedModel
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

COVERAGE = 0.9  # the share of true positions that lie within the radius
RADIUS_BANDS_KM = (5, 50, 500)  # it should hold for the radii up to each of these, and for those beyond
ALTERNATIVES = 3
CONFIDENCE_KM = 25.0


class Guesses(NamedTuple):
    """NaN stands for no point, no radius or no further alternative."""

    points: np.ndarray
    radius_km: np.ndarray
    median_km: np.ndarray  # the truth is as likely to lie within this distance as beyond it
    confidence: np.ndarray  # the probability that it lies within CONFIDENCE_KM
    alternatives: np.ndarray  # texts by ALTERNATIVES by (x, y, z, probability)
    notes: np.ndarray  # of objects: None, or what a user should know about an answer


class HeldOut(NamedTuple):
    """Examples, with what a model that had not seen them made of them."""

    points: np.ndarray
    groups: np.ndarray
    reliability: np.ndarray
    corrected: np.ndarray  # people correct the hard cases, so these never calibrate the radius
    findings: Arrays  # from `Method.examine`


class Method(Protocol):
    """`places` is always a gazetteer's arrays with the user's own places, or None for the built-in one."""

    def __init__(self, fitted: FittedModel, places: Arrays | None) -> None:
        """`fitted.arrays` also holds what `compile` and `calibrate` gave."""

    @staticmethod
    def observe(tokens: Tokens, points: np.ndarray, places: Arrays | None) -> Rows:
        """What to keep of each example besides its terms."""

    @staticmethod
    def compile(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Arrays:
        """What it needs besides the arrays of `FittedModel`."""

    def examine(self, tokens: Tokens) -> Arrays:
        """Arrays with a row for each text, from which `calibrate` learns."""

    @staticmethod
    def calibrate(held_out: HeldOut | None, seed: int) -> tuple[Arrays, np.ndarray]:
        """What turns findings into answers, and an answer for each held-out example that did not learn from it."""

    def guess(self, tokens: Tokens, confinement: Confinement | None, areas: np.ndarray | None = None) -> Guesses:
        """`areas` has, for each text, the number of one more area that its answer must lie in, or NOWHERE."""

    def explain(self, tokens: Tokens, confinement: Confinement | None) -> dict[str, Any]:
        """The words, places and similar examples behind the guess for one text."""


def conformal_quantile(scores: np.ndarray) -> float:
    """The score that a new one stays within with probability COVERAGE. Infinite if there are too few to tell."""
    rank = int(np.ceil((len(scores) + 1) * COVERAGE))
    return float(np.sort(scores)[rank - 1]) if rank <= len(scores) else np.inf
