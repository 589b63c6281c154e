"""Finds the capitalised terms that Wikipedia uses in one part of the world."""

import numpy as np
from scipy.spatial import KDTree

from geostore.grids.sphere import EARTH_KM, arc_km
from geostore.methods.ranked.sources.term_priors import FEWEST_ARTICLES, TermTable
from geostore.text.hashing import Numbering
from geostore.text.terms import count_salient
from geostore.text.tokens import CAPITAL, tokenise
from tools.starter.articles import Articles

SAMPLE = 40  # articles looked at for one term
REACH_KM = 700.0
LEAST_CAPITALISED, LEAST_RELIABLE = 0.7, 0.25


def find_term_priors(articles: Articles, rng: np.random.Generator) -> TermTable:
    numbering, uses = Numbering(np.empty(0, np.uint64)), []
    for rows in np.array_split(rng.permutation(len(articles.texts)), len(articles.texts) // 2000 + 1):
        tokens = tokenise(articles.texts[rows])
        terms = count_salient(tokens)
        capitalised = tokens.flags[terms.tokens[:, 0]] & CAPITAL > 0
        uses.append((numbering.number(terms.keys), rows.repeat(np.diff(terms.starts)), capitalised))
    terms, users, capitalised = map(np.concatenate, zip(*uses, strict=True))
    counts, points = np.bincount(terms), articles.points
    wanted = np.flatnonzero(
        (counts >= FEWEST_ARTICLES) & (np.bincount(terms, capitalised) >= LEAST_CAPITALISED * counts)
    )
    users, firsts = users[np.argsort(terms, kind="stable")], np.cumsum(counts) - counts

    middles, measures = np.empty((len(wanted), 3), np.float32), np.empty((len(wanted), 3), np.float32)
    sizes = np.minimum(counts[wanted], SAMPLE)
    for size in np.unique(sizes):
        rows = np.flatnonzero(sizes == size)
        sample = points[users[firsts[wanted[rows], None] + np.arange(size)]]
        distances_km = arc_km(sample[:, :, None], sample[:, None])
        densest = np.log1p(distances_km / 10).sum(axis=2).argmin(axis=1)
        middles[rows], from_middle_km = (
            sample[np.arange(len(rows)), densest],
            distances_km[np.arange(len(rows)), densest],
        )
        measures[rows, 0] = ((1 / (1 + (from_middle_km / REACH_KM) ** 4)).sum(axis=1) - 1) / size
        measures[rows, 1] = np.sort(from_middle_km)[:, (size + 1) // 2]
    # Where many articles are, any term seems to point there.
    others = KDTree(points[rng.permutation(len(points))[:2000]])
    by_chance = others.query_ball_point(middles, REACH_KM / EARTH_KM, return_length=True) / others.n
    by_chance /= 1 + (100 / (measures[:, 1] + 1)) ** 2
    measures[:, 0], measures[:, 2] = (measures[:, 0] - by_chance) / (1 - by_chance), np.log(counts[wanted]) / 4
    kept = measures[:, 0] >= LEAST_RELIABLE
    return TermTable(numbering.keys[wanted[kept]], middles[kept], measures[kept].astype(np.float16))
