DELIMITER $$

SET sql_mode = ''$$

-- case: "far too long a note"
CREATE PROCEDURE lenient_writes(IN p VARCHAR(30), OUT o CHAR(3))
BEGIN
    SET o = p;
    INSERT INTO entry (account_id, amount, note) VALUES (1, p, p);
    UPDATE account SET rate = 1000 / (id - 1);
    INSERT INTO entry (account_id) SELECT id FROM account WHERE id = 2;
    REPLACE INTO entry (id, account_id, amount, note) VALUES (1, 1, 1, p);
END$$

CREATE PROCEDURE loose_grouping()
    SELECT account_id, note, COUNT(*) FROM entry WHERE account_id = 2 GROUP BY account_id$$

SET sql_mode = 'STRICT_TRANS_TABLES,NO_ENGINE_SUBSTITUTION'$$

CREATE PROCEDURE strict_but_divides_by_zero(OUT o INT)
BEGIN
    UPDATE account SET rate = 1 / (id - 1);
    WITH e AS (SELECT * FROM entry WHERE id = 3) SELECT amount + COUNT(*) INTO o FROM e;
END$$

SET sql_mode = 'ANSI'$$

-- case: "x"
CREATE PROCEDURE ansi_syntax(IN p VARCHAR(5), OUT o TEXT)
BEGIN
    SET o = p || 'y';
    SELECT CONCAT("owner", p) FROM "account" ORDER BY id;
END$$
