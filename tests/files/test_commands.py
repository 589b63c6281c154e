"""Files through the real commands, store and workers."""

import csv
import io
import json
import subprocess
import uuid

import geopandas
import pytest
import shapely

REPORTS = (
    "id;Titel;Beschreibung;Breite;Länge\n"
    "001;Mühle;Die alte <b>Mühle</b> von Bonn;50,7374;7,0982\n"
    "002;=Brücke;Hochwasser in Hamburg, Deutschland;;\n"
    "003;Fehler;Zu weit im Norden;91;7\n"
)


def table_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture(scope="module")
def reports(run_geostore, tmp_path_factory):
    path = tmp_path_factory.mktemp("reports") / "reports.csv"
    path.write_text(REPORTS, encoding="utf-8")
    name = uuid.uuid4().hex
    assert run_geostore("geocode", path, "-c", name, check=False).returncode == 3
    return name


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl", "geojson", "gpkg", "kml", "parquet"])
def test_an_export_has_the_inputs_cells_and_teaches_nothing_new(extension, reports, run_geostore, tmp_path, read):
    path = tmp_path / f"out.{extension}"
    run_geostore("export", "-c", reports, "-o", path)
    result = read(path)
    header, *rows = (line.split(";") for line in REPORTS.splitlines())
    assert result.columns == header and [[cell or "" for cell in row] for row in result.values] == rows
    assert result.points == [(50.7374, 7.0982), None, None]


@pytest.mark.parametrize("extension", ["geojson", "gpkg", "kml"])
def test_ogrinfo_reads_an_export(extension, reports, run_geostore, system_program, tmp_path):
    path = tmp_path / f"out.{extension}"
    run_geostore("export", "-c", reports, "-o", path)
    done = subprocess.run([system_program("ogrinfo"), "-so", "-al", path], capture_output=True, text=True, check=True)
    for line in ("Feature Count: 3", 'ID["EPSG",4326]', "id: String", "geo_lat: Real", "geo_radius_km: Real"):
        assert line in done.stdout
    assert not done.stderr


def test_points_moved_in_a_gis_become_corrections_round_after_round(saved, run_geostore, tmp_path):
    name = uuid.uuid4().hex
    source = saved("id,text,lat,lon\n1,Flood in Hamburg,,\n2,Mill in Bonn,50.7,7.1\n3,Fire in Lisbon,,\n")
    run_geostore("geocode", source, "-c", name)
    for index in range(2):
        path = tmp_path / f"round{index}.gpkg"
        run_geostore("export", "-c", name, "-o", path)
        layer = geopandas.read_file(path)
        layer.loc[index, "geometry"] = shapely.Point(10.25, 53.5 + index)
        layer.to_file(path)
        assert "has 2 examples" in run_geostore("add", path, "-c", name).stderr
    rows = table_of(run_geostore("export", "-c", name).stdout)
    assert [row["geo_source"] for row in rows] == ["given", "given", "predicted"]
    assert [row["geo_lat"] for row in rows[:2]] == ["53.5", "54.5"]


@pytest.mark.parametrize("extension", ["kml", "xlsx"])
def test_a_layers_own_export_adds_nothing(extension, run_geostore, tmp_path):
    name, layer, output = uuid.uuid4().hex, tmp_path / "sites.gpkg", tmp_path / f"out.{extension}"
    geopandas.GeoDataFrame({"name": ["Mill"]}, geometry=[shapely.Point(500_123, 5_538_630)], crs=25832).to_file(layer)
    run_geostore("add", layer, "-c", name)
    run_geostore("export", "-c", name, "-o", output)
    assert "0 added, 0 changed, 1 unchanged" in run_geostore("add", output, "-c", name).stderr


def test_anchor_texts_are_stored(saved, run_geostore):
    pages = {"Mill": "A mill {{coord|50.5|7.25|display=title}}", "Flour": "Made at [[Mill|the weir]]"}
    xml = "".join(f"<page><title>{t}</title><revision><text>{w}</text></revision></page>" for t, w in pages.items())
    name = uuid.uuid4().hex
    run_geostore("add", saved(f"<mediawiki>{xml}</mediawiki>", "wiki.xml"), "-c", name)
    (row,) = table_of(
        run_geostore("sql", f"SELECT attributes FROM geostore.results WHERE collection = '{name}'").stdout
    )
    assert json.loads(row["attributes"]) == {"anchors": "the weir", "anchor_contexts": "Made at"}
