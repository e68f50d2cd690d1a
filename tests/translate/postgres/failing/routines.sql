CREATE TABLE heap (n int);

-- callee
CREATE PROCEDURE pile(p int) LANGUAGE plpgsql AS $$ BEGIN INSERT INTO heap VALUES (p); END $$;

-- case: 0
-- case: 1
-- case: 2
-- case: 3
CREATE FUNCTION subquery_in_call(p int) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    CASE p
        WHEN 1 THEN CALL pile((SELECT count(*) FROM heap)::int);
        WHEN 2 THEN CALL pile(p => CASE WHEN p > 0 OR EXISTS (SELECT FROM heap) THEN 1 END);
        WHEN 3 THEN CALL pile(1 + (VALUES (p)));
        ELSE CALL pile((p));
    END CASE;
    RETURN 'piled';
EXCEPTION WHEN feature_not_supported THEN
    RETURN SQLERRM;
END $$;
