"""Rebuilds the starter that ships in the package, from geotagged Wikipedia articles.

    python -m tools.build_starter ARTICLES...

Each file is one language edition, in any format that `geostore add` reads. The starter must serve collections of
every size and kind, so it is fitted on many made-up ones: with none to tens of thousands of examples, of the world
or of one region, of articles, passages or short notes, in their own letter case or in small letters.
"""

import sys
from collections.abc import Iterator

import numpy as np

from geostore.arrays import Arrays, flatten, pack
from geostore.gazetteer.gazetteer import built_in
from geostore.methods.method import COVERAGE, HeldOut
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.candidates import describe_candidates, feature_names
from geostore.methods.ranked.mixture import best_points
from geostore.methods.ranked.place_names import context_counts as cues
from geostore.methods.ranked.place_names.mention_features import MENTION
from geostore.methods.ranked.place_names.place_features import PLACE
from geostore.methods.ranked.ranker import beliefs_reached, fit_ranker, score_candidates
from geostore.methods.ranked.starter import STARTER_PATH, ranker_arrays
from geostore.methods.training.folds import joined
from geostore.network import Network, Schedule, as_inputs, fit, random_network
from geostore.text.tokens import tokenise
from geostore.text.vectors import stack
from tools.articles import Articles, Style, balanced_order, read_articles, restyle
from tools.made_up import Collection, made_up_collections
from tools.term_priors import find_term_priors

HIDDEN = {"mention": 24, "place": 32, "ranker": 80}
INPUTS = {"mention": MENTION.itemsize // 4, "place": PLACE.itemsize // 4, "ranker": len(feature_names())}
FEWEST_SIGHTINGS = 8  # a rarer cue would remember single articles


def knowledge(editions: list[Articles], rng: np.random.Generator) -> Arrays:
    """The trust in common cues, and the lore."""
    blocks = []
    for edition in editions:
        sample = edition.take(balanced_order(edition, rng)[: len(edition.texts) * 2 // 3])
        half, tenth = (sample.take(np.arange(len(sample.texts) // part)) for part in (2, 10))
        lower_case, reports = Style(passages=0.5, lower_case=1, reports=0.1), Style(reports=1)
        for styled in (sample, restyle(half, lower_case, rng), restyle(tenth, reports, rng)):
            for rows in np.array_split(np.arange(len(styled.texts)), len(styled.texts) // 2000 + 1):
                blocks.append(cues.observe_cues(tokenise(styled.texts[rows]), styled.take(rows).points, built_in()))
    observations = stack(blocks)
    keys, counts = cues.tally(observations, np.ones(len(observations.starts) - 1, np.float32))
    common = counts[:, 0] >= FEWEST_SIGHTINGS
    lore = find_term_priors(Articles(*map(np.concatenate, zip(*editions, strict=True))), rng)
    shapes = np.unique(observations.columns[cues.CUES - 1 :: cues.CUES])
    prior = {"prior_cue_keys": keys[common], "prior_cue_counts": counts[common].astype(np.float32)}
    return prior | {"shape_cue_keys": shapes} | flatten("term_priors", lore)


def fit_probabilities(
    start: Network, samples: list[tuple[np.ndarray, np.ndarray]], rng: np.random.Generator
) -> Network:
    features, targets = map(np.concatenate, zip(*samples, strict=True))

    def loss(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        return (1 / (1 + np.exp(-outputs.clip(-30, 30))) - targets[batch]) * np.float32([1, 2])

    return fit(start, features, np.arange(len(features)), loss, Schedule(12_000, 512, 0.01, 1e-6), rng)


def mention_samples(collections: list[Collection], starter: Arrays, rng: np.random.Generator) -> Iterator[tuple]:
    for made_up in collections:
        known = made_up.knowledge(starter)
        for tokens, points in made_up.batches():
            mentions, _, features = known.place_names.mentions(tokens)
            sizes = np.diff(mentions.starts)
            kept = rng.random(len(features)) < 20 / sizes.repeat(sizes)  # long articles do not outweigh short ones
            yield (
                features[kept],
                cues.name_outcomes(built_in(), mentions.names[kept], points.repeat(sizes, axis=0)[kept]),
            )


def reading_samples(collections: list[Collection], starter: Arrays, rng: np.random.Generator) -> Iterator[tuple]:
    for made_up in collections:
        known = made_up.knowledge(starter)
        for tokens, points in made_up.batches():
            readings = Batch(known, tokens).place_names.candidates
            kept = rng.random(len(readings.places)) < 0.5
            truth = points.repeat(np.diff(readings.starts), axis=0)
            yield (
                as_inputs(readings.features[kept]),
                cues.outcomes(built_in().places, readings.places[kept], truth[kept]),
            )


def held_out(collections: list[Collection], starter: Arrays) -> HeldOut:
    findings = []
    for made_up in collections:
        known = made_up.knowledge(starter)
        for tokens, _ in made_up.batches():
            batch = Batch(known, tokens)
            points, features = describe_candidates(batch, batch.evidence())
            findings.append({"points": points, "features": features})
    truth = np.concatenate([made_up.tests.points for made_up in collections])
    return HeldOut(truth, np.empty(0), np.ones(len(truth), np.float32), np.empty(0), joined(findings))


def build_starter(editions: list[Articles]) -> Arrays:
    rng = np.random.default_rng(0)
    networks = {name: random_network(INPUTS[name], HIDDEN[name], 2, rng) for name in HIDDEN}
    tested = [rng.random(len(edition.texts)) < 0.5 for edition in editions]
    # While the networks are fitted, cues and lore come only from articles that are never tests.
    prior = knowledge([edition.take(~mask) for edition, mask in zip(editions, tested, strict=True)], rng)

    def starter() -> Arrays:
        return {**prior, **{k: v for name, network in networks.items() for k, v in flatten(name, network).items()}}

    collections = [made for pair in zip(editions, tested, strict=True) for made in made_up_collections(*pair, rng)]
    networks["mention"] = fit_probabilities(
        networks["mention"], list(mention_samples(collections, starter(), rng)), rng
    )
    networks["place"] = fit_probabilities(networks["place"], list(reading_samples(collections, starter(), rng)), rng)
    tests = held_out(collections, starter())
    rows = np.flatnonzero(tests.findings["points"].any(axis=(1, 2)))
    networks["ranker"] = fit_ranker(networks["ranker"], tests, rows, Schedule(40_000, 96, 0.005, 5e-5), seed=0)

    tests = held_out([made_up for made_up in collections if not made_up.examples], starter())
    mixture = score_candidates(networks["ranker"], tests.findings["points"], tests.findings["features"])
    belief = np.nanquantile(beliefs_reached(mixture, best_points(mixture), tests.points), COVERAGE)
    prior = {name: array for name, array in knowledge(editions, rng).items() if name != "shape_cue_keys"}
    return {**starter(), **ranker_arrays(networks["ranker"]), "radius_belief": np.array(belief)}


if __name__ == "__main__":
    STARTER_PATH.write_bytes(pack(build_starter([read_articles(path) for path in sys.argv[1:]])))
