"""Starting a watch, and waiting until its table's present rows are geocoded."""

from typing import Any

from geostore.client import checks
from geostore.client.client import Client
from geostore.errors import GeostoreError
from geostore.files.options import NO_COLUMN
from geostore.store.documents import watches
from geostore.store.server.database import Connection

_NO_LIMITS = watches.Limits()


def watch(
    client: Client,
    table: str,
    collection: str | None,
    columns: watches.Columns,
    wait: bool,
    limits: watches.Limits = _NO_LIMITS,
    mentions: bool = False,
) -> dict[str, Any]:
    """Returns the watch's row of the view geostore.watches."""
    checks.confinement(limits.max_radius_km, limits.within)
    with client.session.connected() as connection:
        columns = _with_areas(client, connection, table, columns)
        name = watches.start(connection, table, collection, columns, limits, mentions)
    if wait:
        _catch_up(client, table, "Reading the table")
        if (columns.lat or columns.geom) and client.count_examples(name):
            client.train(name)
        client.wait(name)
        _catch_up(client, table, "Filling the column")
    return _state(client.connection, table)


def _with_areas(client: Client, connection: Connection, table: str, columns: watches.Columns) -> watches.Columns:
    """Unless any is named, the area columns are found as they are in a file."""
    from geostore.files.columns.area_columns import area_roles, may_name_areas

    if columns.within_column == NO_COLUMN:
        return columns._replace(within_column=None)
    if any((columns.within_column, columns.country, columns.state, columns.county, columns.municipality)):
        return columns
    named = [name for _, name in area_roles(watches.text_columns(connection, table))]
    roles = area_roles([name for name in named if may_name_areas(watches.some_values(connection, table, name))])
    first_of_level: dict[str, Any] = dict(reversed(roles))
    if roles:
        client.session.reporter.say(f"{table}: areas: {', '.join(reversed(first_of_level.values()))}")
    return columns._replace(**first_of_level)


def _catch_up(client: Client, table: str, activity: str) -> None:
    """Wait for the changes so far, and not for later ones: a busy table always has more."""
    last_change = watches.last_change(client.connection)
    with client.session.reporter.progress(activity) as show:

        def is_current(connection: Connection) -> bool:
            watches.step(connection)
            state = _state(connection, table)
            if state["problem"]:
                raise GeostoreError(f"{state['table_name']} cannot be followed ({state['problem']}): put that right.")
            show(state["scanned_rows"], None)
            return not state["scanning"] and not watches.has_changes_up_to(connection, state["key"], last_change)

        client.session.wait_until(is_current)


def _state(connection: Connection, table: str) -> dict[str, Any]:
    if (state := watches.of_table(connection, table)) is None:
        raise GeostoreError(f"The watch on {table} has been ended by someone else: watch it again.")
    return state
