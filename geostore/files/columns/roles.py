"""What each of a table's columns means."""

from collections.abc import Sequence
from dataclasses import dataclass

from geostore.errors import InputError
from geostore.files.columns import synonyms
from geostore.files.columns.area_columns import AreaColumns
from geostore.files.columns.fields import Field, field_named, fields_of, sample_rows
from geostore.files.columns.position_columns import choose_position
from geostore.files.columns.text_columns import TextColumns, choose_id, choose_text
from geostore.files.options import NO_COLUMN, ReadOptions
from geostore.files.positions.parsing import PositionReader, Rows
from geostore.files.positions.plausibility import PositionCheck
from geostore.files.round_trip.darwin_core import marked_fields
from geostore.files.round_trip.geo_columns import ReturnedAnswers, are_ours, geo_fields
from geostore.files.table import Table


@dataclass
class ColumnRoles:
    kept: list[Field]  # the columns that are stored and exported
    id: Field | None
    words: TextColumns
    position: PositionReader | None
    is_position_confirmed: bool
    answers: ReturnedAnswers | None  # for a file that geostore wrote
    marks: list[Field]  # Darwin Core's columns that may say that a position is a prediction
    uncertainty: Field | None
    within: Field | None  # one column that the user named
    areas: AreaColumns
    withheld: list[Field]
    group: Field | None
    remark: str

    @property
    def read_fields(self) -> list[Field]:
        position = self.position.fields if self.position else []
        return list(filter(None, [self.id, self.words.title, *self.words.text, *position]))

    def by_role(self) -> dict[str, Sequence[Field | None]]:
        return {
            "id": [self.id],
            "title": [self.words.title],
            "text": self.words.text + self.words.places,
            "position": self.position.fields if self.position else [],
            "uncertainty": [self.uncertainty],
            "within": [self.within, *self.areas.fields],
            "grouped by": [self.group],
        }

    def __str__(self) -> str:
        roles = self.by_role()
        chosen = {role: ", ".join(field.name for field in fields if field) for role, fields in roles.items()}
        if self.position and self.position.projection:
            chosen["position"] += f" in {self.position.projection.name}"
        parts = [f"{role}: {value or 'none'}" for role, value in chosen.items() if value or role == "position"]
        return " ".join("; ".join(filter(None, [*parts, self.remark])).split())


def column_roles(table: Table, options: ReadOptions) -> ColumnRoles:
    if table.known:
        options = table.known._replace(**{name: value for name, value in options._asdict().items() if value})
    rows = sample_rows(table)
    fields = fields_of(table, rows)
    geo = geo_fields(fields)
    is_returned = are_ours(geo)
    own = [field for field in fields if not (is_returned and field in geo.values())]
    free = [field for field in fields if field not in geo.values()]

    is_confirmed = bool(options.lat or options.axes)
    candidates = fields if options.lat or options.position else free
    answers = None
    remark = ""
    if is_returned:
        layer = choose_position([], table, rows, ReadOptions())
        answers = ReturnedAnswers(geo, layer)
        remark = answers.remark
        try:
            position = _checked_position(
                candidates, table._replace(has_geometry=False), rows, options, is_confirmed=True
            )
        except InputError:
            if not layer:
                raise
            position = None  # the geometry has what flags once made of these columns
    else:
        position = _checked_position(candidates, table, rows, options, is_confirmed)
        if not position and "geo_lat" in geo:
            remark = "geo_lat and geo_lon may be predictions, so only --lat geo_lat --lon geo_lon reads them"

    group = field_named(options.group_by, own) if options.group_by else None
    id_field = None if group else choose_id(table, free, options)
    uncertainty = field_named(options.uncertainty, own) if options.uncertainty else None
    uncertainty = uncertainty or next(iter(_called(synonyms.UNCERTAINTY, free)), None)
    withheld = _called(synonyms.WITHHELD, free)
    marks = marked_fields(free)
    taken = [*filter(None, [id_field, group, uncertainty]), *withheld, *marks, *(position.fields if position else [])]
    within, areas = _confining(own, free, options)
    roles = ColumnRoles(
        kept=[field for field in own if not field.keys],
        id=id_field,
        words=choose_text(own, [*taken, *geo.values()], options),
        position=position,
        is_position_confirmed=is_confirmed or is_returned,
        answers=answers,
        marks=marks,
        uncertainty=uncertainty,
        within=within,
        areas=areas,
        withheld=[] if options.include_withheld else withheld,
        group=group,
        remark="; ".join(filter(None, [table.detail, *(position.remarks(rows) if position else []), remark])),
    )
    if options.columns:
        wanted = {field_named(name, roles.kept) for name in options.columns} | {id_field, *withheld}
        roles.kept = [field for field in roles.kept if field in wanted]
    return roles


def _confining(own: list[Field], free: list[Field], options: ReadOptions) -> tuple[Field | None, AreaColumns]:
    """A column that the user names is read by itself, unless it is one of the areas below a country's column."""
    if options.within_column == NO_COLUMN:
        return None, AreaColumns([])
    named = field_named(options.within_column, own) if options.within_column else None
    areas = AreaColumns(free)
    if named is None or (named in areas.fields and areas.levels[0] == "country" != areas.level_of(named)):
        return None, areas
    return named, AreaColumns([])


def _checked_position(
    fields: Sequence[Field], table: Table, rows: Rows, options: ReadOptions, is_confirmed: bool
) -> PositionReader | None:
    position = choose_position(fields, table, rows, options)
    if position:
        PositionCheck(position, is_confirmed).see(position.as_written(rows))
    return position


def _called(vocabulary: tuple[str, ...], fields: Sequence[Field]) -> list[Field]:
    return [field for field in fields if synonyms.squeezed(field.name) in vocabulary]
