"""Every row of the table, against the server."""

import itertools

from engine.ir.builtins.postgres import forms
from engine.ir.builtins.postgres.types import (
    BPCHAR,
    BYTEA,
    DOUBLE,
    INTERVAL,
    MONEY,
    NAME,
    NUMERIC,
    REAL,
    TIMESTAMP,
    TIMESTAMPTZ,
)
from engine.ir.values import SESSION, Apply, Keyword, Literal
from engine.sql.types import BIGINT, BOOLEAN, DATE, INT, TEXT, UNTYPED, SqlType, array_of
from tests.builtins.harness import Input
from tests.builtins.postgres import samples
from tests.builtins.postgres.oracle import Case, differences, quoted
from tests.builtins.postgres.samples import CHAR_3, MOOD

SCALARS = [INT, NUMERIC, BOOLEAN, DOUBLE, REAL, MONEY, CHAR_3, BYTEA, DATE, TIMESTAMPTZ, INTERVAL, MOOD]
STAND_INS = {
    forms.ANY_NUMERIC: [NUMERIC, INT],
    forms.ANY_DOUBLE: [DOUBLE, INT, NUMERIC],
    forms.ANY_MOMENT: [TIMESTAMPTZ, DATE],
    forms.WHOLE_NUMERIC: [INT],
    forms.WHOLE_DOUBLE: [INT, 2, 10],
    forms.ANY: [TEXT, *SCALARS, array_of(TEXT)],
    forms.ANY_SCALAR: [type_ for type_ in SCALARS if type_ != BYTEA],
    SqlType(forms.ANY.kind, "anyelement"): SCALARS,
    BPCHAR: [CHAR_3],
}
# Each of their sample patterns must have a Java form. The samples of others suit only some of their forms.
ALWAYS_IN_JAVA = ("to_char", "to_date", "to_timestamp", "timezone", "encode", "decode", "~", "~*")
ELEMENTS = [INT, TEXT, NUMERIC, TIMESTAMP, BIGINT]


def written(name, args):
    if name == "position":
        return f"position({args[0]} IN {args[1]})"
    if name == "extract":
        return f"extract({args[0]} FROM {args[1]})"
    if name[0].isalpha():
        return f"{name}({', '.join(args)})"
    return f"{name} {args[0]}" if len(args) == 1 else f"{args[0]} {name} {args[1]}"


def argument_lists(form):
    """Types, and the texts of literals, for each way in which the form is tried."""
    for count in range(len(form.params) - form.optional, len(form.params) + 1 + form.variadic):
        params = form.params_for(count)
        if {forms.ANY_ARRAY, forms.ARRAY} & set(params):
            for element in ELEMENTS:
                bound = {forms.ANY_ARRAY: array_of(element), forms.ARRAY: array_of(element), forms.ELEMENT: element}
                yield [bound.get(param, param) for param in params]
            continue
        choices = []
        for at, param in enumerate(params):
            if param in (forms.PATTERN, NAME):
                choices.append(samples.patterns("flags" if forms.PATTERN in params[:at] else form.name, params[0]))
            else:
                choices.append([TEXT] if at >= len(form.params) else STAND_INS.get(param, [param]))
        yield from itertools.product(*choices)


def cases_of(semantics, form):
    for choice in argument_lists(form):
        if form.name.startswith(("array_length", "array_upper", "array_lower")):
            choice = [choice[0], "1"]
        args, texts, types, columns = [], [], [], []
        for at, item in enumerate(choice):
            if isinstance(item, int):
                args.append(Literal(INT, item))
                texts.append(str(item))
                continue
            if isinstance(item, str):
                args.append(Keyword(TEXT, item.upper()) if form.name == "extract" else Literal(UNTYPED, item))
                texts.append(item if form.name == "extract" else quoted(item))
                continue
            args.append(Input(item, len(types)))
            texts.append(f"a{len(types)}")
            types.append(item)
            is_read = form.name in ("to_date", "to_timestamp") and item == TEXT
            columns.append(
                samples.date_texts() if is_read else samples.ARGUMENTS.get((form.name, at), samples.values(item))
            )
        expr = semantics.call(form.name, args)
        assert expr is not None or form.name not in ALWAYS_IN_JAVA, texts
        if expr is not None:
            assert semantics.result_type(form.name, args) == expr.type, form
            yield Case(written(form.name, texts), expr, types, samples.rows(columns, 400 if NUMERIC in types else 150))


def test_every_declared_form_agrees_with_the_server(semantics, connection):
    cases = []
    for form in forms.BUILTINS:
        found = list(cases_of(semantics, form))
        assert found, f"no call reaches {form.name}{tuple(map(str, form.params))}"
        cases += [] if form.volatile else found
    assert len(cases) > 1000
    assert not (wrong := differences(connection, cases)), "\n".join(wrong)


def test_age_of_one_value_counts_from_the_sessions_date(semantics):
    today, born = semantics.call("age", [Input(DATE, 0)]).args
    assert isinstance(today, Apply)
    assert (today.owner, today.method, born.type) == (SESSION, "currentDate", DATE)
