CREATE TABLE account (id serial PRIMARY KEY, token uuid NOT NULL, balance numeric(12, 2) NOT NULL CHECK (balance >= 0));
CREATE TABLE entry (
    id serial PRIMARY KEY,
    account_id integer NOT NULL REFERENCES account,
    amount numeric(12, 2) NOT NULL,
    token uuid,
    made_at timestamp,
    made_by text
);
INSERT INTO account (token, balance) VALUES (gen_random_uuid(), 100), (gen_random_uuid(), 5);

CREATE PROCEDURE withdraw(p_id integer, p_amount numeric) LANGUAGE plpgsql AS $$
DECLARE
    v_balance numeric;
BEGIN
    SELECT balance INTO v_balance FROM account WHERE id = p_id;
    IF v_balance >= p_amount THEN
        UPDATE account SET balance = balance - p_amount WHERE id = p_id;
        INSERT INTO entry (account_id, amount, token, made_at, made_by)
        VALUES (p_id, p_amount, gen_random_uuid(), now(), current_user);
        COMMIT;
    ELSE
        RAISE 'refused';
    END IF;
END $$;

CREATE PROCEDURE stage(p_n integer) LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE IF NOT EXISTS staged (n integer);
    INSERT INTO staged (n) SELECT p_n FROM account WHERE id > 0;
END $$;

CREATE FUNCTION sign_of(p_n integer) RETURNS integer LANGUAGE plpgsql AS $$
BEGIN
    IF p_n > 0 AND p_n < 0 THEN
        RETURN 0;
    END IF;
    RETURN sign(p_n);
END $$;
