# shellcheck shell=bash
# The commands of docs/follow.md print what the page shows.

has_logged() { (($(times_logged "$1") > 0)); }

follow_page() {
  local page=$PWD/docs/follow.md commands
  mapfile -t commands < <(commands_in "$page")
  sql -c 'DELETE FROM scores WHERE id > 3'
  follow "${BOARD[@]}" --slot board
  stop
  : >"$LOG"

  cd "$(mktemp -d "$WORK/page.XXXXXX")" || return
  bash -c "exec ${commands[0]}" 2>>"$LOG" &
  wait_until has_logged ^following
  sql -c 'UPDATE scores SET score = 1 WHERE id = 1'
  wait_until has_logged ^applied
  cp "$LOG" output
  kill $!
  wait $!
  bash -c "${commands[1]}" &>>output
  is_shown_in "$page" output
}
check_on lmdb 'the commands in docs/follow.md' follow_page
