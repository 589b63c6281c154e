"""Chooses the columns that hold a row's position."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from shlex import quote

from geostore.errors import InputError
from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field, field_named
from geostore.files.columns.system_columns import with_row_systems
from geostore.files.options import NO_COLUMN, ReadOptions
from geostore.files.positions.coordinates import parse_coordinate, parse_pair
from geostore.files.positions.geometry import is_geometry, projection_from, stated_crs
from geostore.files.positions.near_towns import lie_near_towns
from geostore.files.positions.parsing import PositionReader, Rows
from geostore.files.positions.split_angles import with_its_parts
from geostore.files.table import Table, listing
from geostore.mentions.coordinates.angles import Angle

_JUDGED_CELLS = 50
_PRECISE_DEGREES = re.compile(r"\s*-?\d{1,3}[.,]\d{3,}\s*")
_PRECISE_PAIR = re.compile(r"\d[.,]\d{3,}\D.*\d[.,]\d{3,}", re.DOTALL)
_TWO_NUMBERS = re.compile(r"\d\D*\W\D*\d")  # a code such as SN123456 may be no grid reference
_AXES = {"lat": (synonyms.LAT, synonyms.Y), "lon": (synonyms.LON, synonyms.X)}
_NOT_A_POSITION = {"min", "max", "sec", "error", "err", "delta", "span", "accuracy", "uncertainty", "precision", "bbox"}


def choose_position(fields: Sequence[Field], table: Table, sample: Rows, options: ReadOptions) -> PositionReader | None:
    """A layer's own geometry comes before any column that the user does not name."""
    geometry = Field("geometry", len(table.columns), (), [row[-1] for row in sample]) if table.has_geometry else None
    if bool(options.lat) != bool(options.lon):
        raise InputError("--lat and --lon go together. For one column that holds both, use --position")
    if options.axes not in (None, "lat,lon", "lon,lat"):
        raise InputError(f"--axes is lat,lon or lon,lat, not {options.axes!r}")
    if options.position == NO_COLUMN:
        return None
    if options.lat and options.lon:
        chosen = [field_named(name, fields) for name in dict.fromkeys([options.lat, options.lon])]
    elif options.position:
        chosen = [field_named(options.position, [*fields, geometry] if geometry else fields)]
    elif geometry and geometry.filled:
        chosen = [geometry]
    else:
        chosen = _by_names_and_values(fields, options) or ([geometry] if geometry else [])
    if not chosen:
        return None
    crs = options.crs or (chosen[0] is geometry and table.crs) or stated_crs(chosen[0].filled)
    if len(chosen) == 2:
        chosen = [with_its_parts(field, axis, fields) for field, axis in zip(chosen, ("lat", "lon"), strict=True)]
    axes = options.axes or (_axes_in_name(chosen[0].name) if len(chosen) == 1 else None)
    reader = PositionReader(chosen, axes, projection_from(crs), synonyms.letter_o(table.columns))
    is_settled = chosen[0] is geometry or bool(crs and not reader.projection)
    return reader if is_settled else with_row_systems(reader, fields, sample)


def _by_names_and_values(fields: Sequence[Field], options: ReadOptions) -> list[Field]:
    pairs = _named_pairs(fields)
    singles = [field for field in fields if _holds_positions(field)]
    singles = [field for field in singles if not any(field.name.startswith(f"{other.name}.") for other in singles)]
    in_degrees = [(rank, pair) for rank, pair in pairs if _holds_degrees(pair)]
    filled = [(rank, pair) for rank, pair in pairs if pair[0].filled or pair[1].filled]
    if options.crs and (projected := [entry for entry in filled if entry not in in_degrees]):
        return _best_pair(projected)
    if in_degrees:
        return _best_pair(in_degrees)
    if singles:
        return [min(singles, key=lambda field: synonyms.rank(field.name, synonyms.POSITION) is None)]
    if filled or pairs:
        return _best_pair(filled or pairs[:1])
    if pair := _pair_with_hemispheres(fields):
        return pair
    for field in fields:
        has_digits = any(re.search(r"\d", str(cell)) for cell in field.filled if not isinstance(cell, dict))
        if synonyms.squeezed(field.own_name) in synonyms.POSITION and (has_digits or not field.filled):
            return [field]
    _refuse_stray_coordinates(fields)
    return []


def _axis_name(name: str, axis: str) -> tuple[int, tuple[str, ...]] | None:
    """Whether a name is a coordinate's: its rank, and the other words, which its partner must share."""
    words, whole = synonyms.words(name), synonyms.squeezed(name)
    if _NOT_A_POSITION & set(words):
        return None
    for kind, vocabulary in enumerate(_AXES[axis]):
        for word in sorted(vocabulary, key=lambda word: (word not in words, -len(word))):
            if word in words:
                rest = tuple(other for other in words if other != word)
            elif whole.startswith(word) or whole.endswith(word):
                rest = (whole.removeprefix(word) if whole.startswith(word) else whole.removesuffix(word),)
                if len(word) < 3 and rest[0] not in synonyms.COORDINATE_QUALIFIERS:
                    continue
            else:
                continue
            rest = tuple(other for other in rest if other not in (*synonyms.COORDINATE_QUALIFIERS, *_AXES[axis][1]))
            return 2 * kind + bool(rest), rest
    return None


def _named_pairs(fields: Sequence[Field]) -> list[tuple[int, list[Field]]]:
    lats = [(field, found) for field in fields if (found := _axis_name(field.name, "lat"))]
    lons = [(field, found) for field in fields if (found := _axis_name(field.name, "lon"))]
    pairs = []
    for lat, (rank, rest) in lats:
        partners = [lon for lon, found in lons if found == (rank, rest) and lon is not lat]
        if partners:
            lon = min(partners, key=lambda lon: abs(lon.column - lat.column - 0.5))
            if (rank < 2 or _may_be_coordinates([lat, lon])) and not _are_sizes(lat, lon):
                pairs.append((rank, [lat, lon]))
    return pairs


def _may_be_coordinates(pair: list[Field]) -> bool:
    """X and Y, or North and East, are also names for pixels, counts and neighbours."""
    values = [angle.value for field in pair for angle in _angles(field)]
    return any(value % 1 or abs(value) > 10_000 for value in values) or not (pair[0].filled or pair[1].filled)


def _are_sizes(lat: Field, lon: Field) -> bool:
    """Breite and Länge are also width and length, which have few decimals."""
    words = set(synonyms.words(lat.name))
    if words.isdisjoint(synonyms.SIZE_OR_COORDINATE) or not lat.filled:
        return False
    points = [(y.value, x.value) for y, x in zip(_angles(lat), _angles(lon), strict=False)]
    is_precise = any(round(value, 2) != value for point in points for value in point)
    return bool(words & {"m", "cm", "mm", "km"}) or bool(points and not is_precise and not lie_near_towns(points))


def _best_pair(pairs: list[tuple[int, list[Field]]]) -> list[Field]:
    best_rank = min(rank for rank, _ in pairs)
    best = [pair for rank, pair in pairs if rank == best_rank]
    if len(best) > 1 and best_rank % 2 and any(pair[0].sample != best[0][0].sample for pair in best):
        choices = " or ".join(f"--lat {quote(lat.name)} --lon {quote(lon.name)}" for lat, lon in best[:4])
        raise InputError(f"which columns hold the position? Choose {choices}")
    return max(best, key=lambda pair: len(pair[0].filled))


def _angles(field: Field) -> list[Angle]:
    angles = []
    for cell in field.filled[:_JUDGED_CELLS]:
        with suppress(ValueError):
            angles.append(parse_coordinate(cell))
    return list(filter(None, angles))


def _most(count: int, field: Field) -> bool:
    return count > min(len(field.filled), _JUDGED_CELLS) / 2


def _holds_degrees(pair: list[Field]) -> bool:
    return all(_most(sum(abs(angle.value) <= 360 for angle in _angles(field)), field) for field in pair)


def _holds_positions(field: Field) -> bool:
    is_named_so = (
        synonyms.rank(field.own_name, (*synonyms.POSITION, "location", "position", "point", "geo")) is not None
    )
    count = 0
    for cell in field.filled[:_JUDGED_CELLS]:
        if is_geometry(cell):
            count += 1
        elif is_named_so or isinstance(cell, str):
            with suppress(ValueError):
                if pair := parse_pair(cell):
                    count += is_named_so or bool((_TWO_NUMBERS if pair[0].axis else _PRECISE_PAIR).search(cell))
    return _most(count, field) and not _NOT_A_POSITION & set(synonyms.words(field.name))


def _axes_in_name(name: str) -> str | None:
    whole = synonyms.squeezed(name)
    if re.search(r"lat(itude)?(lon|lng)|geopoint", whole):
        return "lat,lon"
    return "lon,lat" if re.search(r"(lon|lng|long|longitude)lat|xy$", whole) else None


def _pair_with_hemispheres(fields: Sequence[Field]) -> list[Field]:
    for pair in pairwise(fields):
        axes = [{angle.axis for angle in _angles(field) if angle.value % 1} for field in pair]
        if axes in ([{"lat"}, {"lon"}], [{"lon"}, {"lat"}]):
            return list(pair if axes[0] == {"lat"} else reversed(pair))
    return []


def _refuse_stray_coordinates(fields: Sequence[Field]) -> None:
    """Queueing rows that have a position would throw their examples away in silence."""
    remedy = "or pass --position none if there is no position"
    for field in fields:
        if synonyms.squeezed(field.own_name) in ("latitude", "lat", "longitude", "lon", "lng") and _angles(field):
            others = listing(other.name for other in fields if other is not field)
            raise InputError(f"{field.name} has no partner among {others}: name both with --lat and --lon, {remedy}")
    for first, second in pairwise(fields):
        rows = list(zip(first.sample, second.sample, strict=True))
        precise = [row for row in rows if all(_PRECISE_DEGREES.fullmatch(str(cell)) for cell in row)]
        if len(precise) > len(first.filled) / 2:
            points = [(float(str(a).replace(",", ".")), float(str(b).replace(",", "."))) for a, b in precise]
            for lat, lon, ordered in ((first, second, points), (second, first, [(b, a) for a, b in points])):
                if lie_near_towns(ordered):
                    flags = f"--lat {quote(lat.name)} --lon {quote(lon.name)}"
                    raise InputError(f"are {lat.name} and {lon.name} the position? Pass {flags}, {remedy}")
