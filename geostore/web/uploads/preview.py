"""A file and options in; its columns, the roles that they would get, and how its first rows would be read out."""

from itertools import chain, islice
from typing import Any

from geostore.errors import InputError
from geostore.files.columns.fields import Field, fields_of, sample_rows
from geostore.files.columns.roles import ColumnRoles
from geostore.files.opening.failures import explained
from geostore.files.options import ReadOptions
from geostore.files.reading import open_table
from geostore.files.rows import Row, SentFile
from geostore.files.source import TableSource
from geostore.files.values import as_text

ROWS_COUNTED = 20_000
_ROWS_SHOWN, _CHARACTERS_SHOWN = 3, 160


def preview(file: SentFile, options: ReadOptions) -> dict[str, Any]:
    """A `problem` comes with whatever was learnt before it, since the remedy is often to choose a column."""
    found: dict[str, Any] = {"columns": [], "chosen": None, "rows": None, "problem": None}
    try:
        with open_table(file, options) as opened:
            with explained(opened.label):
                found["columns"] = list(map(_column, fields_of(opened.table, sample_rows(opened.table))))
                source = TableSource(opened.table, options, opened.identity, opened.name, opened.label)
            found["chosen"] = _chosen(source.roles)
            found["rows"] = _rows(source)
    except InputError as error:
        found["problem"] = str(error)
    return found


def _column(field: Field) -> dict[str, str]:
    return {"name": field.name, "sample": as_text(field.filled[0])[:_CHARACTERS_SHOWN] if field.filled else ""}


def _chosen(roles: ColumnRoles) -> dict[str, Any]:
    fields = roles.by_role()
    fields["areas"] = fields.pop("within")
    del fields["grouped by"]  # the page does not offer it
    names = {role: [field.name for field in chosen if field] for role, chosen in fields.items()}
    return names | {"remark": roles.remark, "is_earlier_output": roles.answers is not None}


def _rows(source: TableSource) -> dict[str, Any]:
    examples = to_locate = rejected = 0
    first: list[Row] = []
    rows = chain.from_iterable(source.batches())
    for row in islice(rows, ROWS_COUNTED):
        rejected += bool(row.problem)
        examples += not row.problem and row.lat is not None
        to_locate += not row.problem and row.lat is None
        if len(first) < _ROWS_SHOWN or (row.problem and rejected == 1):
            first.append(row)
    counts = {"examples": examples, "to_locate": to_locate, "rejected": rejected, "is_whole": next(rows, None) is None}
    return counts | {"first": list(map(_shown, first))}


def _shown(row: Row) -> dict[str, Any]:
    words = {"title": row.title[:_CHARACTERS_SHOWN], "text": row.text[:_CHARACTERS_SHOWN]}
    return {"line": row.line, **words, "lat": row.lat, "lon": row.lon, "problem": row.problem}
