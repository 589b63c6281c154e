"""Corpora go in, and the starter's tables come out: the counts of common cues, and the term priors."""

import numpy as np

from geostore.arrays import Arrays, flatten
from geostore.gazetteer.gazetteer import built_in
from geostore.methods.ranked.place_names.context_counts import CUES, observe_cues, tally
from geostore.text.tokens import tokenise
from geostore.text.vectors import Rows, stack
from tools.starter.articles import Articles, Style, balanced_order, joined_articles, restyle
from tools.starter.made_up import REPORTS, STORIES
from tools.starter.term_priors import find_term_priors

FEWEST_SIGHTINGS = 8  # a rarer cue would remember single articles
MOST_ARTICLES = 24_000


def priors(wikipedia: list[Articles], events: list[Articles], rng: np.random.Generator) -> Arrays:
    blocks = []
    for articles in wikipedia + events:
        sample = articles.take(balanced_order(articles, rng)[:MOST_ARTICLES])
        third = sample.take(np.arange(len(sample.texts) // 3))
        blocks += [_observe(sample), _observe(restyle(third, Style(passages=0.5, lower_case=1), rng))]
    for style, count in ((STORIES, 24_000), (REPORTS, 6000)):
        made_up = _observe(restyle(wikipedia[0].take(rng.integers(len(wikipedia[0].texts), size=count)), style, rng))
        made_up.columns[::CUES] = 0  # which names made-up texts happen to use says nothing about those names
        blocks.append(made_up)
    observations = stack(blocks)
    keys, counts = tally(observations, np.ones(len(observations.starts) - 1, np.float32))
    common = (counts[:, 0] >= FEWEST_SIGHTINGS) & (keys != 0)
    return flatten("term_priors", find_term_priors(joined_articles(wikipedia), rng)) | {
        "prior_cue_keys": keys[common],
        "prior_cue_counts": counts[common].astype(np.float32),
        "shape_cue_keys": np.unique(observations.columns[CUES - 1 :: CUES]),
    }


def _observe(articles: Articles) -> Rows:
    articles = articles.take(np.isfinite(articles.lat))
    batches = map(articles.take, np.array_split(np.arange(len(articles.texts)), len(articles.texts) // 2000 + 1))
    return stack([observe_cues(tokenise(batch.texts), batch.points, built_in()) for batch in batches])
