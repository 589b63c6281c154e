import sys
from typing import Any

import click

from geostore.cli import _options
from geostore.cli._terminal import print_json, printable


@click.command()
@click.argument("text")
@_options.collection
@_options.max_radius
@_options.within
@click.option("--explain", is_flag=True, help="Show the words, place names and examples that decided.")
@_options.as_json
def command(text: str, collection: str | None, as_json: bool, **options: Any) -> None:
    """Locate one text at once, and store nothing.

    TEXT may be "-" for standard input. Without -c, the built-in gazetteer and the starter ranker answer.
    """
    from geostore.cli._client import open_client

    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    answer = open_client().locate(text, collection, **options)
    if as_json:
        return print_json(answer)
    for line in _describe(answer) + _explain(answer.get("explanation", {})):
        click.echo(printable(line))
    return None


def _describe(answer: dict[str, Any]) -> list[str]:
    if answer["lat"] is None:
        return [f"unlocated: {answer['note']}"]
    radius = (
        f"within {answer['radius_km']:,.{2 if answer['radius_km'] < 1 else 1}f} km" if answer["radius_km"] else None
    )
    from geostore.gazetteer.countries import country_name

    country = answer["country"] and f"{country_name(answer['country'])} ({answer['country']})"
    names = ", ".join(dict.fromkeys(filter(None, (*map(answer.get, ("place", "county", "region")), country))))
    confidence = None if answer["confidence"] is None else f"confidence {answer['confidence']:.0%}"
    return [
        "  ".join(filter(None, (_point(answer), radius, names, confidence, answer["note"]))),
        *(f"or {_point(other)}  {other['probability']:.0%}" for other in answer["alternatives"]),
    ]


def _explain(explanation: dict[str, Any]) -> list[str]:
    def spanned(found: dict[str, Any]) -> str:
        return f"{found['text']} [{found['start']}:{found['end']}]"

    def details(found: dict[str, Any]) -> str:
        names = ", ".join(dict.fromkeys(filter(None, map(found.get, ("name", "place", "region", "country")))))
        weight = f"weight {found['weight']:.2f}" if "weight" in found else None
        return "  ".join(filter(None, (_point(found) if "lat" in found else None, names, weight)))

    sections = {
        "Words": [f"{spanned(word)}  {details(word)}" for word in explanation.get("words", [])],
        "Places": [f"{spanned(place)}  {details(place)}" for place in explanation.get("places", [])],
        "Similar examples": [
            f"{example['id']}  {_point(example)}  similarity {example['similarity']:.2f}  {example['title']}"
            for example in explanation.get("similar", [])
        ],
    }
    return [line for name, lines in sections.items() if lines for line in ("", f"{name}:", *(f"  {x}" for x in lines))]


def _point(found: dict[str, Any]) -> str:
    return f"{found['lat']:.5f}, {found['lon']:.5f}"
