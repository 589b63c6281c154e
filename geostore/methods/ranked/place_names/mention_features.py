"""What the wording around a mention says about whether it is where the text happened."""

from typing import Any

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer import name_index, records
from geostore.mentions.matching import Mentions
from geostore.methods.ranked.place_names.context_counts import CUES
from geostore.network import as_inputs, input_record
from geostore.text import tokens as flag
from geostore.text.hashing import slot_of
from geostore.text.tokens import Tokens

MENTION = input_record(
    "population meanings county region country continent landform alternate derived abbreviated nationality",
    "several_words length uncased uncased_length left_small ends_small opens_sentence in_title is_title",
    "very_early early after_capital before_capital qualifies is_qualified order mentions text_length",
    "repeats outshone has_bearing has_distance uncased_population uncased_trust",
    trust=3 * CUES,
)
_MOST_COUNTED = 500
_LOGARITHMS = np.log(np.arange(_MOST_COUNTED + 1, dtype=np.float32).clip(1))
_COUNTERS = 4096  # repeats of a name are counted by hash, and a rare collision does no harm


def mention_features(tokens: Tokens, mentions: Mentions, bearings: np.ndarray, trust: np.ndarray) -> np.ndarray:
    features = np.empty(len(mentions.names), MENTION)
    _describe(features, tokens, mentions, bearings, trust)
    return as_inputs(features)


@part
def _log(count: int) -> np.float32:
    return _LOGARITHMS[min(count, _MOST_COUNTED)]


@part
def _fame(profile: int) -> float:
    """The log population of what a name most likely means, less for a name that is not its usual one."""
    _, _, form, log_population = name_index.read_profile(profile)
    return log_population - (form != name_index.PRIMARY)


@part
def _describe_name(row: Any, profile: int) -> None:
    meanings, kind, form, log_population = name_index.read_profile(profile)
    row.population, row.meanings = (log_population - 4) / 2 * (kind >= records.TOWN), _log(meanings) / 2
    row.county, row.region, row.country = kind == records.COUNTY, kind == records.REGION, kind == records.COUNTRY
    row.continent, row.landform = kind == records.CONTINENT, kind == records.LANDFORM
    row.alternate, row.derived, row.abbreviated = (
        form == name_index.ALTERNATE,
        form == name_index.DERIVED,
        form == name_index.ABBREVIATED,
    )
    row.nationality = form == name_index.DERIVED and kind == records.COUNTRY


@part
def _describe_use(row: Any, tokens: Tokens, mentions: Mentions, text: int, m: int) -> None:
    first, last, begin, end = mentions.first[m], mentions.last[m], tokens.starts[text], tokens.starts[text + 1]
    flags, after = tokens.flags[first], tokens.flags[last + 1] if last + 1 < end else 0
    follows_name = m > mentions.starts[text] and mentions.last[m - 1] == first - 1
    precedes_name = m + 1 < mentions.starts[text + 1] and mentions.first[m + 1] == last + 1
    # Two characters without spaces are as easily found by chance as one short word.
    words = max(last - first, 1) if flags & flag.UNSPACED else last - first + 1
    row.several_words, row.length = words > 1, _log(min(tokens.spans[last, 1] - tokens.spans[first, 0], 20)) - 2
    row.uncased = flags & flag.UNCASED != 0
    row.uncased_length = row.uncased * row.length
    row.left_small = row.uncased * (tokens.flags[begin] & flag.CAPITAL != 0)  # by a writer who does use capitals
    row.ends_small = flags & flag.CAPITAL != 0 and not tokens.flags[last] & flag.CAPITAL  # as "The meeting" does
    row.opens_sentence = flags & flag.OPENS_SENTENCE != 0 and words == 1
    row.in_title, row.is_title = flags & flag.IN_FIRST_LINE != 0, first == begin and not after & flag.JOINED
    row.very_early, row.early = 1 / (1 + (first - begin) / 8), 1 / (1 + (first - begin) / 80)
    row.after_capital = (
        flags & flag.JOINED != 0 and tokens.flags[first - 1] & (flag.CAPITAL | flag.OPENS_SENTENCE) == flag.CAPITAL
    )
    row.before_capital = after & flag.JOINED != 0 and after & flag.CAPITAL != 0
    row.qualifies = follows_name and flags & flag.AFTER_COMMA != 0
    row.is_qualified = precedes_name and after & flag.AFTER_COMMA != 0
    row.order = 1 / (1 + m - mentions.starts[text])
    row.mentions, row.text_length = (
        _log(mentions.starts[text + 1] - mentions.starts[text]) / 2,
        _log(end - begin) / 2 - 2,
    )


@kernel
def _describe(
    features: np.ndarray, tokens: Tokens, mentions: Mentions, bearings: np.ndarray, trust: np.ndarray
) -> None:
    repeats = np.zeros(_COUNTERS, np.int32)
    for text in range(len(mentions.starts) - 1):
        own, greatest_fame = range(mentions.starts[text], mentions.starts[text + 1]), 0.0
        for m in own:
            repeats[slot_of(mentions.keys[m], _COUNTERS)] += 1
            greatest_fame = max(greatest_fame, _fame(mentions.profiles[m]))
        for m in own:
            row = features[m]
            _describe_name(row, mentions.profiles[m])
            _describe_use(row, tokens, mentions, text, m)
            row.repeats = _log(repeats[slot_of(mentions.keys[m], _COUNTERS)])
            row.outshone = np.sqrt(greatest_fame - _fame(mentions.profiles[m])) / 2
            row.has_bearing, row.has_distance = bearings[m, 3], bearings[m, 2] > 0
            row.uncased_population, row.uncased_trust = row.uncased * row.population, row.uncased * trust[m, 0]
            for k in range(3 * CUES):
                row.trust[k] = trust[m, k]
        for m in own:
            repeats[slot_of(mentions.keys[m], _COUNTERS)] = 0
