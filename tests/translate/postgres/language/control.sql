-- case: true,null,1
-- case: false,null,2
-- case: null,null,null
-- case: true,false,9
CREATE FUNCTION logic_values(a boolean, b boolean, n int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    RETURN format('%s|%s|%s|%s|%s|%s|%s|%s|%s', a AND b, a OR b, NOT a, a IS NOT TRUE, a IS UNKNOWN, a = b,
        n NOT IN (1, NULL), n BETWEEN SYMMETRIC 5 AND 1, (n > 1) IS DISTINCT FROM a);
END
$$;

-- case: 0
-- case: 2
-- case: null
-- case: 20
CREATE FUNCTION lazy_logic(n int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE v boolean; t text := '';
BEGIN
    IF n <> 0 AND 10 / n > 1 THEN t := 'a'; END IF;
    v := n = 0 OR 10 / n > 1;
    t := t || coalesce(v::text, '?') || CASE WHEN n = 0 THEN 0 ELSE 10 / n END || coalesce(n, 1 / n);
    RETURN t;
END
$$;

-- callee
CREATE FUNCTION noisy(n int) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (message) VALUES ('noisy ' || n); RETURN n > 0;
END
$$;

-- case: null
-- case: true
-- case: false
CREATE FUNCTION null_then_effect(a boolean) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    IF a AND noisy(1) THEN RETURN 1; END IF;
    IF NOT (a OR noisy(0)) THEN RETURN 2; END IF;
    RETURN 3;
END
$$;

-- case: false,0
-- case: true,0
-- case: null,1
CREATE FUNCTION null_then_failure(a boolean, n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    IF a AND 1 / n > 0 THEN RETURN 1; END IF;
    RETURN 0;
END
$$;

-- case: null,null,null
-- case: 5,2,true
-- case: 2,null,false
-- case: -2147483648,1,false
CREATE FUNCTION unboxing(a int, b bigint, c boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE x int := 5; y bigint; z float8; s smallint;
BEGIN
    y := CASE WHEN c THEN x ELSE a END;
    z := CASE WHEN c THEN 1 WHEN NOT c THEN b END;
    s := nullif(x, a);
    x := greatest(a, NULL) + least(b, 3);
    RETURN concat_ws(',', x, y, z, s, nullif(a, 2.0), -a, abs(b), CASE a WHEN 5 THEN 'five' WHEN NULL THEN 'never' END);
END
$$;

-- case: 1,5,2
-- case: 5,1,1
-- case: 1,2,0
-- case: null,1,1
CREATE FUNCTION range_edges(a int, b int, s int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text := '';
BEGIN
    FOR i IN a..b BY s LOOP t := t || i || ' '; i := i - 100; EXIT WHEN length(t) > 60; END LOOP;
    t := t || found;
    FOR i IN REVERSE b..a BY s LOOP t := t || ' ' || i; EXIT WHEN length(t) > 120; END LOOP;
    FOR i IN 1.5..2.5 LOOP t := t || '#' || i; END LOOP;
    RETURN t;
END
$$;

-- case: 0
-- case: 2
-- case: 5
CREATE FUNCTION labelled_loops(n int) RETURNS text LANGUAGE plpgsql AS $$
<<top>>
DECLARE t text := ''; i int := 99; k int := 0;
BEGIN
    <<rows>> FOR i IN 1..n LOOP
        <<cols>> FOR j IN 1..3 LOOP
            CONTINUE rows WHEN j > i;
            EXIT rows WHEN i = 4;
            t := t || rows.i || cols.j || top.i || ' ';
        END LOOP cols;
    END LOOP;
    <<part>> DECLARE k int := k + 7; BEGIN
        t := t || k || top.k || labelled_loops.n;
        EXIT part WHEN found;
        t := t || 'empty';
    END part;
    WHILE k < n LOOP k := k + 2; CONTINUE WHEN k = 2; t := t || '.'; END LOOP;
    LOOP DECLARE fresh int; BEGIN fresh := coalesce(fresh, 0) + 1; k := k + fresh; EXIT WHEN k > 8; END; END LOOP;
    RETURN t || k;
END
$$;

-- case: 1
-- case: 2
-- case: 9
CREATE FUNCTION found_everywhere(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text := found::text; r record; n int; x int;
BEGIN
    PERFORM 1 FROM entry WHERE account_id = p; t := t || found;
    GET DIAGNOSTICS n = ROW_COUNT; t := t || n;
    FOR r IN SELECT * FROM entry WHERE account_id = p LOOP PERFORM 1 WHERE false; END LOOP; t := t || found;
    UPDATE total SET times = times + 1 WHERE account_id = p; t := t || found;
    EXECUTE 'SELECT 1 WHERE false' INTO x; t := t || found;
    FOREACH x IN ARRAY array_remove(ARRAY[1], 1) LOOP NULL; END LOOP; t := t || found;
    SELECT max(id) INTO x FROM entry WHERE account_id = p; t := t || found;
    x := (SELECT 1 WHERE false); t := t || found;
    SELECT rate INTO x FROM account WHERE id = p; t := t || found;
    DELETE FROM total WHERE account_id = p RETURNING times INTO x; t := t || found;
    GET DIAGNOSTICS n := ROW_COUNT;
    RETURN t || n;
END
$$;

-- case: 1
-- case: 9
CREATE FUNCTION loop_targets_after(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a bigint := 7; b numeric := 8; r entry;
BEGIN
    FOR a, b IN SELECT id, amount FROM entry WHERE account_id = p ORDER BY id LOOP NULL; END LOOP;
    FOR r IN SELECT * FROM entry WHERE account_id = p ORDER BY id LOOP r.amount := r.amount / 3; END LOOP;
    RETURN concat(a, '/', b, '/', r);
END
$$;

-- case: 1,"ab"
-- case: 3,"x"
-- case: null,"ax"
-- case: 1,"c"
CREATE FUNCTION case_forms(n int, s text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text;
BEGIN
    CASE n WHEN 1, 2 THEN t := 'low'; WHEN 3 THEN t := 'three'; ELSE END CASE;
    CASE WHEN s LIKE 'a%' THEN t := concat(t, 'A'); WHEN s > 'm' THEN t := concat(t, 'Z'); END CASE;
    CASE upper(s) WHEN 'AB' THEN RETURN t; ELSE RETURN t || '!'; END CASE;
END
$$;

-- case: 1
-- case: 0
CREATE FUNCTION no_return(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    IF n > 0 THEN RETURN n; END IF;
END
$$;

-- case: 1,2.26
-- case: 21,1
-- case: 1,null
-- case: 1,99999
CREATE FUNCTION declared_forms(int, numeric) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    first ALIAS FOR $1;
    k CONSTANT numeric(5,1) NOT NULL DEFAULT $2;
    same k%TYPE = k / 3;
    code short_code := 'ab';
    c char(5) := code;
    name customer.name%TYPE := repeat('x', first);
    label text COLLATE "C" := 'b';
    list customer.name%TYPE[] := ARRAY['q'];
BEGIN
    $1 := $1 + 1;
    RETURN concat(first, k, same, '[', c, ']', c || ']', length(c), name, label > 'B', list);
END
$$;

-- case: 1
-- case: 2
-- case: 3
-- case: 4
-- case: 5
-- case: 6
-- case: 7
-- case: 8
-- case: 9
-- case: 10
-- case: 11
-- case: 12
-- case: 13
-- case: 15
-- case: 16
-- case: 17
CREATE FUNCTION raise_forms(n int) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    CASE n
    WHEN 1 THEN RAISE 'a % b %% c %', 1.50, NULL;
    WHEN 2 THEN RAISE division_by_zero;
    WHEN 3 THEN RAISE SQLSTATE '22012' USING MESSAGE = 'own ' || n;
    WHEN 4 THEN RAISE USING ERRCODE = 'unique_violation';
    WHEN 5 THEN RAISE EXCEPTION USING MESSAGE = n, HINT = 'h', DETAIL = 'd';
    WHEN 6 THEN RAISE EXCEPTION '% % % % %', true, ARRAY['a b', NULL], ROW(1, 'x y'), DATE '2025-01-02', 1.5::float8;
    WHEN 7 THEN RAISE NOTICE 'only % said', 1 / (n - 7);
    WHEN 8 THEN ASSERT n < 0, 'n is ' || n;
    WHEN 9 THEN ASSERT NULL;
    WHEN 10 THEN RAISE 'x' USING ERRCODE = 'AB' || (n * 10);
    WHEN 11 THEN RAISE 'x' USING HINT = NULL;
    WHEN 12 THEN RAISE WARNING 'w' USING ERRCODE = '01000';
    WHEN 13 THEN RAISE EXCEPTION E'line\n%', interval '36 hours' USING ERRCODE = 'no_data_found';
    WHEN 15 THEN RAISE EXCEPTION '%%%', n;
    WHEN 16 THEN RAISE EXCEPTION USING MESSAGE = n > 1;
    ELSE RAISE;
    END CASE;
END
$$;

-- case: 1
-- case: 2
-- case: 4
-- case: 5
-- case: 8
-- case: 11
-- case: 12
-- case: 17
CREATE FUNCTION caught_details(n int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE s text; m text; d text; h text;
BEGIN
    PERFORM raise_forms(n);
    RETURN 'fine';
EXCEPTION
    WHEN data_exception OR SQLSTATE '23505' THEN RETURN 'class ' || SQLSTATE || SQLERRM;
    WHEN assert_failure THEN RETURN 'assert ' || SQLERRM;
    WHEN OTHERS THEN
        GET STACKED DIAGNOSTICS s = RETURNED_SQLSTATE, m = MESSAGE_TEXT, d = PG_EXCEPTION_DETAIL, h = PG_EXCEPTION_HINT;
        RETURN concat_ws('|', s, m, d, h);
END
$$;

-- case: 5
-- case: 0
-- case: -500
-- case: null
-- case: 1e12
CREATE FUNCTION nested_blocks(p numeric) RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text := ''; c text; tb text; col text; d text;
BEGIN
    INSERT INTO audit (message) VALUES ('before');
    BEGIN
        INSERT INTO audit (message) VALUES ('outer');
        BEGIN
            t := 'in';
            UPDATE account SET balance = p WHERE id = 1;
            RETURN t || 10 / p;
        EXCEPTION WHEN check_violation OR not_null_violation THEN
            GET STACKED DIAGNOSTICS c = CONSTRAINT_NAME, tb = TABLE_NAME, col = COLUMN_NAME, d = PG_EXCEPTION_DETAIL;
            INSERT INTO audit (message) VALUES (SQLERRM);
            BEGIN t := t || 1 / 0; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE; END;
            t := t || SQLSTATE;
            IF p IS NULL THEN RAISE; END IF;
        END;
    EXCEPTION WHEN OTHERS THEN
        INSERT INTO audit (message) VALUES (SQLSTATE || ' ' || SQLERRM);
    END;
    RETURN concat_ws('|', t, c, tb, col, d);
END
$$;

-- case: 0
-- case: 1
CREATE FUNCTION declare_fails_outside(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    DECLARE v int := 1 / n; BEGIN RETURN v; EXCEPTION WHEN OTHERS THEN RETURN -1; END;
EXCEPTION WHEN division_by_zero THEN RETURN -2;
END
$$;

CREATE FUNCTION jumps_out_of_blocks() RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text := '';
BEGIN
    FOR i IN 1..5 LOOP
        BEGIN
            INSERT INTO total VALUES (i, i);
            CONTINUE WHEN i = 2;
            EXIT WHEN i = 4;
            t := t || i;
        EXCEPTION WHEN unique_violation THEN t := t || 'dup'; CONTINUE;
        END;
        t := t || ';';
    END LOOP;
    RETURN t;
END
$$;

-- case: 1
-- case: 2
-- case: 9
CREATE FUNCTION strict_keeps_first(p bigint) RETURNS text LANGUAGE plpgsql AS $$
DECLARE v bigint := -1; w bigint := -1;
BEGIN
    BEGIN SELECT id INTO STRICT v FROM entry WHERE account_id = p ORDER BY id;
    EXCEPTION WHEN too_many_rows OR no_data_found THEN w := 0; END;
    RETURN concat(v, '/', w);
END
$$;

-- case: "abc"
-- case: "2025-02-30"
-- case: ""
CREATE FUNCTION error_texts(s text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE t text := ''; i int; d date; n numeric(4,2); v varchar(2); b boolean; u uuid; e account_state; p positive_amount;
BEGIN
    BEGIN i := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    BEGIN d := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    BEGIN n := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    BEGIN v := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    BEGIN b := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    BEGIN u := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    BEGIN e := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    BEGIN p := s; EXCEPTION WHEN OTHERS THEN t := t || SQLSTATE || SQLERRM; END;
    RETURN t;
END
$$;

-- case: 9
-- case: 3,1
-- case: 1,null
CREATE PROCEDURE commit_steps(n int, INOUT done int DEFAULT 0) LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
    FOR r IN SELECT id FROM account ORDER BY id LOOP
        INSERT INTO audit (message) VALUES ('step ' || r.id);
        IF r.id = 2 THEN ROLLBACK; ELSE COMMIT AND CHAIN; END IF;
        done := done + 6 / (n - r.id);
    END LOOP;
END
$$;

-- case: 9
-- case: 8
-- case: 2
CREATE PROCEDURE commit_in_callee(n int, OUT done int) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (message) VALUES ('caller');
    done := 1;
    CALL commit_steps(done => done, n => n);
    INSERT INTO audit (message) VALUES ('after ' || 1 / (n - 8));
END
$$;

CREATE PROCEDURE commit_in_block() LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit (message) VALUES ('x');
    COMMIT;
EXCEPTION WHEN OTHERS THEN INSERT INTO audit (message) VALUES (SQLSTATE || SQLERRM);
END
$$;

CREATE PROCEDURE commit_in_handler() LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO total VALUES (1, 1);
EXCEPTION WHEN OTHERS THEN
    INSERT INTO audit (message) VALUES ('kept');
    COMMIT;
    RAISE;
END
$$;

CREATE FUNCTION where_am_i() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE c text;
BEGIN GET DIAGNOSTICS c = PG_CONTEXT; RETURN c IS NOT NULL; END
$$;

-- case: 0
CREATE FUNCTION unreachable_fault(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
    IF n = 1 THEN SELECT id FROM account; END IF;
    RETURN n;
END
$$;

-- case: 9,"a",{}
-- case: 1,"ab",{}
-- case: 1,"z",1
-- case: null,null,null
CREATE FUNCTION negated_in_the_database(n int, s text, j jsonb) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF n NOT IN (SELECT id FROM account) THEN RETURN 'absent'; END IF;
    RETURN concat(s NOT BETWEEN 'a' AND 'm', j IS DISTINCT FROM '{}', j IS NOT DISTINCT FROM '{}', j NOT IN ('1', '2'),
        s NOT LIKE ANY (ARRAY['a%', 'b%']), s NOT ILIKE ALL (ARRAY['A%', 'b%']), s NOT SIMILAR TO s || '+');
END
$$;

-- case: 2147483647
-- case: null
CREATE FUNCTION counter_overflow(n int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE v int := coalesce(n, 0);
BEGIN v := v + 1; RETURN v; END
$$;

-- case: 2147483647
-- case: 5
CREATE FUNCTION steps_past_the_end(p_step int) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    v_passes int := 0;
    v_item int;
BEGIN
    FOR i IN 1..12 BY p_step LOOP
        v_passes := v_passes + 1;
    END LOOP;
    FOREACH v_item IN ARRAY '{}'::int[] LOOP
        v_passes := v_item;
    END LOOP;
    RETURN v_passes;
END $$;

-- case: null, 0
-- case: 0, 0
-- case: 1, 2
CREATE FUNCTION divides_after_a_null(p_flag int, p_parts int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF p_flag > 0 AND 10 / p_parts > 1 THEN
        RETURN 'large';
    END IF;
    RETURN 'small';
END $$;
