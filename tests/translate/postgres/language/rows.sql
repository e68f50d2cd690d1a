-- case: 1
-- case: 9
CREATE FUNCTION record_reshaped(p int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; t text;
BEGIN
    SELECT id, name INTO r FROM customer WHERE id = p; t := r.name;
    FOR r IN SELECT amount, note FROM entry ORDER BY id LOOP t := concat(t, r.amount); END LOOP;
    SELECT count(*), max(balance), 1 + 1 AS two INTO r FROM account;
    RETURN concat(t, r.count, r.max, r.two, r);
END
$$;

-- case: 1
-- case: 2
-- case: 9
CREATE FUNCTION record_by_branch(p int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
    IF p = 1 THEN SELECT id, balance AS amount INTO r FROM account WHERE id = 1;
    ELSE SELECT id, amount * 2 AS amount, note INTO r FROM entry WHERE id = p; END IF;
    RETURN r.id || ':' || r.amount;
END
$$;

-- case: 0
-- case: 1
CREATE FUNCTION record_by_handler(p int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
    BEGIN
        SELECT id, balance / p AS amount INTO r FROM account WHERE id = 1;
    EXCEPTION WHEN division_by_zero THEN SELECT id, amount, note INTO r FROM entry WHERE id = 2;
    WHEN OTHERS THEN SELECT id, amount, note, 1 AS other INTO r FROM entry WHERE id = 1;
    END;
    RETURN r.id || ':' || r.amount;
END
$$;

CREATE FUNCTION record_previous() RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; prev record; t text := ''; seen boolean := false;
BEGIN
    FOR r IN SELECT id, amount FROM entry ORDER BY id LOOP
        IF seen THEN t := t || (r.amount - prev.amount) || ' '; END IF;
        prev := r; seen := true;
    END LOOP;
    RETURN t;
END
$$;

-- case: 1
-- case: 2
CREATE FUNCTION record_unassigned(p int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
    IF p = 1 THEN SELECT id INTO r FROM account WHERE id = 1; END IF;
    IF r IS NULL THEN RETURN 'none'; END IF;
    RETURN r.id;
END
$$;

-- case: 1
-- case: 2
-- case: 9
CREATE FUNCTION record_fields(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a account%ROWTYPE; b account; r record;
BEGIN
    SELECT * INTO a FROM account WHERE id = p;
    b := a; b.balance := b.balance / 7; b.cap.amount := 1.005; b.tier = 2.5;
    SELECT a.id AS id, 'x' AS label, NULL AS nothing INTO r;
    r.label := 'y';
    RETURN concat_ws('|', a = b, a IS DISTINCT FROM b, a IS NULL, a IS NOT NULL, b, (b.cap).currency, r, (a).id,
        (a.id, a.tier) = (b.id, b.tier), (a.id, a.balance) < (b.id, b.balance), ROW(a.*) IS NULL);
END
$$;

-- case: 1
-- case: 2
CREATE FUNCTION record_in_sql(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE e entry; r record; j jsonb;
BEGIN
    SELECT * INTO e FROM entry WHERE id = p;
    e.id := 50; INSERT INTO entry VALUES (e.*);
    e.id := 51; INSERT INTO entry SELECT e.*;
    e.id := 52; INSERT INTO entry SELECT (e).*;
    SELECT id, amount, booked INTO r FROM entry WHERE id = p;
    j := to_jsonb(r) || to_jsonb(e);
    INSERT INTO audit (message) VALUES (row_to_json(r)), (e::text), (r::text);
    RETURN j;
END
$$;

-- case: 1
-- case: 2
-- case: 3
CREATE FUNCTION whole_row_column(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a account; r record; j json; c cash;
BEGIN
    SELECT x.* INTO a FROM account x WHERE id = p;
    SELECT x AS acct, x.cap, (x.cap).amount AS capped INTO r FROM account x WHERE id = p;
    SELECT row_to_json(x) INTO j FROM (SELECT id, cap FROM account WHERE id = p) x;
    SELECT (cap).* INTO c FROM account WHERE id = p;
    RETURN concat_ws('|', a.cap, (r.acct).balance, (r.cap).currency, r.capped, j, c);
END
$$;

-- case: 1
-- case: 3
-- case: 9
CREATE FUNCTION view_row(p int) RETURNS holding LANGUAGE plpgsql AS $$
DECLARE h holding%ROWTYPE; x holding.held%TYPE;
BEGIN SELECT * INTO h FROM holding WHERE id = p; x := h.held / 3; h.held := x; RETURN h; END
$$;

-- case: [1,"GBP"],[1,"GBP"]
-- case: [1,"GBP"],[1,"EUR"]
-- case: null,[1,"E"]
CREATE FUNCTION add_cash(a cash, b cash) RETURNS cash LANGUAGE plpgsql AS $$
BEGIN
    IF a.currency <> b.currency THEN RETURN NULL; END IF;
    RETURN (a.amount + b.amount / 3, a.currency)::cash;
END
$$;

CREATE FUNCTION cash_user() RETURNS text LANGUAGE plpgsql AS $$
DECLARE c cash; d cash := '(2.5,EUR)'::cash; n numeric;
BEGIN
    c := add_cash(ROW(1, 'EUR')::cash, d);
    n := (add_cash(c, d)).amount;
    SELECT * INTO d FROM add_cash(c, c);
    UPDATE account SET cap = d WHERE id = 2;
    UPDATE account SET cap.amount = n WHERE id = 3;
    RETURN concat(c, n, d, add_cash(c, ROW(1, 'USD')::cash) IS NULL);
END
$$;

-- case: 1
-- case: 2
CREATE FUNCTION null_composite(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a account;
BEGIN
    SELECT * INTO a FROM account WHERE id = p;
    UPDATE account SET cap = a.cap WHERE id = 3;
    RETURN coalesce(a.cap::text, 'null');
END
$$;

-- case: [[1.5,"GBP"],[2,"EUR"]]
-- case: null
CREATE FUNCTION cash_list(items cash[]) RETURNS cash[] LANGUAGE plpgsql AS $$
DECLARE c cash; out_list cash[] := '{}'; amt numeric; cur text;
BEGIN
    FOREACH c IN ARRAY items LOOP c.amount := c.amount * 2; out_list := out_list || c; END LOOP;
    FOREACH amt, cur IN ARRAY items LOOP out_list := array_append(out_list, ROW(amt, lower(cur))::cash); END LOOP;
    out_list[1].amount := (SELECT sum(u.amount) FROM unnest(items) u);
    SELECT out_list || array_agg(cap ORDER BY id) INTO out_list FROM account WHERE id <> 2;
    RETURN out_list;
END
$$;

-- case: [1,2,3],2
-- case: [1,null],5
-- case: [1],null
CREATE FUNCTION array_basics(a int[], i int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE b int[]; n numeric(5,1)[] := ARRAY[1.26, 2]; t text[] := ARRAY[]::text[];
BEGIN
    b := a; b[2] := 7; b[5] := i;
    t := t || 'x'::text || ARRAY['y', NULL];
    n[1] := n[1] / 3;
    RETURN concat_ws('|', a[i], a[2:3], a[:2], a[2:], b, n, t, cardinality(a), array_length(a, 1), array_upper(b, 1),
        i = ANY(a), i <> ALL(a), i > ALL(a), a @> ARRAY[i], a && b, a = b, array_position(a, i), array_remove(a, i),
        array_to_string(t, ',', '*'), string_to_array('a,,b', ','));
END
$$;

-- case: 3
-- case: 0
CREATE FUNCTION array_grown(n int) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE a int[];
BEGIN FOR i IN 1..n LOOP a[i] := i * i; END LOOP; RETURN a; END
$$;

-- case: [1,2],["a\"b","c,d"]
-- case: [],["x"]
-- case: null,["y",null]
CREATE FUNCTION arrays_in_sql(ids bigint[], names text[]) RETURNS text LANGUAGE plpgsql AS $$
DECLARE amounts numeric[]; states account_state[]; days date[]; t text; r record; small int[];
BEGIN
    SELECT array_agg(amount ORDER BY id), array_agg(booked::date ORDER BY id) INTO amounts, days FROM entry WHERE id = ANY(ids);
    states := ARRAY(SELECT state FROM account ORDER BY id);
    SELECT array_agg(id ORDER BY id) INTO small FROM account WHERE state = ANY(states[1:2]) AND id <> ids[2];
    FOR r IN SELECT * FROM unnest(ids, names) WITH ORDINALITY AS u(id, name, n) LOOP t := concat(t, r.id + r.n, r.name); END LOOP;
    FOR r IN SELECT x, n FROM unnest(names) WITH ORDINALITY u(x, n) LOOP t := concat(t, upper(r.x), r.n / 2); END LOOP;
    FOR r IN SELECT unnest(ids) AS v LOOP t := concat(t, r.v / 2); END LOOP;
    FOR r IN SELECT generate_subscripts(ids, 1) AS i LOOP t := concat(t, ids[r.i]); END LOOP;
    UPDATE customer SET tags = tags || names, name = names[1] WHERE id = 1;
    UPDATE customer SET tags[1] = names[2] WHERE id = 2;
    RETURN concat_ws('|', amounts, days, states, small, t);
END
$$;

-- case: "s",[1,2.5]
CREATE FUNCTION sum_all(label text, VARIADIC n numeric[]) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN label || (SELECT sum(x) FROM unnest(n) x);
END
$$;

CREATE FUNCTION variadic_calls() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN sum_all('a', 1, 2.5) || sum_all('b', VARIADIC ARRAY[1.0, 2]) || sum_all('c', 3) || concat_ws('-', VARIADIC ARRAY[1, 2]);
END
$$;

-- case: "open"
-- case: "closed"
-- case: null
CREATE FUNCTION enum_use(s account_state) RETURNS text LANGUAGE plpgsql AS $$
DECLARE v account_state := 'frozen'; n int; r record;
BEGIN
    SELECT count(*) INTO n FROM account WHERE state >= s;
    UPDATE account SET state = v WHERE state = s;
    UPDATE account SET state = CASE WHEN n > 2 THEN v ELSE 'open' END WHERE id = 3;
    SELECT max(state) AS top INTO r FROM account;
    CASE s WHEN 'open' THEN n := n + 10; ELSE NULL; END CASE;
    RETURN concat_ws('|', n, s < v, s = 'open', s IN ('open', 'closed'), r.top, greatest(s, v), s::text || '!', enum_range(s, NULL));
END
$$;

-- case: 10,1
-- case: 10,10
-- case: 10,9.99
-- case: null,1
CREATE FUNCTION domain_use(p positive_amount, n numeric) RETURNS positive_amount LANGUAGE plpgsql AS $$
DECLARE v positive_amount := p;
BEGIN v := v - n; RETURN v / 3; END
$$;

-- case: {"amount":1.50,"items":[{"n":1},{"n":2.50,"s":"x"}]},"age"
-- case: {"a":"é\n"},"zz"
-- case: null,null
CREATE FUNCTION json_use(p jsonb, k text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE j jsonb; n numeric; r record; t text := ''; e jsonb;
BEGIN
    SELECT profile INTO j FROM customer WHERE profile ? k AND profile @> '{}' AND profile ?| ARRAY[k] AND profile #>> '{city}' ~* '^y';
    n := (p ->> 'amount')::numeric * 2;
    IF p ? 'items' AND jsonb_typeof(p -> 'items') = 'array' THEN
        FOR e IN SELECT * FROM jsonb_array_elements(p -> 'items') LOOP t := t || coalesce(e ->> 'n', '-') || (e -> 'n'); END LOOP;
        FOR i IN 0..jsonb_array_length(p -> 'items') - 1 LOOP t := t || (p -> 'items' -> i ->> 'n'); END LOOP;
        FOR r IN SELECT * FROM jsonb_to_recordset(p -> 'items') AS x(n numeric, s text) LOOP t := t || r.n / 2; END LOOP;
    END IF;
    FOR r IN SELECT key, value FROM jsonb_each_text(p) ORDER BY 1 LOOP t := t || upper(r.key) || length(r.value); END LOOP;
    j := jsonb_set(coalesce(j, '{}'), '{n}', to_jsonb(coalesce(n, 0))) - 'cards';
    j := j || jsonb_build_object('k', k, 'n', n, 'ok', n > 1, 'on', DATE '2025-01-01', 'none', NULL);
    UPDATE customer SET profile = profile || j WHERE id = 2;
    RETURN concat_ws('|', t, j, p['amount'], p #> '{items,0}', (p -> 'amount')::int, p IS JSON OBJECT);
END
$$;

-- case: 1
-- case: 2
-- case: 3
CREATE FUNCTION odd_types(p bigint, OUT token uuid, OUT photo bytea, OUT fee money, OUT term interval, OUT opened timestamptz, OUT country char(4), OUT score real, OUT tier smallint) LANGUAGE plpgsql AS $$
BEGIN
    SELECT c.token, c.photo, a.fee, a.term, a.opened, c.country, a.score, a.tier
    INTO token, photo, fee, term, opened, country, score, tier FROM account a JOIN customer c ON c.id = a.customer_id WHERE a.id = p;
    fee := fee * 1.5; term := term * 2; opened := opened + term; photo := photo || '\x00'::bytea; score := score * 3;
END
$$;

-- case: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12","\\x00ff",12.34,"1 mon 02:00","2025-03-01 01:02:03.5+05","GB",1.1,3,"2025-01-31","2025-02-02 10:00","10:30",0.1
-- case: null,null,null,null,null,null,null,null,null,null,null,null
CREATE FUNCTION odd_types_bound(u uuid, b bytea, m money, i interval, z timestamptz, c char(4), s real, t smallint, d date, ts timestamp, tm time, f float8) RETURNS text LANGUAGE plpgsql AS $$
DECLARE n text;
BEGIN
    UPDATE customer SET token = u, photo = b, country = c, born = d WHERE id = 3;
    UPDATE account SET fee = m, term = i, opened = z, score = s, tier = t WHERE id = 2;
    SELECT concat_ws('|', u, b, m, i, z, c, s, t, d, ts, tm, f, z - i, d + t, ts + i, d + tm, s * 3, f / 3, m * 2, u IS NULL, ts IS NULL,
        extract(year FROM d), date_trunc('month', ts), date_trunc('month', d), pg_typeof(t), pg_typeof(s), (SELECT count(*) FROM customer WHERE country = c),
        (SELECT count(*) FROM account WHERE score = s AND opened <= z), (SELECT count(*) FROM entry WHERE booked BETWEEN d AND ts))
    INTO n FROM total;
    RETURN n;
END
$$;

-- case: "GB ","GB "
-- case: "GB","GB"
CREATE FUNCTION padded_against_text(p text, v varchar) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM customer WHERE country = p) || '/' || (SELECT count(*) FROM customer WHERE country = v);
END
$$;

-- case: 1
-- case: 3
CREATE FUNCTION single_odd_columns(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE u uuid; b bytea; m money; i interval; t text[]; j jsonb; z timestamptz; e account_state;
BEGIN
    SELECT token INTO u FROM customer WHERE id = p; SELECT photo INTO b FROM customer WHERE id = p;
    SELECT tags INTO t FROM customer WHERE id = p; j := (SELECT profile FROM customer WHERE id = p);
    m := (SELECT sum(fee) FROM account); i := (SELECT max(term) FROM account); z := (SELECT min(opened) FROM account);
    e := (SELECT state FROM account WHERE id = p);
    RETURN concat_ws('|', u, b, m, i, t, j, z, e, encode(int8send(p), 'hex'), md5(b));
END
$$;

CREATE FUNCTION column_types() RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
    SELECT sum(tier) a, avg(tier) b, sum(id) c, avg(score) d, sum(score) e, max(balance) * min(rate) f, count(*) / 2 g,
        sum(balance) FILTER (WHERE id > 1) h, round(avg(balance), 3) i, extract(epoch FROM max(term)) j, date_part('year', max(opened)) k,
        max(opened) - min(opened) l, percentile_cont(0.5) WITHIN GROUP (ORDER BY balance) m, percentile_disc(0.5) WITHIN GROUP (ORDER BY balance) n,
        string_agg(DISTINCT state::text, ',') o, bool_or(tier > 1) p, 2 ^ count(*) q, stddev(balance) s, max(opened) AT TIME ZONE 'UTC' t,
        max(opened)::date - DATE '2024-01-01' u, coalesce(max(tier), 0.5) v, -min(tier) w, mode() WITHIN GROUP (ORDER BY tier) x,
        max(balance)::float8 y, max(balance)::numeric(8) z, 7 % count(*) aa, ceil(max(balance)) ab, max(tier) << 2 ac, trim(max(state::text)) ad,
        (SELECT profile -> 'age' FROM customer WHERE id = 1) ae, max(balance)::float af, '1 day'::interval * count(*) ag, interval '1' day ah,
        substring('abc' FROM 2) ai, position('b' IN 'abc') aj, ARRAY(SELECT 1) ak, max(id)::int2 al, sum(fee) am, 1e3 an, DATE '2025-01-01' + 1 ao
    INTO r FROM account;
    RETURN concat_ws('|', r.a / 2, r.b / 2, r.c / 4, r.d / 2, r.e / 2, r.f / 2, r.g / 2, r.h / 2, r.i / 2, r.j / 7, r.k / 2, r.l / 2, r.m / 2, r.n / 2,
        r.o, r.p, r.q / 3, r.s / 2, r.t + '1 day', r.u / 7, r.v / 3, r.w / 2, r.x / 2, r.y / 3, r.z / 3, r.aa / 2, r.ab / 2, r.ac / 3, upper(r.ad), r.ae,
        r.af / 7, r.ag / 2, r.ah / 2, upper(r.ai), r.aj / 3, r.ak[1] / 2, r.al / 2, r.am / 3, r.an / 3, r.ao + 1);
END
$$;

CREATE FUNCTION union_types() RETURNS text LANGUAGE plpgsql AS $$
DECLARE r record; t text := ''; v numeric(12,2);
BEGIN
    FOR r IN SELECT 1 AS n, NULL AS d, 'a' AS s UNION ALL SELECT rate, opened, state::text FROM account WHERE id = 1 ORDER BY 1 LOOP
        t := concat(t, r.n / 2, r.d, r.s);
    END LOOP;
    FOR r IN VALUES (1, 'x'), (2.555, NULL) LOOP v := r.column1; t := concat(t, v, r.column2); END LOOP;
    FOR v IN SELECT CASE WHEN id = 1 THEN balance ELSE 0.005 END FROM account ORDER BY id LOOP t := t || v; END LOOP;
    FOR r IN SELECT id FROM (SELECT 1 AS id) a FULL JOIN (SELECT 2.5 AS id) b USING (id) ORDER BY 1 LOOP t := t || r.id; END LOOP;
    FOR v IN SELECT lag(balance, 1, 0.005) OVER (ORDER BY id) FROM account LOOP t := t || v; END LOOP;
    FOR r IN TABLE total LOOP t := t || r.amount; END LOOP;
    RETURN t;
END
$$;
