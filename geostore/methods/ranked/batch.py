"""What the sources work from: all that a model knows, and a batch of texts with what has been read from it."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from geostore.arrays import Arrays
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import NOWHERE
from geostore.mentions.offsets.finding import DISTANCE, HALFWAY, MEASURED, UNREAD
from geostore.mentions.resolution.expectations import UsualAreas
from geostore.methods.fitted_model import FittedModel
from geostore.methods.ranked.evidence import Pieces, Sites, no_pieces, pieces_at, strongest
from geostore.methods.ranked.place_names.name_likeness import name_likeness
from geostore.methods.ranked.place_names.reader import PlaceNameReader, PlaceNames
from geostore.methods.ranked.source import all_sources
from geostore.methods.similar import Similar
from geostore.methods.training.corpus import uncertainty_km
from geostore.text.terms import Counts
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows

_ENOUGH_EXAMPLES = 20  # to take it that a collection's texts have places
_POINT_LIKE_KM = 10.0  # an offset can be measured from a lake or a hill of this extent, as from a town

Value = TypeVar("Value")


class _Shared(Generic[Value]):
    """Python 3.11's `cached_property` has one lock for all objects, which would make threads take turns at batches."""

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out

    def __get__(self, batch: Any, _: Any) -> Value:
        return vars(batch).setdefault(self._work_out.__name__, self._work_out(batch))


class Knowledge:
    """`arrays` holds the model's own, the starter's, and what each source compiled."""

    def __init__(self, fitted: FittedModel, arrays: Arrays, gazetteer: Gazetteer) -> None:
        self.fitted, self.arrays, self.gazetteer = fitted, arrays, gazetteer
        self.examples = Sites(fitted.examples.points, arrays["example_areas"])
        self.example_uncertainty_km = uncertainty_km(fitted.examples.reliability)
        self.places = Sites(gazetteer.places.points, gazetteer.places.areas)
        self.usual_areas = UsualAreas.of(gazetteer, arrays["area_counts"])
        self.place_names = PlaceNameReader(arrays, gazetteer)
        self.sources = {source.name: source(self) for source in all_sources()}
        self.examples_inside: WeakKeyDictionary[Confinement, np.ndarray] = WeakKeyDictionary()
        self._scratch = threading.local()

    @property
    def area_support(self) -> np.ndarray:
        """A row of zeros for each area, which kernels borrow and leave as they found it. Each thread has its own."""
        if not hasattr(self._scratch, "support"):
            self._scratch.support = np.zeros((self.gazetteer.area_count, 3), np.float32)
        return self._scratch.support


class Batch:
    """Each property is worked out when a source first asks for it, and then shared with the others.

    `confinement` holds for all the texts. `areas` has one more area for each text to lie in, or NOWHERE.
    """

    def __init__(
        self,
        knowledge: Knowledge,
        tokens: Tokens,
        confinement: Confinement | None = None,
        areas: np.ndarray | None = None,
    ) -> None:
        self.knowledge, self.tokens, self.confinement, self.areas = knowledge, tokens, confinement, areas
        self.size, self._fitted = len(tokens.starts) - 1, knowledge.fitted
        self.is_confined = confinement is not None or areas is not None
        self.may_be_placeless = not self.is_confined and len(knowledge.examples.points) < _ENOUGH_EXAMPLES
        self._pieces: dict[str, Pieces] = {}

    def pieces(self, name: str) -> Pieces:
        """The evidence of the source with this name. That of a source that is left out is empty."""
        if name not in self._pieces:
            source = self.knowledge.sources[name]
            wanted = (source.setting or name) not in self._fitted.settings.without
            pieces = self._pieces[name] = (source.gather(self) if wanted else None) or no_pieces(self.size)
            if self.is_confined and not source.confines_itself:
                at = np.nonzero(pieces.present)
                pieces.present[at] = self.allows(pieces.points[at], None, at[0])
        return self._pieces[name]

    def evidence(self) -> dict[str, Pieces]:
        return {name: self.pieces(name) for name in self.knowledge.sources}

    def allows(self, points: np.ndarray, areas: np.ndarray | None, texts: np.ndarray) -> np.ndarray:
        """Whether each point may be the answer of its text. `areas` saves looking up those of the points."""
        allowed = self.confinement.holds(points, areas) if self.confinement else np.ones(len(points), bool)
        if self.areas is not None:
            areas = self.knowledge.gazetteer.areas_at(np.nan_to_num(points)) if areas is None else areas
            allowed &= (self.areas[texts] == NOWHERE) | (areas == self.areas[texts, None]).any(axis=1)
        return allowed

    def at_examples(self, examples: np.ndarray, present: np.ndarray, **measures: Any) -> Pieces:
        """Pieces at these examples, but for those that are hidden. The `measures` are those of `pieces_at`."""
        present = present & (self._fitted.example_weights.take(examples) > 0)
        least_km = self.knowledge.example_uncertainty_km.take(examples)
        return pieces_at(self.knowledge.examples, examples, present, least_km=least_km, **measures)

    @_Shared
    def terms(self) -> tuple[Counts, np.ndarray]:
        """The texts' terms, and the number of each among the examples' terms, or -1."""
        return self._fitted.encoder.terms(self.tokens)

    @_Shared
    def vectors(self) -> Rows:
        return self._fitted.encoder.vectors_of(*self.terms)

    @_Shared
    def similar(self) -> Similar:
        known, weights = self.knowledge, self._fitted.example_weights * self.knowledge.arrays["is_distinct"]
        if self.confinement:
            if self.confinement not in known.examples_inside:
                known.examples_inside[self.confinement] = self.confinement.holds(*known.examples)
            weights *= known.examples_inside[self.confinement]
        within = None if self.areas is None else (self.areas, known.examples.areas)
        return self._fitted.similar(self.vectors, weights=weights, within=within)

    @_Shared
    def circumstances(self) -> np.ndarray:
        """For each text, its length on a log scale, and how narrowly its row confines it, from 0 for not at all."""
        found = np.zeros((self.size, 2), np.float32)
        found[:, 0] = np.log(np.diff(self.tokens.starts).clip(1, 1000)) / 2 - 1.5
        if self.areas is not None:
            extent_km = self.knowledge.gazetteer.places.extent_km[self.areas].clip(10, 5000)
            found[:, 1] = (2.5 - np.log(extent_km) / 4) * (self.areas != NOWHERE)
        return found

    @_Shared
    def place_names(self) -> PlaceNames:
        anchors = np.stack([strongest(self.pieces(name)) for name in ("cells", "similar")], axis=1)
        return self.knowledge.place_names.read(
            self.tokens, self.circumstances, anchors, self._lifts, self.may_be_placeless
        )

    @_Shared
    def displaced(self) -> np.ndarray:
        """For each meaning of a place name, whether the text gives a distance from it."""
        named = self.place_names
        kinds = named.offsets.kinds.take(named.meanings.spans)
        has_distance = (kinds == MEASURED) | (kinds == DISTANCE) | (kinds == UNREAD) | (kinds == HALFWAY)
        is_small = self.knowledge.gazetteer.places.extent_km.take(named.meanings.places) < _POINT_LIKE_KM
        is_small |= named.is_town
        return has_distance & is_small & ("bearings" not in self._fitted.settings.without)

    @_Shared
    def name_likeness(self) -> np.ndarray:
        return name_likeness(self.tokens, self.place_names.spans, self.terms[0])

    def _lifts(self, texts: np.ndarray, places: np.ndarray, areas: np.ndarray) -> np.ndarray:
        """How much likelier the collection makes each place. One outside its text's confinement is ruled out."""
        lifts = self.knowledge.usual_areas.lifts(places, areas)
        return lifts * self.allows(self.knowledge.places.points[places], areas, texts) if self.is_confined else lifts
