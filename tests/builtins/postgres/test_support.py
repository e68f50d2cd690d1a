"""The support methods that routines' own statements use: RAISE, rows as text and comparisons of several values."""

import re

from engine.ir.builtins.postgres.types import NUMERIC
from engine.ir.values import Apply, Literal, Nulls
from engine.sql.types import BOOLEAN, DATE, INT, TEXT, array_of
from tests.builtins.harness import SUPPORT, inputs
from tests.builtins.postgres import samples
from tests.builtins.postgres.oracle import Case, differences


def case(sql, result, method, types, *leading, nulls=Nulls.NEVER):
    owner, _, name = method.partition(".")
    expr = Apply(result, owner, name, (*leading, *inputs(*types)), nulls)
    return Case(sql, expr, types, samples.rows([samples.values(type_)[:12] for type_ in types], 300))


def test_support_methods_agree_with_the_server(connection):
    connection.execute(
        "CREATE FUNCTION pg_temp.raised(a numeric, b bool, c date) RETURNS text LANGUAGE plpgsql AS "
        "$$BEGIN RAISE '% is 5%% of %%%, 日期%', a, b, c; EXCEPTION WHEN OTHERS THEN RETURN SQLERRM; END$$"
    )
    pattern = Literal(TEXT, "% is 5%% of %%%, 日期%")
    cases = [
        case("pg_temp.raised(a0, a1, a2)", TEXT, "Texts.message", [NUMERIC, BOOLEAN, DATE], pattern),
        case("(a0 BETWEEN a1 AND a2) IS TRUE", BOOLEAN, "Compare.between", [NUMERIC, INT, NUMERIC]),
        case("(a0 IN (a1, a2)) IS TRUE", BOOLEAN, "Compare.isAnyOf", [INT, NUMERIC, INT]),
        case("(a0 NOT IN (a1, a2)) IS TRUE", BOOLEAN, "Compare.isNoneOf", [INT, NUMERIC, INT]),
        case("a0 IS NOT DISTINCT FROM a1", BOOLEAN, "Compare.same", [NUMERIC, INT]),
    ]
    texts = samples.values(TEXT)
    pairs = [([first, second],) for first, second in zip(texts, texts[::-1], strict=True)]
    row = Apply(TEXT, "Literals", "joinRow", tuple(inputs(array_of(TEXT))))
    cases.append(Case("ROW(a0[1], a0[2])::text", row, [array_of(TEXT)], pairs))
    cases.append(Case("a0", Apply(array_of(TEXT), "Literals", "splitRow", (row,)), [array_of(TEXT)], pairs))
    assert not (wrong := differences(connection, cases)), "\n".join(wrong)


def test_the_keywords_that_need_quotes_are_the_servers(connection):
    source = (SUPPORT / "postgres" / "Texts.java").read_text(encoding="utf-8")
    keywords = connection.execute("SELECT word FROM pg_get_keywords() WHERE catcode <> 'U'")
    assert set(re.search(r'"""(.*?)"""', source, re.DOTALL)[1].split()) == {word for (word,) in keywords}
