"""Streams the pages of a `pages-articles` dump, and the positions of a `geo_tags` dump."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from geostore.errors import InputError
from geostore.files.opening.failures import explained, first_line
from geostore.files.opening.streams import open_bytes, text_chunks
from geostore.files.wikipedia.editions import in_any_edition
from geostore.files.wikipedia.prose import page_key

_REDIRECT = re.compile(rf"\s*#(?:{'|'.join(in_any_edition('redirect_words'))})\s*:?\s*\[\[([^\]|]+)", re.IGNORECASE)
# gt_id, gt_page_id, gt_globe, gt_primary, gt_lat, gt_lon
_PRIMARY_ON_EARTH = re.compile(r"\(\d+,(\d+),'earth',1,(-?[\d.]+),(-?[\d.]+)[,)]")


class Page(NamedTuple):
    id: str
    title: str
    wikitext: str
    redirect: str | None


def articles(path: Path) -> Iterator[Page]:
    """Articles and their redirects, without talk, user and other pages."""
    namespaces = set()
    with open_bytes(path) as stream:
        try:
            for _, element in etree.iterparse(stream, tag=("{*}page", "{*}namespace"), resolve_entities=False):
                if element.tag.endswith("namespace"):
                    namespaces.add(element.text)
                    continue
                title, namespace = element.findtext("{*}title", ""), element.findtext("{*}ns")
                prefix, colon, _ = title.partition(":")
                # Early dumps have no <ns>.
                if namespace.strip() == "0" if namespace else not (colon and prefix in namespaces):
                    wikitext = element.findtext("{*}revision[last()]/{*}text") or ""
                    redirect = element.find("{*}redirect")
                    written = _REDIRECT.match(wikitext)
                    target = (redirect is not None and redirect.get("title")) or (written and written[1])
                    yield Page(
                        element.findtext("{*}id") or title, title, wikitext, page_key(target) if target else None
                    )
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise InputError(f"it is damaged or cut short ({first_line(error)}): download it again") from None


def tagged_positions(path: Path) -> dict[str, tuple[float, float]]:
    """Each page's primary position on Earth, by the page's id."""
    with explained(str(path)):
        chunks = text_chunks(path, "utf-8")
        positions = {id: (float(y), float(x)) for chunk in chunks for id, y, x in _PRIMARY_ON_EARTH.findall(chunk)}
        if not positions:
            raise InputError("it holds no positions: --geo-tags takes a file such as enwiki-latest-geo_tags.sql.gz")
    return positions
