# shellcheck shell=bash
# Every kind of change to rows arrives, by steps alone.

every_change() {
  local options=(--source 'SELECT * FROM scores WHERE score >= 50' --order-by 'score DESC, id'
    --value 'to_jsonb(source)')
  follow "${options[@]}"
  mirrors board
  sql <<'SQL'
INSERT INTO scores VALUES (201, 500, E'quote " \\ é'), (202, 1, 'hidden');
UPDATE scores SET score = score + id WHERE id <= 20;
UPDATE scores SET name = NULL WHERE id = 21;
UPDATE scores SET id = -id WHERE id BETWEEN 30 AND 35;
UPDATE scores SET score = 0 WHERE id BETWEEN 40 AND 45;
DELETE FROM scores WHERE id BETWEEN 50 AND 55;
UPDATE scores SET name = (SELECT string_agg(md5(i::text), '') FROM generate_series(1, 500) AS i) WHERE id = 60;
BEGIN; DELETE FROM scores; ROLLBACK;
BEGIN; UPDATE scores SET score = 70 WHERE id = 70; SAVEPOINT a; DELETE FROM scores; ROLLBACK TO a;
UPDATE scores SET score = 71 WHERE id = 71; COMMIT;
BEGIN; UPDATE scores SET score = 80 WHERE id = 80; PREPARE TRANSACTION 'kept';
BEGIN; UPDATE scores SET score = 81 WHERE id = 81; PREPARE TRANSACTION 'dropped';
SQL
  mirrors board 'score >= 50'
  sql -c "COMMIT PREPARED 'kept'" -c "ROLLBACK PREPARED 'dropped'" \
    -c 'UPDATE scores SET score = 60 WHERE id IN (40, 60, 202)'
  mirrors board 'score >= 50'

  run "${options[@]}" --check
  same "$(count_in 'scores WHERE score >= 50')" "$(run --scan | wc -l)"
  [[ $(run --scan --json | sed -n 1p) == '{"fields": {"score": 500, "id": 201}, '* ]]
  same t "$(sql -v manifest="$(native manifests)" <<'SQL'
SELECT m -> 'version' = '2' AND (m ->> 'rows')::int = count(*) AND m ->> 'sum' = lpad(to_hex(
  ((sum(('x' || left(encode(sha256(int4send(length(k)) || k || int4send(length(v)) || v), 'hex'), 16))::bit(64)::bigint)
    % two_64 + two_64 * 1.5) % two_64 - two_64 / 2)::bigint), 16, '0')
FROM scores, CAST(:'manifest' AS jsonb) AS m, power(2::numeric, 64) AS two_64,
     schottky_key(schottky_desc(score), id) AS k, convert_to(to_jsonb(scores)::text, 'UTF8') AS v
WHERE score >= 50 GROUP BY m, two_64
SQL
  )"
  sql -c 'DELETE FROM scores'
  mirrors true
  sql -c "INSERT INTO scores VALUES (1, 99, 'alone')"
  mirrors board
  same 1 "$(times_logged ^exported)"
  wait_until grep -qE '^applied [0-9]+ rows?, lag [0-9]+ ms' "$LOG"
  stop
  leaves_nothing
}
check_on "$ALL" 'inserts, updates, deletes, rollbacks and prepared transactions' every_change

large_changes() {
  follow "${BOARD[@]}" --prefix a/
  sql -c "INSERT INTO scores SELECT i, i % 7, 'many' FROM generate_series(201, 25000) AS i"
  sql -c 'DELETE FROM scores WHERE id % 2 = 0' -c 'UPDATE scores SET score = 8 WHERE id < 9'
  catch_up
  run "${BOARD[@]}" --prefix a/ --check
  (($(times_logged '^exporting afresh') > 0))
  # A row that an export took away must leave no locator behind.
  sql -c "INSERT INTO scores VALUES (2, 1, 'back')"
  catch_up
  same 12501 "$(run --prefix a/ --scan --json | wc -l)"
  stop

  fails_with 'already holds an export' run --follow --source scores --order-by 'score DESC, id' \
    --value name --prefix a/
  run "${BOARD[@]}" --prefix a/ --replace
  [[ $(native records) == '{"collations"'*'"version":1}' ]]
  [[ $STORE != valkey ]] || same '' "$(valkey keys "{${PLACE#*/}}:rows*")"
  fails_with 'already holds an export' run --follow "${BOARD[@]}" --prefix a/
  follow "${BOARD[@]}" --prefix a/ --replace
  stop
}
check_on "$ALL" 'a large transaction is exported afresh, and one-off exports take turns' large_changes

by_name() { rows_of 'schottky_key(name)' "''" 'FROM scores ORDER BY name'; }

duplicate_keys() {
  local good
  follow --source scores --order-by name
  sql -c "UPDATE scores SET name = 'player ' || 3 - id WHERE id <= 2"
  mirrors by_name
  same 1 "$(times_logged ^exported)"
  good=$(native rows)
  sql -c "BEGIN; DELETE FROM scores WHERE id = 9; UPDATE scores SET name = 'player 7' WHERE id = 8; COMMIT"
  ends_with 'two rows have the same key.*The row has \(player 7\)'
  same "$good" "$(native rows)"
  leaves_nothing
}
check_on "$ALL" 'rows can swap keys, but two rows with one key stop it' duplicate_keys

# stops_at UPDATE PATTERN
stops_at() {
  local good
  follow --source scores --order-by name --value 'nullif(100 / score, 100)'
  good=$(native rows)
  sql -c "UPDATE scores SET $1"
  ends_with "$2"
  same "$good" "$(native rows)"
  sql -c "UPDATE scores SET name = 'player ' || id, score = 100"
}

bad_rows() {
  stops_at "name = repeat('x', 600) WHERE id = 5" 'the store allows 511.*The row has \(xxx'
  stops_at "name = 'twin' WHERE id < 3" 'the same key.*The row has \(twin'
  stops_at 'score = 1 WHERE id = 6' 'value is NULL.*The row has \(player 6'
  stops_at 'score = 0 WHERE id = 6' 'error: division by zero'
}
check_on lmdb 'a long key, a NULL value or an error stops it at the last good snapshot' bad_rows

odd() { rows_of 'schottky_key(n)' 'to_jsonb(o)' 'FROM (SELECT n, amount FROM odd) AS o ORDER BY n'; }

odd_identities() {
  sql <<'SQL'
CREATE TYPE pair AS (a text, b float8);
CREATE TABLE odd (amount numeric, "Label" text, at timestamptz, tags int[], p pair, c char(3), flag bool,
                  n serial, PRIMARY KEY (amount, "Label", at, tags, p, c, flag));
ALTER TABLE odd ALTER "Label" SET STORAGE EXTERNAL;
INSERT INTO odd SELECT 1.0, label, '2030-01-01Z', '{1,NULL}', ('"', 0.1 + 0.2::float8)::pair, 'a', true
FROM unnest(ARRAY['', 'NULL', E'\\"{,}'' é\n', repeat('long', 600)]) AS label;
SQL
  PGTZ=Asia/Kathmandu PGOPTIONS='-c DateStyle=German -c extra_float_digits=-5' \
    follow --source 'SELECT n, amount FROM odd ORDER BY at' --order-by n --value 'to_jsonb(source)'
  sql -c 'UPDATE odd SET n = n + 10'
  mirrors odd
  sql -c 'UPDATE odd SET amount = 1.000, n = n + 10'
  mirrors odd
  sql -c 'DELETE FROM odd WHERE n % 2 = 0'
  mirrors odd
  same 1 "$(times_logged ^exported)"
  stop
}
check_on lmdb 'any primary key will do, even one that the source leaves out' odd_identities

loose() { rows_of 'schottky_key(n)' 'to_jsonb(loose)' 'FROM loose ORDER BY n'; }

loose_equality() {
  sql -c "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0"
  local -x PGDATABASE=latin PGCLIENTENCODING=UTF8
  sql <<'SQL'
CREATE EXTENSION schottky;
CREATE EXTENSION citext;
CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE TABLE loose (a citext, b text COLLATE blind, c float4, d bytea, e interval, f bit(2), n int,
                    PRIMARY KEY (a, b, c, d, e, f));
INSERT INTO loose SELECT 'aé', 'é', 0, int4send(i), '1 day', '10', i FROM generate_series(1, 9) AS i;
ALTER DATABASE latin SET bytea_output = escape;
ALTER DATABASE latin SET IntervalStyle = sql_standard;
ALTER DATABASE latin SET standard_conforming_strings = off;
ALTER DATABASE latin SET default_transaction_isolation = serializable;
ALTER DATABASE latin SET default_transaction_read_only = on;
ALTER DATABASE latin SET idle_session_timeout = 800;
SQL
  follow --source loose --order-by n --value 'to_jsonb(loose)'
  local -x PGOPTIONS='-c default_transaction_read_only=off -c bytea_output=hex -c IntervalStyle=postgres'
  local change
  for change in "a = 'Aé'" "b = 'E'" "c = '-0'" "e = '24:00'" 'n = -n'; do
    sql -c "UPDATE loose SET $change WHERE n % 2 = 0"
    mirrors loose
  done
  sql -c 'DELETE FROM loose WHERE n < 0'
  mirrors loose
  same 1 "$(times_logged ^exported)"
  stop
}
check_on lmdb 'primary keys that are equal but spelled anew, in LATIN1 and under odd settings' loose_equality

ready_keys() {
  sql -c 'ALTER TABLE scores REPLICA IDENTITY FULL,
    ADD key bytea GENERATED ALWAYS AS (schottky_key(schottky_desc(score), id)) STORED'
  follow --source scores --key key --value 'to_jsonb(scores)'
  sql -c 'UPDATE scores SET score = id WHERE id < 9' -c 'DELETE FROM scores WHERE id = 9'
  mirrors board
  stop

  sql -c 'CREATE UNIQUE INDEX by_id ON scores (id)' \
    -c 'ALTER TABLE scores DROP CONSTRAINT scores_pkey, REPLICA IDENTITY USING INDEX by_id'
  follow --source scores --key key --value 'to_jsonb(scores)'
  sql -c 'UPDATE scores SET id = -id WHERE id < 9'
  mirrors board
  stop
}
check_on lmdb '--key, under REPLICA IDENTITY FULL or USING INDEX' ready_keys

edits() {
  follow "${BOARD[@]}"
  native delete "$(hex 'schottky_key(schottky_desc(100), 7)')"
  same $'missing\t100\t7' "$(exits_with 1 run "${BOARD[@]}" --check)"
  fails_with 'has been edited' run --scan --json
  stop
  fails_with 'has been edited' run "${BOARD[@]}" --follow
  follow "${BOARD[@]}" --replace --force
  mirrors board

  local first=$FOLLOWER
  follow "${BOARD[@]}"
  local second=$FOLLOWER
  FOLLOWER=$first ends_with 'another follower has taken over'
  sql -c 'UPDATE scores SET score = 1 WHERE id = 1'
  mirrors board
  FOLLOWER=$second stop
  leaves_nothing
}
check_on 'lmdb valkey' "another program's edits are found, and a second follower takes over" edits

shows_status() { grep -qa 'applied 1 row, lag' "$WORK/terminal"; }

on_terminal() {
  script -qefc "echo \$\$ >$WORK/pid; exec schottky-export --to $TARGET --follow --source scores \
    --order-by id" "$WORK/terminal" >/dev/null &
  wait_until grep -qas following "$WORK/terminal"
  sql -c 'DELETE FROM scores WHERE id = 1'
  wait_until shows_status
  kill -TERM "$(<"$WORK/pid")"
  wait $!
  grep -qa $'\r\e\\[Kapplied 1 row' "$WORK/terminal"
}
check_on lmdb 'a terminal gets a status line' on_terminal
