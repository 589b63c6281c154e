"""Spans and their candidates in, each span's likeliest place and a calibrated confidence out.

One network chooses among the namesakes. A second judges that choice: no place, some other place, or this one.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geostore.arrays import gather, unpack
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import NOWHERE, OWN
from geostore.grids.sphere import EARTH_KM
from geostore.mentions.resolution.candidates import Candidates
from geostore.mentions.resolution.features import describe_candidates
from geostore.mentions.tagging import Spans
from geostore.mentions.tagging.scoring import softmax
from geostore.network import Network, apply
from geostore.text.tokens import Tokens

RESOLVER_PATH = Path(__file__).with_name("resolver.arrays")
NO_PLACE, OTHER_PLACE, THIS_PLACE = range(3)

_AGREEING_KM = 100  # a town and the county of the same name around it are much the same answer


class Resolver(NamedTuple):
    chooser: Network
    judge: Network


class Resolved(NamedTuple):
    """For each span."""

    places: np.ndarray  # NOWHERE for a name that is in no gazetteer
    is_place: np.ndarray  # the probability that it means some place
    confidence: np.ndarray  # and that it means this one


class Choices(NamedTuple):
    """For the spans that have candidates."""

    spans: np.ndarray
    places: np.ndarray
    inputs: np.ndarray  # of the judge
    scores: np.ndarray  # the log odds of each verdict, which the judge corrects


@cache
def shipped_resolver() -> Resolver:
    """`tools/build_mentions.py` rebuilds it."""
    arrays = unpack(np.fromfile(RESOLVER_PATH, np.uint8).data)
    return Resolver(*(gather(Network, name, arrays) for name in Resolver._fields))


def resolve(
    tokens: Tokens, spans: Spans, candidates: Candidates, gazetteer: Gazetteer, resolver: Resolver | None = None
) -> Resolved:
    chooser, judge = resolver or shipped_resolver()
    resolved = Resolved(np.full(len(spans.place), NOWHERE), spans.place.copy(), np.zeros(len(spans.place), np.float32))
    if len(candidates.rows):
        features = describe_candidates(tokens, spans, candidates, gazetteer)
        choices = choose(spans, candidates, features, gazetteer, chooser)
        # The judge has met no own places, whose worth is the user's word.
        trust = gazetteer.own_standing * (gazetteer.places.kinds[choices.places] == OWN)
        verdicts = softmax(choices.scores + apply(judge, choices.inputs) * (1 - trust)[:, None])
        resolved.places[choices.spans] = choices.places
        resolved.is_place[choices.spans] = 1 - verdicts[:, NO_PLACE]
        resolved.confidence[choices.spans] = verdicts[:, THIS_PLACE]
    return resolved


def shares_within(odds: np.ndarray, owners: np.ndarray) -> np.ndarray:
    return odds / np.bincount(owners, odds)[owners]


def choose(
    spans: Spans, candidates: Candidates, features: np.ndarray, gazetteer: Gazetteer, chooser: Network
) -> Choices:
    """The chooser corrects the candidates' first probabilities."""
    owners, places = candidates.rows["span"].astype(np.int64), candidates.rows["place"].astype(np.int64)
    probabilities = shares_within(
        candidates.rows["probability"] * np.exp(apply(chooser, features)[:, 0].astype(float)), owners
    )
    sizes = np.diff(candidates.starts)
    named = np.flatnonzero(sizes)
    starts, sizes = candidates.starts[named], sizes[named]
    highest = np.flatnonzero(probabilities == np.maximum.reduceat(probabilities, starts).repeat(sizes))
    best = highest[np.searchsorted(highest, starts)]

    points = gazetteer.places.points.take(places, axis=0)
    apart = points - points[best].repeat(sizes, axis=0)
    agrees = np.einsum("ij,ij->i", apart, apart) < (_AGREEING_KM / EARTH_KM) ** 2
    chosen = np.add.reduceat(probabilities * agrees, starts).clip(0.01, 0.99)
    place = spans.place[named].clip(0.001, 0.999)
    scores = np.log(np.column_stack([1 - place, place * (1 - chosen), place * chosen])).astype(np.float32)
    in_run = spans.run_first[named] < spans.first[named], spans.run_last[named] > spans.last[named]
    several_words = spans.last[named] > spans.first[named]
    inputs = np.column_stack([features[best], scores / 3, np.sqrt(spans.roles[named]), *in_run, several_words])
    return Choices(named, places[best], inputs, scores)
