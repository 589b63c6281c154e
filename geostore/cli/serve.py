import os
from contextlib import suppress

import click

from geostore.cli._terminal import say


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs GEOSTORE_TOKEN.")
@click.option("--port", metavar="N", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 for any.")
@click.option(
    "--basemap",
    metavar="URL",
    default="https://tile.openstreetmap.org/{z}/{x}/{y}.png",
    help="The tiles behind the map's Streets switch. OpenStreetMap's by default.",
)
def command(host: str, port: int, basemap: str) -> None:
    """Serve the map and the HTTP interface.

    Only programs of your own account are answered. With GEOSTORE_TOKEN set, anyone may ask, and all requests
    must carry it as `Authorization: Bearer TOKEN`.
    """
    from geostore.web.guard import check_exposure

    token = os.environ.get("GEOSTORE_TOKEN") or None
    check_exposure(host, token)

    from geostore.cli._client import open_client
    from geostore.web import server
    from geostore.web.app import create_app

    client = open_client()
    app = create_app(client, token, basemap)
    with server.listen(host, port) as listener, suppress(KeyboardInterrupt):
        say("Loading the engine ...")
        server.prepare(client)
        url = server.url_of(listener)
        say(f"The map is at {url} and the HTTP reference at {url}/docs. Ctrl+C stops the server.")
        server.serve(app, listener)
