"""Fixed conditions, ORDER BY, LIMIT and row locks must survive, in any equivalent form."""

import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

from sqlglot import exp

from engine.gates.candidate.comparison import Comparison
from engine.gates.candidate.conditions import Condition, Test, conjuncts, filters, joins, spelled, tests
from engine.gates.candidate.project import Project, Statement
from engine.gates.candidate.queries import Query, Reading, relations
from engine.gates.java_source import annotations
from engine.loose.columns import is_state_flag
from engine.options import Dialect
from engine.sql.types import Field

_ADVICE = {
    "lost-condition": "put it back for every call, joined by AND and outside any <if>",
    "lost-order": "put it back for every call",
    "lost-limit": "put it back for every call",
    "lost-lock": "put it back, or two calls at once can overwrite each other",
}


class Clause(NamedTuple):
    code: str
    text: str
    # Empty for what acts on the statement's own rows.
    where: str


@dataclass
class _Clauses:
    """What a statement has in every rendering."""

    verb: str
    tables: set[str]
    clauses: Counter[Clause]
    statement: Statement | None = None

    def is_like(self, other: "_Clauses") -> bool:
        return self.verb == other.verb and (self.tables == other.tables or not self.tables.isdisjoint(other.tables))

    def keeps(self, original: "_Clauses") -> bool:
        return self.is_like(original) and original.clauses <= self.clauses


def check_kept_clauses(both: Comparison) -> None:
    for unit in both.candidate.entries:
        originals = [_clauses(each, is_pasted=is_pasted) for each, is_pasted in _originals(both, unit)]
        reached = both.candidate.statements_reached(unit)
        written = [_clauses(both.read(each), each) for each in reached if each.is_mapped]
        own = [each for each in written if each.statement in both.statements[unit]]
        matched: dict[int, _Clauses] = {}
        lost = [each for each in originals if each.clauses and not _match(each, written, matched, set())]
        for original in lost:
            spare = [each for place, each in enumerate(written) if place not in matched and each.is_like(original)]
            nearest = min(spare, key=lambda each: _distance(original, each), default=None)
            _refuse(both, unit, original, nearest)
        # A statement that keeps everything must not cover for another that does the work.
        allowed = originals + [_clauses(each) for each in both.originals(unit)]
        for each in own if not lost else ():
            like = [original for original in originals if original.is_like(each) and original.tables <= each.tables]
            if like and not any(each.keeps(original) for original in allowed):
                _refuse(both, unit, min(like, key=lambda original: _distance(original, each)), each)
        locks = any(clause.code == "lost-lock" for each in originals for clause in each.clauses)
        if locks and not _has_transaction(both.candidate, unit) and _needs_transaction(both, unit):
            message = "a row lock ends at once outside a transaction; mark the unit's method @Transactional"
            both.refuse([unit], "lost-lock", *both.position(unit), message)


def _originals(both: Comparison, unit: str) -> Iterator[tuple[Reading, bool]]:
    if unit in both.reference.entries:
        readings = [both.read(each) for each in both.reference.own_statements(unit) if each.is_mapped]
    else:
        readings = [Reading([each.query], True) for each in both.source(unit).queries]
    is_pasted = unit not in both.reference.entries and both.source(unit).routine is None
    distinct = {frozenset(query.meaning for query in each.queries): each for each in readings}
    return ((each, is_pasted) for each in distinct.values())


def _match(original: _Clauses, written: list[_Clauses], matched: dict[int, _Clauses], tried: set[int]) -> bool:
    """Gives each original a statement of its own, moving earlier ones aside where they have a choice."""
    for place, each in enumerate(written):
        if place not in tried and each.keeps(original):
            tried.add(place)
            if place not in matched or _match(matched[place], written, matched, tried):
                matched[place] = original
                return True
    return False


def _distance(original: _Clauses, written: _Clauses) -> tuple[int, int]:
    return len(original.tables ^ written.tables), (original.clauses - written.clauses).total()


def _refuse(both: Comparison, unit: str, original: _Clauses, nearest: _Clauses | None) -> None:
    for code, text, where in original.clauses - (nearest.clauses if nearest else Counter()):
        if nearest and nearest.statement:
            both.refuse_statement(unit, code, nearest.statement, f"lacks the original's {text}{where}; {_ADVICE[code]}")
        else:
            statement = f"{original.verb.upper()} on {', '.join(sorted(original.tables))}"
            message = f"no mapper statement stands for the original's {statement} with {text}{where}; give it its own"
            both.refuse(both.candidate.callers(unit), code, *both.position(unit), message)


def _needs_transaction(both: Comparison, unit: str) -> bool:
    if unit in both.reference.entries:
        return _has_transaction(both.reference, unit)
    # A routine that commits by itself runs its own transactions.
    return not any(each.key in ("COMMIT", "ROLLBACK") for each in both.source(unit).tokens)


def _has_transaction(project: Project, unit: str) -> bool:
    name = project.bindings[unit].method
    for owner, member in project.reached[unit]:
        for _, method in project.methods((owner, member)) if member.partition("/")[0] == name else ():
            if "Transactional" in annotations(method.written) | annotations(project.graph.types[owner][1].header):
                return True
    return False


def _clauses(reading: Reading, statement: Statement | None = None, is_pasted: bool = False) -> _Clauses:
    queries = [(query, query.root) for query in reading.queries if query.root]
    each = [Counter(_of_query(query, root, is_pasted)) for query, root in queries]
    verb = next(("select" if isinstance(root, exp.Query) else root.key for _, root in queries), "")
    tables = {table for query, _ in queries for table in query.tables}
    return _Clauses(verb, tables, reduce(operator.and_, each) if each else Counter(), statement)


def _of_query(query: Query, root: exp.Expr, is_pasted: bool) -> Iterator[Clause]:
    """In a pasted statement, a literal is an example of an argument unless it tests a state flag."""
    for block in root.find_all(exp.Select, exp.Update, exp.Delete, exp.SetOperation, exp.Subquery, exp.OnConflict):
        where = _position(block)
        found = {(each, where) for each in _fixed(query, filters(block), is_pasted)}
        for join in (each for each in joins(block) if each.side):
            on = _fixed(query, conjuncts(join.args["on"]), is_pasted)
            found |= {(each, f" in the ON of a {join.side} JOIN") for each in on}
        yield from (Clause("lost-condition", f"condition {text}", at) for text, at in sorted(found))
        yield from (Clause("lost-order", text, where) for text in _order(block, query.catalog.dialect, is_pasted))
        yield from (Clause("lost-limit", text, where) for text in _limit(block, is_pasted))
        yield from (Clause("lost-lock", text, "") for text in _locks(block))


def _position(block: exp.Expr) -> str:
    if isinstance(block.parent, exp.Except) and block.arg_key == "expression":
        return " after EXCEPT"
    holder = block.find_ancestor(exp.From, exp.Join, exp.CTE, exp.Select, exp.Update, exp.Delete)
    if isinstance(holder, exp.CTE):
        is_used = any(each.name == holder.alias for each in block.root().find_all(exp.Table))
        return "" if is_used else " in a WITH query that nothing reads"
    if holder is None:
        return ""
    if isinstance(holder, exp.Select) and not holder.args.get("from_"):
        # `SELECT EXISTS (...)` asks about the inner rows, as a derived table does.
        return _position(holder)
    is_joined = isinstance(holder, exp.Join) and not holder.side and block.find_ancestor(exp.Predicate) is None
    return (
        _position(holder.parent) if holder.parent and (is_joined or isinstance(holder, exp.From)) else " in a subquery"
    )


def _fixed(query: Query, conditions: list[Condition], is_pasted: bool) -> Iterator[str]:
    for condition in conditions:
        operands = [operand for test in tests(condition) for operand in test.operands]
        nodes = [node for each in operands for node in each.walk(prune=lambda node: isinstance(node, exp.Query))]
        columns = [node for node in nodes if isinstance(node, exp.Column)]
        if any(isinstance(node, exp.Placeholder) for node in nodes):
            continue
        # A join has too many forms, and any case shows its loss.
        is_equality = isinstance(condition, Test) and condition.sign == "=" and operands == columns
        is_join = is_equality and len({each.meta.get("relation") for each in columns}) == 2
        is_about_rows = columns or any(isinstance(node, exp.Query) for node in nodes)
        known = [each for each in map(query.column, columns) if each]
        is_example = is_pasted and not any(is_state_flag(Field(each.name, each.type)) for each in known)
        if is_about_rows and not is_join and not is_example:
            yield str(condition)


def _order(block: exp.Expr, dialect: Dialect, is_pasted: bool) -> Iterator[str]:
    """Each run of leading keys, so that a tie-breaker may be added."""
    order = block.args.get("order")
    items = block.selects if isinstance(block, exp.Query) else []
    keys = []
    for ordered in order.expressions if order else ():
        key = ordered.this
        if key.is_int and 0 < int(key.name) <= len(items) and not any(each.is_star for each in items):
            key = items[int(key.name) - 1].unalias()
        elif isinstance(key, exp.Column) and not key.table:
            key = next((each.unalias() for each in items if each.alias_or_name == key.name), key)
        if key.find(exp.Placeholder) or (key.is_int and is_pasted):
            return
        # In its own dialect, sqlglot prints NULLS FIRST or LAST only where that is not the default.
        direction = exp.Ordered(
            **{**ordered.args, "this": exp.Var(this=spelled(key)), "desc": ordered.args.get("desc") or None}
        )
        keys.append(direction.sql(dialect.value))
        yield f"ORDER BY {', '.join(keys)}"


def _limit(block: exp.Expr, is_pasted: bool) -> Iterator[str]:
    limit, offset = block.args.get("limit"), block.args.get("offset")
    if limit:
        count = limit.args.get("count") or exp.Literal.number(1) if isinstance(limit, exp.Fetch) else limit.expression
        yield "LIMIT"
        if count and not is_pasted and not count.find(exp.Placeholder):
            yield f"LIMIT {spelled(count)}"
    if offset and not is_pasted and (skipped := spelled(offset.expression)) != "0":
        yield "OFFSET" if offset.find(exp.Placeholder) else f"OFFSET {skipped}"


def _locks(block: exp.Expr) -> Iterator[str]:
    tables = relations(block) if block.args.get("locks") else {}
    for lock in block.args.get("locks") or ():
        mode = ("NO KEY UPDATE", "UPDATE") if lock.args.get("update") else ("KEY SHARE", "SHARE")
        waiting = {True: " NOWAIT", False: " SKIP LOCKED"}.get(lock.args.get("wait"), "")
        for alias in [each.name for each in lock.expressions] or tables:
            yield f"FOR {mode[not lock.args.get('key')]}{waiting} on {tables.get(alias) or 'a derived table'}"
