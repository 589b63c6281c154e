"""The second half of .ci/check-upgrade: GEOSTORE_HOME holds a running store of the release, and FOLDER its files.

python -m tests.upgrade.embedded_store FOLDER
"""

import subprocess
import sys
from pathlib import Path

from geostore import Client, config, embedded
from geostore.embedded.programs import client_folder
from geostore.store.server import backups
from geostore.store.server.database import connect, value
from tests.upgrade import comparison


def main(folder):
    url = embedded.ensure_servers()[0]
    with connect(url) as connection:
        released = comparison.read_rows(connection)
        subprocess.run([sys.executable, "-m", "geostore", "migrate"], check=True)
        comparison.assert_same_rows(released, connection)
        comparison.assert_same_rights(connection)
        connection.execute("CREATE DATABASE restored")

    [automatic_backup] = (config.home() / "backups").iterdir()
    with Client(url.replace("/geostore?", "/restored?")) as other:
        other.migrate()
        for backup in (folder / "backup.dump", automatic_backup):
            backups.restore(other.connection, backup, client_folder(), replace=True)
            comparison.assert_same_rows(released, other.connection, restored=True)

    with Client() as client:
        comparison.assert_work_goes_on(client)
        client.session.wait_until(lambda connection: value(connection, "SELECT count(spot) = 4 FROM posts"))
        [load] = client.add(folder / "field-notes.csv")
        assert load.collection == "field-notes", "a file finds its collection again"
    print(f"{sum(map(len, released.values())):,} rows of {len(released)} tables and views are unchanged.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
