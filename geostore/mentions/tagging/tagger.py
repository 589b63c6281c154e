"""Tokens in, the spans that may name places out, each with its gazetteer name and the probability of each role."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geostore.arrays import gather, unpack
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.name_index import ABBREVIATION_KEY, PROFILE_SHIFT
from geostore.gazetteer.records import OWN
from geostore.mentions import roles
from geostore.mentions.tagging.features import describe
from geostore.mentions.tagging.inflections import Rules
from geostore.mentions.tagging.proposals import propose
from geostore.mentions.tagging.scoring import SpanModel, score_in_text, score_locally
from geostore.network import Network
from geostore.text.tokens import Tokens

TAGGER_PATH = Path(__file__).with_name("tagger.arrays")

_FAINTEST = 0.01
_OWN_PLACE_TRUST = 0.95  # how much of the doubt about a name is removed by the user's having listed it


class Tagger(NamedTuple):
    lexicon: np.ndarray
    rules: Rules
    span_model: SpanModel
    text_model: Network


class Spans(NamedTuple):
    """The spans of text `i` are `starts[i]` to `starts[i + 1]`, in order of their first tokens. They may overlap."""

    starts: np.ndarray
    names: np.ndarray  # numbers in the name index, or -1 for a name that is in no gazetteer
    keys: np.ndarray  # of the name in its dictionary form
    profiles: np.ndarray  # see `name_index.read_profile`
    first: np.ndarray  # tokens
    last: np.ndarray
    place: np.ndarray  # the probability that it means a place, as a name or an adjective
    roles: np.ndarray  # spans by `mentions.roles`
    run_first: np.ndarray  # the capitalised words around it, such as "Dallas Mavericks" around "Dallas"
    run_last: np.ndarray


@cache
def shipped_tagger() -> Tagger:
    """`tools/build_mentions.py` rebuilds it."""
    arrays = unpack(np.fromfile(TAGGER_PATH, np.uint8).data)
    rules, span_model = gather(Rules, "rules", arrays), gather(SpanModel, "span", arrays)
    return Tagger(arrays["lexicon"], rules, span_model, gather(Network, "text", arrays))


def tag(tokens: Tokens, gazetteer: Gazetteer, unknown: bool = False, tagger: Tagger | None = None) -> Spans:
    """`unknown` adds the names that are in no gazetteer, which changes nothing for the others."""
    lexicon, rules, span_model, text_model = tagger or shipped_tagger()
    proposals = propose(tokens, gazetteer.names, lexicon, rules, unknown)
    scores = score_locally(describe(tokens, proposals, gazetteer.names, lexicon), span_model)
    return spans_of(tokens, gazetteer, proposals.spans, score_in_text(tokens, proposals.spans, scores, text_model))


def spans_of(tokens: Tokens, gazetteer: Gazetteer, proposed: np.ndarray, probabilities: np.ndarray) -> Spans:
    """The proposals that may be places, after the user's own places and ignored names have had their say."""
    profiles = (np.maximum(proposed["entry"], 0) >> PROFILE_SHIFT).astype(np.int32)
    own = np.flatnonzero(profiles >> 8 & 15 == OWN)
    if len(own):
        # A listed name is still a person where the text says so: "Dr Palmer" beside the user's site Palmer.
        in_longer_name = (proposed["run_last"] - proposed["run_first"] > proposed["last"] - proposed["first"])[own]
        is_person = probabilities[own, roles.PERSON] ** 2 * in_longer_name
        trust = _OWN_PLACE_TRUST * gazetteer.own_standing * (1 - is_person)
        probabilities[own] *= 1 - trust[:, None]
        probabilities[own, roles.NAME] += trust
    place = probabilities[:, roles.NAME] + probabilities[:, roles.ADJECTIVE]
    if len(gazetteer.ignored):
        place[np.isin(proposed["key"], np.append(gazetteer.ignored, gazetteer.ignored ^ ABBREVIATION_KEY))] = 0
    kept = np.flatnonzero(place >= _FAINTEST)
    entries, keys, texts, first, last, run_first, run_last = (
        proposed[field][kept] for field in ("entry", "key", "text", "first", "last", "run_first", "run_last")
    )
    starts, names = np.searchsorted(texts, np.arange(len(tokens.starts))), entries.astype(np.int32)
    return Spans(
        starts, names, keys, profiles[kept], first, last, place[kept], probabilities[kept], run_first, run_last
    )
