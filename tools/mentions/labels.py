"""Proposed spans and marked texts in, the roles that each span may have out, as a bit for each.

The corpora mark different things. The news marks only places, also as adjectives and inside organisations' names;
the others mark people and organisations too, but no adjectives. So a label is the set of roles that fit the marks.
"""

import numpy as np

from geostore.gazetteer import name_index
from geostore.gazetteer.records import CONTINENT, COUNTRY
from geostore.mentions import roles
from geostore.mentions.tagging import lexicon as lx
from geostore.text import tokens as tk
from tools.mentions import corpora
from tools.mentions.corpora import Marked

WORD, NAME, ADJECTIVE, PART, PERSON, ORGANISATION = (1 << role for role in range(roles.ROLES))

# Words that leave a name meaning much the same place.
_UNITS = """county co city state province district region township town village borough parish oblast prefecture
department municipality governorate territory republic island islands area metro greater central
north south east west northern southern eastern western northeast northwest southeast southwest upper lower
old downtown bay harbor harbour valley coast strip peninsula of the s landkreis kreis stadt
provincia estado ciudad cidade ville республика ili ilçesi"""


def allowed_roles(marked: Marked, spans: np.ndarray) -> np.ndarray:
    first, last, flags = spans["first"], spans["last"], marked.tokens.flags
    at_first, at_last = marked.mark_at[first], marked.mark_at[last]
    mark = marked.marks[np.where(at_last >= 0, at_last, at_first)]
    kind, size = mark["type"], last - first + 1
    shared = np.minimum(last, mark["last"]) - np.maximum(first, mark["first"]) + 1
    named, profiles = spans["entry"] >= 0, spans["entry"] >> name_index.PROFILE_SHIFT
    derived = named & (profiles >> 12 & 15 == name_index.DERIVED) & (spans["rule"] == 0)
    of_country = named & np.isin(profiles >> 8 & 15, (COUNTRY, CONTINENT))
    english = (marked.column("language") == lx.ENGLISH)[spans["text"]]
    corpus = marked.column("corpus")
    news, located = (np.isin(corpus, names)[spans["text"]] for names in (corpora.NEWS, corpora.LOCATED))

    # How much of the marked name lies outside the span, not counting words such as "County".
    weighty = (flags & (tk.CAPITAL | tk.UNSPACED) > 0) | (
        (flags & tk.UNCASED > 0) & (marked.column("language") == lx.ENGLISH)[marked.texts_of_tokens()]
    )
    before = np.append(0, np.cumsum(weighty & ~np.isin(marked.tokens.keys, tk.phrase_keys(_UNITS.split()))))
    outside = np.maximum(before[first] - before[mark["first"]], 0) + np.maximum(
        before[mark["last"] + 1] - before[last + 1], 0
    )
    is_part = named & (outside > (flags[first] & tk.UNSPACED > 0))
    # A run of capitals is a place if most of it is, unless a gazetteer's name inside it is the better span.
    holds_name = (
        np.bincount(at_first[named & (at_first >= 0) & (at_first == at_last) & ~is_part], minlength=len(marked.marks))
        > 0
    )
    spills = (shared < size) & ((2 * shared < size) | (~named & holds_name[np.where(at_last >= 0, at_last, at_first)]))
    is_place, is_whole = (kind == corpora.PLACE) & ~spills, (mark["first"] == first) & (mark["last"] == last)

    cases = (
        (is_place & is_part & news & np.isfinite(mark["lat"]), NAME | PART),
        (is_place & is_part, PART),
        (is_place & derived & english, ADJECTIVE),
        (is_place, NAME),
        (located & ~news & derived, ADJECTIVE | WORD),
        (located & ~news & named, WORD | PERSON | ORGANISATION | NAME * (flags[first] & tk.UPPER > 0)),
        (located, WORD | PERSON | ORGANISATION),
        (kind == corpora.PERSON, PERSON),
        (derived & of_country & (kind == corpora.ORGANISATION), ADJECTIVE | ORGANISATION),
        (derived & of_country, ADJECTIVE),
        (derived & (kind != corpora.ORGANISATION), ADJECTIVE | WORD),
        (
            (kind == corpora.ORGANISATION) & named & (english | (of_country & is_whole)),
            NAME | ORGANISATION | ADJECTIVE * derived,
        ),
        (kind == corpora.ORGANISATION, ORGANISATION),
        ((kind == corpora.OTHER) & named & english, WORD | NAME | ADJECTIVE),
    )
    return np.select(*map(list, zip(*cases, strict=True)), WORD).astype(np.uint8)


def as_columns(allowed: np.ndarray) -> np.ndarray:
    return (allowed[:, None] >> np.arange(roles.ROLES) & 1).astype(np.float32)
