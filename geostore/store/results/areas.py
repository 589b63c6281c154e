"""From a typed name, such as "Texas", "FR,DE" or "Georgia, US", to the labels that results in that area carry."""

from functools import lru_cache

from geostore.errors import InputError
from geostore.gazetteer.confinement import area_called
from geostore.gazetteer.gazetteer import Gazetteer, built_in
from geostore.gazetteer.records import COUNTRY, COUNTY, NOWHERE, REGION

_COLUMNS = {COUNTY: "county", REGION: "region", COUNTRY: "country"}


@lru_cache(maxsize=1000)
def labels_of(name: str) -> list[dict[str, str | None]]:
    """For each area that is meant, what the columns of a result in it hold."""
    gazetteer = built_in()
    found = []
    for typed, area in _areas(gazetteer, name).items():
        kind, above = gazetteer.places.kinds[area], gazetteer.places.areas[area]
        names = gazetteer.labels(above)
        labels = {column: names[each] for each, column in _COLUMNS.items() if each >= kind and above[each] != NOWHERE}
        found.append(labels)
        if kind != COUNTRY:  # a result from before an upgrade may spell it as it was typed
            found.append(labels | {_COLUMNS[kind]: typed})
    return found


def _areas(gazetteer: Gazetteer, name: str) -> dict[str, int]:
    """Commas join an area to those around it, or else list areas of one kind."""
    pieces = [piece.strip() for piece in name.split(",") if piece.strip()]
    if not pieces:
        raise InputError("Name a country or a region, such as France or Texas.")
    try:
        return {pieces[0]: area_called(gazetteer, ", ".join(pieces))}
    except InputError:
        listed = {piece: area_called(gazetteer, piece) for piece in pieces}
        if len({gazetteer.places.kinds[area] for area in listed.values()}) > 1:
            raise
        return listed
