"""JDBC numbers each placeholder anew, so PostgreSQL would not see a grouped expression as the selected one."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from engine.ir.analysis.resolver import Resolver
from engine.sql.select_list import find_keyword, list_items


def variables_to_match(resolver: Resolver) -> dict[range, str]:
    """By place, the variables inside expressions that the server must recognise when it meets them again."""
    inside = {id(part) for clause in _matched_clauses(resolver.tree.root) for part in clause.walk()}
    return {
        place: reference.name
        for place, (reference, node) in resolver.bindings.items()
        if id(node) in inside and not isinstance(node.parent, exp.Group)
    }


def _matched_clauses(root: exp.Expr) -> Iterator[exp.Expr]:
    for select in root.find_all(exp.Select):
        keys = ("group", "distinct", "order") if select.args.get("distinct") else ("group",)
        yield from filter(None, map(select.args.get, keys))
    for order in root.find_all(exp.Order):
        if isinstance(order.this, exp.Distinct):
            yield order


def positions(resolver: Resolver, selected: Sequence[range]) -> dict[range, int] | None:
    """The items of GROUP BY and ORDER BY that a column's number can stand for, if nothing else needs a match."""
    tokens = resolver.tree.tokens
    words = [token.value.lower() for token in tokens]
    columns = [words[item.start : item.stop] for item in selected]
    found: dict[range, int] = {}
    for keyword in ("GROUP", "ORDER"):
        start = find_keyword(tokens, (keyword,))
        for item in list_items(tokens, start + 2) if start is not None else ():
            while len(item) > 1 and words[item[-1]] in ("asc", "desc", "nulls", "first", "last"):
                item = item[:-1]
            written = words[item.start : item.stop]
            if written in columns and any(place.start in item for place in resolver.bindings):
                found[item] = columns.index(written) + 1
    for number in set(found.values()):
        column = columns[number - 1]
        mentions = sum(words[index : index + len(column)] == column for index in range(len(words)))
        if mentions > 1 + list(found.values()).count(number):
            return None
    is_complete = all(any(place.start in item for item in found) for place in variables_to_match(resolver))
    return found if is_complete else None
