CREATE TABLE branch (
  id TINYINT UNSIGNED AUTO_INCREMENT PRIMARY KEY,
  code CHAR(5) NOT NULL UNIQUE CHECK (code REGEXP '^B[0-9]{4}$'),
  region VARCHAR(8) NOT NULL,
  manager_id INT NOT NULL,
  KEY (region)
);
CREATE TABLE clerk (
  id INT AUTO_INCREMENT PRIMARY KEY,
  branch_id TINYINT UNSIGNED NOT NULL,
  boss_id INT NOT NULL,
  FOREIGN KEY (branch_id) REFERENCES branch (id),
  FOREIGN KEY (boss_id) REFERENCES clerk (id)
);
ALTER TABLE branch ADD FOREIGN KEY (manager_id) REFERENCES clerk (id);
CREATE TABLE account (
  id INT AUTO_INCREMENT PRIMARY KEY,
  currency CHAR(3) NOT NULL CHECK (currency IN ('CNY', 'USD')),
  owner VARCHAR(20) NOT NULL,
  status ENUM('open', 'frozen', 'closed') NOT NULL,
  balance DECIMAL(10, 2) NOT NULL CHECK (balance >= 0),
  held DECIMAL(10, 2) NOT NULL,
  available DECIMAL(11, 2) AS (balance - held),
  opened DATE NOT NULL,
  closed DATE,
  UNIQUE (id, currency),
  CHECK (closed IS NULL OR closed > opened)
);
CREATE TABLE entry (
  id BIGINT AUTO_INCREMENT PRIMARY KEY,
  account_id INT NOT NULL,
  currency CHAR(3) NOT NULL,
  debit DECIMAL(8, 2),
  credit DECIMAL(8, 2),
  booked DATETIME NOT NULL,
  reference VARCHAR(6) NOT NULL UNIQUE,
  FOREIGN KEY (account_id, currency) REFERENCES account (id, currency),
  CHECK ((debit IS NULL) <> (credit IS NULL))
);
CREATE TABLE note (subject VARCHAR(30), body TEXT);
CREATE TABLE card (card_no VARCHAR(10) PRIMARY KEY, account_id INT NOT NULL, FOREIGN KEY (account_id) REFERENCES account (id));
CREATE TABLE card_use (card_no VARCHAR(10) NOT NULL, amount INT NOT NULL, FOREIGN KEY (card_no) REFERENCES card (card_no));
CREATE TABLE archive (id INT NOT NULL, made DATE NOT NULL)
  PARTITION BY RANGE (YEAR(made)) (PARTITION p0 VALUES LESS THAN (2010), PARTITION p1 VALUES LESS THAN (2015));
CREATE TABLE oddity (
  flags BIT(3) NOT NULL, made YEAR NOT NULL, tags SET('a', 'b') NOT NULL, raw BINARY(4) NOT NULL, doc JSON NOT NULL,
  place POINT NOT NULL, share DECIMAL(3, 3) NOT NULL, weight FLOAT NOT NULL, clock TIME NOT NULL, stamp TIMESTAMP NOT NULL,
  big BIGINT UNSIGNED NOT NULL, `odd ``name` VARCHAR(40) NOT NULL
);
CREATE VIEW rich AS SELECT id AS account_id, owner FROM account WHERE balance > 50000;

DELIMITER //
CREATE TRIGGER number_card BEFORE INSERT ON card FOR EACH ROW
BEGIN
  DECLARE v_last INT;
  DECLARE v_status VARCHAR(10);
  SELECT status INTO v_status FROM account WHERE id = NEW.account_id;
  IF v_status <> 'open' THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'not open';
  END IF;
  IF (SELECT COUNT(*) FROM entry WHERE account_id = NEW.account_id) = 0 THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'never used';
  END IF;
  SELECT MAX(CAST(SUBSTRING(card_no, 2) AS SIGNED)) INTO v_last FROM card;
  SET NEW.card_no = CONCAT('K', IFNULL(v_last, 0) + 1);
END//
CREATE FUNCTION owner_of(p_id INT) RETURNS VARCHAR(20) READS SQL DATA
  RETURN (SELECT owner FROM account WHERE id = p_id)//

CREATE PROCEDURE filters(p_id INT, p_day DATE, p_text VARCHAR(6), p_amount DECIMAL(8, 2))
BEGIN
  SELECT id FROM account WHERE balance BETWEEN p_amount AND p_amount + 10 AND status <> 'closed' AND closed IS NULL;
  SELECT id FROM account WHERE LOWER(owner) LIKE CONCAT(LOWER(p_text), '%') AND (currency = 'USD' OR held > 9000);
  SELECT id FROM account WHERE available < -5000 AND DATEDIFF(p_day, opened) > 400;
  SELECT id FROM entry WHERE DATE(booked) = p_day AND COALESCE(debit, 0) * 2 >= p_amount;
  SELECT id FROM entry WHERE booked > DATE_SUB(NOW(), INTERVAL 2 HOUR) AND DATE_FORMAT(booked, '%Y-%m') = '2025-06';
  SELECT e.id FROM entry e JOIN account a ON a.id = e.account_id WHERE a.id = p_id AND a.status = 'frozen';
  SELECT n.body FROM account a JOIN note n ON n.subject = a.owner JOIN entry e ON e.reference = n.subject;
  SELECT a.id FROM account a LEFT JOIN entry e ON e.account_id = a.id WHERE e.id IS NULL;
  SELECT a.id FROM account a WHERE a.id IN (SELECT account_id FROM entry WHERE credit > 7000);
  SELECT e.id FROM rich JOIN entry e USING (account_id);
  SELECT account_id FROM entry GROUP BY account_id HAVING COUNT(*) >= 3;
  SELECT t.id FROM (SELECT id, YEAR(opened) AS y FROM account UNION ALL SELECT id, YEAR(made) FROM archive) t WHERE t.y = 2003;
  SELECT id FROM entry WHERE owner_of(account_id) = p_text;
  UPDATE account SET balance = balance - 20000 WHERE opened < p_day;
  DELETE FROM note WHERE subject IN ('x', p_text);
  INSERT INTO note SELECT owner, 'late' FROM account WHERE MONTH(opened) = 2;
END//
CREATE PROCEDURE book(p_id INT, p_currency CHAR(3), p_reference VARCHAR(20), p_amount DECIMAL(8, 2))
  INSERT INTO entry (account_id, currency, debit, booked, reference) VALUES (p_id, p_currency, p_amount, NOW(), p_reference)//
CREATE PROCEDURE by_status(p_status VARCHAR(10))
  SELECT id FROM account WHERE status = p_status//
CREATE PROCEDURE large(p_id INT, p_amount DECIMAL(8, 2))
  SELECT id FROM entry WHERE account_id = p_id AND debit >= p_amount AND booked < '2025-01-01' ORDER BY id//
CREATE PROCEDURE staged()
BEGIN
  CREATE TEMPORARY TABLE frozen AS SELECT id FROM account WHERE status = 'frozen' AND held > 5000;
  CREATE TEMPORARY TABLE frozen_copy AS SELECT * FROM frozen;
  SELECT e.id FROM entry e JOIN frozen_copy f ON f.id = e.account_id;
END//
