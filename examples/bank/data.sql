INSERT INTO customer (id, full_name, tier) VALUES
  (1, '示例客户甲', 'standard'),
  (2, '示例客户乙', 'gold'),
  (3, 'Example Trading', 'standard');

INSERT INTO account (id, customer_id, account_no, product, status, balance, annual_rate, interest_paid_to) VALUES
  (1, 1, 'CUR-0001', 'current', 'active',  8000.00, 0,      '2025-03-01'),
  (2, 1, 'SAV-0002', 'savings', 'active', 25000.00, 0.0175, '2025-03-01'),
  (3, 2, 'CUR-0003', 'current', 'active', 90000.00, 0,      '2025-03-01'),
  (4, 2, 'SAV-0004', 'savings', 'active',     3.10, 0.0175, '2025-03-01'),
  (5, 3, 'SAV-0005', 'savings', 'active', 12345.67, 0.0210, '2025-03-15'),
  (6, 3, 'CUR-0006', 'current', 'frozen',   500.00, 0,      '2025-03-01'),
  (7, 3, 'CUR-0007', 'current', 'active',     0.00, 0,      '2025-03-01');

INSERT INTO ledger_entry (id, account_id, booked_on, entry_type, amount, memo) VALUES
  (1, 1, '2025-02-20', 'deposit',     6500.00, '开户存入'),
  (2, 1, '2025-03-05', 'deposit',     2000.00, '工资'),
  (3, 1, '2025-03-12', 'withdrawal',  -500.00, NULL),
  (4, 2, '2025-03-01', 'deposit',    25000.00, '开户存入'),
  (5, 3, '2025-03-01', 'deposit',    90000.00, '开户存入'),
  (6, 4, '2025-03-01', 'deposit',        3.10, '开户存入'),
  (7, 5, '2025-03-15', 'deposit',    12345.67, 'Opening deposit'),
  (8, 6, '2025-03-01', 'deposit',      500.00, 'Opening deposit');
