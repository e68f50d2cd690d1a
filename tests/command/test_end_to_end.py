import json
import os
import shutil
import signal
from pathlib import Path

import psycopg
import pytest

BANK = Path(__file__).parents[2] / "examples" / "bank"
MIGRATE = ["migrate", "利息", "--dialect", "postgres", "--out", "out"]
SCRIPT = """
CREATE FUNCTION "[red]bonus[/] :smile:"(amount integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    RETURN amount + 4711;
END $$;
"""
REPORTS = ("report.", "differences.json")
UNIT = "[red]bonus[/] :smile:"


@pytest.fixture(autouse=True)
def module(tmp_path):
    (tmp_path / "利息").mkdir()
    (tmp_path / "利息" / "bonus.sql").write_text(SCRIPT)
    (tmp_path / "cases.json").write_text(json.dumps([{"name": "one", "routine": UNIT, "args": {"amount": 1}}]))


def report(folder):
    return json.loads((folder / "report.json").read_text("utf-8"))


def project(folder):
    """Everything but the reports and their checksums."""
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    checksums = json.loads(files.pop(".procport/hashes.json"))
    return {name: (content, checksums.get(name)) for name, content in files.items() if not name.startswith(REPORTS)}


def test_two_commands_run_at_once_and_write_the_same_bytes(start, tmp_path):
    commands = [start(*MIGRATE, "--no-verify", "--out", out) for out in ("first", "second")]
    for command in commands:
        stdout, stderr = command.communicate()
        assert command.returncode == 0, stderr
        assert UNIT in stdout
        assert "Completed." in stdout
    assert report(tmp_path / "first")["status"] == "completed"
    assert project(tmp_path / "first") == project(tmp_path / "second")


def test_the_bank_example_agrees_on_every_case(procport, tmp_path):
    run = procport(
        "migrate", BANK, "--dialect", "mysql", "--cases", BANK / "cases.json", "--out", "out", "--budget", "0"
    )
    assert run.returncode in (0, 1), run.stderr
    units = report(tmp_path / "out")["units"]
    assert {unit["verdict"] for unit in units} - {"kept", "partial"} == {"verified"}
    statuses = [case["status"] for unit in units for case in unit["cases"]]
    assert statuses == ["agrees"] * len(json.loads((BANK / "cases.json").read_text("utf-8")))


def test_a_hand_edit_is_judged_by_verify_and_protected_from_migrate(procport, tmp_path):
    out = tmp_path / "out"
    assert procport(*MIGRATE, "--budget", "5", "--cases", "cases.json").returncode == 0
    (unit,) = report(out)["units"]
    assert (unit["verdict"], unit["coverage"], len(unit["cases"])) == ("verified", 1, 1)
    assert unit["agreeing"] == unit["generated"] + 1 > 1
    (service,) = (path for path in out.glob("src/main/**/*.java") if "4711" in path.read_text("utf-8"))
    service.write_text(service.read_text("utf-8").replace("4711", "4712"), "utf-8")
    edited = project(out)

    refused = procport(*MIGRATE, "--no-verify")
    assert refused.returncode == 2
    assert service.name in refused.stderr

    (tmp_path / "利息").rename(tmp_path / "away")
    moved = shutil.copytree(out, tmp_path / "moved")
    assert procport("verify", "moved").returncode == 1
    (unit,) = report(moved)["units"]
    assert unit["verdict"] == "mismatch"
    assert (unit["cases"][0]["source"]["returns"], unit["cases"][0]["java"]["returns"]) == ("4712", "4713")
    assert [case["routine"] for case in json.loads((moved / "differences.json").read_text("utf-8"))] == [UNIT]
    assert project(moved) == project(out) == edited

    (tmp_path / "away").rename(tmp_path / "利息")
    assert procport(*MIGRATE, "--no-verify", "--force").returncode == 0
    assert "4711" in service.read_text("utf-8")


def test_a_case_for_an_unknown_routine_is_bad_input(procport, tmp_path):
    (tmp_path / "cases.json").write_text('[\n{"name": "one", "routine": "malus"}]')
    run = procport(*MIGRATE, "--cases", "cases.json")
    assert run.returncode == 2
    assert "cases.json:2" in run.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_stopping_is_quiet_and_cancels_the_task(start, command_database, tmp_path, stop):
    command = start(*MIGRATE, "--cases", "cases.json")
    next(line for line in command.stderr if line.startswith("Planned"))
    os.killpg(command.pid, stop)
    assert command.stderr.read().splitlines()[-1:] == ["procport: stopped"]
    assert command.wait() == 128 + stop
    assert not (tmp_path / "out").exists()
    with psycopg.connect(command_database) as connection:
        latest = connection.execute("SELECT status FROM tasks_migrationtask ORDER BY id DESC LIMIT 1").fetchone()
    assert latest == ("cancelled",)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("sqlite:///procport.db", "DATABASE_URL must have the form"),
        ("postgresql://user:hunter2@{nowhere}/procport", "procport's own database (DATABASE_URL) failed"),
    ],
)
def test_an_unusable_database_is_named_without_its_password(procport, tmp_path, url, message):
    run = procport(*MIGRATE, DATABASE_URL=url.format(nowhere=str(tmp_path).replace("/", "%2F")))
    assert run.returncode == 2
    assert message in run.stderr
    assert "hunter2" not in run.stderr


def test_what_is_left_out_is_said_although_the_task_completes(procport, tmp_path):
    (tmp_path / "利息" / "旧的.txt").write_text(SCRIPT)
    (tmp_path / "利息" / "once.sql").write_text("DO $$ BEGIN NULL; END $$;")
    run = procport(*MIGRATE, "--no-verify", "--cases", "cases.json")
    assert run.returncode == 0
    assert "旧的.txt" in run.stderr
    assert "warning: once.sql:1: This DO block" in run.stdout
    assert "0/1" not in run.stdout
    (unit,) = report(tmp_path / "out")["units"]
    assert [(case["name"], case["status"]) for case in unit["cases"]] == [("one", "not_run")]

    manifest = tmp_path / "out/.procport/manifest.json"
    for units in ([], [{**json.loads(manifest.read_text("utf-8"))["units"][0], "kind": "trigger"}]):
        manifest.write_text(json.dumps({"units": units}))
        refused = procport("verify", "out")
        assert refused.returncode == 2
        assert f"must list the function {UNIT}" in refused.stderr


def test_scripts_with_nothing_to_migrate_are_bad_input(procport, tmp_path):
    (tmp_path / "利息" / "bonus.sql").write_text("")
    run = procport(*MIGRATE)
    assert run.returncode == 2
    assert "bonus.sql:1: This script is empty" in run.stderr
    assert not (tmp_path / "out").exists()
