"""The SDK's own client, against the bank example on a real MySQL."""

import json
import os
import pty
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import httpx2
import mcp_types as types
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from ask.models import WriteRequest
from core.accounts import token_of
from core.models import AuditEntry
from engine.errors import InputError
from engine.options import Dialect
from engine.sql.reader import read_files, read_module
from engine.tools.folder import ToolFolder
from modules.models import BusinessModule
from tests.service.bank import person
from tests.tools.conftest import live_database, without_routines
from tests.warm import warm_jvm

BANK = Path(__file__).parents[2] / "examples/bank"
PROCPORT = [sys.executable, "-c", "import sys; from config.cli import main; sys.exit(main())"]
MARCH = {"account_id": 1, "first_day": "2025-03-01", "last_day": "2025-03-31"}
TRANSFER = {"from_id": 1, "to_id": 3, "amount": "100.10", "booked_on": "2025-04-01"}


def procport(platform, *arguments, **options):
    options = {"stdin": subprocess.DEVNULL} | options
    return subprocess.run([*PROCPORT, *map(str, arguments)], env=platform, capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def _folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tools") / "bank"


@pytest.fixture
def project(_folder, platform):
    if not _folder.exists():
        done = procport(platform, "migrate", BANK, "--dialect", "mysql", "--out", _folder, "--tools", "--no-verify")
        assert done.returncode == 0 and "No tool" not in done.stderr, done.stderr
    return _folder


@pytest.fixture
def bank(mysql_server):
    statements = without_routines(read_module(read_files([BANK], None), Dialect.MYSQL))
    with live_database(mysql_server, "bank_tools", statements) as live:
        yield live


def served(platform, project, bank, *options):
    arguments = [*PROCPORT[1:], "mcp", str(project), "--db", bank.url(), *options]
    return StdioServerParameters(command=sys.executable, args=arguments, env=platform)


def run(talk):
    """In another thread, since Playwright may have left an event loop in this one."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(anyio.run, talk).result()


def state(bank):
    return bank.run("SELECT id, balance, status FROM account"), bank.value("SELECT COUNT(*) FROM ledger_entry")


def test_a_client_without_elicitation(platform, project, bank):
    start = state(bank)

    async def talk():
        async with Client(served(platform, project, bank, "--allow-write", "run_transfer")) as client:
            tools = {each.name: each for each in (await client.list_tools()).tools}
            assert set(tools) == {"calculate_transfer_fee", "get_account_statement", "run_transfer"}
            for_openai = {each["function"]["name"]: each for each in json.loads((project / "tools.json").read_text())}
            for name, tool in tools.items():
                own = {"name": name, "description": tool.description, "parameters": tool.input_schema}
                assert for_openai[name] == {"type": "function", "function": own}

            rows = (await client.call_tool("get_account_statement", MARCH)).structured_content["rows"]
            assert [(row["amount"], row["balance_after"]) for row in rows] == [
                ("2000.00", "8500.00"),
                ("-500.00", "8000.00"),
            ]

            for wrong in ({"amount": "1234567890123.00"}, {"amount": 100.1}, {"from_id": 2**63}, {"confirmed": True}):
                refused = await client.call_tool("run_transfer", TRANSFER | wrong | {"idempotency_key": "x"})
                assert refused.is_error and refused.structured_content["error"] == "invalid_arguments"
            unlisted = await client.call_tool("close_account", {"account_id": 7, "idempotency_key": "x"})
            assert unlisted.structured_content["error"] == "write_not_listed"

            call = TRANSFER | {"idempotency_key": "rent-april"}
            dry = await client.call_tool("run_transfer", call | {"dry_run": True})
            told = dry.structured_content
            assert not dry.is_error and (told["row_count"], told["dry_run_result"]) == (5, {"fee": "1.00"})
            assert told["changes"][0] == {
                "table": "account",
                "action": "update",
                "before": {"id": "1", "balance": "8000.00"},
                "after": {"id": "1", "balance": "7898.90"},
            }
            unconfirmed = await client.call_tool("run_transfer", call)
            assert unconfirmed.is_error and unconfirmed.structured_content["status"] == "unconfirmed"
            assert state(bank) == start

            assert "at a terminal" in procport(platform, "writes", "confirm", told["request"]).stderr
            keyboard, terminal = pty.openpty()
            os.write(keyboard, b"yes\n")
            confirmed = procport(platform, "writes", "confirm", told["request"], stdin=terminal)
            os.close(keyboard), os.close(terminal)
            assert 'balance "8000.00" -> "7898.90"' in confirmed.stdout and confirmed.returncode == 0

            first, second = [await client.call_tool("run_transfer", call) for _ in range(2)]
            assert not first.is_error, first.structured_content
            assert first.structured_content == second.structured_content
            assert first.structured_content["result"] == {"fee": "1.00"}
            other = await client.call_tool("run_transfer", call | {"amount": "5"})
            assert other.structured_content["error"] == "key_reused"

    run(talk)
    assert bank.value("SELECT balance FROM account WHERE id = 1") == "7898.90"
    assert bank.value("SELECT COUNT(*) FROM ledger_entry") == "11"
    calls = AuditEntry.objects.filter(action="tool.called")
    assert calls.count() == 11 and all(each.actor.startswith("local:") for each in calls)
    assert AuditEntry.objects.filter(action="write.done").count() == 1


def test_only_the_reported_java_is_served(platform, project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "bank")
    (adapter,), (service,) = (copy.rglob(name) for name in ("RunTransferTool.java", "AccountService.java"))
    generated = adapter.read_text()
    adapter.write_text(generated.replace('"from_id"', '"to_id"'))
    report = json.loads((copy / "report.json").read_text())
    next(each for each in report["units"] if each["id"] == "close_account")["verdict"] = "mismatch"
    (copy / "report.json").write_text(json.dumps(report))
    folder = ToolFolder(copy)
    with warm_jvm() as jvm:
        toolset, files = folder.build(jvm)
    assert [files[path] for path in folder.edited_adapters] == [generated]
    assert list(toolset.left_out) == ["close_account"]

    for path in (service, copy / ".procport/manifest.json"):
        text = path.read_text()
        path.write_text(text.replace("closeAccount", "shutAccount"))
        # As a copy that keeps times would leave it.
        os.utime(path, (0, 0))
        with pytest.raises(InputError, match="Run procport verify"):
            ToolFolder(copy)
        path.write_text(text)


@pytest.mark.parametrize("is_trusted", [True, False])
def test_tokens_and_elicitation_over_http(platform, project, bank, is_trusted):
    BusinessModule.objects.create(code="bank", name="Bank", base_package="a.b", source_db="mysql")
    tokens = {name: token_of(person(name, role)) for name, role in [("ada", "client"), ("cui", "curator")]}
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--port", str(port), "--module", "bank", "--allow-write", "open_account"] + [
        "--trust-clients"
    ] * is_trusted
    command = [sys.executable, *served(platform, project, bank, *options).args]
    url, asked = f"http://127.0.0.1:{port}/mcp", []

    async def opening(name, mode, number, agrees):
        async def answer(_context, question):
            asked.append(question.message)
            return types.ElicitResult(action="accept", content={"confirm": agrees})

        call = {"customer_id": 1, "account_no": number, "product": "savings", "opened_on": "2025-04-01"}
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {tokens[name]}"}, timeout=60, trust_env=False
            ) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode, elicitation_callback=answer) as client,
        ):
            return (await client.call_tool("open_account", call | {"idempotency_key": number})).structured_content

    async def talk():
        async with httpx2.AsyncClient(trust_env=False) as http:
            for _ in range(100):
                try:
                    refused = await http.post(url, json={}, headers={"Authorization": "Bearer wrong"})
                    break
                except httpx2.ConnectError:
                    await anyio.sleep(0.2)
        assert refused.status_code == 401
        assert (await opening("cui", "auto", "C-1", True))["error"] == "permission_denied"
        for mode in ("auto", "legacy"):
            if not is_trusted:
                assert (await opening("ada", mode, f"Y-{mode}", True))["status"] == "unconfirmed"
                continue
            assert (await opening("ada", mode, f"N-{mode}", False))["status"] == "cancelled"
            for _ in range(2):
                assert (await opening("ada", mode, f"Y-{mode}", True))["result"]["result"] == "opened"

    with subprocess.Popen(command, env=platform, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert "Serving" in server.stderr.readline()
            run(talk)
        finally:
            server.terminate()
    if not is_trusted:
        assert not asked and bank.value("SELECT COUNT(*) FROM account") == "7"
        return
    assert len(asked) == 4 and 'account_no "Y-auto"' in asked[1]
    assert bank.run("SELECT account_no FROM account WHERE id > 7 ORDER BY id") == [("Y-auto",), ("Y-legacy",)]
    assert set(WriteRequest.objects.filter(status="done").values_list("caller", "confirmed_by")) == {("ada", "ada")}
