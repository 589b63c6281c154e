"""GeoPackage, shapefile, KML and the like, through GDAL."""

import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyogrio

from geostore.errors import InputError
from geostore.files.opening.archives import check_fits_in_memory
from geostore.files.opening.spool import spooled
from geostore.files.opening.streams import encoding_of, first_bytes
from geostore.files.options import ReadOptions
from geostore.files.readers.arrow import cell_batches
from geostore.files.table import BATCH_ROWS, Batch, Table, distinct_names, listing, named

_GEOMETRY = "wkb_geometry"  # what GDAL calls a geometry that has no name
_ROW_NUMBERS = ("", "fid", "ogc_fid", "objectid")
# GDAL gives every KML layer these fields. Under names of our own they cannot hide the file's data.
_KML_KEPT = ("id", "name", "description", "timestamp", "begin", "end")
_KML_PRESENTATION = ("altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon")
_KML_PREFIX = "kml:"
_REFERS_ELSEWHERE = re.compile(rb"<(OGRVRTDataSource|VRTDataset|OGRWFSDataSource|WFS_Capabilities)|gdal_streamed_alg")
_SNIFFED_BYTES = 8_192
_DBF_HEADER = struct.Struct("<8xH19xB")

Layers = dict[str, dict[str, Any]]  # pyogrio's description of each


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    # GDAL goes by the content, and would follow a virtual layer to any file or host, whatever this file is called.
    if path.is_file() and _REFERS_ELSEWHERE.search(first_bytes(path, _SNIFFED_BYTES)):
        raise InputError("it is a virtual layer, which only refers to other data: give that data itself")
    if path.suffix.lower() == ".kml":
        return _read_kml(path, options, cleanup)
    encoding = options.encoding or _unstated_encoding(path)
    names, layers = _layers(path, options.layer, encoding)
    layers = {name: layer for name, layer in layers.items() if layer["geometry_type"]} or layers
    if len(layers) > 1:
        raise InputError(f"which layer holds the documents? Name it with --layer: {listing(layers)}")
    ((name, layer),) = layers.items()
    key = [] if layer["fid_column"].lower() in _ROW_NUMBERS else [layer["fid_column"]]
    fields = list(dict.fromkeys([*key, *layer["fields"]]))
    return Table(
        distinct_names(fields),
        partial(_batches, path, layers, fields, encoding=encoding, return_fids=bool(key)),
        has_geometry=bool(layer["geometry_type"]),
        crs=layer["crs"],
        detail=f"layer {name}" if len(names) > 1 else "",
        part=name if name != names[0] else "",
    )


def _unstated_encoding(path: Path) -> str | None:
    """For a shapefile with neither a .cpg file nor a code page in its table's header."""
    table = path.with_suffix(".DBF" if path.suffix.isupper() else ".dbf")
    if not table.is_file() or path.with_suffix(".cpg").exists() or path.with_suffix(".CPG").exists():
        return None
    header_bytes, code_page = _DBF_HEADER.unpack(first_bytes(table, _DBF_HEADER.size).ljust(_DBF_HEADER.size))
    return None if code_page else encoding_of(table, None, offset=header_bytes)


def _layers(path: Path, wanted: str | None, encoding: str | None) -> tuple[list[str], Layers]:
    """All names, and the layers that come into question."""
    with warnings.catch_warnings(action="ignore"):  # such as that measures are dropped
        names = [name for name, _ in pyogrio.list_layers(path) if name != "layer_styles"]
        layers = {
            name: pyogrio.read_info(path, layer=name, encoding=encoding, force_feature_count=True)
            for name in ([named(wanted, names, "layer")] if wanted and len(names) > 1 else names)
        }
    if not layers:
        raise InputError("it is empty")
    return names, {name: layer for name, layer in layers.items() if layer["features"]} or dict([layers.popitem()])


def _batches(path: Path, layers: Layers, fields: list[str], **settings: Any) -> Iterator[Batch]:
    first_line = 1
    for name, layer in layers.items():
        with ExitStack() as opened:
            with warnings.catch_warnings(action="ignore"):
                stream = pyogrio.raw.open_arrow(path, layer=name, batch_size=BATCH_ROWS, use_pyarrow=True, **settings)
                _, records = opened.enter_context(stream)
            geometry = (layer["geometry_name"] or _GEOMETRY) if layer["geometry_type"] else None
            yield from cell_batches(records, fields, geometry, first_line)
        first_line += layer["features"]


def _read_kml(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    """Each folder is a layer to GDAL, but they belong together."""
    check_fits_in_memory(path)
    with _prefixed_kml_fields():
        names, layers = _layers(path, options.layer, None)
        fields = list(dict.fromkeys(field for layer in layers.values() for field in layer["fields"]))
        replay = spooled(_batches(path, layers, fields), cleanup)
    kept = own = [field for field in fields if not field.startswith(_KML_PREFIX)]
    if "geo_source" not in own:  # where geostore wrote it, a placemark's name only repeats a column
        used = {
            field for batch in replay() for row in batch.rows for field, cell in zip(fields, row, strict=False) if cell
        }
        kept = [_KML_PREFIX + name for name in _KML_KEPT if _KML_PREFIX + name in used] + own
    indexes = [*map(fields.index, kept), len(fields)]
    return Table(
        distinct_names(field.removeprefix(_KML_PREFIX) for field in kept),
        lambda: (batch._replace(rows=[[row[index] for index in indexes] for row in batch.rows]) for batch in replay()),
        has_geometry=True,
        part=next(iter(layers)) if options.layer and len(names) > 1 else "",
    )


@contextmanager
def _prefixed_kml_fields() -> Iterator[None]:
    """GDAL keeps pointers to these settings, so they must stand until the last feature is read."""
    settings = {f"LIBKML_{name.upper()}_FIELD": _KML_PREFIX + name for name in _KML_KEPT + _KML_PRESENTATION}
    before = {name: pyogrio.get_gdal_config_option(name) for name in settings}
    pyogrio.set_gdal_config_options(settings)
    try:
        yield
    finally:
        pyogrio.set_gdal_config_options(before)
