"""Short reports that say where they happened as field records do, which Wikipedia seldom does.

The filler is an article's prose with its place names cut out. The place is written from a town near the article.
"""

import numpy as np

from geostore.gazetteer.gazetteer import built_in
from tools.starter.place_phrases import IN_RECORDS, IN_ROWS, Phrase, any_name, place_phrase
from tools.starter.towns import draw_town

FOREIGN_SHARE = 0.3  # of reports whose vowels are shuffled, which stands in for a language that was never seen
DECOY_SHARE = 0.15  # of reports with a word or a person whose name happens to be a town's
BARE_SHARE = 0.3  # of reports that are nothing but the place
PLACELESS_SHARE = 0.1


def report(filler: str, town: int, rng: np.random.Generator) -> Phrase:
    (place, point), link = place_phrase(town, IN_RECORDS, rng), ("in", "in", "at", "near", "")[rng.integers(5)]
    if rng.random() < BARE_SHARE:
        return Phrase(place, point)
    if rng.random() < FOREIGN_SHARE:
        vowels = str.maketrans("aeiou", "".join(rng.permutation(list("aeiou"))))
        filler, link = filler.translate(vowels), link.translate(vowels)
    words = filler.split()[: rng.integers(2, 40)]
    if rng.random() > PLACELESS_SHARE:
        words.insert(rng.integers(1, len(words) + 2), f"{link} {place}" if link else f"; {place};")
    if rng.random() < DECOY_SHARE:
        words.insert(rng.integers(len(words) + 1) * rng.integers(2), any_name(rng))
    return Phrase(" ".join(words), point)


def row(filler: str, rng: np.random.Generator) -> tuple[Phrase, int]:
    """A specimen's locality, and the finest area that its row names. Collectors go to hamlets as often as to cities."""
    town = draw_town(rng, rng.choice([0.0, 0.3, 0.7]))
    areas = built_in().places.areas[town, rng.choice(3, p=[0.5, 0.3, 0.2]) :]
    text, point = place_phrase(town, IN_ROWS, rng, careful=False)
    if rng.random() < 0.35:
        text += ", " + " ".join(filler.lower().split()[: rng.integers(2, 12)])
    return Phrase(text, point), int(areas[np.argmax(areas > 0)])
