"""The columns that MySQL's CREATE TABLE ... SELECT makes from variables.

From a variable the server makes a column that holds any value of its type, or NULL. From a bound value it makes one
that fits only that value, so the statement has to say more than the source did.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from engine.ir.analysis.statement import SqlStatement
from engine.ir.lowering.context import Context
from engine.ir.queries import LINE_BREAK
from engine.sql.assumed_collation import SERVER_COLLATION
from engine.sql.catalog import Table
from engine.sql.cursor import Cursor
from engine.sql.tokens import Token, TokenKind
from engine.sql.types import Kind, SqlType

# Beyond this length the server makes a TEXT or BLOB column.
_LONGEST_VARYING = 512
_CAPACITIES = {"tiny": 255, "": 65_535, "medium": 16_777_215, "long": 4_294_967_295}
_WIDE_CHARACTER_SETS = ("utf", "ucs2", "gb", "big5", "sjis", "ujis", "cp932", "euc")
# The arguments and the parts of a query whose type has a say in that of the whole.
_TYPED_ARGUMENTS = {
    **dict.fromkeys("coalesce ifnull greatest least mod concat concat_ws replace".split(), slice(None)),
    **dict.fromkeys("nullif min max sum avg any_value first_value last_value lag lead".split(), slice(1)),
    **dict.fromkeys("abs round truncate floor ceil ceiling upper ucase lower lcase ltrim rtrim".split(), slice(1)),
    **dict.fromkeys("left right mid substring substr substring_index reverse".split(), slice(1)),
    **dict.fromkeys(("if", "elt"), slice(1, None)),
}
_TYPED_PARTS: dict[tuple[type[exp.Expr], ...], tuple[str, ...]] = {
    (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Neg): ("this", "expression"),
    (exp.Paren, exp.Alias, exp.Window, exp.Trim, exp.Substring, exp.Floor, exp.Ceil): ("this",),
    (exp.Case, exp.If): ("ifs", "default", "true", "false"),
    (exp.Select, exp.With, exp.Distinct): ("expressions", "with_", "from_", "joins", "group", "order"),
    (exp.SetOperation, exp.Subquery, exp.CTE, exp.From, exp.Join): ("this", "expression", "with_"),
    (exp.Group, exp.Order, exp.Ordered): ("this", "expressions"),
}
_REPEATING_CLAUSES = (exp.Group, exp.Order)


def keep_types(
    ctx: Context, sql: SqlStatement, columns: Sequence[tuple[exp.Expr, str]], table: Table, head: list[Token]
) -> list[Token]:
    """Gives `head`, the tokens before the query, with more columns declared. `table` has those that it had."""
    search_path = ctx.grammar.search_path
    database = ctx.grammar.catalog.collation_of(search_path) or SERVER_COLLATION
    inherited = table.collation or ctx.grammar.catalog.collation_of([table.schema]) or SERVER_COLLATION
    types = {id(node): reference.value.type for reference, node in sql.resolver.bindings.values()}
    is_union = isinstance(sql.tree.root.unnest(), exp.SetOperation)
    declared, definitions = [], []
    for item, name in columns:
        type_ = None if is_union else types.get(id(item.unalias().unnest()))
        if ctx.grammar.catalog.column(table, name):
            declared.append(item)
        elif column := type_ and _column_type(type_, database, inherited):
            declared.append(item)
            definitions.append(f"{sql.text.quoted(name)} {column}")
    _cast_operands(sql, declared, database)
    return _declaring(ctx, head, definitions) if definitions else head


def _declaring(ctx: Context, head: list[Token], definitions: Sequence[str]) -> list[Token]:
    """The server keeps the query's order for the columns that are also declared."""
    cursor = Cursor(head, ctx.grammar.dialect)
    cursor.until(("TABLE",))
    cursor.expect("TABLE")
    cursor.accept("IF", "NOT", "EXISTS")
    cursor.qualified_name()
    lines = ",".join(f"{LINE_BREAK}    {definition}" for definition in definitions)
    added = f"{lines},{LINE_BREAK}   " if cursor.accept("(") else f"({lines}{LINE_BREAK})"
    nowhere = replace(head[0].span, end=head[0].span.start)
    return [*head[: cursor.index], Token(TokenKind.WORD, nowhere, added, ""), *head[cursor.index :]]


def _column_type(type_: SqlType, database: str, inherited: str | None) -> str | None:
    """As the server makes it, which is often wider than the variable."""
    sign = " UNSIGNED" * (type_.unsigned or type_.name in ("bit", "year"))
    match type_.kind:
        case Kind.BOOLEAN | Kind.INTEGER:
            is_wide = (type_.length or 0) >= 10 if type_.name == "bit" else type_.bits >= 32
            return ("BIGINT" if is_wide else "INT") + sign
        case Kind.DECIMAL:
            return f"DECIMAL({type_.precision}, {type_.scale}){sign}"
        case Kind.REAL | Kind.DOUBLE:
            return type_.name.upper() + (f"({type_.precision}, {type_.scale})" if type_.precision else "")
        case Kind.DATE | Kind.TIME | Kind.TIMESTAMP | Kind.JSON:
            # Under explicit_defaults_for_timestamp = OFF, a TIMESTAMP would be NOT NULL.
            return type_.name.upper() + _fraction(type_) + " NULL" * (type_.name == "timestamp")
        case Kind.BYTES:
            return _sized(_length(type_), 1, "VARBINARY", "BLOB")
        case Kind.TEXT:
            collation = type_.collation or database
            width = 2 if collation.startswith(_WIDE_CHARACTER_SETS) and type_.name.endswith("text") else 1
            return _sized(_length(type_), width, "VARCHAR", "TEXT") + f" COLLATE {collation}" * (collation != inherited)
        case Kind.OTHER if type_.name != "vector":
            return "GEOMETRY"
    return None


def _fraction(type_: SqlType) -> str:
    return f"({type_.scale})" if type_.scale else ""


def _length(type_: SqlType) -> int:
    if type_.labels:
        return len(",".join(type_.labels)) if type_.name == "set" else max(map(len, type_.labels))
    return _CAPACITIES.get(type_.name[:-4], _CAPACITIES[""]) if type_.length is None else type_.length


def _sized(length: int, width: int, varying: str, large: str) -> str:
    if length <= _LONGEST_VARYING:
        return f"{varying}({length})"
    return next((size.upper() for size, most in _CAPACITIES.items() if length * width <= most), "LONG") + large


def _cast_operands(sql: SqlStatement, declared: Sequence[exp.Expr], database: str) -> None:
    """Where a variable only has a part in a column, as in a sum or a UNION, the server works the type out."""
    operands = {place: bound for place, bound in sql.resolver.bindings.items() if _passes_type_on(sql, bound[1])}
    settled = {id(part) for item in declared for part in item.walk()}
    whole = {id(item.unalias().unnest()) for item in declared}
    needed = {
        reference.name
        for reference, node in operands.values()
        if id(node) not in settled and not node.find_ancestor(*_REPEATING_CLAUSES)
    }
    # In every operand alike, since GROUP BY must repeat a selected expression exactly.
    for place, (reference, node) in operands.items():
        if reference.name in needed and id(node) not in whole and (cast := _cast(reference.value.type, database)):
            sql.text.wrap(place, *cast.split("?"))


def _passes_type_on(sql: SqlStatement, node: exp.Expr) -> bool:
    parent = node.parent
    if parent is None:
        return True
    if isinstance(parent, exp.Anonymous):
        typed = parent.expressions[_TYPED_ARGUMENTS.get(sql.tree.name(parent).lower(), slice(0))]
        counts = any(node is argument for argument in typed)
    else:
        counts = any(isinstance(parent, kinds) and node.arg_key in keys for kinds, keys in _TYPED_PARTS.items())
    return counts and _passes_type_on(sql, parent)


def _cast(type_: SqlType, database: str) -> str | None:
    """NULLIF lets the column hold NULL. The mapper itself casts dates, times, JSON and floating point."""
    match type_.kind:
        case Kind.BOOLEAN | Kind.INTEGER:
            return f"NULLIF(CAST(? AS {'UNSIGNED' if type_.unsigned else 'SIGNED'}), NULL)"
        case Kind.DECIMAL:
            return f"NULLIF(CAST(? AS DECIMAL({type_.precision}, {type_.scale})), NULL)"
        case Kind.REAL | Kind.DOUBLE:
            return "NULLIF(?, NULL)"
        case Kind.BYTES:
            # A cast of the value itself would pad it.
            return f"IF(TRUE, ?, CAST(NULL AS BINARY({_length(type_)})))"
        case Kind.TEXT:
            cast, collation = f"CAST(? AS CHAR({_length(type_)})", type_.collation or database
            character_set = collation.partition("_")[0]
            cast += f" CHARACTER SET {character_set})" if character_set != "utf8mb4" else ")"
            return cast + f" COLLATE {collation}" * (collation != SERVER_COLLATION)
    return None
