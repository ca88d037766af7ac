# shellcheck shell=bash
# The statements that docs/paging.md prepares seek, need no sort, and give the native order's rows.

# Each is a call, and the same page in plain SQL.
forwards='tenant, score DESC NULLS LAST, id'
backwards='tenant DESC, score NULLS FIRST, id DESC'
declare -A pages=(
  ['keys_after(post_key(7, 50, 0))']="(tenant, -coalesce(score, -1)) >= (7, -50) ORDER BY $forwards"
  ['keys_before(post_key(7, 50, 0))']="(tenant, -coalesce(score, -1)) < (7, -50) ORDER BY $backwards"
  ['next_page(7, NULL)']="tenant = 7 ORDER BY $forwards"
  ['next_page(7, post_key_cursor(post_key(7, 0, 1e9::int)))']="tenant = 7 AND score IS NULL ORDER BY $forwards"
  ['next_page(7, post_key_cursor(post_key(2, 50, 0)))']="tenant = 7 ORDER BY $forwards"
  ['previous_page(7, NULL)']="tenant = 7 ORDER BY $backwards"
  ['previous_page(7, post_key_cursor(post_key(7, 50, 0)))']="tenant = 7 AND score > 50 ORDER BY $backwards"
  ['of_tenant(7)']="tenant = 7 ORDER BY $forwards"
  ['scored(7, 10, 20)']="tenant = 7 AND score BETWEEN 10 AND 20 ORDER BY $forwards"
  ["titled(7, 'ban')"]="tenant = 7 AND title LIKE 'ban%' ORDER BY title, id")

# paging_database NAME EXPRESSION: the manual's table, with the expression in place of its key column.
paging_database() {
  new_database "$1"
  blocks sql docs/paging.md >"$SCRATCH/paging.sql"
  if [[ $2 != key ]]; then sed -i -e '/ADD key/d' -e "s/\\bkey\\b/$2/g" "$SCRATCH/paging.sql"; fi
  sql -o /dev/null -f "$SCRATCH/paging.sql" -c "INSERT INTO posts
    SELECT i, i % 10, nullif(i * 7919 / 10 % 101, 100), (ARRAY['bam', 'ban', 'bao'])[1 + i % 3] || i
    FROM generate_series(1, 100000) AS i" -c 'ANALYZE posts'
  sed -n '/^PREPARE/{:more; /;$/!{N; b more}; p}' "$SCRATCH/paging.sql" >"$SCRATCH/prepare.sql"
}

seeks() {
  local plan
  plan=$(sql "$@")
  echo "$plan"
  [[ $plan == *'Index Cond'* && $plan != *Sort* && $plan != *Filter* ]]
}

pages_seek() {
  local call session=(-c "SET plan_cache_mode = force_$1_plan" -f "$SCRATCH/prepare.sql")
  for call in "${!pages[@]}"; do
    seeks "${session[@]}" -c "EXPLAIN EXECUTE $call"
    same "$(sql -c "SELECT id FROM posts WHERE ${pages[$call]} LIMIT 50")" \
      "$(sql "${session[@]}" -c "EXECUTE $call" | cut -d '|' -f 1)"
  done
  same "$(grep -c ^PREPARE docs/paging.md)" "$(printf '%s\n' "${!pages[@]}" | cut -d '(' -f 1 | sort -u | wc -l)"
}

# Each is its connection's first query, so the library is loaded only while it is being planned.
ranges_seek() {
  local within='key >= start AND key < stop' page='ORDER BY key LIMIT 50'
  seeks -c "EXPLAIN SELECT * FROM posts, post_key_bounds_score(7, 10, 20) WHERE $within $page"
  seeks -c "EXPLAIN SELECT * FROM posts JOIN post_key_bounds_score(7, 10, 20) ON $within $page"
  seeks -c "EXPLAIN SELECT * FROM posts, schottky_bounds('', 7, 8) WHERE $within $page"
}

outer_joins_keep_their_nulls() {
  same 10000 "$(sql -c "SELECT count(*) FROM posts LEFT JOIN post_key_bounds_tenant(0, 9)
    ON key >= start AND key < stop WHERE stop IS NULL")"
}

# A function that returns another type than schottky_span is left to the planner, and so is the oracle.
ranges_agree() {
  local query span
  sql -c 'CREATE TYPE plain_span AS (start bytea, stop bytea)' -c 'CREATE TABLE tenants AS SELECT generate_series(6, 8) AS t' \
    -c "CREATE FUNCTION as_plain(span schottky_span) RETURNS plain_span STABLE LANGUAGE plpgsql
        AS 'BEGIN RETURN ROW(span.start, span.stop); END'"
  local within='key >= start AND key < stop'
  for query in \
    "id FROM SPAN LEFT JOIN posts ON $within WHERE start IS NOT NULL" \
    "id FROM tenants LEFT JOIN (posts JOIN SPAN ON $within) ON t = tenant WHERE start IS NULL OR key > start" \
    "id FROM tenants FULL JOIN (posts JOIN SPAN ON start > stop) ON t = id" \
    "t FROM tenants, SPAN WHERE NOT EXISTS (SELECT FROM posts WHERE $within AND tenant = t)" \
    "count(*) FROM posts, SPAN WHERE $within AND span IS NOT NULL GROUP BY ROLLUP (start) HAVING start IS NULL" \
    "id FROM tenants, LATERAL (SELECT id FROM posts, SPAN WHERE $within AND tenant >= t ORDER BY key LIMIT 3) AS page"; do
    for span in 'post_key_bounds_score(7, 10, 12)' 'post_key_bounds_score((SELECT 7), 10, 12)' \
      'CAST(NULL AS schottky_span)'; do
      same "$(sql -c "SELECT ${query/SPAN/as_plain($span) AS span} ORDER BY 1")" \
        "$(sql -c "SELECT ${query/SPAN/$span AS span} ORDER BY 1")"
    done
  done
}

paging_database by_expression 'post_key(tenant, score, id)'
check "the manual's pages seek in an expression index, in custom plans" pages_seek custom
check "the manual's pages seek in an expression index, in generic plans" pages_seek generic
paging_database paging key
check "the manual's pages seek in a stored key, in custom plans" pages_seek custom
check "the manual's pages seek in a stored key, in generic plans" pages_seek generic
check "a range seeks in a connection's first query" ranges_seek
check "a range on the nullable side of a join is left alone" outer_joins_keep_their_nulls
check "a range gives the same rows in joins, subqueries and groups" ranges_agree

# beginnings_match TYPE ORDER VALUES CONDITION: every value is tried as the beginning of every other.
beginnings_match() {
  sql -o /dev/null -c "SELECT schottky_define('word_key', 'n int, word $1 $2, id int', replace => true)"
  same 't|0' "$(sql -c "WITH words AS (SELECT word::$1 FROM unnest($3) AS word)
    SELECT bool_or($4), count(*) FILTER (WHERE coalesce(n = 1 AND $4, false) <>
                                               coalesce(key >= start AND key < stop, false))
    FROM words, words AS beginnings (beginning), generate_series(0, 2) AS n,
         word_key(n, word, -1) AS key, word_key_prefix_word(1, beginning)")"
}

texts="ARRAY['', 'b', 'bam', 'ban', 'ban ', 'ban d', 'Ban', 'banana', 'bao', 'b%', 'bå', 'båt', NULL]"
bytes="ARRAY['', '\\x00', '\\x0000', '\\x00ff', '\\x01', '\\x0100', '\\xff', '\\xff00', '\\xffff', NULL]"
for order in ASC 'DESC NULLS LAST' DESC; do
  for type in text bpchar name; do
    check "the bounds of a beginning: $type $order" beginnings_match "$type COLLATE \"C\"" "$order" \
      "$texts" 'starts_with(word::text, beginning::text)'
  done
  check "the bounds of a beginning: bytea $order" beginnings_match bytea "$order" "$bytes" \
    'substr(word, 1, length(beginning)) = beginning'
done
check "a beginning must be text or bytea" refused '42804.*not integer' "SELECT schottky_prefix_bounds('', 1)"
if server_has_icu; then
  check "a beginning is refused under a linguistic collation" refused '0A000.*not one range' \
    "SELECT schottky_prefix_bounds('', 'ban'::text COLLATE \"en-x-icu\")"
fi
