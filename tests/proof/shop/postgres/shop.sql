CREATE TABLE account (id serial PRIMARY KEY, owner varchar(20) NOT NULL UNIQUE, balance numeric(6,2) NOT NULL);
CREATE TABLE audit (id int GENERATED ALWAYS AS IDENTITY, owner varchar(20) REFERENCES account (owner));
INSERT INTO account (owner, balance) VALUES ('张三', 100), ('Bo', 5);
CREATE FUNCTION note_opening() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO audit (owner) VALUES (NEW.owner); RETURN NEW; END $$;
CREATE TRIGGER note_opening AFTER INSERT ON account FOR EACH ROW EXECUTE FUNCTION note_opening();
CREATE TYPE pair AS (label text, amount numeric);

CREATE FUNCTION fee(amount numeric) RETURNS numeric LANGUAGE sql RETURN round(amount * 0.015, 2);

CREATE PROCEDURE open_account(p_owner varchar, p_balance numeric, OUT p_id int) LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO account (owner, balance) VALUES (p_owner, p_balance) RETURNING id INTO p_id;
  IF p_balance < 0 THEN
    RAISE EXCEPTION '余额%', '不足' USING ERRCODE = '22003';
  END IF;
END $$;

CREATE FUNCTION list_accounts() RETURNS SETOF account LANGUAGE sql AS 'SELECT * FROM account ORDER BY id';
CREATE FUNCTION account_cursor() RETURNS refcursor LANGUAGE plpgsql AS $$
DECLARE rows refcursor; BEGIN OPEN rows FOR SELECT * FROM account ORDER BY id; RETURN rows; END $$;

CREATE FUNCTION echo(
  INOUT flag boolean, INOUT moment timestamptz, INOUT clock time, INOUT raw bytea, INOUT ratio float8, INOUT small real,
  INOUT key uuid, INOUT price money, INOUT doc jsonb, INOUT span interval, INOUT names text[], INOUT pairs pair[]
) LANGUAGE plpgsql AS 'BEGIN END';

CREATE FUNCTION label(a text, b text DEFAULT upper('b'), c int DEFAULT 3) RETURNS text LANGUAGE sql RETURN a || b || c;
CREATE FUNCTION label(n int) RETURNS pair LANGUAGE sql AS $$ SELECT 'n', n::numeric $$;

CREATE PROCEDURE archive() LANGUAGE plpgsql AS 'BEGIN CREATE TABLE old_account AS SELECT id FROM account; END';
CREATE PROCEDURE read_lost() LANGUAGE plpgsql AS 'BEGIN PERFORM * FROM lost; END';
CREATE PROCEDURE misspelt() LANGUAGE plpgsql AS 'BEGIN SELEC 1; END';
CREATE PROCEDURE spin() LANGUAGE plpgsql AS $$
BEGIN DELETE FROM account; COMMIT; LOOP PERFORM pg_sleep(0.1); END LOOP; END $$;
