"""The place names in a text go in, and the likeliest towns and areas that they mean come out."""

from typing import ClassVar

import numpy as np

from geostore.grids.sphere import travel
from geostore.mentions.offsets import finding as offsets
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.candidates import log_extent, within_extent
from geostore.methods.ranked.evidence import Pieces, best_entries, pieces_at, side_by_side
from geostore.methods.ranked.source import Source, Support

_TOWNS_KEPT, _AREAS_KEPT, _SEATS_KEPT = 12, 6, 2
_OUTER_SHARE = 0.55  # of its extent, how far "northern Peru" is from the middle of Peru
_AREA_SIZES_KM = np.array([50.0, 250.0])  # areas vote as small, middling or large


class FromNames:
    """For a source whose origins are the meanings of the batch's place names."""

    confines_itself: ClassVar[bool] = True  # a place outside is never a meaning

    def names(self, batch: Batch, pieces: Pieces) -> np.ndarray:
        named = batch.place_names
        return np.append(named.spans.names[named.meanings.spans], -1)[pieces.origins]


def best_meanings(batch: Batch, wanted: np.ndarray, most: int) -> Pieces | None:
    """Each text's best meanings among the `wanted`, at their places, with the place's extent as `least_km`."""
    named = batch.place_names
    if not wanted.any():
        return None
    chosen = best_entries(named.meanings.starts, named.scores * wanted, most)
    places, (broad, sharp) = named.meanings.places.take(chosen), named.weights.T.take(chosen, axis=1)
    return pieces_at(
        batch.knowledge.places,
        places,
        chosen >= 0,
        broad=broad,
        sharp=sharp,
        size=batch.knowledge.gazetteer.places.prominence.take(places) / 2 - 2,
        extra=named.meanings.probabilities.take(chosen),
        least_km=batch.knowledge.gazetteer.places.extent_km.take(places),
        origins=chosen,
    )


class Towns(FromNames, Source):
    name, setting, proposes, precedence, support = "towns", "places", 6, 10, Support.HOLDS_NAMED

    def gather(self, batch: Batch) -> Pieces | None:
        """A text that is "8 miles south of" a town is not at the town, so that mention is left to the offsets."""
        return best_meanings(batch, batch.place_names.is_town & ~batch.displaced, _TOWNS_KEPT)


class Areas(FromNames, Source):
    name, setting, proposes, precedence, support, votes = "areas", "places", 3, 25, Support.NAMED, False
    features = ("inside_small", "inside_middling", "inside_large", "inside_sharp", "strength")

    def gather(self, batch: Batch) -> Pieces | None:
        named = best_meanings(batch, ~batch.place_names.is_town & ~batch.displaced, _AREAS_KEPT)
        if named and "bearings" not in self.knowledge.fitted.settings.without:
            _move_to_side(batch, named)
        several = [pieces for pieces in (self._of_rows(batch), named) if pieces]
        if not several:
            return None
        pieces = side_by_side(several) if len(several) > 1 else several[0]
        return pieces._replace(size=log_extent(pieces.least_km))

    def describe(self, batch: Batch, pieces: Pieces, candidates: np.ndarray) -> np.ndarray:
        broad, sizes = pieces.broad * pieces.present, np.searchsorted(_AREA_SIZES_KM, pieces.least_km)
        weights = np.stack([*(broad * (sizes == size) for size in range(3)), pieces.sharp * pieces.present], axis=1)
        votes = weights @ within_extent(pieces.points, pieces.least_km, candidates)
        return np.sqrt(np.hstack([votes, np.broadcast_to(broad.max(axis=1)[:, None, None], votes[:, :1].shape)]))

    def _of_rows(self, batch: Batch) -> Pieces | None:
        """The area that a row's own columns name counts as one that its text surely names."""
        if batch.areas is None:
            return None
        areas = batch.areas[:, None]
        extent_km, no_origin = self.knowledge.gazetteer.places.extent_km[areas], np.full(areas.shape, -1)
        sharp = 1 / (1 + np.square(extent_km / 8))
        return pieces_at(
            self.knowledge.places,
            areas,
            areas > 0,
            broad=0.98,
            sharp=sharp,
            extra=1,
            least_km=extent_km,
            origins=no_origin,
        )


def _move_to_side(batch: Batch, areas: Pieces) -> None:
    found, spans = batch.place_names.offsets, batch.place_names.meanings.spans.take(areas.origins)
    kinds = found.kinds.take(spans)
    side = np.nonzero(areas.present & ((kinds == offsets.SIDE) | (kinds == offsets.HEADING)))
    east, north = found.east_km[spans[side]], found.north_km[spans[side]]
    areas.points[side] = travel(areas.points[side], east, north, _OUTER_SHARE * areas.least_km[side])
    areas.least_km[side] *= 0.75


class Seats(FromNames, Source):
    """The largest town of each area that is named, since much of what happens in an area happens there."""

    name, setting, proposes, precedence, votes = "seats", "places", 1, 90, False
    confines_itself = False

    def gather(self, batch: Batch) -> Pieces | None:
        areas = Pieces(*(column[:, :_SEATS_KEPT] for column in batch.pieces("areas")))
        if not (areas.present.size and len(batch.place_names.scores)):
            return None
        seats = self.knowledge.gazetteer.places.seats.take(batch.place_names.meanings.places.take(areas.origins))
        points, in_areas = (column.take(seats, axis=0) for column in self.knowledge.places)
        present = areas.present & (areas.origins >= 0) & (seats > 0)
        return areas._replace(present=present, points=points, areas=in_areas, least_km=np.zeros_like(areas.least_km))
