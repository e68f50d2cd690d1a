DELIMITER $$

CREATE PROCEDURE fetch_before_while(OUT o TEXT)
BEGIN
    DECLARE done BOOLEAN DEFAULT FALSE;
    DECLARE v INT;
    DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = TRUE;
    SET o = '';
    OPEN c;
    FETCH c INTO v;
    WHILE NOT done DO
        SET o = CONCAT(o, v);
        FETCH NEXT FROM c INTO v;
    END WHILE;
    CLOSE c;
    SET o = CONCAT(o, '/', v, done);
END$$

-- case: 0
-- case: 9
CREATE PROCEDURE last_row_runs_twice(IN p INT, OUT o TEXT)
BEGIN
    DECLARE done INT DEFAULT 0;
    DECLARE v INT DEFAULT 0;
    DECLARE c CURSOR FOR SELECT id FROM account WHERE id > p ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    SET o = '';
    OPEN c;
    REPEAT
        FETCH c INTO v;
        SET o = CONCAT(o, v);
    UNTIL done END REPEAT;
    CLOSE c;
END$$

CREATE PROCEDURE flag_left_set_for_second_loop(OUT o TEXT)
BEGIN
    DECLARE done INT DEFAULT 0;
    DECLARE v INT;
    DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    SET o = '';
    OPEN c;
    a: LOOP FETCH c INTO v; IF done = 1 THEN LEAVE a; END IF; SET o = CONCAT(o, v); END LOOP;
    CLOSE c;
    OPEN c;
    b: LOOP FETCH c INTO v; IF done THEN LEAVE b; END IF; SET o = CONCAT(o, v); END LOOP;
    CLOSE c;
    SET o = CONCAT(o, '/', v), done = 0;
    OPEN c;
    d: WHILE done = 0 DO FETCH c INTO v; IF done <> 1 THEN SET o = CONCAT(o, v); END IF; END WHILE d;
    CLOSE c;
END$$

CREATE PROCEDURE flag_without_default(OUT o TEXT)
BEGIN
    DECLARE done INT;
    DECLARE v INT;
    DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    SET o = '';
    OPEN c;
    REPEAT
        FETCH c INTO v;
        IF NOT done THEN SET o = CONCAT(o, v); END IF;
    UNTIL done END REPEAT;
    CLOSE c;
END$$

CREATE PROCEDURE exit_handler_ends_loop(OUT o TEXT)
BEGIN
    DECLARE v DECIMAL(6,1);
    DECLARE c CURSOR FOR SELECT rate FROM account ORDER BY id;
    SET o = '';
    OPEN c;
    BEGIN
        DECLARE EXIT HANDLER FOR NOT FOUND CLOSE c;
        LOOP FETCH c INTO v; SET o = CONCAT(o, IFNULL(v, 'null'), ' '); END LOOP;
    END;
    SET o = CONCAT(o, 'end');
END$$

-- case: 1
-- case: 2
-- case: 3
-- case: 4
CREATE PROCEDURE cursor_misuse(IN p INT, OUT v INT)
BEGIN
    DECLARE c CURSOR FOR SELECT id FROM account WHERE id = 1;
    IF p = 1 THEN FETCH c INTO v; END IF;
    OPEN c;
    IF p = 2 THEN OPEN c; END IF;
    FETCH c INTO v;
    IF p = 3 THEN FETCH c INTO v; END IF;
    CLOSE c;
    CLOSE c;
END$$

-- case: 1
-- case: 0
CREATE PROCEDURE handler_closes_cursor(IN p INT, OUT o TEXT)
BEGIN
    DECLARE done INT DEFAULT 0;
    DECLARE v INT;
    DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN CLOSE c; SET o = CONCAT('failed at ', v); END;
    OPEN c;
    a: LOOP
        FETCH c INTO v;
        IF done THEN LEAVE a; END IF;
        INSERT INTO entry (account_id, amount) VALUES (v + p, 1);
    END LOOP;
    CLOSE c;
END$$

CREATE PROCEDURE one_flag_for_nested_cursors(OUT o TEXT)
BEGIN
    DECLARE done INT DEFAULT FALSE;
    DECLARE a, b INT;
    DECLARE accounts CURSOR FOR SELECT id FROM account ORDER BY id;
    DECLARE entries CURSOR FOR SELECT id FROM entry WHERE account_id = a ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = TRUE;
    SET o = '';
    OPEN accounts;
    outer_loop: LOOP
        FETCH accounts INTO a;
        IF done THEN CLOSE accounts; LEAVE outer_loop; END IF;
        OPEN entries;
        inner_loop: LOOP
            FETCH entries INTO b;
            IF done THEN SET done = FALSE; LEAVE inner_loop; END IF;
            IF b = 2 THEN CLOSE entries; ITERATE outer_loop; END IF;
            SET o = CONCAT(o, a, ':', b, ' ');
        END LOOP;
        CLOSE entries;
    END LOOP;
END$$

CREATE PROCEDURE flag_reset_after_inner_select(OUT o TEXT, OUT finished INT)
BEGIN
    DECLARE done TINYINT DEFAULT 0;
    DECLARE a INT;
    DECLARE v_note VARCHAR(8);
    DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id DESC;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    SET o = '';
    OPEN c;
    a: LOOP
        SET done = 0;
        FETCH c INTO a;
        IF done THEN LEAVE a; END IF;
        SELECT note INTO v_note FROM entry WHERE account_id = a ORDER BY id LIMIT 1;
        SET o = CONCAT_WS(',', o, a, v_note, done);
        IF a = 1 THEN LEAVE a; END IF;
    END LOOP;
    SET finished = done;
END$$

CREATE PROCEDURE fetch_errors_are_handled(OUT o TEXT)
BEGIN
    DECLARE done INT DEFAULT 0;
    DECLARE a INT;
    DECLARE b TINYINT;
    DECLARE v VARCHAR(10);
    DECLARE c CURSOR FOR SELECT id, balance, owner FROM account ORDER BY balance;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET o = CONCAT(o, '!');
    SET o = '';
    OPEN c;
    a: LOOP
        FETCH c INTO a, b, v;
        IF done THEN LEAVE a; END IF;
        SET o = CONCAT_WS(',', o, a, b, v);
    END LOOP;
    CLOSE c;
END$$

CREATE PROCEDURE cursor_sees_rows_as_opened(OUT o TEXT, OUT n INT)
BEGIN
    DECLARE i INT DEFAULT 0;
    DECLARE v DECIMAL(20,10);
    DECLARE c CURSOR FOR SELECT balance / 3 FROM account ORDER BY id FOR UPDATE;
    SET o = '';
    OPEN c;
    SELECT FOUND_ROWS() INTO n;
    WHILE i < 3 DO
        FETCH c INTO v;
        UPDATE account SET balance = 0;
        COMMIT;
        SET o = CONCAT(o, v, ' '), i = i + 1;
    END WHILE;
    CLOSE c;
END$$

CREATE PROCEDURE cursor_column_hidden_by_variable(OUT o TEXT)
BEGIN
    DECLARE more BOOL DEFAULT TRUE;
    DECLARE id INT DEFAULT 7;
    DECLARE owner VARCHAR(10);
    DECLARE c CURSOR FOR SELECT id, a.owner FROM account a ORDER BY a.id;
    DECLARE CONTINUE HANDLER FOR 1329 SET more = FALSE;
    SET o = '';
    OPEN c;
    WHILE more DO
        FETCH c INTO id, owner;
        IF more THEN SET o = CONCAT(o, id, owner); END IF;
    END WHILE;
END$$

CREATE PROCEDURE user_variable_as_flag(OUT o TEXT)
BEGIN
    DECLARE v VARCHAR(10);
    DECLARE c CURSOR FOR SELECT owner FROM account UNION ALL SELECT NULL ORDER BY 1;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET @done = TRUE;
    SET @done = FALSE, o = '';
    OPEN c;
    a: LOOP FETCH c INTO v; IF @done THEN LEAVE a; END IF; SET o = CONCAT_WS(',', o, v); END LOOP;
    CLOSE c;
END$$

CREATE PROCEDURE null_as_end_mark(OUT o TEXT)
BEGIN
    DECLARE v INT;
    DECLARE state CHAR(1) DEFAULT 'N';
    DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET v = NULL, state = 'Y';
    SET o = '';
    OPEN c;
    a: LOOP FETCH c INTO v; IF v IS NULL THEN LEAVE a; END IF; SET o = CONCAT(o, v); END LOOP;
    CLOSE c;
    SET o = CONCAT(o, state);
END$$

-- case: 1
-- case: 9
CREATE FUNCTION return_from_cursor_loop(p INT) RETURNS VARCHAR(10) READS SQL DATA
BEGIN
    DECLARE done INT DEFAULT 0;
    DECLARE a INT;
    DECLARE v VARCHAR(10);
    DECLARE c CURSOR FOR SELECT id, owner FROM account ORDER BY id;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    OPEN c;
    LOOP
        FETCH c INTO a, v;
        IF done THEN RETURN CONCAT('not ', v); END IF;
        IF a = p THEN RETURN v; END IF;
    END LOOP;
END$$

CREATE PROCEDURE cursor_in_block_in_loop(OUT o TEXT)
BEGIN
    DECLARE i INT DEFAULT 0;
    SET o = '';
    w: WHILE i < 3 DO
        BEGIN
            DECLARE v, seen INT;
            DECLARE c CURSOR FOR SELECT id FROM account WHERE id > i ORDER BY id;
            SET i = i + 1;
            OPEN c;
            FETCH c INTO v;
            SET o = CONCAT_WS(',', o, v, seen), seen = 1;
            IF i = 1 THEN ITERATE w; END IF;
        END;
    END WHILE;
END$$

CREATE PROCEDURE repeat_with_iterate(OUT o TEXT)
BEGIN
    DECLARE i INT DEFAULT 0;
    SET o = '';
    r: REPEAT
        SET i = i + 1;
        IF i IN (2, 3) THEN ITERATE r; END IF;
        b: BEGIN
            IF i = 1 THEN LEAVE b; END IF;
            SET o = CONCAT(o, 'b');
        END b;
        SET o = CONCAT(o, i);
    UNTIL i >= 2 END REPEAT r;
    once: REPEAT LEAVE once; UNTIL FALSE END REPEAT;
    WHILE 0 DO SET o = 'never'; END WHILE;
    forever: WHILE 1 = 1 DO LEAVE forever; END WHILE;
END$$

CREATE PROCEDURE value_kept_between_passes(OUT o TEXT)
BEGIN
    DECLARE i INT DEFAULT 0;
    DECLARE v VARCHAR(10);
    SET o = '';
    WHILE i < 5 DO
        SET i = i + 1;
        SELECT owner INTO v FROM account WHERE id = i;
        SET o = CONCAT(o, v);
    END WHILE;
END$$

-- case: 0, ""
-- case: 3, ""
CREATE PROCEDURE countdown(IN p INT, INOUT o TEXT)
BEGIN
    SET max_sp_recursion_depth = 10;
    IF p > 0 THEN
        SET o = CONCAT(o, p);
        CALL countdown(p - 1, o);
    END IF;
END$$

-- callee
CREATE PROCEDURE swap(INOUT a DECIMAL(6,2), INOUT b INT, OUT c VARCHAR(5))
BEGIN
    SELECT b, a INTO a, b;
    SET c = IFNULL(c, 'unset');
END$$

CREATE PROCEDURE out_arguments(OUT x INT, OUT y DECIMAL(6,3), OUT z TEXT, OUT w TEXT)
BEGIN
    SET x = 3, y = 1.555, z = 'old', @a = 2.345, @b = '7';
    CALL swap(x, y, z);
    CALL swap(x, x, z);
    CALL swap(@a, @b, @c);
    SET w = CONCAT_WS('/', @a, @b, @c);
END$$

-- case: 2
-- case: 0
CREATE PROCEDURE flags_as_numbers(IN p INT, OUT o TEXT)
BEGIN
    DECLARE a BOOLEAN DEFAULT p > 1;
    DECLARE b BOOLEAN DEFAULT p;
    DECLARE c TINYINT DEFAULT 1;
    DECLARE d BIT DEFAULT 1;
    SET o = CONCAT_WS('/', a, b, a + c, b = TRUE, b IS TRUE, -c, d + 0, c * 1.5, IF(a, c, 5));
    SELECT a, b, c, id FROM account WHERE active = a ORDER BY id;
    CASE a WHEN TRUE THEN SET o = CONCAT(o, 't'); WHEN 0 THEN SET o = CONCAT(o, 'f'); END CASE;
END$$

-- case: 1, "x", 2
CREATE PROCEDURE `class`(IN `int` INT, IN 名称 VARCHAR(10), IN `a b` INT, OUT `return` TEXT, OUT hashCode INT)
BEGIN
    -- Not the end */ of a comment, nor a new line \u000a, nor ]]> or #{x}
    DECLARE new, this, `null`, session, log, e, error, rows_, 余额, `1st` INT DEFAULT `int`;
    DECLARE text, date, status, value, comment, end, begin, open, handler, start VARCHAR(10) DEFAULT 名称;
    DECLARE p_int, v_int INT DEFAULT 5;
    SET 余额 = new + this + `null` + session + log + e + error + rows_ + `1st` + `a b` + p_int + v_int;
    SET date = 'd', status = CONCAT(status, text), end = 'e';
    SET `session` = 4, hashCode = session;
    SET `return` = CONCAT('#{x} ${x} ]]> */ \\u000a "q" \\ \0 😀', 余额, date, status, value, comment, end, begin, open, handler, start);
    INSERT INTO journal (line) /* #{x} ${x} --> ]]> */ VALUES (CONCAT('#{x} ${x} ]]> <a> & ? \\u000a ''', 名称, date, value, `a b`));
    SELECT id AS 编号, owner AS `class`, balance AS `a-b`, rate AS 'to string', 1 AS `1`, text FROM account ORDER BY id;
    package: LOOP LEAVE package; END LOOP;
END$$

-- case: 5
CREATE FUNCTION single_statement(p INT) RETURNS DECIMAL(8,3) DETERMINISTIC RETURN p / 3$$

-- case: 1
-- case: 2
CREATE PROCEDURE body_is_an_if(IN p INT)
    IF p = 1 THEN SELECT 'one'; ELSE DELETE FROM entry; END IF$$

-- case: "ann"
-- case: "Ann"
CREATE PROCEDURE binary_comparison(IN p VARCHAR(10), OUT a INT, OUT b INT, OUT c INT)
BEGIN
    SET a = BINARY p = 'Ann';
    IF p COLLATE utf8mb4_bin = 'Ann' AND 'Ann' LIKE BINARY p THEN SET b = 1; END IF;
    SELECT COUNT(*) INTO c FROM account WHERE BINARY owner = p OR owner = BINARY p;
END$$
