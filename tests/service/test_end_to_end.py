"""`procport serve`, driven over HTTP."""

import hashlib
import hmac
import json
import socket

import psutil

from core.models import AuditEntry, Installation, Webhook
from tests.service.bank import DDL, DEPOSIT, FEE, MODULE, answer, unzipped
from tests.service.live import until


def test_a_client_migrates_a_module_and_downloads_it(launch, receiver, tmp_path):
    webhook = Webhook.objects.create(url=receiver.url)
    service, token = launch("serve", "--port", "0"), launch("token", "ada", "--role", "client")
    assert token.process.wait() == 0
    with service.client() as http:
        assert answer(http.get("/healthz"))["status"] == "ok"
        assert http.get("/api/modules/").status_code == 401
        http.headers["Authorization"] = f"Token {token.output.strip()}"
        answer(http.post("/api/modules/", json=MODULE), 201)
        answer(http.post("/api/modules/bank/tables/", files={"files": ("表.sql", DDL.encode("utf_16"))}), 201)
        body = {
            "units": [DEPOSIT, {"sql": FEE, "type": "SELECT"}],
            "seed": "INSERT INTO account VALUES (7, 10.00);",
            "cases": [{"name": "half a cent", "routine": "deposit", "args": {"p_id": 7, "p_amount": 0.005}}],
            "budget": 40,
        }
        made = answer(http.post("/api/modules/bank/migrations/", json=body), 201)
        route = f"/api/tasks/{made['id']}/"
        assert made["status"] == "created"
        answer(http.post(f"{route}start/", headers={"X-Trace-Id": "trace-of-the-start"}), 202)

        with http.stream("GET", f"{route}events/") as stream:
            heard = next(line for line in stream.iter_lines() if line.startswith("id: "))
        task = until(lambda: (each := answer(http.get(route)))["finished_at"] and each)
        assert task["status"] == "completed", task["conclusion"]
        assert {unit["id"]: unit["verdict"] for unit in task["units"]} == {"deposit": "verified", "fee": "verified"}
        assert {unit["id"] for unit in task["plan"]} == {"deposit", "fee"}

        rounds = answer(http.get(f"{route}logs/"))["results"]
        assert (rounds[0]["tool"], rounds[-1]["tool"]) == ("sql_parse", "finish_migration")
        resumed = http.get(f"{route}events/", headers={"Last-Event-ID": heard[4:]}).text.splitlines()
        assert [heard, *(line for line in resumed if line.startswith("id: "))] == [f"id: {row['id']}" for row in rounds]
        assert "event: end" in resumed

        report = answer(http.get(f"{route}report/"))
        assert "half a cent" in [case["name"] for unit in report["units"] for case in unit["cases"]]
        files = unzipped(http.get(f"{route}download/"))
        assert "pom.xml" in unzipped(http.get("/api/modules/bank/download/"))

    for path, text in files.items():
        (file := tmp_path / "project" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    assert (verify := launch("verify", "project")).process.wait() == 0, verify.output

    headers, sent = until(lambda: next((each for each in receiver.received if b"task.completed" in each[1]), None))
    signed = hmac.new(webhook.secret.encode(), f"{headers['Procport-Timestamp']}.".encode() + sent, hashlib.sha256)
    assert headers["Procport-Signature"] == f"sha256={signed.hexdigest()}"
    assert json.loads(sent)["trace_id"] == task["runs"][0]["trace_id"] == "trace-of-the-start"
    traced = AuditEntry.objects.filter(trace_id="trace-of-the-start").order_by("pk").values_list("action", "actor")
    assert list(traced) == [("task.queued", "ada"), ("task.running", "agent"), ("task.completed", "agent")]

    children = psutil.Process(service.process.pid).children(recursive=True)
    assert service.stop() == 0
    until(lambda: not any(map(is_alive, children)))


def test_only_the_first_start_shows_the_password(launch):
    first = launch("web", "--port", "0")
    assert first.url.startswith("http://127.0.0.1:")
    key = Installation.objects.get().secret_key
    second = launch("web", "--port", "0")
    assert second.url and "password" not in second.output
    assert Installation.objects.get().secret_key == key

    password = first.output.split("password ")[1].split()[0]
    with first.client() as http:
        http.get("/admin/login/")
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": http.cookies["csrftoken"]}
        assert http.post("/admin/login/", data=form).status_code == 302
        # The machines share nothing but the database.
        assert http.get(f"{second.url}/admin/auth/user/").status_code == 200


def test_a_port_in_use_is_named(launch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = launch("serve", "--port", str(port))
        assert command.process.wait() == 2
    assert f"port {port}: Address already in use" in command.output


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
