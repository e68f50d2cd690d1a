import pytest

from engine.errors import InputError
from engine.options import Dialect, Options, StatementOverride
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translate import translate
from tests.loose.support import module_of, translated, unit_of

ACTIVE = "-- 功能：查询用户\n-- name: findActiveUser\nSELECT * FROM user WHERE userName = '用户名' AND isDelete = 0"


def text_of(translation, name):
    [text] = [text for path, text in translation.files.items() if path.endswith(f"/{name}")]
    return " ".join(text.split())


def test_a_sample_becomes_a_parameter_and_a_flag_stays():
    translation = translated(ACTIVE)
    [unit] = translation.manifest.units
    assert (unit.id, unit.kind, unit.line) == ("findActiveUser", "statement", 3)
    assert [(each.name, each.text, each.role) for each in unit.literals] == [
        ("userName", "'用户名'", "parameter"),
        ("isDelete", "0", "constant"),
    ]
    service = text_of(translation, "UserService.java")
    assert "查询用户" in service
    assert "public UserView findActiveUser(String userName)" in service
    assert (
        "SELECT id, userName, email, age, userRole, userStatus, balance FROM user"
        " WHERE userName = #{userName,jdbcType=VARCHAR} AND isDelete = 0"
    ) in text_of(translation, "UserMapper.xml")
    assert sorted(path.rpartition("/")[2] for path in translation.files if path.endswith(".java")) == [
        "Application.java",
        "UserMapper.java",
        "UserService.java",
        "UserView.java",
    ]


def test_the_hidden_columns_are_a_setting():
    view = text_of(translated(ACTIVE, hidden_columns=("email",)), "UserView.java")
    assert "loginPassword" in view
    assert "email" not in view


def test_a_secret_that_is_asked_for_by_name_stays_with_a_finding():
    unit = unit_of("SELECT id, loginPassword, createTime FROM user")
    assert unit.original.kept_columns is None
    assert [each.message for each in unit.findings] == ["It names loginPassword, so the caller gets that."]


@pytest.mark.parametrize(
    ("condition", "parameters"),
    [
        ("age > 18 AND age <= 60", "minAge int, maxAge int"),
        ("18 < age", "minAge int"),
        ("age > 1.5", "minAge decimal"),
        ("id = 1 OR id = 2", "firstId bigint, secondId bigint"),
        ("id IN (1, -2)", "ids bigint[]"),
        ("id IN (:a, :b)", "a bigint, b bigint"),
        ("YEAR(createTime) = 2025", "createTimeYear smallint"),
        ("userName LIKE '%#{word}%'", "word text"),
        ("MATCH(email) AGAINST (?)", "searchText text"),
        ("(id, age) = (?, ?)", "id bigint, age int"),
        ("userStatus = 1 AND userRole IN ('admin', 'user') AND balance > 0 AND email <> ''", ""),
        ("createTime > NOW() - INTERVAL 7 DAY LIMIT 1", ""),
        ("userStatus = ?", "userStatus tinyint"),
    ],
)
def test_parameters_are_named_and_typed_by_what_they_meet(condition, parameters):
    assert unit_of(f"-- name: run\nSELECT id FROM user WHERE {condition}").signature == f"run({parameters})"


def test_overrides_rename_a_method_and_flip_its_literals():
    wanted = StatementOverride(method="findAnn", literals={"userName": "constant", "isDelete": "parameter"})
    translation = translated(ACTIVE, overrides={"findActiveUser": wanted})
    [unit] = translation.manifest.units
    assert (unit.id, unit.name, unit.binding.method) == ("findActiveUser", "findAnn", "findAnn")
    assert "userName = '用户名' AND isDelete = #{isDelete,jdbcType=INTEGER}" in text_of(translation, "UserMapper.xml")


@pytest.mark.parametrize(
    ("unit", "wanted", "message"),
    [
        ("findActiveUsr", {}, "did you mean 'findActiveUser'"),
        ("findActiveUser", {"literals": {"username": "constant"}}, "did you mean 'userName'"),
        ("findActiveUser", {"method": "class"}, "cannot name a Java method"),
        ("findActiveUser", {"method": "findUserById"}, "the same name"),
        ("findUserById", {"literals": {"id": "constant"}}, r"\? has no value"),
    ],
)
def test_an_override_that_does_not_fit_is_refused(unit, wanted, message):
    with pytest.raises(InputError, match=message):
        translated(f"{ACTIVE}\nSELECT * FROM user WHERE id = ?", overrides={unit: StatementOverride(**wanted)})


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("SELECT * FROM user ORDER BY ${column}", "${column} pastes text"),
        ("SELECT * FROM user WHERE email LIKE '%${word}%'", "${word} pastes text"),
        ("SELECT * FROM user ORDER BY ?", "only a value can be bound"),
        ("SELECT * FROM #{table}", "only a value can be bound"),
        ("SELECT * FROM invoice JOIN payer", "do not define invoice, payer"),
        ("SELECT id，email FROM user", "no column id，email"),
        ("INSERT INTO 库存 (名称) VALUES (?)", "no column 名称"),
        ("SELECT id FROM user WHERE", "cannot be read"),
        ("SELECT id FROM user WHERE id IN (:x) OR age = :x", "a list in one place"),
        ("SELECT id INTO @id FROM user", "INTO"),
        ("TRUNCATE user", "only a query or DML"),
        ("/* name: findActiveUser */ SELECT 1", "named findActiveUser too"),
    ],
)
def test_one_bad_statement_is_manual_and_spares_the_rest(statement, cause):
    good, bad = translated(f"{ACTIVE};\n{statement}").manifest.units
    assert good.binding
    assert bad.binding is None
    assert bad.reason.startswith("statements.sql:4: ")
    assert cause in bad.reason


def test_without_any_table_the_missing_ones_are_named():
    module = read_module([SourceFile("q.sql", ACTIVE)], Dialect.MYSQL)
    with pytest.raises(InputError, match=r"q\.sql:3: .* needs user"):
        translate(module, Options(dialect=Dialect.MYSQL))


def test_an_excluded_statement_gets_no_java():
    translation = translate(module_of(ACTIVE), Options(dialect=Dialect.MYSQL), {"findActiveUser": "refused"})
    assert translation.manifest.units[0].reason == "refused"
    assert not any("User" in path for path in translation.files)


@pytest.mark.parametrize("verb", ["UPDATE user SET age = 1", "DELETE FROM user"])
@pytest.mark.parametrize(
    "where",
    [
        "",
        "WHERE 1 = 1",
        "WHERE TRUE",
        "WHERE id",
        "WHERE id > 0",
        "WHERE id IS NOT NULL",
        "WHERE id = 1 OR 'a' = 'a'",
        "WHERE id = IFNULL(?, id)",
        "WHERE NOT (id <> id)",
        "WHERE NOT (id = 1 AND 1 = 0)",
        "WHERE :id IS NULL OR id = :id",
        "WHERE age > 5 OR age <= 5",
        "WHERE email IS NULL OR email IS NOT NULL",
        "WHERE userName LIKE '%'",
        "WHERE EXISTS (SELECT 1 FROM orders)",
        "WHERE isDelete = 1",
        "WHERE userStatus = ? AND 1 = 1",
        "WHERE id = 1 OR isDelete = 1",
        "WHERE id IN (SELECT id FROM user WHERE isDelete = 1)",
    ],
)
def test_a_write_without_a_real_condition_gets_no_method(verb, where):
    translation = translated(f"{verb} {where}")
    [unit] = translation.manifest.units
    assert "every row" in unit.reason
    assert (unit.binding, unit.original) == (None, None)
    assert not any("Mapper" in path for path in translation.files)


def test_the_guard_sees_a_write_inside_a_query():
    unit = unit_of("WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone", Dialect.POSTGRES)
    assert "has no WHERE" in unit.reason


@pytest.mark.parametrize(
    ("statement", "codes"),
    [
        ("DELETE FROM orders WHERE 1 = 1 AND status = 'NEW' AND userId = 1", []),
        ("DELETE o FROM orders o JOIN user u ON u.id = o.userId WHERE u.id = 1", []),
        ("DELETE FROM user WHERE id = 1", ["physical-delete"]),
        ("DELETE FROM orders WHERE id NOT IN (?)", ["broad-write"]),
        ("UPDATE user SET age = 1 WHERE email LIKE ?", ["broad-write"]),
    ],
)
def test_doubtful_writes_force_review(statement, codes):
    unit = unit_of(statement)
    assert unit.binding
    assert [each.code for each in unit.findings if each.severity == "review"] == codes
