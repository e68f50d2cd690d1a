"""Holds every declared built-in, operator and conversion to the real server, errors included."""

import itertools
import random
import re
from dataclasses import replace

from engine.ir.builtins.mysql import MySqlSemantics, arguments
from tests.builtins.mysql.oracle import Check, differences, translate

EXACT = ("decimal(12,2)", "int", "decimal(9,4)", "bigint", "int unsigned", "tinyint", "decimal(30,10)")
NUMBERS = (*EXACT, "double", "float", "double(8,2)", "varchar(30)#number")
DAYS = ("date", "datetime", "datetime(3)", "varchar(30)#date")
TYPES_BY_PARAMETER = {
    arguments.NUMBER: NUMBERS,
    arguments.COUNT: ("int#small", "decimal(4,1)"),
    arguments.STRING: ("varchar(30)", "decimal(12,2)", "varchar(30)#number"),
    arguments.SHOWN: ("varchar(30)", *NUMBERS, *DAYS, "time", "float(8,2)"),
    arguments.DATA: ("varchar(30)", "varbinary(8)", "decimal(12,2)"),
    arguments.DAY: DAYS,
    arguments.CLOCK: ("time", *DAYS[:3]),
    arguments.ANY: (*DAYS, "int", "decimal(12,2)", "varchar(30)", "double", "varbinary(8)"),
}
SYNTAX = {
    **{name: f"{{}} {name} {{}}" for name in ("+", "-", "*", "/", "%", "div", "&", "|", "^", "<<", ">>", "like")},
    **{"negate": "-{}", "~": "~{}", "position": "position({} in {})"},
}
# The functions whose text is worth little unless it spells something.
TEXTS_BY_NAME = {"str_to_date": "varchar(30)#date"}
TARGETS = (
    *(
        "tinyint",
        "smallint unsigned",
        "mediumint",
        "int",
        "int unsigned",
        "bigint",
        "bigint unsigned",
        "year",
        "bit(1)",
    ),
    *("decimal(6,2)", "decimal(15,2)", "decimal(6,2) unsigned", "double", "double(6,2)", "float", "float(6,2)"),
    *("varchar(3)", "varchar(40)", "varchar(100)", "char(3)", "tinytext", "text", "enum('a','Bb')", "set('a','Bb')"),
    *("varbinary(4)", "binary(4)", "date", "datetime", "datetime(2)", "timestamp", "time"),
)
CASTS = ("signed", "unsigned", "decimal(6,2)", "double", "char", "char(3)", "binary", "date", "datetime", "time")
SOURCES = (
    *NUMBERS,
    "float(8,2)",
    "varchar(30)",
    "varchar(300)",
    "char(6)",
    "text",
    "enum('a','Bb')",
    "varbinary(8)",
    *DAYS,
    "time",
)


def assert_agreement(server, checks):
    compared, found = differences(server, list(dict.fromkeys(checks)))
    assert compared
    assert not found, f"{len(found)} of {compared} differ:\n" + "\n".join(found[:: len(found) // 60 + 1])


def checks_of(form):
    """Calls drawn from a declaration: each parameter's every type at least once, then a few mixtures."""
    params = [param for param in form.params if param is not arguments.KEYWORD]
    templates = list(form.examples)
    if len(params) == len(form.params) and form.name not in ("regexp", "rlike"):
        counts = range(len(params) - form.optional, len(params) + form.variadic + 1)
        templates += [SYNTAX.get(form.name, f"{form.name}({', '.join(['{}'] * count)})") for count in counts]
    for template in templates:
        sql = template.format(*(f"a{index}" for index in range(5)))
        count = max(map(int, re.findall(r"\ba(\d)", sql)), default=-1) + 1
        pools = [TYPES_BY_PARAMETER[param] for param in (params + params[-1:])[:count]]
        if form.name in TEXTS_BY_NAME:
            pools[0] = (TEXTS_BY_NAME[form.name],)
        if form.name in ("div", "least", "greatest", "field", "+", "-", "*"):
            pools = [(*pool, *EXACT) for pool in pools]
        if form.name.startswith("period"):
            pools[0] = ("int#period",)
        draw = random.Random(sql)
        mixtures = [tuple(map(draw.choice, pools)) for _ in range(12 if form.name in SYNTAX else 2)]
        in_step = [tuple(pool[at % len(pool)] for pool in pools) for at in range(max(map(len, pools), default=1))]
        for place, types in enumerate(in_step + mixtures):
            yield Check(sql, types, rows=120 if place == 0 else 24)


def declared_checks():
    return [check for form in MySqlSemantics().builtins if not form.volatile for check in checks_of(form)]


def test_every_declared_name_is_checked():
    for form in MySqlSemantics().builtins:
        if not form.volatile:
            assert any(map(translate, checks_of(form))), form.name


def test_declared_built_ins(mysql_server):
    assert_agreement(mysql_server, declared_checks())


def test_built_ins_where_the_server_only_warns(mysql_server):
    def differs_from_strict(check):
        strict, lenient = translate(check), translate(replace(check, lenient=True))
        return lenient and repr(strict) != repr(lenient)

    checks = [check for check in declared_checks() if differs_from_strict(check)]
    assert_agreement(mysql_server, [replace(check, lenient=True, rows=12) for check in checks[::2]])


def test_quotients_keep_the_digits_that_the_server_keeps(mysql_server):
    formulas = (
        "a0 / a1",
        "a0 / a1 * a2",
        "a0 / a1 / a2",
        "a0 * a2 / 100 / 360",
        "a0 / (1 + a1 / 100)",
        "a0 / 3 + a1 / 7",
        "(a0 / a1) % 1",
        "abs(-(a0 / a1))",
        "floor(a0 / a1)",
        "round(a0 / a1, a2)",
        "greatest(a0 / a1, a2)",
        "a0 - a1",
        "a0 * a1",
    )
    operands = (
        ("decimal(12,2)", "int", "decimal(9,4)"),
        ("int", "int", "int#small"),
        ("decimal(9,4)", "decimal(12,2)", "int#small"),
    )
    targets = (None, "decimal(60,18)", "decimal(15,2)", "int", "varchar(80)")
    assert_agreement(mysql_server, itertools.starmap(Check, itertools.product(formulas, operands, targets)))


def assignments():
    for source, target in itertools.product((*SOURCES, "varchar(30)#time", "int#period"), TARGETS):
        if (source.endswith("#time") and target != "time") or (
            target == "time" and source.startswith(("varchar(30)#n", "varchar(30)#d"))
        ):
            continue
        yield Check("a0", (source,), target)


def test_assignments(mysql_server):
    computed = [Check("trim(a0)", ("varchar(30)",), target) for target in ("varchar(3)", "char(3)")]
    computed += [Check("a0 * 1e0", ("double",), "double(6,2)"), Check("last_day(a0)", ("date",), "int")]
    targets = ("int", "decimal(6,2)", "double", "varchar(100)")
    others = [Check("a0", (source,), target) for source in ("json", "bit(1)") for target in targets]
    assert_agreement(mysql_server, [*assignments(), *computed, *others, Check("a0", ("json",), "date")])


def test_assignments_of_values_whose_type_is_unknown(mysql_server):
    sources = ("int", "bigint", "decimal(12,2)", "double", "text", "varchar(30)#date", "datetime")
    checks = [replace(check, untyped=True) for check in assignments() if check.types[0] in sources and translate(check)]
    # These the server copies by rules that depend on the declared type.
    copies = {("varchar(30)#date", "varchar(3)"), ("double", "double(6,2)")}
    checks = [check for check in checks if (check.types[0], check.target) not in copies]
    for sql in ("a0 + a1", "a0 * a1 - 1", "concat(a0, a1)", "(a0 < a1) is true"):
        checks += [Check(sql, pair, untyped=True) for pair in itertools.combinations_with_replacement(sources[:4], 2)]
    assert_agreement(mysql_server, checks)


def test_assignments_without_strict_mode(mysql_server):
    targets = (
        "tinyint",
        "int unsigned",
        "decimal(6,2)",
        "decimal(6,2) unsigned",
        "double",
        "double(6,2)",
        "float(6,2)",
        "varchar(3)",
        "char(3)",
        "enum('a','Bb')",
    )
    sources = ("int", "decimal(9,4)", "varchar(30)#number", "varchar(30)")
    checks = [Check("a0", (source,), target, sql_mode="") for source in sources for target in targets]
    assert_agreement(mysql_server, [*checks, Check("a0 / a1", ("int", "int"), "int", sql_mode="", rows=300)])


def test_casts(mysql_server):
    checks = [Check(f"cast(a0 as {target})", (source,)) for source in SOURCES for target in CASTS]
    assert_agreement(mysql_server, checks + [replace(check, lenient=True) for check in checks])


def test_literals(mysql_server):
    literals = (
        "0",
        "-1",
        "150.60",
        "1129.995",
        "-0.001",
        "2.5e0",
        "99999",
        "'12'",
        "'2.5'",
        "'bb'",
        "''",
        "'a  '",
        "true",
        "0x41",
        "'2024-01-31'",
        "'2024-02-30'",
        "'2024-01-31 09:30:00'",
        "'09:30'",
        "20240131",
        "null",
    )
    checks = [Check(literal, (), target) for literal in literals for target in TARGETS]
    assert_agreement(mysql_server, checks)


ORDER = "concat((a0 = {0}) is true, (a0 < {0}) is true, (a0 >= {0}) is true, (a0 <> {0}) is true, a0 <=> {0})"


def test_comparisons_and_truth(mysql_server):
    types = (
        "int",
        "bigint",
        "decimal(12,2)",
        "double",
        "float",
        "float(8,2)",
        "varchar(30)#number",
        "enum('a','Bb')",
        "varbinary(8)",
        *DAYS,
        "time",
    )
    checks = [Check(ORDER.format("a1"), pair) for pair in itertools.combinations_with_replacement(types, 2)]
    literals = ("0", "0.1", "'1'", "'2.50'", "'2024-01-31'", "'2024-01-31 10:00:00'", "'12:00'", "20240131", "1 / 20")
    checks += [Check(ORDER.format(literal), (type_,)) for type_ in types for literal in literals]
    checks += [Check("not not a0", (type_,)) for type_ in types]
    assert_agreement(
        mysql_server, checks + [replace(check, lenient=True) for check in checks if "varchar" in str(check.types)]
    )


def test_truth_values_count_as_numbers(mysql_server):
    flag = "(a0 like 'a%')"
    uses = [
        Check(sql.format(flag), ("varchar(30)",))
        for sql in ("{} + 1", "{} * 2.50", "{} = 1", "{} < 2", "-{}", "left('ab', {})", "greatest({}, 0)")
    ]
    uses = [replace(use, sql=f"({use.sql}) is true") if re.search(" [=<] ", use.sql) else use for use in uses]
    assert_agreement(mysql_server, uses + [Check(flag, ("varchar(30)",), target) for target in TARGETS])


def test_collations(mysql_server):
    names = ("0900_ai_ci", "general_ci", "unicode_ci", "bin", "0900_bin")
    calls = (
        "a0 like a1",
        "locate(a1, a0)",
        "find_in_set(a0, a1)",
        "field(a0, a1)",
        "strcmp(a0, a1)",
        "a0 regexp '[A-Z]'",
    )
    checks = [
        Check(
            sql,
            ("varchar(30)",) * 2,
            collation=f"utf8mb4_{name}",
            rows=3100 if sql.startswith("strcmp") and name.endswith("ci") else 300,
        )
        for name in names
        for sql in calls
    ]
    checks += [
        Check(ORDER.format("a1"), ("varchar(30)",) * 2, collation=name, rows=200)
        for name in ("utf8mb4_general_ci", "utf8mb4_bin")
    ]
    checks += [Check(ORDER.format("a1 collate utf8mb4_bin"), ("varchar(30)",) * 2, rows=200)]
    assert_agreement(mysql_server, checks)
