"""The id of each row of a file. `geostore.match_rows` then finds the stored document that has it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np

from geostore.files.rows import Row

_RECENT_IDS = 100_000
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d\d")


class RowIds:
    """Gives each row of one source its id. Without its own, that is a hash of its text and which occurrence it is."""

    def __init__(self, repeated_texts: Iterable[tuple] = ()) -> None:
        self._first_lines = _FirstLines()
        self._numbered: set[str] = set()
        self._occurrences: Counter[str] = Counter()
        # Rows with the same text are told apart by their position and attributes, so that sorting a file does not
        # make them swap ids.
        self._earlier_ids: dict[tuple, list[str]] = defaultdict(list)
        for id, *rest in repeated_texts:
            self._earlier_ids[id.partition("-")[0], *rest].append(id)

    def assign(self, rows: Sequence[Row], attributes: Sequence[bytes]) -> tuple[list[str], dict[int, str]]:
        """The id of each of the next rows, and by index the reason why a row cannot be used."""
        ids = [row.id or blake2b(f"{row.title}\0{row.text}".encode(), digest_size=8).hexdigest() for row in rows]
        first_lines, problems = self._first_lines.covering(ids), {}
        for index, row in enumerate(rows):
            id = ids[index]
            if row.problem:
                problems[index] = row.problem
            elif "+" in id and _ROUNDED_ID.fullmatch(id):
                problems[index] = f"a spreadsheet has rounded its id to {id}: open the file with the ids as text"
            elif row.id and id in first_lines:
                problems[index] = f"its id {id!r} repeats that of line {first_lines[id]}"
            else:
                if not row.id and (self._earlier_ids or id in first_lines):
                    id = ids[index] = self._number((id, row.lat, row.lon, attributes[index]), first_lines)
                first_lines[id] = row.line
        return ids, problems

    def _number(self, content: tuple, first_lines: dict[str, int]) -> str:
        digest, earlier = content[0], self._earlier_ids.get(content)
        id = earlier.pop() if earlier else digest
        while id in first_lines or id in self._numbered:
            self._occurrences[digest] += 1
            id = f"{digest}-{self._occurrences[digest] + 1}"
        if id != digest:
            self._numbered.add(id)
        return id


class _FirstLines:
    """The line on which each id came first. All but the recent are kept as 64-bit hashes, in 16 bytes an id."""

    def __init__(self) -> None:
        self._recent: dict[str, int] = {}
        self._hashes = self._lines = np.empty(0, np.int64)

    def covering(self, ids: Sequence[str]) -> dict[str, int]:
        """A dict that holds any of these ids that has been seen, and to which the caller adds the others."""
        if len(self._recent) > _RECENT_IDS:
            hashes, lines = _hashed(self._recent), np.fromiter(self._recent.values(), np.int64)
            order = hashes.argsort()
            places = self._hashes.searchsorted(hashes[order])
            self._hashes = np.insert(self._hashes, places, hashes[order])
            self._lines = np.insert(self._lines, places, lines[order])
            self._recent = {}
        if len(self._hashes):
            hashes = _hashed(ids)
            places = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
            for index in np.flatnonzero(self._hashes[places] == hashes).tolist():
                self._recent[ids[index]] = int(self._lines[places[index]])
        return self._recent


def _hashed(ids: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(hash, ids), np.int64)
