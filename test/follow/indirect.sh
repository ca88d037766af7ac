# shellcheck shell=bash
# A source's rows also depend on definitions that its query does not name.

json_cast() {
  sql <<'SQL'
CREATE TYPE mood AS ENUM ('calm');
ALTER TABLE scores ADD moods mood[] DEFAULT '{calm}';
CREATE FUNCTION as_json(mood) RETURNS json IMMUTABLE RETURN '1'::json;
SQL
  follow "${BOARD[@]}"
  after_each board <<'SQL'
CREATE CAST (mood AS json) WITH FUNCTION as_json
CREATE OR REPLACE FUNCTION as_json(mood) RETURNS json IMMUTABLE RETURN '2'::json
DROP CAST (mood AS json)
SQL
  stop
}
check_on lmdb 'a cast that to_jsonb looks up' json_cast

text_search() {
  local value
  sql <<'SQL'
UPDATE scores SET name = 'the players';
CREATE TEXT SEARCH DICTIONARY plain (TEMPLATE = simple);
CREATE TEXT SEARCH CONFIGURATION names (PARSER = default);
CREATE FUNCTION parsed(text) RETURNS tsvector IMMUTABLE RETURN to_tsvector('names', $1);
CREATE FUNCTION opaque(text) RETURNS tsvector IMMUTABLE LANGUAGE sql AS $$ SELECT to_tsvector('names', $1) $$;
SQL
  for value in "to_tsvector('names', name)" 'parsed(name)' 'opaque(name)'; do
    follow --source scores --order-by id --value "$value::text" --replace
    after_each labelled "$value" <<'SQL'
ALTER TEXT SEARCH CONFIGURATION names ADD MAPPING FOR asciiword WITH plain
ALTER TEXT SEARCH DICTIONARY plain (STOPWORDS = english)
ALTER TEXT SEARCH CONFIGURATION names DROP MAPPING FOR asciiword; ALTER TEXT SEARCH DICTIONARY plain (STOPWORDS)
SQL
    stop
  done
}
check_on lmdb 'text search configurations and dictionaries' text_search

# Such a body's names are looked up when it runs.
late_names() {
  local options=(--source scores --order-by id --value 'opaque(name)' --slot board)
  sql <<'SQL'
CREATE SCHEMA blue;
CREATE SCHEMA green;
CREATE FUNCTION blue.tail() RETURNS text IMMUTABLE RETURN 'blue';
CREATE FUNCTION green.tail() RETURNS text IMMUTABLE RETURN 'green';
CREATE OPERATOR !!! (RIGHTARG = text, FUNCTION = upper);
CREATE TYPE pair AS (a text, b text);
CREATE TYPE amount AS (value numeric(5, 1));
CREATE FUNCTION first_of(pair) RETURNS text IMMUTABLE RETURN $1.a;
CREATE FUNCTION opaque(text) RETURNS text IMMUTABLE LANGUAGE sql
  AS $$ SELECT (!!! $1) || ($1, $1)::pair::text || blue.tail() || (ROW(1)::amount).value $$;
SQL
  follow "${options[@]}"
  after_each labelled 'opaque(name)' <<'SQL'
ALTER SCHEMA blue RENAME TO old; ALTER SCHEMA green RENAME TO blue
DROP OPERATOR !!! (NONE, text); CREATE OPERATOR !!! (RIGHTARG = text, FUNCTION = reverse)
CREATE CAST (pair AS text) WITH FUNCTION first_of
ALTER TYPE amount ALTER ATTRIBUTE value TYPE numeric(5, 2)
CREATE SCHEMA unrelated; CREATE TABLE unrelated.t (); CREATE OPERATOR pg_temp.!!! (RIGHTARG = text, FUNCTION = upper)
SQL
  same 5 "$(times_logged ^exported)"
  stop

  sql -c "CREATE OR REPLACE FUNCTION opaque(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN tail(); END'"
  PGOPTIONS='-c search_path=postgres,public,old' follow "${options[@]}"
  stop
  local -x PGOPTIONS='-c search_path=postgres,public,blue'
  follow "${options[@]}"
  mirrors labelled 'opaque(name)'
  stop
  sql -c 'DROP SCHEMA old, blue, unrelated CASCADE'
}
check_on lmdb 'schemas, operators, casts, types and the search path of a body that is a string' late_names

# There are 2^32 ways down to the enum. The server's own checks take every way up and down from a
# new attribute, so the two halves are made apart, and joined last.
shared_types() {
  sql <<'SQL'
CREATE SCHEMA nest;
CREATE TYPE nest.level32 AS ENUM ('old');
SELECT format('CREATE TYPE nest.level%s AS ()', i) FROM generate_series(0, 31) AS i \gexec
SELECT format('ALTER TYPE nest.level%s ADD ATTRIBUTE a nest.level%s, ADD ATTRIBUTE b nest.level%2$s', i, i + 1)
FROM generate_series(0, 31) AS i ORDER BY abs(i - 16) DESC \gexec
CREATE FUNCTION opaque(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN $1; END';
SQL
  follow --source scores --order-by id --value 'opaque(name)'
  after_each labelled 'opaque(name)' <<<"ALTER TYPE nest.level32 RENAME VALUE 'old' TO 'new'"
  same 2 "$(times_logged ^exported)"
  stop
  sql -c 'DROP SCHEMA nest CASCADE'
}
check_on lmdb 'a type that many others hold is looked at once' shared_types
