CREATE TABLE employee (
    id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, grade CHAR(2), salary DECIMAL(9,2), hired DATE NOT NULL, account_id INT,
    boss INT, hours TIME, UNIQUE KEY (name)
);
CREATE TABLE tax_band (floor_amount DECIMAL(9,2) PRIMARY KEY, pct DECIMAL(4,1) NOT NULL);
CREATE TABLE payslip (
    employee_id INT, period INT, gross DECIMAL(9,2) NOT NULL, tax DECIMAL(9,2) NOT NULL, net DECIMAL(9,2) AS (gross - tax) STORED,
    memo VARCHAR(20) NOT NULL DEFAULT '', PRIMARY KEY (employee_id, period)
);
CREATE TABLE holiday (day DATE PRIMARY KEY);
INSERT INTO employee VALUES
    (1, 'Wang Fang', 'A1', 30000, '2020-02-29', 1, NULL, '08:00:00'), (2, 'Müller', 'b2', 8000.55, '2024-02-15', 2, 1, '07:30:00'),
    (3, 'Temp ', NULL, NULL, '2023-12-31', 9, 2, NULL);
INSERT INTO tax_band VALUES (0, 0), (5000, 3), (8000, 10), (17000, 20);
INSERT INTO payslip (employee_id, period, gross, tax) VALUES (1, 202401, 30000, 3590);
INSERT INTO holiday VALUES ('2024-02-29'), ('2024-04-01');

DELIMITER //

-- case: 30000
-- case: 8000.555
-- case: null
CREATE FUNCTION fn_tax(p_gross DECIMAL(9,2)) RETURNS DECIMAL(9,2) READS SQL DATA
BEGIN
    DECLARE v_floor, v_tax DECIMAL(9,2) DEFAULT 0;
    DECLARE v_pct FLOAT;
    DECLARE bands CURSOR FOR SELECT floor_amount, pct FROM tax_band WHERE floor_amount < p_gross ORDER BY 1 DESC;
    DECLARE EXIT HANDLER FOR SQLSTATE '02000' RETURN NULLIF(v_tax, 0);
    OPEN bands;
    WHILE TRUE DO
        FETCH bands INTO v_floor, v_pct;
        SET v_tax = v_tax + (p_gross - v_floor) * v_pct / 100, p_gross = v_floor;
    END WHILE;
END//

-- case: 202402
-- case: 202403
-- case: 202413
CREATE FUNCTION fn_pay_day(p_period INT) RETURNS DATE READS SQL DATA
BEGIN
    DECLARE v_day DATE DEFAULT LAST_DAY(p_period * 100 + 1);
    WHILE DAYOFWEEK(v_day) IN (1, 7) OR EXISTS (SELECT * FROM holiday WHERE day = v_day) DO
        SET v_day = SUBDATE(v_day, 1);
    END WHILE;
    RETURN v_day;
END//

-- case: 2, 202402
-- case: 1, 202401
-- case: 3, 202402
-- case: 7, 202402
CREATE PROCEDURE sp_pay_one(p_id INT, p_period INT, OUT p_net DECIMAL(9,2))
BEGIN
    DECLARE salary DECIMAL(9,2);
    DECLARE v_hired, v_end DATE;
    DECLARE v_memo VARCHAR(40);
    SELECT e.salary, hired, CONCAT(name, ' / ', UPPER(grade)) INTO salary, v_hired, v_memo FROM employee e WHERE id = p_id;
    SET v_end = fn_pay_day(p_period);
    IF EXTRACT(YEAR_MONTH FROM v_hired) = p_period THEN
        SET salary = salary * (DATEDIFF(v_end, v_hired) + 1) / DAY(LAST_DAY(v_end));
    END IF;
    INSERT INTO payslip (employee_id, period, gross, tax, memo) VALUES (p_id, p_period, salary, IFNULL(fn_tax(salary), 0), v_memo);
    SELECT net INTO p_net FROM payslip WHERE (employee_id, period) = (p_id, p_period);
    UPDATE account SET balance = balance + p_net WHERE id = (SELECT account_id FROM employee WHERE id = p_id);
    IF ROW_COUNT() <> 1 THEN SIGNAL SQLSTATE 'U0001' SET MESSAGE_TEXT = '账户不存在'; END IF;
END//

-- case: 202402
-- case: 202401
CREATE PROCEDURE sp_pay_all(IN p_period INT, OUT p_paid SMALLINT, OUT p_failed VARCHAR(200))
BEGIN
    DECLARE v_id INT DEFAULT 0;
    DECLARE v_net DECIMAL(9,0);
    DECLARE v_ok BOOL;
    DECLARE v_errno SMALLINT UNSIGNED;
    DECLARE CONTINUE HANDLER FOR SQLEXCEPTION
    BEGIN
        GET CURRENT DIAGNOSTICS CONDITION 1 v_errno = MYSQL_ERRNO;
        SET v_ok = FALSE, p_failed = CONCAT(COALESCE(CONCAT(p_failed, ','), ''), v_id, '=', v_errno);
    END;
    next_one: LOOP
        SELECT MIN(id) INTO v_id FROM employee WHERE id > v_id;
        IF ISNULL(v_id) THEN LEAVE next_one; END IF;
        SET v_ok = TRUE;
        START TRANSACTION;
        CALL sp_pay_one(v_id, p_period, v_net);
        IF v_ok THEN COMMIT; SET p_paid = IFNULL(p_paid, 0) + 1; ELSE ROLLBACK; END IF;
        INSERT INTO journal (line) VALUES (CONCAT(LPAD(v_id, 4, '0'), ' ', v_net, ' ', v_ok));
    END LOOP next_one;
    SELECT name, fn_tax(salary) tax, gross, PERIOD_DIFF(p_period, DATE_FORMAT(hired, '%Y%m')) months
      FROM employee LEFT JOIN payslip ON employee_id = id AND period = p_period ORDER BY tax IS NULL, tax DESC;
END//

-- case: "muller", 3.333, "2025-02-28"
-- case: "wang fang", 40000, "2025-02-28"
-- case: "Temp", 1, "2025-02-28"
-- case: "Wang Fang", null, "2024-02-28"
CREATE PROCEDURE sp_raise(IN p_name VARCHAR(20), INOUT p_pct DECIMAL(7,2), IN p_on DATE, OUT p_note VARCHAR(80))
BEGIN
    DECLARE v_years TINYINT;
    DECLARE v_grade CHAR(2);
    DECLARE v_hours TIME;
    SELECT TIMESTAMPDIFF(YEAR, hired, p_on), grade, hours INTO v_years, v_grade, v_hours FROM employee WHERE name = p_name;
    CASE
        WHEN v_grade BETWEEN 'a0' AND 'A9' XOR v_years < 4 THEN SET p_pct = p_pct + SQRT(v_years);
        WHEN v_grade NOT LIKE 'A_' THEN SET p_pct = p_pct * TIME_TO_SEC(v_hours) / 28800;
        ELSE SET p_pct = NULL;
    END CASE;
    UPDATE employee SET salary = ROUND(salary * (100 + p_pct) / 100, -1), grade = IF(salary > 8000, 'B1', grade) WHERE name = p_name AND p_pct;
    SET p_note = CONCAT_WS(', ', ROW_COUNT(), p_pct / 12, DATE_FORMAT(p_on, '%W %e %b %Y'), ADDTIME(v_hours, '00:45:00'), STRCMP(p_name, 'MULLER'));
END//

-- case: 3
-- case: 9
CREATE PROCEDURE sp_chain(IN p_id INT, OUT p_chain TEXT, OUT p_mean VARCHAR(30))
BEGIN
    DECLARE v_name VARCHAR(20);
    DECLARE v_guard INT DEFAULT 5;
    WHILE p_id IS NOT NULL AND v_guard DO
        SELECT name, boss INTO v_name, p_id FROM employee WHERE id = p_id;
        SET p_chain = CONCAT_WS(' < ', p_chain, TRIM(v_name)), v_guard = v_guard - 1;
    END WHILE;
    SET p_mean = CONCAT((SELECT AVG(salary) FROM employee), '/', (SELECT SUM(salary) FROM employee) / (SELECT COUNT(*) FROM employee));
END//

-- case: "gross", 202401
-- case: "bonus", 202401
CREATE PROCEDURE sp_total(IN p_column VARCHAR(20), IN p_period INT, OUT p_total DECIMAL(12,2), OUT p_text VARCHAR(60))
BEGIN
    DECLARE EXIT HANDLER FOR 1054 SET p_text = 'unknown column';
    SET @period = p_period, @query = CONCAT('SELECT SUM(`', p_column, '`), COUNT(*) INTO @sum, @rows FROM payslip WHERE period = ?');
    PREPARE total FROM @query;
    EXECUTE total USING @period;
    DEALLOCATE PREPARE total;
    SET p_total = @sum / @rows, p_text = CONCAT(@rows, ' slips, ', @sum, ', next ', @rows + 1);
END//
