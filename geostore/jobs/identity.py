"""Which document a row is: its id, and its match among the documents that already have that id."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import blake2b
from typing import NamedTuple

from geostore.files.rows import Row
from geostore.store.documents import CONTENT, Document


class RowIds:
    """Gives each row of one source its id. Without its own, that is a hash of its text and which occurrence it is."""

    def __init__(self, repeated_texts: Iterable[tuple] = ()) -> None:
        self._first_lines: dict[str, int] = {}
        self._occurrences: Counter[str] = Counter()
        # Rows with the same text are told apart by the rest, so that sorting a file does not make them swap ids.
        self._earlier_ids: dict[tuple, list[str]] = defaultdict(list)
        for id, *rest in repeated_texts:
            self._earlier_ids[id.partition("-")[0], *rest].append(id)

    def problem(self, row: Row) -> str | None:
        """Why the row cannot be used, if it cannot. A usable row's own id is taken from then on."""
        if row.problem or not row.id:
            return row.problem
        if row.id in self._first_lines:
            return f"its id {row.id!r} repeats that of line {self._first_lines[row.id]}"
        self._first_lines[row.id] = row.line
        return None

    def from_content(self, row: Row, attributes: bytes) -> str:
        id = digest = blake2b(f"{row.title}\0{row.text}".encode(), digest_size=8).hexdigest()
        if self._earlier_ids and (earlier := self._earlier_ids.get((digest, row.lat, row.lon, attributes))):
            id = earlier.pop()
        while id in self._first_lines:
            self._occurrences[digest] += 1
            id = f"{digest}-{self._occurrences[digest] + 1}"
        self._first_lines[id] = row.line
        return id


class Claim(NamedTuple):
    """What a source may do with documents that other sources brought."""

    source_id: int
    update: bool  # it may replace them
    unrelated: Collection[int]  # sources whose ids mean other documents: a file and its training file


def match(row: Document, has_own_id: bool, same_id: Sequence[Document], claim: Claim) -> Document | None:
    """The stored document that a row is, or None if the row is a new one."""
    for stored in same_id:
        if stored.source_id == claim.source_id:
            return stored
    for stored in same_id:
        if stored[CONTENT] == row[CONTENT]:
            return stored
    rivals = [stored for stored in same_id if stored.source_id not in claim.unrelated]
    if not rivals or not (has_own_id or claim.update):
        return None
    return min(rivals, key=lambda stored: ((stored.lat is None) != (row.lat is None), stored.twin))
