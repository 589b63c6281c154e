"""The manual's `sh` and `python` examples, as a reader would try them. SQL and HTTP have tests of their own."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def follow(client, name, tmp_path):
    """Runs a page's examples in one language, on a collection of the test's own, and gives what they print."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def run(page, language="sh"):
        blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)
        script = re.sub(r"""(?<=-c )notes\b|(?<=['"])notes(?=['"])""", name, "".join(blocks))
        program = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
        done = subprocess.run(
            [*program, script], cwd=tmp_path, env=os.environ | {"PATH": PATH}, capture_output=True, text=True
        )
        assert blocks and done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_tutorial_and_the_pages_that_build_on_it(follow, read_csv, tmp_path):
    assert "id,title,radius_km" in follow("tutorial.md")
    assert {"given", "predicted"} <= {row["geo_source"] for row in read_csv((tmp_path / "located.csv").read_text())}
    assert "Ignored: Bath, Reading" in follow("commands.md")
    assert "not locatable" in follow("corrections.md")
    assert "active" in follow("retraining.md")
    assert "thesis" in follow("evaluation.md")
    assert "median_km" in follow("evaluation.md", "python")
    follow("files.md")
    follow("map.md")
    assert "svm" in follow("methods.md")
    assert {"notes.gpkg", "europe.geojson", "report.html", "cranes.html"} <= {path.name for path in tmp_path.iterdir()}


def test_the_page_on_look_up(follow, client):
    assert "Lamar County" in follow("packs.md")
    assert follow("packs.md", "python").count("Springfield") == 3
    [query] = re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "packs.md").read_text("utf-8"), re.DOTALL)
    assert [country for _, country, _ in client.connection.execute(query)] == ["PE", "US"]


def test_the_page_on_specimens(follow, read_csv, tmp_path):
    follow("specimens.md")
    rows = {row["occurrenceID"]: row for row in read_csv((tmp_path / "publish.csv").read_text("utf-8-sig"))}
    assert all(row["decimalLatitude"] and row["geodeticDatum"] for row in rows.values())
    assert rows["M-1"]["geodeticDatum"] == "NAD27" and rows["M-8"]["georeferencedBy"] == "Collection manager"
    assert rows["M-6"]["geo_country"] == "GB"


def test_from_a_folder_of_articles_to_counts_by_region(follow, client, read_csv, tmp_path):
    printed = follow("stored-mentions.md").splitlines()
    assert "US,Texas,2" in printed and any(line.startswith("Marlbeck Quay,2,") for line in printed)
    assert {"Paris", "Lisbon"} <= {row["name"] for row in read_csv((tmp_path / "places.csv").read_text("utf-8"))}
    assert '"kind":"own"' in (tmp_path / "places.geojson").read_text("utf-8")
    assert "Paris Texas" in follow("stored-mentions.md", "python")
    client.remove_collection("articles")


def test_the_python_page(follow):
    framed, located, explained, nearby, estimated = follow("python.md", "python").splitlines()
    assert framed == "{'first': 'predicted', 'second': 'unlocated'} EPSG:4326" and int(nearby) > 0
    assert [round(float(degrees)) for degrees in located.split()[:2]] == [46, 8]
    assert explained.startswith("US") and "Monterey" in explained
    assert estimated == "[46.  8.] ['CH']"
