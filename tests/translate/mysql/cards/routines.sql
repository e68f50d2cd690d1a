CREATE TABLE card (
    card_no CHAR(8) PRIMARY KEY, holder VARCHAR(30) NOT NULL, tier ENUM('CLASSIC', 'GOLD') NOT NULL, state CHAR(1) NOT NULL DEFAULT 'A',
    credit_limit DECIMAL(10,2), owed DECIMAL(10,2) NOT NULL DEFAULT 0, points INT UNSIGNED NOT NULL DEFAULT 0,
    pin_tries TINYINT UNSIGNED NOT NULL DEFAULT 0, expiry CHAR(4), bill_day TINYINT, pin_hash CHAR(64)
);
CREATE TABLE card_charge (
    id INT AUTO_INCREMENT PRIMARY KEY, card_no CHAR(8) NOT NULL, reference VARCHAR(12) NOT NULL UNIQUE, merchant VARCHAR(16),
    amount DECIMAL(10,2) NOT NULL, charged_at DATETIME NOT NULL, billed BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE TABLE fx_rate (currency CHAR(3), rate_date DATE, rate DECIMAL(12,6), units SMALLINT, PRIMARY KEY (currency, rate_date));
CREATE TABLE instalment (charge_id INT, period TINYINT, due DATE, principal DECIMAL(10,2), fee DECIMAL(8,2), PRIMARY KEY (charge_id, period));
INSERT INTO card VALUES
    ('62220001', '张伟', 'GOLD', 'A', 5000, 1200.50, 950, 0, '0226', 31, SHA2('123456', 256)),
    ('62220002', 'Zoë Li', 'CLASSIC', 'a', NULL, 0, 10, 2, '1223', 5, NULL),
    ('62220003', 'Max', 'CLASSIC', 'F', 0, 99.99, 0, 0, NULL, NULL, NULL);
INSERT INTO card_charge VALUES
    (1, '62220001', 'R1', 'Books', 1000.01, '2024-01-31 23:59:59', FALSE),
    (2, '62220001', 'R2', NULL, 200.49, '2024-02-01 00:00:00', FALSE),
    (3, '62220003', 'R3', 'Café', 99.99, '2024-02-29 12:00:00', TRUE);
INSERT INTO fx_rate VALUES ('USD', '2024-02-01', 7.123456, 1), ('JPY', '2024-02-01', 4.812345, 100), ('XXX', '2024-02-01', 1, 0);

DELIMITER $$

-- case: 100.555, "usd", "2024-03-01"
-- case: 12345, "JPY", "2024-03-01"
-- case: 1, "XXX", "2024-03-01"
-- case: 1, "EUR", "2024-03-01"
-- case: 1, null, null
CREATE FUNCTION fn_to_home(p_amount DECIMAL(12,2), p_currency CHAR(3), p_date DATE) RETURNS DECIMAL(10,2) READS SQL DATA
BEGIN
    DECLARE v_rate DECIMAL(18,10) DEFAULT 1;
    IF p_currency <> 'CNY' THEN
        SELECT rate / units INTO v_rate FROM fx_rate WHERE currency = p_currency AND rate_date <= p_date ORDER BY rate_date DESC LIMIT 1;
    END IF;
    RETURN p_amount * v_rate * (1 + 1.5 / 100);
END$$

-- case: "79927398713"
-- case: "7992-7398"
-- case: ""
-- case: null
CREATE FUNCTION fn_luhn(p_number VARCHAR(19)) RETURNS BOOLEAN DETERMINISTIC
BEGIN
    DECLARE i, v_sum, v_digit INT DEFAULT 0;
    WHILE i < CHAR_LENGTH(p_number) DO
        SET v_digit = SUBSTRING(REVERSE(p_number), i + 1, 1);
        SET v_digit = v_digit << (i % 2);
        SET v_sum = v_sum + v_digit DIV 10 + v_digit MOD 10, i = i + 1;
    END WHILE;
    RETURN v_sum % 10 = 0 AND p_number REGEXP '^[0-9]+$';
END$$

-- case: "0226"
-- case: "1326"
-- case: null
CREATE FUNCTION fn_expires_on(p_expiry CHAR(4)) RETURNS DATE DETERMINISTIC
    RETURN LAST_DAY(STR_TO_DATE(CONCAT('01', p_expiry), '%d%m%y'))$$

-- case: "62220001", "N1", "Shop", 100, "USD", "2024-03-01 10:00:00"
-- case: "62220001", "r1", "Shop", 1, "CNY", "2024-03-01 10:00:00"
-- case: "62220001", "N1", "A merchant with a long name", 1, "CNY", "2024-03-01 10:00:00"
-- case: "62220001", "N1", "Shop", 4000, "CNY", "2024-03-01 10:00:00"
-- case: "62220001", "N1", "Shop", 1, "XXX", "2024-03-01 10:00:00"
-- case: "62220001", "N1", "Shop", 99999999, "USD", "2024-03-01 10:00:00"
-- case: "62220002", "N1", null, 9000, "CNY", "2023-12-31 23:59:59.6"
-- case: "62220002", "N1", null, 9000, "CNY", "2023-12-31 10:00:00"
-- case: "62220003", "N1", null, 1, "CNY", "2024-03-01 10:00:00"
-- case: "99999999", "N1", null, 1, "CNY", "2024-03-01 10:00:00"
CREATE PROCEDURE sp_authorise(IN p_card CHAR(8), IN p_reference VARCHAR(12), IN p_merchant VARCHAR(40), IN p_amount DECIMAL(12,2),
    IN p_currency CHAR(3), IN p_at DATETIME, OUT p_code CHAR(2), OUT p_charge INT)
main: BEGIN
    DECLARE v_state CHAR(1);
    DECLARE v_free, v_home DECIMAL(10,2);
    DECLARE v_expiry CHAR(4);
    DECLARE v_message VARCHAR(128);
    DECLARE over_limit CONDITION FOR SQLSTATE '45051';
    DECLARE EXIT HANDLER FOR over_limit BEGIN ROLLBACK; SET p_code = '51'; END;
    DECLARE EXIT HANDLER FOR NOT FOUND SET p_code = '14';
    DECLARE EXIT HANDLER FOR SQLEXCEPTION
    BEGIN
        GET STACKED DIAGNOSTICS CONDITION 1 v_message = MESSAGE_TEXT;
        ROLLBACK;
        INSERT INTO journal (line) VALUES (CONCAT(p_card, ': ', IF(v_message LIKE 'Out of range%', 'range', v_message)));
        COMMIT;
        RESIGNAL SQLSTATE '45096' SET MESSAGE_TEXT = 'System malfunction';
    END;

    START TRANSACTION;
    SELECT state, credit_limit - owed, expiry INTO v_state, v_free, v_expiry FROM card WHERE card_no = p_card FOR UPDATE;
    IF v_state != 'A' OR p_at > fn_expires_on(v_expiry) + INTERVAL '23:59:59' HOUR_SECOND THEN
        SET p_code = ELT(FIELD(v_state, 'A', 'F'), '54', '62');
        LEAVE main;
    END IF;
    SET v_home = fn_to_home(p_amount, p_currency, DATE(p_at));
    INSERT INTO card_charge (card_no, reference, merchant, amount, charged_at) VALUES (p_card, p_reference, p_merchant, v_home, p_at);
    SET p_charge = LAST_INSERT_ID();
    IF NOT v_home <= v_free THEN SIGNAL over_limit; END IF;
    UPDATE card SET owed = owed + v_home, points = points + v_home / IF(tier = 2, 5, 10) WHERE card_no = p_card;
    COMMIT;
    SET p_code = '00';
END$$

-- case: "62220001", "123456"
-- case: "62220001", "000000"
-- case: "62220002", "000000"
CREATE PROCEDURE sp_check_pin(IN p_card CHAR(8), IN p_pin VARCHAR(6), OUT p_ok BOOLEAN, OUT p_left TINYINT UNSIGNED)
BEGIN
    SET p_ok = (SELECT pin_hash = UPPER(SHA2(p_pin, 256)) FROM card WHERE card_no = p_card);
    UPDATE card SET pin_tries = IF(p_ok, 0, pin_tries + 1), state = IF(pin_tries >= 3, 'F', state) WHERE card_no = p_card;
    INSERT INTO journal (line) SELECT CONCAT_WS('|', INSERT(p_card, 3, 4, '****'), ROW_COUNT(), p_ok, LPAD(holder, 4, '*')) FROM card WHERE card_no = p_card;
    SELECT 3 - pin_tries INTO p_left FROM card WHERE card_no = p_card;
END$$

-- case: "62220001", 900
-- case: "62220002", 11
-- case: "62220002", -1
CREATE PROCEDURE sp_redeem(IN p_card CHAR(8), IN p_points INT, OUT p_text VARCHAR(60))
BEGIN
    DECLARE v_points INT UNSIGNED;
    DECLARE CONTINUE HANDLER FOR SQLSTATE '22003' SET p_text = 'not enough points';
    SELECT points INTO v_points FROM card WHERE card_no = p_card;
    IF v_points - p_points >= 0 THEN
        UPDATE card SET points = points - p_points, owed = owed - p_points / 70 WHERE card_no = p_card;
        SET p_text = CONCAT('credit ', p_points / 70, ', left ', FORMAT(v_points - p_points, 0));
    END IF;
END$$

-- case: 1, 3, 0.0066
-- case: 2, 0, 0.0066
-- case: 9, 2, null
CREATE PROCEDURE sp_split(IN p_charge INT, IN p_periods TINYINT, IN p_rate DOUBLE, OUT p_apr DECIMAL(7,4))
BEGIN
    DECLARE v_amount, v_each DECIMAL(10,2);
    DECLARE v_due DATE;
    DECLARE n TINYINT DEFAULT 1;
    SELECT amount, charged_at INTO v_amount, v_due FROM card_charge WHERE id = p_charge;
    SET v_each = FLOOR(v_amount * 100 / p_periods) / 100;
    REPEAT
        SET v_due = ADDDATE(v_due, INTERVAL 1 MONTH);
        REPLACE INTO instalment VALUES (p_charge, n, v_due, CASE n WHEN p_periods THEN v_amount - v_each * (n - 1) ELSE v_each END, v_amount * p_rate);
        SET n = n + 1;
    UNTIL n > p_periods END REPEAT;
    SET p_apr = (POW(1 + p_rate, 12) - 1) * 100;
    SELECT period, due, principal + fee AS payable, SUM(principal) OVER (ORDER BY period) / v_amount FROM instalment ORDER BY period;
END$$

-- case: "2024-01", 0.005
-- case: "2024-02", 0.005
-- case: "2024-13", 0.005
CREATE PROCEDURE sp_bill(IN p_month CHAR(7), INOUT p_total DECIMAL(12,2))
BEGIN
    DECLARE done BOOLEAN DEFAULT FALSE;
    DECLARE v_card CHAR(8);
    DECLARE v_day TINYINT;
    DECLARE v_first DATE DEFAULT CONCAT(p_month, '-01');
    DECLARE cards CURSOR FOR SELECT card_no, bill_day FROM card ORDER BY tier DESC, card_no;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = TRUE;
    CREATE TEMPORARY TABLE tmp_bill (card_no CHAR(8) PRIMARY KEY, closes DATE, spent DECIMAL(10,2), used_pct DECIMAL(5,1), shops TEXT);
    OPEN cards;
    each_card: LOOP
        FETCH cards INTO v_card, v_day;
        IF done THEN LEAVE each_card; END IF;
        SAVEPOINT one_card;
        BEGIN
            DECLARE v_closes DATE DEFAULT LEAST(v_first + INTERVAL v_day - 1 DAY, LAST_DAY(v_first));
            DECLARE v_spent DECIMAL(10,2);
            DECLARE v_used DECIMAL(5,1);
            DECLARE v_shops TEXT;
            DECLARE EXIT HANDLER FOR SQLEXCEPTION
            BEGIN
                ROLLBACK TO one_card;
                INSERT INTO tmp_bill (card_no) VALUES (v_card);
            END;
            UPDATE card_charge SET billed = TRUE WHERE card_no = v_card AND charged_at BETWEEN v_first AND v_closes;
            SELECT SUM(amount), GROUP_CONCAT(merchant ORDER BY id) INTO v_spent, v_shops FROM card_charge WHERE card_no = v_card AND billed;
            SELECT owed, owed * 100 / credit_limit INTO @owed, v_used FROM card WHERE card_no = v_card;
            INSERT INTO tmp_bill VALUES (v_card, v_closes, v_spent, v_used, v_shops);
            SET p_total = p_total + COALESCE(v_spent, @owed);
        END;
    END LOOP;
    CLOSE cards;
    SELECT b.*, c.holder, CASE WHEN used_pct > 20 THEN 'HIGH' WHEN used_pct <= 20 THEN 'LOW' END AS band FROM tmp_bill b JOIN card c USING (card_no) ORDER BY 1;
    DROP TEMPORARY TABLE tmp_bill;
END$$

-- case: "62220001:10.5,62220002:x,62220003:1e2,:"
-- case: null
CREATE PROCEDURE sp_repay_list(IN p_list TEXT, OUT p_done INT, OUT p_errors TEXT)
BEGIN
    DECLARE v_item VARCHAR(30);
    DECLARE v_amount DECIMAL(10,2);
    DECLARE v_error VARCHAR(100);
    DECLARE CONTINUE HANDLER FOR SQLEXCEPTION
    BEGIN
        GET DIAGNOSTICS CONDITION 1 v_error = MESSAGE_TEXT;
        SET p_errors = CONCAT_WS('; ', p_errors, v_error);
    END;
    SET p_done = 0;
    WHILE LENGTH(p_list) > 0 DO
        SET v_item = SUBSTRING_INDEX(p_list, ',', 1);
        SET p_list = IF(LOCATE(',', p_list), SUBSTR(p_list, LOCATE(',', p_list) + 1), '');
        SET v_amount = SUBSTRING_INDEX(v_item, ':', -1);
        UPDATE card SET owed = GREATEST(owed - v_amount, 0) WHERE card_no = LEFT(v_item, 8);
        SET p_done = p_done + ROW_COUNT();
    END WHILE;
END$$

-- callee
CREATE PROCEDURE sp_wrap_failure()
BEGIN
    DECLARE EXIT HANDLER FOR 1062 RESIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'Card exists', MYSQL_ERRNO = 3001;
    INSERT INTO card (card_no, holder, tier) VALUES ('62220001', 'X', 'GOLD');
END$$

CREATE PROCEDURE sp_issue(OUT p_count INT, OUT p_first TEXT, OUT p_last TEXT)
BEGIN
    DECLARE EXIT HANDLER FOR 3001
    BEGIN
        GET DIAGNOSTICS p_count = NUMBER;
        GET DIAGNOSTICS CONDITION 1 p_first = MESSAGE_TEXT;
        GET DIAGNOSTICS CONDITION p_count p_last = MESSAGE_TEXT;
    END;
    CALL sp_wrap_failure;
END$$
