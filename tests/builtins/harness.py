"""Runs built-ins' expressions as real Java, for either dialect, and checks what their nodes claim.

    probe = Probe(semantics.call("+", inputs(INT, INT)), (INT, INT), [(1, 2), (None, 2)])
    [[three, null]] = evaluate("postgres", [probe])

Input values are written as in `Literal`; an array is a list, and an interval is its text.
"""

import datetime
import math
import re
import subprocess
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import engine
from engine.graphs import reached
from engine.ir.values import Apply, Constant, Expr, Literal, Nulls
from engine.sql.types import Kind, SqlType
from engine.toolchain.programs import program
from tests.warm import warm_jvm

SUPPORT = Path(engine.__file__).parent / "java" / "support"
PROBES_PER_CLASS = 400
PRIMITIVES = {"Integer": "int", "Long": "long", "Boolean": "boolean", "Double": "double", "Float": "float"}
STRINGS = (Kind.JSON, Kind.ENUM, Kind.OTHER, Kind.UNTYPED)
# What a value of unknown type is in Java. A bool is also an int, and a datetime a date, so order matters.
BY_PYTHON_TYPE = (
    (bool, "Boolean"),
    (int, "Long"),
    (Decimal, "BigDecimal"),
    (float, "Double"),
    (str, "String"),
    (bytes, "byte[]"),
    (datetime.datetime, "LocalDateTime"),
    (datetime.date, "LocalDate"),
    (datetime.time, "LocalTime"),
    (uuid.UUID, "UUID"),
)


@dataclass(frozen=True, eq=False)
class Input(Expr):
    """The value at this place in a row."""

    index: int


@dataclass(frozen=True)
class Probe:
    expr: Expr
    types: Sequence[SqlType]
    rows: Sequence[Sequence[object]]


@dataclass(frozen=True)
class Outcome:
    """A value's text (None for NULL), or a RoutineException. Any other exception has the state `java`."""

    text: str | None = None
    state: str | None = None
    code: int = 0
    message: str | None = None


def inputs(*types):
    return [Input(type_, index) for index, type_ in enumerate(types)]


def evaluate(dialect, probes, show="HarnessMain.show", zone="UTC"):
    """Each probe's outcome for each of its rows. `show` is the Java method that makes a value text.

    Fails if the Java does not compile as its declared type, if a `plain` form gives another outcome, or if an
    outcome belies `nulls` or `may_fail`.
    """
    sources = [Path(__file__).with_name("HarnessMain.java"), *SUPPORT.glob("common/*.java")]
    texts = {source.stem: source.read_text("utf-8") for source in (*sources, *(SUPPORT / dialect).glob("*.java"))}
    texts = _in_use(_probe_classes(probes, show), texts)
    files = {f"src/main/java/procport/support/{name}.java": text for name, text in texts.items()}
    with warm_jvm() as jvm:
        assert not jvm.compile(files, trusted=files).errors[:20]
        lines = "".join(
            "\t".join([str(number), *map(_encode, row, probe.types)]) + "\n"
            for number, probe in enumerate(probes)
            for row in probe.rows
        )
        fast = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
        command = [program("java"), *fast, f"-Duser.timezone={zone}", "-cp", jvm.classes, "procport.support.Probes"]
        answers = iter(_run(command, lines).splitlines())
    results, faults = [], []
    for probe in probes:
        results.append([])
        for row in probe.rows:
            outcome, *others = map(_decode, next(answers).split("\t"))
            results[-1].append(outcome)
            faults += [f"{java(probe.expr)} on {row}: {fault}" for fault in _faults(probe.expr, row, outcome, others)]
    assert not faults, f"{len(faults)} false claims:\n" + "\n".join(faults[:: len(faults) // 40 + 1])
    return results


def java(expr, plain=False):
    """The expression as the emitter would write it; with `plain`, as where no input can be NULL."""
    match expr:
        case Input():
            return f"a{expr.index}"
        case Literal():
            return _literal(expr)
        case Constant():
            return f"{expr.owner}.{expr.name}"
        case Apply():
            args = [java(arg, plain) for arg in expr.args]
            if plain and expr.plain and all(_is_null(arg, None) is False for arg in expr.args):
                return f"({expr.plain.format(*args)})"
            return f"{'' if _is_imported(expr) else expr.owner + '.'}{expr.method}({', '.join(args)})"
    raise AssertionError(f"{expr} must not reach Java")


def java_type(type_):
    if type_.kind is Kind.INTEGER:
        return "Long" if type_.is_long else "Integer"
    if type_.kind is Kind.ARRAY:
        return f"List<{java_type(type_.element)}>"
    if type_.kind in STRINGS:
        return "String"
    return type_.java_class or {Kind.MONEY: "BigDecimal", Kind.NULL: "Object"}.get(type_.kind, type_.kind.value)


def _is_imported(call):
    return "." not in call.owner and not call.method.startswith(("of", "parse"))


def _calls(expr):
    if isinstance(expr, Apply):
        yield expr
        for arg in expr.args:
            yield from _calls(arg)


def _is_null(expr, row):
    """What the nodes claim: True, False, or None for no claim. With no row, no input is NULL."""
    match expr:
        case Input():
            return row is not None and row[expr.index] is None
        case Literal():
            return expr.value is None
        case Apply(nulls=Nulls.MAYBE):
            return None
        case Apply(nulls=Nulls.STRICT):
            claims = [_is_null(arg, row) for arg in expr.args]
            return True if True in claims else None if None in claims else False
    return False


def _faults(expr, row, outcome, others):
    if outcome.state is None:
        if _is_null(expr, row) not in (None, outcome.text is None):
            yield f"`nulls` is belied by {outcome}"
    elif outcome.state != "java" and not any(call.may_fail for call in _calls(expr)):
        yield f"`may_fail` is belied by {outcome}"
    if not any(call.volatile for call in _calls(expr)):
        yield from (f"the plain form gives {other}, not {outcome}" for other in others if other != outcome)


def _probe_classes(probes, show):
    groups = [probes[start : start + PROBES_PER_CLASS] for start in range(0, len(probes), PROBES_PER_CLASS)]
    names = [f"Probes{number}" for number in range(len(groups))]
    texts = {name: _probe_class(name, group) for name, group in zip(names, groups, strict=True)}
    runners = ", ".join(f"{name}::run" for name in names)
    texts["Probes"] = (
        "package procport.support;\n"
        "public class Probes { public static void main(String[] args) throws Exception {\n"
        f"HarnessMain.serve({PROBES_PER_CLASS}, value -> {show}(value), java.util.List.of({runners})); }} }}"
    )
    return texts


def _in_use(own, library):
    """`own` with the classes that they name, directly or not."""
    texts = own | library
    return {name: texts[name] for name in reached(own, lambda name: texts.keys() & re.findall(r"\w+", texts[name]))}


def _probe_class(name, probes):
    imported = {f"{call.owner}.{call.method}" for probe in probes for call in _calls(probe.expr) if _is_imported(call)}
    lines = ["package procport.support;", "import java.math.*;", "import java.time.*;", "import java.util.*;"]
    lines += [f"import static procport.support.{method};" for method in sorted(imported)]
    lines += [f'@SuppressWarnings("unchecked") class {name} {{']
    lines += ["static Object run(int probe, int form, Object[] row) { switch (probe) {"]
    lines += [f"case {number}: return p{number}(form, row);" for number in range(len(probes))]
    lines += ["default: throw new AssertionError(); } }"]
    for number, probe in enumerate(probes):
        lines.append(f"static Object p{number}(int form, Object[] row) {{")
        # The emitter may hold a value that cannot be NULL in its box or as a primitive.
        bodies = [_body(probe, plain, unboxed) for plain, unboxed in ((False, False), (True, False), (True, True))]
        lines += [f"if (form == {form}) {{ {body} }}" for form, body in enumerate(dict.fromkeys(bodies))]
        lines.append("return HarnessMain.NO_SUCH_FORM; }")
    return "\n".join([*lines, "}"])


def _body(probe, plain, unboxed):
    body = ""
    for index, type_ in enumerate(probe.types):
        boxed = java_type(type_)
        value = f"Interval.parse((String) row[{index}])" if boxed == "Interval" else f"({boxed}) row[{index}]"
        body += f"{PRIMITIVES.get(boxed, boxed) if unboxed else boxed} a{index} = {value}; "
    return f"{body}{java_type(probe.expr.type)} result = {java(probe.expr, plain)}; return result;"


def _literal(literal):
    value, boxed = literal.value, java_type(literal.type)
    if value is None:
        return "null" if literal.type.kind is Kind.NULL else f"(({boxed}) null)"
    if isinstance(value, tuple):
        return f"Arrays.<{java_type(literal.type.element)}>asList({', '.join(map(_literal, value))})"
    if boxed == "Object":
        boxed = _boxed_by_value(value)
    text = _text(value)
    match boxed:
        case "Boolean" | "Integer" | "Long":
            text += "L" if boxed == "Long" else ""
            return f"({text})" if text.startswith("-") else text
        case "Double" | "Float":
            return f'{boxed}.parse{boxed}("{text}")'
        case "String":
            return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", text) + '"'
        case "BigDecimal":
            return f'new BigDecimal("{text}")'
        case "byte[]":
            return f'HexFormat.of().parseHex("{text}")'
        case "UUID":
            return f'UUID.fromString("{text}")'
    return f'{boxed}.parse("{text}")'


def _boxed_by_value(value):
    if isinstance(value, datetime.datetime) and value.tzinfo:
        return "OffsetDateTime"
    return next(boxed for python, boxed in BY_PYTHON_TYPE if isinstance(value, python))


def _text(value):
    match value:
        case bool():
            return str(value).lower()
        case bytes():
            return value.hex()
        case Decimal():
            return f"{value:f}"
        case float() if not math.isfinite(value):
            return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)


def _encode(value, type_):
    if value is None:
        return "null:"
    if type_.kind is Kind.ARRAY:
        return "List:" + "".join(_encode(item, type_.element) + "," for item in value).encode().hex()
    boxed = java_type(type_)
    return f"{_boxed_by_value(value) if boxed == 'Object' else boxed}:{_text(value).encode().hex()}"


def _decode(answer):
    if answer == "null":
        return Outcome()
    *error, encoded = answer.split(":")
    text = bytes.fromhex(encoded).decode()
    return Outcome(state=error[0], code=int(error[1]), message=text) if error else Outcome(text)


def _run(command, text=""):
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr[:6000]
    return done.stdout
