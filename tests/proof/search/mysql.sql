CREATE TABLE member (
    id INT AUTO_INCREMENT PRIMARY KEY,
    name VARCHAR(20) NOT NULL,
    status VARCHAR(8) NOT NULL CHECK (status IN ('OPEN', 'SHUT')),
    joined DATE NOT NULL,
    credit DECIMAL(10, 2) NOT NULL
);
CREATE TABLE purchase (
    id INT AUTO_INCREMENT PRIMARY KEY,
    receipt VARCHAR(12) NOT NULL UNIQUE,
    member_id INT NOT NULL,
    amount DECIMAL(10, 2) NOT NULL,
    bought DATE NOT NULL,
    FOREIGN KEY (member_id) REFERENCES member (id)
);

DELIMITER $$
CREATE FUNCTION discount(p_member INT, p_day DATE, p_amount DECIMAL(10, 2)) RETURNS DECIMAL(10, 2) READS SQL DATA
BEGIN
    DECLARE v_joined DATE;
    DECLARE v_visits INT;
    SELECT joined INTO v_joined FROM member WHERE id = p_member AND status = 'OPEN';
    SELECT COUNT(*) INTO v_visits FROM purchase WHERE member_id = p_member AND bought < p_day;
    IF DATEDIFF(p_day, v_joined) > 1234 AND p_amount * 3 >= 7500 THEN
        RETURN p_amount * 0.125;
    ELSEIF v_visits >= 4 THEN
        RETURN 5;
    END IF;
    RETURN 0;
END$$

CREATE FUNCTION capped_fee(p_amount DECIMAL(10, 2)) RETURNS DECIMAL(10, 2) DETERMINISTIC
BEGIN
    DECLARE v_fee DECIMAL(10, 2);
    SET v_fee = p_amount * 0.0137;
    IF v_fee > 0.50 THEN
        SET v_fee = 0.50;
    END IF;
    RETURN v_fee;
END$$

CREATE FUNCTION ranking() RETURNS TEXT READS SQL DATA
BEGIN
    DECLARE v_first, v_credits TEXT;
    SELECT GROUP_CONCAT(name) INTO v_first FROM (SELECT name FROM member ORDER BY joined, credit DESC LIMIT 3) best;
    SELECT COUNT(DISTINCT credit) INTO v_credits FROM member;
    RETURN CONCAT(v_first, ' of ', v_credits);
END$$

CREATE PROCEDURE buy(p_member INT, p_receipt VARCHAR(12), p_amount DECIMAL(10, 2), OUT p_result VARCHAR(10))
BEGIN
    DECLARE EXIT HANDLER FOR 1062 BEGIN ROLLBACK; SET p_result = 'twice'; END;
    START TRANSACTION;
    UPDATE member SET credit = credit - p_amount WHERE id = p_member;
    INSERT INTO purchase (receipt, member_id, amount, bought) VALUES (p_receipt, p_member, p_amount, '2025-01-01');
    COMMIT;
    SET p_result = 'done';
END$$

CREATE PROCEDURE stage(p_amount DECIMAL(10, 2))
BEGIN
    CREATE TEMPORARY TABLE basket (amount DECIMAL(10, 2));
    INSERT INTO basket VALUES (p_amount);
END$$

CREATE PROCEDURE staged() SELECT amount FROM basket$$

CREATE FUNCTION triangle(p_size INT) RETURNS BIGINT DETERMINISTIC
BEGIN
    DECLARE v_sum BIGINT DEFAULT 0;
    WHILE p_size > 0 DO
        SET v_sum = v_sum + p_size, p_size = p_size - 1;
    END WHILE;
    IF v_sum < 0 THEN
        RETURN NULL;
    END IF;
    RETURN v_sum;
END$$

CREATE FUNCTION affordable(p_most DECIMAL(10, 2)) RETURNS INT MODIFIES SQL DATA
BEGIN
    RETURN (SELECT COUNT(*) FROM purchase WHERE amount <= p_most);
END$$

CREATE FUNCTION refuse(p_member INT, p_sum DECIMAL(10, 2)) RETURNS TEXT MODIFIES SQL DATA
BEGIN
    IF NOT EXISTS (SELECT 1 FROM member WHERE id = p_member) THEN
        RETURN CONCAT('Send back ', p_sum);
    END IF;
    UPDATE member SET credit = p_sum WHERE id = p_member;
    RETURN 'set';
END$$

CREATE FUNCTION converted(p_sum DECIMAL(16, 2), p_rate DECIMAL(8, 4)) RETURNS DECIMAL(16, 2) MODIFIES SQL DATA
BEGIN
    DECLARE v_factor DECIMAL(14, 9);
    SET v_factor = p_rate * 0.00731937;
    RETURN p_sum * v_factor;
END$$

CREATE FUNCTION renewal(p_member INT) RETURNS DATE READS SQL DATA
BEGIN
    DECLARE v_day DATE;
    SELECT joined INTO v_day FROM member WHERE id = p_member;
    IF DAY(v_day + INTERVAL 1 DAY) = 1 THEN
        RETURN LAST_DAY(v_day + INTERVAL 2 MONTH);
    END IF;
    RETURN v_day + INTERVAL 2 MONTH;
END$$

CREATE FUNCTION listing() RETURNS TEXT MODIFIES SQL DATA
BEGIN
    DECLARE v_list TEXT;
    CREATE TEMPORARY TABLE line (day DATE, owed DECIMAL(10, 2));
    INSERT INTO line SELECT bought, -amount FROM purchase;
    SELECT GROUP_CONCAT(owed) INTO v_list FROM (SELECT owed FROM line ORDER BY day, owed LIMIT 50) sorted;
    RETURN v_list;
END$$
DELIMITER ;
