"""Forms that a Java team would ask for. That they keep the meaning is for the replayed modules to show."""

import re
from graphlib import TopologicalSorter
from string import ascii_lowercase

import pytest

from engine.errors import InputError
from engine.java.expressions import Expressions
from engine.java.grouping import MOST_MAPPERS
from engine.options import Dialect
from tests.translate.harness import assert_refused, translate_text

TABLES = """
CREATE TABLE account (id INT PRIMARY KEY, status VARCHAR(10) NOT NULL, balance DECIMAL(12,2) NOT NULL);
CREATE TABLE branch (code CHAR(3) PRIMARY KEY, name VARCHAR(20) NOT NULL);
"""


def mysql(*routines):
    return translate_text(f"{TABLES}DELIMITER $$\n{'$$'.join(routines)}$$", Dialect.MYSQL)


def services(translation):
    return {path.rpartition("/")[2]: text for path, text in translation.files.items() if "/service/" in path}


def java(translation):
    return "".join(services(translation).values())


CURSOR_LOOP = """
CREATE PROCEDURE sp_count_open(OUT p_count INT)
BEGIN
  DECLARE done INT DEFAULT 0;
  DECLARE v_id INT;
  DECLARE cur CURSOR FOR SELECT id FROM account WHERE status = 'OPEN';
  DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
  SET p_count = 0;
  OPEN cur;
  %s
  CLOSE cur;
END"""


@pytest.mark.parametrize(
    "loop",
    [
        "l: LOOP FETCH cur INTO v_id; IF done = 1 THEN LEAVE l; END IF; SET p_count = p_count + 1; END LOOP;",
        "REPEAT FETCH cur INTO v_id; IF NOT done THEN SET p_count = p_count + 1; END IF; UNTIL done END REPEAT;",
        "WHILE NOT done DO FETCH cur INTO v_id; IF done = 0 THEN SET p_count = p_count + 1; END IF; END WHILE;",
    ],
)
def test_a_cursor_loop_is_a_for_loop(loop):
    text = java(mysql(CURSOR_LOOP % loop))
    assert "for (Integer id : accountMapper.listOpenId()) {\ncount++;\n}" in text
    assert "done" not in text


def test_a_loop_that_an_exit_handler_ends_needs_no_label():
    block = """BEGIN DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
        WHILE p_count < 3 DO FETCH cur INTO v_id; SET p_count = p_count + v_id; END WHILE; END;"""
    text = java(mysql(CURSOR_LOOP % block))
    assert "break;" in text and not re.search(r"break \w", text)


def test_a_cursor_that_a_handler_closes_stays_a_cursor():
    loop = "l: LOOP FETCH cur INTO v_id; IF done THEN LEAVE l; END IF; DELETE FROM account WHERE id = v_id; END LOOP;"
    routine = (CURSOR_LOOP % loop).replace("SET p_count = 0;", "DECLARE EXIT HANDLER FOR SQLEXCEPTION CLOSE cur;")
    assert "Cursor<Integer>" in java(mysql(routine))


def test_a_value_that_never_changes_is_a_constant():
    function = """CREATE FUNCTION fn_fee(p_amount DECIMAL(12,2)) RETURNS DECIMAL(12,2) DETERMINISTIC
    BEGIN DECLARE v_fee_rate DECIMAL(5,4) DEFAULT 0.0015; RETURN p_amount * v_fee_rate; END"""
    text = java(mysql(function))
    assert 'private static final BigDecimal FEE_RATE = new BigDecimal("0.0015");' in text
    assert "return decimal(multiply(amount, FEE_RATE), 12, 2);" in text
    assert "@Transactional" not in text


def test_mapper_methods_say_what_they_do():
    procedure = """CREATE PROCEDURE sp_close(p_id INT)
    BEGIN
      DECLARE v_balance DECIMAL(12,2);
      SELECT balance INTO v_balance FROM account WHERE id = p_id FOR UPDATE;
      IF (SELECT SUM(balance) FROM account WHERE status = 'FROZEN') > v_balance THEN
        UPDATE account SET status = 'CLOSED' WHERE id = p_id;
      END IF;
    END"""
    calls = re.findall(r"accountMapper\.(\w+)", java(mysql(procedure)))
    assert calls == ["lockBalanceById", "sumFrozenBalance", "markClosedById"]


def test_a_caught_callee_shares_its_callers_service():
    callee = "CREATE PROCEDURE add_branch() INSERT INTO branch VALUES ('001', 'Main')"
    caller = "CREATE PROCEDURE tidy() BEGIN %s CALL add_branch(); DELETE FROM account WHERE balance = 0; END"
    assert len(services(mysql(callee, caller % ""))) == 2
    assert len(services(mysql(callee, caller % "DECLARE CONTINUE HANDLER FOR 1062 BEGIN END;"))) == 1


def test_a_temporary_table_gives_no_service_its_name():
    create = "CREATE TEMPORARY TABLE tmp_work (id INT)"
    fill = "CREATE PROCEDURE sp_fill() INSERT INTO tmp_work SELECT id FROM account"
    start = f"CREATE PROCEDURE sp_start_batch() BEGIN {create}; INSERT INTO tmp_work VALUES (0); END"
    assert list(services(mysql(start, fill))) == ["AccountService.java"]
    assert list(services(mysql(start))) == ["StartBatchService.java"]


def test_a_service_of_many_mappers_is_split_but_not_between_a_handler_and_what_it_catches():
    tables = [f"CREATE TABLE book_{letter} (id INT)" for letter in ascii_lowercase]
    post = "CREATE PROCEDURE post_{0}() BEGIN INSERT INTO book_{0} SELECT id FROM account; CALL note(); END"
    catching = "CREATE PROCEDURE try_z() BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION CALL post_m(); CALL post_z(); END"
    note = "CREATE PROCEDURE note() DELETE FROM branch"
    translation = mysql(*tables, *map(post.format, ascii_lowercase), catching, note)
    classes = {unit.name: unit.binding.java_class.rpartition(".")[2] for unit in translation.manifest.units}
    assert classes["try_z"] == classes["post_z"] == classes["note"]
    assert all(re.fullmatch("Account(AndBook.)?Service", name) for name in classes.values())
    fields = {name[:-5]: re.findall(r"private final (\w+)", text) for name, text in services(translation).items()}
    assert max(sum(each.endswith("Mapper") for each in own) for own in fields.values()) == MOST_MAPPERS
    assert len(fields) == 3
    # Raises if two services need each other.
    TopologicalSorter(fields).prepare()


def test_locals_are_named_for_their_part():
    function = """CREATE FUNCTION fn_next(p_id INT) RETURNS INT
    BEGIN
      DECLARE v_id INT DEFAULT p_id + 1;
      DECLARE v_free BOOLEAN;
      SET v_free = v_id > 0 AND NOT EXISTS (SELECT 1 FROM account WHERE id = v_id);
      IF v_free THEN RETURN v_id; END IF;
      RETURN p_id;
    END"""
    assert re.findall(r"^(?:Integer|Boolean) (\w+) =", java(mysql(function)), re.M) == ["resultId", "idCheck", "free"]


@pytest.mark.parametrize(("before", "count"), [("", 1), ("SET v_known = FALSE;", 2)])
def test_a_handler_does_not_set_a_flag_that_is_set(before, count):
    procedure = f"""CREATE PROCEDURE sp_add(OUT p_known INT)
    BEGIN
      DECLARE v_known BOOLEAN DEFAULT FALSE;
      DECLARE CONTINUE HANDLER FOR 1062 SET v_known = TRUE;
      INSERT INTO branch VALUES ('001', 'Main');
      IF v_known THEN {before} INSERT INTO branch VALUES ('002', 'Main'); END IF;
      SET p_known = v_known;
    END"""
    assert java(mysql(procedure)).count("known = true;") == count


def test_a_routine_of_three_thousand_lines_compiles(jvm):
    body = "".join(f"IF p_n = {n} THEN\nSET v_total = v_total + {n};\nEND IF;\n" for n in range(1000))
    header = "CREATE FUNCTION total(p_n INT) RETURNS INT DETERMINISTIC BEGIN DECLARE v_total INT DEFAULT 0;"
    translation = mysql(f"{header}\n{body} RETURN v_total; END")
    assert translation.manifest.units[0].reason is None
    assert jvm.compile(translation.files).ok


def test_a_caller_of_an_untranslated_routine_is_not_translated():
    units = mysql("CREATE PROCEDURE a() CALL b()", "CREATE PROCEDURE b() CALL nowhere()", "CREATE PROCEDURE c() DO 1")
    reasons = [unit.reason for unit in units.manifest.units]
    assert "it calls b, which was not translated" in reasons[0]
    assert "nowhere, a procedure that the scripts do not define" in reasons[1]
    assert reasons[2] is None


def test_a_fault_in_writing_one_routine_costs_only_it_and_its_callers(monkeypatch):
    monkeypatch.setattr(Expressions, "when", lambda *_: 1 / 0)
    routines = "CREATE PROCEDURE a() CALL b(1)", "CREATE PROCEDURE b(n INT) IF n > 0 THEN SELECT 1; END IF"
    made = mysql(*routines, "CREATE PROCEDURE c() DO 1")
    caller, faulty, other = made.manifest.units
    assert "it calls b" in caller.reason and "procport failed on it: ZeroDivisionError" in faulty.reason
    assert other.binding and "void c()" in java(made)


def test_scripts_without_tables_name_those_that_are_needed():
    with pytest.raises(InputError, match=r"routines\.sql:1: .* needs account, branch"):
        translate_text("CREATE PROCEDURE p() DELETE account FROM account JOIN branch;", Dialect.MYSQL)


def test_the_columns_of_a_missing_table_are_never_guessed():
    script = f"{TABLES}CREATE PROCEDURE p() SELECT * FROM ledger;"
    assert_refused(script, Dialect.MYSQL, line=4, reason="the scripts do not define ledger")


def test_nesting_past_the_limit_is_refused():
    script = f"CREATE FUNCTION f() RETURNS INT DETERMINISTIC RETURN {'(' * 500}1{')' * 500};"
    assert_refused(script, Dialect.MYSQL, line=1, reason="nested more than 60 deep")


def test_a_case_of_several_values_is_written_as_branches():
    case = "CASE WHEN p > 9 THEN 'high' WHEN p > 5 THEN 'middle' ELSE 'low' END"
    text = java(
        mysql(
            f"CREATE FUNCTION band(p INT) RETURNS TEXT RETURN {case}",
            f"CREATE FUNCTION short_band(p INT) RETURNS VARCHAR(4) RETURN {case}",
            f"CREATE PROCEDURE set_band(p INT, OUT o_band TEXT) SET o_band = {case}",
        )
    )
    assert "?" not in text
    assert text.count("} else if (greaterThan(p, 5)) {") == 3
    assert text.count("varchar(") == 1


def test_a_choice_of_two_values_stays_one_expression():
    text = java(mysql("CREATE FUNCTION band(p INT) RETURNS TEXT RETURN CASE WHEN p > 9 THEN 'high' ELSE 'low' END"))
    assert 'return greaterThan(p, 9) ? "high" : "low";' in text


def test_a_zero_is_not_named_for_what_it_may_not_be():
    text = java(mysql("CREATE FUNCTION rate() RETURNS DECIMAL(4,2) RETURN 0"))
    assert "return ZERO_WITH_TWO_PLACES;" in text
