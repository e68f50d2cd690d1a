CREATE TABLE account (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  owner VARCHAR(60) NOT NULL,
  balance DECIMAL(12, 2) NOT NULL DEFAULT 0,
  opened DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
) AUTO_INCREMENT = 500;
CREATE TABLE Entry (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  account_id BIGINT NOT NULL,
  amount DECIMAL(12, 2),
  ticket CHAR(36),
  CONSTRAINT fk_entry_account FOREIGN KEY (account_id) REFERENCES account (id)
);
CREATE TABLE sample (
  n INT(4) ZEROFILL, flag TINYINT(1), bit1 BIT(1), bits BIT(9), single FLOAT, twice DOUBLE, data BLOB, note TEXT,
  doc JSON, born DATE, seen DATETIME(3), stamp TIMESTAMP NULL, span TIME(1), built YEAR, tags SET('a', 'b')
);
INSERT INTO account (owner) VALUES ('A real customer');

DELIMITER $$
CREATE TRIGGER keep_balance AFTER INSERT ON Entry FOR EACH ROW
  UPDATE account SET balance = balance + NEW.amount WHERE id = NEW.account_id$$

CREATE FUNCTION fee(p_amount DECIMAL(12, 2)) RETURNS DECIMAL(12, 2) DETERMINISTIC
  RETURN p_amount * 0.015$$

CREATE PROCEDURE open_account(p_owner VARCHAR(60), OUT p_id BIGINT, OUT p_day DATE)
BEGIN
  START TRANSACTION;
  INSERT INTO account (owner) VALUES (p_owner);
  SET p_id = LAST_INSERT_ID(), p_day = CURDATE() + INTERVAL 1 DAY;
  COMMIT;
END$$

CREATE PROCEDURE deposit(p_id BIGINT, p_amount DECIMAL(12, 2))
BEGIN
  IF p_amount <= 0 THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '金额必须大于零';
  END IF;
  INSERT INTO Entry (account_id, amount, ticket) VALUES (p_id, p_amount, UUID());
END$$

CREATE PROCEDURE add_bonus(p_id BIGINT)
  UPDATE account SET balance = balance + 25 WHERE id = p_id$$

CREATE PROCEDURE owners()
BEGIN
  SELECT id, owner FROM account;
  SELECT owner FROM account ORDER BY id DESC;
END$$

CREATE PROCEDURE forget_samples()
  DELETE FROM sample$$

CREATE PROCEDURE pick(p_n INT)
BEGIN
  CREATE TEMPORARY TABLE IF NOT EXISTS picked (n INT);
  INSERT INTO picked VALUES (p_n);
  SELECT COUNT(*) AS picks FROM picked;
END$$
