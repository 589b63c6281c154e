"""Rebuilds the tagger and the resolver that ship in the package. It needs the extra `tools`, and about a minute.

    python -m tools.build_mentions DATA

DATA has the folders `names/`, `mentions/` and `corpora/`, which docs/mentions.md describes and credits. Only their
training parts are read.
"""

import sys
from pathlib import Path

import numpy as np

from geostore.arrays import flatten, pack
from geostore.gazetteer.gazetteer import built_in
from geostore.mentions.resolution.resolver import RESOLVER_PATH
from geostore.mentions.tagging.tagger import TAGGER_PATH
from tools.mentions import addresses, corpora, endings
from tools.mentions.lexicon import general_knowledge
from tools.mentions.resolver import article_cases, bare_cases, fit_resolver, marked_cases
from tools.mentions.restyling import restyled
from tools.mentions.tagger import describe_folds, fit_tagger

ADDRESSES = 12_000
EVERY_NTH_ARTICLE = 12


def build(folder: Path) -> None:
    gazetteer, rng = built_in(), np.random.default_rng(0)
    documents = corpora.read_documents(folder)
    articles = [
        row for code in ("en", "de") for row in corpora.read_lines(folder / f"corpora/wikipedia_{code}.train.jsonl.gz")
    ]
    words = general_knowledge([document.text for document in documents] + [row["text"] for row in articles])
    listed = list(endings.listed_pairs(folder / "names/inflections.tsv.gz"))
    rules = endings.learn_rules(listed, list(endings.guessed_pairs(documents, gazetteer)))

    documents = corpora.balanced(documents, rng)
    documents += [*restyled(documents, rng), *addresses.made_up(gazetteer, ADDRESSES, rng)]
    folds, lexicon = describe_folds(documents, words, rules, gazetteer)
    tagger, held_out = fit_tagger(folds, lexicon, rules, rng)
    parts = flatten("rules", rules) | flatten("span", tagger.span_model) | flatten("text", tagger.text_model)
    TAGGER_PATH.write_bytes(pack({"lexicon": lexicon} | parts))

    cases = [marked_cases(fold, probabilities, gazetteer) for fold, probabilities in zip(folds, held_out, strict=True)]
    cases += [article_cases(articles[::EVERY_NTH_ARTICLE], tagger, gazetteer), bare_cases(gazetteer, tagger, rng)]
    chooser, judge = fit_resolver(cases, gazetteer, rng)
    RESOLVER_PATH.write_bytes(pack(flatten("chooser", chooser) | flatten("judge", judge)))


if __name__ == "__main__":
    build(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
