"""The one-line summaries of loads, trainings and output."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from geostore.cli._terminal import counted, say

if TYPE_CHECKING:
    from geostore.jobs.loading.report import Load, Rejection
    from geostore.store.models.models import Version

ROWS_REJECTED = 3  # the exit status

_NAMED_AT_MOST = 100
_NAMED_OF_A_KIND, _LINES_LISTED = 3, 12
_VALUES = re.compile(r"""(?<!\w)'.*'|".*"|-?\d[\d.,e+]*""")


def report_loads(loads: Sequence["Load"]) -> None:
    for load in loads:
        report_rejections(load)
        for line, id, message in sorted(load.remarks[:_NAMED_AT_MOST]):
            say(f"{load.name}, line {line}, id {id}: {message}")
        if load.remarked > _NAMED_AT_MOST:
            say(f"{load.name}: there are such remarks on {load.remarked - _NAMED_AT_MOST:,} more rows.")
        say(f"{load.name}: {_rows(load)}; {_changes(load) if load.collection else _rehearsed(load)}.")
        if load.waiting_corrections and load.collection:
            say(f"{load.name}: the corrections of {counted(load.waiting_corrections, 'removed document')} are kept.")
        if load.collection and load.corrected and not (load.unchanged or load.changed):
            say(f"{load.name}: all its rows are new to {load.collection!r}. To correct another collection, use -c.")


def report_rejections(load: "Load") -> None:
    """Rejections that differ only in their values are of one kind, and past the first few they are counted."""
    kinds: dict[str, list[Rejection]] = defaultdict(list)
    for rejection in load.rejections:
        kinds[_VALUES.sub("", rejection.reason)].append(rejection)
    for alike in kinds.values():
        shown = alike if len(alike) <= _NAMED_OF_A_KIND + 1 else alike[:_NAMED_OF_A_KIND]
        if len({reason for _, reason in alike}) == 1 and len(shown) < len(alike):
            shown = alike[:1]
        for line, reason in shown:
            say(f"{load.name}, line {line}: rejected: {reason}")
        if rest := [str(line) for line, _ in alike[len(shown) :]]:
            lines = ", ".join(rest[:_LINES_LISTED]) + " and more" * (len(rest) > _LINES_LISTED)
            say(f"{load.name}: {len(rest):,} more rows were rejected likewise, on lines {lines}.")
    if load.rejected > len(load.rejections):
        say(f"{load.name}: {load.rejected - len(load.rejections):,} more rows were rejected.")


def mentions_written(count: int, path: str) -> str:
    return f"Wrote {counted(count, 'mention')}{'' if path == '-' else f' to {path}'}."


def exit_if_rejected(loads: Sequence["Load"]) -> None:
    if any(load.rejected for load in loads):
        click.get_current_context().exit(ROWS_REJECTED)


def trained(version: "Version") -> str:
    seconds = (version.finished_at - version.started_at).total_seconds()  # type: ignore[operator]
    how = "in full" if version.from_scratch else "incrementally"
    return f"Trained model {version.id} {how} on {counted(version.examples or 0, 'example')} in {seconds:.1f} s."


def written(counts: Counter[str], path: str | None) -> str:
    kinds = ", ".join(
        f"{counts[kind]:,} {kind}" for kind in ("given", "predicted", "unlocated", "rejected") if counts[kind]
    )
    return f"Wrote {counted(counts.total(), 'row')}{f' to {path}' if path else ''}{f': {kinds}' if kinds else ''}."


def _rows(load: "Load") -> str:
    rejected = f", {load.rejected:,} rejected" if load.rejected else ""
    total = counted(load.examples + load.to_locate + load.rejected, "row")
    return f"{total} ({counted(load.examples, 'example')}, {load.to_locate:,} to locate{rejected})"


def _rehearsed(load: "Load") -> str:
    """A preview compares a file with the store only for --sync."""
    if not load.source_id:
        return "nothing stored"
    condition = " with --yes" if load.needs_confirmation else " while rows are rejected" if load.rejected else ""
    changes = f"{load.added:,} would be added, {load.changed:,} changed and {load.removed:,} removed"
    return f"nothing stored; {changes}{condition}"


def _changes(load: "Load") -> str:
    remedy = " (--sync removes them once no row is rejected)" if load.rejected else " (--sync removes them)"
    missing = " and removed" if load.removed else remedy if load.missing else ""
    corrected = f", {counted(load.corrected, 'correction')} from moved points" if load.corrected else ""
    return (
        f"{load.added:,} added, {load.changed:,} changed, {load.unchanged:,} unchanged, "
        f"{load.missing:,} missing{missing}{corrected}"
    )
