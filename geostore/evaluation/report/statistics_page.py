"""The page that describes a collection."""

from geostore.evaluation.report import maps
from geostore.evaluation.report.page import figure, page, table
from geostore.evaluation.statistics import Statistics


def statistics_page(statistics: Statistics) -> str:
    lat, lon, used = statistics.lat, statistics.lon, statistics.uses > 0
    view = maps.View.around(lat, lon)
    if statistics.term:
        layers = {
            "an example": maps.dots(view, lat, lon, "background"),
            f'one that uses "{statistics.term}"': maps.dots(view, lat[used], lon[used], "marked"),
        }
    else:
        layers = {"an example": maps.dots(view, lat, lon, "examples")}
    drawing = figure(maps.svg_map("Examples", layers), "The examples.")
    parts = [maps.backdrop_definition(view), drawing, *map(table, statistics.tables())]
    return page(f"Collection {statistics.name}", parts)
