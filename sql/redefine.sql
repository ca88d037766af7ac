-- Definitions from a table, defining again, dropping, decoding prefixes, and verifying a definition.
\set SHOW_CONTEXT errors
\pset format unaligned
CREATE SCHEMA test_redefine;
SET search_path = test_redefine, public;

CREATE DOMAIN required AS int NOT NULL;
CREATE TABLE posts (id required, title varchar(9) COLLATE "POSIX", price numeric(6, 2));
INSERT INTO posts VALUES (1, 'b', 1.5), (2, 'a', NULL), (3, 'B', 2);

SELECT schottky_define('k', source => 'posts', order_by => 'title DESC, price NULLS FIRST, id');
SELECT schottky_define('computed', source => 'posts', order_by => 'lower(title), -id, id + 1, 1');
SELECT name, fields FROM schottky_definitions WHERE schema = 'test_redefine'::regnamespace ORDER BY name;
SELECT decoded.* FROM unnest(ARRAY['', k('a long title'), k(NULL, 1.5), k('a', 2, 3)]) AS key, k_decode_prefix(key) AS decoded;
SELECT k_decode_prefix(substr(k('abc'), 1, 3));
SELECT k_decode_prefix(k('a', 2, 3) || '\x00');

-- Errors quote what was written.
SELECT schottky_define('bad', 'tenant, rating desc');
SELECT schottky_define('bad', 'tenant int, rating desc');
SELECT schottky_define('bad', 'tenant int, rating int decs, id int');
SELECT schottky_define('bad', 'tenant int, rating int + 1');
SELECT schottky_define('bad', 'a int, a int');
SELECT schottky_define('bad', source => 'posts', order_by => 'title decs, id');
SELECT schottky_define('bad', 'posts', 'title');
SELECT schottky_define(name => 'k', fields => 'id int');
CREATE FUNCTION taken_cursor(bytea) RETURNS text RETURN 'mine';
SELECT schottky_define('taken', 'id int');

-- The same fields leave the index alone, and others are refused while it exists.
CREATE INDEX by_key ON posts (k(title, price, id));
SELECT k_cursor(k('a', 2, 3)) AS token \gset
SELECT schottky_define('k', source => 'posts', order_by => 'title DESC, price NULLS FIRST, id', if_not_exists => true);
SELECT schottky_define('k', 'id int', if_not_exists => true);
SELECT schottky_define('k', 'id int', replace => true);
DROP FUNCTION k_from_cursor;
SELECT schottky_define('k', 'title varchar COLLATE "POSIX" DESC, price numeric(9, 4) NULLS FIRST, id int', replace => true);
SELECT k_decode(k_from_cursor(:'token')), k_decode_prefix(k('a', 2)), 'by_key'::regclass;

-- A definition against the table, and a key against the definition.
SELECT schottky_define('wide', 'id bigint'), schottky_define('narrow', 'id smallint'), schottky_define('rough', 'n float4');
SELECT definition, key, ok, first_fault ->> 'cause' AS cause
FROM (VALUES ('k', NULL, NULL), ('k', NULL, 'k(title, price, id)'), ('k', NULL, 'schottky_key(title, price, id)'),
             ('wide', NULL, NULL), ('wide', NULL, 'schottky_key(id)'), ('wide', 'id DESC', NULL),
             ('rough', 'id + 1000000000', NULL),
             (NULL, 'id', 'wide(id)'), (NULL, 'id', 'wide(id + 1)')) AS tried (definition, order_by, key),
     schottky_verify('posts', order_by, key, definition);
SELECT schottky_verify('posts', 'k(title, price, id)');
SELECT schottky_verify('posts', definition => 'narrow');
SELECT schottky_verify('posts', 'id', definition => 'k');
SELECT schottky_verify('posts', definition => 'computed');
SELECT schottky_verify('posts', definition => 'absent');

CREATE VIEW lowest AS SELECT wide(0);
SELECT schottky_define('wide', 'id int', replace => true);
DROP VIEW lowest;
SELECT schottky_drop('k');
SELECT schottky_drop('k', cascade => true);
SELECT schottky_drop('k', if_exists => true), schottky_drop('nowhere.k', if_exists => true);
SELECT count(schottky_drop(name)) FROM schottky_definitions WHERE schema = 'test_redefine'::regnamespace;
SELECT proname AS left_behind FROM pg_proc WHERE pronamespace = 'test_redefine'::regnamespace;
