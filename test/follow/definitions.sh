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
  sql -c 'ALTER TABLE scores DROP CONSTRAINT scores_pkey'
  ends_with 'has no primary key'
  sql -c 'UPDATE scores SET score = 1'
}
check_on lmdb 'a table that loses its primary key is no longer published' lost_key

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
