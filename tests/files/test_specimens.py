"""Reading what collections export."""

import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from geostore.cli._summaries import report_rejections
from geostore.jobs.loading.report import Load

CASES = Path(__file__).with_name("cases")
DWC = "http://rs.tdwg.org/dwc/terms/"


def near(*points, abs=2e-4):
    return [point and pytest.approx(point, abs=abs) for point in points]


@pytest.fixture
def archive(tmp_path):
    def pack(meta, **files):
        with zipfile.ZipFile(tmp_path / "archive.zip", "w") as packed:
            packed.writestr("export/meta.xml", f'<archive xmlns="http://rs.tdwg.org/dwc/text/">{meta}</archive>')
            for name, content in files.items():
                packed.writestr(f"export/{name}.txt", content)
        return tmp_path / "archive.zip"

    return pack


def test_an_archive_is_unquoted_where_its_meta_xml_says_so(read):
    result = read(CASES / "dwca.zip")
    assert result.ids == list("12345") and result.texts[0] == '"Old mill, Lisbon' and result.points[3] == (41.55, -8.42)


def test_the_same_table_without_its_meta_xml_loses_no_row(read, saved):
    table = saved(zipfile.Path(CASES / "dwca.zip", "occurrence.txt").read_bytes(), "occurrence.txt")
    assert read(table).points == read(CASES / "dwca.zip").points


def test_columns_defaults_encoding_and_several_files_come_from_meta_xml(read, archive):
    meta = f"""<core rowType="{DWC}Occurrence" encoding="ISO-8859-1" fieldsTerminatedBy="|" fieldsEnclosedBy="'">
        <files><location>a.txt</location><location>b.txt</location></files><id index="0"/>
        <field index="1" term="{DWC}locality"/><field term="{DWC}countryCode" default="PT"/></core>"""
    result = read(archive(meta, a="1|'Évora|sul'\n".encode("latin-1"), b="2|Faro\n3|Beja|x\n"))
    assert result.columns == ["id", "locality", "countryCode"]
    assert result.values[:2] == [["1", "Évora|sul", "PT"], ["2", "Faro", "PT"]] and "3 cells" in result.problems[2]


def test_occurrences_lie_at_their_events(read):
    result = read(CASES / "event.zip")
    assert result.ids == ["o1", "o2", "o3"] and result.points == [(38.72, -9.14), (38.72, -9.14), (41.15, -8.61)]
    assert read(CASES / "event.zip", layer="event").ids == ["e1", "e2"]


def test_events_inherit_and_nothing_vanishes_unsaid(read, archive):
    meta = f"""<core rowType="{DWC}Event"><files><location>e.txt</location></files><id index="0"/></core>
        <extension rowType="{DWC}Occurrence"><files><location>o.txt</location></files><coreid index="0"/></extension>"""
    events = "id,parentEventID,locality,decimalLatitude,decimalLongitude\nsite,,Lisbon,38.72,-9.14\nvisit,site,,,\n"
    result = read(archive(meta, e=events, o="id,occurrenceID\nvisit,o1\ngone,o2\n"))
    assert (result.texts[0], result.points[0]) == ("Lisbon", (38.72, -9.14))
    assert "'gone' is not in e.txt" in result.problems[3] and "no occurrence" in result.choice


@pytest.mark.parametrize(
    ("meta", "cause"),
    [
        ("<core>", "cannot be read"),
        ("<core><files><location>../../x.txt</location></files></core>", "not in the archive"),
        ('<core><files><location>a.txt</location></files><field index="5" term="x"/></core>', "fewer than"),
    ],
)
def test_a_broken_meta_xml_is_named(meta, cause, refusal, archive):
    assert cause in refusal(archive(meta, a="1,Faro\n"))


def test_datums_uncertainties_and_verbatim_positions(read):
    result = read(CASES / "datums.csv")
    assert result.points == near((38.72, -9.14), (41.1488, -8.6114), None, (41.55, -8.42), (41.2, -8.0))
    assert [row.uncertainty_km for row in result.rows] == [0.03, None, 10, 10, None]


@pytest.mark.parametrize("datum", ["NAD27", "NAD 1927", "epsg:4267", "North American Datum 1927", "NAD27 CONUS"])
def test_a_datum_as_people_write_it(datum, read, saved):
    table = f"locality,lat,lon,geodeticDatum\nx,38,-122,{datum}\ny,38,-122,not recorded\nz,38,-122,Foo 12\n"
    result = read(saved(table))
    assert result.points == near((37.9999, -122.001), (38, -122), (38, -122)) and "WGS 84: Foo 12" in result.choice


@pytest.mark.parametrize("cells", ["38.5;-9.5;1,500", "38,5;-9,5;1.500", "38,5;-9,5;1\u00a0500", "38.5;-9.5;1500.000"])
def test_an_uncertainty_in_thousands_of_metres(cells, read, saved):
    [row] = read(saved(f"locality;lat;lon;coordinateUncertaintyInMeters\nx;{cells}\n")).rows
    assert row.uncertainty_km == 1.5


def test_verbatim_positions_that_have_lost_their_sign_are_not_used(read, saved):
    table = "locality,verbatimLatitude,verbatimLongitude,decimalLatitude,decimalLongitude\n"
    assert read(saved(table + "x,38.5,100.5,38.5,-100.5\ny,39.5,101.5,,\n")).points == [(38.5, -100.5), None]


@pytest.mark.parametrize("options", [{}, {"crs": "EPSG:32613"}])
def test_each_row_has_its_own_utm_zone(options, read):
    assert read(CASES / "utm_zones.csv", **options).points[::2] == near(
        (40.011, -105.281), (40.756, -111.888), abs=1e-3
    )


def test_a_bare_zone_is_in_the_hemisphere_with_towns_or_is_asked_about(read, saved, refusal):
    header = "locality,zone,easting,northing\n"
    assert read(saved(header + "x,56,334000,6252000\n")).points == near((-33.859, 151.206), abs=0.002)
    assert "north or south" in refusal(saved(header + "x,8,500000,2000000\n"))
    assert "no UTM zone" in read(saved(header + "x,13T,476000,4429000\n" * 2 + "y,99,476000,4429000\n")).problems[4]


@pytest.mark.parametrize("cells", ["9999.99,9999.99", "99.99,999.99", "888.88,888.88"])
def test_placeholders_mean_no_position_and_are_said_once(cells, read, saved):
    result = read(saved("locality,decimalLatitude,decimalLongitude\n" + f"Faro,{cells}\n" * 72 + "Beja,38,-7.9\n"))
    assert result.points == [None] * 72 + [(38, -7.9)] and not result.problems
    assert f"{cells.split(',')[0]} in decimalLatitude means no position" in result.choice


def test_curved_geometries_give_a_point_inside(read, saved):
    assert read(CASES / "curve.gpkg.gz").points == near((38.72, -9.14), (41.16, -8.53), abs=0.03)
    table = "text;wkt\na;CURVEPOLYGON(CIRCULARSTRING(1 2, 3 2, 1 2))\nb;POINT (5 6)\nc;CIRCULARSTRING(1 2)\n"
    assert read(saved(table)).points[:2] == near((2, 2), (6, 5), abs=0.05)


def test_degrees_kept_as_hours(read):
    assert read(CASES / "dms.xlsx").points[0] == (52.52, 13.4)


def test_a_workbook_keeps_the_zeros_that_it_shows(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "zip.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(2, 1, ["text", "zip", "zip4", "count"])
        sheet.write_row(3, 1, ["Amherst", 0, 0, 7])
        sheet.write(3, 2, 1002, book.add_format({"num_format": "00000"}))
        sheet.write(3, 3, 10021234, book.add_format({"num_format": "00000\\-0000"}))
    assert read(tmp_path / "zip.xlsx").values == [["Amherst", "01002", "01002-1234", 7]]


def test_so_does_an_open_document(read, tmp_path):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="1067"><text:p>01067</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>" for row in (word("text") + word("zip"), word("x") + number)
    )
    with zipfile.ZipFile(tmp_path / "zip.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("styles.xml", '<number min-integer-digits="5"/>')
        book.writestr("content.xml", f'<office:document-content {spaces}><table:table table:name="a">{rows}</table:table></office:document-content>')  # fmt: skip  # noqa: E501
    assert read(tmp_path / "zip.ods").values == [["x", "01067"]]


def test_only_what_says_where_is_read(read, saved):
    header = "catalogNumber,scientificName,recordedBy,habitat,occurrenceRemarks,locality,stateProvince\n"
    rows = [
        f"{n},{name},J. London,Pine forest by a stream,Like those from Texas and beyond,Ely,Nevada\n"
        for n, name in enumerate(["Aus texana", "Bus virginica"])
    ]
    result = read(saved(header + "".join(rows)))
    assert result.titles == ["", ""] and result.texts == ["Ely, Nevada"] * 2
    sightings = read(saved("id,common_name,description,place_guess\n1,Canada Goose,On the pond by the old mill,Ely\n"))
    assert (sightings.titles, sightings.texts) == ([""], ["On the pond by the old mill\nEly"])


def test_area_columns_confine_a_row_unless_they_are_something_else(read, saved):
    def within(table, **options):
        return [row.within for row in read(saved(table), **options).rows]

    table = "text,Country,State\nx,NA,\n,US,ND\nz,,\n"
    assert within(table) == ["country=NA", "country=US|state=ND", None]
    assert within(table, within_column="State") == within(table) and not read(saved(table)).problems
    assert within(table, within_column="none") == [None] * 3
    assert within("text,state,region\nx,open,West\n") == [None]


def test_repeated_rejections_are_counted(capsys):
    load = Load("birds")
    for line in range(2, 74):
        load.reject(line, "informationWithheld marks it as withheld")
        load.reject(line + 100, f"latitude {line + 90} is not between -90 and 90")
    report_rejections(load)
    said = capsys.readouterr().err
    assert len(said.splitlines()) == 6 and "71 more rows were rejected likewise, on lines 3, 4" in said
