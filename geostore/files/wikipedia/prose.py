"""An article's running text, and the links in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from geostore.files.wikipedia.editions import in_any_edition

_CONTEXT_WORDS = 10  # on each side of a link
_CONTEXT_CHARACTERS = 150
_HIDDEN_LINK = re.compile(
    rf"\s*({'|'.join(in_any_edition('hidden_links'))})\s*:|[a-z]{{2,3}}(-[a-z]+)*:", re.IGNORECASE
)
_HIDDEN_TAGS = {"ref", "references", "table", "gallery", "math", "timeline", "imagemap", "mapframe", "maplink", "score"}
_WRAPPING_TEMPLATES = {"lang", "nowrap", "nobr", "small", "transl"}  # their last value is running text
_LEFTOVERS = re.compile(r"'{2,}|__[A-Z_]+__|\([ ,;]*\)")  # bold, switches, and brackets that held a template
_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
_WRITTEN_COORDINATE = re.compile(
    rf"""[-−]?{_NUMBER}\s?[°º](?:\s?{_NUMBER}\s?['′’´](?:\s?{_NUMBER}\s?(?:["″”]|['′’´]{{2}})?)?(?:\s?[NSEWOL]\b)?|\s?[NSEWOL]\b)"""
    r"|-?\d{1,2}\.\d{4,}[,;]\s?-?\d{1,3}\.\d{4,}"
)


class Link(NamedTuple):
    target: str
    anchor: str
    context: str


def page_key(title: str) -> str:
    """A title as MediaWiki compares it."""
    title = " ".join(title.partition("#")[0].replace("_", " ").split()).lstrip(":")
    return title[:1].upper() + title[1:]


def text_and_links(wikitext: str) -> tuple[str, list[Link]]:
    pieces, spans, length = [], [], 0
    for piece, target in _pieces(mwparserfromhell.parse(wikitext, skip_style_tags=True)):
        if target:
            spans.append((target, length, length + len(piece)))
        pieces.append(piece)
        length += len(piece)
    text = "".join(pieces)
    links = [Link(target, _tidy(text[start:end]), _context(text, start, end)) for target, start, end in spans]
    return "\n".join(filter(None, map(_tidy, text.split("\n")))), links


def _tidy(text: str) -> str:
    if "°" in text or "º" in text or "." in text:
        text = _WRITTEN_COORDINATE.sub("", text)
    return " ".join(_LEFTOVERS.sub("", text).split())


def _context(text: str, start: int, end: int) -> str:
    """The words around a link within its paragraph, without the link's own."""
    before = _tidy(text[max(0, start - _CONTEXT_CHARACTERS) : start].rpartition("\n")[2]).split()
    after = _tidy(text[end : end + _CONTEXT_CHARACTERS].partition("\n")[0]).split()
    return " ".join(before[-_CONTEXT_WORDS:] + after[:_CONTEXT_WORDS])


def _pieces(code: Wikicode) -> Iterator[tuple[str, str | None]]:
    """Visible text, each piece with the page that it links to."""
    for node in code.nodes:
        if isinstance(node, nodes.Text):
            yield node.value, None
        elif isinstance(node, nodes.Wikilink):
            if not _HIDDEN_LINK.match(str(node.title)):
                shown = "".join(piece for piece, _ in _pieces(node.text or node.title))
                yield shown, page_key(node.title.strip_code())
        elif isinstance(node, nodes.HTMLEntity):
            yield node.normalize(), None
        elif isinstance(node, nodes.Heading | nodes.ExternalLink):
            if node.title is not None:
                yield from _pieces(node.title)
        elif isinstance(node, nodes.Tag):
            if node.self_closing:
                yield " " * (str(node.tag).lower() != "ref"), None
            elif str(node.tag).lower() not in _HIDDEN_TAGS:
                yield from _pieces(node.contents)
        elif isinstance(node, nodes.Template) and str(node.name).strip().lower() in _WRAPPING_TEMPLATES:
            for param in [param for param in node.params if not param.showkey][-1:]:
                yield from _pieces(param.value)
