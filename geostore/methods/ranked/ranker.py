"""Held-out examples go in, and a ranker and radius that are fitted to them come out, starting from the starter's."""

import numpy as np
from threadpoolctl import threadpool_limits

from geostore.methods.method import HeldOut
from geostore.methods.ranked.candidates import Candidates
from geostore.methods.ranked.mixture import Mixture, best_points, likelihood_gradient, mixture_of
from geostore.methods.ranked.radius import BY_COLLECTION, Spread, calibrate_levels
from geostore.network import Network, Schedule, apply, fit

_BATCH, _PASSES, _MOST_STEPS, _RATE = 32, 8, 1000, 0.003
_PULL_EXAMPLES = 30.0  # the pull toward the starter is this over the number of examples, so the user's data takes over
_FEWEST_EXAMPLES = 16
_SCORED_AT_ONCE = 256


def score_candidates(ranker: Network, candidates: Candidates) -> Mixture:
    return mixture_of(candidates.points, apply(ranker, candidates.features))


def fit_ranker(
    start: Network,
    candidates: Candidates,
    truth: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    schedule: Schedule,
    seed: int,
) -> Network:
    """Makes the true points of these rows as likely as it can."""

    def loss(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        gradient = likelihood_gradient(mixture_of(candidates.points[batch], outputs), truth[batch])
        return gradient * weights[batch, None, None]

    return fit(start, candidates.features, rows, loss, schedule, np.random.default_rng(seed))


def adapt(starter: Network, levels: np.ndarray, held_out: HeldOut, seed: int) -> tuple[Network, np.ndarray, np.ndarray]:
    """The ranker, the radius's levels, and the held-out answers.

    Each half of the examples fits a ranker that answers the other half, and those answers calibrate the radius.
    Both start from the same weights and stay near them, so their average is a ranker that has seen everything.
    """
    candidates, truth = Candidates(**held_out.findings), held_out.points
    in_first_half, has_candidates = held_out.groups >> np.uint64(63) == 0, candidates.points.any(axis=(1, 2))
    # A copy of an example teaches nothing more.
    copies = np.column_stack([held_out.groups, truth.view(np.uint32)])
    is_first = np.bincount(np.unique(copies, axis=0, return_index=True)[1], minlength=len(truth)) > 0
    # Examples on one point give each other away, so together they calibrate no more than one example does.
    pile = np.unique(truth, axis=0, return_inverse=True)[1]
    shares = (1 / np.bincount(pile, is_first)[pile]).astype(np.float32)
    weights = held_out.reliability * np.sqrt(shares) / np.sqrt(shares).mean()
    rankers, answers = [], np.empty((len(truth), 3), np.float32)
    needed, bands, usable = np.empty(len(truth)), np.empty(len(truth), int), ~held_out.corrected
    with threadpool_limits(1):
        for half in (in_first_half, ~in_first_half):
            rows, ranker = np.flatnonzero(half & has_candidates & is_first), starter
            if len(rows) >= _FEWEST_EXAMPLES:
                steps = min(_PASSES * len(rows) // _BATCH, _MOST_STEPS)
                schedule = Schedule(steps, _BATCH, _RATE, _PULL_EXAMPLES / len(rows))
                ranker = fit_ranker(starter, candidates, truth, weights, rows, schedule, seed)
            rankers.append(ranker)
            mixture = _score_rows(ranker, candidates, np.flatnonzero(~half))
            answers[~half] = best_points(mixture)
            spread = Spread(mixture, candidates.least_km[~half], answers[~half])
            needed[~half], bands[~half] = spread.levels_needed(truth[~half]), spread.bands()
            answers[np.flatnonzero(~half)[spread.uncertainty(levels, BY_COLLECTION).says_nothing]] = np.nan
    usable &= is_first & np.isfinite(answers[:, 0])
    ranker = Network(*(np.mean(pair, axis=0) for pair in zip(*rankers, strict=True)))
    return ranker, calibrate_levels(needed[usable], bands[usable], shares[usable], levels), answers


def _score_rows(ranker: Network, candidates: Candidates, rows: np.ndarray) -> Mixture:
    """A few at a time, since their features are large."""
    batches = np.array_split(rows, len(rows) // _SCORED_AT_ONCE + 1)
    outputs = np.concatenate([apply(ranker, candidates.features[batch]) for batch in batches])
    return mixture_of(candidates.points[rows], outputs)
