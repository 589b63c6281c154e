"""The frame of a page, and its plain parts. Whatever a function takes as text, it escapes."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from geostore.evaluation.results import Table

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_CREDITS = "Made with geostore. Outlines: Natural Earth. Place names: GeoNames (CC BY 4.0)."


def page(title: str, parts: Iterable[str]) -> str:
    style = Path(__file__).with_name("style.css").read_text("utf-8")
    head = (
        f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">{tag("title", title)}'
    )
    body = "\n".join([tag("h1", title), *parts, tag("footer", _CREDITS)])
    return f'<!doctype html>\n<html lang="en"><head>{head}<style>{style}</style></head><body>{body}</body></html>\n'


def tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def table(content: Table, kind: str = "numbers") -> str:
    head = "".join(tag("th", cell) for cell in content.header)
    rows = "".join(f"<tr>{''.join(tag('td', cell) for cell in row)}</tr>" for row in content.rows)
    return f'{tag("h3", content.title)}<div class="{kind}"><table><thead><tr>{head}</thead>{rows}</table></div>'


def figure(drawing: str, caption: str) -> str:
    return f"<figure>{drawing}{tag('figcaption', caption)}</figure>"


def side_by_side(*figures: str) -> str:
    return f'<div class="figures">{"".join(figures)}</div>'
