"""Which columns a routine's parameter is compared with or stored in, also by the routines that it is passed to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sqlglot import exp

from engine.gates.candidate.queries import Query as ReadQuery
from engine.gates.candidate.queries import read_query
from engine.ir import expressions as ir
from engine.ir import statements as stmt
from engine.ir.queries import Query
from engine.ir.routines import LoweredRoutine
from engine.ir.values import Apply, Expr, Literal
from engine.sql.catalog import Catalog, Column, Table
from engine.sql.module import Routine


@dataclass
class Uses:
    stored: list[tuple[Table, Column]] = field(default_factory=list)
    compared: list[tuple[Table, Column]] = field(default_factory=list)
    # The texts that it is tested against, such as the 'ALL' that switches a filter off.
    texts: list[str] = field(default_factory=list)
    # Whether it is also a pattern, or a part of a longer text.
    is_free: bool = False


def parsed(query: Query, catalog: Catalog) -> ReadQuery | None:
    if not query.analysis:
        return None
    names = {reference.name.lower() for reference, _ in query.analysis.bindings.values()}
    read = read_query(query.analysis.tree.tokens, catalog, names)
    return read if read.root else None


class Flows:
    def __init__(self, lowered: Mapping[Routine, LoweredRoutine], catalog: Catalog) -> None:
        self._lowered = lowered
        self._catalog = catalog
        self._tables = {table.name.lower(): table for table in catalog.tables.values()}
        self._parsed: dict[Query, ReadQuery | None] = {}

    def of(self, routine: LoweredRoutine, parameter: ir.Variable) -> Uses:
        uses, seen, pending = Uses(), {parameter}, [(routine, parameter)]
        while pending:
            routine, variable = pending.pop()
            assigned = (each for each in stmt.walk(routine.body) if isinstance(each, stmt.Assign))
            if any(each.variable is variable and _plain(each.value) is not variable for each in assigned):
                # What reaches the columns is no longer the argument.
                uses.is_free = True
                continue
            for part in routine.all_expressions():
                operands = part.operands
                if not any(_plain(each) is variable for each in operands):
                    continue
                if isinstance(part, ir.RunQuery):
                    self._in_query(part.query, variable.name.lower(), uses)
                elif isinstance(part, ir.CallRoutine) and (callee := self._lowered.get(part.routine)):
                    for given, own in zip(part.args, callee.parameters, strict=False):
                        if _plain(given) is variable and own not in seen:
                            seen.add(own)
                            pending.append((callee, own))
                elif _plain(part) is not variable:
                    literals = (
                        each.value for inner in operands for each in ir.walk(inner) if isinstance(each, Literal)
                    )
                    uses.texts += [each for each in literals if isinstance(each, str) and part.type == ir.TRUE.type]
        return uses

    def _in_query(self, query: Query, name: str, uses: Uses) -> None:
        if query not in self._parsed:
            self._parsed[query] = parsed(query, self._catalog)
        if not (read := self._parsed[query]) or not read.root:
            return
        for node in (each for each in read.root.find_all(exp.Placeholder) if each.name == name):
            parent = node.parent
            if isinstance(parent, exp.EQ | exp.NullSafeEQ | exp.NEQ | exp.In):
                for other in parent.iter_expressions():
                    if isinstance(other, exp.Literal) and other.is_string:
                        uses.texts.append(other.name)
                    elif isinstance(other, exp.Column) and (found := self._column(other.table, other.name)):
                        (uses.stored if isinstance(parent.parent, exp.Update) else uses.compared).append(found)
            elif isinstance(parent, exp.Like | exp.ILike):
                uses.is_free = True
            else:
                uses.stored += self._inserted(node)

    def _inserted(self, node: exp.Expr) -> Iterator[tuple[Table, Column]]:
        row = node.parent
        holder = row.parent if isinstance(row, exp.Tuple) and isinstance(row.parent, exp.Values) else row
        insert = holder and holder.parent
        if isinstance(holder, exp.Values | exp.Select) and isinstance(insert, exp.Insert) and node.index is not None:
            named = insert.this.find(exp.Table)
            if table := self._tables.get(named.name):
                names = [each.name for each in insert.this.expressions] or [each.name for each in table.columns]
                if node.index < len(names) and (found := self._column(named.name, names[node.index])):
                    yield found

    def _column(self, table_name: str, name: str) -> tuple[Table, Column] | None:
        table = self._tables.get(table_name)
        columns = (each for each in table.columns if each.name.lower() == name.lower()) if table else iter(())
        return (table, column) if table and (column := next(columns, None)) else None


def _plain(value: Expr) -> ir.Variable | None:
    """The variable that it is, but for casts."""
    while True:
        if isinstance(value, ir.Present):
            value = value.value
        elif isinstance(value, Apply) and value.owner.endswith("Casts") and value.args:
            value = value.args[0]
        else:
            return value.variable if isinstance(value, ir.Read) else None
