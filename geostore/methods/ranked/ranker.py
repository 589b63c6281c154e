"""Fitting the ranker and its radius to a collection, starting from the ranker that ships in the package."""

import numpy as np
from threadpoolctl import threadpool_limits

from geostore.grids.sphere import EARTH_KM
from geostore.methods.method import COVERAGE, HeldOut
from geostore.methods.ranked.mixture import Mixture, best_points, likelihood_gradient, mixture_of, probabilities_within
from geostore.network import Network, Schedule, apply, fit

_BATCH, _PASSES, _MOST_STEPS, _RATE = 32, 8, 1000, 0.003
_PULL_EXAMPLES = 30.0  # the pull toward the starter is this over the number of examples, so the user's data takes over
_FEWEST_EXAMPLES = 16
_PRIOR_EXAMPLES = 25  # how many examples the starter's own calibration counts as


def fit_ranker(start: Network, held_out: HeldOut, rows: np.ndarray, schedule: Schedule, seed: int) -> Network:
    points = held_out.findings["points"]

    def loss(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        gradient = likelihood_gradient(mixture_of(points[batch], outputs), held_out.points[batch])
        return gradient * held_out.reliability[batch, None, None]

    return fit(start, held_out.findings["features"], rows, loss, schedule, np.random.default_rng(seed))


def score_candidates(ranker: Network, points: np.ndarray, features: np.ndarray) -> Mixture:
    return mixture_of(points, apply(ranker, features.astype(np.float32, copy=False)))


def beliefs_reached(mixture: Mixture, answers: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """How much belief lies nearer to each answer than the truth does."""
    return probabilities_within(mixture, answers, np.linalg.norm(answers - truth, axis=1).astype(float) * EARTH_KM)


def adapt(starter: Network, starter_belief: float, held_out: HeldOut, seed: int) -> tuple[Network, float, np.ndarray]:
    """The ranker, the belief that a radius must hold to cover COVERAGE, and the held-out answers.

    Each half of the examples fits a ranker that answers the other half, and those answers calibrate the radius.
    Both start from the same weights and stay near them, so their average is a ranker that has seen everything.
    """
    points, features = held_out.findings["points"], held_out.findings["features"].astype(np.float32)
    held_out = held_out._replace(findings={"points": points, "features": features})
    in_first_half, has_candidates = held_out.groups >> np.uint64(63) == 0, points.any(axis=(1, 2))
    rankers, answers, reached = [], np.empty((len(points), 3), np.float32), np.empty(len(points))
    with threadpool_limits(1):
        for half in (in_first_half, ~in_first_half):
            rows, ranker = np.flatnonzero(half & has_candidates), starter
            if len(rows) >= _FEWEST_EXAMPLES:
                steps = min(_PASSES * len(rows) // _BATCH, _MOST_STEPS)
                ranker = fit_ranker(
                    starter, held_out, rows, Schedule(steps, _BATCH, _RATE, _PULL_EXAMPLES / len(rows)), seed
                )
            rankers.append(ranker)
            mixture = score_candidates(ranker, points[~half], features[~half])
            answers[~half] = best_points(mixture)
            reached[~half] = beliefs_reached(mixture, answers[~half], held_out.points[~half])
    reached = reached[has_candidates & ~held_out.corrected]
    own_share = len(reached) / (len(reached) + _PRIOR_EXAMPLES)
    # One standard error above the goal, so that a radius from few examples errs on the wide side.
    aim = min(COVERAGE + np.sqrt(COVERAGE * (1 - COVERAGE) / max(len(reached), 1)), 1.0)
    own_belief = np.quantile(reached, aim, method="higher") if len(reached) else 0.0
    belief = own_share * own_belief + (1 - own_share) * starter_belief
    return Network(*(np.mean(pair, axis=0) for pair in zip(*rankers, strict=True))), float(belief), answers
