"""What each edition calls things. Another edition needs one more entry.

Names are in lower case, with spaces for underscores. All entries apply to every dump, since editions borrow each
other's templates and dumps misstate their language.
"""

from typing import NamedTuple


class Fields(NamedTuple):
    """An infobox's fields for one position: degrees, minutes, seconds and hemisphere of each axis."""

    lat: tuple[str, ...]
    lon: tuple[str, ...]


class Edition(NamedTuple):
    coordinate_templates: tuple[str, ...]
    title_templates: tuple[str, ...]  # these always give the article's own position
    title_displays: tuple[str, ...]  # the values of `display` that make a position the article's own
    infobox_prefixes: tuple[str, ...]
    coordinate_fields: tuple[str, ...]  # an infobox's field that holds a coordinate template
    number_fields: tuple[Fields, ...]
    other_worlds: tuple[str, ...]  # words in the name of an infobox for a place that is not on Earth
    hidden_links: tuple[str, ...]  # namespaces whose links are no part of the text
    redirect_words: tuple[str, ...]
    letter_o: str  # the hemisphere that O stands for


def _fields(lat: str, lon: str) -> Fields:
    return Fields(tuple(lat.split("|")), tuple(lon.split("|")))


EDITIONS = {
    "en": Edition(
        coordinate_templates=("coord", "coor", "coor d", "coor dm", "coor dms", "coordinates"),
        title_templates=tuple(f"coor {where} {unit}" for where in ("title", "at") for unit in ("d", "dm", "dms")),
        title_displays=("title", "t", "it", "ti"),
        infobox_prefixes=("infobox", "geobox"),
        coordinate_fields=("coordinates", "coords", "coord", "coor", "location"),
        number_fields=(
            _fields("latd|latm|lats|latns", "longd|longm|longs|longew"),
            _fields("lat d|lat m|lat s|lat ns", "long d|long m|long s|long ew"),
            _fields("lat deg|lat min|lat sec|lat dir", "lon deg|lon min|lon sec|lon dir"),
            _fields(
                "lat degrees|lat minutes|lat seconds|lat direction",
                "long degrees|long minutes|long seconds|long direction",
            ),
            _fields("latitude", "longitude"),
            _fields("lat", "long"),
            _fields("lat", "lon"),
        ),
        other_worlds=("lunar", "moon", "mars", "martian", "venus", "mercury", "planet", "crater data", "celestial"),
        hidden_links=("file", "image", "category"),
        redirect_words=("redirect",),
        letter_o="W",
    ),
    "de": Edition(
        coordinate_templates=("coordinate",),
        title_templates=(),
        title_displays=(),
        infobox_prefixes=("infobox",),
        coordinate_fields=("koordinaten", "koordinate"),
        number_fields=(
            _fields("breitengrad|breitenminute|breitensekunde", "längengrad|längenminute|längensekunde"),
            _fields("koordinate breitengrad", "koordinate längengrad"),
            _fields("breite", "länge"),
            _fields("geo-breite", "geo-länge"),
            _fields("ns", "ew"),
        ),
        other_worlds=("mondkrater", "mondstruktur", "marskrater", "mond", "asteroid"),
        hidden_links=("datei", "bild", "kategorie"),
        redirect_words=("weiterleitung",),
        letter_o="E",
    ),
    "es": Edition(
        coordinate_templates=("coordenadas",),
        title_templates=(),
        title_displays=("título", "titulo"),
        infobox_prefixes=("ficha",),
        coordinate_fields=("coordenadas",),
        number_fields=(_fields("latitud", "longitud"),),
        other_worlds=("marte", "extraterrestre", "celeste"),
        hidden_links=("archivo", "imagen", "categoría"),
        redirect_words=("redirección", "redireccion"),
        letter_o="W",
    ),
    "pt": Edition(
        coordinate_templates=(),
        title_templates=("geocoordenadas",),
        title_displays=(),
        infobox_prefixes=("info/",),
        coordinate_fields=(),
        number_fields=(
            _fields("latg|latm|lats|latp", "long|lonm|lons|lonp"),
            _fields("latg|latm|lats|latp", "longg|longm|longs|longp"),
        ),
        other_worlds=("lua",),
        hidden_links=("ficheiro", "arquivo", "imagem", "categoria"),
        redirect_words=("redirecionamento",),
        letter_o="W",
    ),
}


def in_any_edition(part: str) -> tuple[str, ...]:
    return tuple(name for edition in EDITIONS.values() for name in getattr(edition, part))
