"""`--mentions` on the command line, with real workers."""

import pytest
from click.testing import CliRunner

from geostore.cli import geocode


def test_geocode_writes_the_mentions_of_its_own_rows_given_ones_too(run_geostore, client, name, write_csv, read_csv):
    rows = write_csv("rows.csv", "id,text,lat,lon", "b,Rain in Lisbon,38.7,-9.1", "bad,,,", "a,=Snow in Oslo,,")
    train = write_csv("train.csv", "id,text,lat,lon", "a,Sun in Nairobi,-1.3,36.8")
    options = ["--train", train, "-c", name, "-o", rows.with_name("out.csv"), "--mentions", "-"]
    done = run_geostore("geocode", rows, *options, check=False)
    assert [(row["id"], row["name"]) for row in read_csv(done.stdout)] == [("b", "Lisbon"), ("a", "Oslo")], done.stderr
    assert [mention["name"] for mention in client.mentions(name)] == ["Lisbon", "Oslo", "Nairobi"]


def test_watch_returns_once_the_mentions_are_stored(run_geostore, client, name):
    client.connection.execute(f"""
        CREATE TABLE {name} (id int PRIMARY KEY, body text); INSERT INTO {name} VALUES (1, 'Rain in Lisbon')""")
    run_geostore("watch", name, "--id", "id", "--text", "body", "--mentions")
    assert [mention["name"] for mention in client.mentions(name)] == ["Lisbon"]
    client.connection.execute(f"SELECT geostore.unwatch('{name}'); DROP TABLE {name}")
    assert list(client.mentions(name)) == []


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        (["-o", "out.csv", "--mentions", "./out.csv"], "same place"),
        (["--mentions", "-"], "same place"),
        (["--mentions", "rows.csv"], "never overwritten"),
        (["--mentions", "places.txt"], "extension"),
        (["--mentions", "places.csv", "--no-wait"], "add --mentions"),
    ],
)
def test_a_bad_place_for_mentions_is_refused_before_any_work(write_csv, monkeypatch, options, refusal):
    monkeypatch.chdir(write_csv("rows.csv", "text", "Rain in Lisbon").parent)
    done = CliRunner().invoke(geocode.command, ["rows.csv", *options])
    assert done.exit_code and refusal in done.output + str(done.exception)
