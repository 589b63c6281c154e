"""Works out what a run of rows changes, given the stored documents that have their ids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import orjson

from geostore.files.rows import Row
from geostore.jobs.loading.identity import Claim, match
from geostore.jobs.loading.report import Load
from geostore.store.documents import sources
from geostore.store.documents.documents import CONTENT, Document

Draft = tuple | str  # the fields of a row's document from its id on, or the reason why it has none


@dataclass
class Page:
    """The writes that a run of rows calls for."""

    keys: list[int] = field(default_factory=list)  # of every row, with 0 for a rejected one
    loose: list[sources.LooseRow] = field(default_factory=list)
    new: list[Document] = field(default_factory=list)
    rewritten: list[Document] = field(default_factory=list)
    unsettled: list[int] = field(default_factory=list)  # their content changed
    repositioned: list[int] = field(default_factory=list)  # their own position changed
    moves: list[tuple[int, float, float]] = field(default_factory=list)


class Merger:
    def __init__(self, collection_id: int, claim: Claim, load: Load) -> None:
        self._collection_id, self._claim, self._load = collection_id, claim, load

    def page(
        self, rows: Sequence[Row], drafts: Sequence[Draft], new_keys: Sequence[int], stored: Iterable[Document]
    ) -> Page:
        same_id = defaultdict(list)
        for document in stored:
            same_id[document.id].append(document)
        page, owner = Page(), (self._collection_id, 0, self._claim.source_id)
        for slot, (row, draft, key) in enumerate(zip(rows, drafts, new_keys, strict=True)):
            if isinstance(draft, str):
                key = self._reject(page, slot, row, draft)
            else:
                document = tuple.__new__(Document, (key, *owner, *draft))
                if document.id in same_id:
                    key = self._merge(page, slot, row, document, same_id[document.id])
                else:
                    page.new.append(document)
                if key and row.moved and row.lat is not None and row.lon is not None:
                    page.moves.append((key, row.lat, row.lon))
            page.keys.append(key)
        located = sum(1 for key, row in zip(page.keys, rows, strict=True) if key and row.lat is not None)
        self._load.examples += located
        self._load.to_locate += len(rows) - page.keys.count(0) - located
        self._load.added += len(page.new)
        return page

    def _merge(self, page: Page, slot: int, row: Row, document: Document, same_id: list[Document]) -> int:
        """Deal with a row whose id is taken, and return its key."""
        if row.moved or row.echoed:
            document = self._with_known_position(row, document, same_id)
        stored = match(document, bool(row.id), same_id, self._claim)
        if stored is None:
            page.new.append(document._replace(twin=max(0, *(other.twin for other in same_id)) + 1))
            return document.key
        is_own, is_same = stored.source_id == self._claim.source_id, stored[CONTENT] == document[CONTENT]
        if not (is_own or is_same or self._claim.update):
            reason = f"another source has the id {stored.id!r} with another text or position: --update replaces it"
            return self._reject(page, slot, row, reason, stored.key)
        if is_same and (stored[-2:] == document[-2:] or not (is_own or self._claim.update)):
            self._load.unchanged += 1
            if not is_own:
                page.loose.append(sources.LooseRow(slot, stored.key, row.line, orjson.dumps(row.values), None))
        else:
            self._load.changed += 1
            page.rewritten.append(document._replace(key=stored.key))
        if not is_same:
            page.unsettled.append(stored.key)
        if document.lat is None:
            (self._load.kept_keys if is_same else self._load.queued_keys).append(stored.key)
        elif (document.lat, document.lon) != (stored.lat, stored.lon):
            page.repositioned.append(stored.key)
        return stored.key

    def _with_known_position(self, row: Row, document: Document, same_id: list[Document]) -> Document:
        """An earlier output says nothing new about where its documents' own sources put them."""
        for stored in same_id:
            is_from_output = row.moved or stored.source_id != self._claim.source_id
            if is_from_output and (stored.title, stored.text) == (document.title, document.text):
                return document._replace(lat=stored.lat, lon=stored.lon)
        return document

    def _reject(self, page: Page, slot: int, row: Row, reason: str, rival_key: int | None = None) -> int:
        self._load.reject(row.line, reason)
        page.loose.append(sources.LooseRow(slot, rival_key, row.line, orjson.dumps(row.values), reason))
        return 0
