"""A routine's names, block by block."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.ir.expressions import Variable
from engine.ir.lowering.row_source import Rows
from engine.ir.statements import Assign, Stmt
from engine.sql import statement_tree as tree


@dataclass(eq=False)
class Symbol:
    name: str
    # None for a `record` or a cursor that has no shape yet.
    variable: Variable | None
    # The statements of its block, where a variable that comes later gets its starting value.
    home: list[Stmt]
    not_null: bool = False
    is_output: bool = False
    # How many loops stand around its declaration, for as long as it must still be NULL.
    untouched_in: int | None = None


@dataclass(eq=False)
class RecordSymbol(Symbol):
    """PL/pgSQL's `record`: one Java variable for each shape that it takes."""

    shapes: list[Variable] = field(default_factory=list)
    assignments: list[Assign] = field(default_factory=list)
    is_used_whole: bool = False
    # Whether one shape serves for every row that it is given.
    is_merged: bool = False


@dataclass(eq=False)
class CursorSymbol(Symbol):
    declaration: tree.DeclareCursor | None = None
    names: "Names | None" = None
    parameters: list[Variable] = field(default_factory=list)
    rows: Rows | None = None
    # Whether the caller is to read it.
    escapes: bool = False
    # For WHERE CURRENT OF: where its rows hold each column of the key, and the row of a FOR over it.
    key: dict[str, int] = field(default_factory=dict)
    loop_row: Variable | None = None


@dataclass(eq=False)
class Names:
    label: str | None = None
    parent: "Names | None" = None
    # MySQL keeps cursors and conditions apart from variables; their keys have a prefix.
    symbols: dict[str, Symbol] = field(default_factory=dict)
    conditions: dict[str, tree.Condition] = field(default_factory=dict)

    def outwards(self) -> list["Names"]:
        return [self, *(self.parent.outwards() if self.parent else ())]

    def find(self, parts: Sequence[str]) -> tuple[Symbol, Sequence[str]] | None:
        """The symbol that a dotted name starts with, and the field names after it."""
        for names in self.outwards():
            symbol = names.symbols.get(parts[0])
            if symbol and (len(parts) == 1 or symbol.variable is None or _has_fields(symbol.variable)):
                return symbol, parts[1:]
            if len(parts) > 1 and names.label == parts[0] and parts[1] in names.symbols:
                return names.symbols[parts[1]], parts[2:]
        return None


def _has_fields(variable: Variable) -> bool:
    return bool(variable.type.fields) or variable.type.name == "DynamicRow"
