"""Examples from real news and real sentences, labelled by the place names that are marked or found in them."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY, NOWHERE
from geostore.grids.sphere import EARTH_KM, lat_lon, unit_vectors
from geostore.mentions import roles
from geostore.mentions.resolution.candidates import Candidates, find_candidates
from geostore.mentions.tagging import tag
from geostore.text.tokens import tokenise
from tools.mentions.corpora import LOCATED, NEWS, ORGANISATION, PLACE, Document, balanced, language_number, mark_tokens
from tools.starter.articles import Articles
from tools.starter.towns import draw_town

CUTS = 8  # openings of different lengths that each article gives
ADJECTIVE_SHARE = 0.3  # of the sentences whose only place is an adjective, those that happen there
LONGEST_SENTENCE = 220  # characters


def marked_news(documents: list[Document], rng: np.random.Generator) -> Articles:
    """An article is taken to be at one of its towns, and far more likely at one that it names often and early."""
    texts, positions, town_ids = [], [], set(built_in().places.geonames_ids[built_in().area_count :].tolist()) - {0}
    for text, marks, *_ in (document for document in documents if document.corpus in NEWS):
        ends = [end.end() for end in re.finditer(r"[.!?]\s|$", text)]
        for end in {*rng.choice(ends[:12], CUTS // 2), *rng.choice(ends, CUTS // 2), ends[-1]}:
            towns = Counter()
            for mark in sorted(mark for mark in marks if mark.end <= end and mark.geonames_id in town_ids):
                towns[mark.lat, mark.lon] += 1 + 0.5 * (not towns)
            if towns:
                weights = np.array(list(towns.values())) ** 3
                texts.append(text[:end])
                positions.append(list(towns)[rng.choice(len(towns), p=weights / weights.sum())])
    return _articles(texts, unit_vectors(*np.array(positions).T), rng)


def short_sentences(documents: list[Document], in_english: bool, rng: np.random.Generator) -> list[Document]:
    """In a random order, each with one marked place at most."""
    short = [
        each
        for each in balanced(documents, rng)
        if each.corpus not in LOCATED
        and len(each.text) < LONGEST_SENTENCE
        and (each.language == language_number("en")) == in_english
        and sum(mark.type == PLACE for mark in each.marks) <= 1
    ]
    return [short[row] for row in rng.permutation(len(short))]


def marked_sentences(documents: list[Document], count: int, rng: np.random.Generator) -> Articles:
    """A sentence with one marked place is there, and one with none has no place."""
    marked, gazetteer = mark_tokens(documents[: 3 * count]), built_in()
    spans = tag(marked.tokens, gazetteer)
    candidates, marks, texts, places = (
        find_candidates(marked.tokens, spans, gazetteer),
        marked.marks[marked.mark_at[spans.first]],
        [],
        [],
    )
    is_whole = (marks["first"] == spans.first) & (marks["last"] == spans.last)
    for document, first, end in zip(marked.documents, spans.starts, spans.starts[1:], strict=False):
        types = np.where(is_whole[first:end], marks["type"][first:end], -1)
        # Some corpora mark a country that acts as an organisation, which leaves it open whether the text is there.
        is_missed = PLACE not in types and any(mark.type == PLACE for mark in document.marks)
        if end > first and ORGANISATION not in types and not is_missed:
            texts.append(document.text)
            places.append(
                _draw_place(candidates, first + np.argmax(types == PLACE), rng) if PLACE in types else NOWHERE
            )
    return _articles(texts[:count], _points(places[:count]), rng)


def doubtful_sentences(prose: Sequence[str], count: int, rng: np.random.Generator) -> Articles:
    """Sentences that may name no place. One is at its likeliest name as often as the tagger believes that name.

    The tagger is too sure of the marks that it learnt from, so those would teach that any doubt means no place.
    """
    sentences = [part for text in prose for part in re.split(r"(?<=[.!?])\s+|\n", text) if 12 < len(part) < 200]
    texts = [sentences[row] for row in rng.permutation(len(sentences))[: 12 * count]]
    texts = [text.lower() if rng.random() < 0.15 else text for text in texts]
    gazetteer, tokens = built_in(), tokenise(texts)
    spans = tag(tokens, gazetteer)
    candidates, kept, places = find_candidates(tokens, spans, gazetteer), [], []
    real = spans.roles[:, roles.NAME] + ADJECTIVE_SHARE * spans.roles[:, roles.ADJECTIVE]
    for text, (first, end) in enumerate(zip(spans.starts, spans.starts[1:], strict=False)):
        s = first + real[first:end].argmax() if end > first else -1
        if (s < 0 and rng.random() < 0.9) or np.count_nonzero(real[first:end] > 0.5) > 1:
            continue
        kept.append(texts[text])
        places.append(_draw_place(candidates, s, rng) if s >= 0 and rng.random() < real[s] else NOWHERE)
    return _articles(kept[:count], _points(places[:count]), rng)


def _draw_place(candidates: Candidates, span: int, rng: np.random.Generator) -> int:
    """A writer who adds nothing to a name nearly always means its best known place."""
    rows = candidates.rows[candidates.starts[span] : candidates.starts[span + 1]]
    place = int(rows["place"][np.argmax(rows["probability"] ** 4 / rng.exponential(size=len(rows)))])
    return draw_town(rng, 0.3, place) if built_in().places.kinds[place] <= COUNTRY else place


def _points(places: list[int]) -> np.ndarray:
    return np.where(np.array(places)[:, None] == NOWHERE, np.nan, built_in().places.points[places])


def _articles(texts: list[str], points: np.ndarray, rng: np.random.Generator) -> Articles:
    """What happens in a town is not at its very middle."""
    nudges = rng.normal(0, 1, points.shape) * rng.lognormal(1, 0.7, (len(points), 1)) / EARTH_KM
    return Articles(np.array(texts, object), *lat_lon(points + nudges))
