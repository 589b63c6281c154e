"""Which of its places a name means, in the light of the whole text."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.grids.sphere import EARTH_KM
from geostore.kernels import offer, prefetch
from geostore.places import tables as t
from geostore.places.mentions import Mentions

READING_FEATURES = 30
NAMES_READ = 24  # the most trusted names of a text
TOWNS_KEPT, AREAS_KEPT = 14, 8

_FAINTEST_NAME, _FAINTEST_READING, _FAINTEST_CLAIM = 0.02, 0.004, 0.001
_LEADS = 16
_NAMED, _HOLDS_NAMED = range(2)  # the columns of `support`
_AFFINITY = np.array(
    [40, 12, 4], np.float32
)  # how much likelier a place is when its county, region or country is named
_QUALIFIED_AFFINITY = 30
_ONE = np.float32(1)


class Context(NamedTuple):
    """What a reading is judged by, besides its own mention."""

    weights: np.ndarray  # each mention's broad and sharp probability
    anchors: np.ndarray  # for each text, the best leaf and the most similar example, as x, y, z and weight
    area_shares: np.ndarray  # for each area, its examples on a log scale, and how much likelier they make it
    allowed: np.ndarray  # which places an answer may be at; empty allows all


class Readings(NamedTuple):
    """Pairs of a mention and a place. Those of text `i` are `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    mentions: np.ndarray
    places: np.ndarray
    claims: np.ndarray  # how strongly the wording alone points at the place
    features: np.ndarray


class Ranking(NamedTuple):
    """For each text, its best readings. A reading of -1 pads."""

    towns: np.ndarray
    areas: np.ndarray


@part
def _choose_names(mentions: Mentions, weights: np.ndarray, text: int, scores: np.ndarray, chosen: np.ndarray) -> int:
    """The best mention of each of the text's most trusted names."""
    count = 0
    for m in range(mentions.starts[text], mentions.starts[text + 1]):
        score, known = weights[m, 0] + 2 * weights[m, 1], -1
        if score < _FAINTEST_NAME or (count == NAMES_READ and score <= scores[count - 1]):
            continue
        for i in range(count):
            if mentions.names[chosen[i]] == mentions.names[m]:
                known = i
        if known < 0:
            count = offer(scores, chosen, count, score, m)
        elif score > scores[known]:
            offer(scores[: known + 1], chosen[: known + 1], known, score, m)
    return count


@part
def _lend_support(support: np.ndarray, names: t.Names, name: int, weight: float, keep: float) -> None:
    """Add a name's word for the areas that it may mean, or lie in. With `keep` and `weight` 0, clear them."""
    for entry in range(names.starts[name], names.starts[name + 1]):
        place, share = names.places[entry], names.shares[entry]
        amount = np.float32(weight) * (np.float32(0.7) * share + np.float32(0.3) * np.sqrt(share))
        for level in range(3):
            area = np.uint32(names.areas[entry, level])
            column = np.uint32(area != place)
            support[area, column] = support[area, column] * np.float32(keep) + amount * np.float32(area != t.NOWHERE)


@part
def _is_qualified(mentions: Mentions, names: t.Names, m: int, end: int, own: int) -> bool:
    """Whether the very next words name an area that holds the place, as in "Paris, Texas"."""
    if m + 1 == end or mentions.first[m + 1] - mentions.last[m] > 2:
        return False
    following = mentions.names[m + 1]
    for entry in range(names.starts[following], min(names.starts[following + 1], names.starts[following] + 6)):
        area = names.places[entry]
        for level in range(3):
            if area == names.areas[own, level] and area != names.places[own]:
                return True
    return False


@part
def _note_leads(
    mentions: Mentions, names: t.Names, places: t.Places, weights: np.ndarray, chosen: np.ndarray, leads: np.ndarray
) -> None:
    """The likeliest place of each name, if it is a small one, as columns of x, y, z and weight."""
    for i in range(_LEADS):
        leads[3, i] = 0
        if i < len(chosen):
            entry = names.starts[mentions.names[chosen[i]]]
            place = names.places[entry]
            if places.kinds[place] >= t.TOWN or places.kinds[place] == t.COUNTY:
                for axis in range(3):
                    leads[axis, i] = places.points[place, axis]
                leads[3, i] = weights[chosen[i], 0] * names.shares[entry]


@part
def _describe_surroundings(
    row: np.ndarray, point: np.ndarray, anchors: np.ndarray, leads: np.ndarray, own: int
) -> None:
    """How near the place is to the best leaf, the most similar example, and the places of the other names."""
    x, y, z = point[0], point[1], point[2]
    for i in range(2):
        squared_km = ((anchors[i, 0] - x) ** 2 + (anchors[i, 1] - y) ** 2 + (anchors[i, 2] - z) ** 2) * np.float32(
            EARTH_KM**2
        )
        row[3 * i] = anchors[i, 3]
        row[3 * i + 1] = anchors[i, 3] / (_ONE + squared_km * np.float32(40.0**-2))
        row[3 * i + 2] = anchors[i, 3] / (_ONE + squared_km * np.float32(400.0**-2))
    near, wide = np.float32(0), np.float32(0)
    for j in range(_LEADS):
        squared = (leads[0, j] - x) ** 2 + (leads[1, j] - y) ** 2 + (leads[2, j] - z) ** 2
        weight = leads[3, j] * np.float32(j != own)
        near += weight / (_ONE + squared * np.float32((EARTH_KM / 25) ** 2))
        wide += weight / (_ONE + squared * np.float32((EARTH_KM / 200) ** 2))
    row[6], row[7] = np.sqrt(near), np.sqrt(wide)


@part
def _affinity(names: t.Names, entry: int, support: np.ndarray, area_shares: np.ndarray) -> np.float32:
    """How much the other names in the text, and where the collection lies, favour a place."""
    by_text, by_collection = _ONE, _ONE
    for level in range(3):
        area = np.uint32(names.areas[entry, level])
        by_text += _AFFINITY[level] * (abs(support[area, _NAMED]) + np.float32(0.3) * abs(support[area, _HOLDS_NAMED]))
        by_collection *= area_shares[area, 1]
    return by_text * by_collection


@kernel
def read_names(mentions: Mentions, names: t.Names, places: t.Places, context: Context, support: np.ndarray) -> Readings:
    """`support` has a row of zeros for each area, and is left so."""
    most, size = 0, 0
    for name in mentions.names:
        most += names.starts[name + 1] - names.starts[name]
    most = min(most, (len(mentions.starts) - 1) * NAMES_READ * t.MOST_PLACES_A_NAME)
    starts, pairs = np.zeros(len(mentions.starts), np.int64), np.empty((2, most), np.int32)
    claims, features = np.empty(most, np.float32), np.empty((most, READING_FEATURES), np.float32)
    scores, chosen = np.empty(NAMES_READ, np.float32), np.empty(NAMES_READ, np.int32)
    qualified = np.empty(t.MOST_PLACES_A_NAME, np.bool_)
    leads, odds = np.zeros((4, _LEADS), np.float32), np.empty(t.MOST_PLACES_A_NAME, np.float32)
    for text in range(len(starts) - 1):
        count, strongest_country = _choose_names(mentions, context.weights, text, scores, chosen), np.float32(0)
        for m in range(
            mentions.starts[min(text + 1, len(starts) - 1)], mentions.starts[min(text + 2, len(starts) - 1)]
        ):
            entry = names.starts[mentions.names[m]] * (context.weights[m, 0] > _FAINTEST_NAME)
            prefetch(names.places, entry), prefetch(names.areas, 3 * entry)
            prefetch(names.shares, entry), prefetch(names.forms, entry)
        for m in chosen[:count]:
            lead = names.places[names.starts[mentions.names[m]]]
            prefetch(places.points, 3 * lead), prefetch(places.log_population, lead), prefetch(places.kinds, lead)
        for m in chosen[:count]:
            _lend_support(support, names, mentions.names[m], context.weights[m, 0], 1.0)
            country = names.areas[names.starts[mentions.names[m]], t.COUNTRY]
            strongest_country = max(strongest_country, support[country, _NAMED] + support[country, _HOLDS_NAMED])
        _note_leads(mentions, names, places, context.weights, chosen[:count], leads)
        for i in range(count):
            m, name = chosen[i], mentions.names[chosen[i]]
            broad, sharp, first, total = context.weights[m, 0], context.weights[m, 1], names.starts[name], 1e-20
            _lend_support(support, names, name, -broad, 1.0)  # a name does not vouch for itself
            for k in range(names.starts[name + 1] - first):
                place = names.places[first + k]
                odds[k] = names.shares[first + k] * _affinity(names, first + k, support, context.area_shares)
                qualified[k] = _is_qualified(mentions, names, m, mentions.starts[text + 1], first + k)
                odds[k] *= _QUALIFIED_AFFINITY if qualified[k] else 1
                odds[k] *= not len(context.allowed) or context.allowed[place]
                total += odds[k]
            broad_odds, sharp_odds = np.log((broad + 1e-3) / (1.001 - broad)), np.log((sharp + 1e-3) / (1.001 - sharp))
            for k in range(names.starts[name + 1] - first):
                place, form, share = names.places[first + k], names.forms[first + k], np.float32(odds[k] / total)
                if share * (broad + 2 * sharp) < _FAINTEST_CLAIM:
                    continue
                kind, row = places.kinds[place], features[size]
                row[0], row[1], row[2], row[3] = broad_odds / 2, sharp_odds / 2, np.log(share) / 2, share
                row[4] = (places.log_population[place] - 4) / 2 * (kind >= t.TOWN)
                row[5], row[6], row[7] = kind == t.COUNTY, kind == t.REGION, t.COUNTRY <= kind < t.TOWN
                row[8], row[9] = form == t.ALTERNATE or form == t.DERIVED, np.sqrt(names.shares[first + k])  # noqa: SIM109
                for level in range(3):
                    area = names.areas[first + k, level]
                    row[10 + level] = np.sqrt(abs(support[area, _NAMED]))
                    row[13 + level] = np.sqrt(abs(support[area, _HOLDS_NAMED]))
                    row[16 + level] = context.area_shares[area, 0] * (area != t.NOWHERE)
                row[19], row[20] = context.area_shares[t.NOWHERE, 0], np.sqrt(strongest_country)
                row[21] = qualified[k]
                _describe_surroundings(row[22:], places.points[place], context.anchors[text], leads, i)
                pairs[0, size], pairs[1, size], claims[size] = m, place, np.sqrt(share * (broad + sharp) / 2)
                size += 1
            _lend_support(support, names, name, broad, 1.0)
        for m in chosen[:count]:
            _lend_support(support, names, mentions.names[m], np.float32(0), 0.0)
        starts[text + 1] = size
    return Readings(starts, pairs[0, :size], pairs[1, :size], claims[:size], features[:size])


@kernel
def rank_readings(readings: Readings, weights: np.ndarray, kinds: np.ndarray) -> Ranking:
    """Each text's best towns and areas, by their broad and sharp `weights` and their claims."""
    texts = len(readings.starts) - 1
    best = Ranking(np.full((texts, TOWNS_KEPT), -1, np.int32), np.full((texts, AREAS_KEPT), -1, np.int32))
    town_scores, area_scores = np.empty(TOWNS_KEPT, np.float32), np.empty(AREAS_KEPT, np.float32)
    for text in range(texts):
        towns, areas = 0, 0
        for r in range(readings.starts[text], readings.starts[text + 1]):
            score = weights[r, 0] + 4 * weights[r, 1] + readings.claims[r] ** 2 / 2
            if score > _FAINTEST_READING and kinds[readings.places[r]] >= t.TOWN:
                towns = offer(town_scores, best.towns[text], towns, score, r)
            elif score > _FAINTEST_READING:
                areas = offer(area_scores, best.areas[text], areas, score, r)
    return best
