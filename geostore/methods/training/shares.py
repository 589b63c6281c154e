"""Builds a large corpus in steps that run side by side, with the same result as `segments.next_generation`.

Each share of the examples is read and counted with a numbering of its own. One step joins those numberings into the
vocabulary, and each share is then trimmed into a segment. An example that changes before its share is read is learnt
as it is by then, under its new revision, so the model always knows exactly what it holds.
"""

import numpy as np

from geostore.errors import InputError
from geostore.methods.settings import Settings
from geostore.methods.terms.encoding import term_priority
from geostore.methods.training import segments
from geostore.methods.training.corpus import GENERATIONS, GRID, Corpus, Vocabulary, generation_chunk, rarity, read_all
from geostore.methods.training.segments import Block, Observer
from geostore.methods.training.stages import Stage
from geostore.methods.training.workspace import SCRATCH, Step, Workspace
from geostore.text.hashing import Numbering

NO_EXAMPLES = "There are no examples to learn from. Add rows that have a position."

_SMALLEST_SHARE, _LARGEST_SHARE, _USUAL_SHARES = 10_000, 100_000, 32
_KEYS, _COUNTED, _TERMS, _NUMBERS = (f"{SCRATCH}{name}" for name in ("keys", "counted/", "terms/", "numbers/"))
_NOTHING_REMOVED = np.empty(0, int)


def plan(keys: np.ndarray, workspace: Workspace) -> list[Step]:
    """The steps that count these examples and join their terms, or none if they are too few to share out."""
    shares = len(keys) // np.clip(len(keys) // _USUAL_SHARES, _SMALLEST_SHARE, _LARGEST_SHARE)
    if shares < 2:
        return []
    workspace.write(_KEYS, {str(share): own for share, own in enumerate(np.array_split(keys, shares))})
    counting = [Step(Stage.COUNT, "count", {"share": share}) for share in range(shares)]
    return [*counting, Step(Stage.VOCABULARY, "vocabulary", {})]


def count(settings: Settings, workspace: Workspace, observe: Observer, share: int) -> None:
    numbering = Numbering(np.empty(0, np.uint64))
    batches = workspace.examples(workspace.read(_KEYS)[str(share)])
    if blocks := [segments.count_terms(settings, batch, 0, numbering, observe) for batch in batches]:
        block, keys = segments.merge(blocks), numbering.keys
        frequencies = segments.document_frequencies([block], len(keys))
        workspace.write(f"{_COUNTED}{share}", block.to_arrays())
        workspace.write(f"{_TERMS}{share}", {"keys": keys, "frequencies": frequencies, "points": block.examples.points})


def build_vocabulary(settings: Settings, workspace: Workspace) -> list[Step]:
    """Number all terms, fit the grid, and return the steps that trim the shares."""
    shares = sorted(int(name.removeprefix(_TERMS)) for name in workspace.names() if name.startswith(_TERMS))
    if not shares:
        raise InputError(NO_EXAMPLES)
    counted = [workspace.read(f"{_TERMS}{share}") for share in shares]
    numbering = Numbering(np.empty(0, np.uint64))
    numbers = [numbering.number(terms["keys"]) for terms in counted]
    keys, points = numbering.keys, np.concatenate([terms["points"] for terms in counted])
    frequencies = np.zeros(len(keys), np.int32)
    for share, own_numbers, terms in zip(shares, numbers, counted, strict=True):
        frequencies[own_numbers] += terms["frequencies"]
        workspace.write(f"{_NUMBERS}{share}", {"numbers": own_numbers})
    vocabulary = Vocabulary(keys, frequencies, rarity(frequencies, len(points)))
    workspace.write(*generation_chunk(0, vocabulary, _NOTHING_REMOVED))
    workspace.write(GRID, settings.component("grid").fit(settings.levels, points))
    return [Step(Stage.TRIM, "trim", {"share": share}) for share in shares]


def trim(settings: Settings, workspace: Workspace, share: int) -> None:
    numbers = workspace.read(f"{_NUMBERS}{share}")["numbers"]
    rarities = next(read_all(workspace, GENERATIONS))["vocabulary.weights"][numbers]
    grid = settings.component("grid")(settings.levels, workspace.read(GRID))
    block = segments.trim(
        settings, Block.from_arrays(workspace.read(f"{_COUNTED}{share}")), term_priority(rarities), grid
    )
    block = block._replace(counts=block.counts._replace(columns=numbers[block.counts.columns]))
    workspace.write(segments.segment_name(0, share), block.to_arrays())
    workspace.discard(f"{prefix}{share}" for prefix in (_COUNTED, _TERMS, _NUMBERS))


def finish_corpus(settings: Settings, workspace: Workspace) -> Corpus:
    """Until now each term's weight is its rarity. Other weightings need the trimmed examples."""
    unweighed = Corpus.read(settings, workspace)
    corpus = unweighed.reweighed()
    if not np.array_equal(corpus.vocabulary.weights, unweighed.vocabulary.weights):
        workspace.write(*generation_chunk(0, corpus.vocabulary, _NOTHING_REMOVED))
    return corpus
