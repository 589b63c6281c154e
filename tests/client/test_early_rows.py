"""Rows that are written while later ones are being geocoded."""

import csv

from geostore.client.servers.turns import Turn
from geostore.jobs.loading import pages


def test_they_are_the_rows_that_waiting_for_all_gives(client, name, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "_runs", lambda source: ([row] for rows in source.batches() for row in rows))
    notes = tmp_path / "notes.csv"
    notes.write_text(
        "id,text,lat,lon\na,Floods in Lisbon,,\nb,Hut Seven,46,7.7\na,Its id is taken,,\nd,Snow in Sapporo,,\n"
    )
    with Turn(client.session) as turn:
        pending = client.geocode(notes, collection=name, turn=turn, overlap=True)
        counts = client.write(pending, tmp_path / "early.csv", turn)
    assert pending.is_pending and counts == {"predicted": 2, "given": 1, "rejected": 1}
    client.write(client.geocode(notes, collection=name), tmp_path / "late.csv")
    assert (tmp_path / "early.csv").read_text() == (tmp_path / "late.csv").read_text()


def test_rows_that_were_since_answered_on_other_terms_are_answered_again(client, name, tmp_path):
    notes = tmp_path / "notes.csv"
    notes.write_text("id,text\na,Floods in Paris\n")
    with Turn(client.session) as turn:
        pending = client.geocode(notes, collection=name, within="FR", turn=turn, overlap=True)
    client.geocode(notes, collection=name, within="US")
    client.write(pending, tmp_path / "out.csv")
    assert [row["geo_country"] for row in csv.DictReader((tmp_path / "out.csv").read_text().splitlines())] == ["FR"]
