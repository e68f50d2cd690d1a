CREATE TABLE reading (id INT PRIMARY KEY, wide DOUBLE, narrow FLOAT, whole INT, shown VARCHAR(30));
INSERT INTO reading (id) VALUES (1);
DELIMITER $$

-- case: 0
-- case: 2.5
-- case: 1
-- case: null
CREATE PROCEDURE minus_zero(IN p DOUBLE, OUT o_read TEXT, OUT o_kept TEXT, OUT o_found INT)
BEGIN
    DECLARE v DOUBLE DEFAULT p * -1;
    DECLARE v_narrow FLOAT DEFAULT v;
    INSERT INTO journal (line) VALUES (CONCAT(v, ' ', v_narrow));
    INSERT INTO reading VALUES (2, v, v_narrow, v, v);
    UPDATE reading SET wide = v, narrow = v, whole = v, shown = v WHERE id = 1;
    INSERT INTO journal (line) SELECT CONCAT(wide, ' ', narrow) FROM reading ORDER BY id;
    SELECT COUNT(*) INTO o_found FROM reading WHERE wide = v;
    SET @kept = v;
    SELECT CONCAT(@kept) INTO o_kept FROM reading WHERE id = 1;
    SELECT wide INTO v FROM reading WHERE id = 2;
    SET o_read = CONCAT(v);
END$$
