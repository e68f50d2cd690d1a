"""Reads triggers and functions as terms: when a trigger refuses a row, and what a function gives.

Assignments, IF, queries and calls are followed. What a loop or a write does is unknown.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from engine.ir.analysis.resolver import Resolver
from engine.ir.analysis.scopes import QueryValue, Reference
from engine.ir.lowering.schema import Schema, Surroundings
from engine.ir.lowering.survey import Survey
from engine.proof.data.expressions import Outputs
from engine.proof.data.layout import Shape
from engine.proof.data.plans import read_values
from engine.proof.data.terms import OPAQUE, Call, Constant, Term, as_condition, call, conjuncts, exists, negated
from engine.sql import expression_tree as expr
from engine.sql import statement_tree as tree
from engine.sql.cursor import Cursor, synthetic
from engine.sql.module import Module, Routine
from engine.sql.query_tree import parse_query
from engine.sql.source import Span, Untranslatable
from engine.sql.tokens import Token, tokenize
from engine.sql.types import UNKNOWN

if TYPE_CHECKING:
    from engine.proof.data.rules import Rules

_MOST_STATEMENTS = 80
_LARGEST_TERM = 200
_MOST_NESTED = 3
_AFTER = re.compile(r"\bAFTER\s+(INSERT|UPDATE|DELETE)\b", re.IGNORECASE)


@dataclass
class Triggered:
    """What a table's triggers make of one row."""

    # Each must not be false: the first before the row is in its table, the second afterwards.
    before: list[Call] = field(default_factory=list)
    after: list[Call] = field(default_factory=list)
    # The columns that they overwrite.
    assigned: dict[str, Term] = field(default_factory=dict)


@dataclass
class _Variables(Surroundings):
    values: dict[str, Term] = field(default_factory=dict)

    def variable_names(self) -> set[str]:
        return set(self.values)

    def reference(self, parts: Sequence[str], span: Span) -> Reference | None:
        name = ".".join(parts).lower()
        return Reference(QueryValue(UNKNOWN), name) if name in self.values else None


class Bodies:
    def __init__(self, rules: "Rules", schema: Schema, module: Module) -> None:
        self._rules = rules
        self._schema = schema
        self._triggers = [routine for routine in module.routines if routine.kind == "trigger"]
        self._bodies: dict[Routine, Survey | None] = {}
        self._inside: dict[Routine, _Walk] = {}

    def result(self, function: Routine, args: Sequence[Term]) -> Term:
        inputs = [each for each in function.parameters if each.mode in ("in", "inout") or function.kind == "procedure"]
        values = {f"${place}": arg for place, arg in enumerate(args, 1)}
        values |= {each.name.lower(): arg for each, arg in zip(inputs, args, strict=False) if each.name}
        walk = None if function.returns_set or len(args) != len(inputs) else self._walk(function, values, [])
        if walk and self._inside:
            next(reversed(self._inside.values())).inherited += walk.guards
        if walk is None or not walk.results:
            return OPAQUE
        result = walk.results[-1][1]
        for path, value in reversed(walk.results[:-1]):
            result = _bounded(call("if", path, value, result))
        return call("same", result)

    def triggered(self, shape: Shape, new: Mapping[str, Term], old: Mapping[str, Term] | None) -> Triggered:
        """Of an INSERT, or with `old` of an UPDATE."""
        event, found = "INSERT" if old is None else "UPDATE", Triggered()
        values: dict[str, Term] = {f"new.{name.lower()}": term for name, term in new.items()}
        values |= {f"old.{name.lower()}": term for name, term in (old or {}).items()}
        values["tg_op"] = Constant(event)
        for trigger, function in self._triggers_on(shape, event):
            is_after = _AFTER.search(trigger.statement.span.text) is not None
            if walk := self._walk(function, dict(values), self._when(trigger)):
                (found.after if is_after else found.before).extend(walk.guards)
                if not is_after:
                    values |= {name: term for name, term in walk.values.items() if name.startswith("new.")}
        found.assigned = {name: now for name, term in new.items() if (now := values[f"new.{name.lower()}"]) is not term}
        return found

    def _triggers_on(self, shape: Shape, event: str) -> Iterator[tuple[Routine, Routine]]:
        for trigger in self._triggers:
            if event in trigger.trigger_events:
                table = self._schema.catalog.table(trigger.trigger_table, trigger.search_path)
                name = trigger.trigger_function[-1:]
                functions = (each for each in self._triggers if each.body and (each.name,) == name)
                if table is shape.table and (function := trigger if trigger.body else next(functions, None)):
                    yield trigger, function

    def _when(self, trigger: Routine) -> Sequence[Token]:
        if trigger.body:
            return []
        cursor = Cursor(tokenize(trigger.statement.span, self._schema.dialect), self._schema.dialect)
        cursor.until(("WHEN",))
        return cursor.parenthesized() if cursor.accept("WHEN") else []

    def _walk(self, routine: Routine, values: dict[str, Term], when: Sequence[Token]) -> "_Walk | None":
        if routine not in self._bodies:
            self._bodies[routine] = None
            with suppress(Untranslatable):
                self._bodies[routine] = Survey(routine, self._schema)
        body = self._bodies[routine]
        if body is None or routine in self._inside or len(self._inside) >= _MOST_NESTED:
            return None
        if sum(1 for _ in body.walk()) > _MOST_STATEMENTS:
            return None
        semantics = self._schema.semantics(routine.search_path)
        prefers = body.prefers if body.prefers != "neither" else "variable"
        walk = _Walk(self._rules, _Variables(self._schema, body.grammar, semantics, prefers, values=values))
        self._inside[routine] = walk
        walk.run(body.statements, [as_condition(walk.value(when))] if when else [])
        del self._inside[routine]
        return walk


class _Walk:
    def __init__(self, rules: "Rules", variables: _Variables) -> None:
        self._rules = rules
        self._variables = variables
        self.values = variables.values
        self.guards: list[Call] = []
        # The guards of what the current statement calls.
        self.inherited: list[Call] = []
        # Each returned value, under the condition that leads to it if no earlier one does.
        self.results: list[tuple[Call, Term]] = []

    def value(self, tokens: Sequence[Token]) -> Term:
        outputs = self._query([*synthetic("SELECT", tokens[0].span), *tokens])[0]
        return outputs[0][1] if outputs else OPAQUE

    def run(self, statements: Sequence[tree.Statement], path: list[Call]) -> None:
        for statement in statements:
            self.inherited = []
            self._run(statement, path)
            for guard in self.inherited if isinstance(statement, tree.Sql | tree.Call | tree.Assign) else ():
                self._refuse([*path, negated(guard)])

    def _run(self, statement: tree.Statement, path: list[Call]) -> None:
        match statement:
            case tree.Block():
                known = len(self.guards)
                self.run([*statement.declarations, *statement.body], path)
                if any(condition.kind != "not found" for each in statement.handlers for condition in each.conditions):
                    del self.guards[known:]
            case tree.DeclareVariable():
                default = self.value(statement.default.tokens) if statement.default else Constant(None)
                self.values.update(dict.fromkeys((name.lower() for name in statement.names), default))
            case tree.DeclareAlias():
                self.values[statement.name.lower()] = self.value(statement.original.tokens)
            case tree.Assign():
                for target, value in statement.pairs:
                    self._assign(_name(target), self.value(value.tokens), path)
            case tree.Choice():
                self._choice(statement, path)
            case tree.Sql(query=tree.StaticQuery() as query):
                self._sql(statement, query.tokens, path)
            case tree.Return():
                self.results.append(
                    (call("and", *path), self.value(statement.value.tokens) if statement.value else OPAQUE)
                )
            case tree.Call():
                args = [self.value(arg.tokens) for arg in statement.args]
                variables = self._variables
                for callee in variables.schema.candidates(statement.name, variables.grammar.search_path, "procedure")[
                    :1
                ]:
                    self._rules.bodies.result(callee, args)
                self._forget(statement, path)
            case tree.Signal():
                self._refuse(path)
            case tree.Raise() if statement.level.upper() == "EXCEPTION":
                self._refuse(path)
            case _:
                self._forget(statement, path)

    def _forget(self, statement: tree.Statement, path: list[Call]) -> None:
        for inner in statement.walk():
            pairs = inner.pairs if isinstance(inner, tree.Assign) else []
            given = (
                inner.args if isinstance(inner, tree.Call) else getattr(inner, "into", getattr(inner, "targets", []))
            )
            for target in (*given, *(target for target, _ in pairs)):
                self._assign(_name(target), OPAQUE, path)
            if isinstance(inner, tree.Return):
                self.results.append((OPAQUE, OPAQUE))

    def _choice(self, choice: tree.Choice, path: list[Call]) -> None:
        operand = self.value(choice.operand.tokens) if choice.operand else None
        arms = []
        for tests, body in choice.branches:
            values = [self.value(test.tokens) for test in tests]
            test = call("in", operand, *values) if operand else as_condition(values[0])
            arms.append((body, [*path, test]))
            path = [*path, negated(test)]
        for body, own in (*arms, (choice.otherwise or [], path)):
            self.run(body, own)

    def _sql(self, statement: tree.Sql, tokens: Sequence[Token], path: list[Call]) -> None:
        outputs, found = self._query(tokens) if tokens[0].key in ("SELECT", "WITH", "(") else ([], OPAQUE)
        self._assign("found", found, path)
        names = [_name(target) for target in statement.into]
        for place, name in enumerate(names):
            self._assign(name, outputs[place][1] if place < len(outputs) else OPAQUE, path)
        for label, value in outputs if len(names) == 1 else ():
            self._assign(f"{names[0]}.{label.lower()}", value, path)
        if outputs and not names and not statement.discards:
            self.results.append((call("and", *path), outputs[0][1]))

    def _query(self, tokens: Sequence[Token]) -> tuple[Outputs, Term]:
        variables = self._variables
        try:
            resolver = Resolver(parse_query(tokens, variables.grammar.dialect, variables.variable_names()), variables)
            resolver.resolve()
        except Untranslatable:
            return [], OPAQUE
        goal, outputs = read_values(resolver, self._rules, self.values)
        return [(label, _bounded(value)) for label, value in outputs], exists(goal)

    def _assign(self, name: str, value: Term, path: list[Call]) -> None:
        if path and name in self.values:
            value = _bounded(call("if", call("and", *path), value, self.values[name]))
        self.values[name] = value

    def _refuse(self, path: list[Call]) -> None:
        returned = [earlier for earlier, _ in self.results]
        arms = [*returned, *map(negated, path)]
        if path and isinstance(guard := _bounded(arms[0] if len(arms) == 1 else call("or", *arms)), Call):
            self.guards += conjuncts(guard)


def _name(target: expr.Node) -> str:
    return ".".join(target.parts).lower() if isinstance(target, expr.Name) else ""


def _bounded(term: Term) -> Term:
    """Each assignment can double a term."""
    return OPAQUE if isinstance(term, Call) and term.size > _LARGEST_TERM else term
