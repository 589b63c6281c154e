"""The engine as a scikit-learn estimator."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from geostore.errors import InputError
from geostore.gazetteer.confinement import check_within
from geostore.grids.sphere import errors_km, lat_lon
from geostore.mentions.listing import Mentions
from geostore.methods.model import BATCH_TEXTS, Answers, starter_model
from geostore.methods.settings import choose_settings
from geostore.methods.training.in_memory import train_model
from geostore.methods.training.steps import summary
from geostore.methods.training.workspace import Examples

_libraries = cache(ThreadpoolController)  # the matrices are small, so BLAS threads would only get in the way
_starter = cache(starter_model)


class Geocoder(BaseEstimator):
    """Learns from texts that have positions, and locates others. A text's first line is its title.

    `method` is "ranked" (the default) or "svm", and `preset` names a published configuration. `levels`, `weighting`,
    `beam` and `point` override single settings, and the mapping `settings` overrides any other; see `Settings`.
    `n_jobs` is how many threads `fit`, `predict` and `mentions` use.
    """

    def __init__(
        self,
        method: str | None = None,
        preset: str | None = None,
        *,
        levels: Sequence[int] | None = None,
        weighting: str | None = None,
        beam: int | None = None,
        point: str | None = None,
        settings: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.preset = preset
        self.levels = levels
        self.weighting = weighting
        self.beam = beam
        self.point = point
        self.settings = settings
        self.n_jobs = n_jobs

    def fit(self, texts: Iterable[str], y: Any, uncertainty_km: Any = None) -> Self:
        """`y` has the columns latitude and longitude. With no texts, answers come from the gazetteer alone."""
        named = {name: getattr(self, name) for name in ("levels", "weighting", "beam", "point")}
        overrides = (self.settings or {}) | {name: value for name, value in named.items() if value is not None}
        self.settings_ = choose_settings(self.method, self.preset, **overrides)
        texts = _as_texts(texts)
        examples = Examples.numbered(texts, *_as_positions(y, len(texts)), uncertainty_km)
        with _libraries().limit(limits=1):
            self.model_, parts = train_model(self.settings_, examples, threads=effective_n_jobs(self.n_jobs))
        self.summary_ = summary(parts) if parts else {"examples": 0}
        return self

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """Latitude and longitude of each text, or NaN where it gives no evidence."""
        check_is_fitted(self)
        texts, threads = _as_texts(texts), effective_n_jobs(self.n_jobs)
        size = min(len(texts) // threads + 1, BATCH_TEXTS)
        shares = [texts[start : start + size] for start in range(0, len(texts) or 1, size)]
        with _libraries().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            guesses = list((pool.map if threads > 1 else map)(self.model_.guess, shares))
        return np.column_stack(lat_lon(np.vstack([guess.points for guess in guesses])))

    def locate(self, texts: Iterable[str], max_radius_km: float | None = None, within: str | None = None) -> Answers:
        """Positions with their radius, names and alternatives. `within` is a box or a list of countries."""
        check_is_fitted(self)
        check_within(within or "")
        texts = _as_texts(texts)
        return self.model_.locate(texts, max_radius_km, [within] * len(texts))

    def mentions(self, texts: Iterable[str], within: str | Iterable[str | None] | None = None) -> Mentions:
        """Every place that the texts name, as columns. It needs no `fit`, though examples help to tell namesakes apart.

        So do the other texts, and `within`: the area that the texts are about, or one for each text.
        """
        texts, threads = _as_texts(texts), effective_n_jobs(self.n_jobs)
        limits = [within] * len(texts) if within is None or isinstance(within, str) else list(within)
        if len(limits) != len(texts):
            raise InputError(f"`within` has {len(limits)} areas for {len(texts)} texts. Give one, or one for each.")
        model = self.model_ if hasattr(self, "model_") else _starter()
        with _libraries().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            return model.mentions(texts, limits, run=pool.map if threads > 1 else map)

    def explain(self, text: str, within: str | None = None) -> dict[str, Any]:
        """The words, place names and examples that decide a text's answer. An example's key is its row in `fit`."""
        check_is_fitted(self)
        return self.model_.explain(text, within)

    def score(self, texts: Iterable[str], y: Any) -> float:
        """The median error in km, negated so that higher is better."""
        found = self.predict(texts)
        return -float(np.median(errors_km(*_as_positions(y, len(found)), *found.T)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags


def _as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
        raise InputError("Pass the texts as one list or column of strings, such as [text] or frame['text'].")
    texts = list(texts)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"Text {row} is {text!r}, not a string. Use an empty string for a missing text.")
    return texts


def _as_positions(y: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
    positions = np.asarray(y, float) if len(y) else np.empty((0, 2))
    if positions.shape != (count, 2):
        raise InputError(f"y needs a latitude and a longitude for each of {count} texts, but is {positions.shape}.")
    for row in np.flatnonzero(~(np.abs(positions) <= (90, 180)).all(axis=1))[:1]:
        raise InputError(f"Row {row} of y is {positions[row].tolist()}. Give latitude, then longitude, in degrees.")
    return positions[:, 0], positions[:, 1]
