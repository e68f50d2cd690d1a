"""A database of the user's own PostgreSQL server."""

from collections.abc import Collection
from typing import Any
from urllib.parse import quote

from engine.proof.calls import Call, inputs_of
from engine.proof.cases import Rows
from engine.proof.data.literals import literal, postgres_text
from engine.proof.data.setup import statements_for
from engine.proof.database import SEQUENCE, Fault
from engine.proof.own.adapter import NEXT, RESULT, Adapter, Counter, Invocation
from engine.proof.own.link import Bind, Link, Step
from engine.proof.postgres.connection import FIRST_USER_OID, fault_of, quoted
from engine.proof.postgres.database import for_sandbox
from engine.proof.postgres.preparation import application_path, extension_statements, schemas_of
from engine.sql.module import Routine, ScriptStatement
from engine.sql.types import TEXT, Kind, SqlType

_CATALOGS = ("class", "proc", "type", "collation", "operator", "conversion", "ts_config", "ts_dict", "cast", "opfamily")
_MADE = " UNION ALL ".join(f"SELECT tableoid, oid FROM pg_{name} WHERE oid >= {FIRST_USER_OID}" for name in _CATALOGS)
# Not what belongs to an extension, or is a part of something else. A partition key's column is a part of its own table.
_ALONE = """NOT EXISTS (
    SELECT FROM pg_depend WHERE classid = o.tableoid AND objid = o.oid AND objsubid = 0 AND deptype IN ('e', 'i'))"""
_LISTED = f"""
    SELECT {{}}, format('DROP %s IF EXISTS %s', replace(type, 'composite type', 'type'), identity)
    FROM ({{}}) o, pg_identify_object(o.tableoid, o.oid, 0)
    WHERE {_ALONE} AND coalesce(schema, '') !~ '^pg_(toast|temp)' AND type !~ 'index'"""
_SEQUENCES = """
    SELECT format('%I.%I', schemaname, sequencename), sequencename, start_value, increment_by,
           (SELECT min(format('%I.%I', nspname, relname)) FROM pg_depend JOIN pg_class t ON t.oid = refobjid
            JOIN pg_namespace n ON n.oid = relnamespace
            WHERE classid = 'pg_class'::regclass AND objid = format('%I.%I', schemaname, sequencename)::regclass
              AND refclassid = 'pg_class'::regclass AND deptype IN ('a', 'i'))
    FROM pg_sequences WHERE sequenceowner = current_user AND schemaname !~ '^pg_temp'"""
_TRIGGERS = """
    SELECT format('%I.%I', nspname, relname), quote_ident(tgname) FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid
    JOIN pg_namespace n ON n.oid = relnamespace WHERE NOT tgisinternal AND tgenabled = 'O'"""
# A cast to these, with no length, would cut a value to one character.
_ANY_LENGTH = {"char": "bpchar", "bit": "varbit"}


class PostgresAdapter(Adapter):
    IDENTITY = "SELECT current_setting('server_version'), current_database()"
    OBJECTS = f"SELECT name, dropping || ' CASCADE' FROM ({_LISTED.format('identity', _MADE)}) listed (name, dropping)"
    ROUTINES = _LISTED.format(
        "proname", f"SELECT tableoid, oid, proname FROM pg_proc WHERE oid >= {FIRST_USER_OID} AND prokind IN ('f', 'p')"
    )
    CONTAINERS = """
        SELECT extname, format('DROP EXTENSION %I CASCADE', extname) FROM pg_extension
        UNION ALL SELECT nspname, format('DROP SCHEMA %I', nspname) FROM pg_namespace WHERE nspname !~ '^pg_'"""
    COLUMNS = f"""
        SELECT nspname, relname, format('%I.%I', nspname, relname), attname, format_type(atttypid, atttypmod)
        FROM pg_class o JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = o.oid
        WHERE o.oid >= {FIRST_USER_OID} AND relkind IN ('r', 'p') AND relpersistence <> 't' AND NOT relispartition
          AND attnum > 0 AND NOT attisdropped AND {_ALONE} ORDER BY o.oid, attnum"""
    INDEXES = f"""
        SELECT pg_get_indexdef(oid) FROM pg_class WHERE oid >= {FIRST_USER_OID} AND relkind IN ('i', 'I')
        AND relpersistence <> 't' AND relnamespace <> 'pg_toast'::regnamespace"""
    STORED_VIEWS = "SELECT format('%I.%I', schemaname, matviewname) FROM pg_matviews WHERE ispopulated"
    POWERS = """
        SELECT CASE WHEN rolsuper THEN 'a superuser''s rights' ELSE 'the rights of ' || rolname END FROM pg_roles
        WHERE pg_has_role(oid, 'MEMBER') AND (rolsuper OR rolcreaterole OR rolname ~ '^pg_.*_server_(files|program)$')
        ORDER BY rolsuper DESC"""
    KEEPER_SETTINGS = ("SET lock_timeout = '30s'",)
    # Inside the script's own transaction, a failure must not take the other statements with it.
    SCRIPT_FLAGS = ("autosave=always",)
    END_OF_FILE = ("COMMIT", "SET check_function_bodies = off")

    def url_flags(self) -> list[str]:
        return [f"currentSchema={quote(','.join(map(quoted, application_path(self.module))))}"]

    def preparation(self) -> list[str]:
        return [f"CREATE SCHEMA IF NOT EXISTS {quoted(schema)}" for schema in schemas_of(self.module)]

    def loading(self, statement: ScriptStatement) -> list[str | Step]:
        if statement.kind == "extension":
            return list(extension_statements(statement, "CURRENT_USER"))
        if (sql := for_sandbox(statement)) is None:
            return []
        path = self._using(statement.search_path, and_all=statement.kind == "data")
        if statement.copy_data:
            rows = statement.copy_data.text
            return [path, Step("copy", sql, rows=rows if not rows or rows.endswith("\n") else f"{rows}\n")]
        return [sql] if statement.kind == "setting" else [path, sql]

    def setup(self, rows: Rows) -> list[str]:
        return statements_for(rows, self.layout)

    def literal(self, value: Any, type_: SqlType) -> str:
        return literal(value, type_, is_mysql=False)

    def invocation(self, call: Call) -> Invocation:
        routine = call.routine
        assert routine
        keys = {id(parameter): name for name, parameter in inputs_of(routine).items()}
        arguments, binds, by_name = [], [], False
        for parameter in routine.parameters:
            key = keys.get(id(parameter))
            if key is None and not (parameter.mode == "out" and routine.kind == "procedure"):
                continue
            if key is not None and key not in call.args:
                by_name = True
                continue
            value = call.args.get(key or "")
            binds.append(Bind("OTHER", None if value is None else postgres_text(value, parameter.type)))
            named = f"{quoted(parameter.name)} => " if by_name and parameter.name else ""
            arguments.append("VARIADIC " * (parameter.mode == "variadic") + named + _cast(parameter.type))
        written = f"{quoted(routine.schema or 'public', routine.name)}({', '.join(arguments)})"
        settings, outs = [self._using(call.search_path, and_all=True)], _outs(routine, call)
        if routine.kind == "procedure":
            # It may commit only outside a transaction, and a cursor lasts only inside one.
            has_cursors = any(each.type.kind is Kind.CURSOR for each in routine.parameters)
            return Invocation(f"CALL {written}", binds, outs, "row", has_cursors, settings=settings)
        if routine.returns_set:
            return Invocation(f"SELECT * FROM {written}", binds, settings=settings)
        is_whole = sum(each.mode in ("out", "inout") for each in routine.parameters) == 1
        return Invocation(f"SELECT {'* FROM ' * (not is_whole)}{written}", binds, outs, "row", settings=settings)

    def fault(self, sqlstate: str, code: int, message: str) -> Fault:
        return fault_of(sqlstate)

    def unguarding(self, keeper: Link, tables: Collection[str]) -> tuple[list[str], list[str]]:
        own = [(table, name) for table, name in keeper.texts(_TRIGGERS) if table in tables]
        off, on = ([f"ALTER TABLE {t} {word} TRIGGER {name}" for t, name in own] for word in ("DISABLE", "ENABLE"))
        return off, on

    def emptying(self, keeper: Link, tables: Collection[str]) -> list[str]:
        return [f"TRUNCATE {', '.join(tables)} CASCADE"]

    def counters(self, keeper: Link) -> list[Counter]:
        listed = keeper.texts(_SEQUENCES)
        nexts = keeper.run(*(f"SELECT last_value + is_called::int * {row[3]} FROM {row[0]}" for row in listed))
        return [
            Counter(
                (SEQUENCE + name, table),
                int(keeper.cell(result["sets"][0][0][0]) or 0),
                int(first),
                f"SELECT setval({self.literal(sequence, TEXT)}, {NEXT}, false)",
            )
            for (sequence, name, first, _, table), result in zip(listed, nexts, strict=True)
        ]

    def own_table(self, name: str) -> str:
        return f"public.{name}"

    def copying(self, temporary_table: str, copy: str) -> str:
        return super().copying(f"pg_temp.{temporary_table}", copy)

    def _using(self, own: tuple[str, ...], *, and_all: bool) -> str:
        path = ",".join(map(quoted, dict.fromkeys([*own, *schemas_of(self.module) * and_all])))
        return f"SELECT pg_catalog.set_config('search_path', {self.literal(path, TEXT)}, false)"


def _cast(type_: SqlType) -> str:
    name = type_.element.name if type_.element else type_.name
    return "?" if name.startswith("any") else f"CAST(? AS {_ANY_LENGTH.get(name, name)}{'[]' * bool(type_.element)})"


def _outs(routine: Routine, call: Call) -> list[str]:
    """What the source leaves unnamed is called as the manifest calls it."""
    names = [each.name or "" for each in routine.parameters if each.mode in ("out", "inout")]
    names = names or [field.name for field in routine.returns.fields]
    bound = list(call.unit.binding.out) if call.unit.binding else []
    if not names:
        return [] if routine.returns.kind is Kind.VOID else [RESULT]
    return [name or [*bound[place:], f"column{place + 1}"][0] for place, name in enumerate(names)]
