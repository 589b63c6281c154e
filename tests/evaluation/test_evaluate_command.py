import csv
import json

import numpy as np
import pytest
from click.testing import CliRunner
from lxml import html

from benchmarks import corpora, villages
from geostore import Client
from geostore.cli import main
from geostore.client.evaluating import evaluate
from geostore.files.options import ReadOptions

HOSTILE = '<script>alert("x")</script>'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    examples = [row | {"author": f"a{n % 7}"} for n, row in enumerate(villages.notes(300, 30, "e", placed=True))]
    tests = villages.notes(60, 30, "t", placed=True)
    tests[0] |= {"id": HOSTILE, "text": f"{HOSTILE} {tests[0]['text']}", "lat": -80.0}
    tests[1]["text"], tests[2]["text"] = "qqqj xzzt", examples[2]["text"]
    villages.write(folder / "examples.jsonl", examples)
    villages.write(folder / "tests.jsonl", tests)
    villages.write(folder / "queries.jsonl", [{"id": row["id"], "text": row["text"]} for row in tests])
    return folder


@pytest.fixture
def run(folder, monkeypatch):
    monkeypatch.chdir(folder)

    def invoke(line, status=0):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="module")
def client(servers, folder):
    with Client() as client:
        client.add(folder / "examples.jsonl", collection="evaluated")
        client.train("evaluated", method="svm")
        yield client
        client.remove_collection("evaluated")


def rows_of(path):
    with path.open(newline="", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines))


@pytest.mark.parametrize("preset", ["htm-characters", "kdtree-logistic"])
def test_the_workers_answers_score_the_same_as_the_evaluations_own(run, client, folder, preset):
    run(f"geocode queries.jsonl --train examples.jsonl -c {preset} --preset {preset} -o out.csv")
    client.remove_collection(preset)
    found = run(f"evaluate --train examples.jsonl --test tests.jsonl --preset {preset} --predictions out.csv --json")
    tests = [json.loads(line) for line in (folder / "tests.jsonl").read_text().splitlines()]
    truth = corpora.Corpus([], [], *np.array([(row["lat"], row["lon"]) for row in tests]).T)
    answers = [[float(row[name] or "nan") for name in ("geo_lat", "geo_lon")] for row in rows_of(folder / "out.csv")]
    error_km = corpora.errors_km(truth, *np.array(answers).T)
    for figures in json.loads(found.stdout)["methods"]:
        assert (figures["median_km"], figures["mean_km"]) == (np.median(error_km).round(2), error_km.mean().round(1))
        assert (figures["documents"], figures["unanswered"]) == (60, 1)
    assert figures["difference"]["mean_interval_km"] == [0, 0]


def test_evaluating_changes_nothing_and_names_duplicates(run, client):
    def stored():
        return client.models.versions("evaluated"), list(client.results("evaluated"))

    before = stored()
    figures = json.loads(run("evaluate -c evaluated --test tests.jsonl --set beam=1,2 --json").stdout)
    assert [method["name"] for method in figures["methods"]] == ["svm beam=1", "svm beam=2"]
    assert (figures["examples"], figures["duplicates_of_examples"]) == (300, ["t2"])
    assert stored() == before


@pytest.mark.parametrize("source", ["-c evaluated", "--train examples.jsonl"])
def test_cross_validation_by_group_saves_its_split_and_errors(run, client, folder, source):
    result = run(f"evaluate {source} --method svm --folds 3 --group Author --save-split s.csv --save-errors e.csv")
    folds_of_authors = {(int(row["id"][1:]) % 7, row["split"]) for row in rows_of(folder / "s.csv")}
    assert (len(folds_of_authors), len({fold for _, fold in folds_of_authors})) == (7, 3)
    errors = [float(row["error_km"]) for row in rows_of(folder / "e.csv")]
    assert len(errors) == 300
    assert f"{np.median(errors):.2f} (" in result.stdout


def test_the_report_is_one_page_where_text_stays_text(run, folder):
    run("evaluate --train examples.jsonl --test tests.jsonl --method ranked --preset htm-tokens --report r.html")
    page = html.parse(folder / "r.html")
    assert not page.xpath("//script | //link | //img | //*[@src]")
    assert [len(page.getroot().find_class(kind)) for kind in ("chart", "map")] == [4, 6]
    misses = [[cell.text_content() for cell in row] for row in page.xpath("//*[contains(@class, 'words')]//tr[td]")]
    assert misses[0][4] == "unlocated"
    worst = next(miss for miss in misses if miss[4] != "unlocated")
    assert HOSTILE in worst[0]
    assert villages.village(0)[0] in worst[5]


def test_answers_without_ids_match_by_row_and_null_island_is_an_answer(run, folder):
    (folder / "two.csv").write_text("text,lat,lon\nold mill,0,1\nno position,,\nnew road,5,5\n")
    (folder / "theirs.csv").write_text("Latitude,Longitude,radius_km\n0,0,200\n1,1,1\n,,\n")
    (figures,) = json.loads(run("evaluate --test two.csv --predictions theirs.csv --json").stdout)["methods"]
    assert (figures["mean_km"], figures["unanswered"], figures["radius_coverage"]) == (5055.7, 1, 1)


@pytest.mark.parametrize("stored", [False, True])
def test_anchor_texts_come_from_a_file_or_a_collection(run, client, folder, stored):
    rows = villages.notes(120, 6, "e", placed=True)
    blank = [row | {"text": f"Page {row['id']}", "anchors": row["text"]} for row in rows]
    source = f"--train {villages.write(folder / 'linked.jsonl', blank).name} --text text"
    if stored:
        client.add(folder / "linked.jsonl", collection="linked", options=ReadOptions(text=("text",)))
        source = "-c linked"
    found = run(f"evaluate {source} --method svm --test-share 0.3 --experiment plain --experiment anchors --json")
    if stored:
        client.remove_collection("linked")
    plain, anchors = json.loads(found.stdout)["methods"]
    assert anchors["mean_km"] < 3 < 10 < plain["mean_km"]


def test_with_no_examples_the_gazetteer_answers(client):
    client.enqueue("unplaced", "1", "Nothing to learn from")
    tests = [{"text": "A flood in Lisbon, Portugal", "lat": 38.72, "lon": -9.14}]
    assert evaluate(client, "unplaced", test=tests).figures["methods"][0]["median_km"] < 10
    client.remove_collection("unplaced")


def test_rejected_rows_are_named_and_give_their_own_status(run, folder):
    (folder / "bad.csv").write_text("id,text,lat,lon\na,old mill,1,1\nb,new road,91,5\nc,ferry,2,2\nd,quarry,3,3\n")
    assert "line 3: rejected" in run("evaluate --train examples.jsonl --test bad.csv --preset flat-kl", 3).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--test queries.jsonl", "no rows with a text and a position"),
        ("--test tests.jsonl --folds 3", "Choose one way"),
        ("--test-share 1.5", "between 0 and 1"),
        ("--folds 1", "2 folds or more"),
        ("--group writer", "column 'writer'"),
        ("--set beam=0,1", "beam must be above 0"),
        ("--preset thesis --set grid=htm", "mesh's levels"),
        ("--experiment anchors", "Wikipedia dump"),
        ("--experiment shouting", "no experiment"),
        ("--predictions tests.jsonl", "none of the test documents' ids"),
        ("--predictions queries.jsonl", "geo_lat and geo_lon"),
        ("--save-errors examples.jsonl", "never overwritten"),
        ("--report missing/r.html", "there is no folder"),
    ],
)
def test_mistakes_get_one_line(run, options, message):
    assert message in run(f"evaluate --train examples.jsonl {options}", 1).stderr.splitlines()[-1]


def test_stats_count_words_and_cells_and_map_a_term(run, client, folder):
    name, lat, lon = villages.village(3)
    figures = json.loads(run(f"stats -c evaluated --term {name.upper()} --set levels=1,4096 --json").stdout)
    assert (figures["examples"], figures["words"], figures["vocabulary"]) == (300, 300 * 19, 4 + 30 + 3 + 11 + 300)
    for level in figures["levels"]:
        assert level["occupied_cells"] * level["examples_per_cell"]["mean"] == pytest.approx(300, rel=0.02)
    assert figures["term"]["examples"] == 10
    assert figures["term"]["cells"][0]["lat"] == pytest.approx(lat, abs=0.02)
    assert "@" in run(f"stats -c evaluated --term {name} --report stats.html").stdout
    assert html.parse(folder / "stats.html").getroot().find_class("marked")[0].get("d")
    assert "uses 0" in run("stats -c evaluated --term unheard").stdout
