-- Each field follows its own collation, whatever the plan. collation_1.out is for servers without ICU.
\set SHOW_CONTEXT never
\pset format unaligned
CREATE SCHEMA test_collation;
SET search_path = test_collation, public;

SELECT count(*) = 0 AS no_icu FROM pg_collation WHERE collname = 'sv-x-icu' \gset
\if :no_icu
\quit
\endif

CREATE TABLE words (sv text COLLATE "sv-x-icu", de text COLLATE "de-x-icu", plain text, id name);
INSERT INTO words SELECT a, b, a, a FROM unnest('{z,ö}'::text[]) AS a, unnest('{z,ö}'::text[]) AS b;

-- Swedish has ö after z, and German before it.
SELECT sv, de FROM words ORDER BY schottky_key(schottky_asc(sv), schottky_asc(de));
SELECT sv, de FROM words
ORDER BY schottky_key(schottky_asc(sv COLLATE "de-x-icu"), schottky_text(de COLLATE "sv-x-icu"));

-- Several bare arguments must agree.
SELECT bool_and(schottky_key(sv, sv) = schottky_key(schottky_asc(sv), schottky_asc(sv))) AS agree FROM words;
SELECT schottky_key(sv, de) FROM words;
SELECT schottky_key(sv, plain) FROM words;
SELECT schottky_key(id, plain) FROM words;
SELECT schottky_key(sv || de) FROM words;
SELECT schottky_key(schottky_desc(sv || de)) FROM words;

-- The planner drops an argument's collation in each of these.
SELECT schottky_key('ö'::text COLLATE "sv-x-icu")::text AS swedish \gset
SELECT bool_and(schottky_key(coalesce('ö', sv)) = :'swedish') AS folded,
       bool_and(schottky_key(schottky_asc(coalesce('ö', sv)), schottky_asc(de)) = :'swedish' || schottky_key(de)) AS wrapped
FROM words;
SET plan_cache_mode = force_custom_plan;
PREPARE pick (boolean) AS SELECT bool_and(schottky_key(CASE WHEN $1 THEN 'ö' ELSE sv END) = :'swedish') AS arm FROM words;
EXECUTE pick(true);
CREATE VIEW both_columns AS SELECT sv AS word FROM words UNION ALL SELECT plain FROM words;
SELECT count(*) AS pushed_down FROM both_columns WHERE schottky_key(word) = :'swedish';

-- A column of a record has its own collation, and an element has the array's.
SELECT sv, de FROM words ORDER BY schottky_key(ROW(sv, de));
SELECT DISTINCT ON (schottky_key(ARRAY[de])) de FROM words ORDER BY schottky_key(ARRAY[de]);

-- The bounds argument must not lend the ends its collation.
SELECT schottky_bounds('', plain, NULL, 'asc', '[)' COLLATE "sv-x-icu") FROM words;

-- Decoding reads the text, and needs the collation to find it.
SELECT * FROM schottky_decode(:'swedish') AS (word text COLLATE "de-x-icu");
\set VERBOSITY sqlstate
SELECT * FROM schottky_decode(:'swedish') AS (word text COLLATE "C");
\set VERBOSITY default

-- Under a nondeterministic collation, equal strings share a key that cannot be decoded.
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
SELECT schottky_key('Ada'::text COLLATE any_case) = schottky_key('ADA'::text COLLATE any_case) AS tie;
SELECT * FROM schottky_decode(schottky_key('Ada'::text COLLATE any_case)) AS (name text COLLATE any_case);
SELECT schottky_key(payload) = schottky_key('Ada'::text COLLATE any_case) AS opaque
FROM schottky_decode(schottky_key('Ada'::text COLLATE any_case)) AS (payload bytea);
CREATE EXTENSION citext;
SELECT schottky_key('Ada'::citext COLLATE any_case);
DROP EXTENSION citext;

-- Where ICU's comparison contradicts its own keys, there is an error and no key.
CREATE COLLATION digits_last (provider = icu, locale = 'und-u-kr-latn-digit');
SELECT schottky_key('7q'::text COLLATE digits_last);
CREATE COLLATION shifted (provider = icu, locale = 'und-u-ka-shifted');
SELECT schottky_key('a-b'::text COLLATE shifted) < schottky_key('ac'::text COLLATE shifted) AS ordinary;
SELECT schottky_key(U&'-\0E4D'::text COLLATE shifted);

-- Partition bounds cannot be rebuilt, so they may not hold weights.
CREATE TABLE by_word (word text COLLATE "sv-x-icu") PARTITION BY RANGE (schottky_key(word));
CREATE TABLE by_word (word text COLLATE "sv-x-icu") PARTITION BY RANGE (schottky_key(word COLLATE "C"));

-- A definition fixes the collation, whatever the argument's is.
SELECT schottky_define('word_key', 'word text COLLATE "sv-x-icu"');
SELECT count(*) AS pinned FROM words WHERE word_key(de) = :'swedish' AND word_key('ö' COLLATE "C") = :'swedish';

SELECT ok, rows FROM schottky_verify('words', 'sv DESC, de, plain COLLATE any_case');
SELECT misordered FROM schottky_verify('words', 'sv', 'schottky_key(sv COLLATE "de-x-icu")');
SELECT count(DISTINCT schottky_describe('words', order_by) ->> 'fingerprint') AS different
FROM unnest('{sv, de, plain, "plain COLLATE any_case", "plain COLLATE shifted"}'::text[]) AS order_by;
