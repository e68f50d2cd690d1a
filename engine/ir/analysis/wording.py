"""Says in a few words what a statement does, for the names of its mapper method and result columns."""

from sqlglot import exp

from engine.ir.analysis.cardinality import conjuncts
from engine.ir.analysis.resolver import Output, Resolver
from engine.ir.queries import Wording
from engine.sql.tokens import TokenKind

_AGGREGATE_WORDS = {"sum": "total", "avg": "average", "min": "min", "max": "max", "count": "count"}


def column_words(resolver: Resolver, output: Output) -> str:
    """A name for a result column that the source leaves unnamed."""
    calls = [resolver.tree.name(call).lower() for call in output.item.find_all(exp.Anonymous, bfs=False)]
    columns = list(dict.fromkeys(resolver.tree.name(c.this) for c in output.item.find_all(exp.Column, bfs=False)))
    aggregate = next((_AGGREGATE_WORDS[call] for call in calls if call in _AGGREGATE_WORDS), None)
    if aggregate == "count":
        return f"{columns[0]}_count" if columns and columns[0] != "*" else "row_count"
    if aggregate:
        return "_".join([aggregate, *(column for column in columns[:1] if not column.lower().startswith(aggregate))])
    if isinstance(output.item, exp.Literal):
        return "message" if output.item.is_string else "value"
    return (columns or calls or ["value"])[0]


def wording(resolver: Resolver, outputs: list[Output] | None) -> Wording:
    root = resolver.tree.root
    exists = root.expressions[0].find(exp.Exists) if isinstance(root, exp.Select) and root.expressions else None
    tests_rows = exists is not None and not root.args.get("from_")
    filtered = exists.this if exists and tests_rows else root.find(exp.Select, exp.Update, exp.Delete)
    keys, filters = _conditions(resolver, filtered) if filtered and not isinstance(root, exp.Insert) else ((), ())
    verb, subjects = ("exists", ()) if tests_rows else _action(resolver, root, outputs or [])
    strings = [token.value for token in resolver.tree.tokens if token.kind is TokenKind.STRING]
    marks = (
        *(text for text in strings if text.isidentifier() and 2 < len(text) < 20),
        *(table.name for table in resolver.reads),
        *(found.column.name for found in resolver.values.found.values()),
        *(resolver.tree.name(column) for schema in root.find_all(exp.Schema) for column in schema.expressions),
        *(reference.name for reference, _ in resolver.bindings.values()),
    )
    return Wording(verb, subjects, keys, filters, tuple(dict.fromkeys(marks)))


def _action(resolver: Resolver, root: exp.Expr, outputs: list[Output]) -> tuple[str, tuple[str, ...]]:
    if isinstance(root, exp.Insert):
        if resolver.tree.tokens[0].key == "REPLACE":
            return "replace", ()
        source = next((table.name for table in resolver.reads if table.name != resolver.subject), None)
        copies = source and not isinstance(root.expression, exp.Values)
        return "upsert" if root.args.get("conflict") else "insert", (f"from {source}",) if copies else ()
    if isinstance(root, exp.Update):
        targets = (each.this for each in root.expressions if isinstance(each.this, exp.Column))
        return "update", tuple(resolver.tree.name(column.this) for column in targets)
    if isinstance(root, exp.Delete | exp.Merge):
        return root.key, ()
    if any(output.item.is_star for output in outputs):
        subjects: tuple[str, ...] = ()
    else:
        named = (output.label if isinstance(output.item, exp.Alias | exp.Column) else None for output in outputs)
        subjects = tuple(label or column_words(resolver, each) for label, each in zip(named, outputs, strict=True))
    if subjects == ("row_count",):
        return "count", ()
    return "lock" if root.args.get("locks") else "find", tuple(each for each in subjects if each != "value")


def _conditions(resolver: Resolver, node: exp.Expr) -> tuple[tuple[str, ...], tuple[str, ...]]:
    bound = {id(whole) for _, whole in resolver.bindings.values()}
    keys: dict[str, None] = {}
    filters: dict[str, None] = {}
    for condition in conjuncts(node.args.get("where")):
        parts = list(condition.walk(bfs=False))
        column = next((part for part in parts if isinstance(part, exp.Column) and id(part) not in bound), None)
        if column:
            (keys if any(id(part) in bound for part in parts) else filters)[resolver.tree.name(column.this)] = None
    return tuple(keys), tuple(filters)
