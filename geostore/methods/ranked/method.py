"""The ranked method, in the shape that every method has."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from geostore.arrays import Arrays, flatten, gather, unpack
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import gazetteer_of
from geostore.grids.sphere import chord_to_arc_km
from geostore.methods.fitted_model import FittedModel
from geostore.methods.method import Guesses, HeldOut
from geostore.methods.ranked.cues import observe_cues
from geostore.methods.ranked.explanation import explain
from geostore.methods.ranked.limits import is_chance, lone_country_reach_km
from geostore.methods.ranked.mixture import alternatives, best_points, probabilities_within, radii_km
from geostore.methods.ranked.network import Network
from geostore.methods.ranked.ranker import adapt, believe
from geostore.methods.ranked.sources import Sources
from geostore.methods.ranked.survey import no_survey, survey
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Node
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

STARTER_PATH = Path(__file__).with_name("starter.arrays")


@cache
def starter() -> Arrays:
    """What was fitted from Wikipedia before any user's examples; `tools/build_starter.py` rebuilds it."""
    return unpack(bytearray(STARTER_PATH.read_bytes()))


def starter_arrays() -> Arrays:
    return {**no_survey(), **starter()}


class Ranked:
    def __init__(self, fitted: FittedModel, places: Arrays | None) -> None:
        arrays = {**starter(), **fitted.arrays}
        self.sources = Sources(fitted, arrays, gazetteer_of(places))
        self._ranker, self._radius_belief = gather(Network, "ranker", arrays), float(arrays["radius_belief"])

    @staticmethod
    def observe(tokens: Tokens, points: np.ndarray, places: Arrays | None) -> Rows:
        return observe_cues(tokens, points, gazetteer_of(places))

    @staticmethod
    def compile(corpus: Corpus, arrays: Arrays, nodes: Sequence[Node]) -> Arrays:
        return survey(corpus, arrays)

    def examine(self, tokens: Tokens) -> Arrays:
        points, features = self.sources.candidates(self.sources.hear(tokens).evidence)
        return {"points": points, "features": features.astype(np.float16)}

    @staticmethod
    def calibrate(held_out: HeldOut | None, seed: int) -> tuple[Arrays, np.ndarray]:
        """The whole starter is kept with the model, which so stays valid when a later release ships another."""
        if held_out is None:
            return starter(), np.empty((0, 3))
        start, start_belief = gather(Network, "ranker", starter()), float(starter()["radius_belief"])
        ranker, belief, answers = adapt(start, start_belief, held_out, seed)
        return {**starter(), **flatten("ranker", ranker), "radius_belief": np.array(belief)}, answers

    def guess(self, tokens: Tokens, confinement: Confinement | None) -> Guesses:
        hearing = self.sources.hear(tokens, confinement)
        mixture = believe(self._ranker, *self.sources.candidates(hearing.evidence))
        points = best_points(mixture)
        beliefs = np.full(len(points), self._radius_belief)
        if confinement:
            # A point between candidates that are all inside may itself be outside.
            strays = np.flatnonzero(~confinement.holds(points) & mixture.beliefs.any(axis=1))
            points[strays] = mixture.points[strays, :, mixture.beliefs[strays].argmax(axis=1)]
            beliefs *= probabilities_within(mixture, points, confinement.reach_km(points))
        radius_km = chord_to_arc_km(radii_km(mixture, points, beliefs))
        radius_km = np.minimum(radius_km, lone_country_reach_km(hearing, self.sources.gazetteer.places, points))
        points[is_chance(hearing, self.sources.gazetteer.places, radius_km)] = np.nan
        return Guesses(points, radius_km, alternatives(mixture, points))

    def explain(self, tokens: Tokens, confinement: Confinement | None) -> dict[str, Any]:
        return explain(self.sources, self._ranker, tokens, self.sources.hear(tokens, confinement))
