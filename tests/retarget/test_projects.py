"""What a user gets for a target: the project's files, its findings, and Java that agrees on the other server."""

from pathlib import Path

import pytest

from engine.errors import InputError
from engine.gates.review import review
from engine.options import Dialect, Options
from engine.proof.prove import prove
from engine.proof.searcher import Search
from engine.retarget.schema import target_script
from engine.sql.reader import read_module
from engine.sql.source import SourceFile
from engine.translate import translate
from tests.translate.harness import read_folder
from tests.warm import warm_jvm

BANK = Path(__file__).parent.parent / "translate" / "bank"
SCRIPT = """
CREATE TABLE card (id INT AUTO_INCREMENT PRIMARY KEY, holder VARCHAR(20), CHECK (SOUNDEX(holder) <> ''));
CREATE TABLE audit (line VARCHAR(20));
CREATE TRIGGER noted AFTER DELETE ON card FOR EACH ROW INSERT INTO audit VALUES (OLD.holder);
DELIMITER $$
CREATE FUNCTION shout(word VARCHAR(20)) RETURNS VARCHAR(20) DETERMINISTIC RETURN UPPER(word)$$
CREATE PROCEDURE drop_card(IN p_id INT) BEGIN DELETE FROM card WHERE id = p_id; END$$
CREATE PROCEDURE drop_first() BEGIN CALL drop_card(1); END$$
CREATE PROCEDURE shouted() BEGIN SELECT shout(line) AS loud FROM audit; END$$
CREATE PROCEDURE sounds() BEGIN SELECT SOUNDEX(line) AS sound FROM audit; END$$
CREATE PROCEDURE lines_of(IN p_line VARCHAR(20)) BEGIN
    SELECT line AS 行 -- as it was written
    FROM audit WHERE line IN (p_line, '#{x} <b>');
END$$
"""


@pytest.fixture(scope="module")
def module():
    return read_module([SourceFile("cards.sql", SCRIPT)], Dialect.MYSQL)


@pytest.fixture(scope="module")
def moved(module):
    return translate(module, Options(dialect=Dialect.MYSQL, target_db=Dialect.POSTGRES))


def unit_of(translation, name):
    return next(unit for unit in translation.manifest.units if unit.name == name)


def for_review(translation, name):
    return " ".join(each.message for each in unit_of(translation, name).findings if each.severity == "review")


def test_what_the_target_lacks_is_a_finding_on_each_unit_that_needs_it(moved):
    assert "the trigger noted" in for_review(moved, "drop_card")
    assert "the trigger noted" in for_review(moved, "drop_first")
    assert "SOUNDEX" in for_review(moved, "drop_card")
    assert "the function shout" in for_review(moved, "shouted")
    assert for_review(moved, "lines_of") == ""


def test_a_function_without_a_rule_makes_its_unit_manual(moved):
    assert "no rule for the function SOUNDEX" in unit_of(moved, "sounds").reason
    assert not any("SOUNDEX" in text for path, text in moved.files.items() if path.endswith(".xml"))


def test_the_project_has_the_targets_driver_flags_and_schema(module, moved):
    assert "org.postgresql" in moved.files["pom.xml"] and "mysql-connector" not in moved.files["pom.xml"]
    assert "autosave=always" in moved.files["src/main/resources/application.properties"]
    opening = moved.files["db/postgres.sql"].partition("\n\n")[0]
    assert "Triggers: noted." in opening and "SOUNDEX" in opening
    assert not any(path.endswith("schema.sql") for path in moved.files)
    assert review(module, moved.manifest, moved.files).passed


def test_slots_comments_and_strings_stay_what_they_were(moved):
    mapper = next(text for path, text in moved.files.items() if path.endswith("AuditMapper.xml"))
    assert "<!-- as it was written -->" in mapper
    assert "IN (#{line,jdbcType=VARCHAR}, E'#\\u007bx} &lt;b>')" in mapper


def test_a_pair_without_rules_is_bad_input(module):
    with pytest.raises(InputError, match="cannot move MySQL to Oracle"):
        translate(module, Options(dialect=Dialect.MYSQL, target_db=Dialect.ORACLE))


@pytest.mark.parametrize(("folder", "least"), [("mysql-batch", 41), ("postgres-ledger", 23)])
def test_the_java_agrees_with_the_original_on_the_other_server(folder, least, mysql_server, postgres_server):
    servers = (mysql_server, postgres_server) if folder.startswith("mysql") else (postgres_server, mysql_server)
    options = Options(dialect=servers[0].dialect, target_db=servers[1].dialect, package="com.bank")
    module, cases, _ = read_folder(BANK / folder, options.dialect)
    made = translate(module, options)
    with warm_jvm() as jvm:
        proof = prove(module, options, made.manifest, made.files, cases, jvm, search=Search(budget=0), servers=servers)
    whole = [unit.id for unit in made.manifest.units if unit.binding and not unit.depends_on]
    results = [case for name in whole for case in proof.units[name].cases]
    assert [f"{case.name}: {case.differences}" for case in results if not case.agrees] == []
    assert len(results) >= least


@pytest.mark.parametrize(
    ("rows", "written"), [("a\n\n\\\\101\n", "('a'),\n(''),\n('\\\\101');"), ("\\101\n", "a character by its bytes")]
)
def test_the_rows_of_copy_are_carried_whole_or_reported(rows, written):
    script = SourceFile("a.sql", f"CREATE TABLE t (a text);\nCOPY t (a) FROM stdin;\n{rows}\\.\n")
    options = Options(dialect=Dialect.POSTGRES, target_db=Dialect.MYSQL)
    assert written in target_script(read_module([script], Dialect.POSTGRES), options)
