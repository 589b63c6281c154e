"""Rebuilds the starter that ships in the package.

    python -m tools.starter --wikipedia ENGLISH GERMAN --events FILE... --marked FOLDER

Wikipedia's articles and the events are in any format that `geostore add` reads. The folder has texts with their names
marked, as for the tagger. The starter must serve collections of every size and kind, so it is fitted on many made-up
ones: with none to tens of thousands of examples, of the world or of one region, of articles, news, records or notes.
"""

import argparse
from pathlib import Path

import numpy as np

from geostore.arrays import Arrays, pack
from geostore.methods.ranked.starter import STARTER_PATH
from tools.mentions.corpora import Document, read_documents
from tools.starter.articles import joined_articles, read_articles
from tools.starter.made_up import Collection, Corpus, from_events, from_rows, from_stories, from_wikipedia, made_from
from tools.starter.networks import fit_name_networks, fit_starting_ranker, radius_levels
from tools.starter.news import doubtful_sentences, marked_news, marked_sentences, short_sentences
from tools.starter.priors import priors


def read_corpus(path: Path, rng: np.random.Generator) -> Corpus:
    articles = read_articles(path)
    return Corpus(path.name.split(".")[0], articles, rng.random(len(articles.texts)) < 0.5, rng)


def make_collections(wikipedia: list[Corpus], events: list[Corpus], marked: list[Document]) -> list[Collection]:
    rng, nothing = wikipedia[0].rng, wikipedia[0].articles.take(np.arange(0))
    prose = [corpus.articles.take(np.flatnonzero(corpus.tested)[:3000]) for corpus in wikipedia[:1] + events]
    prose.append(wikipedia[-1].articles.take(np.flatnonzero(wikipedia[-1].tested)[:200]))
    foreign = [document.text for document in short_sentences(marked, False, rng)]
    return [
        *(made for edition in wikipedia for made in from_wikipedia(edition)),
        *(made for corpus in events for made in from_events(corpus)),
        *from_stories(wikipedia[0]),
        *from_rows(wikipedia[0]),
        *[made_from("news", nothing, marked_news(marked, rng))] * 2,
        made_from("marked sentences", nothing, marked_sentences(short_sentences(marked, True, rng), 12_000, rng)),
        made_from("sentences", nothing, doubtful_sentences(joined_articles(prose).texts, 10_000, rng)),
        made_from("sentences", nothing, doubtful_sentences(foreign, 10_000, rng)),
    ]


def build_starter(
    wikipedia: list[Corpus], events: list[Corpus], marked: list[Document], rng: np.random.Generator
) -> Arrays:
    # While the networks are fitted, the priors come only from articles that are never tests.
    untested = ([corpus.articles.take(~corpus.tested) for corpus in corpora] for corpora in (wikipedia, events))
    early, collections = priors(*untested, rng), make_collections(wikipedia, events, marked)
    fitted = fit_name_networks(collections, early, rng)
    fitted |= fit_starting_ranker(collections, early | fitted, rng)
    fitted["radius_levels"] = radius_levels(collections, early | fitted)
    final = priors(*([corpus.articles for corpus in corpora] for corpora in (wikipedia, events)), rng)
    return {name: array for name, array in (final | fitted).items() if name != "shape_cue_keys"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("--wikipedia", "--events"):
        parser.add_argument(name, type=Path, nargs="+", required=True)
    parser.add_argument("--marked", type=Path, required=True)
    paths, rng = parser.parse_args(), np.random.default_rng(0)
    wikipedia, events = ([read_corpus(path, rng) for path in own] for own in (paths.wikipedia, paths.events))
    marked = read_documents(paths.marked)
    STARTER_PATH.write_bytes(pack(build_starter(wikipedia, events, marked, rng)))


if __name__ == "__main__":
    main()
