CREATE SCHEMA audit;
CREATE SEQUENCE entry_seq START 7001;
CREATE TYPE place AS (city text, since date, rate numeric);
CREATE TABLE account (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  owner text NOT NULL,
  balance numeric(12, 2) NOT NULL DEFAULT 0,
  opened date NOT NULL DEFAULT current_date
);
CREATE TABLE audit.entry (
  id bigint PRIMARY KEY DEFAULT nextval('entry_seq'),
  account_id bigint NOT NULL CONSTRAINT fk_entry_account REFERENCES account,
  amount numeric(12, 2),
  ticket uuid DEFAULT gen_random_uuid()
);
CREATE TABLE sample (
  flag boolean, single real, twice float8, cash money, data bytea, doc jsonb, seen timestamp, stamp timestamptz,
  clock time, span interval, grid numeric[][], words text[], stamps timestamptz[], home place, homes place[]
);
INSERT INTO account (owner) VALUES ('A real customer');

CREATE FUNCTION fee(p_amount numeric, p_rate numeric DEFAULT 0.015) RETURNS numeric LANGUAGE plpgsql AS $$
BEGIN
  RETURN round(p_amount * p_rate, 2);
END $$;

CREATE PROCEDURE open_account(p_owner text, OUT p_id bigint) LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO account (owner) VALUES (p_owner) RETURNING id INTO p_id;
  COMMIT;
END $$;

CREATE PROCEDURE deposit(p_id bigint, p_amount numeric) LANGUAGE plpgsql AS $$
BEGIN
  IF p_amount <= 0 THEN
    RAISE EXCEPTION '金额必须大于零';
  END IF;
  INSERT INTO audit.entry (account_id, amount) VALUES (p_id, p_amount);
END $$;

CREATE PROCEDURE add_bonus(p_id bigint) LANGUAGE plpgsql AS $$
BEGIN
  UPDATE account SET balance = balance + 25 WHERE id = p_id;
END $$;

CREATE FUNCTION owners() RETURNS TABLE (id bigint, owner text) LANGUAGE sql AS $$
  SELECT id, owner FROM account;
$$;

CREATE PROCEDURE forget_samples() LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM sample;
END $$;

CREATE FUNCTION moved(p_home place, p_cities text[]) RETURNS place LANGUAGE plpgsql AS $$
BEGIN
  p_home.city := p_cities[1];
  RETURN p_home;
END $$;

CREATE FUNCTION days_since(p_day date) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  IF p_day IS NULL THEN
    RAISE EXCEPTION 'No day is given: %', p_day;
  END IF;
  RETURN current_date - p_day;
END $$;
