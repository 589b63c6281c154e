"""A URL in, a complete local file out. A download that is cut off goes on from where it stopped, in a later run too."""

import hashlib
import re
import shutil
from collections.abc import Callable
from http import HTTPStatus
from http.client import HTTPException
from importlib.metadata import version
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from filelock import FileLock

from geostore.errors import GeostoreError

_TIMEOUT_S = 30
_FRUITLESS_TRIES = 3
_PIECE_BYTES = 1 << 20


class NotServed(GeostoreError):
    """The server has no such file."""


def download(url: str, folder: Path, show: Callable[[int, int | None], None]) -> Path:
    """The file stays in a folder of its own inside `folder` until `discard`. `show` is told the bytes so far."""
    path = folder / hashlib.sha256(url.encode()).hexdigest()[:16] / url.rpartition("/")[2]
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("lock")):
        path.touch()
        fruitless, most_bytes = 0, path.stat().st_size
        while True:
            try:
                _fetch_rest(url, path, show)
                return path
            except HTTPError as error:
                if error.code == HTTPStatus.NOT_FOUND:
                    discard(path)
                    raise NotServed(f"There is no {url}.") from None
                cause = f"the server answers {error.code} {error.reason}"
            except (OSError, HTTPException) as error:
                cause = str(getattr(error, "reason", error))
            fruitless = 0 if path.stat().st_size > most_bytes else fruitless + 1
            most_bytes = max(most_bytes, path.stat().st_size)
            if fruitless == _FRUITLESS_TRIES:
                raise GeostoreError(
                    f"{url} could not be downloaded ({cause}). Run the command again to go on from where it stopped, "
                    "name another server with --mirror, or add a file that you have downloaded yourself."
                )


def discard(path: Path) -> None:
    shutil.rmtree(path.parent, ignore_errors=True)


def _fetch_rest(url: str, path: Path, show: Callable[[int, int | None], None]) -> None:
    """GeoNames writes its files anew each night, so the rest is asked for only if the file is still the same."""
    validator, size = path.with_name("validator"), path.stat().st_size
    headers = {"User-Agent": f"geostore/{version('geostore')}"}
    if size and validator.exists() and (known := validator.read_text()):
        # The last byte is fetched again, so that a file that is already whole needs no case of its own.
        headers |= {"Range": f"bytes={size - 1}-", "If-Range": known}
    with urlopen(Request(url, headers=headers), timeout=_TIMEOUT_S) as response, path.open("r+b") as file:
        stretch = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("Content-Range", ""))
        done, total = (int(stretch[1]), int(stretch[2])) if stretch else (0, response.length)
        tag = response.headers.get("ETag", "")
        seen = tag if tag.startswith('"') else response.headers.get("Last-Modified", "")
        if stretch and (done > size or seen != headers.get("If-Range")):  # not every server heeds If-Range
            file.truncate(0)
            raise OSError("the file changed on the server")
        file.truncate(file.seek(done))
        validator.write_text(seen)
        if total and total - done > (free := shutil.disk_usage(path).free):
            raise GeostoreError(
                f"{url} needs {(total - done) / 1e6:,.0f} MB in {path.parent.parent}, which has {free / 1e6:,.0f} MB "
                "free: free some space and try again."
            )
        while piece := response.read1(_PIECE_BYTES):
            done += file.write(piece)
            show(done, total)
    if total is not None and done != total:
        raise OSError(f"{done:,} of its {total:,} bytes arrived")
