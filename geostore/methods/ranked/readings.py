"""Which of its places a name means, in the light of the whole text."""

from typing import NamedTuple

import numpy as np

from geostore.grids.sphere import EARTH_KM
from geostore.kernels import kernel, offer, part, prefetch
from geostore.places import tables as t
from geostore.places.mentions import Mentions

READING_FEATURES = 28
NAMES_READ = 24  # the most trusted names of a text
TOWNS_KEPT, AREAS_KEPT = 18, 8

_FAINTEST_NAME = 0.015
_MOST_LEADS = 12


class Context(NamedTuple):
    """What a reading is judged by, besides its own mention."""

    weights: np.ndarray  # each mention's broad and sharp probability
    anchors: np.ndarray  # for each text, the best leaf and the most similar example, as x, y, z and weight
    area_shares: np.ndarray  # how much of the collection is in each area
    allowed: np.ndarray  # which places an answer may be at; empty allows all


class Readings(NamedTuple):
    """Pairs of a mention and a place. Those of text `i` are `starts[i]` to `starts[i + 1]`, mention by mention."""

    starts: np.ndarray
    mentions: np.ndarray
    places: np.ndarray
    features: np.ndarray


class Ranking(NamedTuple):
    """For each text, its best readings. A reading of -1 pads."""

    towns: np.ndarray
    areas: np.ndarray


@part
def closeness(a: np.ndarray, b: np.ndarray, scale_km: float) -> np.float32:
    squared = (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2
    return np.float32(1) / (np.float32(1) + squared * np.float32((EARTH_KM / scale_km) ** 2))


@part
def lend_support(support: np.ndarray, places: t.Places, place: int, weight: float) -> None:
    """`support[area]` is how much the text names the area itself, and how much it names places within it."""
    for level in range(3):
        area = places.areas[place, level]
        if area != t.NOWHERE:
            support[area, int(area != place)] += weight


@part
def clear_support(support: np.ndarray, places: t.Places, place: int) -> None:
    for level in range(3):
        support[places.areas[place, level], 0] = support[places.areas[place, level], 1] = 0


@part
def _choose_names(
    mentions: Mentions, weights: np.ndarray, text: int, scores: np.ndarray, chosen: np.ndarray, limit: int
) -> int:
    """The best mention of each of the text's most trusted names."""
    count = 0
    for m in range(mentions.starts[text], mentions.starts[text + 1]):
        score, known = weights[m, 0] + 2 * weights[m, 1], -1
        if score < _FAINTEST_NAME or (count == limit and score <= scores[count - 1]):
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
def _lend_name(support: np.ndarray, names: t.Names, places: t.Places, name: int, weight: float) -> None:
    for entry in range(names.starts[name], names.starts[name + 1]):
        share = names.shares[entry]
        lend_support(support, places, names.places[entry], weight * (0.7 * share + 0.3 * np.sqrt(share)))


@part
def _is_qualified(mentions: Mentions, names: t.Names, places: t.Places, m: int, end: int, place: int) -> bool:
    """Whether the very next words name an area that holds the place, as in "Paris, Texas"."""
    if m + 1 == end or mentions.first[m + 1] - mentions.last[m] > 2:
        return False
    following = mentions.names[m + 1]
    for entry in range(names.starts[following], min(names.starts[following + 1], names.starts[following] + 6)):
        area = names.places[entry]
        for level in range(3):
            if area == places.areas[place, level] and area != place:
                return True
    return False


@kernel
def read_names(mentions: Mentions, names: t.Names, places: t.Places, context: Context, support: np.ndarray) -> Readings:
    """`support` has a row of zeros for each area, and is left so."""
    most, size = 0, 0
    for name in mentions.names:
        most += names.starts[name + 1] - names.starts[name]
    most = min(most, (len(mentions.starts) - 1) * len(mentions.names[:NAMES_READ]) * t.MOST_PLACES_A_NAME)
    starts, pairs = np.zeros(len(mentions.starts), np.int64), np.empty((2, most), np.int32)
    features = np.empty((most, READING_FEATURES), np.float32)
    scores, chosen = np.empty(NAMES_READ, np.float32), np.empty(NAMES_READ, np.int32)
    leads = np.zeros((4, _MOST_LEADS), np.float32)  # the likeliest town of each trusted name, and its weight
    for text in range(len(starts) - 1):
        count = _choose_names(mentions, context.weights, text, scores, chosen, NAMES_READ)
        for m in chosen[:count]:
            for entry in range(names.starts[mentions.names[m]], names.starts[mentions.names[m] + 1]):
                prefetch(places.points, 3 * names.places[entry])
                prefetch(places.areas, 3 * names.places[entry])
                prefetch(places.log_population, names.places[entry])
        strongest_country = np.float32(0)
        for i in range(max(count, _MOST_LEADS)):
            if i < _MOST_LEADS:
                leads[3, i] = 0
            if i < count:
                entry, weight = names.starts[mentions.names[chosen[i]]], context.weights[chosen[i], 0]
                _lend_name(support, names, places, mentions.names[chosen[i]], weight)
                lead = names.places[entry]
                country = places.areas[lead, t.COUNTRY]
                strongest_country = max(strongest_country, support[country, 0] + support[country, 1])
                if i < _MOST_LEADS and (places.kinds[lead] >= t.TOWN or places.kinds[lead] == t.COUNTY):
                    for axis in range(3):
                        leads[axis, i] = places.points[lead, axis]
                    leads[3, i] = weight * names.shares[entry]
        for i in range(count):
            m, name = chosen[i], mentions.names[chosen[i]]
            broad, sharp = context.weights[m, 0], context.weights[m, 1]
            _lend_name(support, names, places, name, -broad)  # a name does not vouch for itself
            broad_odds, sharp_odds = np.log((broad + 1e-3) / (1.001 - broad)), np.log((sharp + 1e-3) / (1.001 - sharp))
            for entry in range(names.starts[name], names.starts[name + 1]):
                place, row = names.places[entry], features[size]
                if len(context.allowed) and not context.allowed[place]:
                    continue
                kind, point = places.kinds[place], places.points[place]
                row[0], row[1], row[2] = broad_odds / 2, sharp_odds / 2, np.log(names.shares[entry]) / 2
                row[3] = (places.log_population[place] - 4) / 2 * (kind >= t.TOWN)
                row[4], row[5], row[6] = kind == t.COUNTY, kind == t.REGION, t.COUNTRY <= kind < t.TOWN
                row[7] = names.forms[entry] == t.ALTERNATE or names.forms[entry] == t.DERIVED
                for level in range(3):
                    area = places.areas[place, level]
                    row[8 + level] = np.sqrt(max(support[area, 0], np.float32(0)))
                    row[11 + level] = np.sqrt(max(support[area, 1], np.float32(0)))
                    row[14 + level] = context.area_shares[area]
                row[17] = np.sqrt(strongest_country)
                row[18] = _is_qualified(mentions, names, places, m, mentions.starts[text + 1], place)
                leaf, example = context.anchors[text, 0], context.anchors[text, 1]
                row[19], row[20] = leaf[3] * closeness(point, leaf, 60), leaf[3] * closeness(point, leaf, 600)
                row[21], row[22] = (
                    example[3] * closeness(point, example, 20),
                    example[3] * closeness(point, example, 300),
                )
                row[23], row[24], row[25] = leaf[3], example[3], context.area_shares[t.NOWHERE]
                near, wide = np.float32(0), np.float32(0)
                for j in range(_MOST_LEADS):
                    squared = (
                        (leads[0, j] - point[0]) ** 2 + (leads[1, j] - point[1]) ** 2 + (leads[2, j] - point[2]) ** 2
                    )
                    weight = leads[3, j] * np.float32(j != i)
                    near += weight / (np.float32(1) + squared * np.float32((EARTH_KM / 25) ** 2))
                    wide += weight / (np.float32(1) + squared * np.float32((EARTH_KM / 200) ** 2))
                row[26], row[27] = np.sqrt(near), np.sqrt(wide)
                pairs[0, size], pairs[1, size] = m, place
                size += 1
            _lend_name(support, names, places, name, broad)
        for m in chosen[:count]:
            for entry in range(names.starts[mentions.names[m]], names.starts[mentions.names[m] + 1]):
                clear_support(support, places, names.places[entry])
        starts[text + 1] = size
    return Readings(starts, pairs[0, :size], pairs[1, :size], features[:size])


@kernel
def rank_readings(readings: Readings, weights: np.ndarray, kinds: np.ndarray) -> Ranking:
    """Each text's best towns and areas, by their broad and sharp `weights`."""
    texts = len(readings.starts) - 1
    best = Ranking(np.full((texts, TOWNS_KEPT), -1, np.int32), np.full((texts, AREAS_KEPT), -1, np.int32))
    town_scores, area_scores = np.empty(TOWNS_KEPT, np.float32), np.empty(AREAS_KEPT, np.float32)
    for text in range(texts):
        towns, areas = 0, 0
        for r in range(readings.starts[text], readings.starts[text + 1]):
            score = weights[r, 0] + 4 * weights[r, 1]
            if kinds[readings.places[r]] >= t.TOWN:
                towns = offer(town_scores, best.towns[text], towns, score, r) if score > 0.004 else towns
            elif score > 0.004:
                areas = offer(area_scores, best.areas[text], areas, score, r)
    return best
