CREATE SCHEMA shop;
CREATE SCHEMA audit;
CREATE TABLE public.note (id int PRIMARY KEY);
CREATE TABLE shop.note (id int PRIMARY KEY);
CREATE TABLE shop.item (id int PRIMARY KEY, stock int);
CREATE TABLE audit.item (id int PRIMARY KEY, views bigint);
CREATE SEQUENCE shop.ticket START 100;
CREATE SEQUENCE audit.ticket START 700;
INSERT INTO public.note VALUES (1), (2);
INSERT INTO shop.note VALUES (5);
INSERT INTO shop.item VALUES (1, 10);
INSERT INTO audit.item VALUES (1, 0);

-- case: 1
CREATE FUNCTION public.weight(n int) RETURNS int LANGUAGE sql AS 'SELECT n * 100';

CREATE FUNCTION public.notes() RETURNS bigint LANGUAGE sql AS 'SELECT sum(weight(id)) FROM note';

SET search_path = audit;

CREATE FUNCTION restart() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    TRUNCATE item;
    INSERT INTO item VALUES (2, nextval('ticket'));
    RETURN nextval('ticket');
END $$;

SET search_path = shop;

-- case: 1
CREATE FUNCTION weight(n int) RETURNS int LANGUAGE sql AS 'SELECT n * 2';

CREATE FUNCTION audit.clear() RETURNS bigint LANGUAGE plpgsql SET search_path = audit AS $$
BEGIN
    LOCK TABLE item;
    TRUNCATE TABLE ONLY item;
    RETURN nextval('ticket');
END $$;

CREATE FUNCTION sell() RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    UPDATE item SET stock = stock - weight(id);
    RETURN audit.clear() + nextval('ticket');
END $$;
