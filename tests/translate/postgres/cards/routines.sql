CREATE FUNCTION move_balance() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE cards SET balance = balance + NEW.amount WHERE card_id = NEW.card_id;
    IF (SELECT available < -50 FROM cards WHERE card_id = NEW.card_id) THEN
        RAISE EXCEPTION 'card % is over its limit', NEW.card_id USING ERRCODE = 'CC050';
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER card_txns_balance AFTER INSERT ON card_txns FOR EACH ROW EXECUTE FUNCTION move_balance();

-- case: "4539 5787 6362 1486"
-- case: "4000123412341234"
-- case: "12"
-- case: null
CREATE FUNCTION luhn_ok(p_pan text) RETURNS boolean IMMUTABLE STRICT LANGUAGE plpgsql AS $$
DECLARE
    v_digits text := regexp_replace(p_pan, '\D', '', 'g');
    v_sum int := 0;
    v_digit int;
    v_double boolean := false;
BEGIN
    IF v_digits !~ '^[0-9]{13,19}$' THEN RETURN false; END IF;
    FOR i IN REVERSE length(v_digits)..1 LOOP
        v_digit := substr(v_digits, i, 1);
        IF v_double THEN v_digit := v_digit * 2 - CASE WHEN v_digit > 4 THEN 9 ELSE 0 END; END IF;
        v_sum := v_sum + v_digit;
        v_double := NOT v_double;
    END LOOP;
    RETURN v_sum % 10 = 0;
END
$$;

-- case: "GB82 WEST 1234 5698 7654 32"
-- case: "GB8?"
-- case: null
CREATE FUNCTION iban_remainder(p_iban varchar(10)) RETURNS smallint LANGUAGE plpgsql AS $$
DECLARE v_char text; v_rest bigint := 0;
BEGIN
    FOREACH v_char IN ARRAY regexp_split_to_array(upper(substring(p_iban FROM 5) || left(p_iban, 4)), '') LOOP
        CONTINUE WHEN v_char = ' ';
        v_rest := (v_rest::text || CASE WHEN v_char BETWEEN 'A' AND 'Z' THEN (ascii(v_char) - 55)::text ELSE v_char END)::bigint % 97;
    END LOOP;
    RETURN v_rest;
END
$$;

-- case: 10.005,"GBP"
-- case: 10,"EUR"
-- case: 10,"EUR","2025-02-02"
-- case: 10,"USD"
-- case: 10,null
-- case: 10,"EUR",null
CREATE FUNCTION to_sterling(p_amount numeric(12,2), p_ccy char(3), p_on date DEFAULT DATE '2025-01-15') RETURNS numeric(12,2) STABLE LANGUAGE plpgsql AS $$
DECLARE v_rate fx_rates.rate%TYPE;
BEGIN
    IF p_ccy = 'GBP' THEN RETURN p_amount; END IF;
    SELECT rate INTO STRICT v_rate FROM fx_rates WHERE ccy = p_ccy AND valid_from <= p_on ORDER BY valid_from DESC LIMIT 1;
    RETURN p_amount * v_rate * (1 + 2.75 / 100);
EXCEPTION WHEN no_data_found THEN
    RAISE EXCEPTION 'no rate for % on %', p_ccy, to_char(p_on, 'FMDDth Mon YYYY') USING ERRCODE = 'CC404', HINT = 'load rates';
END
$$;

-- case: 1,10.005,"2025-01-05 12:00"
-- case: 1,400,"2025-01-05 12:00"
-- case: 1,500,"2025-03-01"
-- case: 1,4000,"2025-03-01"
-- case: 2,5,"2025-02-01",7995
-- case: 2,5,"2025-02-28 00:00:01"
-- case: 2,5,"2025-02-28"
-- case: 3,1,"2025-01-01"
-- case: 9,1,"2025-01-01"
CREATE FUNCTION authorise(p_card bigint, p_amount numeric, p_at timestamp, p_mcc int DEFAULT NULL, p_ref text DEFAULT NULL, OUT o_txn bigint, OUT o_left numeric, OUT o_note text) LANGUAGE plpgsql AS $$
DECLARE
    v_card cards%ROWTYPE;
    v_holder record;
    c_barred CONSTANT int[] := '{7995,6051}';
    v_today numeric;
BEGIN
    SELECT * INTO v_card FROM cards WHERE card_id = p_card FOR UPDATE;
    IF v_card.status <> 'ACTIVE' OR v_card.expires_on < p_at THEN
        RAISE EXCEPTION 'card ****% is % (expires %)', right(v_card.pan, 4), lower(v_card.status), to_char(v_card.expires_on, 'MM/YY');
    END IF;
    SELECT h.*, date_part('year', age(p_at, h.birth_date)) AS years INTO v_holder FROM cardholders h WHERE holder_id = v_card.holder_id;
    IF p_mcc = ANY (c_barred) AND v_holder.years < 18 THEN
        o_note := format('%s is only %s', initcap(v_holder.full_name), v_holder.years);
        RETURN;
    END IF;
    SELECT sum(amount) INTO v_today FROM card_txns WHERE card_id = p_card AND posted_at >= date_trunc('day', p_at) AND posted_at < p_at::date + 1;
    IF NOT (v_today + p_amount <= v_card.credit_limit * 0.1) THEN o_note := 'velocity ' || v_today; END IF;
    INSERT INTO card_txns (card_id, kind, amount, mcc, reference, posted_at) VALUES (p_card, 'PURCHASE', p_amount, p_mcc, p_ref, p_at)
    RETURNING txn_id, amount INTO o_txn, p_amount;
    SELECT available INTO o_left FROM cards WHERE card_id = p_card;
    v_card.points := v_card.points + p_amount * CASE v_holder.segment WHEN 'PB' THEN 1.5 ELSE 1 END;
    UPDATE cards SET points = v_card.points WHERE card_id = p_card;
    o_note := concat_ws('; ', o_note, v_holder.segment || '/' || split_part(v_holder.email, '@', 2), to_char(p_amount, 'FM999,990.00'), to_char(o_left, 'S9G999D99'));
END
$$;

-- case: null,0
-- case: 1,0
-- case: 3,null
CREATE PROCEDURE load_clearing(p_stop_after int, INOUT io_loaded int, OUT o_failed int, OUT o_last text) LANGUAGE plpgsql AS $$
DECLARE
    v_line record; v_parts text[]; v_state text; v_name text; v_result record;
BEGIN
    o_failed := 0;
    <<lines>>
    FOR v_line IN SELECT * FROM clearing WHERE outcome IS NULL ORDER BY line_no LOOP
        v_parts := string_to_array(v_line.raw, ';');
        BEGIN
            UPDATE clearing SET outcome = 'trying' WHERE line_no = v_line.line_no;
            SELECT * INTO v_result FROM authorise(v_parts[1]::bigint, to_sterling(v_parts[2]::numeric, v_parts[3], v_parts[4]::date), v_parts[4]::timestamp, p_ref => v_parts[5]);
            io_loaded := io_loaded + 1;
            o_last := 'txn ' || v_result.o_txn;
        EXCEPTION
            WHEN unique_violation THEN o_last := 'duplicate';
            WHEN SQLSTATE 'CC404' THEN GET STACKED DIAGNOSTICS o_last = PG_EXCEPTION_HINT;
            WHEN integrity_constraint_violation THEN
                GET STACKED DIAGNOSTICS v_state = RETURNED_SQLSTATE, v_name = CONSTRAINT_NAME;
                o_last := format('%s/%L', v_state, v_name); o_failed := o_failed + 1;
            WHEN OTHERS THEN o_last := SQLSTATE || ' ' || left(SQLERRM, 60); o_failed := o_failed + 1;
        END;
        UPDATE clearing SET outcome = o_last WHERE line_no = v_line.line_no;
        IF v_line.line_no % 3 = 0 THEN COMMIT; END IF;
        EXIT lines WHEN io_loaded >= p_stop_after;
        ASSERT o_failed < coalesce(p_stop_after, 99), format('%s failures', o_failed);
    END LOOP;
END
$$;

-- case: "2025-02-10",31
-- case: "2024-12-31",null
CREATE FUNCTION cycle_end(p_month date, p_day smallint) RETURNS date LANGUAGE sql AS $$
    SELECT least(date_trunc('month', p_month) + (p_day - 1) * interval '1 day', date_trunc('month', p_month) + interval '1 month - 1 day')::date
$$;

-- case: "2025-02-01"
-- case: "2024-02-29",0.005
-- case: null
CREATE PROCEDURE close_cycle(p_month date, INOUT io_total numeric DEFAULT 0) LANGUAGE plpgsql AS $$
DECLARE
    c_cards CURSOR (cp_status text) FOR SELECT card_id, balance, apr, cycle_day FROM cards WHERE status <> cp_status ORDER BY card_id;
    v_card record; v_end date; v_daily numeric(9,8); v_interest numeric(12,2); v_due date; v_rows bigint;
BEGIN
    OPEN c_cards('CLOSED');
    LOOP
        FETCH c_cards INTO v_card;
        EXIT WHEN NOT FOUND;
        v_end := cycle_end(p_month, v_card.cycle_day);
        v_daily := power(1 + v_card.apr / 100, 1.0 / 365) - 1;
        v_interest := greatest(v_card.balance, 0) * ((1 + v_daily) ^ (v_end - (v_end - interval '1 month')::date) - 1);
        v_due := v_end + 25;
        WHILE extract(isodow FROM v_due) IN (6, 7) LOOP v_due := v_due + interval '1 day'; END LOOP;
        INSERT INTO statements AS s (card_id, period, closing, minimum, due_on)
        VALUES (v_card.card_id, date_trunc('month', p_month), v_card.balance + v_interest, least(v_card.balance, greatest(5, ceil(v_card.balance * 0.025))), v_due)
        ON CONFLICT (card_id, period) DO UPDATE SET runs = s.runs + 1;
        GET DIAGNOSTICS v_rows = ROW_COUNT;
        io_total := io_total + v_interest / v_rows;
        INSERT INTO card_log (card_id, entry) VALUES (v_card.card_id, format('%-10s|%8s|%s|%s', to_char(v_due, 'Dy DD Mon'), v_interest, v_daily, age(v_due, p_month)));
    END LOOP;
    CLOSE c_cards;
END
$$;

-- case: 1000,19.9,3,"2025-01-31"
-- case: 100,0,7,"2024-02-29"
-- case: 100,0,0,"2025-01-01"
-- case: 100,5,null,"2025-01-01"
CREATE FUNCTION instalments(p_amount numeric, p_apr numeric, p_months int, p_first date) RETURNS TABLE (n int, due date, payment numeric(12,2), interest numeric, owed numeric) LANGUAGE plpgsql AS $$
DECLARE v_rate double precision := p_apr / 1200; v_level numeric(12,2);
BEGIN
    v_level := CASE WHEN v_rate = 0 THEN p_amount / p_months ELSE p_amount * v_rate / (1 - power(1 + v_rate, -p_months)) END;
    owed := p_amount;
    FOR i IN 1..p_months LOOP
        n := i;
        due := p_first + (i - 1 || ' months')::interval;
        interest := round((owed * v_rate)::numeric, 2);
        payment := CASE i WHEN p_months THEN owed + interest ELSE v_level END;
        owed := owed + interest - payment;
        RETURN NEXT;
    END LOOP;
    RETURN QUERY SELECT NULL::int, max(posted_at)::date, sum(amount), avg(amount), p_amount / nullif(p_months - 3, 0) FROM card_txns;
END
$$;

-- case: 1,null
-- case: 1,"2025-01-06",["PURCHASE","CASH"]
-- case: 2,null
CREATE FUNCTION spend_report(p_holder int, p_from date, p_kinds text[] DEFAULT NULL) RETURNS TABLE (label text, txns bigint, total numeric, share numeric, pct int) LANGUAGE plpgsql AS $$
DECLARE v_all numeric; r record;
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS tmp_spend (bucket text, cnt bigint, amt numeric(10,1)) ON COMMIT DROP;
    TRUNCATE tmp_spend;
    INSERT INTO tmp_spend
    SELECT coalesce(t.mcc::text, 'other'), count(*), sum(to_sterling(t.amount, 'GBP')) FROM card_txns t JOIN cards c USING (card_id)
    WHERE c.holder_id = p_holder AND (p_from IS NULL OR t.posted_at >= p_from) AND (p_kinds IS NULL OR t.kind = ANY (p_kinds)) GROUP BY t.mcc;
    IF NOT FOUND THEN RETURN; END IF;
    SELECT sum(amt) INTO v_all FROM tmp_spend;
    FOR r IN SELECT *, row_number() OVER (ORDER BY amt DESC), sum(cnt) OVER () FROM tmp_spend ORDER BY amt DESC LOOP
        label := r.row_number || '. ' || rpad(r.bucket, 6, '.'); txns := r.cnt; total := r.amt; share := r.amt / v_all; pct := r.cnt * 100 / r.sum;
        RETURN NEXT;
    END LOOP;
END
$$;

-- case: 1,"status","BLOCKED"
-- case: 1,"status","LOST"
-- case: 2,"credit_limit",null
-- case: 2,"credit_limit","10.005"
-- case: 1,"Apr","1"
-- case: 1,null,"1"
-- case: 9,"expires_on","2030-01-01"
CREATE FUNCTION amend_card(p_card bigint, p_column text, p_value text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE v_old text; v_type text; v_count int;
BEGIN
    IF p_column NOT IN ('status', 'credit_limit', 'expires_on') THEN RAISE invalid_parameter_value USING MESSAGE = format('%I is fixed', p_column); END IF;
    v_type := CASE p_column WHEN 'credit_limit' THEN 'numeric' WHEN 'expires_on' THEN 'date' ELSE 'text' END;
    EXECUTE format('SELECT %I::text FROM cards WHERE card_id = $1', p_column) INTO v_old USING p_card;
    IF v_old IS NOT DISTINCT FROM p_value THEN RETURN 'unchanged'; END IF;
    EXECUTE format('UPDATE cards SET %I = $1::%s WHERE card_id = $2', p_column, v_type) USING p_value, p_card;
    GET DIAGNOSTICS v_count = ROW_COUNT;
    RETURN format('%s row: %s -> %s', v_count, quote_nullable(v_old), quote_nullable(p_value));
END
$$;

-- case: 1
-- case: 2
-- case: 9
CREATE FUNCTION card_summary(p_card bigint) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE v_card cards; v_last card_txns; v_doc jsonb; v_gap interval; v_hours numeric;
BEGIN
    SELECT * INTO v_card FROM cards WHERE card_id = p_card;
    IF v_card IS NULL THEN RETURN jsonb_build_object('error', 'unknown card ' || p_card); END IF;
    SELECT * INTO v_last FROM card_txns WHERE card_id = p_card ORDER BY posted_at DESC;
    v_gap := v_card.expires_on - v_last.posted_at;
    v_hours := extract(epoch FROM v_gap) / 3600;
    v_doc := jsonb_build_object('pan', overlay(v_card.pan PLACING repeat('*', 8) FROM 5), 'complete', v_card IS NOT NULL, 'gap', justify_days(v_gap),
        'hours', trunc(v_hours, 1), 'last', to_jsonb(v_last), 'used', round(v_card.balance / v_card.credit_limit * 100) || '%');
    RETURN jsonb_strip_nulls(v_doc);
END
$$;
