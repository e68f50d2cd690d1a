"""Cases a second: the proof, which runs both sides, against running the original alone in a new database each time.

Both run a module's written cases on the same servers, the proof ten times over.
The JVM is running, and the proof has loaded its databases.
"""

import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.new_databases import run_in_new_database
from benchmarks.rows import Row
from engine.options import Dialect, Options
from engine.proof.calls import Call, resolve_cases
from engine.proof.cases import read_cases
from engine.proof.probed_java import ProbedJava
from engine.proof.prove import Prover, two_servers
from engine.proof.searcher import Search
from engine.sql.decode import read_files
from engine.sql.module import Module
from engine.sql.reader import read_module
from engine.toolchain.jvm import Jvm
from engine.toolchain.servers import Server
from engine.translate import translate

MODULES = Path(__file__).parent.parent / "tests" / "translate" / "bank"
LEAST_RATIO = 20
# A new database costs the same whatever the case, so a few of them tell the rate.
_NEW_DATABASES = 8
# That makes about as many cases as the proof of a small module runs.
_ROUNDS = 10


def rows() -> list[Row]:
    return [_row(MODULES / "postgres-ledger", Dialect.POSTGRES), _row(MODULES / "mysql-loans", Dialect.MYSQL)]


def _row(folder: Path, dialect: Dialect) -> Row:
    options = Options(dialect=dialect)
    module, cases = read_module(read_files([folder]), dialect), read_cases(folder / "cases.json")
    project = translate(module, options)
    with Jvm() as jvm, closing(ProbedJava(module, options, {})) as probed, two_servers(dialect) as servers:
        task = module, options, project.manifest, cases
        # The first proof starts Spring and measures coverage, which the second finds stored.
        with Prover(*task, search=Search(budget=0), servers=servers, probed=probed) as prover:
            prover.judge(project.files, jvm)
            search = Search(budget=0, stored=prover.stored)
        cases = [case.model_copy(update={"name": f"{case.name} {n}"}) for n in range(_ROUNDS) for case in cases]
        task = module, options, project.manifest, cases
        with Prover(*task, search=search, servers=servers, probed=probed) as prover:
            start = time.monotonic()
            proof = prover.judge(project.files, jvm)
            rate = len(cases) / (time.monotonic() - start)
        if sum(case.agrees for unit in proof.units.values() for case in unit.cases) != len(cases):
            raise SystemExit(f"Not every case of {folder.name} agreed.")
        assert isinstance(servers[0], Server)
        calls = resolve_cases(cases, module, project.manifest)
        plain_rate = _rate_with_new_databases(servers[0], module, calls[:: len(calls) // _NEW_DATABASES])
    return Row(
        f"Proof cases a second on {proof.server}, both sides, against a new database for each case",
        f"{rate / plain_rate:.1f} times ({rate:.1f} against {plain_rate:.1f})",
        f"at least {LEAST_RATIO} times",
        rate >= LEAST_RATIO * plain_rate,
    )


def _rate_with_new_databases(server: Server, module: Module, calls: Sequence[Call]) -> float:
    start = time.monotonic()
    for call in calls:
        run_in_new_database(server, module, call)
    return len(calls) / (time.monotonic() - start)
