"""64-bit keys for words and phrases, and a flat table from keys to numbers."""

import numpy as np

from geostore.compiling import kernel, part
from geostore.kernels import prefetch

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LOOK_AHEAD = 24


@part
def extend(key: np.uint64, code: np.uint64) -> np.uint64:
    """The key of a word after one more character."""
    return (key ^ np.uint64(code)) * _MULTIPLIER + (key >> np.uint64(32))


@part
def join(first: np.uint64, second: np.uint64) -> np.uint64:
    """The key of a phrase after one more word."""
    key = (first * np.uint64(31) + second) * _MULTIPLIER
    return key ^ (key >> np.uint64(29))


@part
def slot_of(key: np.uint64, slots: int) -> int:
    return np.int64((key * _MULTIPLIER) >> np.uint64(33)) & (slots - 1)  # type: ignore[return-value]


@kernel
def slots_of(keys: np.ndarray, slots: int) -> np.ndarray:
    found = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        found[i] = slot_of(keys[i], slots)
    return found


def empty_table(capacity: int) -> np.ndarray:
    """Open addressing, at most two thirds full. A row is a key and its number plus one."""
    return np.zeros((2 << (capacity * 3 // 4 + 1).bit_length(), 2), np.uint64)


def table_of(keys: np.ndarray) -> np.ndarray:
    """A table from each of these distinct keys to its place among them."""
    table = empty_table(len(keys))
    number_keys(table, keys, 0)
    return table


@part
def _probe(table: np.ndarray, key: np.uint64) -> int:
    slot = slot_of(key, len(table))
    while table[slot, 1] and table[slot, 0] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@part
def find(table: np.ndarray, key: np.uint64) -> int:
    return np.int64(table[_probe(table, key), 1]) - 1  # type: ignore[return-value]


@part
def expect(table: np.ndarray, key: np.uint64) -> None:
    """Start loading a key's slot, so that finding it later does not wait for memory."""
    prefetch(table, 2 * slot_of(key, len(table)))


@kernel
def find_all(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Each key's number, or -1. Only the low 32 bits of an entry are the number."""
    numbers = np.empty(len(keys), np.int32)
    for i in range(len(keys)):
        expect(table, keys[min(i + _LOOK_AHEAD, len(keys) - 1)])
        numbers[i] = find(table, keys[i])
    return numbers


@kernel
def number_keys(table: np.ndarray, keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Number the keys, adding unknown ones to a table that holds `size`. Returns the numbers and the added keys."""
    numbers, added, count = np.empty(len(keys), np.int32), np.empty(len(keys), np.uint64), 0
    for i in range(len(keys)):
        expect(table, keys[min(i + _LOOK_AHEAD, len(keys) - 1)])
        slot = _probe(table, keys[i])
        if not table[slot, 1]:
            added[count] = keys[i]
            count += 1
            table[slot, 0], table[slot, 1] = keys[i], size + count
        numbers[i] = np.int64(table[slot, 1]) - 1
    return numbers, added[:count]


class Numbering:
    """Gives each new key the next number, so a number never changes its meaning."""

    def __init__(self, keys: np.ndarray) -> None:
        self._keys, self._size, self._table = [keys], len(keys), table_of(keys)

    @property
    def keys(self) -> np.ndarray:
        return np.concatenate(self._keys)

    def number(self, keys: np.ndarray) -> np.ndarray:
        if (self._size + len(keys)) * 4 > len(self._table) * 3:
            self._table = empty_table(self._size + len(keys))
            number_keys(self._table, self.keys, 0)
        numbers, added = number_keys(self._table, keys, self._size)
        self._keys.append(added.copy())
        self._size += len(added)
        return numbers
