-- A small retail bank. Every name and amount in this example is made up.

CREATE TABLE customer (
  id        BIGINT NOT NULL AUTO_INCREMENT,
  full_name VARCHAR(60) NOT NULL COMMENT '客户姓名',
  tier      ENUM('standard', 'gold') NOT NULL DEFAULT 'standard' COMMENT '客户等级',
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COMMENT = '客户';

CREATE TABLE account (
  id               BIGINT NOT NULL AUTO_INCREMENT,
  customer_id      BIGINT NOT NULL,
  account_no       VARCHAR(20) NOT NULL COMMENT '账号',
  product          ENUM('current', 'savings') NOT NULL COMMENT '产品',
  status           ENUM('active', 'frozen', 'closed') NOT NULL DEFAULT 'active' COMMENT '状态',
  balance          DECIMAL(14, 2) NOT NULL DEFAULT 0 COMMENT '余额',
  annual_rate      DECIMAL(6, 4) NOT NULL DEFAULT 0 COMMENT '年利率',
  interest_paid_to DATE NOT NULL COMMENT '已结息至',
  PRIMARY KEY (id),
  UNIQUE KEY uk_account_no (account_no),
  CONSTRAINT fk_account_customer FOREIGN KEY (customer_id) REFERENCES customer (id),
  CONSTRAINT ck_account_balance CHECK (balance >= 0)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COMMENT = '账户';

CREATE TABLE ledger_entry (
  id         BIGINT NOT NULL AUTO_INCREMENT,
  account_id BIGINT NOT NULL,
  booked_on  DATE NOT NULL COMMENT '记账日',
  entry_type VARCHAR(16) NOT NULL COMMENT '交易类型',
  amount     DECIMAL(14, 2) NOT NULL COMMENT '金额，支出为负',
  memo       VARCHAR(80) NULL COMMENT '摘要',
  PRIMARY KEY (id),
  KEY ix_ledger_account_day (account_id, booked_on),
  CONSTRAINT fk_ledger_account FOREIGN KEY (account_id) REFERENCES account (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COMMENT = '账户流水';

CREATE TABLE account_status_log (
  id         BIGINT NOT NULL AUTO_INCREMENT,
  account_id BIGINT NOT NULL,
  old_status VARCHAR(10) NOT NULL,
  new_status VARCHAR(10) NOT NULL,
  PRIMARY KEY (id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COMMENT = '账户状态变更记录';
