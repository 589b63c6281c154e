"""Recognises a file that was moved or renamed, so that it keeps its collection, documents and corrections."""

from pathlib import Path

from geostore.files.rows import Source
from geostore.jobs.loading.identity import RowIds
from geostore.store.documents import sources
from geostore.store.server.database import Connection

_ROWS_COMPARED = 50


def follow(connection: Connection, source: Source, collection: str | None) -> str | None:
    """If `source` is a known file under a new path, give that file's documents to it, and return the old path.

    The old path must be gone, and most of the first rows must be documents that came from it. With no collection, only
    files that have a collection of their own are considered.
    """
    known = sources.files(connection, collection) if Path(source.identity).is_absolute() else []
    if any(file.identity == source.identity for file in known):
        return None
    gone = {file.id: file for file in known if not _exists(file.identity)}
    rows = next(filter(None, source.batches()), [])[:_ROWS_COMPARED] if gone else []
    if not rows or rows[0].shown:  # An output has the rows of its input, and is another file.
        return None
    ids, _ = RowIds().assign(rows, [b""] * len(rows))
    counts = sources.count_same_texts(connection, list(gone), ids, [row.text for row in rows])
    matching = [gone[source_id] for source_id, count in counts.items() if count * 2 > len(rows)]
    if len(matching) > 1:
        matching = [file for file in matching if Path(file.identity).name == Path(source.identity).name]
    if len(matching) != 1:
        return None
    sources.move(connection, matching[0], source.identity)
    return matching[0].identity


def _exists(identity: str) -> bool:
    """An identity may end in `#` and a sheet or a layer. A path that cannot be looked at counts as present."""
    try:
        return Path(identity).exists() or ("#" in identity and Path(identity.rpartition("#")[0]).is_file())
    except OSError:
        return True
