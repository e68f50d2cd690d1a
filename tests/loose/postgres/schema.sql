CREATE TYPE order_status AS ENUM ('NEW', 'PAID');
CREATE TABLE member (
  id bigserial PRIMARY KEY,
  "userName" varchar(64) NOT NULL UNIQUE,
  api_token text,
  email text,
  age smallint,
  active boolean NOT NULL DEFAULT true,
  balance numeric(12, 2) NOT NULL DEFAULT 0,
  public_id uuid,
  tags text[],
  profile jsonb,
  seen_at timestamptz,
  isDelete smallint NOT NULL DEFAULT 0
);
COMMENT ON COLUMN member."userName" IS '用户名';
CREATE TABLE orders (
  id serial PRIMARY KEY,
  member_id bigint NOT NULL REFERENCES member,
  title text NOT NULL,
  amount numeric(10, 2) NOT NULL,
  status order_status NOT NULL,
  placed_on date NOT NULL
);
CREATE TABLE 库存 (编号 char(2) PRIMARY KEY, 数量 int NOT NULL);
INSERT INTO member ("userName", api_token, email, age, active, balance, public_id, tags, profile, seen_at) VALUES
  ('张三', 't1', 'zhang@example.com', 30, true, 100.50, '00000000-0000-0000-0000-000000000001', '{a,b}',
   '{"city": "北京"}', '2025-01-05 10:00:00+08'),
  ('李四', NULL, NULL, NULL, true, 20, NULL, NULL, NULL, NULL),
  ('Zoe', 't3', 'zoe@example.com', 17, false, 0, NULL, '{b}', '{}', '2025-03-05 10:00:00+00');
INSERT INTO orders (member_id, title, amount, status, placed_on) VALUES
  (1, '书', 30.25, 'PAID', '2025-01-10'), (1, '笔', 5, 'NEW', '2025-02-10'), (2, '书架', 99.99, 'PAID', '2025-02-11');
INSERT INTO 库存 VALUES ('A1', 5), ('B2', 0);
