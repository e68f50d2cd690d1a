"""What translating a module yields. All of it can be stored as JSON."""

from typing import Literal

from pydantic import BaseModel

from engine.findings import Finding

UnitKind = Literal["procedure", "function", "statement", "trigger"]


class BoundParameter(BaseModel):
    """An IN or INOUT parameter."""

    # As in the source and in a cases file; `$1`, `$2`... where the source gives no name.
    name: str
    sql_type: str
    # The SQL expression that applies when a case leaves the parameter out.
    default: str | None = None
    # Set where the Java takes it as a component of a query or command record, its only argument.
    component: str | None = None


class BoundResultSet(BaseModel):
    """Where a result set is found. A null there means that the routine did not send it."""

    # A component of the returned record, or None for the returned value itself.
    accessor: str | None = None
    # `rows` is a list of rows, `row` one row or null for none, `value` the one value of its one row,
    # and `sets` a list of result sets.
    shape: Literal["rows", "row", "value", "sets"] = "rows"
    # False where the original's query has no ORDER BY, so that the rows may come in any order.
    ordered: bool = True


class Binding(BaseModel):
    """How to call a unit's Java and read an outcome from it. A row is a record, read in component order, or a value."""

    java_class: str
    method: str
    # In the method's order. An overload of the same name exists for each run of trailing defaults left out.
    parameters: list[BoundParameter]
    # Whether the returned value is the outcome's `returns`.
    returns: bool = False
    # OUT and INOUT parameter, or field of a returned composite -> component of the returned record.
    out: dict[str, str] = {}
    result_sets: list[BoundResultSet] = []


class LiteralChoice(BaseModel):
    """How a placeholder or literal of a loose statement was taken."""

    name: str
    text: str
    role: Literal["parameter", "constant"]
    why: str


class OriginalStatement(BaseModel):
    """A loose statement as the proof runs it: `texts` with one parameter between each two."""

    texts: list[str]
    parameters: list[str]
    # The places of the result columns that the Java returns; None for all.
    kept_columns: list[int] | None = None
    # What USE or SET search_path had chosen.
    search_path: list[str] = []


class ExpressionCounts(BaseModel):
    """Procedural expressions by where they run. Subqueries are not counted."""

    java: int = 0
    database: int = 0


class Unit(BaseModel):
    """One routine, trigger or loose statement."""

    id: str
    name: str
    schema_name: str | None = None
    signature: str = ""
    kind: UnitKind
    file: str
    line: int
    end_line: int
    source: str
    # Why it was not translated, with file and line. None for a translated unit and for a trigger.
    reason: str | None = None
    binding: Binding | None = None
    # Whether a model wrote any of the code that it runs.
    by_model: bool = False
    # Mapper statements that it runs, as `namespace.id`.
    statements: list[str] = []
    features: list[str] = []
    findings: list[Finding] = []
    # Ids of the units whose Java it calls.
    calls: list[str] = []
    # Names of the functions and triggers that must stay in the database for it.
    depends_on: list[str] = []
    tables_read: list[str] = []
    tables_written: list[str] = []
    expressions: ExpressionCounts = ExpressionCounts()
    literals: list[LiteralChoice] = []
    original: OriginalStatement | None = None


class Manifest(BaseModel):
    """Ties the source to the Java. The proof binds through this alone."""

    format: Literal[1] = 1
    units: list[Unit]
    # Ids of the routines that stay in the database: triggers, `depends_on`, what the schema uses, and their callees.
    kept: list[str] = []
    # About the module as a whole.
    findings: list[Finding] = []
    # The paths of the files that a model wrote.
    model_files: list[str] = []


class Translation(BaseModel):
    manifest: Manifest
    # The Maven project, by relative path with forward slashes.
    files: dict[str, str]
