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

-- Each refusal's hint works: take every way out that it names.
CREATE FUNCTION follow_hint(string text, settings text, OUT hint text, OUT ways int) LANGUAGE plpgsql AS $$
DECLARE
  name text;
BEGIN
  EXECUTE format('CREATE COLLATION %I (provider = icu, locale = %L)', md5(string || settings), settings);
  EXECUTE format('SELECT schottky_key($1 COLLATE %I)', md5(string || settings)) USING string;
EXCEPTION WHEN feature_not_supported OR program_limit_exceeded THEN
  GET STACKED DIAGNOSTICS hint = pg_exception_hint;
  ways := 0;
  FOR name IN SELECT (regexp_matches(hint, 'COLLATE ("[^"]+")', 'g'))[1] LOOP
    EXECUTE format('SELECT schottky_key($1 COLLATE %s)', name) USING string;
    ways := ways + 1;
  END LOOP;
  IF hint LIKE '%normalize(the_text, NFD)%' THEN
    EXECUTE format('CREATE COLLATION %I (provider = icu, locale = %L)', md5(settings || string), settings);
    EXECUTE format('SELECT schottky_key(normalize($1, NFD) COLLATE %I)', md5(settings || string)) USING string;
    ways := ways + 1;
  END IF;
END $$;
SELECT settings, followed.* FROM (VALUES
  (U&'#\FE0F\20E3', 'und-u-ka-shifted'),
  (U&'\00A0\FFFE', 'und-u-ka-shifted-ks-level4'),
  (U&'\30D6\17CF', 'fr-CA'),
  (U&'\00F2\031B', 'vi'),
  (U&'\00E2\0316', 'und-u-ks-identic'),
  (U&'\00E2\0316#\FE0F\20E3', 'und-u-ka-shifted-ks-identic'),
  (U&'\0661\0662', 'sv-u-kn'),
  ('7q', 'und-u-kr-latn-digit'),
  (U&'#\FE0F\20E3' || repeat(U&'\0301', 2000), 'und-u-ka-shifted'),
  (repeat('a', 16777217), 'und')
) AS refused (string, settings), follow_hint(string, settings) AS followed;

-- ICU is quadratic in a run of marks, so long runs share one allowance. Short ones are free.
SELECT length(schottky_key(repeat(U&'\0F71', 1000) || 'a' COLLATE "und-x-icu")) > 0 AS one_long_run,
       length(schottky_key(repeat('a' || repeat(U&'\0F71', 30), 100) COLLATE "und-x-icu")) > 0 AS short_runs;
SELECT schottky_key(repeat(U&'\0F71', 40000) COLLATE "und-x-icu");
\set VERBOSITY sqlstate
SELECT schottky_key(repeat('a' || repeat(U&'\0F73', 31), 33) COLLATE "und-x-icu");
SELECT schottky_key(repeat(U&'\+01D165\0301', 501) COLLATE "und-x-icu");
-- Many slow strings in one value can be cancelled. Without that, the last would give another error.
SET statement_timeout = '100ms';
SELECT schottky_key((array_fill(repeat(U&'\0F71', 1000), '{3000}') || repeat(U&'\0F71', 1001)) COLLATE "und-x-icu");
RESET statement_timeout;
\set VERBOSITY default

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
