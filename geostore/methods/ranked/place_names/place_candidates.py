"""Which of its places a name means, in the light of the whole text."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer import name_index, records
from geostore.kernels import offer, prefetch
from geostore.mentions.matching import Mentions
from geostore.methods.ranked.place_names.place_features import (
    HOLDS_NAMED,
    LEADS,
    NAMED,
    PLACE,
    describe_areas,
    describe_place,
    describe_surroundings,
)

NAMES_READ = 24  # the most trusted names of a text

_FAINTEST_NAME, _FAINTEST_CLAIM = 0.02, 0.001
# How much likelier a place is when its county, region or country is named.
_AFFINITY = np.array([40, 12, 4], np.float32)
_QUALIFIED_AFFINITY = 30
_ONE = np.float32(1)


class Context(NamedTuple):
    """What a place is judged by, besides its own mention."""

    weights: np.ndarray  # each mention's broad and sharp probability
    anchors: np.ndarray  # for each text, the best leaf and the most similar example, as x, y, z and weight
    area_shares: np.ndarray  # for each area, its examples on a log scale, and how much likelier they make it
    allowed: np.ndarray  # which places an answer may be at; empty allows all


class PlaceCandidates(NamedTuple):
    """Pairs of a mention and a place. Those of text `i` are `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    mentions: np.ndarray
    places: np.ndarray
    claims: np.ndarray  # how strongly the wording alone points at the place
    features: np.ndarray  # of PLACE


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
def _lend_support(support: np.ndarray, names: name_index.Names, name: int, weight: float, keep: float) -> None:
    """Add a name's word for the areas that it may mean, or lie in. With `keep` and `weight` 0, clear them."""
    for entry in range(names.starts[name], names.starts[name + 1]):
        place, share = names.places[entry], names.shares[entry]
        amount = np.float32(weight) * (np.float32(0.7) * share + np.float32(0.3) * np.sqrt(share))
        for level in range(3):
            area = np.uint32(names.areas[entry, level])
            column = np.uint32(area != place)
            support[area, column] = support[area, column] * np.float32(keep) + amount * np.float32(
                area != records.NOWHERE
            )


@part
def _qualifier(mentions: Mentions, m: int, end: int) -> int:
    """The mention in the very next words, or -1."""
    return m + 1 if m + 1 < end and mentions.first[m + 1] - mentions.last[m] <= 2 else -1


@part
def _holds(names: name_index.Names, name: int, own: int) -> bool:
    """Whether a name can mean an area that holds the place of entry `own`, as in "Paris, Texas"."""
    for entry in range(names.starts[name], min(names.starts[name + 1], names.starts[name] + 6)):
        area = names.places[entry]
        for level in range(3):
            if area == names.areas[own, level] and area != names.places[own]:
                return True
    return False


@part
def _note_leads(
    mentions: Mentions,
    names: name_index.Names,
    places: records.Places,
    weights: np.ndarray,
    chosen: np.ndarray,
    leads: np.ndarray,
) -> None:
    """The likeliest place of each name, if it is a small one, as columns of x, y, z and weight."""
    for i in range(LEADS):
        leads[3, i] = 0
        if i < len(chosen):
            entry = names.starts[mentions.names[chosen[i]]]
            place = names.places[entry]
            if places.kinds[place] >= records.TOWN or places.kinds[place] == records.COUNTY:
                for axis in range(3):
                    leads[axis, i] = places.points[place, axis]
                leads[3, i] = weights[chosen[i], 0] * names.shares[entry]


@part
def _affinity(names: name_index.Names, entry: int, support: np.ndarray, area_shares: np.ndarray) -> np.float32:
    """How much the other names in the text, and where the collection lies, favour a place."""
    by_text, by_collection = _ONE, _ONE
    for level in range(3):
        area = np.uint32(names.areas[entry, level])
        by_text += _AFFINITY[level] * (abs(support[area, NAMED]) + np.float32(0.3) * abs(support[area, HOLDS_NAMED]))
        by_collection *= area_shares[area, 1]
    return by_text * by_collection


@kernel
def place_candidates(
    mentions: Mentions, names: name_index.Names, places: records.Places, context: Context, support: np.ndarray
) -> PlaceCandidates:
    """`support` has a row of zeros for each area, and is left so."""
    most, size = 0, 0
    for name in mentions.names:
        most += names.starts[name + 1] - names.starts[name]
    most = min(most, (len(mentions.starts) - 1) * NAMES_READ * name_index.MOST_PLACES_A_NAME)
    starts, pairs = np.zeros(len(mentions.starts), np.int64), np.empty((2, most), np.int32)
    claims, features = np.empty(most, np.float32), np.empty(most, PLACE)
    scores, chosen = np.empty(NAMES_READ, np.float32), np.empty(NAMES_READ, np.int32)
    qualified = np.empty(name_index.MOST_PLACES_A_NAME, np.bool_)
    leads, odds = np.zeros((4, LEADS), np.float32), np.empty(name_index.MOST_PLACES_A_NAME, np.float32)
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
            country = names.areas[names.starts[mentions.names[m]], records.COUNTRY]
            strongest_country = max(strongest_country, support[country, NAMED] + support[country, HOLDS_NAMED])
        _note_leads(mentions, names, places, context.weights, chosen[:count], leads)
        for i in range(count):
            m, name = chosen[i], mentions.names[chosen[i]]
            broad, sharp, first, total = context.weights[m, 0], context.weights[m, 1], names.starts[name], 1e-20
            _lend_support(support, names, name, -broad, 1.0)  # a name does not vouch for itself
            following = _qualifier(mentions, m, mentions.starts[text + 1])
            names_an_area = (
                following >= 0 and name_index.read_profile(mentions.profiles[following])[1] <= records.COUNTRY
            )
            contradiction = np.sqrt(context.weights[following, 0]) if names_an_area else 0
            for k in range(names.starts[name + 1] - first):
                place = names.places[first + k]
                odds[k] = names.shares[first + k] * _affinity(names, first + k, support, context.area_shares)
                qualified[k] = following >= 0 and _holds(names, mentions.names[following], first + k)
                odds[k] *= _QUALIFIED_AFFINITY if qualified[k] else 1
                odds[k] *= not len(context.allowed) or context.allowed[place]
                total += odds[k]
            broad_odds, sharp_odds = np.log((broad + 1e-3) / (1.001 - broad)), np.log((sharp + 1e-3) / (1.001 - sharp))
            for k in range(names.starts[name + 1] - first):
                place, share = names.places[first + k], np.float32(odds[k] / total)
                if share * (broad + 2 * sharp) < _FAINTEST_CLAIM:
                    continue
                row = features[size]
                row.broad_odds, row.sharp_odds = broad_odds / 2, sharp_odds / 2
                row.log_share, row.share, row.strongest_country = np.log(share) / 2, share, np.sqrt(strongest_country)
                row.qualified, row.contradicted = qualified[k], contradiction * (not qualified[k])
                describe_place(row, names, places, first + k)
                describe_areas(row, names.areas[first + k], support, context.area_shares)
                describe_surroundings(row, places.points[place], context.anchors[text], leads, i)
                pairs[0, size], pairs[1, size], claims[size] = m, place, np.sqrt(share * (broad + sharp) / 2)
                size += 1
            _lend_support(support, names, name, broad, 1.0)
        for m in chosen[:count]:
            _lend_support(support, names, mentions.names[m], np.float32(0), 0.0)
        starts[text + 1] = size
    return PlaceCandidates(starts, pairs[0, :size], pairs[1, :size], claims[:size], features[:size])
