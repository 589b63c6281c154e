"""A trained model, ready to answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from geostore.arrays import Arrays
from geostore.errors import InputError
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import Gazetteer, gazetteer_of
from geostore.gazetteer.row_areas import AreaResolver, RowAreas
from geostore.gazetteer.within import split_row_areas
from geostore.grids.sphere import lat_lon
from geostore.methods.fitted_model import FittedModel, compile_fitted
from geostore.methods.method import ALTERNATIVES, Guesses, Method
from geostore.methods.row_areas.confining import guess_in_areas
from geostore.methods.settings import Settings
from geostore.methods.training.corpus import Corpus
from geostore.methods.training.workspace import Inventory, ModelParts, Node
from geostore.text.tokens import Tokens, tokenise

if TYPE_CHECKING:
    from geostore.mentions.finder import Map
    from geostore.mentions.listing import Mentions

CALIBRATION = "calibration"

BATCH_TEXTS, _BATCH_CHARACTERS = 768, 800_000  # larger batches are no faster
_COUNTED_EXAMPLES = 10_000  # enough to show where a collection lies


class Answers(NamedTuple):
    """An unlocated text has NaN for its position, and a note that says why."""

    lat: np.ndarray
    lon: np.ndarray
    radius_km: np.ndarray  # the truth lies this near nine times in ten
    place: list[str | None]
    region: list[str | None]
    country: list[str | None]
    note: list[str | None]
    alternatives: np.ndarray  # texts by 3 by (lat, lon, probability), padded with NaN
    county: list[str | None]
    confidence: np.ndarray  # the probability that the truth lies within 25 km


def compile_model(settings: Settings, parts: ModelParts) -> Arrays:
    """The flat arrays that `Model` answers from. They hold for one `gazetteer_version`."""
    return {**compile_corpus(Corpus.read(settings, parts), parts.nodes()), **parts.read(CALIBRATION)}


def compile_corpus(corpus: Corpus, nodes: Sequence[Node]) -> Arrays:
    arrays = compile_fitted(corpus, nodes)
    return arrays | corpus.settings.component("method").compile(corpus, arrays, nodes)


def starter_model(places: Arrays | None = None) -> "Model":
    """The model of a collection with no examples: the gazetteer, and the ranker that ships in the package."""
    from geostore.methods.precompiling import fill_cache
    from geostore.methods.ranked.method import without_examples

    fill_cache()
    return Model(Settings(), without_examples(), places)


def token_batches(texts: Sequence[str]) -> Iterator[Tokens]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if end - start == BATCH_TEXTS or size >= _BATCH_CHARACTERS or end == len(texts):
            yield tokenise(texts[start:end])
            start, size = end, 0


class Model:
    def __init__(self, settings: Settings, arrays: Arrays, places: Arrays | None = None) -> None:
        self.fitted, self.places = FittedModel(settings, arrays), places
        self.method: Method = settings.component("method")(self.fitted, places)
        self._confinement = lru_cache(256)(self._confinement_of)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.fitted.settings, dict(self.fitted.arrays), self.places)

    @cached_property
    def gazetteer(self) -> Gazetteer:
        return gazetteer_of(self.places)

    @property
    def inventory(self) -> Inventory:
        return Inventory(self.fitted.examples.keys, self.fitted.examples.revisions)

    def hide(self, keys: np.ndarray) -> None:
        """Leave these examples, and only these, out of the similar examples and the explanations."""
        self.fitted.hide(keys)

    def guess(self, texts: Sequence[str], within: str | None = None, areas: np.ndarray | None = None) -> Guesses:
        """Points alone, without the work of naming them. `areas` has one more area for each text to lie in."""
        confinement, batches, start = self._confinement(within), [], 0
        for tokens in token_batches(texts):
            end = start + len(tokens.starts) - 1
            batches.append(self.method.guess(tokens, confinement, None if areas is None else areas[start:end]))
            start = end
        guesses = Guesses(*map(np.concatenate, zip(_no_guesses(0), *batches, strict=True)))
        if confinement:
            guesses.points[~confinement.holds(guesses.points)] = np.nan
            np.minimum(guesses.radius_km, confinement.reach_km(guesses.points), out=guesses.radius_km)
        return guesses

    def locate(
        self, texts: Sequence[str], max_radius_km: float | None = None, within: Sequence[str | None] | None = None
    ) -> Answers:
        """`within` has, for each text, None or what confines its answer; see `geostore.gazetteer.within`."""
        guesses = _no_guesses(len(texts))
        notes, rows_within, own_areas = guesses.notes, defaultdict(list), {}
        for row in range(len(texts)):
            values, limit = split_row_areas(within[row]) if within and within[row] else ((), None)
            rows_within[limit].append(row)
            if values:
                own_areas[row] = self._areas.resolve(values)
        for limit, rows in rows_within.items():
            reason = "nothing in the text is known" + (f" within {limit}" if limit else "")
            try:
                own_texts = [texts[row] for row in rows]
                own_rows = [own_areas.get(row, RowAreas()) for row in rows] if own_areas else None
                found = self._guess_rows(own_texts, limit, own_rows) if own_rows else self.guess(own_texts, limit)
                for column, own in zip(guesses, found, strict=True):
                    column[rows] = own
            except InputError as error:
                reason = str(error)
            for row in np.array(rows)[np.isnan(guesses.points[rows, 0])]:
                notes[row] = _joined(reason if texts[row].strip() else "the text is empty", notes[row])

        points, radius_km, median_km, confidence, others, _ = guesses
        for row in np.flatnonzero((radius_km > (max_radius_km or np.inf)) & np.isfinite(points[:, 0])).tolist():
            notes[row] = f"the radius of {radius_km[row]:,.1f} km is over the limit of {max_radius_km:g} km"
            points[row] = np.nan
        unlocated = np.isnan(points[:, 0])
        radius_km[unlocated] = confidence[unlocated] = others[unlocated] = np.nan
        alternatives = np.stack([*lat_lon(others[..., :3]), others[..., 3]], axis=-1).round(6)
        lat, lon = (degrees.round(6) for degrees in lat_lon(points))
        names = self.gazetteer.name(points, median_km)
        return Answers(
            lat,
            lon,
            np.ceil(radius_km * 100) / 100,
            names.place,
            names.region,
            names.country,
            notes.tolist(),
            alternatives,
            names.county,
            confidence.round(3),
        )

    def _guess_rows(self, texts: list[str], within: str | None, rows: list[RowAreas]) -> Guesses:
        """For texts whose rows name their own areas."""
        guesses, notes = guess_in_areas(
            lambda words, areas: self.guess(words, within, areas),
            self.gazetteer,
            texts,
            rows,
        )
        guesses.notes[:] = list(map(_joined, notes, guesses.notes))
        if confinement := self._confinement(within):
            guesses.points[~confinement.holds(guesses.points)] = np.nan
        return guesses

    @cached_property
    def _areas(self) -> AreaResolver:
        return AreaResolver(self.gazetteer)

    def _confinement_of(self, within: str | None) -> Confinement | None:
        values, limit = split_row_areas(within)
        if values and (area := self._areas.resolve(values).area):
            return Confinement.of_areas(self.gazetteer, [area], limit or "")
        return Confinement(self.gazetteer, limit) if limit else None

    def mentions(
        self,
        texts: Sequence[str],
        within: Sequence[str | None] | None = None,
        titles: Sequence[str | None] | None = None,
        others: np.ndarray | None = None,
        run: "Map" = map,
    ) -> "Mentions":
        """Every place that the texts name. Namesakes are favoured inside a text's `within`, near the examples, and
        near the collection's other documents: `others` from `count_areas`, or else these texts themselves."""
        from geostore.mentions.finder import Finder

        finder = Finder(self.gazetteer, texts, titles, run)
        counts = self._example_counts + (finder.count_areas() if others is None else others)
        return finder.mentions(counts, [self._confinement(limit) for limit in within or [None] * len(texts)])

    def count_areas(self, texts: Sequence[str]) -> np.ndarray:
        """Where these texts are about. As `others`, it makes a text's mentions the same in any batch."""
        from geostore.mentions.finder import Finder

        return Finder(self.gazetteer, texts).count_areas()

    @cached_property
    def _example_counts(self) -> np.ndarray:
        from geostore.mentions.resolution.expectations import count_documents

        points = self.fitted.examples.points
        return count_documents(self.gazetteer, self.gazetteer.areas_at(points[:: len(points) // _COUNTED_EXAMPLES + 1]))

    def explain(self, text: str, within: str | None = None) -> dict[str, Any]:
        """`words` and `places` with their spans in the text, and `similar` examples by key."""
        return self.method.explain(tokenise([text]), self._confinement(within))


def _joined(*notes: str | None) -> str | None:
    return "; ".join(filter(None, notes)) or None


def _no_guesses(count: int) -> Guesses:
    numbers = (np.full((count, *shape), np.nan) for shape in ((3,), (), (), (), (ALTERNATIVES, 4)))
    return Guesses(*numbers, notes=np.full(count, None))  # type: ignore[misc]
