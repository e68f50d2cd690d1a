"""The example's Java, as a team receives it. `REFRESH_EXPECTED=1 pytest` rewrites the expected files."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine.options import Dialect, Options
from engine.sql.reader import read_files, read_module
from engine.translate import translate
from tests import maven

ROOT = Path(__file__).parents[3]
EXPECTED = Path(__file__).with_name("bank")
LEDGER = ROOT / "tests/translate/bank/postgres-ledger"


def project(folder, dialect):
    return translate(read_module(read_files([folder]), dialect), Options(dialect=dialect, package="com.bank")).files


def digest(folder, dialect):
    return hashlib.sha256(repr(project(folder, Dialect(dialect))).encode()).hexdigest()


def test_services_mappers_and_records_read_as_expected(jvm):
    files = jvm.format(
        project(ROOT / "examples/bank", Dialect.MYSQL), Options(dialect=Dialect.MYSQL, package="com.bank")
    )
    own = {
        path.partition("com/bank/")[2]: text
        for path, text in files.items()
        if any(f"/{package}/" in path for package in ("service", "mapper", "model"))
    }
    if os.environ.get("REFRESH_EXPECTED"):
        shutil.rmtree(EXPECTED, ignore_errors=True)
        for path, text in own.items():
            (EXPECTED / path).parent.mkdir(parents=True, exist_ok=True)
            (EXPECTED / path).write_text(text, "utf-8")
    assert own == {path.relative_to(EXPECTED).as_posix(): path.read_text("utf-8") for path in EXPECTED.glob("*/*")}
    assert jvm.compile(files).ok


def test_only_the_support_classes_in_use_are_copied():
    support = {Path(path).stem for path in project(ROOT / "examples/bank", Dialect.MYSQL) if "/support/" in path}
    assert {"RoutineException", "Numbers"} <= support
    assert not {"DynamicSql", "Cursor", "Encodings"} & support


@pytest.mark.parametrize(("folder", "dialect"), [(ROOT / "examples/bank", "mysql"), (LEDGER, "postgres")])
def test_another_process_writes_the_same_bytes(folder, dialect):
    script = f"from {__name__} import digest, Path; print(digest(Path({str(folder)!r}), {dialect!r}))"
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment, text=True)
        assert printed.strip() == digest(folder, dialect)


@pytest.mark.parametrize(("folder", "dialect"), [(ROOT / "examples/bank", "mysql"), (LEDGER, "postgres")])
def test_maven_packages_the_project(folder, dialect, tmp_path):
    for path, text in project(folder, Dialect(dialect)).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text, "utf-8")
    maven.package(tmp_path)
