"""Small scripts in the manner of pg_dump and of phpMyAdmin, and migrations written by hand."""

POSTGRES_DUMP = """\
SELECT pg_catalog.set_config('search_path', '', false);
CREATE TYPE public.tier AS ENUM ('basic', 'gold');
CREATE FUNCTION public.touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.seen := 1; RETURN NEW; END $$;
CREATE TABLE public.owner (id integer NOT NULL, tier public.tier DEFAULT 'basic'::public.tier);
CREATE TABLE public.account (
    id integer NOT NULL,
    owner_id integer,
    code character varying(8),
    balance numeric(12,2) DEFAULT 0 NOT NULL,
    note text,
    seen integer,
    CONSTRAINT covered CHECK ((balance >= (0)::numeric))
) WITH (fillfactor='70');
COMMENT ON COLUMN public.account.note IS 'free text';
CREATE SEQUENCE public.account_id_seq;
ALTER SEQUENCE public.account_id_seq OWNED BY public.account.id;
CREATE VIEW public.tiers AS SELECT id, tier FROM public.owner;
ALTER TABLE ONLY public.account ALTER COLUMN id SET DEFAULT nextval('public.account_id_seq'::regclass);
COPY public.account (id, owner_id, code, balance, note, seen) FROM stdin;
1\t1\tA\t5.00\tfirst\t\\N
\\.
INSERT INTO public.owner VALUES (1, 'gold');
SELECT pg_catalog.setval('public.account_id_seq', 1, true);
ALTER TABLE ONLY public.owner ADD CONSTRAINT owner_pk PRIMARY KEY (id);
ALTER TABLE ONLY public.account ADD CONSTRAINT account_pk PRIMARY KEY (id);
CREATE UNIQUE INDEX open_code ON public.account (code) WHERE balance > 0;
CREATE INDEX by_owner ON public.account (owner_id, note);
CREATE TRIGGER touched BEFORE UPDATE ON public.account FOR EACH ROW EXECUTE FUNCTION public.touch();
ALTER TABLE ONLY public.account
    ADD CONSTRAINT owned FOREIGN KEY (owner_id) REFERENCES public.owner(id) ON DELETE CASCADE DEFERRABLE;
COMMENT ON CONSTRAINT owned ON public.account IS 'late';
"""

MYSQL_DUMP = """\
CREATE DATABASE shop;
USE shop;
CREATE TABLE `owner` (`id` int NOT NULL, `tier` enum('basic','it''s') DEFAULT 'basic');
CREATE TABLE `account` (
  `id` int NOT NULL,
  `owner_id` int DEFAULT NULL,
  `code` varchar(8) CHARACTER SET ascii DEFAULT NULL,
  `balance` decimal(12,2) NOT NULL DEFAULT '0.00',
  `note` varchar(20) COMMENT 'free text' /*!80023 INVISIBLE */,
  `seen` datetime DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP,
  CONSTRAINT `covered` CHECK (`balance` >= 0)
) ENGINE=InnoDB ROW_FORMAT=COMPACT COMMENT='accounts';
INSERT INTO `owner` VALUES (1, 'basic');
/*!40000 ALTER TABLE `account` DISABLE KEYS */;
INSERT INTO `account` (id, owner_id, code, balance, note, seen) VALUES (1, 1, 'A', 5.00, 'first', NULL);
DELIMITER $$
CREATE TRIGGER `touched` BEFORE UPDATE ON `account` FOR EACH ROW BEGIN SET NEW.seen = NULL; END$$
DELIMITER ;
CREATE VIEW tiers AS SELECT o.id, o.tier FROM (`owner` o);
ALTER TABLE `owner` ADD PRIMARY KEY (`id`);
ALTER TABLE `account` ADD PRIMARY KEY (`id`), ADD KEY `by_owner` (`owner_id`, `note`);
ALTER TABLE `account` MODIFY `id` int NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=2;
ALTER TABLE `account` ADD CONSTRAINT `owned` FOREIGN KEY (`owner_id`) REFERENCES `owner` (`id`) ON DELETE CASCADE;
"""

POSTGRES_MIGRATIONS = """\
CREATE TABLE draft (id serial PRIMARY KEY, title text UNIQUE, size text, old int);
INSERT INTO draft VALUES (DEFAULT, 'a', '7', 0);
ALTER TABLE draft RENAME TO item;
ALTER TABLE item RENAME title TO label;
ALTER TABLE item ADD COLUMN price int DEFAULT 3, DROP COLUMN old, ALTER size TYPE int USING size::int;
INSERT INTO item VALUES (DEFAULT, 'b', 8, 4);
"""

MYSQL_MIGRATIONS = """\
CREATE TABLE draft (id int AUTO_INCREMENT PRIMARY KEY, title varchar(9) UNIQUE, size varchar(9), old int);
INSERT INTO draft VALUES (NULL, 'a', '7', 0);
RENAME TABLE draft TO item;
ALTER TABLE item CHANGE title label varchar(20);
ALTER TABLE item ADD COLUMN price int DEFAULT 3 AFTER size, DROP COLUMN old, MODIFY size int;
INSERT INTO item VALUES (NULL, 'b', 8, 4);
"""
