import csv
import json

import geopandas
import pyogrio
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from geostore.errors import InputError
from geostore.files.rows import OutputRow
from geostore.files.writers.formulas import guarded, unguarded
from geostore.files.writing import check_output, write_rows

FORMATS = ["csv", "tsv", "csv.gz", "jsonl", "json", "geojson", "xlsx", "gpkg", "kml", "parquet"]
COLUMNS = ["id", "name", "description", "fid", "lat", "lon"]
ROWS = [
    OutputRow(
        ["001", "=1+1", 'A "mill", <b>&\nweir', "x", "50.5", "7.25"], 50.5, 7.25, None, *[None] * 3, "given", None
    ),
    OutputRow(["002", "Café", "@home", "x", None, None], 48.1234567, -3.7, 2.5, "Ulm", "BW", "DE", "predicted", None),
    OutputRow(["003", "Zzz", "-qq", "x", None, None], *[None] * 6, "unlocated", "no known word"),
    OutputRow(["004", "Bad", "north", "x", "91", "0"], *[None] * 6, "rejected", "latitude 91"),
]


@pytest.fixture
def written(tmp_path):
    def write(extension, columns=COLUMNS, rows=ROWS):
        path = tmp_path / f"out.{extension}"
        assert write_rows(path, columns, [rows[:1], [], rows[1:]]) == len(rows)
        return path

    return write


@pytest.mark.parametrize("extension", FORMATS)
def test_every_row_comes_back_as_it_was_and_teaches_nothing_new(extension, written, read):
    result = read(written(extension))
    assert result.columns == COLUMNS
    assert [[cell or None for cell in row] for row in result.values] == [row.values for row in ROWS]
    assert result.points == [(50.5, 7.25), None, None, None]
    assert not any(row.moved or "Ulm" in row.text for row in result.rows) and result.rows[3].problem


@pytest.mark.parametrize("extension", FORMATS)
def test_no_rows(extension, written):
    assert written(extension, rows=[]).is_file()


@pytest.mark.parametrize("extension", ["geojson", "gpkg", "kml"])
def test_gdal_reads_the_crs_count_and_types(extension, written):
    rows = [row._replace(values=["007", 3, 1.5 if row.lat else 2]) for row in ROWS]
    info = pyogrio.read_info(written(extension, ["code", "count", "share"], rows))
    types = dict(zip(info["fields"], info["dtypes"], strict=True))
    assert (info["crs"], info["features"]) == ("EPSG:4326", 4)
    assert [types[name][:3] for name in ("code", "count", "share", "geo_radius_km")] == ["obj", "int", "flo", "flo"]


@pytest.mark.parametrize("extension", ["geojson", "gpkg", "parquet"])
@pytest.mark.parametrize("saved_as", ["gpkg", "shp"])
@pytest.mark.filterwarnings("ignore")
def test_a_point_moved_in_a_gis_is_a_correction(extension, saved_as, written, tmp_path, read):
    path = written(extension, ["id", "text"], [row._replace(values=row.values[:2]) for row in [*ROWS, ROWS[1]]])
    layer = geopandas.read_parquet(path) if extension == "parquet" else geopandas.read_file(path)
    layer.loc[1, "geometry"] = shapely.Point(2.35, 48.85)
    layer.loc[2, "geometry"] = shapely.Point(4.83, 45.76)
    layer.to_crs(3857).to_file(tmp_path / f"edited.{saved_as}")
    result = read(tmp_path / f"edited.{saved_as}")
    assert result.points == [(50.5, 7.25), (48.85, 2.35), (45.76, 4.83), None, None]
    assert [row.moved for row in result.rows] == [False, True, True, False, False] and result.columns == ["id", "text"]
    assert [row.shown.written for row in result.rows[:3]] == [(50.5, 7.25), (48.123457, -3.7), None]


@pytest.mark.parametrize(("typed", "point"), [("48.85", (48.85, -3.7)), ("48.12", None), ("48.123.457", None)])
def test_a_point_retyped_in_a_spreadsheet_is_a_correction_but_rounding_is_not(typed, point, written, saved, read):
    assert read(saved(written("csv").read_text().replace("48.123457", typed))).points[1] == point


def test_a_given_point_that_is_retyped_is_a_correction(written, saved, read):
    result = read(saved("51.25,7.25".join(written("csv").read_text().rsplit("50.5,7.25", 1))))
    assert (result.points[0], result.rows[0].moved) == ((51.25, 7.25), True)


def test_bare_geo_columns_are_read_only_on_request(saved, read):
    path = saved("text,geo_lat,geo_lon\nMill,50.5,7.25\n")
    assert read(path).points == [None] and "--lat geo_lat" in read(path).choice
    assert read(path, lat="geo_lat", lon="geo_lon").points == [(50.5, 7.25)]


def test_formulas_stay_text(written):
    cells = ["=1+1", "+cmd|x", "-2+3", "@x", "-6.95", "-33.5, -70.2", "<r><t>x</t></r>"]
    rows = [ROWS[2]._replace(values=[cell]) for cell in cells]
    with written("csv", ["=a"], rows).open() as stream:
        assert [row[0] for row in csv.reader(stream)] == ["'=a", "'=1+1", "'+cmd|x", "'-2+3", "'@x", *cells[4:]]
    sheet = CalamineWorkbook.from_path(written("xlsx", ["=a"], rows)).get_sheet_by_index(0, load_merged_cells=False)
    assert [row[0] for row in sheet.to_python()] == ["=a", *cells]


@given(st.text("'=+-@1a. "))
def test_guarding_is_undone_exactly(text):
    assert unguarded(guarded(text)) == text


@pytest.mark.parametrize("extension", ["gpkg", "parquet", "xlsx", "kml"])
def test_mixed_nested_and_long_values(extension, written, read):
    values = [["a", 1, {"k": [1]}, 2**62 + 1, "2020-01-02"], ["b", "many", None, 5, None]]
    rows = [ROWS[2]._replace(values=cells) for cells in values]
    first, second = read(written(extension, ["text", "n", "tags", "big", "day"], rows)).values
    assert (str(first[1]), second[1], json.loads(first[2])) == ("1", "many", {"k": [1]})
    assert (int(first[3]), first[4]) == (2**62 + 1, "2020-01-02")


@pytest.mark.parametrize("extension", FORMATS)
def test_a_failure_leaves_the_old_file_and_nothing_else(extension, saved, tmp_path):
    def batches():
        yield ROWS
        raise KeyboardInterrupt

    path = saved("old", f"out.{extension}")
    with pytest.raises(KeyboardInterrupt):
        write_rows(path, COLUMNS, batches())
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_outputs_that_are_refused_before_any_work(saved, tmp_path):
    source = saved("text\na\n")
    (tmp_path / "link.csv").symlink_to(source)
    for name, cause in [("link.csv", "is an input"), ("a.docx", "extension"), ("no/a.csv", "no folder")]:
        with pytest.raises(InputError, match=cause):
            check_output(tmp_path / name, [source])


def test_a_cell_too_long_for_excel_is_never_cut(written):
    with pytest.raises(InputError, match="32,767"):
        written("xlsx", ["text"], [ROWS[2]._replace(values=["x" * 40_000])])


def test_standard_output(capfd):
    write_rows(None, ["id"], [[ROWS[2]._replace(values=["007"])]])
    assert capfd.readouterr().out.splitlines()[1] == "007,,,,,,,unlocated,no known word,,,"
