from dataclasses import dataclass
from pathlib import Path

import pytest

from engine.java import junit
from engine.options import Dialect, Options
from engine.proof.cases import Case, EarlierCall
from engine.proof.results import Proof
from engine.sql.module import Module
from engine.sql.reader import read_files, read_module
from engine.toolchain.servers import Server
from engine.translate import translate
from engine.translation import Manifest
from tests.proof.replay import replay
from tests.warm import warm_jvm

HERE = Path(__file__).parent
AWKWARD = "null: #1 'a' \"b\" \\ {x}\n客户 😀 \u2028"
ACCOUNTS = {"account": [{"id": 1, "owner": "Ann", "balance": "10.50"}, {"id": 2, "owner": AWKWARD}]}
SAMPLES = {
    Dialect.MYSQL: {
        **{"n": 7, "flag": 2, "bit1": 1, "bits": 300, "single": "1.2345678", "twice": "2e23", "data": "\\x00ff"},
        **{"note": AWKWARD, "doc": '{"a": [1.50]}', "born": "2025-01-31", "seen": "2025-01-31 09:30:00.12"},
        **{"stamp": "2025-01-31 09:30:00", "span": "-30:00:00.5", "built": 2024, "tags": "a,b"},
    },
    Dialect.POSTGRES: {
        **{"flag": True, "single": "0.1", "twice": "2e23", "cash": "-1234.50", "data": "\\x00ff", "doc": '{"a":1}'},
        **{"seen": "2025-01-31 09:30:00.12", "stamp": "2025-01-31 09:30+08", "clock": "09:30", "span": "1 mon 2 hours"},
        **{"grid": [["1.50", None], ["2", "3"]], "words": [AWKWARD, ""], "stamps": ["2025-01-31 09:30+08"]},
        **{"home": [AWKWARD, "2025-01-31", "1.10"], "homes": [["Oslo", None, "2.0"]]},
    },
}


def case(name, routine, rows=ACCOUNTS, before=(), origin="generated", **args):
    return Case(name=name, routine=routine, args=args, rows=rows, before=list(before), origin=origin)


def cases_for(dialect):
    shared = [
        case("fee", "fee", {}, p_amount="1230.00"),
        case("first id", "open_account", {}, p_owner=AWKWARD),
        case("first id again", "open_account", {}, p_owner="<varies>"),
        case("deposit", "deposit", p_id=1, p_amount="5.005"),
        case("own error", "deposit", p_id=1, p_amount="0"),
        case("broken key", "deposit", p_id=9, p_amount="1"),
        case("bonus", "add_bonus", p_id=1),
        case("owners", "owners"),
        case("every type", "forget_samples", {"sample": [SAMPLES[dialect], {}]}),
        case("sampled", "owners", {"account": [{"id": 1, "owner": "A real customer"}]}, origin="sampled"),
        case("on seed rows", "owners", None, origin="supplied"),
    ]
    if dialect is Dialect.MYSQL:
        return [
            *shared,
            case("second pick", "pick", {}, [EarlierCall(routine="pick", args={"p_n": 1})], p_n=2),
            case("first pick", "pick", {}, p_n=2),
        ]
    return [
        *shared,
        case("composite", "moved", {}, p_home=["Oslo", "2025-01-31", "1.10"], p_cities=["Bergen", None]),
        case("days", "days_since", {}, p_day="2025-01-31"),
        case("no day", "days_since", {}, p_day=None),
    ]


@dataclass
class Proved:
    server: Server
    module: Module
    options: Options
    manifest: Manifest
    files: dict[str, str]
    proof: Proof

    def tests(self, **settings):
        return junit.test_files(self.module, self.options, self.manifest, self.files, self.proof, **settings)

    def case_file(self, method):
        return next(text for path, text in self.tests().items() if path.endswith(f"/{method}.yaml"))


@pytest.fixture(scope="package")
def jvm():
    with warm_jvm() as running:
        yield running


def prove(dialect, server, jvm):
    module, options = (
        read_module(read_files([HERE / f"{dialect}.sql"]), dialect),
        Options(dialect=dialect, package="shop"),
    )
    translation = translate(module, options)
    files = jvm.format(translation.files, options)
    proof = replay(module, translation.manifest, files, cases_for(dialect), jvm, server=server)
    assert [
        (each.name, each.differences) for unit in proof.units.values() for each in unit.cases if not each.agrees
    ] == []
    return Proved(server, module, options, translation.manifest, files, proof)


@pytest.fixture(scope="package")
def mysql(mysql_server, jvm):
    return prove(Dialect.MYSQL, mysql_server, jvm)


@pytest.fixture(scope="package")
def postgres(postgres_server, jvm):
    return prove(Dialect.POSTGRES, postgres_server, jvm)


@pytest.fixture(params=["mysql", "postgres"])
def proved(request):
    return request.getfixturevalue(request.param)
