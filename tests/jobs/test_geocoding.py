"""The commands, end to end through the embedded workers."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from benchmarks import villages
from geostore import GeostoreError
from geostore.client.servers.turns import Turn
from geostore.files.options import ReadOptions
from geostore.store import collections

EXAMPLE = Path(__file__).parents[2] / "examples" / "field-notes.csv"


def is_near(row, lat, lon, degrees=0.2, prefix=""):
    return abs(float(row[prefix + "lat"]) - lat) < degrees and abs(float(row[prefix + "lon"]) - lon) < degrees


def test_the_example_comes_back_whole_and_in_order(run_geostore, read_csv, name):
    done = run_geostore("geocode", EXAMPLE, "-c", name)
    own, rows = read_csv(EXAMPLE.read_text(encoding="utf-8")), read_csv(done.stdout)
    assert [{column: row[column] for column in own[0]} for row in rows] == own
    assert [row["geo_source"] for row in rows] == ["given"] * 16 + ["predicted"] * 9 + ["unlocated"]
    by_id = {row["id"]: row for row in rows}
    assert is_near(by_id["104"], 30.27, -97.74, prefix="geo_")
    assert (by_id["104"]["geo_country"], by_id["104"]["geo_region"]) == ("US", "Texas")
    assert by_id["110"]["geo_note"]
    assert f"Collection '{name}' has 16 examples" in done.stderr


@pytest.mark.parametrize("method", [[], ["--method", "svm"], ["--preset", "thesis"]])
def test_geocode_learns_from_train_and_does_nothing_twice(run_geostore, read_csv, name, examples, queries, method):
    first = run_geostore("geocode", queries, "--train", examples, "-c", name, *method)
    rows = read_csv(first.stdout)
    assert len(rows) == 30
    assert all(is_near(row, *villages.village(number)[1:], prefix="geo_") for number, row in enumerate(rows))
    second = run_geostore("geocode", queries, "--train", examples, "-c", name)
    assert second.stdout == first.stdout
    assert "Trained" in first.stderr
    assert "Trained" not in second.stderr


@pytest.mark.parametrize("method", ["ranked", "svm"])
@pytest.mark.parametrize("count", [1, 5])
def test_examples_on_one_point_still_train(client, name, write_csv, method, count):
    rows = [f"{number},The mill at Zorquilton {number},10.5,20.5" for number in range(count)]
    client.geocode(
        write_csv("a.csv", "id,text,lat,lon", *rows, "q,Back at Zorquilton,,"), collection=name, method=method
    )
    assert is_near(*client.results(name, ["q"]), 10.5, 20.5)


def test_its_own_output_teaches_it_nothing_unless_a_point_was_moved(client, name, examples, queries, tmp_path):
    out = tmp_path / "out.jsonl"
    client.write(client.geocode(queries, train=[examples], collection=name), out)
    again = client.geocode(out, collection=name)
    assert (again.trained, again.examples, again.loads[0].unchanged) == (None, 300, 30)
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    rows[3] |= {"geo_lat": 12.5, "geo_lon": 34.5}
    for corrected in (1, 0):
        done = client.geocode(villages.write(out, rows), collection=name)
        assert (done.loads[0].corrected, done.examples) == (corrected, 301)
    assert [(row["source"], row["lat"]) for row in client.results(name, ["q3"])] == [("given", 12.5)]


def test_rejected_rows_have_their_own_exit_status(run_geostore, read_csv, write_csv, name):
    path = write_csv(
        "a.csv", "id,text,lat,lon", "1,Rain in Lisbon,,", "2,Snow in Oslo,91,10", "3,Sun in Rome,41.9,12.5"
    )
    done = run_geostore("geocode", path, "-c", name, check=False)
    assert done.returncode == 3
    assert "line 3: rejected" in done.stderr
    assert [row["geo_source"] for row in read_csv(done.stdout)] == ["predicted", "rejected", "given"]


def test_dry_run_stores_nothing(run_geostore, client, name):
    assert "16 examples, 10 to locate" in run_geostore("add", EXAMPLE, "-c", name, "--dry-run").stderr
    assert name not in [collection["name"] for collection in client.status()["collections"]]


def test_within_and_max_radius_hold_for_one_run_only(run_geostore, read_csv, write_csv, name):
    path = write_csv(
        "a.csv", "id,text,state", "1,A weekend in Paris,", "2,A weekend in Paris,Texas", "3,Somewhere in Brazil,"
    )

    def sides(*options):
        """Which side of Greenwich each answer is on."""
        rows = read_csv(run_geostore("geocode", path, "--text", "text", "-c", name, *options).stdout)
        return [row["geo_lon"] and ("west" if float(row["geo_lon"]) < 0 else "east") for row in rows]

    assert sides() == ["east", "west", "west"]
    assert sides("--within-column", "none") == ["east", "east", "west"]
    assert sides("--within", "US")[:2] == ["west", "west"]
    assert sides("--max-radius", "0.001") == ["", "", ""]
    assert sides("--within-column", "state") == ["east", "west", "west"]


def test_two_commands_at_once_keep_their_own_options(run_geostore, read_csv, write_csv, name):
    path = write_csv("a.csv", "id,text", *(f'{number},"Rodeo {number} in Paris, Texas"' for number in range(300)))

    def sides(options):
        rows = read_csv(run_geostore("geocode", path, "-c", name, *options).stdout)
        return {row["geo_lon"] and ("west" if float(row["geo_lon"]) < -90 else "east") for row in rows}

    with ThreadPoolExecutor() as pool:
        confined, plain, strict = pool.map(sides, [["--within", "FR"], [], ["--max-radius", "0.001"]])
    assert ("west" in confined, plain, strict) == (False, {"west"}, {""})


def test_a_terminated_export_leaves_nothing_behind(client, name, tmp_path):
    client.add(villages.notes(20_000, 50, "note", placed=True), collection=name)
    export = subprocess.Popen([sys.executable, "-m", "geostore", "export", "-c", name, "-o", tmp_path / "out.xlsx"])
    client.session.wait_until(lambda _: any(tmp_path.iterdir()) or export.poll() is not None)
    export.terminate()
    assert export.wait(30) == 1 and not any(tmp_path.iterdir())
    client.remove_collection(name)


def test_a_turn_keeps_no_dead_rows_from_being_cleared(client, name):
    client.enqueue(name, "1", "A rodeo in Austin, Texas")
    holders = """
        SELECT backend_xmin FROM pg_stat_activity JOIN pg_locks USING (pid)
        WHERE locktype = 'advisory' AND objid = %s AND state = 'idle in transaction' AND datname = current_database()"""
    with Turn(client.session) as turn:
        turn.take(found := collections.named(client.connection, name))
        assert client.connection.execute(holders, [found.id]).fetchall() == [(None,)]


def test_a_later_call_does_not_change_what_an_earlier_one_writes(client, write_csv, name, tmp_path):
    path, out = write_csv("a.csv", "id,text,state", '1,"A rodeo in Austin, Texas",Texas'), tmp_path / "out.csv"
    plain, strict = (client.geocode(path, collection=name, max_radius_km=km) for km in (None, 0.001))
    assert [client.write(done, out) for done in (plain, strict)] == [{"predicted": 1}, {"unlocated": 1}]
    client.geocode(path, collection=name, options=ReadOptions(text=("state",)))
    with pytest.raises(GeostoreError, match="read with other columns"):
        client.write(plain, out)


def test_county_and_confidence_are_the_same_through_every_door(client, write_csv, read_csv, name, tmp_path):
    text = "A rodeo in Austin, Texas"
    client.write(client.geocode(write_csv("a.csv", "id,text", f'1,"{text}"'), collection=name), tmp_path / "out.csv")
    [row], [stored] = read_csv((tmp_path / "out.csv").read_text()), client.results(name)
    answer = client.locate(text, name)
    assert row["geo_county"] == stored["county"] == answer["county"] and "Travis" in row["geo_county"]
    assert 0.5 < stored["confidence"] == answer["confidence"] == pytest.approx(float(row["geo_confidence"]), abs=1e-3)


def test_a_watch_finds_its_area_columns_and_keeps_its_limits(run_geostore, client, name):
    client.connection.execute(f"""
        CREATE TABLE {name} (id int PRIMARY KEY, body text, country text, state text, geom geometry);
        INSERT INTO {name} VALUES (1, 'Perth', 'GB', 'open'), (2, 'Perth', 'AU', 'closed')""")
    done = run_geostore("watch", name, "--id", "id", "--text", "body", "--fill", "geom", "--within", "-20,30,40,70")
    assert "areas: country\n" in done.stderr
    filled = client.connection.execute(f"SELECT round(ST_Y(geom)) FROM {name} ORDER BY id").fetchall()
    assert filled == [(56,), (None,)]
    run_geostore("unwatch", name)


def test_own_places_and_ignored_names_count_at_once(run_geostore, client, write_csv, name):
    path = write_csv("notes.csv", "id,text", "1,Pottery from the trench at Zorquil", "2,A letter to Adelaide")
    client.geocode(path, collection=name)
    assert [row["source"] for row in client.results(name)] == ["unlocated", "predicted"]
    sites = write_csv("sites.csv", "name,lat,lon", "Zorquil,35.5,38.5")
    for _ in range(2):
        run_geostore("places", "add", sites, "-c", name)
    run_geostore("places", "ignore", "Adelaide", "-c", name)
    assert client.places.describe(name) == {"files": [{"source": str(sites), "names": 1}], "ignored": ["Adelaide"]}
    assert is_near(client.locate("Pottery from Zorquil", name), 35.5, 38.5)
    client.geocode(path, collection=name)
    assert [row["source"] for row in client.results(name)] == ["predicted", "unlocated"]
    assert client.places.remove(name, str(sites)) == 1
    assert client.locate("Pottery from Zorquil", name)["source"] == "unlocated"


def test_locate_explains_itself_with_the_examples_own_ids(run_geostore, trained):
    village, lat, lon = villages.village(4)
    answer = json.loads(run_geostore("locate", f"Floods at {village}", "-c", trained, "--explain", "--json").stdout)
    assert is_near(answer, lat, lon)
    assert int(answer["explanation"]["similar"][0]["id"][1:]) % 30 == 4
    assert village in run_geostore("locate", "-", "-c", trained, "--explain", stdin=f"Floods at {village}").stdout


def test_stored_alternatives_are_those_of_locate(client, name):
    client.enqueue(name, "1", "A weekend in Springfield")
    client.wait(name)
    [stored], answer = client.results(name), client.locate("A weekend in Springfield", name)
    assert answer["alternatives"]
    for row, other in zip(stored["alternatives"], answer["alternatives"], strict=True):
        assert row == pytest.approx(list(other.values()), abs=1e-4)


def test_check_finds_a_lost_minus_sign(run_geostore, read_csv, client, write_csv, name):
    rows = ["a,The opera house in Sydney in Australia,33.86,151.21", "b,The harbour of Oslo in Norway,59.91,10.75"]
    client.add(write_csv("a.csv", "id,text,lat,lon", *rows), collection=name)
    assert [row["id"] for row in read_csv(run_geostore("check", "-c", name).stdout)] == ["a"]


def test_an_output_filled_in_by_hand_corrects_its_rows_and_repeats_none(client, name, write_csv, read_csv, tmp_path):
    rows = '1,"Fire in Lyon, France",45.76,4.83', "2,Storm in Cork,,", "3,Snow in Oslo,,", "4,,,"
    original, output = write_csv("b.csv", "id,text,lat,lon", *rows), tmp_path / "out.csv"
    client.write(client.geocode(original, collection=name), output)
    output.write_text(output.read_text().replace("Cork,,", "Cork,51.8,-8.3").replace("Snow in", "Hail in"))
    [load] = client.add(output, collection=name)
    assert (load.corrected, load.rejected) == (1, 2)
    assert client.geocode(original, collection=name).loads[0].rejected == 1

    def exported():
        client.export(name, tmp_path / "all.csv")
        return [(row["id"], row["geo_source"]) for row in read_csv((tmp_path / "all.csv").read_text())]

    assert exported() == [("1", "given"), ("2", "given"), ("3", "predicted"), ("4", "rejected")]
    client.remove(name, ["3"])
    assert [id for id, _ in exported()] == ["1", "2", "4"]


@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.locate("Paris", within=["US"]),
        lambda client: client.locate("Paris", max_radius_km="far"),
        lambda client: client.export("any", box="-10,35,30,60"),
        lambda client: client.add([{"text": "Oslo"}], options={"text": "text"}),
        lambda client: client.enqueue_many("any", ["Oslo"]),
        lambda client: client.correct("any", "5", None, None),
    ],
)
def test_an_argument_of_the_wrong_type_is_told_the_right_one(idle, call):
    with pytest.raises(GeostoreError, match="^Give "):
        call(idle)
