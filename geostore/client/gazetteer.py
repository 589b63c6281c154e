"""The store's gazetteer: the packs that were added to the built-in places, and looking names up."""

import os
from collections.abc import Sequence
from typing import Any

import psycopg

from geostore.client import checks
from geostore.client.servers.session import Session
from geostore.errors import InputError
from geostore.files.options import ReadOptions
from geostore.gazetteer.within import parse_within
from geostore.jobs.loading.report import Load
from geostore.store.gazetteer import lookup, packs

MOST_PLACES = 10_000

_Pack = str | os.PathLike[str]


class Gazetteer:
    def __init__(self, session: Session) -> None:
        self._session = session

    def lookup(self, name: str, within: str | None = None, limit: int = 10) -> list[dict[str, Any]]:
        """The places that a name, or "name, area", can mean, likeliest first. An unknown name has none.

        Case, accents and one typing error are forgiven. `within` is a box, or countries and regions.
        """
        if within is not None:
            parse_within(within)
        if type(limit) is not int or not 1 <= limit <= MOST_PLACES:
            raise InputError(f"The limit must be a whole number from 1 to {MOST_PLACES:,}, not {limit!r}.")
        question = checks.text(name), within and checks.text(within), limit
        with self._session.connected() as connection:
            try:
                return lookup.find(connection, *question)
            except psycopg.errors.ObjectNotInPrerequisiteState:
                from geostore.jobs.gazetteer import update_lookup

                with self._session.reporter.progress("Indexing") as show:
                    update_lookup(connection, show)
                return lookup.find(connection, *question)

    def add(
        self, what: _Pack | Sequence[_Pack], mirror: str | None = None, options: ReadOptions | None = None
    ) -> list[Load]:
        """Add "geonames", "postcodes", either for some countries as in "geonames:NL,BE", a file, or a list of these.

        A pack that the store has is replaced. There is a report for each pack, in which `added` counts its rows.
        """
        from geostore.jobs import packs as packing

        with self._session.connected():  # a store that cannot be reached is better told of before the download
            pass
        wanted = [what] if isinstance(what, str | os.PathLike) else what
        fetched = packing.fetch([os.fspath(each) for each in wanted], mirror, self._session.reporter)
        with self._session.connected() as connection:
            return packing.add(connection, fetched, options, self._session.reporter)

    def remove(self, name: str | os.PathLike[str]) -> list[str]:
        """Remove a pack by its name or its file, or several as in "geonames:NL,BE". Returns their names."""
        from geostore.jobs import packs as packing

        with self._session.connected() as connection:
            return packing.remove(connection, os.fspath(name), self._session.reporter)

    def packs(self) -> list[dict[str, Any]]:
        with self._session.connected() as connection:
            return packs.every(connection)
