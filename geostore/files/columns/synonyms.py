"""What columns are called in English, German, Spanish, Portuguese and French, and in Darwin Core."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Where several columns match, the earlier name wins.
ID = _names("id occurrenceid gbifid idstr docid documentid identifier identificador identifiant uuid guid pk kennung")
ID_WORDS = _names("id identifier uuid key nr no number nummer numero num code codigo cod ref reference referencia")
NOT_ID_WORDS = _names(
    "of postal zip post phone telephone fax house street haus country state region area type category class parent"
    " row line object"
)
ROW_NUMBER = _names("fid ogcfid objectid oid gid index rowid rownumber")
PERSON_WORDS = _names("user author autor auteur usuario benutzer owner creator screen username first last contact")
TITLE = _names(
    "title titel titulo titre headline heading name nombre nome nom bezeichnung denominacion denominacao denomination"
    " designacao designation identificacao intitule libelle appellation label subject betreff asunto assunto"
    " uberschrift sitename toponym"
)
MAIN_TEXT = _names(
    "text texto texte fulltext body content contents inhalt contenido conteudo contenu description beschreibung"
    " descripcion descricao desc descr descriptif abstract summary zusammenfassung resumen resumo resume sintese"
)
TEXT = MAIN_TEXT + _names(
    "narrative story article message nachricht mensaje mensagem tweet post caption inscription transcript document"
    " report bericht review details comment comments kommentar comentario comentarios commentaire notes note remarks"
    " bemerkung bemerkungen observaciones observacoes remarques historique"
)
PLACE = _names(
    "locality verbatimlocality locationremarks location locationdescription place address ort fundort standort"
    " adresse lugar localidad ubicacion direccion local localidade localizacao endereco lieu localite localisation"
    " city town village municipality stadt gemeinde ciudad municipio cidade concelho ville commune island waterbody"
    " county landkreis kreis departement stateprovince state province bundesland provincia estado subregion region"
    " regiao adm1name country countryname adm0name land pais pays"
)
LAT = _names("latitude lat breitengrad breite latitud latitute lattitude")
LON = _names("longitude lon lng long langengrad laengengrad lange laenge longitud longitute longtitude")
Y = _names("y northing north norte nord hochwert nordwert")
X = _names("x easting east este leste est ost rechtswert ostwert")
POSITION = _names(
    "geometry geom thegeom wkt geojson coordinates coordinate coords coord koordinaten koordinate coordenadas"
    " coordonnees latlon latlng latlong lonlat lnglat longlat geopoint geolocation gps geometria geometrie"
    " gridref gridreference mgrs"
)
SOUTH = _names("s south sud sur sul")
WEST = _names("w west oeste ouest")
SIZE_OR_COORDINATE = _names("breite lange laenge")
# Words that may stand beside a coordinate's name without making it another thing's coordinate.
COORDINATE_QUALIFIERS = (
    SOUTH
    + WEST
    + _names(
        "decimal dec dd deg degrees degree grad grados graus wgs wgs84 84 4326 epsg geo gps coord coords coordinate"
        " coordinates coordenada koordinate koord geografische geographische point utm n e d"
    )
)
DATUM = _names("geodeticdatum horizontaldatum mapdatum datumgeodesico geodatischesdatum epsg epsgcode srid crs")
UTM_ZONE = _names("utmzone zoneutm zonautm utmzona huso husoutm fuso fusoutm fuseau zone zona")
HEMISPHERE = _names("utmhemisphere hemisphere hemisferio")
VERBATIM_POSITIONS = (("verbatimlatitude", "verbatimlongitude"), ("verbatimcoordinates",))
AREAS = {
    "country": _names("countrycode countryiso country countryname adm0name land pais pays"),
    "state": _names(
        "stateprovince stateorprovince state statename statecode province bundesland estado uf adm1name admin1 region"
        " regiao provincia departamento"
    ),
    "county": _names("county countyname countyparish landkreis kreis departement condado adm2name admin2 district"),
    "municipality": _names(
        "municipality city town village stadt gemeinde ciudad municipio cidade concelho ville commune"
    ),
}
VAGUE_AREAS = _names("region regiao district departamento")
# What a record is of and who made it. Such words match places' names and other records, but never say where.
NOT_WHERE = _names(
    "scientificname taxon species genus higherclassification vernacular commonname latinname acceptednameusage"
    " cientifico scientifique wissenschaftlicher artname especie espece recordedby collector collectors collectedby"
    " identifiedby determiner colector coletor collecteur sammler habitat substrate associatedtaxa"
)
LOCALITY = _names("locality verbatimlocality localidad localidade localite fundort")
UNCERTAINTY = _names("coordinateuncertaintyinmeters uncertaintykm uncertaintym")
WITHHELD = _names("informationwithheld datageneralizations")

_GERMAN = _names("lange laenge langengrad breite koordinaten titel bezeichnung beschreibung ort stadt land nummer")
_ROMANCE = _names(
    "longitud coordenadas coordonnees nombre nome nom titulo titre texto texte descripcion descricao resumen resumo"
    " municipio ciudad cidade commune ville lugar lieu pais pays codigo"
)
_KNOWN = frozenset(ID + TITLE + TEXT + PLACE + LAT + LON + POSITION + ("x", "y"))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """A name's words in lower case and without accents: "geoLänge_2" has geo, lange and 2."""
    name = re.sub(r"^(https?://\S+/|(dwc|dc|dcterms):)", "", name)
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
    return tuple(word.lower() for word in _WORD.findall(plain))


def squeezed(name: str) -> str:
    return "".join(words(name))


def known_count(cells: Iterable[object]) -> int:
    """How many different cells are well-known names of columns."""
    return len({squeezed(cell) for cell in cells if isinstance(cell, str) and len(cell) < 40} & _KNOWN)


def is_of_a_person(name: str) -> bool:
    return not set(words(name)).isdisjoint(PERSON_WORDS)


def never_says_where(name: str) -> bool:
    return rank(name, NOT_WHERE) is not None or "scientific" in words(name)


def is_of_a_place(name: str) -> bool:
    """Also for names such as "Incident address" and place_guess."""
    first, last = words(name)[:1], words(name)[-1:]
    is_qualified = set(first) & set(PLACE) and set(last) & {"name", "guess", "text", "details", "description"}
    return squeezed(name) in PLACE or bool(is_qualified or set(last) & {"address", "location", "locality", "city"})


def letter_o(columns: Iterable[str]) -> str | None:
    """The hemisphere that O stands for in the columns' language: Ost in German, and Oeste or Ouest in the others."""
    found = {word for name in columns for word in words(name)}
    is_german, is_romance = (not found.isdisjoint(language) for language in (_GERMAN, _ROMANCE))
    return None if is_german == is_romance else "E" if is_german else "W"


def rank(name: str, vocabulary: tuple[str, ...]) -> int | None:
    """How well a name fits, from 0 up: whole names first, then names that hold such a word."""
    whole = squeezed(name)
    if whole in vocabulary:
        return vocabulary.index(whole)
    for index, word in enumerate(vocabulary):
        # Compounds such as Kurzbeschreibung and SITENAME have no break to split at.
        if word in words(name) or (len(word) >= 4 and whole.endswith(word)):
            return len(vocabulary) + index
    return None
