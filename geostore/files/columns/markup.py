"""Text as a reader sees it, without tags, entities or terminal colours."""

import html
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from geostore.files.limits import MAX_DOCUMENT_CHARACTERS
from geostore.files.values import as_text

_BLOCKS = "p|div|br|hr|li|ul|ol|dl|dt|dd|tr|td|th|table|h[1-6]|blockquote|pre|section|article|header|footer|title"
_INLINE = "a|b|i|u|em|strong|span|font|img|sup|sub|small|code|center|html|body|script|style"
# Only well-known tags count, so that "depth <5 m" and "<unknown>" stay as they are.
_TAG = re.compile(rf"<(?:/?(?:{_BLOCKS}|{_INLINE})(?:\s[^<>]*)?/?>|/\w+>|!--)", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s/.#]*[/.#][^()\s]*+(?: \"[^\"()]*\")?\)")
_MARKDOWN_MARK = re.compile(r"\*\*|^#{1,6} +|^```\w*$", re.MULTILINE)
_SIGNS_OF_MARKUP = ("<", "&", "\x1b", "]", "*", "\r", "\xa0")
_HIDDEN = frozenset(["title", "script", "style", "template", "noscript", "nav"])
_PARSED_TAGS = 2_000  # an HTML parser's time grows with the square of the depth, which only the count bounds


class _VisibleText:
    """Collects the text that lxml's HTML parser reports outside the hidden elements."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._hidden_depth = 0

    def start(self, tag: str, attributes: Any) -> None:
        self._hidden_depth += tag in _HIDDEN

    def end(self, tag: str) -> None:
        self._hidden_depth -= tag in _HIDDEN

    def data(self, text: str) -> None:
        if not self._hidden_depth:
            self._parts.append(text)

    def close(self) -> str:
        text = "".join(self._parts)
        self._parts, self._hidden_depth = [], 0
        return text


def html_text(markup: str) -> str:
    from lxml import etree

    markup = _BLOCK_TAG.sub(r"\n\g<0>", markup)
    starts = [match.start() for match in re.finditer(r"</?[A-Za-z]", markup)][_PARSED_TAGS::_PARSED_TAGS]
    parser = etree.HTMLParser(target=_VisibleText(), encoding="utf-8", huge_tree=True)
    parts = [
        etree.fromstring(b"<body>" + markup[start:end].encode(errors="replace"), parser)
        for start, end in zip([0, *starts], [*starts, len(markup)], strict=True)
    ]
    return "\n".join(filter(None, (" ".join(line.split()) for line in "\n".join(parts).split("\n"))))


def without_markdown(text: str) -> str:
    return _MARKDOWN_MARK.sub("", _MARKDOWN_LINK.sub(r"\1", text))


def plain_text(text: str) -> str:
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        return text  # it is about to be rejected
    for _ in range(2):  # feeds and exports often escape their markup a second time
        if "<" in text and _TAG.search(text):
            text = html_text(text)
        elif "&" in text:
            text = _ENTITY.sub(lambda match: html.unescape(match[0]), text)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if "](" in text or "**" in text:
        text = without_markdown(text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def _words_of(cell: Any) -> str:
    return "\n".join(map(_words_of, cell)) if isinstance(cell, list) else as_text(cell)


def readable(cells: Sequence[Any], is_plain_text: bool = False) -> list[str]:
    """A column's cells as text. The column is searched as a whole, since most have no markup at all."""
    try:
        joined = "".join(cells)
    except TypeError:
        cells = list(map(_words_of, cells))
        joined = "".join(cells)
    if not is_plain_text:
        signs = [sign for sign in _SIGNS_OF_MARKUP if sign in joined]
        marked = {index for sign in signs for index, cell in enumerate(cells) if sign in cell}
        cells = list(cells)
        for index in marked:
            cells[index] = plain_text(cells[index])
    if not joined.isascii():
        cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    return list(map(str.strip, cells))
