"""What the sources work from: all that a model knows, and a batch of texts with what has been read from it."""

import threading
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from geostore.arrays import Arrays
from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.methods.fitted_model import FittedModel
from geostore.methods.ranked.evidence import Pieces, Sites, no_pieces, strongest
from geostore.methods.ranked.place_names.reader import PlaceNameReader, PlaceNames
from geostore.methods.ranked.source import all_sources
from geostore.methods.similar import Similar
from geostore.text.terms import Counts
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows


class Knowledge:
    """`arrays` holds the model's own, the starter's, and what each source compiled."""

    def __init__(self, fitted: FittedModel, arrays: Arrays, gazetteer: Gazetteer) -> None:
        self.fitted, self.arrays, self.gazetteer = fitted, arrays, gazetteer
        self.examples = Sites(fitted.examples.points, arrays["example_areas"])
        self.places = Sites(gazetteer.places.points, gazetteer.places.areas)
        self.place_names = PlaceNameReader(arrays, gazetteer)
        self.sources = {source.name: source(self) for source in all_sources()}
        self.inside: WeakKeyDictionary[Confinement, dict[int, np.ndarray]] = WeakKeyDictionary()
        self._scratch = threading.local()

    @property
    def area_support(self) -> np.ndarray:
        """A row of zeros for each area, which kernels borrow and leave as they found it. Each thread has its own."""
        if not hasattr(self._scratch, "support"):
            self._scratch.support = np.zeros((self.gazetteer.area_count, 3), np.float32)
        return self._scratch.support


class Batch:
    """Each property is worked out when a source first asks for it, and then shared with the others."""

    def __init__(self, knowledge: Knowledge, tokens: Tokens, confinement: Confinement | None = None) -> None:
        self.knowledge, self.tokens, self.confinement = knowledge, tokens, confinement
        self.size, self._fitted = len(tokens.starts) - 1, knowledge.fitted
        self._pieces: dict[str, Pieces] = {}

    def pieces(self, name: str) -> Pieces:
        """The evidence of the source with this name."""
        if name not in self._pieces:
            source = self.knowledge.sources[name]
            wanted = (source.setting or name) not in self._fitted.settings.without
            self._pieces[name] = (source.gather(self) if wanted else None) or no_pieces(self.size)
        return self._pieces[name]

    def evidence(self) -> dict[str, Pieces]:
        return {name: self.pieces(name) for name in self.knowledge.sources}

    def inside(self, sites: Sites) -> np.ndarray:
        """Which sites lie within the confinement. The answer is kept, so pass sites that live as long as the model."""
        assert self.confinement
        known = self.knowledge.inside.setdefault(self.confinement, {})
        if id(sites) not in known:
            known[id(sites)] = self.confinement.holds(*sites)
        return known[id(sites)]

    @cached_property
    def terms(self) -> tuple[Counts, np.ndarray]:
        """The texts' terms, and the number of each among the examples' terms, or -1."""
        return self._fitted.encoder.terms(self.tokens)

    @cached_property
    def vectors(self) -> Rows:
        return self._fitted.encoder.vectors_of(*self.terms)

    @cached_property
    def example_weights(self) -> np.ndarray:
        weights = self._fitted.example_weights
        return weights * self.inside(self.knowledge.examples) if self.confinement else weights

    @cached_property
    def similar(self) -> Similar:
        return self._fitted.similar(self.vectors, weights=self.example_weights)

    @cached_property
    def place_names(self) -> PlaceNames:
        anchors = np.stack([strongest(self.pieces(name)) for name in ("cells", "similar")], axis=1)
        return self.knowledge.place_names.read(self.tokens, anchors, self.confinement, self.knowledge.area_support)
