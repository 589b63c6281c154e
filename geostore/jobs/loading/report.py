"""The account of a load."""

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from geostore.errors import InputError
from geostore.files.rows import Row

_LINES_KEPT = 1000


class Rejection(NamedTuple):
    line: int
    reason: str


class Remark(NamedTuple):
    """Something to know about a row that was stored."""

    line: int
    id: str
    message: str


@dataclass
class Load:
    """What became of one source's rows."""

    name: str
    collection: str | None = None  # None in a preview, which stores nothing
    source_id: int = 0
    choice: str = ""  # which columns were read as what
    examples: int = 0  # usable rows with a position
    to_locate: int = 0  # usable rows without one
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    missing: int = 0  # documents that it brought earlier and no longer holds
    removed: int = 0
    needs_confirmation: bool = False  # over half of its documents are removed
    waiting_corrections: int = 0  # of removed documents, which get them back if they return
    corrected: int = 0  # points that someone had moved
    carried: int = 0  # edited rows with no id that kept their corrections
    overruled: list[str] = field(default_factory=list)  # ids whose correction gave way to a new position of their own
    suspended: list[str] = field(default_factory=list)  # ids whose correction was made for another text
    remarked: int = 0
    remarks: list[Remark] = field(default_factory=list)  # the first thousand
    rejected: int = 0
    rejections: list[Rejection] = field(default_factory=list)  # the first thousand
    queued_keys: array = field(default_factory=lambda: array("q"), repr=False)
    kept_keys: array = field(default_factory=lambda: array("q"), repr=False)  # unchanged, and with no position

    def count_rows(self, rows: Sequence[Row], ids: Sequence[str], problems: Mapping[int, str]) -> None:
        """`problems` has the reason for each rejected row, by index."""
        for index in sorted(problems):
            self.reject(rows[index].line, problems[index])
        for index, row in enumerate(rows) if rows and rows[0].shown else ():
            if row.shown and row.shown.doubt and index not in problems:
                self.remark(Remark(row.line, ids[index], row.shown.doubt))
        without = [row.lat for row in rows].count(None) - [rows[index].lat for index in problems].count(None)
        self.to_locate += without
        self.examples += len(rows) - len(problems) - without

    def take_notice(self, row: Row, id: str, kind: str, message: str | None) -> None:
        """The kinds are those of the SQL function `geostore.notice_text`."""
        if kind == "moved":
            self.corrected += 1
        elif kind == "overruled":
            self.overruled.append(id)
        elif kind == "suspended":
            self.suspended.append(id)
        elif kind == "pasted" and row.lat is not None:
            self.examples -= 1
            self.to_locate += 1
        if message:
            self.remark(Remark(row.line, id, message))

    def reject(self, line: int, reason: str) -> None:
        self.rejected += 1
        if len(self.rejections) < _LINES_KEPT:
            self.rejections.append(Rejection(line, reason))

    def nothing_usable(self) -> InputError:
        """The refusal of a list of places that would replace an earlier one with nothing."""
        why = f" (line {self.rejections[0].line}: {self.rejections[0].reason})" if self.rejected else ""
        return InputError(f"{self.name} has no row that can be used{why}. Nothing was changed.")

    def remark(self, remark: Remark) -> None:
        self.remarked += 1
        if len(self.remarks) < _LINES_KEPT:
            self.remarks.append(remark)
