# shellcheck shell=bash
# DDL changes a source's rows with no word in the stream.

# after_each COMMAND: runs each line of standard input, then an UPDATE, and compares the store.
after_each() {
  local statement
  while read -r statement; do
    echo "$statement"
    sql -c "$statement" -c 'UPDATE scores SET score = score + 1 WHERE id % 50 = 1'
    mirrors "$@"
  done
}

table_ddl() {
  sql -c "CREATE TYPE mood AS ENUM ('calm')"
  follow "${BOARD[@]}"
  after_each board <<'SQL'
ALTER TABLE scores ADD mood mood DEFAULT 'calm'
ALTER TYPE mood RENAME VALUE 'calm' TO 'glad'
ALTER TABLE scores RENAME name TO nickname
ALTER TABLE scores DROP nickname
ALTER TABLE scores ALTER score TYPE int USING id
TRUNCATE scores; INSERT INTO scores VALUES (1, 1), (2, 2)
CREATE TABLE next (LIKE scores INCLUDING ALL); INSERT INTO next VALUES (51, 3); DROP TABLE scores; ALTER TABLE next RENAME TO scores
DO $$ BEGIN EXECUTE (SELECT format('ALTER PUBLICATION %I DROP TABLE scores', pubname) FROM pg_publication); END $$
DO $$ BEGIN EXECUTE (SELECT format('DROP PUBLICATION %I', pubname) FROM pg_publication); END $$
SQL
  local good
  good=$(native rows)
  sql -c 'ALTER TABLE scores ALTER score TYPE bigint'
  ends_with 'another fingerprint'
  same "$good" "$(native rows)"
  leaves_nothing
}
check_on lmdb 'DDL on the table, its types and its publication' table_ddl

by_tier() { rows_of 'schottky_key(tier(score), id)' 'tier(score)' 'FROM scores ORDER BY tier(score), id'; }

computed_enum() {
  local options=(--source scores --order-by 'tier(score), id' --value 'tier(score)' --slot board)
  sql <<'SQL'
CREATE TYPE tier AS ENUM ('low', 'high');
CREATE FUNCTION tier(score int) RETURNS tier IMMUTABLE
  RETURN CASE WHEN score > 100 THEN 'high'::tier ELSE 'low' END;
SQL
  follow "${options[@]}"
  sql -c "ALTER TYPE tier ADD VALUE 'none' BEFORE 'low'"
  ends_with 'another fingerprint'
  fails_with 'another fingerprint' run --follow "${options[@]}"
  follow "${options[@]}" --replace
  mirrors by_tier
  stop
}
check_on lmdb 'a change to an enum that only a function returns' computed_enum

partition_ddl() {
  sql <<'SQL'
ALTER TABLE scores RENAME TO low;
CREATE TABLE scores (LIKE low INCLUDING ALL) PARTITION BY RANGE (id);
ALTER TABLE scores ATTACH PARTITION low FOR VALUES FROM (0) TO (1000);
CREATE TABLE high (name text, score int NOT NULL, id int PRIMARY KEY);
INSERT INTO high VALUES ('other columns', 5, 1001);
SQL
  follow "${BOARD[@]}"
  after_each board <<'SQL'
ALTER TABLE scores ATTACH PARTITION high FOR VALUES FROM (1000) TO (2000)
UPDATE scores SET id = id + 1000 WHERE id BETWEEN 2 AND 60
CREATE TABLE top PARTITION OF scores DEFAULT PARTITION BY HASH (id); CREATE TABLE top0 PARTITION OF top FOR VALUES WITH (MODULUS 1, REMAINDER 0); INSERT INTO scores VALUES (5001, 1)
ALTER TABLE scores DETACH PARTITION high
TRUNCATE low
DROP TABLE top
SQL
  stop
}
check_on 'rocksdb valkey' 'partitions come and go, and rows move between them' partition_ddl

lost_key() {
  follow "${BOARD[@]}" --slot board
  sql -c 'ALTER TABLE scores DROP CONSTRAINT scores_pkey; UPDATE scores SET score = 1'
  ends_with 'has no primary key'
  sql -c 'ALTER TABLE scores ADD PRIMARY KEY (id)'

  follow "${BOARD[@]}" --slot board
  after_each board <<<'ALTER TABLE scores DROP CONSTRAINT scores_pkey; DELETE FROM scores WHERE id = 7; ALTER TABLE scores ADD PRIMARY KEY (id)'

  # A table that is only locked keeps its publication, and does not hold up the follower's end.
  sql -c "BEGIN; LOCK scores; PREPARE TRANSACTION 'locked'"
  kill -TERM "$FOLLOWER"
  wait_until has_ended
  sql -c "COMMIT PREPARED 'locked'"
  same 1 "$(count_in pg_publication_rel)"

  follow "${BOARD[@]}" --slot board
  sql -c 'ALTER TABLE scores DROP id; UPDATE scores SET score = 2'
  ends_with '"id" does not exist'
}
check_on lmdb 'a table that loses its primary key is no longer published' lost_key

# survives DDL: with the publication of a follower that is stopped, the table can still be updated.
survives() {
  follow "${BOARD[@]}" --slot board
  stop
  same 1 "$(count_in pg_publication_rel)"
  sql -c "$1" -c 'UPDATE scores SET score = score + 1'
}

lost_identity() {
  survives 'ALTER TABLE scores REPLICA IDENTITY NOTHING'
  sql -c 'CREATE UNIQUE INDEX identity ON scores (id)' -c 'ALTER TABLE scores REPLICA IDENTITY USING INDEX identity'
  survives 'DROP INDEX CONCURRENTLY identity'
  if (($(server_major) >= 18)); then
    sql -c 'ALTER TABLE scores REPLICA IDENTITY FULL'
    survives 'ALTER TABLE scores ADD twice int GENERATED ALWAYS AS (2 * score) VIRTUAL'
    sql -c 'ALTER TABLE scores DROP twice'
  fi
  sql <<'SQL'
ALTER TABLE scores REPLICA IDENTITY DEFAULT;
ALTER TABLE scores RENAME TO low;
CREATE TABLE scores (LIKE low INCLUDING ALL) PARTITION BY RANGE (id);
ALTER TABLE scores ATTACH PARTITION low DEFAULT;
SQL
  survives 'ALTER TABLE low REPLICA IDENTITY NOTHING'

  sql -c 'CREATE PUBLICATION schottky_mine FOR TABLE low' -c 'ALTER TABLE low ADD CHECK (id > 0)'
  same schottky_mine "$(sql -c 'SELECT pubname FROM pg_publication_tables')"
}
check_on lmdb "no DDL makes a stopped follower's publication fail writes" lost_identity

labelled() { rows_of 'schottky_key(id)' "$1" 'FROM scores ORDER BY id'; }

inner_functions() {
  sql <<'SQL'
CREATE FUNCTION mark(text) RETURNS text IMMUTABLE RETURN $1 || '!';
CREATE FUNCTION suffix() RETURNS text IMMUTABLE RETURN '.';
CREATE OPERATOR !!! (RIGHTARG = text, FUNCTION = mark);
CREATE FUNCTION parsed(name text, tail text DEFAULT suffix()) RETURNS text IMMUTABLE RETURN (!!! name) || tail;
CREATE FUNCTION opaque(name text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN mark(name); END';
SQL
  follow --source scores --order-by id --value 'parsed(name)'
  after_each labelled 'parsed(name)' <<'SQL'
CREATE OR REPLACE FUNCTION mark(text) RETURNS text IMMUTABLE RETURN $1 || '?'
CREATE OR REPLACE FUNCTION suffix() RETURNS text IMMUTABLE RETURN ';'
CREATE FUNCTION unrelated() RETURNS int RETURN 1
SQL
  same 3 "$(times_logged ^exported)"
  stop

  follow --source scores --order-by id --value 'opaque(name)' --replace
  after_each labelled 'opaque(name)' <<'SQL'
CREATE OR REPLACE FUNCTION mark(text) RETURNS text IMMUTABLE RETURN $1 || '#'
CREATE FUNCTION pg_temp.unrelated() RETURNS int RETURN 1
SQL
  same 5 "$(times_logged ^exported)"
  stop
}
check_on lmdb 'a change to a function that only another function calls' inner_functions

# The follower locks the view and then the table, and the migration does the reverse.
migration() {
  sql -c 'CREATE VIEW board AS TABLE scores'
  follow --source board --order-by 'score DESC, id' --value 'to_jsonb(board)'
  sql <<'SQL'
BEGIN;
LOCK scores;
DO $$ BEGIN
  WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP;
END $$;
SELECT pg_sleep(1.2); -- Past a waiter's only check for a deadlock.
LOCK board;
UPDATE scores SET score = id;
COMMIT;
SQL
  mirrors board
  same 1 "$(times_logged ^exported)"
  stop
}
check_on lmdb 'it yields to a transaction that takes its locks in another order' migration

session_values() {
  local options=(--order-by 'score DESC, id' --value 'to_jsonb(source)' --slot board)
  local by_setting=(--source "SELECT * FROM scores WHERE id % 2 = current_setting('app.tenant')::int")
  PGOPTIONS='-c app.tenant=0' follow "${options[@]}" "${by_setting[@]}"
  stop
  PGOPTIONS='-c app.tenant=1' follow "${options[@]}" "${by_setting[@]}"
  mirrors board 'id % 2 = 1'
  stop

  local by_role=(--source 'SELECT * FROM postgres.scores WHERE id < length(current_user)')
  sql -c 'CREATE ROLE three SUPERUSER LOGIN'
  local -x PGOPTIONS='-c search_path=postgres,public'
  follow "${options[@]}" "${by_role[@]}" --replace
  stop
  follow "${options[@]}" "${by_role[@]}" -U three
  mirrors board 'id < 5'
  stop
}
check_on lmdb 'a restart under another setting or role does not mix their rows' session_values

seen_by_reader() {
  PGUSER=reader rows_of 'schottky_key(id)' 'shout(name)' 'FROM named ORDER BY id'
}

policies() {
  sql <<'SQL'
CREATE ROLE reader LOGIN REPLICATION;
ALTER ROLE reader SET search_path = postgres, public;
GRANT USAGE ON SCHEMA postgres TO reader;
CREATE FUNCTION shout(text) RETURNS text IMMUTABLE RETURN upper($1);
CREATE VIEW named WITH (security_invoker) AS SELECT name, id FROM scores WHERE id < 150;
GRANT SELECT ON scores, named TO reader;
ALTER TABLE scores ENABLE ROW LEVEL SECURITY;
CREATE POLICY few ON scores USING (score <= 100 AND current_user = 'reader');
CREATE PUBLICATION "Every thing" FOR ALL TABLES;
SQL
  follow -U reader --source named --order-by id --value 'shout(name)' --publication 'Every thing'
  after_each seen_by_reader <<'SQL'
UPDATE scores SET name = 'renamed' WHERE id = 2
ALTER POLICY few ON scores USING (score > 100)
CREATE OR REPLACE VIEW named AS SELECT name, id FROM scores WHERE id > 20
CREATE OR REPLACE FUNCTION shout(text) RETURNS text IMMUTABLE RETURN $1 || '!'
SQL
  stop
  same 1 "$(count_in pg_publication)"
}
check_on lmdb "views, policies and functions, under another's publication" policies
