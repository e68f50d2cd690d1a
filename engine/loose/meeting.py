"""Finds what a literal or placeholder meets: the column that gives it a type and a name."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from sqlglot import exp

from engine.ir.analysis.resolver import Output
from engine.ir.analysis.statement import SqlStatement
from engine.ir.analysis.wording import column_words
from engine.ir.words import split_words
from engine.options import Dialect
from engine.sql.types import BIGINT, DATE, INT, TEXT, UNKNOWN, Field, Kind, SqlType, array_of


class Use(Enum):
    EQUALS = auto()
    DIFFERS = auto()
    LOWER_BOUND = auto()
    UPPER_BOUND = auto()
    MEMBER = auto()
    PATTERN = auto()
    ASSIGNED = auto()
    INSERTED = auto()
    # Added to a column, multiplied with it and so on.
    OPERAND = auto()
    LIMIT = auto()
    OFFSET = auto()
    # The number of an INTERVAL.
    PERIOD = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Meeting:
    use: Use = Use.OTHER
    type: SqlType = UNKNOWN
    # What it meets, in plain words.
    subject: str = "value"
    # Set where it meets a column as it stands, and not an expression.
    column: Field | None = None
    table: str = ""


DECIMAL = SqlType(Kind.DECIMAL, "decimal")
_COMPARISONS: dict[type[exp.Expr], tuple[Use, Use]] = {
    # With the value on the right, and on the left.
    **dict.fromkeys((exp.EQ, exp.NullSafeEQ), (Use.EQUALS, Use.EQUALS)),
    **dict.fromkeys((exp.NEQ, exp.NullSafeNEQ), (Use.DIFFERS, Use.DIFFERS)),
    **dict.fromkeys((exp.GT, exp.GTE), (Use.LOWER_BOUND, Use.UPPER_BOUND)),
    **dict.fromkeys((exp.LT, exp.LTE), (Use.UPPER_BOUND, Use.LOWER_BOUND)),
}
PATTERNS = (exp.Like, exp.ILike, exp.RegexpLike, exp.SimilarTo)
_OF_TEXT = frozenset("lower upper ltrim rtrim md5 sha sha1 to_date to_timestamp str_to_date".split())
_PARTS = frozenset("year quarter month week day hour date length".split())
_OF_ALIKE = frozenset("coalesce ifnull nullif greatest least".split())
_OF_DATES = frozenset("date date_add date_sub datediff year month last_day".split())


def meeting_of(node: exp.Expr, sql: SqlStatement) -> Meeting:
    parent = node.parent
    match parent:
        case exp.Paren() | exp.Neg() | exp.Collate() | exp.Alias():
            return meeting_of(parent, sql)
        case exp.Cast():
            return replace(meeting_of(parent, sql), type=sql.resolver.values.declared(parent.to))
        case exp.Any() | exp.All():
            met = meeting_of(parent, sql)
            return replace(met, use=Use.MEMBER, type=array_of(met.type))
        case exp.Limit() | exp.Fetch() if node.arg_key != "offset":
            return Meeting(Use.LIMIT, INT, "limit")
        case exp.Limit() | exp.Offset():
            return Meeting(Use.OFFSET, INT, "offset")
        case exp.Interval():
            unit = parent.text("unit").lower().rstrip("s")
            return Meeting(Use.PERIOD, INT, f"{unit}s") if unit else Meeting()
        case exp.Between() if node.arg_key != "this":
            return _met(Use.LOWER_BOUND if node.arg_key == "low" else Use.UPPER_BOUND, parent.this, sql)
        case exp.Between():
            return replace(_met(Use.EQUALS, parent.args["low"], sql), subject="value", column=None)
        case exp.In() if node.arg_key != "this":
            return _met(Use.MEMBER, parent.this, sql)
        case exp.In() if parent.args.get("query") or parent.expressions:
            return _met(Use.EQUALS, parent.args.get("query") or parent.expressions[0], sql)
        case exp.Tuple() | exp.Select():
            return _by_position(node, parent, sql)
        case exp.Anonymous():
            return _in_call(node, parent, sql)
        case exp.If() | exp.Case() if node.arg_key in ("true", "default") and (case := node.find_ancestor(exp.Case)):
            return replace(meeting_of(case, sql), use=Use.OTHER)
        case exp.Concat() | exp.DPipe() | exp.Trim():
            return _in_text(node, parent, sql)
        case exp.Binary():
            return _beside(node, parent, sql)
    return Meeting()


def _met(use: Use, other: exp.Expr, sql: SqlStatement) -> Meeting:
    values = sql.resolver.values
    type_ = values.types.get(id(other), UNKNOWN)
    if found := values.found.get(id(other.unnest())):
        table = found.relation.table.name if found.relation.table else found.relation.alias
        return Meeting(use, found.column.type, found.column.name, found.column, table)
    fold = sql.surroundings.grammar.catalog.fold
    for output in sql.outputs or ():
        if isinstance(other, exp.Column) and fold(output.label or "") == fold(sql.tree.name(other.this)):
            return Meeting(use, output.value.type, output.label or "value")
    words = column_words(sql.resolver, Output(sql.resolver.values.semantics.string(""), None, other))
    call = sql.tree.name(other).lower() if isinstance(other, exp.Anonymous) else ""
    if call in ("timestampdiff", "datediff"):
        return Meeting(use, type_, "days" if call == "datediff" else f"{other.expressions[0].name.lower()}s")
    if call in _PARTS:
        words = f"{words} {call}"
    # A blank ends the name of another parameter.
    is_named = other.find(exp.Column, exp.Anonymous) and not words.endswith(" ")
    return Meeting(use, type_, words if is_named else "value")


def _beside(node: exp.Expr, parent: exp.Binary, sql: SqlStatement) -> Meeting:
    on_left = node.arg_key == "this"
    other = parent.expression if on_left else parent.this
    if isinstance(parent, exp.EQ) and parent.arg_key == "expressions" and _assigns(parent.parent):
        return _met(Use.ASSIGNED, other, sql)
    if isinstance(other, exp.Any | exp.All):
        met = _met(Use.EQUALS, other.this, sql)
        return replace(met, type=met.type.element or met.type, subject=f"{met.subject} item", column=None)
    if type(parent) in _COMPARISONS:
        return _met(_COMPARISONS[type(parent)][on_left], other, sql)
    if isinstance(parent, PATTERNS):
        met = _met(Use.PATTERN, other, sql)
        operator = sql.tree.tokens[(sql.tree.index(node) or sql.tree.index(node.find(exp.Identifier) or node) or 1) - 1]
        # PostgreSQL's operators on arrays and jsonb are read as LIKE.
        if operator.key in ("?", "?|", "?&"):
            return Meeting(Use.OTHER, TEXT if operator.key == "?" else array_of(TEXT), f"{met.subject} key")
        return replace(met, use=Use.EQUALS) if operator.key in ("@>", "<@", "&&") else replace(met, type=TEXT)
    if not isinstance(parent, exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Mod):
        return Meeting()
    met = _met(Use.OPERAND, other, sql)
    if isinstance(other, exp.Interval):
        return meeting_of(parent, sql) if isinstance(parent, exp.Add | exp.Sub) else meeting_of(other.this, sql)
    if met.type.kind in (Kind.TIMESTAMP, Kind.TIMESTAMPTZ) and sql.dialect is Dialect.POSTGRES and not on_left:
        return Meeting(Use.OTHER, SqlType(Kind.INTERVAL, "interval"), "period")
    if met.type.kind is Kind.DATE:
        return Meeting(Use.OTHER, INT, "days")
    if not met.type.is_number:
        return Meeting()
    if isinstance(parent, exp.Mul | exp.Div):
        subject = f"{met.subject} {'factor' if isinstance(parent, exp.Mul) else 'divisor'}"
        # PostgreSQL divides whole numbers without a fraction.
        is_whole = isinstance(parent, exp.Div) and sql.dialect is Dialect.POSTGRES
        return replace(met, subject=subject, type=met.type if is_whole else DECIMAL)
    return replace(met, subject=f"{met.subject} {'decrease' if isinstance(parent, exp.Sub) else 'increase'}")


def _assigns(clause: exp.Expr | None) -> bool:
    return isinstance(clause, exp.Update | exp.OnConflict)


def _in_text(node: exp.Expr, whole: exp.Expr, sql: SqlStatement) -> Meeting:
    """A piece of a longer text. Only the piece between the wildcards is a sample."""
    met = meeting_of(whole, sql)
    is_glue = isinstance(node, exp.Literal) and not any(each.isalnum() for each in node.this)
    is_piece = met.use is Use.PATTERN or isinstance(whole, exp.Trim)
    return replace(met, type=TEXT, use=met.use if is_piece and not is_glue else Use.OTHER)


def _in_call(node: exp.Expr, call: exp.Anonymous, sql: SqlStatement) -> Meeting:
    name, is_first = sql.tree.name(call).lower(), node is call.expressions[0]
    if name in ("concat", "concat_ws"):
        return _in_text(node, call, sql)
    if name in (*_OF_TEXT, "sha2", "crypt") and is_first:
        return replace(meeting_of(call, sql), type=TEXT)
    if name in _OF_DATES and is_first:
        met = meeting_of(call, sql)
        return met if met.type.kind in (Kind.TIMESTAMP, Kind.TIMESTAMPTZ) else replace(met, type=DATE)
    others = [each for each in call.expressions if each is not node and id(each) in sql.resolver.values.found]
    if name in _OF_ALIKE:
        return _met(Use.OTHER, others[0], sql) if others else replace(meeting_of(call, sql), use=Use.OTHER)
    if name in ("find_in_set", "instr", "locate", "strpos") and others:
        return replace(_met(Use.EQUALS, others[0], sql), type=TEXT, column=None)
    return replace(meeting_of(call, sql), use=Use.OTHER) if name == "if" and not is_first else Meeting()


def _by_position(node: exp.Expr, row: exp.Expr, sql: SqlStatement) -> Meeting:
    """An item of an inserted row, or of a row that is compared with another."""
    place, holder = node.index or 0, row.parent.parent if isinstance(row.parent, exp.Values) else row.parent
    if isinstance(holder, exp.Insert) and node.arg_key == "expressions":
        listed = holder.this.expressions if isinstance(holder.this, exp.Schema | exp.Tuple) else []
        columns = sql.resolver.scopes[id(holder.find_ancestor(exp.Merge) or holder)].relations[0].columns or []
        if listed and place < len(listed):
            name = sql.tree.name(listed[place].find(exp.Identifier) or listed[place]).lower()
            columns, place = [each for each in columns if each.name.lower() == name], 0
        if place < len(columns):
            column = columns[place]
            return Meeting(Use.INSERTED, column.type, column.name, column, sql.resolver.subject or "")
    if isinstance(holder, exp.Predicate) and isinstance(holder.this, exp.Tuple) and holder.this is not row:
        use = Use.ASSIGNED if _assigns(holder.parent) else _COMPARISONS.get(type(holder), (Use.EQUALS,))[0]
        return _met(use, holder.this.expressions[place], sql) if place < len(holder.this.expressions) else Meeting()
    return Meeting()


def name_choices(met: Meeting, *, is_list: bool) -> list[str]:
    """Names for a parameter, best first, in plain words."""
    subject, is_time = met.subject, met.type.kind in (Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)
    if is_list or (met.use is Use.MEMBER and met.type.element):
        subject = plural(subject)
    elif met.use is Use.LOWER_BOUND:
        subject = f"{subject} from" if is_time else f"min {subject}"
    elif met.use is Use.UPPER_BOUND:
        subject = f"{subject} to" if is_time else f"max {subject}"
    second = {Use.ASSIGNED: f"new {subject}", Use.DIFFERS: f"excluded {subject}", Use.PATTERN: f"{subject} pattern"}
    first = second[met.use] if met.use is Use.DIFFERS else subject
    return [first, second.get(met.use, subject), f"{met.table} {second.get(met.use, subject)}"]


def plural(name: str) -> str:
    last = (split_words(name) or [""])[-1]
    if not last.isascii() or not last[-1:].isalpha() or last.endswith(("s", "x", "h", "y")):
        return f"{name} list"
    return " ".join([*split_words(name)[:-1], f"{last}s"])


def literal_type(text: str) -> SqlType:
    """Of a number as written."""
    if not text.lstrip("-+").isdigit():
        return DECIMAL
    return INT if abs(int(text[:12])) < 2**31 else BIGINT if len(text) < 19 else DECIMAL
