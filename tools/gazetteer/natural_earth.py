"""Natural Earth's shapefiles in, records with their shapes out."""

from pathlib import Path
from typing import Any

import shapely
from pyogrio.raw import read

Feature = dict[str, Any]  # its fields by their names in small letters, and its `shape`

_LANGUAGES = "en de es fr pt it nl pl sv tr hu id vi ru uk el ar fa he hi bn ur zh zht ja ko"


def features(folder: Path, layer: str) -> list[Feature]:
    description, _, shapes, columns = read(next(folder.rglob(f"ne_10m_{layer}.shp")))
    fields = [field.lower() for field in description["fields"]]
    rows = zip(*(column.tolist() for column in columns), strict=True)
    valid = shapely.make_valid(shapely.from_wkb(shapes), method="structure")
    return [
        dict(zip(fields, row, strict=True), shape=shape)
        for row, shape in zip(rows, valid, strict=True)
        if shape is not None and not shape.is_empty
    ]


def translations(feature: Feature) -> list[str]:
    return distinct(feature.get(f"name_{language}") for language in _LANGUAGES.split())


def distinct(names: Any) -> list[str]:
    return list(dict.fromkeys(" ".join(name.split()) for name in names if name and name.strip()))
