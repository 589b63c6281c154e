"""Errors that are meant for the user."""


class GeostoreError(Exception):
    """Something the user can put right. The message is one line, and names the cause and the remedy."""


class InputError(GeostoreError, ValueError):
    """A file, a value or a setting that cannot be used as it is."""
