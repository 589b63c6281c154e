"""The outlines in the package in, the table behind the view `geostore.areas` out."""

import shapely

from geostore.gazetteer import outlines
from geostore.store.server.database import Connection

_COPY = """
    COPY geostore.area_outlines (key, kind, name, iso_code, geonames_id, region, country, country_name, geom)
    FROM STDIN (FORMAT binary)"""


def fill(connection: Connection) -> None:
    areas, shapes = zip(*outlines.shapes("country", "region", "county"), strict=True)
    countries = {area.country: area.name for area in areas if area.kind == "country"}
    geometries = shapely.to_wkb(shapely.set_srid(shapes, 4326), include_srid=True)
    connection.execute("TRUNCATE geostore.area_outlines")
    with connection.cursor().copy(_COPY) as copy:
        copy.set_types(["int4", "text", "text", "text", "int4", "text", "text", "text", "bytea"])
        for key, (area, geometry) in enumerate(zip(areas, geometries, strict=True), 1):
            described = area.kind, area.name, area.iso_code, area.geonames_id, area.region, area.country
            copy.write_row((key, *described, countries[area.country], geometry))
    connection.execute("ANALYZE geostore.area_outlines (kind, name, iso_code, region, country)")
