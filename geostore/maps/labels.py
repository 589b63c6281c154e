"""A view in, the names of the countries and towns that are worth showing in it out, the most important first."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from geostore.gazetteer import outlines
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import TOWN
from geostore.grids.sphere import lat_lon
from geostore.maps import backdrop
from geostore.maps.boxes import Box

_FIRST_TOWN_ZOOM, _LAST_TOWN_ZOOM, _BEYOND_ANY_ZOOM = 3, 10, 30
_PARTS = 9  # the largest town in each of this many by this many parts of a view is named
_MOST_TOWNS_IN_A_FILE = 8000


class Label(NamedTuple):
    """Zooms are MapLibre's: at zoom 0 the world is 512 pixels wide."""

    kind: str  # country or town
    name: str
    lat: float
    lon: float
    from_zoom: float = 0
    to_zoom: float = _BEYOND_ANY_ZOOM


class _Towns(NamedTuple):
    """The largest first."""

    places: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    log_population: np.ndarray

    def fit_for(self, zoom: float) -> np.ndarray:
        return self.log_population >= 7.6 - 0.7 * zoom

    def labels(self, rows: np.ndarray, from_zoom: int = 0) -> list[Label]:
        named = zip(built_in().labels(self.places[rows]), self.lat[rows].tolist(), self.lon[rows].tolist(), strict=True)
        return [Label("town", name, lat, lon, from_zoom) for name, lat, lon in named if name]


def in_view(box: Box, zoom: float) -> list[Label]:
    names = [Label(*country[:4]) for country in _countries() if country.from_zoom <= zoom < country.to_zoom]
    if zoom < _FIRST_TOWN_ZOOM or box.west >= box.east or box.south >= box.north:
        return names
    towns = _towns()
    across, up = (towns.lon - box.west) % 360 / (box.east - box.west), (towns.lat - box.south) / (box.north - box.south)
    seen = np.flatnonzero((across < 1) & (up >= 0) & (up < 1) & towns.fit_for(zoom))
    parts = (across[seen] * _PARTS).astype(int) * _PARTS + (up[seen] * _PARTS).astype(int)
    return names + towns.labels(_first_in_each(parts, seen))


def around_points(lat: np.ndarray, lon: np.ndarray) -> list[Label]:
    """For a map with no server to ask: the names at every zoom, with towns only near the points."""
    towns, names = _towns(), list(_countries())
    is_named = np.zeros(len(towns.places), bool)
    for zoom in range(_FIRST_TOWN_ZOOM, _LAST_TOWN_ZOOM + 1):
        degrees = 90 / 2**zoom  # 128 pixels
        around = np.add.outer(np.arange(-2, 3) << 20, np.arange(-2, 3)).ravel()
        near = np.add.outer(np.unique(_squares(lat, lon, degrees)), around)
        squares = _squares(towns.lat, towns.lon, degrees)
        seen = np.flatnonzero(np.isin(squares, near) & towns.fit_for(zoom))
        largest = _first_in_each(squares[seen], seen)
        new = largest[~is_named[largest]][: _MOST_TOWNS_IN_A_FILE - is_named.sum()]
        is_named[new] = True
        names += towns.labels(new, zoom)
    return names


def as_geojson(labels: list[Label]) -> dict[str, Any]:
    return backdrop.collection(
        [
            backdrop.feature(
                {"type": "Point", "coordinates": [round(each.lon, 4), round(each.lat, 4)]},
                label=f"{each.kind}:{each.name}",
                rank=rank,
                from_zoom=int(each.from_zoom),
                to_zoom=round(each.to_zoom),
            )
            for rank, each in enumerate(labels)
        ]
    )


def _squares(lat: np.ndarray, lon: np.ndarray, degrees: float) -> np.ndarray:
    return (((lat + 90) // degrees).astype(np.int64) << 20) + ((lon + 180) // degrees).astype(np.int64)


def _first_in_each(groups: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return np.sort(rows[np.unique(groups, return_index=True)[1]])


@cache
def _countries() -> list[Label]:
    labelled = ((each.name, *each.label_at) for each in outlines.outlines() if each.kind == "country" and each.label_at)
    labels = (Label("country", name, lat, lon, zoom - 0.8, max(6.5, zoom + 2)) for name, lat, lon, zoom in labelled)
    return sorted(labels, key=lambda label: (label.from_zoom, label.name))


@cache
def _towns() -> _Towns:
    places = built_in().places
    towns = np.flatnonzero(places.kinds == TOWN)
    towns = towns[np.argsort(-places.log_population[towns], kind="stable")]
    return _Towns(towns, *lat_lon(places.points[towns]), places.log_population[towns])
