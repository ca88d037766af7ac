-- Definitions that the update must complete with care, and a view that must not get in its way.
CREATE EXTENSION schottky;
CREATE ROLE author;
CREATE ROLE squatter;
GRANT CREATE ON SCHEMA public TO author, squatter;

SET ROLE author;
SELECT schottky_define('page_key', 'id int, title text COLLATE "C" DESC');
SELECT schottky_define('taken', 'id int');
SELECT schottky_define(repeat('n', 54), 'a int');
CREATE VIEW audit AS SELECT ok FROM schottky_verify(source => 'pg_am', order_by => 'amname');

SET ROLE squatter;
CREATE FUNCTION taken_cursor(bytea) RETURNS text RETURN 'squatted';
CREATE FUNCTION schottky_prefix_defined(bytea, text, text) RETURNS schottky_span RETURN NULL::schottky_span;
SELECT schottky_define('broken', 'id int');
CREATE OR REPLACE FUNCTION broken(id int) RETURNS bytea RETURN NULL::bytea;

RESET ROLE;
REVOKE CREATE ON SCHEMA public FROM author;
