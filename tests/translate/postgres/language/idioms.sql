-- case: 1
-- case: 2
-- case: 9
CREATE FUNCTION rowtype_partial(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE e entry%ROWTYPE; a bigint; b numeric := 5; c text := 'kept';
BEGIN
    SELECT id, account_id INTO e FROM entry WHERE id = p;
    SELECT id, amount / 3 INTO a, b, c FROM entry WHERE id = p;
    SELECT amount / 3, upper(note) INTO e.amount, e.note FROM entry WHERE id = p;
    SELECT b, a INTO a, b;
    RETURN concat_ws('|', e.id, e.amount, e.note, e.booked, a, b, c, e IS NULL, e IS NOT NULL, NOT e IS NULL);
END
$$;

-- case: 1
-- case: 2
-- case: 3
-- case: 4
-- case: null
CREATE FUNCTION subquery_tests(n int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text := '';
BEGIN
    IF NOT EXISTS (SELECT 1 FROM account WHERE id = n) THEN t := 'none '; END IF;
    IF n NOT IN (SELECT tier FROM account) THEN t := t || 'unlisted '; END IF;
    IF n >= ALL (SELECT id FROM account) OR (n, 1) IN (SELECT id, customer_id FROM account) THEN t := t || 'top '; END IF;
    WHILE (SELECT count(*) FROM audit) < n LOOP INSERT INTO audit DEFAULT VALUES; END LOOP;
    RETURN t || coalesce((SELECT amount FROM entry WHERE account_id = n), -1) || CASE WHEN EXISTS (TABLE audit) THEN 'y' ELSE 'n' END;
END
$$;

-- case: "B","x  "
-- case: "x","x"
-- case: null,"a"
CREATE FUNCTION text_order(a text, b char(3)) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN concat_ws('|', a < b, a NOT BETWEEN 'a' AND b, greatest(a, b), b = 'x', a = b, b || a, b LIKE 'x', a NOT LIKE '_', a NOT ILIKE 'X%', nullif(b, 'x'));
END
$$;

-- case: 1
-- case: 2
CREATE FUNCTION row_tests(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a total; b total; r record;
BEGIN
    SELECT * INTO a FROM total WHERE account_id = p;
    b := a;
    UPDATE total SET amount = amount + p - 1 WHERE account_id = p RETURNING * INTO b;
    SELECT * INTO r FROM total;
    RETURN concat_ws('|', a IS DISTINCT FROM b, a IS NOT DISTINCT FROM b, (a.amount, a.times) IS DISTINCT FROM (b.amount, NULL::int), a <> b,
        ROW(r.amount, r.times) = ROW(5, 1), (r.amount, 2) IN ((5, 2), (6, 1)), (a.amount, a.times) IS NULL);
END
$$;

CREATE FUNCTION loop_sees_snapshot() RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; t text := '';
BEGIN
    FOR r IN SELECT id, balance FROM account ORDER BY id LOOP
        UPDATE account SET balance = balance + 1;
        t := t || r.balance || ' ';
    END LOOP;
    RETURN t || r.id;
END
$$;

-- case: 1
-- case: 7
CREATE FUNCTION cursor_binds_at_open(low int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE c NO SCROLL CURSOR FOR SELECT id, balance * low AS scaled FROM account WHERE id >= low ORDER BY id; a account; r record; t text := '';
BEGIN
    low := low + 1;
    OPEN c;
    low := 0;
    FETCH c INTO r;
    WHILE found LOOP t := t || r.id || ':' || r.scaled || ' '; FETCH c INTO r; END LOOP;
    BEGIN OPEN c; EXCEPTION WHEN duplicate_cursor THEN t := t || SQLSTATE; END;
    CLOSE c;
    OPEN c; FETCH c INTO r; CLOSE c;
    RETURN concat(t, r.id);
END
$$;

CREATE PROCEDURE cursor_across_commit() LANGUAGE plpgsql AS $$
DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id; v bigint;
BEGIN
    OPEN c;
    LOOP
        FETCH c INTO v; EXIT WHEN NOT found;
        INSERT INTO audit (message) VALUES (v);
        COMMIT;
    END LOOP;
    CLOSE c;
END
$$;

CREATE FUNCTION cursor_closed_by_rollback() RETURNS text LANGUAGE plpgsql AS $$
DECLARE c CURSOR FOR SELECT id FROM account ORDER BY id; v bigint; t text := '';
BEGIN
    FOR i IN 0..1 LOOP
        BEGIN OPEN c; FETCH c INTO v; t := t || v / i; CLOSE c; EXCEPTION WHEN division_by_zero THEN t := t || 'zero'; END;
    END LOOP;
    RETURN t;
END
$$;

-- case: 0
-- case: 1
CREATE FUNCTION record_types_by_branch(p int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
    SELECT 0 AS id, 'none' AS name INTO r;
    IF p > 0 THEN SELECT id, name INTO r FROM customer WHERE id = p; END IF;
    RETURN r.id + 1 || r.name;
END
$$;

-- case: 2
CREATE FUNCTION rows_before_failure(n int) RETURNS TABLE (i int, q numeric) LANGUAGE plpgsql AS $$
BEGIN
    FOR k IN REVERSE n..0 LOOP
        BEGIN i := k; RETURN NEXT; q := 1.0 / k; RETURN NEXT; EXCEPTION WHEN OTHERS THEN q := -1; RETURN NEXT; END;
    END LOOP;
    RETURN QUERY SELECT i, q;
    GET DIAGNOSTICS i = ROW_COUNT;
    RETURN NEXT;
END
$$;

-- case: 1.005
CREATE FUNCTION set_of_rowtype(p numeric) RETURNS SETOF total LANGUAGE plpgsql AS $$
DECLARE t total; r record;
BEGIN
    t.account_id := 7; t.amount := p; RETURN NEXT t;
    FOR r IN SELECT * FROM total LOOP RETURN NEXT r; END LOOP;
    RETURN NEXT (8::bigint, p::numeric(12,2), 2);
    RETURN QUERY UPDATE total SET amount = p RETURNING *;
    RETURN QUERY WITH n AS (INSERT INTO total VALUES (9, p) RETURNING *) SELECT * FROM n;
END
$$;

-- case: 2
CREATE FUNCTION set_with_outs(n int, OUT a int, OUT b text) RETURNS SETOF record LANGUAGE plpgsql AS $$
BEGIN
    FOR k IN 1..n LOOP a := k; b := b || 'x'; b := coalesce(b, ''); RETURN NEXT; END LOOP;
END
$$;

-- case: 1.005,"a",[1,2,3]
-- case: 1,"a",null
CREATE FUNCTION parameter_types(p account.balance%TYPE, q customer.name%TYPE, r total) RETURNS account.balance%TYPE LANGUAGE plpgsql AS $$
DECLARE v p%TYPE := p / 3; w total.amount%TYPE := p / 3;
BEGIN q := repeat('x', 30); RETURN v + w + length(q) + coalesce(r.amount, 0); END
$$;

-- case: 0
-- case: 1
-- case: 2
-- case: null
CREATE FUNCTION conditional_outs(n int, OUT a int, OUT b numeric, OUT c text) LANGUAGE plpgsql AS $$
BEGIN
    a := n;
    b := 10 / n;
    INSERT INTO total (account_id) VALUES (n) RETURNING times + 0.5, 'ok' INTO STRICT b, c;
EXCEPTION
    WHEN division_by_zero THEN c := SQLERRM;
    WHEN unique_violation THEN RAISE EXCEPTION 'again: % (%)', SQLERRM, SQLSTATE USING ERRCODE = SQLSTATE;
END
$$;

-- case: 1
-- case: 3
CREATE FUNCTION deferred_and_foreign(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE d text; c text; s text; t text;
BEGIN
    DELETE FROM account WHERE id = p;
    RETURN 'gone';
EXCEPTION WHEN foreign_key_violation THEN
    GET STACKED DIAGNOSTICS d = PG_EXCEPTION_DETAIL, c = CONSTRAINT_NAME, s = SCHEMA_NAME, t = TABLE_NAME;
    RETURN concat_ws('|', d, c, s, t);
END
$$;

-- case: "ab     "
-- case: "abcde"
CREATE FUNCTION too_long_for_column(s text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE customer SET name = s, country = s WHERE id = 1;
END
$$;

-- case: 1.5,2.5,"2025-01-31 23:00",null
-- case: 1,1,null,true
CREATE FUNCTION implicit_assignments(n numeric, f float8, t timestamp, b boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE i int := f; j smallint := n; d date := t; s varchar(5) := b; x boolean := 1; y text := t; z numeric := f / 3; k int := b; m real := n; w interval := '90 minutes';
BEGIN
    INSERT INTO entry (account_id, amount, booked, note) VALUES (n, f, d, t);
    RETURN concat_ws('|', i, j, d, s, x, y, z, m, w, w * n, d - t, t - w, d + w);
END
$$;

-- case: "sum","desc",2,[1]
-- case: "max","asc",null,null
-- case: "max","asc",1,[9]
CREATE FUNCTION dynamic_variants(op text, dir text, lim int, ids int[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE q text; r record; t text := ''; n numeric; e entry;
BEGIN
    EXECUTE format('SELECT %s(amount) FROM entry', CASE op WHEN 'sum' THEN 'sum' ELSE 'max' END) INTO n;
    q := 'SELECT e.* FROM entry e WHERE ($1 IS NULL OR id = ANY($1)) ORDER BY id ' || upper(dir);
    FOR r IN EXECUTE q || ' LIMIT $2' USING ids, lim LOOP t := t || round(r.amount / 3, 1) || coalesce(r.note, '-') || to_char(r.booked, 'MM'); END LOOP;
    EXECUTE q INTO STRICT e USING ids;
    RETURN t || n || e.id;
END
$$;

-- case: "entry",2
-- case: "account",9
CREATE FUNCTION dynamic_record(tbl text, p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; v text;
BEGIN
    EXECUTE format('SELECT count(*) AS n, sum(id) AS s, max(id)::text AS top FROM %I.%I WHERE id >= %L', 'public', tbl, p) INTO r;
    IF r IS NULL OR r.n = 0 THEN RETURN 'empty'; END IF;
    EXECUTE format('SELECT ($1).%I::text', 'amount') INTO v USING (SELECT t FROM total t);
    RETURN r.s / r.n || r.top || v;
END
$$;

-- case: "note"
-- case: "account_id"
CREATE FUNCTION dynamic_table_rows(col text) RETURNS TABLE (label text, total numeric, n bigint) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE format('SELECT %1$I::text, sum(amount), count(*) FROM entry GROUP BY %1$I ORDER BY 1', col);
END
$$;

-- case: 1250.500
-- case: 0.0000001
CREATE FUNCTION scale_in_text(n numeric) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; v numeric(12,2); w numeric;
BEGIN
    SELECT coalesce(sum(amount), 0) AS s, coalesce(max(amount), 0) AS m INTO r FROM entry WHERE amount > n;
    SELECT coalesce(rate, 0) INTO v FROM account WHERE id = 2;
    SELECT n * 1, 1e3 INTO w FROM total;
    INSERT INTO audit (message) VALUES (n), (round(n, -2)), (w);
    w := round(n, -2); INSERT INTO audit (message) SELECT w::text || w / 7;
    RETURN concat_ws('|', r.s, r.m, v, w);
END
$$;

-- case: 2,"YYYY"
-- case: null,null
CREATE FUNCTION literal_parameters(n int, s text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text; d date := '2025-01-31'; none int;
BEGIN
    SELECT concat_ws('|', n || ' days', d + (n || ' days')::interval, d + n * interval '1 day', make_date(2025, n, 1), to_char(d, s), coalesce(none, n), none IS NULL,
        round(balance, n), CASE WHEN none IS NULL THEN s END, format('%s %L', none, s), age(d, opened::date), repeat(s, n), to_jsonb(s), d - n, n IN (id, none))
    INTO t FROM account WHERE id = 1;
    RETURN t;
END
$$;

-- case: 1
CREATE FUNCTION order_by_names(amount int) RETURNS TABLE (id bigint, total numeric) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT e.account_id AS id, sum(e.amount) AS total FROM entry e GROUP BY e.account_id ORDER BY total DESC, id;
    RETURN QUERY SELECT e.id, e.amount FROM entry e UNION ALL SELECT 0, 0 ORDER BY amount, id;
    RETURN QUERY SELECT a.id, a.balance FROM account a JOIN account b USING (id) ORDER BY 1;
END
$$;

CREATE FUNCTION duplicate_labels() RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; a bigint; b bigint; t text := '';
BEGIN
    FOR r IN SELECT * FROM entry e JOIN account a ON a.id = e.account_id ORDER BY e.id LOOP t := t || r.id || r.balance; END LOOP;
    SELECT e.id, c.id INTO a, b FROM entry e, customer c ORDER BY e.id DESC, c.id;
    SELECT count(*), count(note) INTO a, b FROM entry;
    SELECT coalesce(note, '-'), amount::int, CASE WHEN id > 1 THEN 1 END, extract(day FROM booked) INTO r FROM entry WHERE id = 2;
    RETURN concat(t, a, b, r.coalesce, r.amount, r.extract);
END
$$;

-- case: 1
-- case: 2
-- case: 0
CREATE FUNCTION first_row_forms(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a bigint; b bigint; c bigint; d bigint; e bigint;
BEGIN
    SELECT id INTO a FROM entry WHERE account_id = p ORDER BY id DESC FOR UPDATE;
    SELECT id INTO b FROM entry ORDER BY id OFFSET p;
    SELECT id INTO c FROM entry ORDER BY id LIMIT p;
    SELECT id INTO d FROM entry UNION SELECT 9 ORDER BY 1 DESC; -- the largest
    SELECT count(*) INTO e FROM entry GROUP BY account_id HAVING count(*) > p ORDER BY 1;
    RETURN concat_ws('|', a, b, c, d, e, found);
END
$$;

-- case: 1
-- case: 2
CREATE FUNCTION skipped_upsert(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE v int := 5; n int; t total;
BEGIN
    INSERT INTO total (account_id) VALUES (p) ON CONFLICT DO NOTHING RETURNING times INTO v;
    GET DIAGNOSTICS n = ROW_COUNT;
    INSERT INTO total (account_id) VALUES (p), (p + 10) ON CONFLICT (account_id) WHERE p > 0 DO UPDATE SET amount = coalesce(total.amount, 0) + p;
    UPDATE total SET amount = NULL WHERE account_id = p RETURNING amount INTO v;
    RETURN concat_ws('|', v, n, found);
END
$$;

CREATE FUNCTION handler_changes_found() RETURNS text LANGUAGE plpgsql AS $$
DECLARE n int; t text;
BEGIN
    BEGIN UPDATE total SET times = 2; PERFORM 1 / 0; EXCEPTION WHEN OTHERS THEN GET DIAGNOSTICS n = ROW_COUNT; t := found::text || n; END;
    FOR i IN 1..2 LOOP BEGIN PERFORM 1 WHERE i = 2; RAISE 'x'; EXCEPTION WHEN raise_exception THEN t := t || found; END; END LOOP;
    PERFORM 1 FROM total WHERE false;
    FOR i IN 1..1 LOOP t := t || found; END LOOP;
    RETURN t || found;
END
$$;

-- case: 5
CREATE FUNCTION shadowed_parameter(n int, OUT result text) LANGUAGE plpgsql AS $$
DECLARE n numeric := n / 2.0; class text := 'c'; new int := 1; "my var" int := 2; 金额 numeric(4,1) := n;
BEGIN result := concat_ws('|', n, shadowed_parameter.n, class, new, "my var", 金额, (SELECT 金额 + "my var" FROM total)); END
$$;

-- case: 1
-- case: 3
CREATE FUNCTION commented_out(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    /* outer /* nested */ */
    IF n = 1 THEN NULL; ELSIF n = 2 THEN ELSE n := - -n; END IF;
    SELECT /* why */ count(*) -- rows ${x} #{y} ?
      INTO n FROM entry WHERE note <> '--?${a}' AND amount<-n;
    LOOP EXIT; END LOOP;
    RETURN n;
END
$$;

CREATE FUNCTION foreach_changes_array() RETURNS text LANGUAGE plpgsql AS $$
DECLARE a int[] := '{1,2,NULL}'; b int[]; x smallint; t text := '';
BEGIN
    b := a;
    FOREACH x IN ARRAY a LOOP a := a || x::int; a[1] := 9; t := concat(t, x, ','); END LOOP;
    FOR i IN array_lower(b, 1)..array_upper(b, 1) LOOP b := b || i; END LOOP;
    RETURN concat(t, a, b, x, found);
END
$$;
