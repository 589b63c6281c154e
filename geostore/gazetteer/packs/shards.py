"""Spellings in any order in, the same in shards by key out. They wait in a file, since there may be 30 million."""

from collections.abc import Iterator
from typing import IO

import numpy as np

from geostore.gazetteer.name_index import Spellings

_BITS = 5
_BEGINNING = -1  # in place of a place
_ROW = np.dtype([("key", np.uint64), ("place", np.int32), ("form", np.uint8)])


class Shards:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._bounds: list[np.ndarray] = []  # for each call of `add`, where its shards start and end in the file

    def add(self, spellings: Spellings, beginnings: np.ndarray) -> None:
        rows = np.zeros(len(spellings.keys) + len(beginnings), _ROW)
        rows["key"], rows["place"] = np.append(spellings.keys, beginnings), _BEGINNING
        spelt = rows[: len(spellings.keys)]
        spelt["place"], spelt["form"] = spellings.places, spellings.forms
        shards = (rows["key"] >> np.uint64(64 - _BITS)).astype(np.uint8)
        sizes = np.bincount(shards, minlength=1 << _BITS) * _ROW.itemsize
        self._bounds.append(np.cumsum([self._file.tell(), *sizes]))
        self._file.write(rows[np.argsort(shards, kind="stable")].tobytes())

    def __iter__(self) -> Iterator[tuple[Spellings, np.ndarray]]:
        """Each shard's spellings, and the keys of its beginnings."""
        for shard in range(1 << _BITS):
            data = bytearray()
            for bounds in self._bounds:
                self._file.seek(bounds[shard])
                data += self._file.read(bounds[shard + 1] - bounds[shard])
            rows = np.frombuffer(data, _ROW)
            is_spelt = rows["place"] != _BEGINNING
            yield Spellings(*(rows[field][is_spelt] for field in ("key", "place", "form"))), rows["key"][~is_spelt]
