# shellcheck shell=bash
# The recipes of docs/definitions.md, while other connections write and page.

# recipe HEADING: the SQL from that heading of the manual to the next.
recipe() { blocks sql <(sed -n "/^#* $1/,/^#/p" docs/definitions.md); }

new_database migrations
recipe Migrations | sql -o /dev/null -f -
sql -c 'CREATE EXTENSION amcheck' -c 'CREATE SEQUENCE ids' -c "INSERT INTO tasks
  SELECT nextval('ids'), (enum_range(NULL::state))[1 + i % 3], i % 5 FROM generate_series(1, 5000) AS i"

cat >"$SCRATCH/write.sql" <<'SQL'
\set id random(1, 5000)
INSERT INTO tasks VALUES (nextval('ids'), 'busy', :id % 5);
UPDATE tasks SET state = 'done', priority = priority + 1 WHERE id = :id;
SQL
echo "SELECT task_key_cursor(task_key(state, id)) FROM tasks
  WHERE task_key(state, id) > task_key('busy') ORDER BY task_key(state, id) LIMIT 5" >"$SCRATCH/page.sql"

# takes_more_rows PID: waits until that pgbench has written some more.
takes_more_rows() {
  local before
  before=$(sql -c 'SELECT last_value FROM ids')
  until (($(sql -c 'SELECT last_value FROM ids') > before + 20)); do kill -0 "$1"; done
}

# migrates HEADING DEFINITION INDEX SCRIPT...: none of the scripts' statements may fail meanwhile.
migrates() {
  local token
  token=$(sql -c "SELECT task_key_cursor(task_key('busy', 1))")
  pgbench -n -M prepared -c 3 -R 300 -T 120 "${@:4}" >"$SCRATCH/load.log" 2>&1 &
  load=$!
  trap 'kill $load; cat "$SCRATCH/load.log"' EXIT
  takes_more_rows $load
  recipe "$1" | sql -f -
  takes_more_rows $load
  same 3 "$(sql -c "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'
    AND datname = current_database()")"
  sql -c "SELECT bt_index_check('$3', true)"
  same t "$(sql -c "SELECT ok FROM schottky_verify('tasks', definition => '$2')")"
  refused 22S01 "SELECT $2_from_cursor('$token')"
}

bare_changes_point_to_the_recipe() {
  local advice='2BP01.*index tasks_by_key.*"task_key".*replace => true'
  refused "$advice" 'ALTER TABLE tasks ALTER id TYPE bigint'
  refused "$advice" "ALTER TYPE state RENAME TO old_state; CREATE TYPE state AS ENUM ('new', 'busy', 'done');
    ALTER TABLE tasks ALTER state TYPE state USING state::text::state"
}

changes_that_work_pass() {
  local change
  for change in 'ALTER TABLE tasks ALTER id TYPE smallint, ALTER priority TYPE bigint' \
    'ALTER TABLE tasks ALTER id TYPE bigint, DROP state' 'ALTER TABLE IF EXISTS absent ALTER id TYPE bigint' \
    'CREATE FUNCTION task_key(state state, id bigint) RETURNS bytea IMMUTABLE RETURN schottky_key(state, id);
     ALTER TABLE tasks ALTER id TYPE bigint'; do
    sql -c "BEGIN; $change; ROLLBACK"
  done
}

check "a bare change of a column's type points to the recipe" bare_changes_point_to_the_recipe
check "a change of type that the index survives is let through" changes_that_work_pass

writing=(-f "$SCRATCH/write.sql")
paging=(-f "$SCRATCH/page.sql")
check "widening a field under load" migrates Widening task_key tasks_by_key "${writing[@]}" "${paging[@]}"
check "swapping an enum under load" migrates Swapping task_key tasks_by_key "${writing[@]}" "${paging[@]}"
check "adding a field under load" migrates Adding task_key_2 tasks_by_key_2 "${writing[@]}"
