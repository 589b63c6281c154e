"""Which reader a file needs, by its first bytes and its extension."""

import re
import zipfile
from pathlib import Path

from geostore.errors import InputError
from geostore.files.columns.synonyms import known_count
from geostore.files.opening.streams import first_bytes

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
DOCUMENT_EXTENSIONS = ("txt", "md", "markdown", "html", "htm", "docx", "pdf")

# The name of a module in `readers` for each extension. An archive is unpacked, and what it holds is read.
READERS = {
    **dict.fromkeys(["csv", "tsv", "tab", "psv"], "delimited"),
    **dict.fromkeys(["json", "jsonl", "ndjson", "geojson", "geojsonl", "geojsons"], "json_text"),
    **dict.fromkeys(["xlsx", "xlsm", "xlsb", "xls", "ods"], "workbook"),
    **dict.fromkeys(["gpkg", "shp", "kml", "gpx", "fgb", "gdb"], "layers"),
    **dict.fromkeys(["parquet", "geoparquet"], "parquet"),
    **dict.fromkeys(["zip", "kmz", "tar", "tgz"], "archive"),
    **dict.fromkeys(DOCUMENT_EXTENSIONS, "documents"),
    "xml": "wikipedia",
}
_SIGNATURES = {
    b"PAR1": "parquet",
    b"SQLite format 3": "gpkg",
    b"%PDF-": "pdf",
    b"\xd0\xcf\x11\xe0": "xls",
}
_ZIP_MEMBERS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xlsb", "content.xml": "ods", "word/document.xml": "docx"}


def unpacked_name(path: Path) -> Path:
    """The name without the suffix of its compression."""
    return Path(path.stem if path.suffix.lower() in COMPRESSED_SUFFIXES else path.name)


def extension_of(path: Path) -> str:
    return unpacked_name(path).suffix.lower().lstrip(".")


def format_of(path: Path, stated: str | None) -> str:
    """One of `READERS`."""
    if stated:
        if stated.lower() not in READERS:
            raise InputError(f"there is no format {stated!r}: choose from {', '.join(READERS)}")
        return stated.lower()
    extension = extension_of(path)
    start = first_bytes(path, 8_192)
    if not start:
        raise InputError("it is empty")
    for signature, name in _SIGNATURES.items():
        if start.startswith(signature):
            return name
    if start.startswith(b"PK\x03\x04") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return next((_ZIP_MEMBERS[name] for name in archive.namelist() if name in _ZIP_MEMBERS), "zip")
    if start[257:262] == b"ustar":
        return "tar"
    if start.startswith(b"PK\x03\x04") and extension not in READERS:
        return "zip"
    text = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe\x1e \t\r\n")
    if text.startswith(b"<") and extension not in DOCUMENT_EXTENSIONS:
        return _markup_format(text)
    if extension == "gpkg":
        raise InputError("it is not a GeoPackage: save or download it again")
    if extension in READERS and extension not in ("xls", "txt"):  # many of these are tab-separated text
        return extension
    if re.match(rb'\{\s*"|\[\s*[\[{"]', text):
        return "json"
    return "txt" if extension == "txt" and not _is_table(text) else "csv"


def _markup_format(text: bytes) -> str:
    for sign, name in ((b"<mediawiki", "xml"), (b"<kml", "kml"), (b"<gpx", "gpx")):
        if sign in text:
            return name
    raise InputError("it is HTML or XML of a kind that geostore does not read as a table: save it as CSV or xlsx")


def _is_table(text: bytes) -> bool:
    lines = text.decode("latin-1").splitlines()[:10]
    has_header = any(known_count(list(re.split(r"[,;\t|]", line))) > 1 for line in lines)
    is_wide = bool(lines) and lines[0].strip().count("\t") > 3
    return has_header or (len(lines) > 1 and all("\t" in line.strip() for line in lines[:-1])) or is_wide
