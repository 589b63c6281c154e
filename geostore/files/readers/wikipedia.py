"""The geotagged articles of a Wikipedia dump, each with the anchor texts of the links to it.

The dump is read twice. The first pass finds the positions and redirects, so that the second keeps only the links
that lead to a geotagged article.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed

from geostore.files.opening.progress import reported
from geostore.files.opening.spool import scratch_folder
from geostore.files.options import ReadOptions
from geostore.files.table import Table, in_batches
from geostore.files.values import storable
from geostore.files.wikipedia.dump import Page, articles, tagged_positions
from geostore.files.wikipedia.position import LatLon, primary_position
from geostore.files.wikipedia.prose import page_key, text_and_links

COLUMNS = ("id", "title", "text", "lat", "lon", "anchors", "anchor_contexts")  # the last two have a line for each link
LINKS_PER_ARTICLE = 200
_TASK_CHARACTERS = 500_000
_PARALLEL_FROM_BYTES = 1_000_000
_REDIRECT_HOPS = 3

_SCHEMA = """
CREATE TABLE articles (key TEXT, id TEXT, title TEXT, text TEXT, lat REAL, lon REAL);
CREATE TABLE links (target TEXT, anchor TEXT, context TEXT);
"""

Result = TypeVar("Result")


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    jobs = -1 if path.stat().st_size >= _PARALLEL_FROM_BYTES else 1
    positions, targets = _positions_and_targets(path, options.geo_tags, jobs)
    detail = f"{len(positions):,} Wikipedia articles have a position of their own"
    if not positions:
        detail += ", but the edition's --geo-tags dump may give some"
    database = cleanup.enter_context(closing(sqlite3.connect(scratch_folder(cleanup) / "articles.sqlite")))
    database.executescript(_SCHEMA)
    link_counts: Counter[str] = Counter()
    pages = (page for page in articles(path) if not page.redirect)
    for page, (text, links) in _in_parallel(text_and_links, pages, jobs, otherwise=text_and_links("")):
        key = page_key(page.title)
        if position := positions.pop(key, None):
            values = (key, page.id, page.title, storable(text), *position)
            database.execute("INSERT INTO articles VALUES (?, ?, ?, ?, ?, ?)", values)
        for link in links:
            target = targets.get(link.target)
            if target and target != key and link.anchor and link_counts[target] < LINKS_PER_ARTICLE:
                link_counts[target] += 1
                database.execute("INSERT INTO links VALUES (?, ?, ?)", (target, *map(storable, link[1:])))
    database.execute("CREATE INDEX links_by_target ON links (target)")

    def entries() -> Iterator[tuple[int, list[Any], None]]:
        for number, (key, *cells) in enumerate(database.execute("SELECT * FROM articles ORDER BY rowid"), 1):
            links = database.execute("SELECT anchor, context FROM links WHERE target = ? ORDER BY rowid", [key])
            anchors, contexts = list(zip(*links, strict=True)) or ((), ())
            yield number, [*cells, "\n".join(anchors), "\n".join(contexts)], None

    known = ReadOptions(id="id", title="title", text=("text",), lat="lat", lon="lon")
    return Table(COLUMNS, lambda: in_batches(entries()), detail=detail, known=known, is_plain_text=True)


def _positions_and_targets(path: Path, geo_tags: str | None, jobs: int) -> tuple[dict[str, LatLon], dict[str, str]]:
    """The geotagged articles by title, and the one that each title or redirect leads to."""
    redirects: dict[str, str] = {}

    def without_redirects() -> Iterator[Page]:
        for page in articles(path):
            if page.redirect:
                redirects[page_key(page.title)] = page.redirect
            else:
                yield page

    if geo_tags:
        tagged = tagged_positions(Path(geo_tags))
        found: Iterable[tuple[Page, LatLon | None]] = ((page, tagged.get(page.id)) for page in without_redirects())
    else:
        found = _in_parallel(primary_position, without_redirects(), jobs, otherwise=None)
    positions = {page_key(page.title): position for page, position in found if position}
    targets = {key: key for key in positions}
    for _ in range(_REDIRECT_HOPS):
        targets |= {key: targets[target] for key, target in redirects.items() if target in targets}
    return positions, targets


def _in_parallel(
    parse: Callable[[str], Result], pages: Iterable[Page], jobs: int, otherwise: Result
) -> Iterator[tuple[Page, Result]]:
    tasks = (delayed(_parse_each)(parse, task, otherwise) for task in _tasks(pages))
    for results in Parallel(n_jobs=jobs, return_as="generator", batch_size=1)(tasks):
        yield from reported(results)


def _tasks(pages: Iterable[Page]) -> Iterator[list[Page]]:
    task, characters = [], 0
    for page in pages:
        task.append(page)
        characters += len(page.wikitext)
        if characters >= _TASK_CHARACTERS:
            yield task
            task, characters = [], 0
    yield task


def _parse_each(parse: Callable[[str], Result], pages: list[Page], otherwise: Result) -> list[tuple[Page, Result]]:
    results = []
    for page in pages:
        try:
            result = parse(page.wikitext)
        except RecursionError:  # one page of runaway nesting must not end hours of work
            result = otherwise
        results.append((page._replace(wikitext=""), result))
    return results
