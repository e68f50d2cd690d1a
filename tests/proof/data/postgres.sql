CREATE SCHEMA books;
CREATE TYPE state AS ENUM ('open', 'frozen', 'closed');
CREATE TYPE pair AS (n int, label text);
CREATE DOMAIN fortune AS int CHECK (VALUE > 100000);
CREATE DOMAIN code AS text NOT NULL CHECK (VALUE ~ '^[A-Z]{2}-\d{3}$');
CREATE TABLE branch (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, code code, capital fortune NOT NULL, manager_id int NOT NULL);
CREATE UNIQUE INDEX ON branch (lower(code));
CREATE TABLE clerk (id serial PRIMARY KEY, branch_id int NOT NULL REFERENCES branch, boss_id int NOT NULL REFERENCES clerk);
ALTER TABLE branch ADD FOREIGN KEY (manager_id) REFERENCES clerk;
CREATE TABLE account (
  id serial PRIMARY KEY,
  currency char(3) NOT NULL CHECK (currency::text = ANY (ARRAY['CNY'::text, 'USD'::text])),
  owner varchar(20) NOT NULL,
  status state NOT NULL,
  balance numeric(10, 2) NOT NULL CHECK (balance >= 0),
  held numeric(10, 2) NOT NULL,
  available numeric GENERATED ALWAYS AS (balance - held) STORED,
  opened date NOT NULL,
  closed date CHECK (closed > opened),
  staff boolean NOT NULL,
  UNIQUE (id, currency)
);
CREATE TABLE entry (
  id bigserial PRIMARY KEY,
  account_id int NOT NULL,
  currency char(3) NOT NULL,
  debit numeric(8, 2),
  credit numeric(8, 2),
  booked timestamptz NOT NULL,
  reference varchar(6) NOT NULL UNIQUE,
  FOREIGN KEY (account_id, currency) REFERENCES account (id, currency),
  CHECK ((debit IS NULL) <> (credit IS NULL))
);
CREATE TABLE note (subject varchar(30), body text);
CREATE TABLE books.archive (account_id int NOT NULL REFERENCES account, made date NOT NULL) PARTITION BY RANGE (made);
CREATE TABLE books.archive_2003 PARTITION OF books.archive FOR VALUES FROM ('2003-01-01') TO ('2004-01-01');
CREATE TABLE books.archive_2007 PARTITION OF books.archive FOR VALUES FROM ('2007-01-01') TO ('2008-01-01');
CREATE TABLE oddity (
  id uuid NOT NULL, raw bytea NOT NULL, doc jsonb NOT NULL, tags text[] NOT NULL, pairs pair[] NOT NULL, span interval NOT NULL,
  cash money NOT NULL, host inet NOT NULL, weight real NOT NULL, clock time NOT NULL, free numeric NOT NULL, small smallint NOT NULL,
  "odd ""name" varchar(40) NOT NULL
);
CREATE VIEW rich AS SELECT id AS account_id, owner FROM account WHERE balance > 50000;

CREATE FUNCTION is_staff(p_id int) RETURNS boolean LANGUAGE sql AS $$ SELECT staff FROM account WHERE id = $1 $$;
CREATE TABLE perk (account_id int NOT NULL REFERENCES account CHECK (is_staff(account_id)));
CREATE TABLE card (account_id int NOT NULL REFERENCES account, credit_limit int NOT NULL, issued timestamp NOT NULL);
CREATE FUNCTION require_funds(p_id int, p_amount int) RETURNS void LANGUAGE plpgsql AS $$
DECLARE v account;
BEGIN
  SELECT * INTO v FROM account WHERE id = p_id AND status = 'open';
  IF NOT FOUND THEN RAISE EXCEPTION 'not open'; END IF;
  IF v.balance < p_amount THEN RAISE EXCEPTION 'too poor'; END IF;
END $$;
CREATE FUNCTION check_card() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'DELETE' THEN RAISE EXCEPTION 'never'; END IF;
  IF NEW.issued < now() - interval '3 days' OR NEW.credit_limit < 20000 THEN RAISE EXCEPTION 'bad card'; END IF;
  PERFORM require_funds(NEW.account_id, NEW.credit_limit);
  RETURN NEW;
END $$;
CREATE TRIGGER check_card BEFORE INSERT OR DELETE ON card FOR EACH ROW EXECUTE FUNCTION check_card();
CREATE TABLE deposit (opened date NOT NULL, days int NOT NULL, matures date NOT NULL);
CREATE FUNCTION set_maturity() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.matures := NEW.opened + NEW.days;
  RETURN NEW;
END $$;
CREATE TRIGGER set_maturity BEFORE INSERT ON deposit FOR EACH ROW EXECUTE FUNCTION set_maturity();

CREATE FUNCTION filters(p_id int, p_day date, p_text varchar, p_amount numeric) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY SELECT id::bigint FROM account WHERE staff AND NOT (balance < p_amount * 100) AND closed IS NOT NULL;
  RETURN QUERY SELECT id::bigint FROM account WHERE owner ILIKE '%' || p_text AND status = ANY (ARRAY['frozen'::state]);
  RETURN QUERY SELECT id::bigint FROM account WHERE available < -5000 AND opened + 400 < p_day;
  RETURN QUERY SELECT id FROM entry WHERE booked::date = p_day AND credit IS DISTINCT FROM NULL;
  RETURN QUERY SELECT id FROM entry WHERE booked >= current_date - interval '1 month';
  RETURN QUERY SELECT id FROM entry WHERE date_trunc('month', booked) = date '2020-02-01';
  RETURN QUERY SELECT e.id FROM entry e, account a WHERE a.id = e.account_id AND a.id = p_id AND e.debit > a.balance;
  RETURN QUERY SELECT a.id::bigint FROM account a WHERE NOT EXISTS (SELECT 1 FROM entry e WHERE e.account_id = a.id);
  RETURN QUERY SELECT a.id::bigint FROM account a WHERE (SELECT count(*) FROM entry e WHERE e.account_id = a.id) = 2;
  RETURN QUERY WITH big AS (SELECT * FROM entry WHERE debit > 9000) SELECT x.id FROM big x JOIN rich USING (account_id);
  RETURN QUERY SELECT account_id::bigint FROM books.archive WHERE extract(year FROM made) = 2007;
  RETURN QUERY SELECT account_id::bigint FROM books.archive_2003;
  RETURN QUERY SELECT days::bigint FROM deposit WHERE matures = p_day;
  UPDATE account a SET balance = balance - e.debit FROM entry e WHERE e.account_id = a.id AND e.debit > 20000;
  DELETE FROM note USING account WHERE subject = owner AND owner = p_text;
END $$;
CREATE PROCEDURE book(p_id int, p_currency char(3), p_reference varchar, p_amount numeric) LANGUAGE sql AS $$
  INSERT INTO entry (account_id, currency, debit, booked, reference) VALUES (p_id, p_currency, p_amount, now(), p_reference)
$$;
CREATE FUNCTION by_status(p_status text) RETURNS SETOF int LANGUAGE sql AS $$
  SELECT id FROM account WHERE status::text = p_status
$$;
CREATE FUNCTION large(p_id int, p_amount numeric) RETURNS SETOF bigint LANGUAGE sql AS $$
  SELECT id FROM entry WHERE account_id = p_id AND debit >= p_amount AND booked < '2025-01-01' ORDER BY id
$$;
