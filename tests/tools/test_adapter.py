"""The adapter beside projects of each kind."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from engine.options import Dialect, Options
from engine.retarget.schema import script_path
from engine.sql.reader import read_files, read_module
from engine.sql.source import SourceFile
from engine.tools.adapter import tool_files
from engine.tools.building import compiled
from engine.tools.derive import derive_tools
from engine.tools.runner import Actor, Runner, live_server
from engine.tools.wording import tool_name
from engine.translate import translate
from tests.tools.conftest import live_database
from tests.warm import warm_jvm

BANK = Path(__file__).parents[2] / "examples/bank"


@pytest.fixture(scope="module")
def bank():
    return read_module(read_files([BANK], None), Dialect.MYSQL)


@pytest.fixture(scope="module")
def jvm():
    with warm_jvm() as running:
        yield running


def made(module, verdicts=None, **chosen):
    options = Options(dialect=module.dialect, tools=True, **chosen)
    project = translate(module, options)
    verdicts = {unit.id: "verified" for unit in project.manifest.units} | (verdicts or {})
    return options, project, derive_tools(module, options, project.manifest, verdicts)


def test_the_services_are_untouched_and_what_differs_is_no_tool(bank):
    options, project, toolset = made(bank, {"transfer": "mismatch"})
    assert project == translate(bank, Options(dialect=Dialect.MYSQL))
    assert toolset.left_out == {"transfer": "its verdict is mismatch"}
    added = tool_files(toolset, options, project.manifest, project.files)
    assert not added.keys() & project.files.keys() and "transfer(" not in "".join(added.values())


def test_what_runs_a_mismatch_is_no_tool(bank):
    left_out = made(bank, {"post_entry": "mismatch", "transfer": "partial"})[2].left_out
    assert left_out["transfer"] == "it runs post_entry, whose verdict is mismatch"


def test_who_acts_and_what_is_secret():
    script = """CREATE TABLE slip (id char(36) DEFAULT (uuid()), teller varchar(9), operator_no varchar(9), pay int);
        CREATE PROCEDURE add_slip(p_teller varchar(9), p_by varchar(9), p_operator_no varchar(9), p_sum int)
          INSERT INTO slip (teller, operator_no, pay) VALUES (p_teller, p_operator_no, p_sum);
        CREATE PROCEDURE list_slips() SELECT id, pay AS figure FROM slip;"""
    module = read_module([SourceFile("slip.sql", script)], Dialect.MYSQL)
    options, project, _ = made(module)
    verdicts = dict.fromkeys(("add_slip", "list_slips"), "verified")
    toolset = derive_tools(module, options, project.manifest, verdicts, actor_names=["teller"], secrets=["pay"])
    write, read = toolset.tools
    assert list(write.parameters["properties"]) == ["by", "sum"] and write.arguments[-1].is_secret
    assert read.withheld == ["figure"] and write.effects.makes_uuids
    assert "caller.idArgument().asText(9)" in "".join(
        tool_files(toolset, options, project.manifest, project.files).values()
    )


def test_it_follows_renamed_java(bank, jvm):
    options, project, toolset = made(bank)
    names = {"LedgerEntryService": "Statements", "accountStatement": "statementOf", "balanceAfter": "closing"}

    def renamed(text):
        return re.sub("|".join(names), lambda found: names[found[0]], text)

    files = {renamed(path): renamed(text) for path, text in project.files.items()}
    manifest = project.manifest.model_validate_json(renamed(project.manifest.model_dump_json()))
    assert compiled(toolset, options, manifest, files, jvm) == toolset
    assert '.field("balance_after", row.closing())' in "".join(tool_files(toolset, options, manifest, files).values())
    assert (
        "no adapter can be written"
        in compiled(toolset, options, project.manifest, files, jvm).left_out["account_statement"]
    )


@pytest.mark.parametrize("stack", ["mybatis", "mybatis-plus"])
def test_loose_statements(jvm, stack):
    schema = "CREATE TABLE person (id int PRIMARY KEY, name varchar(9), age int, city varchar(9), password varchar(9));"
    loose = """SELECT * FROM person WHERE id = ?; SELECT name, password AS p FROM person WHERE age > ?;
        SELECT COUNT(*) FROM person; INSERT INTO person (id, name, age, city) VALUES (?, ?, ?, ?);"""
    module = read_module([SourceFile("schema.sql", schema)], Dialect.MYSQL, SourceFile("loose.sql", loose))
    options, project, toolset = made(module, stack=stack)
    assert compiled(toolset, options, project.manifest, project.files, jvm) == toolset
    assert [tool.is_write for tool in toolset.tools] == [False, False, False, True]
    assert toolset.tools[1].outputs[0].columns == {"name": 0}
    assert toolset.tools[3].parameters["properties"]["name"]["maxLength"] == 9


def test_a_comment_marks_a_secret():
    script = """CREATE TABLE card (id int PRIMARY KEY, jymm varchar(9) COMMENT '交易密码');
        CREATE PROCEDURE list_cards() SELECT id, jymm AS code FROM card;"""
    (tool,) = made(read_module([SourceFile("card.sql", script)], Dialect.MYSQL))[2].tools
    assert (tool.outputs[0].columns, tool.withheld, tool.secret_columns) == ({"id": 0}, ["code"], ["jymm"])


def test_on_another_database(bank, postgres_server):
    options, project, toolset = made(bank, target_db=Dialect.POSTGRES)
    files = project.files | tool_files(toolset, options, project.manifest, project.files)
    customer = "INSERT INTO customer (id, full_name) VALUES (90, 'x')"
    opening = {"customer_id": 90, "account_no": "A", "product": "current", "opened_on": "2025-04-01"}
    tool = next(each for each in toolset.tools if each.name == "open_account")
    with (
        live_database(postgres_server, "moved", [files[script_path(options)], customer]) as live,
        closing(Runner(files, options, live_server(live.url(), options, "URL"))) as runner,
    ):
        written = [runner.write(tool, opening, Actor("ada"), 5, accept) for accept in (None, bool, None)]
    assert [(each.result["result"], len(each.changes)) for each in written] == [
        *(("opened", 1), ("opened", 1), ("number taken", 0))
    ]


LEAVING = {
    Dialect.ORACLE: """CREATE TABLE pot (id NUMBER(9) PRIMARY KEY, total NUMBER(9, 2));
        CREATE PROCEDURE add_money(p_id NUMBER, p_amount NUMBER) IS BEGIN
          UPDATE pot SET total = total + p_amount WHERE id = p_id; END;
        /
        CREATE PROCEDURE get_total(p_id NUMBER, p_total OUT NUMBER) IS BEGIN
          SELECT total INTO p_total FROM pot WHERE id = p_id; END;
        /""",
    Dialect.TSQL: """CREATE TABLE pot (id int PRIMARY KEY, total decimal(9, 2))
        GO
        CREATE PROCEDURE add_money @id int, @amount decimal(9, 2) AS
          UPDATE pot SET total = total + @amount WHERE id = @id
        GO
        CREATE PROCEDURE get_total @id int, @total decimal(9, 2) OUTPUT AS
          SELECT @total = total FROM pot WHERE id = @id""",
}


@pytest.mark.parametrize("target", [Dialect.POSTGRES, Dialect.MYSQL])
@pytest.mark.parametrize("dialect", LEAVING)
def test_oracle_and_tsql_on_their_target(request, dialect, target):
    module = read_module([SourceFile("pot.sql", re.sub(r"(?m)^ +", "", LEAVING[dialect]))], dialect)
    options, project, toolset = made(module, target_db=target)
    files = project.files | tool_files(toolset, options, project.manifest, project.files)
    write, read = toolset.tools
    script = read_module([SourceFile("target.sql", files[script_path(options)])], target)
    statements = [
        *(each.span.text for each in script.statements if each.kind != "client"),
        "INSERT INTO pot VALUES (1, 0.20)",
    ]

    def given(tool, **values):
        return {each.name: values.get(each.name) for each in tool.arguments}

    with (
        live_database(request.getfixturevalue(f"{target}_server"), "moved", statements) as live,
        closing(Runner(files, options, live_server(live.url(), options, "URL"))) as runner,
    ):
        for accept in (None, bool):
            assert len(runner.write(write, given(write, id=1, amount="0.10"), Actor("ada"), 5, accept).changes) == 1
        assert not read.is_write and runner.read(read, given(read, id=1), Actor("ada"))["total"] in ("0.30", "0.3")


@pytest.mark.parametrize(
    ("routine", "verb", "name"),
    [
        ("sp_CloseAccount", "run", "close_account"),
        ("account_close", "run", "close_account"),
        ("deposit", "run", "run_deposit_2"),
        ("transfer_fee", "calculate", "calculate_transfer_fee"),
        ("search", "get", "search_account"),
        ("结息", "run", "run_account_[0-9a-f]{6}"),
    ],
)
def test_names(routine, verb, name):
    assert re.fullmatch(name, tool_name(routine, "account", verb, {"run_deposit"}))
