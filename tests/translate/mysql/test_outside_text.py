"""Text from a caller cannot change what a dynamic statement does."""

import json
import shutil
from pathlib import Path

NAMES = [
    "id OR 1 = 1",
    "id; DELETE FROM entry",
    "id -- ",
    "id #",
    "id /*",
    "(SELECT 1)",
    "id * 1",
    "'1' OR '1'",
    '"1" OR "1"',
    "id UNION SELECT 1",
    "id`",
    "@x",
    "sleep",
]
VALUES = ["' OR '1' = '1", '" OR "1" = "1', "\\' OR 1 -- ", "\\", "?"]
ROUTINES = """DELIMITER $$
CREATE PROCEDURE by_name(IN p TEXT) BEGIN
    SET @s = CONCAT('DELETE FROM entry WHERE id = 0 AND 0 = ', p); PREPARE s FROM @s; EXECUTE s;
END$$
CREATE PROCEDURE by_value(IN p TEXT) BEGIN
    SET @s = CONCAT('INSERT INTO journal (line) VALUES (''', p, '''), ("', p, '")'); PREPARE s FROM @s; EXECUTE s;
END$$
"""


def test_names_are_refused_and_values_stay_values(replay_mysql, tmp_path):
    folder = tmp_path / "module"
    folder.mkdir()
    shutil.copy(Path(__file__).parent / "schema.sql", folder)
    (folder / "routines.sql").write_text(ROUTINES)
    calls = [*(("by_name", text) for text in NAMES), *(("by_value", text) for text in VALUES)]
    cases = [{"name": f"{routine} {text}.", "routine": routine, "args": {"p": text}} for routine, text in calls]
    (folder / "cases.json").write_text(json.dumps(cases))
    outcomes = replay_mysql(folder).java_outcomes()
    for text in NAMES:
        outcome = outcomes[f"by_name {text}."]
        assert outcome["error"]["message"].endswith("is not a name in the schema"), text
        assert not outcome.get("tables")
    for text in VALUES:
        assert [line for _, line in outcomes[f"by_value {text}."]["tables"]["journal"]["added"]] == [text, text]
