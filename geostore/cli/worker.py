import os
import sys

import click

from geostore.errors import GeostoreError


@click.command()
@click.option("--processes", "--concurrency", metavar="N", type=click.IntRange(1), help="One a core by default.")
def command(processes: int | None) -> None:
    """Run a worker until it is stopped.

    Any machine that reaches GEOSTORE_DATABASE_URL and GEOSTORE_REDIS_URL can run one. With neither set, it joins the
    embedded servers.
    """
    from geostore import config, embedded

    if config.is_embedded():
        from geostore.client.servers.upgrading import upgrade_embedded

        os.environ["GEOSTORE_DATABASE_URL"], os.environ["GEOSTORE_REDIS_URL"] = embedded.ensure_servers()
        upgrade_embedded()
    elif config.redis_url() is None:
        raise GeostoreError("A worker needs Redis as well as the database: set GEOSTORE_REDIS_URL.")
    if processes:
        os.environ["GEOSTORE_WORKERS"] = str(processes)
    # By its path, since the current folder may have a package named workers of its own.
    os.execv(sys.executable, [sys.executable, "-P", str(config.INSTALL_ROOT / "workers" / "__main__.py")])
