"""Natural Earth's seas, lakes, rivers, ranges, islands and the like in, one named record for each out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components

from geostore.gazetteer import spellings
from geostore.gazetteer.building.sources import Landform
from tools.gazetteer.circles import circle_around
from tools.gazetteer.natural_earth import Feature, distinct, features, translations

_LAYERS = {
    "geography_marine_polys": "sea",
    "lakes": "lake",
    "rivers_lake_centerlines": "river",
    "geography_regions_polys": "area",
    "geography_regions_points": "site",
}
_TYPES = {
    **{"island": "island", "island group": "island", "range/mtn": "range", "foothills": "range"},
    **{"desert": "desert", "lake": "lake"},
}
_LEFT_OUT = {"continent", "dragons-be-here"}
_WATER_WORD = re.compile(
    r"(?i)\b(lakes?|reservoir|sea|lagoon|loch|lough|lago|laguna|lac|embalse|ozero|river|r[ií]o|canal|creek|branch"
    r"|channel|fork|bay|waterway|estuary|nile)\b"
)
_APART_DEGREES = 3.0  # pieces farther apart are namesakes, though Natural Earth links them to one article
_LEAST_EXTENT_KM, _POINT_EXTENT_KM = 2.0, 10.0
_LAST_BARE_RIVER_RANK = 6
_LONGEST_WORD_LIKE = 6


def landforms(folder: Path) -> list[Landform]:
    """Estuaries are left out, because they are drawn among the seas under the names of their whole rivers."""
    groups = defaultdict(list)
    for layer, usual in _LAYERS.items():
        for feature in features(folder, layer):
            kind = (feature["featurecla"] or "").lower()
            name = feature["name_en"] or feature["name"]
            is_estuary = usual == "sea" and (kind == "river" or (name or "").endswith(" River"))
            if name and kind not in _LEFT_OUT and not is_estuary:
                groups[_TYPES.get(kind, usual), name].append(feature)
    return [_landform(kind, pieces) for (kind, _), group in groups.items() for pieces in _adjoining(group)]


def _adjoining(group: list[Feature]) -> Iterator[list[Feature]]:
    boxes = shapely.envelope([feature["shape"] for feature in group])
    _, numbers = connected_components(shapely.distance(boxes[:, None], boxes) < _APART_DEGREES)
    for number in np.unique(numbers):
        yield [feature for feature, own in zip(group, numbers, strict=True) if own == number]


def _landform(kind: str, pieces: list[Feature]) -> Landform:
    pieces.sort(key=lambda piece: -piece["shape"].length)
    parts = shapely.get_parts([piece["shape"] for piece in pieces])
    circle = circle_around(shapely.geometrycollections(parts), draws=3000)
    extent_km = max(circle.extent_km, _LEAST_EXTENT_KM) if pieces[0]["shape"].length else _POINT_EXTENT_KM
    rank = pieces[0]["scalerank"]  # from 0 for what a map of the world shows, to about 10
    return Landform(_names(kind, pieces[0]), kind, circle.lat, circle.lon, extent_km, round(6.2 - 0.2 * rank, 1))


def _names(kind: str, feature: Feature) -> list[str]:
    english, own = feature["name_en"] or feature["name"], feature["name"] or ""
    label, forms = english, []
    if kind in ("lake", "river") and not _WATER_WORD.search(english):
        forms = [form.format(english) for form in spellings.LANDFORM_FORMS[kind]]
        label = own if english in own and _WATER_WORD.search(own) else forms[0]
    others = [name for name in translations(feature) if "(" not in name]
    others += [own] if own and not own.isupper() and "." not in own else []
    # "Bear" alone is no name for the Bear River. Other languages show that, by keeping the English word.
    stands_alone = kind == "river" and feature["scalerank"] <= _LAST_BARE_RIVER_RANK and label not in others
    words = set(label.split())
    others = [name for name in others if (stands_alone and name == english) or not set(name.split()) < words]
    others = [name for name in others if _is_distinctive(name)]
    return distinct([label, *forms, *others])


def _is_distinctive(name: str) -> bool:
    """Short names, such as "Back" or "Peace", are mostly words. landforms.toml has the well-known ones that are not."""
    if spellings.is_latin(name):
        return len(name) > _LONGEST_WORD_LIKE
    return spellings.is_transcription(name) or (len(name) == 2 and name[-1] in "海湖江河山")
