"""The place names in a text go in, and the likeliest towns and areas that they mean come out."""

import numpy as np

from geostore.grids.sphere import travel
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.candidates import log_extent, within_extent
from geostore.methods.ranked.evidence import Pieces, pieces_at
from geostore.methods.ranked.source import Source, Support

_OUTER_SHARE = 0.55  # of its extent, how far "northern Peru" is from the middle of Peru
_AREA_SIZES_KM = np.array([50.0, 250.0])  # areas vote as small, middling or large
_SEATS_KEPT = 3


class FromNames:
    """For a source whose origins are the batch's place candidates."""

    def names(self, batch: Batch, pieces: Pieces) -> np.ndarray:
        named = batch.place_names
        return named.mentions.names[named.candidates.mentions[pieces.origins]]


def _pieces(batch: Batch, chosen: np.ndarray, places: np.ndarray, size: np.ndarray) -> Pieces:
    named = batch.place_names
    broad, sharp = named.weights.T.take(chosen, axis=1)
    claims = named.candidates.claims.take(chosen)
    return pieces_at(
        batch.knowledge.places, places, chosen >= 0, broad=broad, sharp=sharp, size=size, extra=claims, origins=chosen
    )


def _extent_km(batch: Batch, places: np.ndarray) -> np.ndarray:
    return batch.knowledge.gazetteer.places.extent_km.take(places).clip(0.1)


class Towns(FromNames, Source):
    name, setting, proposes, precedence, support = "towns", "places", 6, 10, Support.HOLDS_NAMED

    def gather(self, batch: Batch) -> Pieces | None:
        if not len((named := batch.place_names).weights):
            return None
        towns = named.candidates.places.take(named.towns)
        return _pieces(batch, named.towns, towns, self.knowledge.gazetteer.places.log_population.take(towns) / 2 - 2)


class Areas(FromNames, Source):
    name, setting, proposes, precedence, support, votes = "areas", "places", 3, 70, Support.NAMED, False
    features = ("inside_small", "inside_middling", "inside_large", "inside_sharp", "strength")

    def gather(self, batch: Batch) -> Pieces | None:
        if not len((named := batch.place_names).weights):
            return None
        areas = named.candidates.places.take(named.areas)
        extent_km = _extent_km(batch, areas)
        pieces = _pieces(batch, named.areas, areas, log_extent(extent_km))
        if "bearings" not in self.knowledge.fitted.settings.without:
            east, north, km, _ = named.bearings.T.take(named.candidates.mentions.take(named.areas), axis=1)
            side = np.nonzero(pieces.present & ((east != 0) | (north != 0)) & (km == 0))
            pieces.points[side] = travel(pieces.points[side], east[side], north[side], _OUTER_SHARE * extent_km[side])
            pieces.size[side] = log_extent(0.75 * extent_km[side])
        return pieces

    def describe(self, batch: Batch, pieces: Pieces, candidates: np.ndarray) -> np.ndarray:
        extent_km, broad = (30 * np.exp(2 * pieces.size)).round(2), pieces.broad * pieces.present
        sizes = np.searchsorted(_AREA_SIZES_KM, extent_km)
        weights = np.stack([*(broad * (sizes == size) for size in range(3)), pieces.sharp * pieces.present], axis=1)
        votes = weights @ within_extent(pieces.points, extent_km, candidates)
        strength = broad[np.arange(len(broad)), pieces.present.argmax(axis=1)]
        return np.sqrt(np.hstack([votes, np.broadcast_to(strength[:, None, None], votes[:, :1].shape)]))


class Seats(FromNames, Source):
    """The largest town of each area that is named, since most of what happens in an area happens there."""

    name, setting, proposes, precedence, votes = "seats", "places", 2, 90, False

    def gather(self, batch: Batch) -> Pieces | None:
        if not len((named := batch.place_names).weights):
            return None
        chosen = named.areas[:, :_SEATS_KEPT]
        areas = named.candidates.places.take(chosen)
        seats = self.knowledge.gazetteer.places.seats.take(areas)
        return _pieces(batch, chosen, seats, log_extent(_extent_km(batch, areas)))
