"""The page that describes a collection."""

from geostore.evaluation.report import maps
from geostore.evaluation.report.page import figure, page, table
from geostore.evaluation.statistics import Statistics


def statistics_page(statistics: Statistics) -> str:
    lat, lon, used = statistics.lat, statistics.lon, statistics.uses > 0
    view = maps.View.around(lat, lon)
    if statistics.term:
        layers = [maps.dots(view, lat, lon, "background"), maps.dots(view, lat[used], lon[used], "marked")]
        caption = f'The examples, with those that use "{statistics.term}" in orange.'
    else:
        layers, caption = [maps.dots(view, lat, lon, "examples")], "The examples."
    drawing = figure(maps.svg_map("Examples", *layers), caption)
    return page(
        f"Collection {statistics.name}", [maps.land_definition(view), drawing, *map(table, statistics.tables())]
    )
