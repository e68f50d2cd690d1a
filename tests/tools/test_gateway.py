"""Reads and writes through the gateway and the adapter: on MySQL, and on PostgreSQL with mybatis-plus."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone
from jsonschema import validate

from ask.models import WriteRequest
from ask.tools import gateway as gateways
from ask.tools import writes
from ask.tools.gateway import Gateway, Policy
from core.models import AuditEntry
from core.refusals import Conflict, Forbidden, Refused
from engine.gates.review import review
from engine.options import Dialect, Options
from engine.proof.mysql.connection import Connection as MysqlConnection
from engine.proof.postgres.connection import Connection as PostgresConnection
from engine.sql.reader import read_files, read_module
from engine.tools import runner as runners
from engine.tools.adapter import tool_files
from engine.tools.derive import derive_tools
from engine.tools.model import Effects
from engine.tools.runner import Runner, live_server
from engine.translate import translate
from modules.models import BusinessModule
from tests.service.bank import person
from tests.tools.conftest import Live, live_database, without_routines

NEWCOMER = {"name": "Ann", "hash": "very-secret", "body": "hello"}
SEEDS = ", ".join(f"('m{n}', 'hash-of-{n}')" for n in range(1, 31))


@dataclass
class Club:
    tools: dict
    runner: Runner
    live: Live
    schema: list


@pytest.fixture(scope="module", params=["mysql", "postgres"])
def club(request):
    dialect = Dialect(request.param)
    module = read_module(read_files([Path(__file__).parent / f"scripts/{dialect}.sql"], None), dialect)
    options = Options(dialect=dialect, stack="mybatis" if dialect is Dialect.MYSQL else "mybatis-plus", tools=True)
    made = translate(module, options)
    toolset = derive_tools(module, options, made.manifest, {unit.id: "compiled" for unit in made.manifest.units})
    files = made.files | tool_files(toolset, options, made.manifest, made.files)
    assert not toolset.left_out and review(module, made.manifest, files).passed
    schema = [*without_routines(module), module.routines[0].statement.span.text]
    with (
        live_database(request.getfixturevalue(f"{dialect}_server"), "club", schema) as live,
        closing(Runner(files, options, live_server(live.url(), options, "URL"))) as runner,
    ):
        runner.start()
        yield Club({tool.name: tool for tool in toolset.tools}, runner, live, schema)


@pytest.fixture
def live(club):
    live = club.live
    again = [f"DROP DATABASE {live.name}", f"CREATE DATABASE {live.name}" + " OWNER club" * (not live.is_mysql)]
    live.run(*again, database=None)
    live.run(*club.schema, f"INSERT INTO member (name, password_hash) VALUES {SEEDS}")
    return live


@pytest.fixture
def gate(club, live, platform):
    module = BusinessModule.objects.create(code="bank", name="Club", base_package="a.b", source_db=live.dialect)
    policy = Policy(list(club.tools), most_rows=20, second_approver_above=5)
    return Gateway(module, club.tools.values(), club.runner, policy, "code")


@pytest.fixture
def ada(gate):
    return person("ada", "client")


def refused(call, *arguments):
    with pytest.raises(Refused) as caught:
        call(*arguments)
    return caught.value.code, str(caught.value)


def confirmed(gate, user, name, arguments, key="k"):
    return writes.confirm(gate.propose(name, arguments, user, key), acting_user=user)


def add_trigger(live, event, statement):
    """One that the scripts know nothing of."""
    head = f"CREATE TRIGGER late AFTER {event} ON member FOR EACH ROW"
    function = f"CREATE FUNCTION late() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {statement}; RETURN NULL; END $$"
    live.run(*([f"{head} {statement}"] if live.is_mysql else [function, f"{head} EXECUTE FUNCTION late()"]))


def test_what_the_tools_say(club):
    tools = club.tools
    for tool in tools.values():
        validate(tool.call_schema()["examples"][0], tool.call_schema())
    assert {name for name, tool in tools.items() if not tool.is_write} - {"count_members"} == {
        *("calculate_doubled", "list_members", "get_login", "list_marks", "list_doubles", "get_slowly")
    }
    assert tools["list_members"].parameters["properties"]["state"]["enum"] == ["on", "off", "all", None]
    own = tools["add_member"].parameters["properties"]
    assert {name: each["maxLength"] for name, each in own.items()} == {"name": 12, "hash": 40, "body": 30}
    assert tools["drop_member"].worst == "At worst it can delete rows from member and note."
    assert {name for name, tool in tools.items() if "cannot be dry-run" in tool.description} == {
        *("reset_points", "close_year", "clear_trail")
    }
    assert "any table" in tools["run_empty_table"].worst


def test_results_are_whitelisted_and_cut(gate, live, ada):
    live.run(f"UPDATE member SET story = REPEAT('账', 600), points = {2**60 + 1} WHERE id = 1")
    members = gate.read("list_members", {"state": "all"}, ada)
    assert len(members["rows"]) == 20
    assert members["rows"][0] == {"id": 1, "name": "m1", "points": str(2**60 + 1), "story": "账" * 500}
    assert members["notes"] == ["rows was cut to the first 20 of 30.", "story was cut to 500 characters."]
    assert gate.read("get_login", {"id": 2}, ada) == {"name": "m2"}
    assert {name for row in gate.read("list_marks", {}, ada)["rows"] for name in row} == {"id"}
    if not live.is_mysql:
        assert gate.read("count_members", {"ids": [1, 2, 99]}, ada) == {"value": 2}
        assert gate.read("count_members", {"ids": [1, 2, 99], "least": 1}, ada) == {"value": 1}


def test_a_read_that_turns_out_to_write_cannot(gate, live, ada):
    body = "BEGIN INSERT INTO trail VALUES ('x'); RETURN n; END"
    body = body if live.is_mysql else f"LANGUAGE plpgsql AS $$ {body} $$"
    live.run("DROP FUNCTION doubled", f"CREATE FUNCTION doubled(n INT) RETURNS INT {body}")
    assert "25006" in refused(gate.read, "list_doubles", {}, ada)[1]
    assert live.value("SELECT COUNT(*) FROM trail") == "0"


def test_a_slow_read_is_retried_twice_and_then_rests(gate, ada, monkeypatch):
    monkeypatch.setattr(runners, "READ_SECONDS", 0.5)
    assert refused(gate.read, "get_slowly", {"seconds": 60}, ada)[0] == "timeout"
    assert AuditEntry.objects.get(action="tool.called").new["attempts"] == 3
    monkeypatch.setattr(runners, "READ_SECONDS", 0)
    monkeypatch.setattr(gateways, "BACKOFF_SECONDS", ())
    codes = [refused(gate.read, "get_slowly", {"seconds": 0}, ada)[0] for _ in range(3)]
    assert codes == ["timeout", "timeout", "breaker_open"]
    monkeypatch.setattr(runners, "READ_SECONDS", 30)
    assert gate.read("calculate_doubled", {"n": 4}, ada) == {"value": 8}


def test_permission_and_rate(gate, ada, settings):
    outsider, curator = person("out", "client", None), person("cui", "curator")
    assert refused(gate.read, "list_marks", {}, outsider)[0] == "permission_denied"
    assert refused(gate.propose, "award_points", {"up_to": 1}, curator, "k")[0] == "permission_denied"
    assert not any(tool.is_write for tool in gate.listed(curator))
    assert refused(gate.read, "award_points", {"up_to": 1}, ada)[0] == "unknown_tool"
    settings.TOOL_CALLS_PER_MINUTE = 0
    assert refused(gate.read, "list_marks", {}, ada)[0] == "rate_limited"
    outcomes = AuditEntry.objects.filter(action="tool.called").order_by("pk").values_list("actor", "new__outcome")
    assert [outcomes.first(), outcomes.last()] == [("out", "permission_denied"), ("ada", "rate_limited")]


def test_the_connection_says_who_acts(gate, live, ada, monkeypatch):
    assert "from the connection" in refused(gate.propose, "add_member", NEWCOMER | {"who": "boss"}, ada, "k")[1]
    assert "no id is known for ada" in refused(gate.propose, "run_sign_trail", {}, ada, "k")[1]
    monkeypatch.setenv("PROCPORT_ACTOR_IDS", "rui=22, ada=17")
    assert gate.carry_out(confirmed(gate, ada, "run_sign_trail", {})).status == "done"
    assert live.value("SELECT what FROM trail") == "by 17"


def test_keys_and_clocks_may_differ_and_secrets_are_kept_nowhere(gate, live, ada):
    add_trigger(live, "INSERT", "INSERT INTO trail VALUES (CONCAT('set to ', NEW.password_hash))")
    request = confirmed(gate, ada, "add_member", NEWCOMER)
    assert [(each["table"], each.get("hidden")) for each in request.changes] == [
        *(("member", ["password_hash"]), ("note", None), ("trail", ["what"]))
    ]
    assert live.value("SELECT COUNT(*) FROM member") == "30"
    assert gate.carry_out(request).status == "done", request.error
    assert live.run("SELECT member_id, created_by FROM note") == [(32, "ada")]
    assert "very-secret" not in str([*WriteRequest.objects.values(), *AuditEntry.objects.values()])


def test_no_secret_gets_out_by_an_error_or_an_echo(gate, ada):
    for name in ("run_spill_hash", "reject_member"):
        code, message = refused(gate.propose, name, {"id": 1}, ada, "k")
        assert code == "routine_error" and "withheld" in message and "hash-of" not in message
    request = gate.carry_out(confirmed(gate, ada, "log_attempt", {"password": "very-secret"}))
    assert (request.status, *request.result.values()) == ("done", "tried [withheld]")
    kept = str([*WriteRequest.objects.values(), *AuditEntry.objects.values()])
    assert "very-secret" not in kept and "hash-of" not in kept


def test_a_random_value_is_named(gate, live, ada):
    request = gate.carry_out(confirmed(gate, ada, "run_roll_dice", {}))
    assert request.status == "failed" and "differ in member.story. " in request.error and "makes up" in request.error
    assert live.value("SELECT COUNT(story) FROM member") == "0"


def test_cascades_and_dynamic_sql_are_shown(gate, live, ada):
    live.run("INSERT INTO note (member_id) VALUES (3)", "INSERT INTO trail VALUES ('same'), ('same')")
    changes = gate.propose("drop_member", {"id": 3}, ada, "a").changes
    assert [(each["table"], each["action"]) for each in changes] == [("member", "delete"), ("note", "delete")]
    changes = gate.propose("run_empty_table", {"table": "trail"}, ada, "b").changes
    assert changes == [{"table": "trail", "action": "delete", "before": {"what": "same"}}] * 2
    assert live.value("SELECT COUNT(*) FROM trail") == "2"


def test_other_changes_than_the_confirmed_are_refused(gate, live, ada):
    request = confirmed(gate, ada, "award_points", {"up_to": 2})
    unaffected = confirmed(gate, ada, "award_points", {"up_to": 1}, "other")
    live.run("UPDATE member SET points = 5 WHERE id = 2", "UPDATE member SET name = 'renamed' WHERE id = 1")
    assert gate.carry_out(request).status == "failed" and "no longer those" in request.error
    assert gate.carry_out(unaffected).status == "done"
    assert live.value("SELECT SUM(points) FROM member") == "6"


def test_a_change_that_is_committed_while_the_write_waits_is_not_lost(gate, live, ada):
    request, server = confirmed(gate, ada, "drop_member", {"id": 3}), live.server
    login = server, server.admin_user, server.admin_password, live.name
    waiting = "SELECT COUNT(*) FROM " + (
        "information_schema.processlist WHERE LOWER(info) LIKE 'delete%'"
        if live.is_mysql
        else "pg_locks WHERE NOT granted"
    )

    def carry_out():
        with closing(connection):
            return gate.carry_out(request)

    with (
        ThreadPoolExecutor(1) as pool,
        closing(MysqlConnection(*login)) if live.is_mysql else PostgresConnection(*login) as other,
    ):
        run = other.query if live.is_mysql else other.execute
        run("BEGIN")
        run("UPDATE member SET points = 5 WHERE id = 3")
        writing = pool.submit(carry_out)
        while not writing.done() and live.value(waiting) == "0":
            time.sleep(0.1)
        run("COMMIT")
    assert writing.result().status == "failed" and ("meanwhile" if live.is_mysql else "40001") in request.error
    assert live.value("SELECT points FROM member WHERE id = 3") == "5"


def test_the_cap_and_the_second_approver(gate, live, ada):
    assert refused(gate.propose, "award_points", {"up_to": 21}, ada, "k")[0] == "too_many_rows"
    rui = person("rui", "reviewer")
    request = confirmed(gate, rui, "award_points", {"up_to": 20})
    with pytest.raises(Conflict):
        gate.carry_out(request)
    for user in (rui, ada, person("out", "reviewer", None)):
        with pytest.raises(Forbidden):
            writes.approve(request, acting_user=user)
    writes.approve(request, acting_user=person("mei", "reviewer"))

    def race(_):
        with closing(connection):
            return gate.carry_out(WriteRequest.objects.get()).status

    with ThreadPoolExecutor(3) as pool:
        assert "done" in list(pool.map(race, range(3)))
    assert live.value("SELECT SUM(points) FROM member") == "20"

    grown = confirmed(gate, ada, "award_points", {"up_to": 2}, "grown")
    add_trigger(live, "UPDATE", "INSERT INTO trail SELECT name FROM member")
    assert gate.carry_out(grown).status == "failed" and "more than 20 rows" in grown.error
    assert live.value("SELECT COUNT(*) FROM trail") == "0"


def test_what_commits_is_stopped_even_if_it_was_judged_wrongly(gate, club, live, ada, monkeypatch):
    live.run("UPDATE member SET points = 1", "INSERT INTO trail VALUES ('kept')")
    for name in ("close_year", "clear_trail"):
        assert refused(gate.propose, name, {}, ada, "k")[0] == "cannot_dry_run"
        monkeypatch.setattr(club.tools[name], "effects", Effects(others=["is misjudged"]))
        assert refused(gate.propose, name, {}, ada, "k")[0] == "cannot_dry_run"
    if live.is_mysql:
        live.run("ALTER TABLE trail ENGINE = MyISAM")
        add_trigger(live, "UPDATE", "DELETE FROM trail")
        for name, arguments in [("award_points", {"up_to": 1}), ("run_empty_table", {"table": "trail"})]:
            assert "has no transactions" in refused(gate.propose, name, arguments, ada, "k")[1]
    assert (live.value("SELECT SUM(points) FROM member"), live.value("SELECT what FROM trail")) == ("30", "kept")


def test_a_table_that_is_joined_after_brackets_counts_as_written(gate, live, ada):
    live.run("INSERT INTO trail VALUES ('kept')")
    joined = "UPDATE (SELECT 1 AS one) AS once JOIN trail ON (one = 1) SET what = 'lost'"
    add_trigger(live, "UPDATE", joined if live.is_mysql else "UPDATE trail SET what = 'lost'")
    request = gate.propose("award_points", {"up_to": 1}, ada, "k")
    assert {each["table"] for each in request.changes} == {"member", "trail"}


def test_an_unknown_outcome_is_never_run_again(gate, club, live, ada, monkeypatch):
    request, commit = confirmed(gate, ada, "award_points", {"up_to": 1}), club.runner._commit

    def commit_and_die():
        commit()
        raise SystemExit

    monkeypatch.setattr(club.runner, "_commit", commit_and_die)
    with pytest.raises(SystemExit):
        gate.carry_out(request)
    assert gate.carry_out(gate.propose("award_points", {"up_to": 1}, ada, "k")).status == "running"
    WriteRequest.objects.update(started_at=timezone.now() - timedelta(hours=1))
    assert gate.carry_out(gate.propose("award_points", {"up_to": 1}, ada, "k")).status == "unknown"
    assert live.value("SELECT SUM(points) FROM member") == "1"


def test_a_confirmation_lapses(gate, live, ada):
    late, revoked = (confirmed(gate, ada, "award_points", {"up_to": 1}, key) for key in "ab")
    WriteRequest.objects.filter(pk=late.pk).update(expires_at=timezone.now())
    assert gate.carry_out(late).status == "cancelled"
    ada.modules.clear()
    assert gate.carry_out(revoked).status == "failed"
    assert live.value("SELECT SUM(points) FROM member") == "0"
