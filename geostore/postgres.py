"""Makes a new PostgreSQL connection behave the same, whatever its role or its database has been set to."""

from typing import Any

import psycopg

# With other values, times cannot be read, numbers lose digits, or a transaction fails where it should wait.
_SETTINGS = {
    "DateStyle": "ISO",  # for output only, so a user's query keeps its order of day and month
    "IntervalStyle": "postgres",
    "extra_float_digits": "1",
    "standard_conforming_strings": "on",
    "array_nulls": "on",
    "default_transaction_isolation": "read committed",
}
_CHANGE = """
    SELECT set_config(name, wanted, false) FROM unnest(%s::text[], %s::text[]) settings (name, wanted)
    WHERE NOT starts_with(current_setting(name), wanted)"""


def use_standard_settings(connection: psycopg.Connection[Any]) -> None:
    connection.execute(_CHANGE, [list(_SETTINGS), list(_SETTINGS.values())])
