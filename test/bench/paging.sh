#!/usr/bin/env bash
# A page of 50 rows from the middle of a large table: through a cursor token, against a row
# comparison on a plain composite index.
source test/bench/lib.bash

rows=${PAGING_ROWS:-5000000}
bench_database paging
sql -o /dev/null <<SQL
CREATE UNLOGGED TABLE posts (id bigint, tenant int, score int, title text);
SELECT schottky_define('post_key', source => 'posts', order_by => 'tenant, score, id');
ALTER TABLE posts ADD key bytea GENERATED ALWAYS AS (post_key(tenant, score, id)) STORED;
INSERT INTO posts SELECT i, i % 10, i * 7919 / 10 % 1000, 'Post number ' || i
FROM generate_series(1, $rows::bigint) AS i;
SET maintenance_work_mem = '512MB';
CREATE INDEX ON posts (tenant, score, id);
CREATE INDEX ON posts (key);
VACUUM ANALYZE posts;
SQL

# Each side returns a post and what the next page would start from.
echo 'SELECT id, title, tenant, score FROM posts WHERE (tenant, score, id) > (:tenant, :score, :id)
  ORDER BY tenant, score, id LIMIT 50' >"$SCRATCH/native.sql"
echo 'SELECT id, title, post_key_cursor(key) FROM posts WHERE key > post_key_from_cursor(:token)
  ORDER BY key LIMIT 50' >"$SCRATCH/cursor.sql"
start=(-D tenant=5 -D score=500 -D id=0 -D "token=$(sql -c 'SELECT post_key_cursor(post_key(5, 500, 0))')")

# pgbench picks one of the two for each transaction, so that the machine's changes of speed hit both
# alike. A line of its log has the latency in column 3, and the script in column 4.
relative_rate() {
  pgbench -n -M prepared -t 10000 "${start[@]}" -f "$SCRATCH/native.sql" -f "$SCRATCH/cursor.sql" \
    --log --log-prefix "$SCRATCH/pages" >/dev/null
  awk '{ pages[$4]++; time[$4] += $3 } END { print (pages[1] / time[1]) / (pages[0] / time[0]) }' "$SCRATCH"/pages.*
  rm "$SCRATCH"/pages.*
}

for _ in {1..11}; do relative_rate; done | sort -g >"$SCRATCH/ratios"
figure "a page through a cursor, over a row comparison's rate" "$(sed -n 6p "$SCRATCH/ratios")" at-least 0.9
