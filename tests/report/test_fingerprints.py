"""Each edit of the example's project, with the units whose approval it must end."""

import hashlib
import random
import time
from pathlib import Path

import pytest

from engine.options import Dialect, Options
from engine.report.fingerprints import code_fingerprints
from engine.sql.reader import read_files, read_module
from engine.translate import translate
from engine.translation import Manifest

JAVA = "src/main/java/com/bank/"
SERVICE = f"{JAVA}service/AccountService.java"
MAPPER = f"{JAVA}mapper/AccountMapper.java"
XML = "src/main/resources/com/bank/mapper/AccountMapper.xml"
POSTING = {"post_entry", "transfer", "pay_interest"}
OF_SERVICE = {*POSTING, "open_account", "close_account"}
ALL = None
FIELD = "private final AccountMapper accountMapper;"
CLOSE = "int rowCount = accountMapper.markClosedById(accountId);"


@pytest.fixture(scope="module")
def bank():
    module = read_module(read_files([Path(__file__).parents[2] / "examples" / "bank"]), Dialect.MYSQL)
    return translate(module, Options(dialect=Dialect.MYSQL, package="com.bank"))


def edited(files, path, old, new):
    assert old in files.get(path, "")
    return files | {path: files.get(path, "").replace(old, new, 1)}


def changed(manifest, before, after):
    old, new = code_fingerprints(manifest, before), code_fingerprints(manifest, after)
    return {unit for unit in old if old[unit] != new[unit]}


EDITS = {
    "its method": (SERVICE, "rowCount == 0", "rowCount != 0", {"close_account"}),
    "a string": (SERVICE, '"opened"', '"opened "', {"open_account"}),
    "a blank between operators": (SERVICE, "accounts++", "accounts+ +", {"pay_interest"}),
    "a callee": (SERVICE, "varchar(memo, 80)", "varchar(memo, 8)", POSTING),
    "an overload": (SERVICE, FIELD, FIELD + " void closeAccount(int id) {}", {"close_account"}),
    "a method that hides an import": (SERVICE, FIELD, FIELD + " int dateDiff(Object... a) {}", {"pay_interest"}),
    "a constant": (SERVICE, "= 1062", "= 1063", {"open_account"}),
    "an import": (SERVICE, "Maths.round", "Numbers.round", {"pay_interest"}),
    "a class annotation": (SERVICE, "@Service", "@Service @Transactional(readOnly = true)", OF_SERVICE),
    "a constructor that acts": (SERVICE, "this.session = session;", "this.session = session; wipe();", ALL),
    "an initializer": (SERVICE, FIELD, FIELD + " static { TimeZone.setDefault(null); }", ALL),
    "a start-up method": (SERVICE, FIELD, FIELD + " @PostConstruct void start() {}", ALL),
    "an unused field that acts": (SERVICE, FIELD, FIELD + " private final int gone = wipe();", ALL),
    "code behind an escape": (SERVICE, FIELD, FIELD + " // \\u000a static { wipe(); }", ALL),
    "a mapper method": (MAPPER, "int markClosedById", "long markClosedById", {"close_account"}),
    "a statement": (XML, "status = 'closed'", "status = 'Closed'", {"close_account"}),
    "a result map": (XML, 'column="tier"', 'column="grade"', {"transfer"}),
    "a cache": (XML, "</mapper>", "<cache/></mapper>", OF_SERVICE),
    "a record": (f"{JAVA}model/DueAccount.java", "Long id", "Integer id", {"pay_interest"}),
    "a support class": (f"{JAVA}support/Rows.java", "public final", "public", {"transfer"}),
    "a configuration": (f"{JAVA}Zone.java", "", "package com.bank; @Configuration class Zone {}", ALL),
    "a bean that nothing calls": (f"{JAVA}Hook.java", "", "package com.bank; @Component class Hook {}", ALL),
    "the pom": ("pom.xml", "3.0.5", "3.0.4", ALL),
    "the settings": ("src/main/resources/application.properties", "Rows=true", "Rows=false", ALL),
    "broken Java": (SERVICE, CLOSE, CLOSE + " {", OF_SERVICE),
    "broken XML": (XML, "</mapper>", "\ud800", OF_SERVICE),
    "moved lines": (SERVICE, FIELD, f"\n\n// A note.\n{FIELD}", set()),
    "moved statements": (XML, "<update ", "\n<!-- A note. -->\n<update ", set()),
    "an unused import": (SERVICE, "import java", "import java.util.Map;\nimport java", set()),
    "an unused helper": (SERVICE, FIELD, FIELD + " private int balance() { return 1; }", set()),
    "an unused statement": (XML, "</mapper>", '<delete id="wipe">DELETE FROM account</delete></mapper>', set()),
    "the README": ("README.md", "#", "##", set()),
}


@pytest.mark.parametrize(("path", "old", "new", "expected"), EDITS.values(), ids=EDITS)
def test_an_edit_changes_the_units_that_can_run_it(bank, path, old, new, expected):
    if expected is ALL:
        expected = {unit.id for unit in bank.manifest.units if unit.binding}
    assert changed(bank.manifest, bank.files, edited(bank.files, path, old, new)) == expected


@pytest.mark.parametrize(
    "call",
    [
        "var other = accountMapper; other.existsActiveById(1L);",
        "List.of(accountMapper).forEach(session -> session.existsActiveById(1L));",
        "ids.forEach(this.accountMapper::existsActiveById);",
        "((AccountMapper) any).existsActiveById(1L);",
        'sql.selectOne("com.bank.mapper.AccountMapper.existsActiveById");',
    ],
)
def test_a_call_counts_however_it_is_written(bank, call):
    files = edited(bank.files, SERVICE, CLOSE, CLOSE + call)
    assert changed(bank.manifest, files, edited(files, XML, "SELECT 1", "SELECT 2")) == {"transfer", "close_account"}


def test_an_included_fragment_counts_for_the_statements_that_include_it(bank):
    files = edited(bank.files, XML, "AND balance = 0", '<include refid="empty"/>')
    files = edited(files, XML, "</mapper>", '<sql id="empty">AND balance = 0</sql></mapper>')
    assert changed(bank.manifest, files, edited(files, XML, "balance = 0", "balance = 1")) == {"close_account"}


def test_a_unit_that_reads_a_field_depends_on_those_that_write_it(bank):
    files = edited(bank.files, SERVICE, FIELD, FIELD + " private int limit;")
    files = edited(edited(files, SERVICE, "rowCount == 0", "rowCount == limit"), SERVICE, "accounts++;", "limit = 1;")
    after = edited(files, SERVICE, "limit = 1", "limit = 2")
    assert changed(bank.manifest, files, after) == {"close_account", "pay_interest"}


def test_a_unit_without_java_has_the_hash_of_nothing(bank):
    manifest = Manifest(units=[bank.manifest.units[0].model_copy(update={"binding": None})])
    assert list(code_fingerprints(manifest, bank.files).values()) == [hashlib.sha256(b"").hexdigest()]


def test_damaged_text_never_raises(bank):
    draw = random.Random(4)
    files = {path: text for path, text in bank.files.items() if "/support/" not in path}
    for _ in range(150):
        text = files[path := draw.choice([SERVICE, MAPPER, XML])]
        start = draw.randrange(len(text))
        damage = draw.choice(["", "{", "}", "(", ")", '"', "/*", "class ", ".", "@", "=", ";", "\0", "<"])
        damaged = files | {path: text[:start] + damage + text[start + draw.choice([0, 3, 40, 9999]) :]}
        assert code_fingerprints(bank.manifest, damaged).keys() == {unit.id for unit in bank.manifest.units}


def test_two_thousand_units_take_seconds(bank):
    units, files = [], dict(bank.files)
    for copy in range(2000 // len(bank.manifest.units) + 1):

        def renamed(text, copy=copy):
            for package in ("service", "mapper", "model"):
                text = text.replace(f"bank.{package}", f"bank.{package}{copy}")
                text = text.replace(f"bank/{package}", f"bank/{package}{copy}")
            return text

        files |= {renamed(path): renamed(text) for path, text in bank.files.items()}
        manifest = Manifest.model_validate_json(renamed(bank.manifest.model_dump_json()))
        units += [unit.model_copy(update={"id": f"{unit.id}{copy}"}) for unit in manifest.units]
    started = time.process_time()
    fingerprints = code_fingerprints(Manifest(units=units), files)
    assert time.process_time() - started < 10
    assert len(set(fingerprints.values())) >= sum(unit.binding is not None for unit in units)
