"""The gates on a rewritten project's files, names, fields, types and constants."""

import pytest

from engine.gates.candidate.statements import statements_by_unit
from engine.java.support_files import support_files
from tests.gates.candidates import JAVA, MAPPER, OPTIONS, ROUTINES, SERVICE, XML, Candidate

ROW = JAVA + "model/ListRichRow.java"
FIRST_LINE = "amount = decimal(amount, 12, 2);"
LOGIN = "CREATE PROCEDURE login(IN p_id bigint) SELECT id, login_password FROM account WHERE id = p_id$$"


def with_line(java, **options):
    return Candidate(**options).replace(FIRST_LINE, f"{FIRST_LINE}\n{java}", SERVICE)


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        (JAVA + "model/Blank.java", " \n", "empty-file"),
        (JAVA + "model/Hollow.java", "package bank.model; class Hollow { /* int id; */ }", "empty-file"),
        ("src/main/resources/Other.xml", '<mapper namespace="bank.mapper.AccountMapper"/>', "empty-file"),
        (JAVA + "model/Spare.java", "package bank.model; record Spare(Long id) {}", "surplus-file"),
        ("NOTES.md", "Spare", "surplus-file"),
    ],
)
def test_an_empty_or_surplus_file_is_refused(path, text, code):
    candidate = with_line("// Spare")
    candidate.files[path] = text
    assert [(each.code, each.file) for each in candidate.review().module] == [(code, path)]


def test_a_class_that_was_replaced_must_go():
    candidate = Candidate()
    old = candidate.files[ROW]
    assert candidate.rename("ListRichRow", "RichAccount").findings() == []
    candidate.files[ROW] = old
    assert candidate.codes() == {"surplus-file"}


def test_support_classes_may_be_added_but_not_changed():
    candidate = Candidate()
    candidate.files.update(support_files(["Maths"], candidate.options, candidate.module.catalog, ()))
    assert candidate.findings() == []
    candidate.add(JAVA + "support/SqlError.java", "static final int MAGIC = 9527;")
    assert candidate.codes() == {"invented-constant"}


def behind_an_interface():
    candidate = Candidate().replace("class AccountService", "class AccountServiceImpl implements Accounts")
    candidate.replace("public AccountService(", "public AccountServiceImpl(")
    candidate.files[JAVA + "service/AccountServiceImpl.java"] = candidate.files.pop(SERVICE)
    candidate.files[JAVA + "service/Accounts.java"] = """package bank.service; public interface Accounts {
        List<ListRichRow> listRich(LocalDate since); void debit(Long id, BigDecimal amount); void charge(Long id); }"""
    for unit in candidate.project.manifest.units:
        unit.binding.java_class, unit.statements = "bank.service.Accounts", ["stale"]
    return candidate


def test_a_service_may_move_behind_an_interface():
    assert behind_an_interface().findings() == []
    assert list(behind_an_interface().replace("FOR UPDATE", "").review().units) == ["debit", "charge"]


def test_statements_are_found_through_the_code():
    project = behind_an_interface().rename("updateBalanceById", "withdraw").project
    assert statements_by_unit(project.manifest, project.files) == {
        "list_rich": ["bank.mapper.AccountMapper.listActiveByOpenedOn"],
        "debit": ["bank.mapper.AccountMapper.lockActiveBalanceById", "bank.mapper.AccountMapper.withdraw"],
        "charge": [],
    }


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("ListRichRow", "Query2VO"),
        ("ListRichRow", "VariantA"),
        ("listActiveByOpenedOn", "count1AsTotal"),
        ("LocalDate openedOn", "LocalDate field12"),
    ],
)
def test_a_mechanical_name_is_refused(old, new):
    candidate = Candidate().rename(old, new)
    result = candidate.review()
    assert list(result.units) == ["list_rich"]
    [finding] = result.units["list_rich"]
    assert finding.code == "mechanical-name"
    assert new in candidate.line(finding)


def test_a_digit_that_means_something_passes():
    names = "String sha256; String addressLine2; String md5Digest; int last30Days; String planB; /* int query2; */"
    assert with_line(names).findings() == []
    numbered = ROUTINES.replace("p_since", "p_day1")
    assert Candidate(numbered).add(SERVICE, "// Rewritten.").findings() == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a.opened_on FROM", "a.opened_on, a.login_password AS hint FROM"),
        ("a.id, a.balance, a.opened_on FROM", "a.* FROM"),
        ("LocalDate openedOn)", "LocalDate openedOn, String loginPassword)"),
        ("LocalDate openedOn) {", "LocalDate openedOn, List<Key> keys) { record Key(String apiToken) {}"),
    ],
)
def test_a_secret_column_is_refused(old, new):
    result = Candidate().replace(old, new).review()
    assert {unit: found[0].code for unit, found in result.units.items()} == {"list_rich": "secret-column"}


def test_a_star_in_a_derived_table_excuses_no_secret():
    derived = "CREATE PROCEDURE statuses() SELECT id, status FROM (SELECT * FROM account) a$$"
    assert Candidate(derived).replace(") a", ") accounts", XML).findings() == []
    assert Candidate(derived).replace("id, status", "id, login_password AS status", XML).codes() == {"secret-column"}


def test_the_options_say_what_is_secret():
    options = OPTIONS.model_copy(update={"hidden_columns": ("tier",)})
    assert Candidate().replace("openedOn)", "openedOn, String tier)", ROW).findings() == []
    assert Candidate(options=options).replace("openedOn)", "openedOn, String tier)", ROW).codes() == {"secret-column"}


@pytest.mark.parametrize("manual", [[], ["login"]])
def test_a_secret_that_the_original_returns_passes(manual):
    assert Candidate(LOGIN, manual).rename("LoginRow", "Credentials").findings() == []


def test_a_secret_that_the_original_only_checks_may_not_be_returned():
    checks = """CREATE PROCEDURE login(IN p_id bigint) BEGIN DECLARE v text;
        SELECT login_password INTO v FROM account WHERE id = p_id; SELECT p_id AS id, v IS NULL AS missing; END$$"""
    candidate = Candidate(checks, ["login"])
    assert candidate.findings() == []
    assert candidate.replace("record LoginRow(", "record LoginRow(String password, ").codes() == {"secret-column"}


@pytest.mark.parametrize(("field", "codes"), [("createTime", {"audit-input"}), ("createTimeFrom", set())])
def test_an_input_holds_no_audit_column(field, codes):
    candidate = Candidate().replace("charge(Long id)", "charge(ChargeCommand id)")
    command = f"package bank.model; public class ChargeCommand {{ private Long id; private LocalDateTime {field}; }}"
    candidate.files[JAVA + "model/ChargeCommand.java"] = command
    assert candidate.codes() == codes


def test_an_audit_column_that_the_original_takes_passes():
    routine = "CREATE PROCEDURE stamp(p_id bigint, p_create_time datetime) UPDATE account SET create_time = p_create_time WHERE id = p_id$$"  # noqa: E501
    assert Candidate(routine, ["stamp"]).findings() == []


@pytest.mark.parametrize("manual", [[], ["list_rich", "debit"]])
@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("BigDecimal balance", "Double worth", ROW),
        ("LocalDate openedOn", "String opened", ROW),
        ("Long id", "int id", ROW),
        ("debit(Long id", "debit(Integer id", SERVICE),
        ("LocalDate since", "java.util.Date since", SERVICE),
        ("BigDecimal lockA", "Long lockA", MAPPER),
        ("lessThan(balance, amount)", "balance.doubleValue() < amount.doubleValue()", SERVICE),
    ],
)
def test_a_lossy_type_is_refused(old, new, path, manual):
    candidate = Candidate(manual=manual).replace(old, new, path)
    assert candidate.codes() == {"wrong-type"}
    assert all(new in candidate.line(each) for each in candidate.findings())


def test_a_primitive_and_the_originals_double_pass():
    assert Candidate().replace("Long id", "long id").findings() == []
    halve = "CREATE FUNCTION halve(p_ratio double) RETURNS double RETURN p_ratio / 2$$"
    assert Candidate(halve, ["halve"]).findings() == []


@pytest.mark.parametrize(
    "java",
    [
        "if (id == 9527L) return;",
        "if (id == 0x2537) return;",
        "if (id == 7_001) return;",
        "if (amount.signum() * 1e3 > id) return;",
        'if (id.toString().equals("open sesame")) return;',
        'if (amount.equals(new BigDecimal("0.25"))) return;',
        "if (id.toString().charAt(0) == 'x') return;",
    ],
)
def test_an_invented_constant_is_refused(java):
    candidate = with_line(java)
    result = candidate.review()
    assert list(result.units) == ["debit", "charge"]
    assert [(each.code, candidate.line(each)) for each in result.units["debit"]] == [("invented-constant", java)]


def test_code_behind_an_escape_is_refused():
    assert with_line("// \\u000a if (id == 9527) return;").codes() == {"invented-constant"}


@pytest.mark.parametrize("sql", ["AND id != 9527", "AND status != 'vip'", '<if test="id == 9527">AND 1 = 0</if>'])
def test_an_invented_constant_in_sql_is_refused(sql):
    candidate = Candidate().statement(
        "UPDATE account", f"UPDATE account SET balance = #{{amount}} WHERE id = #{{id}} {sql}"
    )
    assert candidate.codes() == {"invented-constant"}


def test_the_originals_constants_pass_in_any_spelling():
    java = '@SuppressWarnings("unused") var all = List.of(-1, 0L, 900, new BigDecimal("2.5"), "active", ""); // 42 "x"'
    assert with_line(java).replace("LIMIT 5", "LIMIT 5 /* 42 'x' */", XML).findings() == []
