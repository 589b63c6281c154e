"""Joins each author's posts into one document, which lies at the first post that has a position."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, groupby, islice
from operator import itemgetter

import orjson

from geostore.files.limits import MAX_DOCUMENT_CHARACTERS, MAX_ID_CHARACTERS
from geostore.files.rows import Row
from geostore.files.source import TableSource
from geostore.files.table import distinct_names
from geostore.files.values import as_labels

_BATCH_AUTHORS = 200

# Authors in the order of their first posts. A rejected post has no author here, and so stands alone.
_POSTS_BY_AUTHOR = """
SELECT iif(author IS NULL, rowid, min(rowid) OVER (PARTITION BY author)) AS first_post, post
FROM posts ORDER BY first_post, rowid
"""


class GroupedSource:
    """A `Source` with one row for each author. The posts are sorted on disk, so they may come in any order."""

    def __init__(self, posts: TableSource) -> None:
        assert posts.roles.group
        self._posts = posts
        self._author = posts.roles.group
        self.identity = f"{posts.identity}#by {self._author.name}"
        self.name = posts.name
        self.choice = posts.choice
        self.columns = distinct_names([self._author.name, "post_count", "text", "lat", "lon"])
        self.read_columns = [self.columns[0], *self.columns[2:]]

    def batches(self) -> Iterator[list[Row]]:
        with closing(sqlite3.connect("")) as database:  # a temporary file
            database.execute("CREATE TABLE posts (author TEXT, post BLOB)")
            database.executemany("INSERT INTO posts VALUES (?, ?)", self._keyed_posts())
            documents = (
                _document(Row(*orjson.loads(post)) for _, post in posts)
                for _, posts in groupby(database.execute(_POSTS_BY_AUTHOR), key=itemgetter(0))
            )
            while batch := list(islice(documents, _BATCH_AUTHORS)):
                yield batch

    def _keyed_posts(self) -> Iterator[tuple[str | None, bytes]]:
        for cells, rows in self._posts.batches_with_cells(needs_text=False):
            for author, row in zip(as_labels(self._author.cells(cells)), rows, strict=True):
                is_named = author and len(author) <= MAX_ID_CHARACTERS
                problem = row.problem or (None if is_named else f"no usable {self._author.name} to group it by")
                post = row._replace(values=[author], id=None if problem else author, problem=problem, shown=None)
                yield post.id, orjson.dumps(tuple(post))


def _document(posts: Iterator[Row]) -> Row:
    first = located = next(posts)
    texts: list[str] = []
    characters = count = 0
    for post in chain([first], posts):
        count += 1
        if located.lat is None and post.lat is not None:
            located = post
        if characters < MAX_DOCUMENT_CHARACTERS:
            texts += filter(None, [post.title, post.text])
            characters += len(post.title) + len(post.text) + 2
    text = "\n".join(texts)[:MAX_DOCUMENT_CHARACTERS]
    values = [first.values[0], count, text, located.lat, located.lon]
    document = located._replace(line=first.line, values=values, title="", text=text)
    if first.problem or not text:
        return document._replace(lat=None, lon=None, problem=first.problem or "no text")
    return document
