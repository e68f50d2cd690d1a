DELIMITER $$

-- 转账手续费：千分之一点五，最低 1 元，最高 50 元，金卡客户减半
CREATE FUNCTION transfer_fee(p_amount DECIMAL(14, 2), p_tier VARCHAR(10))
RETURNS DECIMAL(14, 2)
DETERMINISTIC NO SQL
BEGIN
  DECLARE v_fee DECIMAL(14, 2);

  -- The assignment rounds to the cent.
  SET v_fee = p_amount * 0.0015;
  IF v_fee < 1 THEN
    SET v_fee = 1;
  ELSEIF v_fee > 50 THEN
    SET v_fee = 50;
  END IF;
  IF p_tier = 'gold' THEN
    SET v_fee = v_fee / 2;
  END IF;
  RETURN v_fee;
END$$

-- 记一笔流水，并更新余额
CREATE PROCEDURE post_entry(
  IN p_account_id BIGINT,
  IN p_booked_on DATE,
  IN p_entry_type VARCHAR(16),
  IN p_amount DECIMAL(14, 2),
  IN p_memo VARCHAR(80))
BEGIN
  INSERT INTO ledger_entry (account_id, booked_on, entry_type, amount, memo)
  VALUES (p_account_id, p_booked_on, p_entry_type, p_amount, p_memo);

  UPDATE account SET balance = balance + p_amount WHERE id = p_account_id;
END$$

-- 行内转账，手续费由转出方承担
CREATE PROCEDURE transfer(
  IN p_from_id BIGINT,
  IN p_to_id BIGINT,
  IN p_amount DECIMAL(14, 2),
  IN p_booked_on DATE,
  OUT p_fee DECIMAL(14, 2))
BEGIN
  DECLARE v_balance DECIMAL(14, 2);
  DECLARE v_tier VARCHAR(10);

  IF p_amount IS NULL OR p_amount <= 0 THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '转账金额必须大于零';
  END IF;

  -- 锁定转出账户
  SELECT a.balance, c.tier INTO v_balance, v_tier
  FROM account a
  JOIN customer c ON c.id = a.customer_id
  WHERE a.id = p_from_id AND a.status = 'active'
  FOR UPDATE;

  IF v_balance IS NULL THEN
    SIGNAL SQLSTATE '45001' SET MESSAGE_TEXT = '转出账户不可用';
  END IF;
  IF NOT EXISTS (SELECT 1 FROM account WHERE id = p_to_id AND status = 'active') THEN
    SIGNAL SQLSTATE '45001' SET MESSAGE_TEXT = '转入账户不可用';
  END IF;

  SET p_fee = transfer_fee(p_amount, v_tier);
  IF v_balance < p_amount + p_fee THEN
    SIGNAL SQLSTATE '45002' SET MESSAGE_TEXT = '余额不足';
  END IF;

  CALL post_entry(p_from_id, p_booked_on, 'transfer_out', -p_amount, CONCAT('转至账户 ', p_to_id));
  CALL post_entry(p_from_id, p_booked_on, 'fee', -p_fee, '转账手续费');
  CALL post_entry(p_to_id, p_booked_on, 'transfer_in', p_amount, CONCAT('来自账户 ', p_from_id));
END$$

-- 储蓄账户结息，一年按 360 天计
CREATE PROCEDURE pay_interest(IN p_up_to DATE, OUT p_accounts INT, OUT p_total DECIMAL(14, 2))
BEGIN
  DECLARE v_done BOOLEAN DEFAULT FALSE;
  DECLARE v_account_id BIGINT;
  DECLARE v_balance DECIMAL(14, 2);
  DECLARE v_rate DECIMAL(6, 4);
  DECLARE v_paid_to DATE;
  DECLARE v_interest DECIMAL(14, 2);
  DECLARE due_accounts CURSOR FOR
    SELECT id, balance, annual_rate, interest_paid_to
    FROM account
    WHERE product = 'savings' AND status = 'active' AND interest_paid_to < p_up_to
    ORDER BY id;
  DECLARE CONTINUE HANDLER FOR NOT FOUND SET v_done = TRUE;

  SET p_accounts = 0;
  SET p_total = 0;
  OPEN due_accounts;
  each_account: LOOP
    FETCH due_accounts INTO v_account_id, v_balance, v_rate, v_paid_to;
    IF v_done THEN
      LEAVE each_account;
    END IF;

    SET v_interest = ROUND(v_balance * v_rate * DATEDIFF(p_up_to, v_paid_to) / 360, 2);
    -- 不足一分的留到下次
    IF v_interest = 0 THEN
      ITERATE each_account;
    END IF;

    CALL post_entry(v_account_id, p_up_to, 'interest', v_interest, '结息');
    UPDATE account SET interest_paid_to = p_up_to WHERE id = v_account_id;
    SET p_accounts = p_accounts + 1;
    SET p_total = p_total + v_interest;
  END LOOP;
  CLOSE due_accounts;
END$$

-- Opens an account. A number that is taken is reported in p_result, not as an error.
CREATE PROCEDURE open_account(
  IN p_customer_id BIGINT,
  IN p_account_no VARCHAR(20),
  IN p_product VARCHAR(10),
  IN p_opened_on DATE,
  OUT p_account_id BIGINT,
  OUT p_result VARCHAR(20))
BEGIN
  DECLARE EXIT HANDLER FOR 1062 SET p_result = 'number taken';

  INSERT INTO account (customer_id, account_no, product, annual_rate, interest_paid_to)
  VALUES (p_customer_id, p_account_no, p_product, IF(p_product = 'savings', 0.0175, 0), p_opened_on);

  SET p_account_id = LAST_INSERT_ID();
  SET p_result = 'opened';
END$$

-- 销户：只有余额为零的正常账户可以销户
CREATE PROCEDURE close_account(IN p_account_id BIGINT)
BEGIN
  UPDATE account SET status = 'closed' WHERE id = p_account_id AND status = 'active' AND balance = 0;

  IF ROW_COUNT() = 0 THEN
    SIGNAL SQLSTATE '45003' SET MESSAGE_TEXT = '该账户不能销户';
  END IF;
END$$

-- 对账单：期间内的流水，及每笔之后的余额
CREATE PROCEDURE account_statement(IN p_account_id BIGINT, IN p_first_day DATE, IN p_last_day DATE)
READS SQL DATA
BEGIN
  DECLARE v_opening DECIMAL(14, 2);

  SELECT COALESCE(SUM(amount), 0) INTO v_opening
  FROM ledger_entry
  WHERE account_id = p_account_id AND booked_on < p_first_day;

  SELECT booked_on, entry_type, amount, memo,
         v_opening + SUM(amount) OVER (ORDER BY booked_on, id) AS balance_after
  FROM ledger_entry
  WHERE account_id = p_account_id AND booked_on BETWEEN p_first_day AND p_last_day
  ORDER BY booked_on, id;
END$$

CREATE TRIGGER log_status_change AFTER UPDATE ON account
FOR EACH ROW
BEGIN
  IF NEW.status <> OLD.status THEN
    INSERT INTO account_status_log (account_id, old_status, new_status) VALUES (NEW.id, OLD.status, NEW.status);
  END IF;
END$$

DELIMITER ;
