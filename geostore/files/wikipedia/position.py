"""An article's own position, as against those that it merely mentions."""

import re
from collections.abc import Iterator, Sequence

import mwparserfromhell
from mwparserfromhell.nodes import Template

from geostore.files.positions.coordinates import parse_coordinate
from geostore.files.wikipedia.editions import EDITIONS, in_any_edition

LatLon = tuple[float, float]

_TITLE_TEMPLATES = in_any_edition("title_templates")
_LETTER_O = {
    name: edition.letter_o
    for edition in EDITIONS.values()
    for name in edition.coordinate_templates + edition.title_templates
}
_OTHER_WORLD = re.compile(rf"\b({'|'.join(in_any_edition('other_worlds'))})\b")
_OTHER_GLOBE = re.compile(r"globe\s*[:=]\s*(?!earth|erde|tierra|terra)[a-z]", re.IGNORECASE)
_LAT_FIELDS = [fields.lat[0] for edition in EDITIONS.values() for fields in edition.number_fields]
_SIGN_OF_A_POSITION = re.compile(
    rf"<mapframe|\{{\{{\s*({'|'.join(_LETTER_O)})\s*\||\|\s*({'|'.join(_LAT_FIELDS)})\s*=".replace(" ", "[ _]"),
    re.IGNORECASE,
)
_ASIDE = re.compile(r"<!--.*?-->|<ref[^<>]*/>|<ref\b.*?</ref>", re.DOTALL)
_CLOSE_MAP_ZOOM = 8  # an infobox's map at this scale is centred on its subject
_HEMISPHERES = re.compile("[NSEWOL]")


def primary_position(wikitext: str) -> LatLon | None:
    """A template shown by the title, or else what the first infobox says of the article's subject."""
    if not _SIGN_OF_A_POSITION.search(wikitext):
        return None
    templates = mwparserfromhell.parse(wikitext, skip_style_tags=True).filter_templates()
    infobox = next((t for t in templates if _name(t.name).startswith(in_any_edition("infobox_prefixes"))), None)
    if infobox is not None and _OTHER_WORLD.search(_name(infobox.name)):
        return None
    for template in filter(_is_shown_by_title, templates):
        if _OTHER_GLOBE.search(str(template)):
            return None
        if position := _template_position(template):
            return position
    if infobox is None or _OTHER_GLOBE.search(str(infobox)):
        return None
    return next(filter(None, _infobox_positions(infobox)), None)


def _name(node: object) -> str:
    return " ".join(_ASIDE.sub("", str(node)).replace("_", " ").lower().split())


def _values(template: Template) -> dict[str, str]:
    return {_name(param.name): _ASIDE.sub("", str(param.value)).strip() for param in template.params}


def _is_shown_by_title(template: Template) -> bool:
    name = _name(template.name)
    if name not in _LETTER_O:
        return False
    values = _values(template)
    if "ns" in values:  # the German template stands by the title unless it is only for the text
        return bool(values.get("article")) or not values.get("text")
    displays = re.findall(r"\w+", values.get("display", "").lower())
    return name in _TITLE_TEMPLATES or any(display in in_any_edition("title_displays") for display in displays)


def _template_position(template: Template) -> LatLon | None:
    values, letter_o = _values(template), _LETTER_O[_name(template.name)]
    if "ns" in values:
        return _position([values["ns"]], [values.get("ew", "")], letter_o)
    parts = [part for name, value in values.items() if name.isdigit() for part in value.upper().split("_")]
    letters = [index for index, part in enumerate(parts) if _HEMISPHERES.fullmatch(part)]
    if len(letters) >= 2:
        return _position(parts[: letters[0] + 1], parts[letters[0] + 1 : letters[1] + 1], letter_o)
    return None if letters else _position(parts[:1], parts[1:2], letter_o)


def _infobox_positions(infobox: Template) -> Iterator[LatLon | None]:
    for param in infobox.params:
        if _name(param.name) in in_any_edition("coordinate_fields"):
            inner = [template for template in param.value.filter_templates() if _name(template.name) in _LETTER_O]
            if len(inner) == 1:
                yield _template_position(inner[0])
    values = _values(infobox)
    for edition in EDITIONS.values():
        for fields in edition.number_fields:
            lat, lon = ([values.get(name, "") for name in axis] for axis in fields)
            # Breite and Länge are also width and length. As a position they come with a region's code.
            is_a_size = fields.lat == ("breite",) and "/" not in lat[0] and not values.get("region-iso")
            if lat[0] and lon[0] and not is_a_size:
                yield _position(lat, lon, edition.letter_o)
    for frame in mwparserfromhell.parse(str(infobox), skip_style_tags=True).filter_tags(matches="^<mapframe"):
        view = {_name(attribute.name): str(attribute.value) for attribute in frame.attributes}
        if view.get("zoom", "").isdigit() and int(view["zoom"]) >= _CLOSE_MAP_ZOOM:
            yield _position([view.get("latitude", "")], [view.get("longitude", "")], "W")


def _position(lat_parts: Sequence[str], lon_parts: Sequence[str], letter_o: str) -> LatLon | None:
    try:
        lat, lon = (parse_coordinate(_as_one_angle(parts, letter_o)) for parts in (lat_parts, lon_parts))
    except ValueError:
        return None
    if lat and lon and lat.axis != "lon" and lon.axis != "lat" and abs(lat.value) <= 90 and abs(lon.value) <= 180:
        return (round(lat.value, 6), round(lon.value, 6)) if lat.value or lon.value else None
    return None


def _as_one_angle(parts: Sequence[str], letter_o: str) -> str:
    pieces = " ".join(parts).replace("/", " ").upper().split()
    return " ".join(letter_o if piece == "O" else piece for piece in pieces)
