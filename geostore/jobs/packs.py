"""What the user calls a pack in, its rows in the store out: from GeoNames' server, or from a file."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple, Protocol
from urllib.parse import urlsplit

from geostore import config
from geostore.arrays import Arrays
from geostore.errors import InputError
from geostore.files.gazetteer.downloading import NotServed, discard, download
from geostore.files.gazetteer.packs import read_pack
from geostore.files.options import ReadOptions
from geostore.files.values import storable
from geostore.gazetteer.packs import rows
from geostore.gazetteer.packs.merging import with_packs
from geostore.jobs import gazetteer
from geostore.jobs.loading.report import Load
from geostore.store.gazetteer import lookup_tables, packs
from geostore.store.server.database import Connection

GEONAMES_URL = "https://download.geonames.org/export"

# Each pack's files on the server: those for the whole world, and those for one country.
_SERVED = {
    "geonames": (("dump/allCountries.zip", "dump/alternateNamesV2.zip"), ("dump/{}.zip", "dump/alternatenames/{}.zip")),
    "postcodes": (("zip/allCountries.zip",), ("zip/{}.zip",)),
}
_SERVED_NAME = re.compile(rf"(?i)({'|'.join(_SERVED)})(?::(.*))?")


class Reporter(Protocol):
    def say(self, message: str) -> None: ...

    def progress(self, activity: str) -> AbstractContextManager[gazetteer.Progress]: ...


class Pack(NamedTuple):
    name: str | None  # None for a file, which is named after itself
    source: str
    files: list[Path]


def gazetteer_with(paths: Sequence[str | os.PathLike[str]]) -> Arrays:
    """The built-in gazetteer with these files as packs, in this process and with no store. Bad rows are left out."""
    return with_packs(read_pack(Path(path), lambda line, reason: None) for path in paths)


def served_names(text: str) -> list[str] | None:
    """The packs that "geonames" or "postcodes:DE,AT" stand for, one for each country. None if it names a file."""
    if not (found := _SERVED_NAME.fullmatch(text.strip())):
        return None
    kind, countries = found[1].lower(), found[2]
    if countries is None:
        return [kind]
    codes = [code.strip().upper() for code in countries.split(",")]
    for code in codes:
        if not re.fullmatch("[A-Z]{2}", code):
            raise InputError(f"{code!r} is not a country's code of two letters: write it as in {kind}:NL,BE.")
    return [f"{kind}:{'GB' if code == 'UK' else code}" for code in dict.fromkeys(codes)]


def fetch(wanted: Sequence[str], mirror: str | None, reporter: Reporter) -> list[Pack]:
    """Every name is checked before any download, so the mistake "geonames NL" does not fetch the whole world."""
    served = dict.fromkeys(name for what in wanted for name in served_names(what) or ())
    files = {pack.source: pack for pack in (_local(what) for what in wanted if not served_names(what))}
    server = (mirror or os.environ.get("GEOSTORE_GEONAMES_URL") or GEONAMES_URL).rstrip("/")
    if served and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[!-~]*)?", server, re.ASCII):
        raise InputError(f"A mirror is the address of a folder that holds dump/ and zip/, such as {GEONAMES_URL}.")
    return [*(_download(name, server, reporter) for name in served), *files.values()]


def add(connection: Connection, new: list[Pack], options: ReadOptions | None, reporter: Reporter) -> list[Load]:
    """All of them are stored and indexed, or none. `added` counts each one's rows."""
    with _changing(connection, reporter):
        loads = [_store(connection, pack, options, reporter) for pack in new]
    for pack in new:
        if pack.name:
            for file in pack.files:
                discard(file)
    return loads


def remove(connection: Connection, what: str, reporter: Reporter) -> list[str]:
    """`what` is a pack's name or its file. Returns the names of the packs that were removed."""
    known = packs.every(connection)
    names = {pack["source"]: pack["name"] for pack in known}
    wanted = served_names(what) or [names.get(storable(str(Path(what).expanduser().resolve())), what)]
    wanted = [what] if any(pack["name"] == what for pack in known) else wanted
    for name in wanted:
        if all(pack["name"] != name for pack in known):
            have = ", ".join(pack["name"] for pack in known) or "none"
            raise InputError(f"There is no pack {name!r}. This store has: {have}.")
    with _changing(connection, reporter):
        packs.remove(connection, wanted)
    return wanted


@contextmanager
def _changing(connection: Connection, reporter: Reporter) -> Iterator[None]:
    """The merged file and the look-up index are ready before the commit, so that nobody waits for them after it."""
    with connection.transaction():
        packs.lock(connection)
        before = packs.version(connection)
        yield
        with reporter.progress("Merging") as show:
            gazetteer.merged_packs(connection, show)
        with reporter.progress("Indexing") as show:
            gazetteer.update_lookup(connection, show)
        if packs.version(connection) != before:
            packs.mark_changed(connection)
    gazetteer.clear_unused(connection)
    lookup_tables.vacuum(connection)


def _local(what: str) -> Pack:
    if not (path := Path(what).expanduser()).exists():
        raise InputError(f"There is no file {what}. Name a file, or geonames or postcodes, as in geonames:NL,BE.")
    return Pack(None, storable(str(path.resolve())), [path])


def _download(name: str, server: str, reporter: Reporter) -> Pack:
    kind, _, country = name.partition(":")
    urls, files = [f"{server}/{path.format(country)}" for path in _SERVED[kind][bool(country)]], []
    for url in urls:
        try:
            with reporter.progress(f"Downloading {urlsplit(url).path.rpartition('/')[2]} (kB)") as show:
                files.append(download(url, config.home() / "downloads", partial(_in_kilobytes, show)))
        except NotServed as error:
            if not files:
                raise InputError(f"{error} Check the country's code, and the mirror if you named one.") from None
            reporter.say(f"{error} The pack has only the other names that the dump itself lists.")
    return Pack(name, urls[0], files)


def _in_kilobytes(show: gazetteer.Progress, done: int, total: int | None) -> None:
    show(done // 1000, total and total // 1000)


def _store(connection: Connection, pack: Pack, options: ReadOptions | None, reporter: Reporter) -> Load:
    load, counts = Load(pack.name or _name_for(connection, pack)), Counter(dict.fromkeys(rows.KINDS, 0))

    def parts(show: gazetteer.Progress) -> Iterator[bytes]:
        for file in pack.files:
            for table in read_pack(file, load.reject, options):
                counts[rows.kind_of(table)] += table.num_rows
                yield rows.encoded(table)
                show(counts.total(), None)

    try:
        with reporter.progress("Loading") as show:
            packs.put(connection, load.name, pack.source, parts(show), counts)
        if not counts.total():
            raise load.nothing_usable()
    except InputError:
        for file in pack.files if pack.name else ():
            discard(file)  # or else the next try would find the damaged download complete
        raise
    load.added = counts.total()
    return load


def _name_for(connection: Connection, pack: Pack) -> str:
    """A file keeps the name that it has, and otherwise takes its own, numbered if another pack has that."""
    known = {each["name"]: each["source"] for each in packs.every(connection)}
    own = Path(pack.source).name
    names = (own if number == 1 else f"{own}-{number}" for number in count(1))
    earlier = [name for name, source in known.items() if source == pack.source]
    return earlier[0] if earlier else next(name for name in names if name not in known and not served_names(name))
