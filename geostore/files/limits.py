"""How large an input may be. docs/files.md states the same figures."""

from geostore.errors import InputError

MAX_DOCUMENT_CHARACTERS = 5_000_000
MAX_ROW_CHARACTERS = 50_000_000
MAX_ID_CHARACTERS = 500
MAX_COLUMNS = 2_000
MAX_NESTING_DEPTH = 64
MAX_SHEET_CELLS = 100_000_000
MAX_ARCHIVE_FILES = 1_000_000
MAX_ARCHIVE_DEPTH = 3
MAX_UNPACKED_BYTES = 20_000_000_000
MAX_IN_MEMORY_BYTES = 1_000_000_000  # workbooks, KML and single documents, which their readers hold whole

DOCUMENT_TOO_LONG = f"the text is past the limit of {MAX_DOCUMENT_CHARACTERS:,} characters for one document: split it"
NESTED_TOO_DEEPLY = f"values are nested past the limit of {MAX_NESTING_DEPTH} levels"


def check_row_size(characters: int) -> None:
    if characters > MAX_ROW_CHARACTERS:
        raise InputError(f"a row is past the limit of {MAX_ROW_CHARACTERS:,} characters: split or remove it")


def check_column_count(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"it is past the limit of {MAX_COLUMNS:,} columns: remove those that you do not need")


def check_sheet_cells(count: int) -> None:
    if count > MAX_SHEET_CELLS:
        raise InputError(f"a sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells: delete its far, stray cells")


def check_archive_members(count: int) -> None:
    if count > MAX_ARCHIVE_FILES:
        raise InputError(f"it is past the limit of {MAX_ARCHIVE_FILES:,} files in an archive: unpack it first")


def check_unpacked_size(size_bytes: int, limit_bytes: int = MAX_UNPACKED_BYTES) -> None:
    if size_bytes > limit_bytes:
        raise InputError(f"unpacked, it is past the limit of {limit_bytes / 1e9:g} GB: split it, or save it as CSV")
