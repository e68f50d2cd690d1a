"""Small random routines with their arguments, written as a folder's script for harness.py.

Every routine is valid and ends, but many of their calls raise. Each notes in `trail` which way it went.
"""

import json
import random
import re
from dataclasses import dataclass, field, replace

from engine.options import Dialect
from tests.translate.random_forms import ARGUMENTS, CONDITIONS, FORMS, LITERALS, SCHEMA, STATEMENTS, TYPES

DEEPEST = 3
CASES = 4
# Where a form wants an expression of a kind, `{int}`, or a variable to assign to, `{=int}`.
HOLE = re.compile(r"\{(=?)(\w+)\}")


@dataclass
class Routine:
    name: str
    # By name, the kind of each input.
    inputs: dict[str, str]
    # A function's kind. A procedure has its trail, and an OUT value of each kind and type in `outputs`.
    returns: str | None
    outputs: dict[str, str]
    # A statement is a tuple of lines and of lists, which hold the statements nested in it.
    tree: tuple = ()
    cases: list[list] = field(default_factory=list)

    @property
    def text(self):
        cases = [f"-- case: {json.dumps(case, ensure_ascii=False)[1:-1]}" for case in self.cases]
        return "\n".join([*cases, *_lines(self.tree, "")]) + "\n"


def _lines(statement, indent):
    for part in statement:
        if isinstance(part, str):
            yield indent + part
        else:
            for inner in part:
                yield from _lines(inner, indent + "    ")


def random_routines(dialect, seed, count):
    """A routine calls only those before it, so a smaller count gives the start of the same list."""
    routines = []
    for number in range(count):
        rng = random.Random(f"{dialect} {seed} {number}")
        writer = _MysqlWriter if dialect is Dialect.MYSQL else _PostgresWriter
        routines.append(writer(rng, routines[-3:]).routine(f"r{number}"))
    return routines


def script_of(dialect, routines):
    delimiter = "DELIMITER //\n" if dialect is Dialect.MYSQL else ""
    return SCHEMA[dialect] + delimiter + "\n".join(routine.text for routine in routines)


@dataclass(frozen=True)
class _Scope:
    # Pairs of name and kind.
    variables: tuple
    # What may be read but not assigned, such as a loop's counter.
    constants: tuple = ()
    loops: tuple = ()
    blocks: tuple = ()
    depth: int = 0
    in_handler: bool = False

    def inner(self, **changes):
        return replace(self, depth=self.depth + 1, **changes)


class _Writer:
    dialect: Dialect

    def __init__(self, rng, callees):
        self.rng = rng
        self.callees = callees
        self.counters = []
        self.serial = 0

    def routine(self, name):
        kinds = list(TYPES[self.dialect])
        inputs = {f"p_{kind}": kind for kind in ["int", *self.rng.sample(kinds[1:], 3)]}
        returns = self.rng.choice(kinds) if self.rng.random() < 0.3 else None
        types = {} if returns else {kind: self.type_of(kind) for kind in ("int", "dec", "text", "date")}
        self.own = own = Routine(name, inputs, returns, types)
        given = _Scope(tuple(inputs.items()))
        declarations = [self.declaration(f"v_{kind}", kind, given) for kind in kinds]
        outputs = [(f"o_{kind}", kind) for kind in own.outputs]
        scope = _Scope((*inputs.items(), *outputs, *((f"v_{kind}", kind) for kind in kinds)))
        body = [(self.assign("trail", "''"),), *self.statements(scope, 3, 6)]
        # Without this, most of what was computed would go unseen.
        shown = [*(f"COALESCE({self.as_text(f'v_{kind}')}, '-')" for kind in kinds), "trail"]
        body.append((f"INSERT INTO journal (line) VALUES (CONCAT_WS('|', {', '.join(shown)}));",))
        if returns:
            body.append((f"RETURN {self.value(returns, scope)};",))
        own.tree = self.wrap(declarations, body)
        own.cases = [[self.rng.choice(ARGUMENTS[kind]) for kind in inputs.values()] for _ in range(CASES)]
        return own

    def number(self):
        self.serial += 1
        return self.serial

    def type_of(self, kind):
        return self.rng.choice(TYPES[self.dialect][kind])

    def parameters(self):
        own = self.own
        inputs = [f"{name} {TYPES[self.dialect][kind][0]}" for name, kind in own.inputs.items()]
        outputs = [f"OUT o_{kind} {type_}" for kind, type_ in own.outputs.items()]
        return ", ".join([*inputs, *outputs, *([] if own.returns else ["OUT trail TEXT"])])

    def target(self, kind, scope):
        return self.rng.choice([name for name, own in scope.variables if own == kind])

    def value(self, kind, scope, depth=2):
        if kind == "test" or (depth > 0 and self.rng.random() < 0.65):
            return self.fill(self.rng.choice(FORMS[self.dialect][kind]), scope, depth - 1)
        names = [name for name, own in (*scope.variables, *scope.constants) if own == kind]
        return self.rng.choice(names if names and self.rng.random() < 0.65 else LITERALS[kind])

    def fill(self, form, scope, depth=1):
        return HOLE.sub(lambda it: self.target(it[2], scope) if it[1] else self.value(it[2], scope, depth), form)

    def statements(self, scope, least=1, most=3):
        return [self.statement(scope) for _ in range(self.rng.randint(least, most))]

    def arm(self, scope):
        return [self.mark(), *self.statements(scope, 1, 2)]

    def mark(self, text=None):
        return (self.assign("trail", f"CONCAT(trail, ' {self.number()}'{f', {text}' if text else ''})"),)

    def statement(self, scope):
        weights = {self.assignment: 7, self.listed: 6, self.jump: 2, self.call: 1}
        if scope.depth < DEEPEST:
            share = 1 / (scope.depth + 1)
            nested = {self.branch: 3, self.case: 1, self.loop: 3, self.cursor: 2, self.block: 4}
            weights |= {make: weight * share for make, weight in nested.items()}
        return self.rng.choices(list(weights), list(weights.values()))[0](scope)

    def assignment(self, scope):
        name, kind = self.rng.choice(scope.variables)
        if self.rng.random() < 0.2:
            kind = {"int": "dec", "dec": self.rng.choice(["int", "real"]), "text": "dec", "time": "date"}.get(
                kind, kind
            )
        return (self.assign(name, "NULL" if self.rng.random() < 0.04 else self.value(kind, scope)),)

    def listed(self, scope):
        form = self.rng.choice(STATEMENTS[self.dialect])
        # MySQL does not let a write's subquery read the table that is written.
        is_flat = self.dialect is Dialect.MYSQL and not form.startswith(("SELECT", "SET"))
        return (self.without_subquery(form, scope) if is_flat else self.fill(form, scope),)

    def without_subquery(self, form, scope):
        while "(SELECT" in (text := self.fill(form, scope)):
            pass
        return text

    def jump(self, scope):
        return (f"IF {self.value('test', scope, 1)} THEN", [(self.rng.choice(self.jumps(scope)),)], "END IF;")

    def call(self, scope):
        if not self.callees:
            return self.assignment(scope)
        callee = self.rng.choice(self.callees)
        arguments = [self.argument(kind, scope) for kind in callee.inputs.values()]
        if callee.returns:
            return (self.assign(self.target(callee.returns, scope), f"{callee.name}({', '.join(arguments)})"),)
        return *self.procedure_call(callee, arguments, scope), *self.mark("COALESCE(inner_trail, '-')")

    def branch(self, scope):
        parts = [f"IF {self.value('test', scope)} THEN", self.arm(scope.inner())]
        if self.rng.random() < 0.3:
            parts += [f"ELSEIF {self.value('test', scope)} THEN", self.arm(scope.inner())]
        if self.rng.random() < 0.5:
            parts += ["ELSE", self.arm(scope.inner())]
        return (*parts, "END IF;")

    def case(self, scope):
        kind = self.rng.choice(["int", "text", "test"])
        parts = ["CASE" if kind == "test" else f"CASE {self.value(kind, scope, 1)}"]
        for _ in range(2):
            parts += [f"WHEN {self.value(kind, scope, 0)} THEN", self.arm(scope.inner())]
        if self.rng.random() < 0.8:
            parts += ["ELSE", self.arm(scope.inner())]
        return (*parts, "END CASE;")

    def counter(self):
        self.counters.append(f"n{self.number()}")
        return self.counters[-1]

    def loop(self, scope):
        """Its first line counts the pass, so no jump can keep it going."""
        label, counter = f"loop{self.number()}", self.counter()
        inner = scope.inner(loops=(*scope.loops, label), constants=(*scope.constants, (counter, "int")))
        opening, closing = self.loop_ends(label, scope, inner)
        count = f"{self.assign(counter, f'{counter} + 1')} IF {counter} > 3 THEN {self.leave} {label}; END IF;"
        return self.assign(counter, "0"), opening, f"    {count}", [*self.arm(inner), self.jump(inner)], closing

    def block_scope(self, scope):
        """A block's variable may hide one from outside."""
        kind = self.rng.choice(list(TYPES[self.dialect]))
        label, name = f"block{self.number()}", self.rng.choice([f"v_{kind}", f"w_{kind}"])
        others = replace(scope, variables=tuple(each for each in scope.variables if each[0] != name))
        inner = scope.inner(blocks=(*scope.blocks, label), variables=(*others.variables, (name, kind)))
        return label, self.declaration(name, kind, others), inner

    def rows(self, scope):
        return self.fill(
            f"SELECT qty, name FROM item WHERE {self.rng.choice(['grp <> {int}', 'id > {int}'])}", scope, 0
        )


class _MysqlWriter(_Writer):
    dialect = Dialect.MYSQL
    leave = "LEAVE"

    def assign(self, name, value):
        return f"SET {name} = {value};"

    def as_text(self, value):
        return f"CAST({value} AS CHAR)"

    def argument(self, kind, scope):
        return self.value(kind, scope, 1)

    def procedure_call(self, callee, arguments, scope):
        targets = [self.target(kind, scope) for kind in callee.outputs]
        return [f"CALL {callee.name}({', '.join([*arguments, *targets])}, inner_trail);"]

    def declaration(self, name, kind, scope):
        default = f" DEFAULT {self.value(kind, scope, 0)}" if self.rng.random() < 0.85 else ""
        return (f"DECLARE {name} {self.type_of(kind)}{default};",)

    def wrap(self, declarations, body):
        own = self.own
        head = f"CREATE PROCEDURE {own.name}({self.parameters()})"
        if own.returns:
            head = f"CREATE FUNCTION {own.name}({self.parameters()}) RETURNS {self.type_of(own.returns)}"
        plain = [f"    DECLARE {'trail, ' * bool(own.returns)}inner_trail TEXT;"]
        plain += [f"    DECLARE {counter} INT DEFAULT 0;" for counter in self.counters]
        return head, "whole: BEGIN", *plain, declarations, body, "END//"

    def jumps(self, scope):
        jumps = [
            "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'refused';",
            "SIGNAL SQLSTATE '22012' SET MYSQL_ERRNO = 7;",
        ]
        jumps += [f"{verb} {label};" for label in scope.loops for verb in ("LEAVE", "ITERATE")] * 2
        jumps += [f"LEAVE {label};" for label in scope.blocks]
        if self.own.returns:
            return [*jumps, f"RETURN {self.value(self.own.returns, scope, 1)};"]
        return [*jumps, "RESIGNAL;" if scope.in_handler else "LEAVE whole;"]

    def loop_ends(self, label, scope, inner):
        return self.rng.choice(
            [
                (f"{label}: LOOP", "END LOOP;"),
                (f"{label}: WHILE {self.value('test', scope, 1)} DO", "END WHILE;"),
                (f"{label}: REPEAT", f"UNTIL {self.value('test', inner, 1)} END REPEAT;"),
            ]
        )

    def cursor(self, scope):
        number = self.number()
        inner = scope.inner(loops=(*scope.loops, f"each{number}"))
        return (
            "BEGIN",
            f"    DECLARE done{number} INT DEFAULT 0;",
            f"    DECLARE c{number} CURSOR FOR {self.rows(scope)} ORDER BY id;",
            f"    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done{number} = 1;",
            f"    OPEN c{number};",
            f"    each{number}: LOOP",
            self.fill(f"        FETCH c{number} INTO {{=int}}, {{=text}};", scope),
            # An outer CONTINUE handler may swallow a failed FETCH, but each still moves on a row.
            f"        IF done{number} THEN LEAVE each{number}; END IF;",
            [(self.arm(inner),)],
            "    END LOOP;",
            f"    CLOSE c{number};",
            "END;",
        )

    def block(self, scope):
        label, declaration, inner = self.block_scope(scope)
        handling = replace(inner, loops=(), blocks=(), depth=DEEPEST, in_handler=True)
        handlers = [
            (f"DECLARE {self.rng.choice(['CONTINUE', 'EXIT'])} HANDLER FOR {each} BEGIN", self.arm(handling), "END;")
            for each in self.rng.sample(CONDITIONS[self.dialect], self.rng.randint(0, 2))
        ]
        return f"{label}: BEGIN", [declaration], handlers, self.statements(inner, 2, 4), "END;"


class _PostgresWriter(_Writer):
    dialect = Dialect.POSTGRES
    leave = "EXIT"

    def assign(self, name, value):
        return f"{name} := {value};"

    def as_text(self, value):
        return f"{value}::text"

    def argument(self, kind, scope):
        """CALL takes no subquery."""
        return self.without_subquery(f"CAST({{{kind}}} AS {TYPES[self.dialect][kind][0]})", scope)

    def procedure_call(self, callee, arguments, scope):
        """The server wants variables of exactly the OUT parameters' types."""
        arguments = [*arguments, *(f"got_{kind}" for kind in callee.outputs)]
        return [
            f"DECLARE {' '.join(f'got_{kind} {type_};' for kind, type_ in callee.outputs.items())} BEGIN",
            f"    CALL {callee.name}({', '.join(arguments)}, inner_trail);",
            *(f"    {self.target(kind, scope)} := got_{kind};" for kind in callee.outputs),
            "END;",
        ]

    def declaration(self, name, kind, scope):
        default = f" := {self.value(kind, scope, 0)}" if self.rng.random() < 0.85 else ""
        return (f"{name} {self.type_of(kind)}{default};",)

    def wrap(self, declarations, body):
        own = self.own
        head = f"CREATE PROCEDURE {own.name}({self.parameters()})"
        if own.returns:
            head = f"CREATE FUNCTION {own.name}({self.parameters()}) RETURNS {self.type_of(own.returns)}"
        plain = [f"    {name} text;" for name in ["inner_trail", *["trail"] * bool(own.returns)]]
        plain += [f"    {counter} int := 0;" for counter in self.counters]
        return f"{head} LANGUAGE plpgsql AS $$", "DECLARE", *plain, declarations, "BEGIN", body, "END $$;"

    def jumps(self, scope):
        jumps = [self.fill("RAISE 'refused % %', {dec}, {text};", scope, 0), "RAISE 'no' USING ERRCODE = '22012';"]
        jumps += [f"{verb} {label};" for label in scope.loops for verb in ("EXIT", "CONTINUE")] * 2
        jumps += [f"EXIT {label};" for label in scope.blocks] + ["RAISE;"] * scope.in_handler
        return [*jumps, f"RETURN {self.value(self.own.returns, scope, 1)};" if self.own.returns else "RETURN;"]

    def loop_ends(self, label, scope, inner):
        counted = self.rng.choice(["{int} .. {int}", "REVERSE {int} .. 0 BY 2", "1 .. {int}"])
        opening = self.rng.choice(["", f"WHILE {self.value('test', scope, 1)} ", f"FOR i IN {counted} "])
        return f"<<{label}>> {self.fill(opening, scope, 0)}LOOP", "END LOOP;"

    def cursor(self, scope):
        number = self.number()
        inner = scope.inner(loops=(*scope.loops, f"each{number}"))
        query = f"{self.rows(scope)} ORDER BY id"
        if self.rng.random() < 0.5:
            fields = (f"row{number}.qty", "int"), (f"row{number}.name", "text")
            inner = replace(inner, constants=(*scope.constants, *fields))
            opening = f"DECLARE row{number} record; BEGIN <<each{number}>> FOR row{number} IN {query} LOOP"
            return opening, self.arm(inner), "END LOOP; END;"
        return (
            f"DECLARE c{number} refcursor; BEGIN",
            f"    OPEN c{number} FOR {query};",
            f"    <<each{number}>> LOOP",
            self.fill(f"        FETCH c{number} INTO {{=int}}, {{=text}};", scope),
            "        EXIT WHEN NOT FOUND;",
            [(self.arm(inner),)],
            "    END LOOP;",
            f"    CLOSE c{number};",
            "END;",
        )

    def block(self, scope):
        label, declaration, inner = self.block_scope(scope)
        parts = [f"<<{label}>> DECLARE", [declaration], "BEGIN", self.statements(inner, 2, 4)]
        handling = replace(inner, depth=DEEPEST, in_handler=True)
        for place, each in enumerate(self.rng.sample(CONDITIONS[self.dialect], self.rng.randint(0, 2))):
            parts += [f"{'' if place else 'EXCEPTION '}WHEN {each} THEN", [self.mark("SQLSTATE"), *self.arm(handling)]]
        return (*parts, "END;")
