# shellcheck shell=bash
# Which tokens a definition takes back.

new_database cursors
sql -o /dev/null -c "CREATE TYPE mood AS ENUM ('sad', 'happy')" -c "CREATE TYPE day AS (moods mood[])" \
  -c "SELECT schottky_define('top', 'likes bigint DESC, id bigint')" \
  -c "SELECT schottky_define('felt', 'mood mood, day day')"
token=$(sql -c 'SELECT top_cursor(top(150, 50))')
felt_token=$(sql -c "SELECT felt_cursor(felt('happy', ROW('{sad}')))")

round_trips() {
  sql -o /dev/null -c "SELECT schottky_define('blob', 'bytes bytea')"
  same t "$(sql -c "SELECT bool_and(blob_from_cursor(token) = key AND token ~ '^[A-Za-z0-9_-]+$')
    FROM generate_series(0, 320) AS i, blob(decode(left(repeat(md5(i::text), 20), 2 * i), 'hex')) AS key,
         blob_cursor(key) AS token")"
  same 't|t|32' "$(sql -c "SELECT top_from_cursor(E' $token\\r\\n') = top(150, 50),
    top_from_cursor(NULL) IS NULL, length('$token')")"
}

damage_is_refused() {
  sql -c "CREATE FUNCTION is_taken(token text) RETURNS boolean LANGUAGE plpgsql AS
    'BEGIN RETURN felt_from_cursor(token) IS NOT NULL; EXCEPTION WHEN SQLSTATE ''22S01'' THEN RETURN false; END'"
  same "$felt_token" "$(sql -c "SELECT DISTINCT tried
    FROM generate_series(1, length('$felt_token') + 1) AS place, generate_series(33, 127) AS code,
         unnest(ARRAY[overlay('$felt_token' PLACING chr(code) FROM place), left('$felt_token', place - 1)]) AS tried
    WHERE is_taken(tried)")"
}

others_refuse_it() {
  local fields
  for fields in 'likes timestamptz DESC, id bigint' 'likes bigint, id bigint' 'likes bigint DESC' \
    'likes bigint DESC NULLS LAST, id bigint' 'views bigint DESC, id bigint'; do
    # The connection has read the token before, under the definition that is then replaced.
    refused 22S01 "SELECT top_from_cursor('$token'); SELECT schottky_define('top', '$fields', replace => true);
      SELECT top_from_cursor('$token')"
  done
}

other_expressions_refuse_it() {
  sql -o /dev/null -c 'CREATE TABLE books (title text, author text)' \
    -c "SELECT schottky_define('by_' || name, source => 'books', order_by => format('lower(%s)', name))
        FROM unnest('{title, author}'::text[]) AS name"
  refused 22S01 "SELECT by_author_from_cursor(by_title_cursor(by_title('a')))"
}

other_weights_refuse_it() {
  local token
  sql -o /dev/null -c "SELECT schottky_define('named', 'name text COLLATE \"en-x-icu\"')"
  token=$(sql -c "SELECT named_cursor(named('a'))")
  refused 22S01 "SELECT schottky_define('named', 'name text COLLATE \"sv-x-icu\"', replace => true);
    SELECT named_from_cursor('$token')"
}

other_ranks_refuse_it() {
  refused 22S01 "SELECT schottky_drop('felt'); ALTER TYPE mood ADD VALUE 'ok' BEFORE 'happy';
    SELECT schottky_define('felt', 'mood mood, day day'); SELECT felt_from_cursor('$felt_token')"
}

outlives_harmless_changes() {
  same t "$(sql -c "ALTER TYPE mood ADD VALUE 'elated'" -c "ALTER TYPE mood RENAME VALUE 'sad' TO 'glum'" \
    -c 'ALTER TYPE mood RENAME TO feeling' -c 'ALTER TYPE day RENAME ATTRIBUTE moods TO feelings' \
    -c "SELECT felt_from_cursor('$felt_token') = felt('happy', ROW('{glum}'))")"
}

outlives_a_restore() {
  createdb cursors_restored --template template0
  pg_dump | sql -d cursors_restored >/dev/null
  same t "$(sql -d cursors_restored -c "SELECT top_from_cursor('$token') = top(150, 50)")"
}

check "a cursor is short and URL-safe, and gives its key back" round_trips
check "a cursor with any letter changed, added or cut off is refused" damage_is_refused
check "a cursor of other fields is refused" others_refuse_it
check "a cursor of another expression is refused" other_expressions_refuse_it
if server_has_icu; then check "a cursor of other weights is refused" other_weights_refuse_it; fi
check "a cursor of other ranks is refused" other_ranks_refuse_it
check "a key is not compared with another definition's cursor" refused '42804.*differ in field 1' \
  "SELECT felt('sad') > top_from_cursor('$token')"
check "a cursor outlives appended labels and new names" outlives_harmless_changes
check "a cursor outlives a dump and restore" outlives_a_restore
check "only a definition has cursors" refused 42809 "SELECT schottky_cursor_defined('', 'now()')"
