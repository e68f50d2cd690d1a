CREATE VIEW rich AS SELECT id FROM account WHERE balance > 0;
CREATE TRIGGER entry_noted AFTER INSERT ON entry FOR EACH ROW INSERT INTO journal (line) VALUES (NEW.note);
DELIMITER $$

-- callee
CREATE FUNCTION credited(p INT) RETURNS INT
BEGIN
    IF p > 0 THEN UPDATE account SET balance = balance + p; END IF;
    RETURN p;
END$$

-- callee
CREATE FUNCTION credited_twice(p INT) RETURNS INT RETURN credited(p) + credited(p)$$

-- callee
CREATE FUNCTION booked(p INT) RETURNS INT
BEGIN
    INSERT INTO entry (account_id, amount, note) VALUES (1, p, 'booked');
    RETURN p;
END$$

-- case: 0
-- case: 1
CREATE FUNCTION argument_reads_the_table(p INT) RETURNS INT RETURN credited(p * (SELECT COUNT(*) FROM account))$$

-- case: 1, 0
-- case: 1, 1
-- case: 2, 0
-- case: 2, 1
-- case: 3, 0
-- case: 3, 1
-- case: 4, 0
-- case: 4, 1
-- case: 5, 1
-- case: 6, 1
-- case: 7, 1
CREATE PROCEDURE table_in_use(IN p_form INT, IN p INT, OUT n INT, OUT m INT, OUT o TEXT)
BEGIN
    DECLARE CONTINUE HANDLER FOR 1442 SET o = 'in use';
    CASE p_form
        WHEN 1 THEN SET n = credited_twice(p) + (SELECT COUNT(*) FROM rich);
        WHEN 2 THEN IF EXISTS (SELECT 1 FROM account) AND credited(p) = 0 THEN SET n = 1; END IF;
        WHEN 3 THEN SELECT credited(p), (SELECT MAX(id) FROM account) INTO n, m;
        WHEN 4 THEN INSERT INTO account (id, owner, rate) VALUES (9, 'Dee', credited(p));
        WHEN 5 THEN SET n = booked((SELECT COUNT(*) FROM journal));
        WHEN 6 THEN SET n = credited((SELECT COUNT(*) FROM entry)), m = (SELECT SUM(balance) FROM account);
        WHEN 7 THEN SET n = (SELECT credited((SELECT COUNT(*) FROM account)));
    END CASE;
END$$

-- case: 0
-- case: 1
CREATE PROCEDURE inserts_without_a_handler(IN p INT) INSERT INTO account (id, owner, rate) VALUES (9, 'Dee', credited(p))$$
