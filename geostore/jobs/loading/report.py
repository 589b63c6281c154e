"""The account of a load."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

_REJECTIONS_KEPT = 1000


class Rejection(NamedTuple):
    line: int
    reason: str


@dataclass
class Load:
    """What became of one source's rows."""

    name: str
    collection: str | None = None
    source_id: int = 0
    examples: int = 0  # usable rows with a position
    to_locate: int = 0  # usable rows without one
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    missing: int = 0  # documents that it brought earlier and no longer holds
    removed: int = 0
    corrected: int = 0  # predictions that someone had moved
    overruled: list[str] = field(default_factory=list)  # ids whose correction gave way to a new position of their own
    rejected: int = 0
    rejections: list[Rejection] = field(default_factory=list)  # the first thousand
    queued_keys: array = field(default_factory=lambda: array("q"), repr=False)
    kept_keys: array = field(default_factory=lambda: array("q"), repr=False)  # unchanged, and with no position

    def reject(self, line: int, reason: str) -> None:
        self.rejected += 1
        if len(self.rejections) < _REJECTIONS_KEPT:
            self.rejections.append(Rejection(line, reason))
