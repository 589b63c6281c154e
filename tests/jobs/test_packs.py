"""Packs in a store: from a server or a file, to the workers, the look-up and a backup."""

import json

import pytest

from geostore import Client, config
from geostore.embedded.programs import client_folder
from geostore.errors import InputError
from geostore.store.server import backups, schema
from tests.fixtures.packs import other_name, place, postcode, zipped

DUMP = [place(90000002, "Kwarnoog", 53.2, 6.2, population=40_000), place(90000003, "Blauwzandmeer", 52.9, 5.6, "H.LK")]
TEXT = "Flooding in Kwarnoog"


def test_a_pack_is_downloaded_once_and_serves_every_collection_until_it_is_removed(
    idle, mirror, monkeypatch, write_csv, start_worker, new_database, examples, tmp_path
):
    mirror.files["/dump/NL.zip"], mirror.cuts = zipped(DUMP), [100]
    mirror.files["/dump/alternatenames/NL.zip"] = zipped([other_name(90000002, "Quarn Eye")])
    monkeypatch.setenv("GEOSTORE_GEONAMES_URL", mirror.url)
    idle.places.add(write_csv("own.csv", "name,lat,lon", "Hut Seven,46.5,8.1"), "own")
    assert [idle.locate(TEXT, name)["lat"] for name in (None, "own")] == [None, None]

    [load] = idle.gazetteer.add("geonames:nl")
    assert (load.name, load.added) == ("geonames:NL", 3)
    assert not list(config.home().glob("downloads/*/NL.zip"))
    for name in (None, "own"):
        assert idle.locate(TEXT, name)["lat"] == pytest.approx(53.2, abs=0.05)
    assert idle.locate("Marmots at Hut Seven", "own")["lat"] == pytest.approx(46.5, abs=0.05)
    assert [(each["name"], each["geonames_id"]) for each in idle.lookup("quarn eye")] == [("Kwarnoog", 90000002)]
    merged = config.home() / "packs" / schema.store_id(idle.connection)
    [file] = (each for each in merged.iterdir() if each.stat().st_size > 10**6)
    assert not list(config.home().glob(f"models/{merged.name}/places*"))

    written = file.stat().st_mtime_ns
    idle.gazetteer.add("geonames:NL")
    assert file.stat().st_mtime_ns == written
    assert [(pack["places"], pack["other_names"]) for pack in idle.gazetteer.packs()] == [(2, 1)]

    # Another store from its backup, and a worker with a home of its own, get the pack from PostgreSQL alone.
    backups.write(idle.connection, tmp_path / "backup", client_folder())
    with Client(url := new_database()) as restored:
        restored.migrate()
        backups.restore(restored.connection, tmp_path / "backup", client_folder(), replace=False)
        start_worker(url)
        restored.enqueue("new", "1", TEXT)
        restored.wait("new")
        assert next(restored.results("new"))["lat"] == pytest.approx(53.2, abs=0.05)
        restored.session.wait_until(lambda connection: connection.execute("TABLE geostore.lookup_state").fetchone())
        assert restored.connection.execute("SELECT kind FROM geostore.lookup('Blauwzandmeer')").fetchall() == [
            ("lake",)
        ]

        restored.add(examples, collection="trained")
        first = restored.train("trained").id
        assert restored.gazetteer.remove("geonames:NL") == ["geonames:NL"]
        assert restored.locate(TEXT, "trained")["source"]  # the old model answers while the next is trained
        restored.session.wait_until(lambda _: restored.locate(TEXT, "trained")["model_id"] > first)
        assert restored.lookup("Kwarnoog") == []
        assert restored.refresh("new") == 1
        restored.wait("new")
        assert next(restored.results("new"))["source"] == "unlocated"


def test_a_long_list_of_own_places_is_one_file_for_all_processes(idle, write_csv, monkeypatch):
    monkeypatch.setattr("geostore.jobs.gazetteer._MOST_NAMES_A_LAYER", 1)
    idle.places.add(write_csv("own.csv", "name,lat,lon", "Hut Seven,46.5,8.1", "Hut Nine,46,8"), "own")
    assert idle.locate("Marmots at Hut Seven", "own")["lat"] == pytest.approx(46.5, abs=0.05)
    assert list(config.home().glob(f"models/{schema.store_id(idle.connection)}/places-*"))


def test_a_zipped_dump_is_read_as_own_places_too(idle, tmp_path):
    (tmp_path / "NL.zip").write_bytes(zipped(DUMP))
    assert idle.places.add(tmp_path / "NL.zip", "own").added == 2


def test_own_places_outlast_a_spoilt_file_and_their_file_outlasts_an_export(idle, write_csv):
    idle.places.add(write_csv("own.csv", "name,lat,lon", "Hut Seven,46.5,8.1"), "own")
    path = write_csv("own.csv", "name,lat,lon", "Hut Seven,,8.1", ",46.5,8.1")
    with pytest.raises(InputError, match="no row that can be used"):
        idle.places.add(path, "own")
    assert [file["names"] for file in idle.places.describe("own")["files"]] == [1]
    for export in (idle.export, idle.export_mentions):
        with pytest.raises(InputError, match="is an input"):
            export("own", path)


def test_what_cannot_be_added_changes_nothing(idle, mirror, tmp_path):
    mirror.files |= {"/dump/LU.zip": zipped(DUMP), "/dump/BE.zip": zipped(DUMP)[:-30]}
    (tmp_path / "far.txt").write_text(place(1, "Far", 95, 5))
    for what, server, message in (
        ("geonames:LU,BE", mirror.url, "BE.zip is damaged"),
        ("postcodes:NL", mirror.url, "There is no http.*/zip/NL.zip"),
        ("geonames:Holland", mirror.url, "not a country's code"),
        (["geonames", "NL"], mirror.url, "There is no file NL"),
        ("geonames", "example.org", "A mirror is the address"),
        (tmp_path / "none.zip", None, "There is no file"),
        (tmp_path / "far.txt", None, r"no row that can be used \(line 1: its lat"),
    ):
        with pytest.raises(InputError, match=message):
            idle.gazetteer.add(what, server)
    assert idle.gazetteer.packs() == []
    assert not [path for path, _ in mirror.asked if "allCountries" in path]
    assert not list(config.home().glob("downloads/*/BE.zip"))
    with pytest.raises(InputError, match="There is no pack 'geonames'. This store has: none"):
        idle.gazetteer.remove("geonames")


def test_the_commands_add_list_and_look_up_a_file_of_postcodes(idle, run_geostore, tmp_path):
    def run(*arguments, **options):
        return run_geostore(*arguments, env={"GEOSTORE_DATABASE_URL": idle.url}, **options)

    codes = [postcode("GB", "SW1A", "Westminster", 51.5, -0.14), postcode("DE", "10115", "Berlin", 52.53, 13.38)]
    (tmp_path / "codes.zip").write_bytes(zipped([*codes, postcode("US", "10115", "New York", 40.81, -73.96), "US"]))
    (tmp_path / "huts.csv").write_text("name,lat,lon\nZorquil Hut,46.5,8.1\n")
    added = run("gazetteer", "add", tmp_path / "codes.zip", tmp_path / "huts.csv", check=False)
    assert idle.lookup("Zorquil Hut")
    idle.enqueue("notes", "1", TEXT)
    with pytest.raises(InputError, match="is an input"):
        idle.export("notes", tmp_path / "huts.csv")
    assert added.returncode == 3 and "codes.zip, line 4: rejected" in added.stderr
    assert run("gazetteer", "list").stdout.splitlines()[1].split()[:4] == ["codes.zip", "0", "0", "3"]
    [found] = json.loads(run("lookup", "sw1a", "1aa", "--json").stdout)
    assert (found["name"], found["kind"], found["lat"]) == ("SW1A", "postcode", 51.5)
    assert run("lookup", "10115", "--within", "DE").stdout.splitlines()[1].startswith("10115,postcode,")
    assert [[each["country"] for each in idle.lookup(name)] for name in ("10115", "10115 Berlin", "10116")] == [
        *(["DE", "US"], ["DE"], [])
    ]
