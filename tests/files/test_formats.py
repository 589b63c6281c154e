import datetime
import gzip
import shutil
import tarfile
import zipfile

import docx
import geopandas
import pandas as pd
import psycopg
import pyogrio
import pytest
import shapely
import xlsxwriter
from xopen import xopen

from geostore.errors import InputError
from geostore.files import limits
from geostore.files.gazetteer.places import read_names, read_places

DRIVERS = {"gpx": "GPX", "fgb": "FlatGeobuf"}
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F<</Type/Font"
    b"/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n4 0 obj<</Length 41>>stream\n"
    b"BT /F 12 Tf 9 50 Td (Flood in Lyon) Tj ET\nendstream endobj\ntrailer<</Root 1 0 R>>"
)


@pytest.fixture
def frame():
    columns = {"name": ["Mühle", "Brücke"], "code": ["007", "008"], "year": pd.array([1900, None], dtype="Int64")}
    return geopandas.GeoDataFrame(columns, geometry=[shapely.Point(9, 50), None], crs=4326).to_crs(25832)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 2, 1, row)
    return path


def assert_is_the_frame(result):
    assert result.columns == ["name", "code", "year"]
    assert result.values == [["Mühle", "007", 1900], ["Brücke", "008", None]]
    assert result.points == [(50, 9), None]


@pytest.mark.parametrize("extension", ["gpkg", "shp", "geojson", "parquet"])
def test_layers_in_a_projected_crs(extension, frame, tmp_path, read):
    path = tmp_path / f"sites.{extension}"
    frame.to_parquet(path) if extension == "parquet" else frame.to_file(path)
    assert_is_the_frame(read(path))


@pytest.mark.parametrize("extension", ["gpx", "fgb"])
def test_waypoints(extension, frame, tmp_path, read):
    if extension == "gpx":  # by hand, since pyogrio 0.12 writes the name into another field
        gpx = '<gpx version="1.1" creator="a"><wpt lat="50" lon="9"><name>Mühle</name></wpt></gpx>'
        (tmp_path / "walk.gpx").write_text(f'<?xml version="1.0" encoding="UTF-8"?>{gpx}', encoding="utf-8")
    else:
        frame[["name", "geometry"]][:1].to_crs(4326).to_file(tmp_path / "walk.fgb", driver=DRIVERS[extension])
    result = read(tmp_path / f"walk.{extension}")
    assert (result.titles, result.points) == (["Mühle"], [(50, 9)])


def test_zstandard(tmp_path, read):
    with xopen(tmp_path / "sites.csv.zst", "wt") as stream:
        stream.write("text,lat,lon\nMill,50,9\n")
    assert read(tmp_path / "sites.csv.zst").points == [(50, 9)]


def test_frames_and_dicts(frame, read):
    assert_is_the_frame(read(frame))
    plain = pd.DataFrame(
        {"id": [5], "text": ["Mill"], "lat": [1.5], "lon": [2.5], "at": pd.to_datetime(["2020-01-02"])}
    )
    assert read(plain.set_index("id")).values == [[5, "Mill", 1.5, 2.5, "2020-01-02T00:00:00"]]
    assert read({"text": text} for text in "ab").texts == ["a", "b"]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_shapefile_in_an_archive(kind, frame, saved, tmp_path, read):
    folder = saved("About these data", "pack/inner/README.txt").parent
    frame.to_file(folder / "sites.shp")
    assert_is_the_frame(read(shutil.make_archive(tmp_path / "sites", kind, folder.parent)))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_shapefile_that_states_no_encoding(encoding, frame, tmp_path, read):
    frame.to_file(tmp_path / "sites.shp", encoding=encoding)
    (tmp_path / "sites.cpg").unlink()
    assert_is_the_frame(read(tmp_path / "sites.shp"))


def test_a_layer_with_no_crs(frame, tmp_path, read, refusal):
    frame.to_file(tmp_path / "sites.shp")
    (tmp_path / "sites.prj").unlink()
    assert "pass --crs" in refusal(tmp_path / "sites.shp")
    assert_is_the_frame(read(tmp_path / "sites.shp", crs="25832"))


def test_several_layers_get_a_question(frame, tmp_path, saved, read, refusal):
    path = tmp_path / "sites.gpkg"
    frame.to_file(path, layer="mills")
    frame.to_file(path, layer="wells")
    assert "--layer: mills, wells" in refusal(path)
    assert read(path, layer="Wells").identity != read(path, layer="mills").identity
    assert_is_the_frame(read(saved(gzip.compress(path.read_bytes()), "sites.gpkg.gz"), layer="wells"))


def test_kml_folders_belong_together(saved, tmp_path, read):
    mark = "<Placemark><name>{}</name><description><![CDATA[<b>Old</b> mill]]></description>{}</Placemark>"
    data = '<ExtendedData><Data name="year"><value>1900</value></Data></ExtendedData>'
    first, second = mark.format("A", "<Point><coordinates>9,50,0</coordinates></Point>"), mark.format("B", data)
    kml = (
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder>{first * 40}</Folder><Folder>{second}</Folder>'
    )
    with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", kml + "</Document></kml>")
    result = read(tmp_path / "a.kmz")
    assert result.columns == ["name", "description", "year"] and set(result.texts) == {"Old mill"}
    assert result.points == [(50, 9)] * 40 + [None]


def test_a_workbook_with_notes_and_a_title(tmp_path, read):
    rows = [
        ["Mills"],
        [],
        ["id", "text", "lat", "lon", "seen"],
        [7, "Mill", 50.5, "7,25", datetime.date(2020, 1, 2)],
        ["008"],
    ]
    result = read(workbook(tmp_path / "a.xlsx", About=[["Source", "A survey"]], Data=rows))
    assert result.values[0] == [7, "Mill", 50.5, "7,25", "2020-01-02"] and result.points[0] == (50.5, 7.25)
    assert result.problems == {7: "no text"} and "sheet Data" in result.choice


def test_two_tables_in_a_workbook_get_a_question(tmp_path, read, refusal):
    path = workbook(tmp_path / "a.xlsx", North=[["id", "text"], [1, "a"]], South=[["id", "text"], [1, "b"]])
    assert "--sheet: North, South" in refusal(path)
    assert read(path, sheet="south").texts == ["b"]


def test_ods(frame, tmp_path, read):
    pyogrio.write_dataframe(pd.DataFrame(frame[["name", "code"]]), tmp_path / "a.ods")
    assert read(tmp_path / "a.ods").titles == ["Mühle", "Brücke"]


def test_a_stray_far_cell_is_refused(tmp_path, refusal):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "x")
    assert "100,000,000 cells" in refusal(tmp_path / "a.xlsx")


def test_a_folder_of_documents(saved, read):
    folder = saved("Rain in Zürich".encode("utf-16"), "docs/a_note.txt").parent
    saved("# Trip\nTo [Ulm](http://a.example/)", "docs/b.md")
    saved("<html><title>News</title><style>p{}</style><p>Fire in K&ouml;ln", "docs/sub/c.HTML")
    saved(PDF, "docs/d.pdf")
    saved(b"not a pdf", "docs/e.pdf")
    saved("hidden", "docs/.f.txt")
    word = docx.Document()
    word.add_table(1, 1).cell(0, 0).text = "Storm at Perth"
    word.save(folder / "g.docx")
    result = read(folder)
    assert result.ids == ["a_note.txt", "b.md", "d.pdf", "e.pdf", "g.docx", "sub/c.HTML"]
    assert result.texts == ["Rain in Zürich", "Trip\nTo Ulm", "Flood in Lyon", "", "Storm at Perth", "Fire in Köln"]
    assert result.titles[-1] == "News" and list(result.problems) == [4]


@pytest.mark.parametrize(
    "name", ["a.xlsx", "a.gpkg", "a.shp", "a.kml", "a.parquet", "a.zip", "a.ods", "a.xml", "a.csv"]
)
def test_a_damaged_file_gets_one_line(name, saved, refusal):
    assert name in refusal(saved(bytes(range(256)) * 4, name))


def test_an_archive_past_the_limit_is_refused_before_it_is_unpacked(saved, refusal):
    member = tarfile.TarInfo("huge.csv")
    member.size = limits.MAX_UNPACKED_BYTES + 1
    assert "20 GB" in refusal(saved(member.tobuf(tarfile.GNU_FORMAT), "a.tar"))


def test_a_table_or_query_in_postgresql(new_database, read, refusal):
    url = new_database()
    with psycopg.connect(url) as connection:
        connection.execute(
            "CREATE EXTENSION IF NOT EXISTS postgis;"
            'CREATE TABLE "Old mills" (k int PRIMARY KEY, body text, geom geometry);'
            "INSERT INTO \"Old mills\" VALUES (2, 'b', 'SRID=25832;POINT(500000 5538630.7)'), (1, 'a', NULL)"
        )
    result = read(url, table="Old mills")
    assert (result.ids, result.values, result.points) == (["1", "2"], [[1, "a"], [2, "b"]], [None, (50, 9)])
    assert read(url, query="SELECT body FROM \"Old mills\" WHERE body LIKE 'a%';").texts == ["a"]
    assert "no such table" in refusal(url, table="absent")
    assert "cannot be read" in refusal(url, query='DELETE FROM "Old mills" RETURNING *')


def test_places_from_a_table_and_from_geonames(saved):
    (own,) = read_places(saved('site,lat,lon,aliases,population\nK-12,50,9,Kay|K12,"1,200"\nK-13,,,,\n'))
    assert own[0][1:6] == ("K-12", 50, 9, 1_200, ("Kay", "K12")) and own[1].problem == "no position"
    cells = [
        "1",
        '"Öd',
        "Oed",
        "Ed,Öde",
        "48.5",
        "12.5",
        "P",
        "PPL",
        "DE",
        *[""] * 5,
        "40",
        "",
        "9",
        "UTC",
        "2020-01-02",
    ]
    (dump,) = read_places(saved("\t".join(cells) + "\n", "DE.txt"))
    assert [place[1:6] for place in dump] == [('"Öd', 48.5, 12.5, 40, ("Oed", "Ed", "Öde"))]


@pytest.mark.parametrize("written", ["1 200", "1\xa0200", "1\u202f200", "1'200", "1.200", "1200.0"])
def test_a_population_is_read_however_it_is_grouped(saved, written):
    (own,) = read_places(saved(f"name;lat;lon;population\nK-12;50,5;9,5;{written}\n"))
    assert own[0].population == 1_200


@pytest.mark.parametrize(
    ("text", "message"), [("name,lat,lon\n", "no rows"), ("name,lat,lon,population\n,50,9,1200\n", "holds the names")]
)
def test_a_list_of_places_without_names_is_refused(saved, text, message):
    with pytest.raises(InputError, match=message):
        list(read_places(saved(text)))


def test_a_list_of_names(saved):
    assert read_names(saved("# common words\r\nNice\r\n\r\n Réunion \r\nNice".encode("utf-16"))) == ["Nice", "Réunion"]
