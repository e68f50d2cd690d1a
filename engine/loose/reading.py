"""Reads a loose statement against the schema, with its parameters standing as variables."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from sqlglot import exp

from engine.ir.analysis.scopes import Reference
from engine.ir.analysis.statement import SqlStatement
from engine.ir.lowering.schema import Schema, Surroundings
from engine.ir.values import Expr
from engine.loose.lexing import BRACED, is_placeholder
from engine.loose.splitting import VERBS, LooseStatement
from engine.sql.cursor import synthetic
from engine.sql.expression_parser import Grammar
from engine.sql.select_list import find_keyword
from engine.sql.source import Span, Untranslatable
from engine.sql.tokens import Token, TokenKind

_SPECIAL_PLACES = (("FETCH", "FIRST"), ("FETCH", "NEXT"), ("AGAINST", "("))
# Bare words that sqlglot takes for columns.
_KEYWORDS = frozenset(
    """
    default utc_date utc_time utc_timestamp localtime current_role current_schema session_user user ctid xmin xmax
    tableoid microsecond second minute hour day week month quarter year date time datetime
    """.split()
)


@dataclass
class Arguments(Surroundings):
    # By the value of the token that stands for each.
    values: dict[str, Reference] = field(default_factory=dict)

    @classmethod
    def of(cls, schema: Schema, statement: LooseStatement) -> "Arguments":
        path = statement.search_path
        return cls(schema, Grammar(schema.catalog, path), schema.semantics(path))

    def stand_in(self, name: str, value: Expr, span: Span, comments: tuple[Span, ...]) -> Token:
        # The blank keeps it from being taken for a column.
        self.values[f"{name} "] = Reference(value, name)
        return Token(TokenKind.QUOTED, span, f"{name} ", "", comments)

    def read(self, tokens: Sequence[Token]) -> SqlStatement:
        """Also binds the stand-ins where sqlglot's tree has no room for a variable."""
        own = {index: token for index, token in enumerate(tokens) if token.is_name and token.value in self.values}
        shown = list(tokens)
        for index, token in own.items():
            if special_place(tokens, index) == "AGAINST":
                shown[index] = replace(token, kind=TokenKind.STRING)
        sql = SqlStatement(shown, self)
        bound = {place.start for place in sql.resolver.bindings}
        for index, token in own.items():
            if special_place(tokens, index) and index not in bound:
                reference = self.values[token.value]
                sql.text.replace(range(index, index + 1), [sql.text.bind(reference.name, reference.value)])
            elif index not in bound or (tokens[index - 1].key == "BY" and not token.span.text.isalpha()):
                raise Untranslatable(token.span, f"{token.span.text} stands for a name, and only a value can be bound")
        return sql

    def reference(self, parts: Sequence[str], span: Span) -> Reference | None:
        return self.values.get(parts[0]) if len(parts) == 1 else None


def special_place(tokens: Sequence[Token], index: int) -> str | None:
    """FETCH for its count, and AGAINST for its search text."""
    keyword = tokens[index - 2].key if index > 1 else ""
    return keyword if (keyword, tokens[index - 1].key) in _SPECIAL_PLACES else None


def prepared_tokens(statement: LooseStatement) -> list[Token]:
    """Its tokens with every way to write a placeholder made one. Refuses what can be no method."""
    if statement.verb not in VERBS:
        first = statement.tokens[0].span
        raise Untranslatable(first, f"it starts with {first.text[:40]}; only a query or DML becomes a method")
    if statement.verb == "SELECT" and (into := find_keyword(statement.tokens, ("INTO",))) is not None:
        raise Untranslatable(statement.tokens[into].span, "SELECT ... INTO returns nothing; take the INTO clause out")
    source = statement.tokens
    assigned = {token.value.lower() for token, after in pairwise(source) if after.key == ":="}
    tokens: list[Token] = []
    for token in source:
        pasted = BRACED.fullmatch(token.value.strip("%") if token.kind is TokenKind.STRING else token.span.text)
        if pasted and pasted[0][0] == "$":
            reason = f"{pasted[0]} pastes text into the SQL, which invites injection"
            raise Untranslatable(token.span, f"{reason}; write #{pasted[0][1:]} for a value, or spell the name out")
        if token.kind is TokenKind.VARIABLE and token.value[1] != "@" and token.value.lower() not in assigned:
            token = Token(TokenKind.POSITIONAL, token.span, token.value[1:].strip("`'\""), "", token.comments)
        if is_placeholder(token) and tokens and tokens[-1].key == "IN":
            tokens += [*synthetic("(", token.span), token, *synthetic(")", token.span)]
        else:
            tokens.append(token)
    return tokens


def require_known_names(sql: SqlStatement) -> None:
    if sql.resolver.missing:
        missing = ", ".join(dict.fromkeys(sql.resolver.missing))
        raise Untranslatable(sql.span, f"the scripts do not define {missing}, so its columns are unknown")
    resolver, tree = sql.resolver, sql.tree
    relations = [relation for scope in resolver.scopes.values() for relation in scope.relations]
    if any(relation.columns is None for relation in relations):
        return
    aliases = [each.args["alias"] for each in tree.root.find_all(exp.Alias)]
    aliases += [each.this for each in tree.root.find_all(exp.TableAlias, exp.Window) if each.this]
    known = {name.lower() for name in (*map(tree.name, aliases), *(each.alias for each in relations), *_KEYWORDS)}
    known |= {output.label.lower() for output in sql.outputs or () if output.label and not _is_stray(output.item, sql)}
    for column in tree.root.find_all(exp.Column):
        if _is_stray(column, sql) and (column.table or tree.name(column.this).lower() not in known):
            if column.table and column.find_ancestor(exp.OnConflict):
                # The row alias of MySQL's INSERT ... AS new.
                continue
            raise Untranslatable(resolver.span(column), f"its tables have no column {'.'.join(tree.parts(column))}")
    for listed in tree.root.find_all(exp.Schema):
        table = sql.surroundings.table(tree.parts(listed.this))
        for name in map(tree.name, listed.expressions):
            if table and not sql.surroundings.grammar.catalog.column(table, name):
                raise Untranslatable(sql.span, f"{table.name} has no column {name}")


def _is_stray(node: exp.Expr, sql: SqlStatement) -> bool:
    is_bound = any(node is bound for _, bound in sql.resolver.bindings.values())
    is_found = id(node) in sql.resolver.values.found
    return isinstance(node, exp.Column) and not (node.is_star or is_bound or is_found)
