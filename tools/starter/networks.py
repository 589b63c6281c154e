"""Collections go in, and the starter's three networks and its radius levels come out. Each builds on the one before."""

import numpy as np

from geostore.arrays import Arrays, flatten
from geostore.gazetteer.gazetteer import built_in
from geostore.methods.method import COVERAGE
from geostore.methods.ranked.candidates import Candidates, describe_candidates, feature_names
from geostore.methods.ranked.mixture import OUTPUTS, best_points
from geostore.methods.ranked.place_names.context_counts import name_outcomes, outcomes
from geostore.methods.ranked.place_names.mention_features import MENTION
from geostore.methods.ranked.place_names.place_features import PLACE
from geostore.methods.ranked.place_names.reader import ROLE_OUTPUTS
from geostore.methods.ranked.radius import BANDS, BY_NAMES, Spread, calibrate_levels
from geostore.methods.ranked.ranker import fit_ranker, score_candidates
from geostore.methods.ranked.starter import ranker_arrays, ranker_of
from geostore.network import Network, Schedule, as_inputs, compacted, fit, random_network
from tools.starter.made_up import Collection

HIDDEN = {"role": 48, "place": 48, "ranker": 80}
SAMPLES_A_TEXT = 12  # so that long articles do not outweigh short ones
MADE_UP = ("stories", "reports", "rows", "sentences", "marked sentences")


def fit_name_networks(collections: list[Collection], priors: Arrays, rng: np.random.Generator) -> Arrays:
    role = random_network(MENTION.itemsize // 4, HIDDEN["role"], ROLE_OUTPUTS, rng)
    place = random_network(PLACE.itemsize // 4, HIDDEN["place"], 2, rng)
    gazetteer, samples = built_in(), []
    for made_up in collections:
        for batch, points in made_up.batches({**priors, **flatten("role", role), **flatten("place", place)}):
            spans, _, features = batch.knowledge.place_names.mentions(batch.tokens)
            kept, truth = _sample(spans.starts, points, rng)
            has_place, fits = (
                np.isfinite(truth[:, :1]),
                name_outcomes(gazetteer, spans.names[kept], np.nan_to_num(truth)),
            )
            samples.append((features[kept], np.hstack([np.where(has_place, fits, np.nan), has_place])))
    role, samples = _fit_probabilities(role, samples, rng), []
    for made_up in _located(collections):
        for batch, points in made_up.batches({**priors, **flatten("role", role), **flatten("place", place)}):
            meanings = batch.place_names.meanings
            kept, truth = _sample(meanings.starts, points, rng)
            entries = meanings.entries[kept, None] + np.arange(2, dtype=np.int32)
            fits = outcomes(gazetteer.names, gazetteer.places, entries, truth)
            samples.append((as_inputs(meanings.features[kept]), fits))
    return flatten("role", role) | flatten("place", _fit_probabilities(place, samples, rng))


def _located(collections: list[Collection]) -> list[Collection]:
    return [each._replace(tests=each.tests.take(np.isfinite(each.tests.lat))) for each in collections]


def _sample(starts: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Some of each text's rows, and the true point for each."""
    sizes = np.diff(starts)
    kept = rng.random(starts[-1]) < SAMPLES_A_TEXT / sizes.repeat(sizes)
    return kept, points.repeat(sizes, axis=0)[kept]


def _fit_probabilities(start: Network, samples: list[tuple[np.ndarray, ...]], rng: np.random.Generator) -> Network:
    features, targets = map(np.concatenate, zip(*samples, strict=True))

    def loss(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        errors = np.nan_to_num(1 / (1 + np.exp(-outputs.clip(-30, 30))) - targets[batch])  # NaN is an unknown target
        return errors * np.float32([1, 2, 1])[: errors.shape[1]]

    return fit(start, features, np.arange(len(features)), loss, Schedule(32_000, 512, 0.01, 1e-6), rng)


def candidates_of(collections: list[Collection], starter: Arrays) -> tuple[Candidates, np.ndarray]:
    """Those of all tests, with the true points."""
    found, collections = [], _located(collections)
    for made_up in collections:
        for batch, _ in made_up.batches(starter):
            candidates = describe_candidates(batch, batch.evidence())
            found.append(candidates._replace(features=compacted(candidates.features)))
    truth = np.concatenate([made_up.tests.points for made_up in collections])
    return Candidates(*map(np.concatenate, zip(*found, strict=True))), truth


def fit_starting_ranker(collections: list[Collection], starter: Arrays, rng: np.random.Generator) -> Arrays:
    candidates, truth = candidates_of(collections, starter)
    start = random_network(len(feature_names()), HIDDEN["ranker"], OUTPUTS, rng)
    rows, weights = np.flatnonzero(candidates.points.any(axis=(1, 2))), np.ones(len(truth), np.float32)
    return ranker_arrays(fit_ranker(start, candidates, truth, weights, rows, Schedule(36_000, 96, 0.005, 5e-5), seed=0))


def radius_levels(collections: list[Collection], starter: Arrays) -> np.ndarray:
    """For no examples, from real texts. The widest radii take the level of the hardest kind, which costs little."""
    real, levels = [each for each in collections if not each.examples and each.kind not in MADE_UP], []
    for kind in sorted({made_up.kind for made_up in real}):
        candidates, truth = candidates_of([made_up for made_up in real if made_up.kind == kind], starter)
        mixture, usual = score_candidates(ranker_of(starter), candidates), np.full(BANDS, COVERAGE)
        answers = best_points(mixture)
        spread = Spread(mixture, candidates.least_km, answers)
        usable = np.isfinite(answers[:, 0]) & ~spread.uncertainty(usual, BY_NAMES).says_nothing
        needed, bands = spread.levels_needed(truth)[usable], spread.bands()[usable]
        levels.append(calibrate_levels(needed, bands, np.ones(len(needed)), usual))
    return np.append(np.mean(levels, axis=0)[:-1], np.max(levels, axis=0)[-1])
