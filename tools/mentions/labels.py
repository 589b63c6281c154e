"""Proposed spans and marked texts in, the roles that each span may have out, as a bit for each.

The corpora mark different things. The news marks only places, also as adjectives and inside organisations' names;
the others mark people and organisations too, but no adjectives. So a label is the set of roles that fit the marks.
"""

import numpy as np

from geostore.gazetteer import name_index
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import CONTINENT, COUNTRY
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.mentions import roles
from geostore.mentions.tagging import lexicon as lx
from geostore.text import tokens as tk
from tools.mentions import corpora
from tools.mentions.corpora import Marked

WORD, NAME, ADJECTIVE, PART, PERSON, ORGANISATION = (1 << role for role in range(roles.ROLES))

_NEAR_KM = 50

# Words that leave a name meaning much the same place.
_UNITS = """county co city state province district region township town village borough parish oblast prefecture
department municipality governorate territory republic island islands area metro greater central
north south east west northern southern eastern western northeast northwest southeast southwest upper lower
old downtown bay harbor harbour valley coast strip peninsula of the s landkreis kreis stadt
provincia estado ciudad cidade ville республика ili ilçesi"""
# Words for what is often, but not always, in the place that it is named after.
_SITES = """airport station stadium university college hospital museum cathedral church castle palace zoo port beach
international national regional municipal center centre hall school high library hotel desert forest mountains"""


def allowed_roles(marked: Marked, spans: np.ndarray, gazetteer: Gazetteer) -> np.ndarray:
    first, last = spans["first"], spans["last"]
    numbers = np.where(marked.mark_at[last] >= 0, marked.mark_at[last], marked.mark_at[first])
    mark, size, flags = marked.marks[numbers], last - first + 1, marked.tokens.flags[first]
    kind, shared = mark["type"], np.minimum(last, mark["last"]) - np.maximum(first, mark["first"]) + 1
    named, profiles = spans["entry"] >= 0, spans["entry"] >> name_index.PROFILE_SHIFT
    derived = named & (profiles >> 12 & 15 == name_index.DERIVED) & (spans["rule"] == 0)
    of_country = named & np.isin(profiles >> 8 & 15, (COUNTRY, CONTINENT))
    english, corpus = (marked.column("language") == lx.ENGLISH)[spans["text"]], marked.column("corpus")
    news, located = (np.isin(corpus, names)[spans["text"]] for names in (corpora.NEWS, corpora.LOCATED))

    is_part = named & (_words_left(marked, spans, mark, _UNITS) > (flags & tk.UNSPACED > 0))
    names_site = is_part & (_words_left(marked, spans, mark, f"{_UNITS} {_SITES}") == 0)
    # A run of capitals is a place if most of it is, unless a gazetteer's name inside it is the better span.
    has_name = np.isin(numbers, numbers[named & (shared == size) & ~is_part])
    spills = (shared < size) & ((2 * shared < size) | (~named & has_name))
    is_place, is_whole = (kind == corpora.PLACE) & ~spills, (mark["first"] == first) & (mark["last"] == last)
    in_organisation = kind == corpora.ORGANISATION

    cases = (
        (is_place & is_part & _is_near(spans, mark, is_place & is_part, gazetteer), NAME | ADJECTIVE * derived),
        (is_place & names_site & english, NAME | PART),
        (is_place & is_part, PART),
        (is_place & derived & english, ADJECTIVE),
        (is_place, NAME),
        (located & ~news & derived, ADJECTIVE | WORD),
        (located & ~news & named, WORD | PERSON | ORGANISATION | NAME * (flags & tk.UPPER > 0)),
        (located, WORD | PERSON | ORGANISATION),
        (kind == corpora.PERSON, PERSON),
        (derived & of_country & in_organisation, ADJECTIVE | ORGANISATION),
        (derived & of_country, ADJECTIVE),
        (derived & ~in_organisation, ADJECTIVE | WORD),
        (in_organisation & named & (english | (of_country & is_whole)), NAME | ORGANISATION | ADJECTIVE * derived),
        (in_organisation, ORGANISATION),
        ((kind == corpora.OTHER) & named & english, WORD | NAME | ADJECTIVE),
    )
    return np.select(*map(list, zip(*cases, strict=True)), WORD).astype(np.uint8)


def _words_left(marked: Marked, spans: np.ndarray, marks: np.ndarray, uncounted: str) -> np.ndarray:
    """How many words of its marked name lie outside each span, other than these and those in small letters."""
    flags, english = marked.tokens.flags, (marked.column("language") == lx.ENGLISH)[marked.texts_of_tokens()]
    counted = flags & (tk.CAPITAL | tk.UNSPACED | tk.UNCASED * english) > 0
    before = np.append(0, np.cumsum(counted & ~np.isin(marked.tokens.keys, tk.phrase_keys(uncounted.split()))))
    ahead, behind = (
        before[spans["first"]] - before[marks["first"]],
        before[marks["last"] + 1] - before[spans["last"] + 1],
    )
    return np.maximum(ahead, 0) + np.maximum(behind, 0)


def _is_near(spans: np.ndarray, marks: np.ndarray, asked: np.ndarray, gazetteer: Gazetteer) -> np.ndarray:
    """Whether a span's name has a place at its mark's position."""
    near, names = np.zeros(len(spans), bool), gazetteer.names
    for row in np.flatnonzero(asked & np.isfinite(marks["lat"])):
        name = spans["entry"][row] & 0x7FFFFFFF
        points = gazetteer.places.points[names.places[names.starts[name] : names.starts[name + 1]]]
        near[row] = arc_km(points, unit_vectors(marks["lat"][row], marks["lon"][row])).min() < _NEAR_KM
    return near


def as_columns(allowed: np.ndarray) -> np.ndarray:
    return (allowed[:, None] >> np.arange(roles.ROLES) & 1).astype(np.float32)
