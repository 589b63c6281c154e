"""Fills the embedded store with every kind of thing that the first release can store, and backs it up.

It runs on that release's code; see .ci/check-upgrade. The servers are left running, with no worker.

python make_released_store.py FOLDER [--small]
"""

import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

from benchmarks import villages
from geostore import Client, config, embedded
from geostore.embedded.programs import client_folder
from geostore.jobs import training
from geostore.store import backups, claims, leases, submissions, workers

AWKWARD_FILE = """\
id,title,text,lat,lon,kind
1,Grüße,"Ein Brief aus Köln,\tmit Tab\n\\.\nund Zeilen",50.94,6.96,letter
2,,A week in Lisbon in Portugal,,,trip
3,,A position that is none,95,200,trip
4,,東京の雪,,,=1+1
"""

USERS_OWN = """
    CREATE TABLE posts (id integer PRIMARY KEY, body text, lat float8, lon float8, spot geometry(Point, 4326));
    INSERT INTO posts VALUES (1, 'Snow in Oslo, Norway'), (2, 'Rain in Nairobi, Kenya'), (3, NULL);
    INSERT INTO posts VALUES (4, 'At the harbour', 38.7, -9.1);
    SELECT geostore.watch('posts', 'id', '{body}', lat_column => 'lat', lon_column => 'lon', fill_column => 'spot');
    CREATE VIEW my_results AS SELECT * FROM geostore.results;
    CREATE VIEW my_nearest AS SELECT * FROM geostore.nearest('field-notes', 52, 1, 3);
    CREATE VIEW my_box AS SELECT * FROM geostore.within_polygon('field-notes', geostore.box(-30, 30, 30, 70));
    CREATE VIEW my_history AS SELECT * FROM geostore.correction_history;
    CREATE INDEX ON posts (geostore.healpix_cell(lat, lon, 5));
    CREATE ROLE upgraded_reader;
    CREATE ROLE upgraded_writer;
    SELECT geostore.grant_reader('upgraded_reader'), geostore.grant_writer('upgraded_writer')"""


def with_workers(client: Client) -> None:
    examples = config.INSTALL_ROOT / "examples"
    for name in ("field-notes.csv", "sites.csv"):
        Path(name).write_bytes((examples / name).read_bytes())
    client.geocode("field-notes.csv")
    client.places.add("sites.csv", "field-notes")
    client.places.ignore(["Reading"], "field-notes")
    client.correct("field-notes", "103", 36.74, -5.17, "ana")
    client.correct("field-notes", "104", 1.5, 2.5, "ana")
    client.undo_correction("field-notes", "104")
    client.train("field-notes")
    client.models.roll_back("field-notes")
    client.models.keep("field-notes", 5)
    client.connection.execute("SELECT geostore.index_text('field-notes')")

    # The two files use the same ids.
    known = villages.write(Path("known.jsonl"), villages.notes(60, 6, "v", placed=True))
    unknown = villages.write(Path("unknown.jsonl"), villages.notes(6, 6, "v", placed=False))
    client.geocode(unknown, train=[known], collection="villages", method="svm", settings={"beam": 3})
    client.models.automate("villages", after_changes=500, every=timedelta(days=30_000))

    Path("awkward.csv").write_text(AWKWARD_FILE, encoding="utf-8")
    client.add("awkward.csv")
    client.correct("awkward", "1", 48.1, 11.6, "ana")
    Path("awkward.csv").write_text(AWKWARD_FILE.replace("50.94", "50.95"), encoding="utf-8")
    Path("copy.csv").write_text(AWKWARD_FILE.replace("50.94", "50.95"), encoding="utf-8")
    client.add("awkward.csv", "copy.csv", collection="awkward")
    Path("limited.csv").write_text("id,text\na,Paris in spring\nb,Somewhere in Asia\n", encoding="utf-8")
    client.geocode("limited.csv", within="US", max_radius_km=500)
    submissions.submit(client.connection, "sent", [submissions.Submitted("j", "Fog in Lima", "", None, None)], False)

    client.connection.execute(USERS_OWN)
    is_filled = "SELECT count(spot) = 3 AND NOT (SELECT scanning FROM geostore.watches) FROM posts"
    client.session.wait_until(lambda connection: connection.execute(is_filled).fetchone()[0])
    client.wait()


def without_workers(client: Client) -> None:
    """Work that an upgrade interrupts: a failed document, queued ones, a change to follow and half a training."""
    connection, worker = client.connection, workers.Worker(uuid4(), "old", 1, 2, config.code_version())
    workers.report_alive(connection, worker, True, 0)
    client.enqueue("sent", "fails", "A text that fails")
    lease = leases.take(connection, worker.id, 1, leases.GEOCODING)
    [document] = claims.claim(connection, claims.open_lanes(connection)[0], lease)
    claims.set_aside(connection, document.key, lease, "it raised an error")
    client.enqueue("field-notes", "waits", "Terns at North Hide")
    client.enqueue("villages", "waits", f"A note from {villages.village(2)[0]}")
    connection.execute("INSERT INTO posts VALUES (5, 'Sun in Madrid, Spain')")
    client.geocode("unknown.jsonl", train=["known.jsonl"], collection="interrupted", method="svm", wait=False)
    training.run_next_step(connection, leases.take(connection, worker.id, 1, leases.TRAINING))


def main(folder: str, *options: str) -> None:
    os.chdir(folder)
    with Client() as client:
        with_workers(client)
    embedded.stop()
    url = embedded.ensure_servers()[0]
    with Client(url) as client:
        without_workers(client)
        if "--small" in options:  # No later version reads these bytes.
            client.connection.execute("UPDATE geostore.chunks SET data = substr(data, 1, 200)")
        backups.write(client.connection, Path("backup.dump"), client_folder())
    subprocess.run([client_folder() / "pg_dump", "--format=custom", "--file=database.dump", url], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
