import click

from geostore.cli._terminal import say


@click.command()
def command() -> None:
    """Stop the embedded servers and workers.

    The data stays, and the next command starts them again. Servers of your own are never stopped.
    """
    from geostore import config, embedded

    if embedded.stop():
        say(f"Stopped PostgreSQL, Redis and the workers. The data stays in {config.home()}.")
    else:
        say(f"No embedded servers are running in {config.home()}.")
