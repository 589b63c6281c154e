"""What the wording around a mention says about whether it is where the text happened."""

import numpy as np

from geostore.compiling import kernel, part
from geostore.methods.ranked.cues import CUES
from geostore.places import tables as t
from geostore.places.mentions import Mentions
from geostore.text import tokens as flag
from geostore.text.hashing import slot_of
from geostore.text.tokens import Tokens

_OWN_FEATURES = 30
MENTION_FEATURES = _OWN_FEATURES + 3 * CUES

_MOST_COUNTED = 500
_LOGARITHMS = np.log(np.arange(_MOST_COUNTED + 1, dtype=np.float32).clip(1))
_COUNTERS = 4096  # repeats of a name are counted by hash, and a rare collision does no harm


@part
def _describe_name(row: np.ndarray, profile: int) -> None:
    meanings, kind, form, log_population = t.read_profile(profile)
    row[0], row[1] = (log_population - 4) / 2 * (kind >= t.TOWN), _LOGARITHMS[meanings] / 2
    row[2], row[3], row[4], row[5] = kind == t.COUNTY, kind == t.REGION, kind == t.COUNTRY, kind == t.CONTINENT
    row[6], row[7], row[8] = form == t.ALTERNATE, form == t.DERIVED, form == t.ABBREVIATED
    row[9] = form == t.DERIVED and kind == t.COUNTRY


@part
def _describe_use(row: np.ndarray, tokens: Tokens, mentions: Mentions, text: int, m: int) -> None:
    first, last, begin = mentions.first[m], mentions.last[m], tokens.starts[text]
    flags, after = tokens.flags[first], tokens.flags[last + 1] if last + 1 < tokens.starts[text + 1] else 0
    follows_name = m > mentions.starts[text] and mentions.last[m - 1] == first - 1
    precedes_name = m + 1 < mentions.starts[text + 1] and mentions.first[m + 1] == last + 1
    # Two characters without spaces are as easily found by chance as one short word.
    words = max(last - first, 1) if flags & flag.UNSPACED else last - first + 1
    size = tokens.spans[last, 1] - tokens.spans[first, 0]
    row[10], row[11] = words > 1, _LOGARITHMS[min(size, 20)] - 2
    row[12] = flags & flag.UNCASED != 0
    row[13] = row[12] * row[11]
    row[14] = flags & flag.OPENS_SENTENCE != 0 and words == 1
    row[15] = flags & flag.IN_FIRST_LINE != 0
    row[16] = first == begin and not after & flag.JOINED
    row[17], row[18] = 1 / (1 + (first - begin) / 8), 1 / (1 + (first - begin) / 80)
    row[19] = (
        flags & flag.JOINED != 0 and tokens.flags[first - 1] & (flag.CAPITAL | flag.OPENS_SENTENCE) == flag.CAPITAL
    )
    row[20] = after & flag.JOINED != 0 and after & flag.CAPITAL != 0
    row[21] = follows_name and flags & flag.AFTER_COMMA != 0
    row[22] = precedes_name and after & flag.AFTER_COMMA != 0
    row[23] = 1 / (1 + m - mentions.starts[text])
    row[24] = _LOGARITHMS[min(mentions.starts[text + 1] - mentions.starts[text], _MOST_COUNTED)] / 2


@kernel
def mention_features(tokens: Tokens, mentions: Mentions, bearings: np.ndarray, trust: np.ndarray) -> np.ndarray:
    features, repeats = np.empty((len(mentions.names), MENTION_FEATURES), np.float32), np.zeros(_COUNTERS, np.int32)
    for text in range(len(mentions.starts) - 1):
        own = range(mentions.starts[text], mentions.starts[text + 1])
        for m in own:
            repeats[slot_of(mentions.keys[m], _COUNTERS)] += 1
        for m in own:
            row = features[m]
            _describe_name(row, mentions.profiles[m])
            _describe_use(row, tokens, mentions, text, m)
            row[25] = _LOGARITHMS[min(repeats[slot_of(mentions.keys[m], _COUNTERS)], _MOST_COUNTED)]
            row[26], row[27] = bearings[m, 3], bearings[m, 2] > 0
            row[28], row[29] = row[12] * row[0], row[12] * trust[m, 0]
            for k in range(3 * CUES):
                row[_OWN_FEATURES + k] = trust[m, k]
        for m in own:
            repeats[slot_of(mentions.keys[m], _COUNTERS)] = 0
    return features
