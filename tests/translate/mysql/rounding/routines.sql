DELIMITER $$

-- callee
CREATE PROCEDURE takes_tenths(IN p_tenths DECIMAL(4,1), OUT o_fine DECIMAL(6,3))
    SET o_fine = p_tenths + 0.001 * (p_tenths > 5)$$

-- case: 1, "1.25"
-- case: 1, "1.2"
-- case: 2, "1.25"
-- case: 2, "1.2"
-- case: 3, "1"
-- case: 3, "2"
-- case: 3, "3"
-- case: 3, "9"
-- case: 4, "0"
-- case: 5, "4"
-- case: 5, "3"
-- case: 6, "0"
-- case: 7, "1.25"
-- case: 7, "0.1"
-- case: 8, "1.25"
-- case: 8, null
-- case: 9, "1.25"
-- case: 9, "1.2"
-- case: 9, "7"
-- case: 10, "1.25"
-- case: 11, "1.25"
CREATE PROCEDURE rounding_warns(IN p INT, IN p_value DECIMAL(6,3), OUT o TEXT, OUT o_tenths DECIMAL(4,1), OUT n INT)
BEGIN
    DECLARE v_message TEXT;
    DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET o = CONCAT(o, 'error ');
    DECLARE CONTINUE HANDLER FOR SQLWARNING BEGIN
        GET DIAGNOSTICS CONDITION 1 v_message = MESSAGE_TEXT;
        SET o = CONCAT(o, v_message, ' ');
    END;
    SET o = '';
    CASE p
        WHEN 1 THEN BEGIN
            DECLARE v_one, v_two DECIMAL(4,1) DEFAULT p_value;
            DECLARE v_whole DECIMAL(6,0) DEFAULT -2.5;
            DECLARE v_exact DECIMAL(6,0) DEFAULT 2.00;
            SET o_tenths = v_one + v_two + v_whole + v_exact;
        END;
        WHEN 2 THEN SELECT p_value, 7 INTO o_tenths, n;
        WHEN 3 THEN SELECT rate, id INTO o_tenths, n FROM account WHERE id = p_value;
        WHEN 4 THEN SELECT rate, id INTO o_tenths, n FROM account ORDER BY id;
        WHEN 5 THEN SELECT SUM(balance) / p_value INTO o_tenths FROM account WHERE id = 1;
        WHEN 6 THEN BEGIN
            DECLARE rates CURSOR FOR SELECT rate, id FROM account ORDER BY id;
            OPEN rates;
            FETCH rates INTO o_tenths, n;
            SET o = CONCAT(o, o_tenths, ' ');
            FETCH rates INTO o_tenths, n;
            CLOSE rates;
        END;
        WHEN 7 THEN SET o_tenths = p_value * 1e0;
        WHEN 8 THEN SET o_tenths = CONCAT(p_value);
        WHEN 9 THEN CALL takes_tenths(p_value, o_tenths);
        WHEN 10 THEN SELECT p_value, 2 INTO o_tenths, p_value;
        WHEN 11 THEN CALL takes_tenths(p_value, p_value);
    END CASE;
    SET o = CONCAT(o, 'end');
END$$

-- case: 1
-- case: 2
CREATE PROCEDURE rounding_ends_a_cursor_loop(IN p_from INT, OUT o_total DECIMAL(8,1), OUT o TEXT)
BEGIN
    DECLARE done INT DEFAULT 0;
    DECLARE v_rate DECIMAL(4,1);
    DECLARE rates CURSOR FOR SELECT rate FROM account WHERE id >= p_from AND rate IS NOT NULL ORDER BY id DESC;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    DECLARE EXIT HANDLER FOR SQLWARNING SET o = CONCAT('stopped at ', v_rate);
    SET o_total = 0;
    OPEN rates;
    each_rate: LOOP
        FETCH rates INTO v_rate;
        IF done THEN LEAVE each_rate; END IF;
        SET o_total = o_total + v_rate;
    END LOOP;
    CLOSE rates;
END$$

-- case: 1
-- case: 9
CREATE PROCEDURE handler_leaves_a_warning(IN p_id INT, OUT o_runs INT, OUT o_owner TEXT)
BEGIN
    DECLARE CONTINUE HANDLER FOR SQLWARNING BEGIN
        SET o_runs = o_runs + 1;
        UPDATE account SET balance = balance + 0.333 WHERE id = 1;
    END;
    SET o_runs = 0;
    SELECT owner INTO o_owner FROM account WHERE id = p_id;
    SELECT owner INTO o_owner FROM account WHERE id = p_id AND owner = 0;
END$$
