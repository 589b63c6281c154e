import shlex

import click

from geostore.cli import _options
from geostore.cli._terminal import print_json


@click.command()
@click.option("--url", "only_url", is_flag=True, help='Print only the URL, as in: psql "$(geostore connect --url)".')
@_options.as_json
def command(only_url: bool, as_json: bool) -> None:
    """Print the settings with which psql, QGIS and GDAL reach the store.

    Only --url prints a password.
    """
    from psycopg.conninfo import make_conninfo

    from geostore import config, embedded
    from geostore.cli._client import open_client
    from geostore.embedded.programs import program

    info = open_client().connection.info
    if only_url:
        url = config.database_url() or embedded.ensure_servers()[0]
        return click.echo(url.replace("postgresql+psycopg://", "postgresql://", 1))
    settings = {"host": info.host, "port": str(info.port), "dbname": info.dbname, "user": info.user}
    settings |= {key: each for key, each in info.get_parameters().items() if key in ("sslmode", "sslrootcert")}
    if as_json:
        return print_json(settings)
    conninfo = make_conninfo(**settings)
    psql = str(program("psql")) if config.is_embedded() else "psql"
    click.echo(f"psql\n  {shlex.join([psql, conninfo])}\n")
    click.echo(f"GDAL\n  {shlex.join(['ogrinfo', '-so', f'PG:{conninfo}', 'geostore.results'])}\n")
    click.echo("QGIS (Layer > Add Layer > Add PostGIS Layers > New)")
    fields = {"Host": info.host, "Port": info.port, "Database": info.dbname, "User name": info.user}
    fields["Password"] = "yours" if info.password else "leave empty"
    for label, setting in fields.items():
        click.echo(f"  {label:<10} {setting}")
    click.echo("  Add results, uncertainty_circles or cells from the schema geostore, with key as the feature id.")
    if config.is_embedded():
        click.echo("\nThe host is a socket folder that only your own account can open.")
    return None
