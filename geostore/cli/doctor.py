import click

from geostore.cli import _options
from geostore.cli._terminal import print_json, printable


@click.command()
@_options.as_json
def command(as_json: bool) -> None:
    """Check the servers, the schema, the workers and the disk, and say how to put right what is wrong.

    It starts the embedded servers if they are in use and stopped. The exit status is 1 if a check fails.
    """
    from geostore.client.servers.diagnosis import diagnose

    findings = []
    for finding in diagnose():
        findings.append(finding)
        if not as_json:
            click.echo(printable(f"{'ok' if finding.ok else 'FAILED':<7}{finding.check:<11}{finding.detail}"))
    if as_json:
        print_json([finding._asdict() for finding in findings])
    click.get_current_context().exit(not all(finding.ok for finding in findings))
