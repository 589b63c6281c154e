"""Which documents train and which test. Duplicates and the members of a group are kin, and stay on one side."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from geostore.errors import InputError
from geostore.evaluation.documents import Document
from geostore.evaluation.duplicates import near_duplicates
from geostore.methods.model import token_batches
from geostore.text.tokens import whole_keys

NEVER_TESTED = -1


class Split(NamedTuple):
    """Each fold is tested by a model of all the other documents."""

    documents: Sequence[Document]
    folds: np.ndarray  # each document's, counted from 0, or NEVER_TESTED
    kin: np.ndarray  # a number that kin share
    description: str
    duplicated: Sequence[str] = ()  # the ids of test documents that have an example's text
    left_out: int = 0  # examples that share a group with a test document

    @property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.folds != NEVER_TESTED)

    @property
    def test_documents(self) -> list[Document]:
        return [self.documents[row] for row in self.tested]


def given_split(examples: Sequence[Document], tests: Sequence[Document]) -> Split:
    """The test documents are scored as they are, so those that duplicate an example are only named."""
    groups = {document.group for document in tests if document.group}
    kept = [document for document in examples if document.group not in groups]
    documents = [*kept, *tests]
    keys = _text_keys(documents)
    duplicated = [tests[row].id for row in np.flatnonzero(np.isin(keys[len(kept) :], keys[: len(kept)])).tolist()]
    folds = np.repeat([NEVER_TESTED, 0], [len(kept), len(tests)])
    return Split(documents, folds, _kin(documents, keys), "a test file", duplicated, len(examples) - len(kept))


def seeded_split(documents: Sequence[Document], seed: int, test_share: float = 0.1, folds: int | None = None) -> Split:
    """Holds out a share, or with `folds` cross-validates. The order of the documents makes no difference."""
    if not 0 < test_share < 1 or (folds is not None and folds < 2):
        raise InputError("The test share must be between 0 and 1, and cross-validation needs 2 folds or more.")
    keys = _text_keys(documents)
    kin = _kin(documents, keys)
    sizes = np.bincount(kin)
    if len(sizes) < (folds or 2):
        raise InputError(
            f"This split needs {folds or 2} examples that are neither duplicates nor of one group, and there are "
            f"{len(sizes)}. Add examples, or give a test file."
        )
    names = np.zeros(len(sizes), np.uint64)
    np.maximum.at(names, kin, keys)
    order = np.argsort([blake2b(f"{seed} {name}".encode(), digest_size=8).hexdigest() for name in names.tolist()])
    if folds:
        return Split(documents, _dealt(order, sizes, folds)[kin], kin, f"{folds}-fold cross-validation (seed {seed})")
    chosen = _held_out(order, sizes, max(round(test_share * len(documents)), 1))
    return Split(documents, np.where(chosen[kin], 0, NEVER_TESTED), kin, f"a seeded split (seed {seed})")


def _dealt(order: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    """Each set of kin, the largest first, joins the smallest fold so far."""
    folds, filled = np.empty(len(sizes), np.int64), [0] * count
    for kin in order[np.argsort(-sizes[order], kind="stable")].tolist():
        folds[kin] = fold = filled.index(min(filled))
        filled[fold] += int(sizes[kin])
    return folds


def _held_out(order: np.ndarray, sizes: np.ndarray, room: int) -> np.ndarray:
    """The sets of kin that still fit, in order, or else the smallest."""
    chosen = np.zeros(len(sizes), bool)
    room = min(room, sizes.sum() - 1)
    for kin, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        if size <= room:
            chosen[kin], room = True, room - size
    chosen[order[sizes[order].argmin()]] |= not chosen.any()
    return chosen


def _text_keys(documents: Sequence[Document]) -> np.ndarray:
    """Equal for texts that differ only in case, accents and punctuation."""
    batches = token_batches([document.full_text for document in documents])
    return np.concatenate([np.empty(0, np.uint64), *map(whole_keys, batches)])


def _kin(documents: Sequence[Document], keys: np.ndarray) -> np.ndarray:
    """Links each document to the first with its text, to the first of its group, and to its near-duplicates."""
    _, firsts, texts = np.unique(keys, return_index=True, return_inverse=True)
    leaders: dict[str, int] = {}
    in_group = [leaders.setdefault(each.group, row) if each.group else row for row, each in enumerate(documents)]
    rows = np.arange(len(keys))
    pairs = [np.array([rows, firsts[texts]]), np.array([rows, in_group]), near_duplicates(documents)]
    one, other = np.hstack(pairs).astype(np.int64)
    links = sparse.coo_array((np.ones(len(one)), (one, other)), (len(keys),) * 2)
    return connected_components(links, directed=False)[1]
