"""Turns what a damaged or missing file raises into one line that names the file."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from geostore.errors import InputError

# Each of these libraries has errors of its own for a damaged file. Naming their classes would import them all.
_READER_PACKAGES = {"pyogrio", "pyarrow", "python_calamine", "isal", "igzip_lib", "zlib_ng", "backports", "compression"}


def first_line(error: BaseException) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)[:200]


@contextmanager
def explained(label: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    except UnicodeError as error:
        raise InputError(f"{label}: {first_line(error)}: name the file's encoding with --encoding") from None
    except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError) as error:
        raise _damaged(label, error) from None
    except OSError as error:
        raise (InputError(f"{label}: {error.strerror}") if error.strerror else _damaged(label, error)) from None
    except Exception as error:
        if type(error).__module__.partition(".")[0] in _READER_PACKAGES:
            raise _damaged(label, error) from None
        raise


def _damaged(label: str, error: Exception) -> InputError:
    return InputError(f"{label} is damaged or cut short ({first_line(error)}): save or download it again")
