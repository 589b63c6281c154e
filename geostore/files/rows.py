"""What every reader yields and every writer takes, whatever the format."""

import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol


class SentFile(NamedTuple):
    """A file that was sent to a server. It is known by its name alone, since its folder is a temporary one."""

    path: Path


class Shown(NamedTuple):
    """What a row of an earlier output says beside its position. Points are a latitude and a longitude."""

    written: tuple[float, float] | None = None  # the point that geostore wrote
    own: tuple[float, float] | None = None  # the position that the row had in its own cells
    pasted: tuple[float, float] | None = None  # the prediction, where someone copied it into those cells
    doubt: str | None = None  # an edit that is not taken as a move, in words
    was_rejected: bool = False


class Row(NamedTuple):
    """One row of a source. With a position it is an example, and without one it is queued."""

    line: int  # where a person finds it: the line, sheet row or feature number
    values: Sequence[Any]  # the source's own cells as JSON values, one for each of `Source.columns`
    id: str | None = None  # None where the source has no id column
    title: str = ""
    text: str = ""
    lat: float | None = None
    lon: float | None = None
    uncertainty_km: float | None = None
    within: str | None = None  # the row's own country or region, which confines its answer
    moved: bool = False  # the position is a prediction that someone moved, and so a correction
    problem: str | None = None  # why the row is rejected
    shown: Shown | None = None  # for every row of an earlier output


class Source(Protocol):
    """An open file, folder, table or frame. Its strings hold no NUL and no lone surrogate."""

    @property
    def identity(self) -> str:
        """The same whenever this source is opened again, such as a resolved path."""

    @property
    def name(self) -> str:
        """A short name for people, such as a file's stem."""

    @property
    def columns(self) -> Sequence[str]:
        """The source's own columns in order, without those that geostore writes."""

    @property
    def choice(self) -> str:
        """One line that says which columns are read as what."""

    @property
    def read_columns(self) -> Sequence[str]:
        """Those of `columns` that gave the id, title, text and position. The rest are attributes."""

    def batches(self) -> Iterator[list[Row]]:
        """Stream the rows in order, a few thousand at a time."""


class OutputRow(NamedTuple):
    """A row on its way out: its own cells, then what its `geo_` columns show."""

    values: Sequence[Any]
    lat: float | None
    lon: float | None
    radius_km: float | None
    place: str | None
    region: str | None
    country: str | None
    source: str  # given, predicted, unlocated or rejected
    note: str | None
    county: str | None = None
    confidence: float | None = None
    corrected_by: str | None = None  # these two are for Darwin Core's columns alone
    dated: datetime.date | None = None  # when it was predicted or corrected
    key: int | None = None  # of its document in the store
