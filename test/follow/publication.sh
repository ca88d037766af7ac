# shellcheck shell=bash
# The follower's publication, beside other sessions' DDL.

is_waiting() { is_true 'EXISTS (SELECT FROM pg_locks WHERE NOT granted)'; }

# The index stops being the identity long before the command ends.
slow_drop() {
  sql -c 'CREATE UNIQUE INDEX identity ON scores (id)' -c 'ALTER TABLE scores REPLICA IDENTITY USING INDEX identity'
  follow "${BOARD[@]}" --slot board
  stop
  sql -c 'REINDEX TABLE CONCURRENTLY scores'
  sql -c "BEGIN; SELECT FROM scores LIMIT 0; PREPARE TRANSACTION 'reader'"
  sql -c 'DROP INDEX CONCURRENTLY identity' &
  wait_until is_waiting
  sql -c 'UPDATE scores SET score = 1' -c "COMMIT PREPARED 'reader'"
  wait $!
}
check_on lmdb 'writes go on while DROP INDEX CONCURRENTLY waits' slow_drop

# Dropping a partition takes no lock that other DDL would wait for.
dropped_partitions() {
  sql <<'SQL'
ALTER TABLE scores RENAME TO low;
CREATE TABLE scores (LIKE low INCLUDING ALL) PARTITION BY LIST (id);
SELECT format('CREATE TABLE part%s PARTITION OF scores FOR VALUES IN (%1$s)', i) FROM generate_series(1, 300) AS i \gexec
SQL
  follow "${BOARD[@]}" --slot board
  stop
  seq -f 'DROP TABLE part%g;' 300 -1 1 | sql &
  while kill -0 $! 2>/dev/null; do
    seq -f 'CREATE TEMP TABLE unrelated%g ();' 20 | sql
  done
  wait $!
}
check_on lmdb 'unrelated DDL succeeds while partitions are dropped' dropped_partitions

# pg_restore --no-comments leaves the publication without its mark.
lost_mark() {
  follow "${BOARD[@]}" --slot board
  stop
  sql -c 'COMMENT ON PUBLICATION schottky_board IS NULL'
  survives 'ALTER TABLE scores DROP CONSTRAINT scores_pkey'
}
check_on lmdb 'a publication that has lost its comment is replaced' lost_mark

# The follower must replace its publication, which has the old table, and waits for the new one.
swapped_table() {
  follow "${BOARD[@]}" --slot board
  stop
  sql -c 'ALTER TABLE scores RENAME TO old' -c 'CREATE TABLE scores (LIKE old INCLUDING ALL)'
  sql <<'SQL' &
BEGIN;
LOCK scores IN SHARE MODE;
DO $$ BEGIN
  WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP;
END $$;
SELECT pg_sleep(1.2); -- Past a waiter's only check for a deadlock.
ALTER TABLE old DROP CONSTRAINT scores_pkey;
INSERT INTO scores TABLE old;
COMMIT;
SQL
  local migration=$!
  wait_until is_true "EXISTS (SELECT FROM pg_locks WHERE relation = 'scores'::regclass)"
  follow "${BOARD[@]}" --slot board
  wait "$migration"
  mirrors board
  stop
}
check_on lmdb 'replacing its publication does not deadlock with a migration' swapped_table

# As one from PostgreSQL 17 or older is after an upgrade.
unpublished_generated_column() {
  sql -c 'ALTER TABLE scores ADD twice int GENERATED ALWAYS AS (2 * score) STORED'
  follow "${BOARD[@]}" --slot board
  stop
  sql -c 'ALTER PUBLICATION schottky_board SET (publish_generated_columns = none)'
  survives 'ALTER TABLE scores REPLICA IDENTITY FULL'
}
if (($(server_major) >= 18)); then
  check_on lmdb 'a publication that lacks generated columns is replaced' unpublished_generated_column
fi
