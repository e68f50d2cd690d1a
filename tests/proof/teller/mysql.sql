CREATE TABLE account (
    id INT PRIMARY KEY AUTO_INCREMENT,
    token CHAR(36) NOT NULL,
    balance DECIMAL(12, 2) NOT NULL CHECK (balance >= 0)
);
CREATE TABLE entry (
    id INT PRIMARY KEY AUTO_INCREMENT,
    account_id INT NOT NULL,
    amount DECIMAL(12, 2) NOT NULL,
    token CHAR(36),
    made_at DATETIME(6),
    made_by VARCHAR(100),
    FOREIGN KEY (account_id) REFERENCES account (id)
);
INSERT INTO account (token, balance) VALUES (UUID(), 100), (UUID(), 5);

DELIMITER //
CREATE PROCEDURE withdraw(p_id INT, p_amount DECIMAL(12, 2))
BEGIN
    DECLARE v_balance DECIMAL(12, 2);
    SELECT balance INTO v_balance FROM account WHERE id = p_id;
    IF v_balance >= p_amount THEN
        UPDATE account SET balance = balance - p_amount WHERE id = p_id;
        INSERT INTO entry (account_id, amount, token, made_at, made_by)
        VALUES (p_id, p_amount, UUID(), NOW(6), CURRENT_USER());
        COMMIT;
    ELSE
        SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'refused';
    END IF;
END //

CREATE PROCEDURE stage(p_n INT)
BEGIN
    CREATE TEMPORARY TABLE IF NOT EXISTS staged (n INT);
    INSERT INTO staged (n) SELECT p_n FROM account WHERE id > 0;
    SET @last_staged = 4711;
END //

CREATE FUNCTION sign_of(p_n INT) RETURNS INT
BEGIN
    IF p_n > 0 AND p_n < 0 THEN
        RETURN 0;
    END IF;
    RETURN SIGN(p_n);
END //
