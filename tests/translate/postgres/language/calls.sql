-- callee
CREATE FUNCTION kind_of(int) RETURNS text LANGUAGE sql AS $$
    SELECT 'int'
$$;

-- callee
CREATE FUNCTION kind_of(bigint) RETURNS text LANGUAGE sql AS $$
    SELECT 'bigint'
$$;

-- callee
CREATE FUNCTION kind_of(numeric) RETURNS text LANGUAGE sql AS $$
    SELECT 'numeric'
$$;

-- callee
CREATE FUNCTION kind_of(text) RETURNS text LANGUAGE sql AS $$
    SELECT 'text'
$$;

-- callee
CREATE FUNCTION kind_of(date) RETURNS text LANGUAGE sql AS $$
    SELECT 'date'
$$;

-- callee
CREATE FUNCTION kind_of(timestamptz) RETURNS text LANGUAGE sql AS $$
    SELECT 'timestamptz'
$$;

-- callee
CREATE FUNCTION width_of(bigint) RETURNS text LANGUAGE sql AS $$
    SELECT 'bigint'
$$;

-- callee
CREATE FUNCTION width_of(float8) RETURNS text LANGUAGE sql AS $$
    SELECT 'float8'
$$;

-- case: "a","2025-01-01"
CREATE FUNCTION overloads(v varchar, ts timestamp) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN concat_ws(',', kind_of(1), kind_of(3000000000), kind_of(1.0), kind_of('1'), kind_of(v), kind_of(ts), kind_of(ts::date), kind_of(NULL),
        width_of(1), width_of(1.5), (SELECT kind_of(sum(id)) FROM customer), (SELECT kind_of(v) FROM total));
END
$$;

-- case: 1
-- case: 1,null
CREATE FUNCTION priced(amount numeric, rate numeric DEFAULT 0.1, label text DEFAULT 'fee' || '!', day date = '2025-01-01') RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN concat_ws(' ', label, amount * rate, day);
END
$$;

CREATE FUNCTION named_calls() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN priced(1) || priced(1, label => 'a') || priced(day := '2024-02-29', amount := 3) || public.priced(2, NULL)
        || (SELECT priced(balance, label => state::text) FROM account WHERE id = 1);
END
$$;

-- case: 1.25
-- case: -1.25,4
-- case: null,null
CREATE FUNCTION split(total numeric, OUT whole int, OUT rest numeric, INOUT calls int DEFAULT 0) LANGUAGE plpgsql AS $$
BEGIN
    whole := trunc(total); rest := total - whole; calls := calls + 1; IF total < 0 THEN RETURN; END IF; rest := rest * 100;
END
$$;

-- case: 2
CREATE FUNCTION only_out(n int, OUT twice bigint) LANGUAGE plpgsql AS $$
BEGIN
    twice := n * 2;
END
$$;

-- case: 2.75
-- case: null
CREATE FUNCTION out_callers(x numeric) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; a int; b numeric; c int; t text;
BEGIN
    r := split(x); t := r.whole || '/' || r.rest;
    SELECT * INTO a, b, c FROM split(x, 5); t := concat(t, a, b, c);
    SELECT rest, whole INTO b, a FROM split(x + 1); t := concat(t, a, b);
    SELECT s.whole + 1 INTO a FROM split(x) s; t := concat(t, a);
    SELECT (split(x)).* INTO r; t := concat(t, r.calls);
    SELECT split(x) INTO r; t := concat(t, r);
    SELECT only_out(a) INTO b; SELECT twice INTO c FROM only_out(a);
    SELECT * INTO r FROM only_out(3);
    SELECT p.q INTO a FROM split(x) AS p(q, w, e);
    RETURN concat(t, b, c, (split(x)).rest, only_out(1) + 1, r.twice, a);
END
$$;

-- case: 1
-- case: 3
CREATE FUNCTION entries_of(p bigint) RETURNS SETOF entry LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT * FROM entry WHERE account_id = p ORDER BY id; IF NOT found THEN RAISE 'none for %', p; END IF;
END
$$;

-- case: 2
-- case: null
CREATE FUNCTION squares(n int) RETURNS SETOF int STRICT LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..n LOOP RETURN NEXT i * i; END LOOP; RETURN NEXT NULL; RETURN NEXT 2.5;
END
$$;

-- case: 1
-- case: 3
CREATE FUNCTION running(p bigint) RETURNS TABLE (id bigint, amount numeric, so_far numeric(6,1), note text) LANGUAGE plpgsql AS $$
BEGIN
    so_far := 0;
    FOR id, amount IN SELECT e.id, e.amount FROM entries_of(p) e LOOP so_far := so_far + amount; RETURN NEXT; END LOOP;
    RETURN QUERY SELECT 0::bigint, NULL::numeric, so_far, 'end';
    RETURN QUERY VALUES (1::bigint, 2.5, 3.55, 'values');
    RETURN QUERY SELECT NULL::bigint, NULL::numeric, NULL::numeric, NULL::text FROM total;
END
$$;

CREATE FUNCTION one_column_table() RETURNS TABLE (n int) LANGUAGE plpgsql AS $$
BEGIN
    n := 1; RETURN NEXT; RETURN QUERY SELECT * FROM squares(2); RETURN QUERY SELECT squares(1);
END
$$;

-- case: 1
-- case: 3
CREATE FUNCTION set_callers(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; e entry; n int; t text := '';
BEGIN
    FOR r IN SELECT * FROM running(p) LOOP t := concat(t, r.so_far, ';'); END LOOP;
    FOR n IN SELECT * FROM squares(2) LOOP t := concat(t, n); END LOOP;
    FOR r IN SELECT * FROM squares(2) s LOOP t := concat(t, r.s); END LOOP;
    FOR r IN SELECT * FROM one_column_table() x LOOP t := concat(t, r.n); END LOOP;
    FOR n IN SELECT x.n FROM one_column_table() x WHERE x.n > 1 LOOP t := concat(t, n); END LOOP;
    SELECT * INTO e FROM entries_of(p);
    SELECT count(*) INTO n FROM entries_of(p) WHERE amount > 0;
    PERFORM squares(0); t := t || found;
    PERFORM * FROM squares(NULL); t := t || found;
    n := n + squares(-1);
    RETURN concat(t, e.amount, n);
EXCEPTION WHEN cardinality_violation THEN RETURN t;
END
$$;

-- case: 1
-- case: 3
CREATE FUNCTION cast_columns(n int) RETURNS TABLE (name text, total int) LANGUAGE plpgsql AS $$
BEGIN
    IF n = 3 THEN RETURN QUERY SELECT c.name::text, c.id FROM customer c ORDER BY 2; END IF;
END
$$;

-- case: 1
CREATE FUNCTION loose_record(n int) RETURNS record LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN SELECT id, name INTO r FROM customer WHERE id = n; RETURN r; END
$$;

-- callee
CREATE FUNCTION loose_records() RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN FOR r IN SELECT id, name FROM customer ORDER BY id LOOP RETURN NEXT r; END LOOP; END
$$;

CREATE FUNCTION loose_callers() RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; t text;
BEGIN
    r := loose_record(1); t := r.name;
    SELECT * INTO r FROM loose_record(2) AS x(k int, v varchar(20));
    t := t || r.v;
    FOR r IN SELECT * FROM loose_records() AS (k int, v varchar(20)) LOOP t := t || r.k; END LOOP;
    RETURN t;
END
$$;

-- case: 5
-- case: 21
CREATE FUNCTION factorial_of(n int) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN CASE WHEN n <= 1 THEN 1 ELSE n * factorial_of(n - 1) END;
END
$$;

-- case: 4
CREATE FUNCTION is_even(n int) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF n = 0 THEN RETURN true; END IF; RETURN is_odd(n - 1);
END
$$;

-- callee
CREATE FUNCTION is_odd(n int) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF n = 0 THEN RETURN false; END IF; RETURN is_even(n - 1);
END
$$;

-- case: 3
CREATE FUNCTION countdown(n int) RETURNS TABLE (step int, label text) LANGUAGE plpgsql AS $$
BEGIN
    IF n > 0 THEN RETURN QUERY SELECT n, 'n' || n; RETURN QUERY SELECT * FROM countdown(n - 1); END IF;
END
$$;

-- case: [1,"GBP"]
CREATE FUNCTION doubled(c cash) RETURNS cash LANGUAGE plpgsql AS $$
BEGIN
    IF c.amount > 10 THEN RETURN c; END IF; c.amount := c.amount * 2; RETURN doubled(c);
END
$$;

-- case: null
-- case: [1,null]
CREATE FUNCTION strict_row(c cash, OUT a int, OUT b int) STRICT LANGUAGE plpgsql AS $$
BEGIN
    a := 1; b := 2;
END
$$;

-- case: 1
-- case: 2
-- case: null
CREATE FUNCTION strict_reassigned(n int) RETURNS int STRICT LANGUAGE plpgsql AS $$
BEGIN
    n := nullif(n, 1); RETURN n + 1;
END
$$;

-- callee
CREATE FUNCTION write_note(t text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (message) VALUES (t);
END
$$;

-- callee
CREATE FUNCTION next_ticket() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN nextval('ticket');
END
$$;

CREATE FUNCTION effect_order() RETURNS text LANGUAGE plpgsql AS $$
DECLARE a bigint; v text;
BEGIN
    PERFORM write_note('a'), write_note('b');
    PERFORM write_note(name) FROM customer ORDER BY id;
    SELECT write_note('c') INTO v;
    SELECT next_ticket() INTO a FROM customer;
    INSERT INTO total VALUES (next_ticket(), next_ticket());
    UPDATE total SET times = next_ticket() WHERE account_id = 1;
    RETURN concat(a, v, currval('ticket'), nextval('ticket'::regclass), setval('ticket', 900), nextval(pg_get_serial_sequence('audit', 'id')));
END
$$;

CREATE PROCEDURE move_money(a bigint, INOUT amount numeric, OUT left_over numeric, note text DEFAULT 'none') LANGUAGE plpgsql AS $$
BEGIN
    UPDATE account SET balance = balance - amount WHERE id = a RETURNING balance INTO left_over; amount := amount / 3;
END
$$;

CREATE FUNCTION procedure_caller() RETURNS text LANGUAGE plpgsql AS $$
DECLARE x numeric(5,1) := 10; y numeric(6);
BEGIN CALL move_money(1, x, y); CALL move_money(a => 2, amount => x, left_over => y, note => 'n'); RETURN x || '/' || y; END
$$;

-- case: 1
-- case: 9
CREATE FUNCTION sql_first_row(p bigint) RETURNS numeric LANGUAGE sql AS $$
    SELECT amount FROM entry WHERE account_id = p ORDER BY id DESC
$$;

-- case: 1
CREATE FUNCTION sql_column_wins(id bigint) RETURNS bigint LANGUAGE sql AS $$
    SELECT count(*) FROM entry WHERE id = id AND account_id = sql_column_wins.id AND $1 > 0
$$;

-- case: 1,1.005
-- case: 9,1
CREATE FUNCTION sql_writes(p bigint, n numeric) RETURNS entry LANGUAGE sql AS $$
    UPDATE account SET balance = balance + n WHERE id = p; SELECT write_note('x'); INSERT INTO entry (account_id, amount) VALUES (p, n) RETURNING *;
$$;

CREATE FUNCTION sql_many_returned() RETURNS int LANGUAGE sql AS $$
    UPDATE account SET tier = 5 RETURNING 7
$$;

-- case: 1
CREATE FUNCTION sql_void(p bigint) RETURNS void LANGUAGE sql AS $$
    DELETE FROM entry WHERE id = p
$$;

-- case: 1
-- case: 9
CREATE FUNCTION sql_outs(p int, OUT name text, OUT n int) LANGUAGE sql AS $$
    SELECT name, 2.5 FROM customer WHERE id = p
$$;

-- case: 0
CREATE FUNCTION sql_table(p numeric) RETURNS TABLE (id int, amount numeric) LANGUAGE sql AS $$
    SELECT id, amount FROM entry WHERE amount > p ORDER BY id
$$;

CREATE FUNCTION sql_set() RETURNS SETOF text LANGUAGE sql AS $$
    SELECT name FROM customer ORDER BY id
$$;

-- case: 1
-- case: 2
-- case: 9
CREATE FUNCTION sql_row_value(p bigint) RETURNS cash LANGUAGE sql AS $$
    SELECT cap FROM account WHERE id = p
$$;

-- case: 1.005
CREATE FUNCTION sql_row_built(n numeric) RETURNS cash LANGUAGE sql AS $$
    SELECT ROW(n, 'EUR')::cash
$$;

-- case: 1.005
CREATE FUNCTION sql_row_columns(n numeric) RETURNS cash LANGUAGE sql AS $$
    SELECT n, 'EUR'
$$;

CREATE FUNCTION sql_whole_rows() RETURNS SETOF total LANGUAGE sql AS $$
    SELECT t FROM total t
$$;

-- case: [1,"x"]
CREATE FUNCTION sql_field(c cash) RETURNS numeric LANGUAGE sql AS $$
    SELECT c.amount + ($1).amount + $1.amount
$$;

CREATE FUNCTION sql_values() RETURNS int LANGUAGE sql AS $$
    VALUES (4), (5)
$$;

-- case: 3
CREATE FUNCTION sql_with(n int) RETURNS bigint[] LANGUAGE sql AS $$
    WITH RECURSIVE s(i) AS (SELECT 1::bigint UNION ALL SELECT i + 1 FROM s WHERE i < n) SELECT array_agg(i) FROM s
$$;

-- case: 1
-- case: 0
CREATE FUNCTION sql_case(n int) RETURNS text LANGUAGE sql AS $$
    SELECT CASE WHEN n > 0 THEN 'plus' END
$$;

-- case: 7,2
-- case: 1,0
CREATE FUNCTION sql_return(a int, b int) RETURNS numeric LANGUAGE sql IMMUTABLE RETURN a / b + 0.5;

-- case: 1
CREATE FUNCTION sql_atomic(p bigint) RETURNS bigint LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO audit (message) VALUES (CASE WHEN p > 0 THEN 'plus' END);
    SELECT count(*) FROM audit;
END;

-- case: 1,2
CREATE PROCEDURE sql_procedure(p bigint, INOUT n numeric) LANGUAGE sql AS $$
    UPDATE account SET balance = balance + n WHERE id = p RETURNING balance
$$;

-- case: "a"
CREATE FUNCTION quoted_body(t text) RETURNS text AS 'BEGIN RETURN t || ''it''''s''; END' LANGUAGE 'plpgsql';

-- callee
CREATE FUNCTION digest(t text, n int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN left(t, n);
END
$$;

-- callee
CREATE FUNCTION crypt(t text, salt text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN salt || t;
END
$$;

-- callee
CREATE FUNCTION gen_salt(n bigint) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN 's' || n;
END
$$;

CREATE FUNCTION extension_namesakes() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN digest('abc', 2) || crypt('a', gen_salt(1));
END
$$;

CREATE SCHEMA fees;

CREATE TABLE fees.tariff (id serial PRIMARY KEY, price numeric(6,2));

CREATE TYPE fees.band AS ENUM ('low', 'high');

CREATE SEQUENCE fees.receipt START 70;

-- callee
CREATE FUNCTION fees.vat(n numeric) RETURNS numeric LANGUAGE sql AS 'SELECT n * 1.2';

-- case: 10
CREATE FUNCTION fees.charge(n numeric) RETURNS text LANGUAGE plpgsql SET search_path = fees, public AS $$
DECLARE t tariff; b band := 'low'; v text;
BEGIN
    INSERT INTO tariff (id, price) VALUES (nextval('receipt'), n) RETURNING * INTO t;
    UPDATE tariff SET price = vat(price) WHERE tariff.id = t.id;
    SELECT concat(price, b < 'high'::band, CAST('low' AS band)) INTO v FROM tariff;
    EXECUTE 'UPDATE tariff SET price = price + $1' USING n;
    EXECUTE format('UPDATE %I SET price = price + 1', 'tariff');
    TRUNCATE tariff;
    RETURN concat(v, vat(t.price), nextval('receipt'), currval('tariff_id_seq'::text || '') IS NULL);
EXCEPTION WHEN object_not_in_prerequisite_state THEN RETURN v || nextval('receipt');
END $$;
