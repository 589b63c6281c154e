"""Tagged texts whose places are known in, the resolver's two networks out."""

from typing import NamedTuple

import numpy as np

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import TOWN
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.mentions.resolution.candidates import Candidates, find_candidates
from geostore.mentions.resolution.features import describe_candidates
from geostore.mentions.resolution.resolver import Resolver, choose
from geostore.mentions.tagging import Spans, tag
from geostore.mentions.tagging.tagger import Tagger, spans_of
from geostore.network import Network, Schedule, fit, random_network
from geostore.text.tokens import tokenise
from tools.mentions import labels
from tools.mentions.corpora import LOCATED, NEWS
from tools.mentions.tagger import Fold, fit_correction

_RIGHT_KM, _SAME_KM = 161, 30
_MOST_CANDIDATES = 12
_BARE_NAMES = 30_000
_CHOOSING = Schedule(1500, 128, 0.01, 0.004)


class Cases(NamedTuple):
    """Spans, their candidates, and what is known of them."""

    spans: Spans
    candidates: Candidates
    features: np.ndarray
    right: np.ndarray  # for each candidate: 0 if it is wrong, 1 if it is near enough, and 2 if it is the very place
    verdicts: np.ndarray  # for each span, which of the judge's verdicts fit its marks
    choosing: np.ndarray  # how much each span counts for the chooser
    judging: np.ndarray  # and for the judge


def marked_cases(fold: Fold, probabilities: np.ndarray, gazetteer: Gazetteer) -> Cases:
    marked, places = fold.marked, gazetteer.places
    spans = spans_of(marked.tokens, gazetteer, fold.spans, probabilities)
    candidates = find_candidates(marked.tokens, spans, gazetteer)
    texts = np.arange(len(marked.documents)).repeat(np.diff(spans.starts))
    marks = marked.marks[np.maximum(marked.mark_at[spans.first], marked.mark_at[spans.last])]
    truth, meant = marks[candidates.rows["span"]], candidates.rows["place"]
    km = arc_km(places.points[meant], unit_vectors(truth["lat"], truth["lon"]))
    same = (truth["geonames_id"] > 0) & (places.geonames_ids[meant] == truth["geonames_id"])
    right = np.where(same, 2, km < np.maximum(_RIGHT_KM, places.extent_km[meant] / 2))

    allowed = fold.allowed[_rows_of(fold.spans, spans)].astype(int)
    corpus, original = marked.column("corpus")[texts], marked.column("original")[texts]
    is_place, is_other = allowed & (labels.NAME | labels.ADJECTIVE) > 0, allowed & ~(labels.NAME | labels.ADJECTIVE) > 0
    verdicts = np.column_stack([is_other, is_place, is_place, np.isfinite(marks["lat"]) & original])
    weights = np.where(np.isin(corpus, NEWS), np.where(original, 1, 0.15), 0.1 * np.isin(corpus, LOCATED) * original)
    features = describe_candidates(marked.tokens, spans, candidates, gazetteer)
    return Cases(spans, candidates, features, right, verdicts, weights * is_place * original, np.maximum(weights, 0.04))


def _rows_of(proposed: np.ndarray, spans: Spans) -> np.ndarray:
    """The proposal that each span was."""
    every, wanted = (
        proposed["first"].astype(np.int64) << 32 | proposed["last"],
        spans.first.astype(np.int64) << 32 | spans.last,
    )
    order = np.argsort(every)
    return order[np.searchsorted(every, wanted, sorter=order)]


def article_cases(articles: list[dict], tagger: Tagger, gazetteer: Gazetteer) -> Cases:
    """Articles from all over the world, of which only the point is known. A namesake at that point is taken to be
    right, and failing that a name's dominant place."""
    tokens, places = tokenise([f"{row['title']}\n{row['text']}" for row in articles]), gazetteer.places
    spans = tag(tokens, gazetteer, tagger=tagger)
    candidates = find_candidates(tokens, spans, gazetteer)
    owners, meant = candidates.rows["span"], candidates.rows["place"]
    points = unit_vectors(*np.array([(row["lat"], row["lon"]) for row in articles]).T)
    texts = np.searchsorted(spans.starts, owners, "right") - 1
    near = (arc_km(places.points[meant], points[texts]) < 2 * _SAME_KM) & (places.kinds[meant] >= TOWN)
    near |= (gazetteer.areas_at(points)[texts] == meant[:, None]).any(axis=1)
    dominant = gazetteer.names.shares[candidates.rows["entry"]] > 0.6
    right = np.where(np.bincount(owners, near)[owners] > 0, near, dominant).astype(int)
    features = describe_candidates(tokens, spans, candidates, gazetteer)
    weights = 0.02 * (spans.place > 0.8)
    return Cases(spans, candidates, features, right, np.ones((len(weights), 4), bool), weights, 0 * weights)


def bare_cases(gazetteer: Gazetteer, tagger: Tagger, rng: np.random.Generator) -> Cases:
    """Names with nothing around them, each meaning a place drawn by prominence.

    LGL was chosen for its small namesakes of famous towns, and alone it teaches that Athens is in Georgia.
    """
    odds = 10 ** (0.8 * gazetteer.places.prominence.astype(float).clip(0, 6.5))
    names = gazetteer.english_names(rng.choice(len(odds), _BARE_NAMES, p=odds / odds.sum()))
    tokens = tokenise([name or "" for name in names])
    spans = tag(tokens, gazetteer, tagger=tagger)
    candidates = find_candidates(tokens, spans, gazetteer)
    owners, waits = candidates.rows["span"], rng.exponential(1 / candidates.rows["probability"])
    shortest = np.full(len(spans.place), np.inf)
    np.minimum.at(shortest, owners, waits)
    features = describe_candidates(tokens, spans, candidates, gazetteer)
    right, weights = 2 * (waits == shortest[owners]), np.full(len(shortest), 0.1)
    drawn = np.zeros(len(shortest), int)
    drawn[owners[right > 0]] = candidates.rows["place"][right > 0]
    points = gazetteer.places.points
    right = np.maximum(right, arc_km(points[candidates.rows["place"]], points[drawn[owners]]) < _SAME_KM)
    return Cases(spans, candidates, features, right, np.ones((len(weights), 4), bool), weights, weights / 2)


def fit_chooser(cases: list[Cases], rng: np.random.Generator) -> Network:
    """Each span with a choice to make is a row of its likeliest candidates, padded with impossible ones."""
    inputs, priors, wanted, weights = [], [], [], []
    for each in cases:
        starts, rows = each.candidates.starts, each.candidates.rows
        best = np.zeros(len(starts) - 1, int)
        np.maximum.at(best, rows["span"], each.right)
        spans = np.flatnonzero((np.diff(starts) > 1) & (best > 0) & (each.choosing > 0))
        picks = starts[spans, None] + np.arange(_MOST_CANDIDATES)
        real = picks < starts[spans + 1, None]
        picks = np.lexsort((-rows["probability"], rows["span"]))[picks * real]
        # The very place is best, and one that is near enough is far better than a wrong one.
        worth = real * np.array([1e-6, 0.15, 1])[each.right[picks]]
        inputs.append(each.features[picks]), priors.append(rows["probability"][picks] * real)
        wanted.append(worth), weights.append(each.choosing[spans])
    inputs, priors, wanted, weights = map(np.concatenate, (inputs, priors, wanted, weights))

    def slope(rows: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        odds = priors[rows] * np.exp(outputs[..., 0].clip(-20, 20)) + 1e-20
        agreeing = odds * wanted[rows]
        return (odds / odds.sum(axis=1, keepdims=True) - agreeing / agreeing.sum(axis=1, keepdims=True)).astype(
            np.float32
        )

    start = random_network(inputs.shape[-1], 16, 1, rng)
    return fit(start, inputs, _drawn(weights, rng), slope, _CHOOSING, rng)


def fit_judge(cases: list[Cases], chooser: Network, gazetteer: Gazetteer, rng: np.random.Generator) -> Network:
    inputs, scores, allowed, weights = [], [], [], []
    for each in cases:
        choices, rows = choose(each.spans, each.candidates, each.features, gazetteer, chooser), each.candidates.rows
        chosen = np.zeros(len(each.judging), int)
        chosen[choices.spans] = choices.places
        is_right = np.bincount(rows["span"], (rows["place"] == chosen[rows["span"]]) * each.right)[choices.spans] > 0
        no_place, other, this, placed = each.verdicts[choices.spans].T
        allowed.append(np.column_stack([no_place, other & ~(placed & is_right), this & ~(placed & ~is_right)]))
        inputs.append(choices.inputs), scores.append(choices.scores), weights.append(each.judging[choices.spans])
    inputs, scores, allowed, weights = map(np.concatenate, (inputs, scores, allowed, weights))
    return fit_correction(inputs, scores, allowed, _drawn(weights, rng), Schedule(2000, 512, 0.006, 0.001), rng)


def fit_resolver(cases: list[Cases], gazetteer: Gazetteer, rng: np.random.Generator) -> Resolver:
    chooser = fit_chooser(cases, rng)
    return Resolver(chooser, fit_judge(cases, chooser, gazetteer, rng))


def _drawn(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(len(weights), 1_000_000, p=weights / weights.sum())
