"""Marked documents in, the tagger out, with its judgement of each document made without having seen it."""

from typing import NamedTuple

import numpy as np

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.mentions.tagging import scoring
from geostore.mentions.tagging.features import describe
from geostore.mentions.tagging.inflections import Rules
from geostore.mentions.tagging.proposals import propose
from geostore.mentions.tagging.tagger import Tagger
from geostore.network import Network, Schedule, fit, random_network
from tools.mentions.corpora import FOLDS, NEWS, Document, Marked, mark_tokens
from tools.mentions.labels import allowed_roles, as_columns
from tools.mentions.lexicon import Words, build_lexicon, find_uses
from tools.mentions.span_model import Fitting, fit_span_model

_ROUNDS = 3  # span models, each of which leaves out a third of the folds
_NEWS_REPEATS = 3


class Fold(NamedTuple):
    """Its spans are described with a lexicon that has not seen it, as a user's texts will be."""

    marked: Marked
    spans: np.ndarray
    features: np.ndarray
    allowed: np.ndarray
    repeats: np.ndarray  # how many times each span counts


def describe_folds(
    documents: list[Document], words: Words, rules: Rules, gazetteer: Gazetteer
) -> tuple[list[Fold], np.ndarray]:
    """The folds, and the lexicon of them all."""
    originals = mark_tokens([document for document in documents if document.original])
    uses, numbers, folds = find_uses(originals), originals.column("fold"), []
    for number in range(FOLDS):
        lexicon = build_lexicon(words, uses, numbers != number)
        marked = mark_tokens([document for document in documents if document.fold == number])
        proposals = propose(marked.tokens, gazetteer.names, lexicon, rules, True)
        spans, features = proposals.spans, describe(marked.tokens, proposals, gazetteer.names, lexicon)
        repeats = np.where(np.isin(marked.column("corpus"), NEWS) & marked.column("original"), _NEWS_REPEATS, 1)
        folds.append(
            Fold(marked, spans.copy(), features, allowed_roles(marked, spans, gazetteer), repeats[spans["text"]])
        )
    return folds, build_lexicon(words, uses, numbers >= 0)


def fit_on(folds: list[Fold], fitting: Fitting) -> scoring.SpanModel:
    features, allowed, repeats = (
        np.concatenate([getattr(fold, field) for fold in folds]) for field in Fold._fields[2:]
    )
    return fit_span_model(features, allowed, np.arange(len(allowed)).repeat(repeats), fitting, 0)


def held_out_scores(folds: list[Fold], fitting: Fitting) -> list[np.ndarray]:
    models = [fit_on([fold for i, fold in enumerate(folds) if i % _ROUNDS != left], fitting) for left in range(_ROUNDS)]
    return [scoring.score_locally(fold.features, models[i % _ROUNDS]) for i, fold in enumerate(folds)]


def fit_correction(
    inputs: np.ndarray,
    scores: np.ndarray,
    allowed: np.ndarray,
    rows: np.ndarray,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Network:
    """A network whose outputs, added to the log odds `scores`, make the `allowed` classes likeliest."""

    def slope(batch: np.ndarray, outputs: np.ndarray) -> np.ndarray:
        probabilities = scoring.softmax(scores[batch] + outputs)
        agreeing = probabilities * allowed[batch]
        return probabilities - agreeing / agreeing.sum(axis=1, keepdims=True)

    return fit(random_network(inputs.shape[1], 16, scores.shape[1], rng), inputs, rows, slope, schedule, rng)


def fit_text_model(folds: list[Fold], scores: list[np.ndarray], rng: np.random.Generator) -> Network:
    inputs = np.vstack([scoring.echoes(f.marked.tokens, f.spans, own) for f, own in zip(folds, scores, strict=True)])
    allowed = as_columns(np.concatenate([fold.allowed for fold in folds]))
    rows = np.arange(len(inputs)).repeat(np.concatenate([fold.repeats for fold in folds]) ** 2)
    return fit_correction(inputs, np.vstack(scores), allowed, rows, Schedule(4000, 512, 0.01, 0), rng)


def fit_tagger(
    folds: list[Fold], lexicon: np.ndarray, rules: Rules, rng: np.random.Generator
) -> tuple[Tagger, list[np.ndarray]]:
    """The tagger, and the held-out probabilities of each fold's spans."""
    scores = held_out_scores(folds, Fitting())
    text_model = fit_text_model(folds, scores, rng)
    held_out = [
        scoring.score_in_text(f.marked.tokens, f.spans, own, text_model) for f, own in zip(folds, scores, strict=True)
    ]
    return Tagger(lexicon, rules, fit_on(folds, Fitting()), text_model), held_out
