"""Text, Markdown, HTML, Word and PDF files, one document each."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from geostore.errors import InputError
from geostore.files.columns.markup import html_text, plain_text, without_markdown
from geostore.files.limits import DOCUMENT_TOO_LONG, MAX_DOCUMENT_CHARACTERS, MAX_ROW_CHARACTERS
from geostore.files.opening.archives import check_fits_in_memory, visible_files
from geostore.files.opening.failures import first_line
from geostore.files.opening.formats import DOCUMENT_EXTENSIONS, extension_of, unpacked_name
from geostore.files.opening.progress import reported
from geostore.files.opening.spool import spooled
from geostore.files.opening.streams import encoding_of, text_chunks, undecodable
from geostore.files.options import NO_COLUMN, ReadOptions
from geostore.files.table import Table, in_batches
from geostore.files.values import has_surrogate, storable

_HTML_TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)
_MARKDOWN_TITLE = re.compile(r"""^(?:# +|title: *)["']?(.+?)["'\r]*$""", re.MULTILINE)


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    """A folder of documents, or a single one."""
    files = {path.name: path}
    if path.is_dir():
        files = {name: file for name, file in visible_files(path).items() if extension_of(file) in DOCUMENT_EXTENSIONS}

    def entries() -> Iterator[tuple[int, list[str], str | None]]:
        for number, (name, file) in enumerate(reported(files.items()), 1):
            title, text, problem = "", "", None
            try:
                title, text = _title_and_text(file, options.format or extension_of(file), options.encoding)
            except Exception as error:  # each library has its own, and one bad file must not stop the rest
                problem = f"it cannot be read: {first_line(error)}"
            if not problem and not text.strip():
                problem = "no text" + " (a scanned PDF needs OCR first)" * (extension_of(file) == "pdf")
            cells = [name, title.strip() or unpacked_name(file).stem.replace("_", " "), text.strip()]
            yield number, list(map(storable, cells)), problem and storable(f"{name}: {problem}")

    known = ReadOptions(id="id", title="title", text=("text",), position=NO_COLUMN)
    batches = spooled(in_batches(entries()), cleanup)
    return Table(["id", "title", "text"], batches, known=known, is_plain_text=True)


def _title_and_text(path: Path, extension: str, encoding: str | None) -> tuple[str, str]:
    if extension == "pdf":
        return "", _within_limit(_pdf_pages(path), MAX_DOCUMENT_CHARACTERS)
    if extension == "docx":
        return "", _within_limit(_word_paragraphs(path), MAX_DOCUMENT_CHARACTERS)
    is_html = extension in ("html", "htm")
    encoding = encoding_of(path, encoding)
    text = _within_limit(text_chunks(path, encoding), MAX_ROW_CHARACTERS if is_html else MAX_DOCUMENT_CHARACTERS)
    if has_surrogate(text):
        raise InputError(undecodable(encoding))
    if is_html:
        title = _HTML_TITLE.search(text)
        return plain_text(title[1]) if title else "", html_text(text)
    if extension in ("md", "markdown"):
        title = _MARKDOWN_TITLE.search(text[:2_000])
        return plain_text(title[1]) if title else "", without_markdown(plain_text(text))
    return "", plain_text(text)


def _within_limit(parts: Iterator[str], limit_characters: int) -> str:
    kept, characters = [], 0
    for part in parts:
        characters += len(part)
        if characters > limit_characters:
            raise InputError(DOCUMENT_TOO_LONG)
        kept.append(part)
    return "".join(kept)


def _pdf_pages(path: Path) -> Iterator[str]:
    import pypdfium2

    document = pypdfium2.PdfDocument(path)
    try:
        for page in document:
            # PDFium marks a hyphen at the end of a line with one of these.
            yield re.sub("[\x02\ufffe]", "", page.get_textpage().get_text_bounded()).replace("\r\n", "\n") + "\n"
    finally:
        document.close()


def _word_paragraphs(path: Path) -> Iterator[str]:
    import docx
    from docx.oxml.ns import qn

    check_fits_in_memory(path)
    # Walking the elements also reaches the paragraphs in tables and text boxes, and tracked insertions.
    for paragraph in docx.Document(str(path)).element.body.iter(qn("w:p")):
        yield "".join(run.text for run in paragraph.xpath("./w:r | ./*/w:r")) + "\n"
