"""A gazetteer's arrays and further places and names in, arrays of the same shape out.

Every array only grows at its end, and only the hash table changes in place. So the places beneath keep their numbers,
kernels know nothing of layers, and a small layer can share nearly all its memory with the file beneath it.
"""

import mmap
from collections.abc import Iterable
from typing import Any

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.gazetteer import name_index
from geostore.gazetteer.name_index import Names, Spellings
from geostore.gazetteer.records import Places
from geostore.text.hashing import find_all

NO_KEYS = np.empty(0, np.uint64)

_FULLEST_TABLE, _FULLEST_NEW_TABLE = 0.8, 0.75  # a new one leaves room for own places
_ROWS_A_NAME = ("keys", "continues", "places", "areas", "forms", "shares")


class Layer:
    """With `shares_pages`, and arrays that are mapped from a file, only the pages that the layer changes are copied."""

    def __init__(self, beneath: Arrays, shares_pages: bool = False) -> None:
        self.arrays = dict(beneath)
        self._beneath, self._shares_pages = beneath, shares_pages
        self._rooms: dict[str, np.ndarray] = {}

    @property
    def places(self) -> Places:
        return gather(Places, "places", self.arrays)

    def add_places(self, places: Places) -> np.ndarray:
        """Returns their numbers."""
        first = len(self.arrays["places.kinds"])
        shifted = places._replace(label_ends=places.label_ends + len(self.arrays["places.labels"]))
        for name, rows in flatten("places", shifted).items():
            self._append(name, rows)
        return first + np.arange(len(places.kinds))

    def add_names(self, shards: Iterable[tuple[Spellings, np.ndarray]], ignored: np.ndarray = NO_KEYS) -> None:
        """Each shard has spellings and the keys of their beginnings, and no key is in two shards.

        Call it once, after the places are added. The names whose keys are `ignored` then mean nothing.
        """
        known = gather(Names, "names", self._beneath)
        rows = [self._add_shard(known, *shard, ignored) for shard in shards]
        if len(self.arrays["names.keys"]) <= _FULLEST_TABLE * len(known.table):
            table = self._room("names.table", len(known.table))
        else:
            slots = 1 << int(len(self.arrays["names.keys"]) / _FULLEST_NEW_TABLE).bit_length()
            table = np.zeros((slots, 2), np.uint64)
            name_index.enter_names(table, known.table)
        while rows:
            name_index.enter_names(table, rows.pop())
        # Last in a file, the table is what the other arrays can grow over.
        del self.arrays["names.table"]
        self.arrays["names.table"] = table

    def allow_small(self, keys: np.ndarray) -> None:
        name = "names.small_word_bits"
        self.arrays[name] = self._room(name, len(self.arrays[name]))
        name_index.allow_small(self.arrays[name], keys)

    def _add_shard(self, known: Names, new: Spellings, beginnings: np.ndarray, ignored: np.ndarray) -> np.ndarray:
        """Rank each changed name's old and new places together, under a new number. Returns the table's rows."""
        begun = find_all(known.table, beginnings)
        is_new = (begun < 0) | ~known.continues[begun]
        changed = np.concatenate([find_all(known.table, np.append(new.keys, ignored)), begun[is_new]])
        changed = np.unique(changed[changed >= 0])
        entries, owners = name_index.entries_of(known, changed)
        old = Spellings(known.keys[changed][owners], known.places[entries], known.forms[entries])
        both = Spellings(*map(np.concatenate, zip(old, new, strict=True)))
        if len(ignored):
            is_wanted = ~np.isin(both.keys, ignored)
            both = Spellings(*(column[is_wanted] for column in both))
        # An ignored name needs a row to replace its old one, and as a mere beginning it has one.
        beginnings = np.concatenate([beginnings[is_new], known.keys[changed[known.continues[changed]]], ignored])
        ranked = name_index.rank_names(both, beginnings, self.places, len(self.arrays["names.keys"]))
        self._append("names.starts", ranked.starts[1:] + len(self.arrays["names.places"]))
        for field in _ROWS_A_NAME:
            self._append(f"names.{field}", getattr(ranked, field))
        return ranked.table

    def _append(self, name: str, rows: np.ndarray) -> None:
        size = len(self.arrays[name])
        self.arrays[name] = self._room(name, size + len(rows))[: size + len(rows)]
        self.arrays[name][size:] = rows

    def _room(self, name: str, size: int) -> np.ndarray:
        """An array of at least `size` rows that begins with the present ones, and that only this layer sees."""
        present, room = self.arrays[name], self._rooms.get(name)
        if room is None and self._shares_pages:
            room = _mapped_again(present, size)
        if room is None or len(room) < size:
            # Rows that are never written take no memory.
            room = np.empty((size if room is None else 2 * size, *present.shape[1:]), present.dtype)
            room[: len(present)] = present
        self._rooms[name] = room
        return room


class _Stretch(mmap.mmap):
    whole: mmap.mmap  # the file is watched for damage for as long as this lives


def _mapped_again(array: np.ndarray, size: int) -> np.ndarray | None:
    """A mapped array with more rows. Those lie over whatever follows it in the file, which writing leaves as it is."""
    whole: Any = array.base
    if not hasattr(whole, "descriptor"):  # which `checked_files` gives the files that it maps
        return None
    start = array.ctypes.data - np.frombuffer(whole, np.uint8).ctypes.data
    margin, length = start % mmap.ALLOCATIONGRANULARITY, size * array.strides[0]
    if start + length > len(whole):
        return None
    pages = _Stretch(whole.descriptor, margin + length, access=mmap.ACCESS_COPY, offset=start - margin)
    pages.whole = whole
    return np.ndarray((size, *array.shape[1:]), array.dtype, pages, margin)
