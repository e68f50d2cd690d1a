"""Maven is slow, so each run answers several questions."""

from argparse import Namespace

import psycopg
import pytest

from config.commands import test as command
from engine.errors import InputError
from engine.java.junit.running import empty_database, run_tests
from engine.workspace import Workspace, read_workspace, write_workspace
from tests.junit.conftest import HERE
from tests.maven import package


def write(proved, folder, tests):
    write_workspace(
        folder, Workspace(proved.options, proved.module.files, None, [], proved.manifest, proved.files), tests
    )


def edit(folder, old, new):
    [path] = [path for path in folder.glob("src/main/**/*.*") if old in path.read_text("utf-8")]
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def write_with_a_fault(proved, folder):
    write(proved, folder, proved.tests())
    assert read_workspace(folder).edited == []
    (folder / "src/test/java/shop/testing/RefusalTest.java").write_bytes((HERE / "RefusalTest.java").read_bytes())
    edit(folder, "balance + 25", "balance + 26")


def test_the_command_fails_on_the_wrong_edit_alone(mysql, tmp_path, capsys):
    write_with_a_fault(mysql, tmp_path)
    assert command.run(Namespace(directory=tmp_path, timeout=600)) == 1
    shown = capsys.readouterr().out
    assert "12 tests: 11 passed, 1 failed." in shown, shown
    assert "AccountServiceTest.addBonus: Case bonus of cases/AccountService/addBonus.yaml" in shown
    assert "rows added in account: balance should be 35.5 but is 36.5" in shown


def test_on_spring_boot_4_the_database_is_left_as_found_and_the_build_needs_none(postgres, tmp_path):
    write_with_a_fault(postgres, tmp_path)
    (tmp_path / ".mvn").mkdir()
    (tmp_path / ".mvn/maven.config").write_text("-Pboot4\n")
    with empty_database(postgres.server, postgres.module, postgres.manifest.kept) as settings:
        address = settings["JDBC_URL"].removeprefix("jdbc:").partition("?")[0]
        login = {"user": settings["JDBC_USER"], "password": settings["JDBC_PASSWORD"], "autocommit": True}
        with psycopg.connect(address, **login) as database:
            assert database.execute("SELECT to_regproc('fee'), setval('entry_seq', 9000)").fetchone() == (None, 9000)
            results = run_tests(tmp_path, settings)
            left = "SELECT nextval('entry_seq'), (SELECT count(*) FROM account), (SELECT count(*) FROM sample)"
            assert database.execute(left).fetchone() == (9001, 0, 0)
    assert [failure.test for failure in results.failures] == ["AccountServiceTest.addBonus"], results
    assert "balance should be 35.5 but is 36.5" in results.failures[0].message
    assert results.passed == 12
    assert "/spring-boot-4." in next(tmp_path.glob("target/surefire-reports/TEST-*.xml")).read_text("utf-8")

    assert "AccountServiceTest is skipped: JDBC_URL is not set" in package(tmp_path)


def test_java_that_does_not_compile_stops_the_command_before_maven(mysql, tmp_path, capsys):
    write(mysql, tmp_path, mysql.tests())
    edit(tmp_path, "class AccountService {", "class AccountService { Missing field;")
    assert command.run(Namespace(directory=tmp_path, timeout=600)) == 1
    assert "AccountService.java" in capsys.readouterr().out
    assert not (tmp_path / "target").exists()


def test_maven_is_stopped_at_the_time_limit(mysql, tmp_path, capsys):
    write(mysql, tmp_path, mysql.tests())
    assert command.run(Namespace(directory=tmp_path, timeout=1)) == 1
    assert "Maven was stopped after 1 s" in capsys.readouterr().out


def test_a_project_without_tests_is_refused(mysql, tmp_path):
    write(mysql, tmp_path, {})
    with pytest.raises(InputError, match="has no tests"):
        command.run(Namespace(directory=tmp_path, timeout=600))
