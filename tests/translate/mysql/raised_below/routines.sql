DELIMITER $$

CREATE TRIGGER known_note BEFORE INSERT ON entry FOR EACH ROW
IF NEW.note = 'unknown' THEN
    SIGNAL SQLSTATE '02000';
END IF$$

-- case: 1
-- case: 3
CREATE FUNCTION first_note(p_account INT) RETURNS VARCHAR(8) READS SQL DATA
BEGIN
    DECLARE v_note VARCHAR(8);
    DECLARE notes CURSOR FOR SELECT note FROM entry WHERE account_id = p_account ORDER BY id;
    OPEN notes;
    FETCH notes INTO v_note;
    RETURN v_note;
END$$

-- case: "pay"
-- case: "unknown"
CREATE PROCEDURE book(p_note VARCHAR(8), OUT p_missing INT)
BEGIN
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET p_missing = 1;
    SET p_missing = 0;
    INSERT INTO entry (account_id, amount, note) VALUES (1, 5, p_note);
    INSERT INTO journal (line) VALUES (p_note);
END$$

-- case: 1
-- case: 3
CREATE PROCEDURE copy_note(p_account INT, OUT p_missing INT)
BEGIN
    DECLARE EXIT HANDLER FOR NOT FOUND SET p_missing = 1;
    INSERT INTO journal (line) SELECT first_note(id) FROM account WHERE id = p_account;
    SET p_missing = 0;
END$$
