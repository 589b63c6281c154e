"""A word's key in, what is generally known of the word out: its traits, packed into one number.

The lexicon holds no text. An entry is a few bits of the word's hash above its traits, in a bucket of four.
"""

import numpy as np

from geostore.compiling import kernel, part
from geostore.kernels import prefetch
from geostore.text.hashing import slot_of
from geostore.text.tokens import CAPITAL, OPENS_SENTENCE, Tokens

# Where each trait starts. All are 0 for a word that the lexicon lacks.
CASE = 0  # how often it has a capital in mid-sentence, from 1 for never to 5 for always
USE = 3  # 1 + 3 * what it mostly names + how surely, from 0 to 2
LISTED = 7  # 1 for a given name, 2 for a surname, 3 for both
FREQUENCY = 9  # in the language that uses it most, from 0 to 3
ENGLISH_FREQUENCY = 11  # from 0 to 7
LANGUAGE = 14  # its number in LANGUAGES, if only one of them uses it much
TRAIT_BITS, BUCKET = 19, 4

NOTHING, PLACE, GIVEN_NAME, SURNAME, ORGANISATION = range(5)  # what a word mostly names

# Related languages are taken together, so that those without labelled text share what their relatives teach.
LANGUAGES = (
    *("", "en", "de", "es ca it", "pt", "fr", "sv da nb is nl", "fi et", "hu", "tr", "pl", "cs sk", "sh hr sr sl"),
    *("ru uk bg mk", "lv lt", "ro", "ar fa ur he", "zh", "ja", "ko"),
)
ENGLISH = 1
LANGUAGE_COUNT = len(LANGUAGES)

_VOTERS = 64  # the first words of a text decide its language
_LOOK_AHEAD = 16


@part
def case_of(traits: int) -> int:
    return traits >> CASE & 7


@part
def use_of(traits: int) -> int:
    return traits >> USE & 15


@part
def frequency_of(traits: int) -> int:
    return traits >> FREQUENCY & 3


@part
def mostly_names(traits: int, what: int) -> bool:
    return 3 * what < use_of(traits) <= 3 * what + 3


@part
def is_ordinary(traits: int) -> bool:
    """Whether it is a common word, mostly written in small letters."""
    return 1 <= case_of(traits) <= 2 and traits >> FREQUENCY & 31 > 0


@part
def look_up(lexicon: np.ndarray, key: np.uint64) -> int:
    first, mark, traits = BUCKET * slot_of(key, len(lexicon) // BUCKET), np.uint32(key >> np.uint64(51)), 0
    for i in range(BUCKET):
        entry = lexicon[np.uint64(first + i)]
        traits |= entry * (entry >> TRAIT_BITS == mark)
    return traits & (1 << TRAIT_BITS) - 1


@part
def expect(lexicon: np.ndarray, key: np.uint64) -> None:
    prefetch(lexicon, BUCKET * slot_of(key, len(lexicon) // BUCKET))


@kernel
def read_words(tokens: Tokens, lexicon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's traits, and each text's language."""
    traits, languages = np.empty(len(tokens.keys), np.int32), np.empty(len(tokens.starts) - 1, np.int32)
    for t in range(len(traits)):
        expect(lexicon, tokens.keys[min(t + _LOOK_AHEAD, len(traits) - 1)])
        traits[t] = look_up(lexicon, tokens.keys[t])
    votes = np.empty(LANGUAGE_COUNT, np.int32)
    for text in range(len(languages)):
        for language in range(LANGUAGE_COUNT):
            votes[language] = 0
        for t in range(tokens.starts[text], min(tokens.starts[text + 1], tokens.starts[text] + _VOTERS)):
            is_name = tokens.flags[t] & (CAPITAL | OPENS_SENTENCE) == CAPITAL or case_of(traits[t]) >= 4
            votes[min(traits[t] >> LANGUAGE, LANGUAGE_COUNT - 1)] += is_ordinary(traits[t]) or not is_name
        best, votes[0] = 0, 0
        for language in range(LANGUAGE_COUNT):
            best = language if votes[language] > votes[best] else best
        languages[text] = best
    return traits, languages
