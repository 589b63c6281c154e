"""What a user may say about an input. Whatever is left out is found from the input itself."""

from collections.abc import Iterable
from typing import Any, NamedTuple

NO_COLUMN = "none"  # as the id, title or position: there is no such column, whatever the names suggest
_ONE_COLUMN = ("id", "title", "lat", "lon", "position", "uncertainty", "within_column", "group_by")


class ReadOptions(NamedTuple):
    """Each field is the command-line option of the same name."""

    id: str | None = None
    title: str | None = None
    text: tuple[str, ...] = ()
    lat: str | None = None
    lon: str | None = None
    position: str | None = None  # one column that holds both coordinates, or a geometry
    axes: str | None = None  # "lat,lon" or "lon,lat": the order within that column
    crs: str | None = None
    uncertainty: str | None = None
    within_column: str | None = None
    columns: tuple[str, ...] = ()
    group_by: str | None = None
    include_withheld: bool = False
    sheet: str | None = None
    layer: str | None = None
    table: str | None = None
    query: str | None = None
    geo_tags: str | None = None
    format: str | None = None
    encoding: str | None = None

    def for_one_of_several(self, own_columns: Iterable[str], all_columns: Iterable[str]) -> "ReadOptions":
        """Without what is meant for another input, such as the examples' --lat for a file that has no positions."""
        foreign = set(map(str.casefold, all_columns)) - set(map(str.casefold, own_columns))

        def is_foreign(name: str | None) -> bool:
            return bool(name) and not foreign.isdisjoint([str(name).casefold(), str(name).casefold().partition(".")[0]])

        changes: dict[str, Any] = {field: None for field in _ONE_COLUMN if is_foreign(getattr(self, field))}
        if changes.keys() & {"lat", "lon", "position"}:
            changes |= dict.fromkeys(["lat", "lon", "position", "axes", "crs"])
        text = tuple(name for name in self.text if not is_foreign(name))
        columns = tuple(name for name in self.columns if not is_foreign(name))
        return self._replace(**changes, text=text, columns=columns or self.columns)
