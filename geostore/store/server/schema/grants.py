"""The rights that roles have on geostore's objects, noted by name before an upgrade and given again after it."""

from collections.abc import Sequence
from typing import NamedTuple

from geostore.store.server.database import Connection, value
from geostore.store.server.schema.inventory import SchemaObject

# PUBLIC may call any new function, so its right is worth noting only where geostore had taken that away.
_RIGHTS = """
    SELECT object, attname, privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
           is_grantable
    FROM (
        SELECT oid, NULL, relacl, relowner, true FROM pg_class WHERE oid = ANY (%(relations)s::oid[])
        UNION ALL SELECT attrelid, attname, attacl, 0, true FROM pg_attribute
        WHERE attrelid = ANY (%(relations)s::oid[]) AND NOT attisdropped
        UNION ALL SELECT oid, NULL, proacl, proowner, prosecdef FROM pg_proc WHERE oid = ANY (%(routines)s::oid[])
    ) lists (object, attname, acl, owner, notes_public), aclexplode(acl)
    WHERE CASE grantee WHEN 0 THEN notes_public ELSE grantee <> owner END"""

_CLOSED_ROUTINES = """
    SELECT ARRAY(SELECT proname::text FROM pg_proc WHERE oid = ANY (%s::oid[])
                 AND NOT prosecdef AND NOT has_function_privilege('public', oid, 'EXECUTE'))"""

_COLUMNS = "SELECT ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = %s::oid AND NOT attisdropped)"
_WRITERS_RIGHTS = {("TABLE inbox", "INSERT")} | {
    (f"ROUTINE {name}", "EXECUTE") for name in ("enqueue", "remove", "correct", "undo_correction")
}


class Right(NamedTuple):
    label: str
    column: str | None
    privilege: str
    grantee: str  # quoted
    is_grantable: bool


class Grants(NamedTuple):
    rights: set[Right]
    closed_routines: list[str]  # those that the owner took away from PUBLIC
    readers: set[str]  # roles with all that `grant_reader` gave, who get whatever it gives now
    writers: set[str]


def note(connection: Connection, objects: Sequence[SchemaObject]) -> Grants:
    relations = {each.oid: each.label for each in objects if each.kind in ("TABLE", "VIEW", "SEQUENCE")}
    routines = {each.oid: each.label for each in objects if each.kind == "ROUTINE"}
    labels = relations | routines
    rows = connection.execute(_RIGHTS, {"relations": list(relations), "routines": list(routines)})
    rights = {Right(labels[oid], *rest) for oid, *rest in rows}

    def holders(wanted: set[tuple[str, str]]) -> set[str]:
        held = {(right.grantee, right.label, right.privilege) for right in rights if right.column is None}
        roles = {right.grantee for right in rights} - {"PUBLIC"}
        return {role for role in roles if all((role, *each) in held for each in wanted)}

    views = [each.label for each in objects if each.kind == "VIEW"]
    readers = holders({(label, "SELECT") for label in [*views, "TABLE locations"]})
    closed = value(connection, _CLOSED_ROUTINES, [list(routines)])
    return Grants(rights, closed, readers, readers & holders(_WRITERS_RIGHTS))


def give_again(connection: Connection, grants: Grants, objects: Sequence[SchemaObject]) -> None:
    """`objects` are all that the schema holds now."""
    # `grant_reader` begins by taking back all of a role's rights in the schema, even those on the user's own objects.
    untouched = note(connection, objects).rights if grants.readers else set()
    for role in grants.readers:
        connection.execute(f"SELECT geostore.grant_{'writer' if role in grants.writers else 'reader'}(%s)", [role])
    for target in objects:
        if target.kind == "ROUTINE" and target.name in grants.closed_routines:
            connection.execute(f"REVOKE EXECUTE ON ROUTINE {target.identity} FROM PUBLIC")
        for right in grants.rights | untouched:
            if right.label == target.label:
                _grant(connection, right, target)


def _grant(connection: Connection, right: Right, target: SchemaObject) -> None:
    if right.column and right.column not in value(connection, _COLUMNS, [target.oid]):
        return
    column = f' ("{right.column}")' if right.column else ""
    kind = "TABLE" if target.kind == "VIEW" else target.kind
    option = " WITH GRANT OPTION" if right.is_grantable else ""
    connection.execute(f"GRANT {right.privilege}{column} ON {kind} {target.identity} TO {right.grantee}{option}")
