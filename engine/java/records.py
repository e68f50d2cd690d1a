"""The records that stand for rows and results."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial

from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.routines import LoweredRoutine
from engine.ir.shapes import QueryRow, java_key
from engine.ir.values import Apply
from engine.ir.words import bare_name
from engine.java import names
from engine.java.source_file import JavaFile
from engine.java.text import javadoc
from engine.options import Options
from engine.sql.types import Kind, SqlType

_VARIABLE_LIKE = re.compile(r"[pvo]_|_")


def components(row: SqlType) -> list[str]:
    """A variable's prefix is dropped from a result's fields; a table's columns keep their names."""
    is_result = isinstance(row, QueryRow) and row.hints[0].endswith(" result")
    candidates = {
        index: [bare_name(name) if is_result or _VARIABLE_LIKE.match(name) else name, name, f"{name} value"]
        for index, name in enumerate(field.name for field in row.fields)
    }
    return list(names.distinct(candidates, names.camel, ["fields"]).values())


def _rows_in(type_: SqlType) -> Iterator[SqlType]:
    if type_.element:
        yield from _rows_in(type_.element)
    if type_.kind is Kind.ROW:
        yield type_
        for field in type_.fields:
            yield from _rows_in(field.type)


class Records:
    def __init__(self, routines: Sequence[LoweredRoutine], suffix: str, reserved: Iterable[str]) -> None:
        self._rows: dict[Hashable, SqlType] = {}
        self._need_empty: set[Hashable] = set()
        self._changed_fields: dict[Hashable, set[int]] = defaultdict(set)
        self._sent_whole: set[Hashable] = set()
        for routine in routines:
            self._collect(routine)
        candidates = {key: self._hints(row) for key, row in self._rows.items()}
        self.names = names.distinct(candidates, partial(names.pascal, suffix=suffix), reserved)

    def _collect(self, routine: LoweredRoutine) -> None:
        parts = routine.all_expressions()
        variables = [each.variable for each in stmt.walk(routine.body) if isinstance(each, stmt.Assign)]
        types = [
            routine.results.type,
            *(each.type for each in (*routine.parameters, *variables)),
            *(p.type for p in parts),
        ]
        for row in (row for type_ in types for row in _rows_in(type_)):
            self._rows.setdefault(java_key(row), row)
        for part in parts:
            if isinstance(part, ir.EmptyRow):
                self._need_empty.add(java_key(part.type))
            elif isinstance(part, ir.WithField):
                self._changed_fields[java_key(part.type)].add(part.index)
            elif (isinstance(part, ir.RunQuery) and not part.query.name) or (
                isinstance(part, Apply) and part.owner == "Texts"
            ):
                self._sent_whole |= {java_key(row) for arg in part.args for row in _rows_in(arg.type)}

    @staticmethod
    def _hints(row: SqlType) -> list[str]:
        if isinstance(row, QueryRow):
            return [
                *row.hints,
                f"{row.hints[0]} with {row.fields[0].name}",
                f"{row.hints[0]} with {row.fields[-1].name}",
            ]
        own = row.name.rpartition(".")[2]
        return [own, f"{own} row", row.name]

    def files(self, options: Options) -> list[tuple[JavaFile, str]]:
        files = [(JavaFile(options, "model", self.names[key], self.names), key) for key in self._rows]
        return [(file, file.text(self._lines(file, key))) for file, key in files]

    def _lines(self, file: JavaFile, key: Hashable) -> list[str]:
        row = self._rows[key]
        fields = list(zip(components(row), row.fields, strict=True))
        declared = [f"{file.type(field.type)} {name}" for name, field in fields]
        purpose = row.purpose if isinstance(row, QueryRow) else f"A row of {row.name}."
        tags = [(f"@param {name}", field.comment) for name, field in fields if field.comment]
        interface = f" implements {file.use('Composite')}" if key in self._sent_whole else ""
        lines = [*javadoc(purpose, tags), f"public record {file.name}({', '.join(declared)}){interface} {{"]
        if key in self._need_empty:
            nulls = ", ".join(["null"] * len(fields))
            lines += [
                "",
                "/** Every field is NULL. */",
                f"public static final {file.name} EMPTY = new {file.name}({nulls});",
            ]
        values = ", ".join(name for name, _ in fields)
        for index in sorted(self._changed_fields.get(key, ())):
            method = f"public {file.name} with{names.pascal(fields[index][0])}({declared[index]})"
            lines += ["", f"{method} {{", f"return new {file.name}({values});", "}"]
        if interface:
            boxed = f"{file.use('Arrays')}.<Object>asList({values})"
            lines += ["", "@Override", f"public {file.use('List')}<Object> fields() {{", f"return {boxed};", "}"]
        return [*lines, "}"]
